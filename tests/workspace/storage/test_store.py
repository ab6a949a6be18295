"""The schema, and starting."""

import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from analysis.grammar.expression import Name
from analysis.model.spec import ModelSpec
from problems import Problem
from tests.workspace.stores import make_workspace
from workspace.history.steps import add_step
from workspace.refusals import Unavailable
from workspace.storage.schema import revision_of
from workspace.storage.tables import REVISION, metadata

START = """
import sys
from settings import Settings
from workspace.classroom.people import host_person
from workspace.storage.store import Store
print("ready", flush=True)
input()
print(host_person(Store(Settings(home=sys.argv[1], database_url=sys.argv[2]))).key, "alembic" in sys.modules)
"""


def start_together(count, *arguments):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    command = [sys.executable, "-c", START, *arguments]
    servers = [subprocess.Popen(command, cwd=Path(__file__).parents[3], **options) for _ in range(count)]
    for server in servers:
        server.stdout.readline()
    for server in servers:
        server.stdin.write("\n")
    return [server.communicate()[0].split() for server in servers]


def test_the_migrations_make_the_declared_tables(store):
    with store.transaction() as connection:
        assert revision_of(connection) == REVISION
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_servers_that_start_together_agree_on_one_host(tmp_path, database_url):
    (key,) = {key for key, _ in start_together(3, tmp_path, database_url)}
    assert start_together(1, tmp_path, database_url) == [[key, "False"]]


def test_a_later_release_s_database_is_left_alone(store, open_store):
    with store.transaction() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Problem, match="later Fitting Room"):
        open_store(database_url=store.settings.database_url)


def test_a_full_database_is_unavailable_and_then_recovers(open_store):
    workspace = make_workspace(store := open_store())
    with pytest.raises(Unavailable, match="out of disk space"), store.transaction() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
        add_step(store, workspace, 1, ModelSpec(Name("x" * 100_000)))
    store.engine.dispose()
    assert add_step(store, workspace, 1, ModelSpec()) == 2


def test_the_keys_are_private_in_a_folder_that_is_not(open_store, tmp_path):
    (tmp_path / "home").mkdir(mode=0o755)
    make_workspace(store := open_store())
    assert [path.name for path in store.home.iterdir() if path.stat().st_mode & 0o077] == []


def test_an_old_sqlite_is_refused_at_the_start(open_store, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(Problem, match=r"3\.35 or later"):
        open_store()
