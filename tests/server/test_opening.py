"""Files on their way in, from the page and the command line. Oracle: the files that the tests write."""

import subprocess
import sys
from pathlib import Path

import pytest

from analysis.model.edits import SetFormula
from analysis.model.spec import ModelSpec
from data.options import ReadOptions
from problems import Problem
from server.opening import open_file
from tests.components.window import upload
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.people import new_person
from workspace.history.reading import upload_of
from workspace.history.steps import spec_of
from workspace.sharing import become_reader, share, share_key
from workspace.storage.datasets import dataset_of, source_of
from workspace.workspaces import fork_workspace, recent_workspaces

RAGGED = "x,y\n1,2\n2,5\n3,4\n4,1,9\n"
NAVIGATING = {"Accept": "text/html"}


def test_an_unclear_table_waits_for_its_sender_to_say_how_to_read_it(site):
    person = new_person(site.store)
    browser = site.browser(person)
    address = upload(browser, "ragged.csv", RAGGED)
    assert "“4,1,9”, has more cells" in browser.get(address, headers=NAVIGATING).text
    assert site.browser().post(address, data={"last_row": "4"}).status_code == 404
    refused = browser.post(address, data={"header_row": "1"}, headers=NAVIGATING)
    assert refused.status_code == 400 and "has more cells" in refused.text
    assert browser.post(address, data={"last_row": "4"}).status_code == 303
    (made,) = recent_workspaces(site.store, person)
    assert dataset_of(site.store, made).columns["y"].values.tolist() == [2, 5, 4]
    assert browser.get(address).status_code == 404


def test_a_file_that_no_option_could_read_is_not_kept(site):
    assert "not a table" in upload(site.browser(), "page.csv", "<html>\n<p>")
    assert not list(site.store.folder.iterdir())


def test_the_command_s_file_takes_options_and_a_dot_means_what_it_does_on_the_page(site, tmp_path):
    path, options = tmp_path / "plots.csv", ReadOptions(label="id", missing=("-9",))
    path.write_text("id,x,y\n11,1,2\n15,2,-9\n12,3,5\n19,4,4\n13,5,9\n")
    workspace = open_file(site.store, path, "y ~ .", options)
    dataset, first = dataset_of(site.store, workspace), spec_of(site.store, workspace, 1)
    assert first == SetFormula("y ~ .").apply(ModelSpec(), dataset) and first.formula == "y ~ x"
    assert (workspace.label, source_of(site.store, workspace)[1]) == ("id", options)


def test_a_fork_says_truly_why_its_file_cannot_be_read_again(site):
    store = site.store
    owned, reader = make_workspace(store), new_person(store)
    share(store, owned)
    shared = open_workspace(store, reader, become_reader(store, reader, share_key(store, owned)))
    with pytest.raises(Problem, match="came to you without"):
        upload_of(store, fork_workspace(store, shared))


def test_describe_does_without_scipy():
    program = "import sys, commands.describe; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2]).returncode == 0
