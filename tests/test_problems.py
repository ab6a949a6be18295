"""A lack of memory or disk is named as such, wherever it is met."""

import errno

import pyarrow as pa
import pytest

import cli
from commands import describe
from components import sheet
from data.read import damaged
from problems import DISK_FULL, FAULT, NO_MEMORY, Problem, explained
from server import workspaces
from tests.components.conftest import Page
from tests.workspace.stores import CSV, make_workspace


def exhaust_memory(*_arguments):
    bytearray(2**60)


@pytest.mark.parametrize(
    ("cause", "expected"),
    [
        (pa.ArrowMemoryError(), NO_MEMORY),
        (OSError(errno.ENOMEM, "mmap"), NO_MEMORY),
        (OSError(errno.EDQUOT, "quota"), DISK_FULL),
        (OSError(errno.EIO, "input"), damaged("cases.csv")),
    ],
)
def test_a_shortage_is_found_behind_what_it_was_taken_for(cause, expected):
    with pytest.raises(Problem) as raised:
        try:
            raise cause
        except Exception:
            raise damaged("cases.csv") from None
    assert explained(raised.value, "Reading").args == expected.args


def test_any_other_error_is_logged_as_our_fault(caplog):
    assert explained(KeyError("x"), "Reading") is FAULT
    assert "Reading failed" in caplog.text and "KeyError" in caplog.text


def test_no_memory_on_the_page_in_a_route_and_on_the_command_line(site, monkeypatch, capsys):
    monkeypatch.setitem(sheet.VIEWS, "Overview", exhaust_memory)
    assert NO_MEMORY.problem in Page(site.store, CSV, "y ~ x").text()
    monkeypatch.setattr(workspaces, "fork_workspace", exhaust_memory)
    workspace = make_workspace(site.store)
    assert site.browser(workspace.person).post(f"/w/{workspace.id}/fork").json["problem"] == NO_MEMORY.problem
    monkeypatch.setattr(describe, "run", exhaust_memory)
    assert cli.main(["describe", "cases.csv"]) == 1
    assert NO_MEMORY.problem in capsys.readouterr().err
