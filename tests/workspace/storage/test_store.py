"""The schema, starting together, and backups."""

import subprocess
import sys
import threading
from argparse import Namespace
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from analysis.model.spec import ModelSpec
from commands import backup
from problems import Problem
from tests.workspace.stores import Y, make_workspace
from workspace.access import open_workspace
from workspace.classroom.people import host_person
from workspace.history.steps import add_step, steps_of
from workspace.refusals import Unavailable
from workspace.storage.datasets import dataset_of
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
    with pytest.raises(Unavailable, match="disk is full"), store.transaction() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
        add_step(store, workspace, 1, "x" * 100_000, ModelSpec())
    store.engine.dispose()
    assert add_step(store, workspace, 1, "Room again", ModelSpec()) == 2


def test_a_backup_made_during_edits_is_whole_and_restores(
    store, workspace, open_store, tmp_path, monkeypatch, request
):
    done = threading.Event()

    def edit():
        while not done.wait(0.002):
            add_step(store, workspace, 1, "Busy", ModelSpec())

    monkeypatch.setenv("FITTINGROOM_DATABASE_URL", store.settings.database_url)
    (editor := threading.Thread(target=edit)).start()
    try:
        backup.run(Namespace(folder=tmp_path / "backup", home=str(store.home), restore=False))
    finally:
        done.set()
        editor.join()
    with pytest.raises(Problem, match="already holds"):
        backup.run(Namespace(folder=tmp_path / "backup", home=str(store.home), restore=True))
    url = store.settings.database_url and request.getfixturevalue("new_database")()
    monkeypatch.setenv("FITTINGROOM_DATABASE_URL", url)
    backup.run(Namespace(folder=tmp_path / "backup", home=str(tmp_path / "new"), restore=True))
    for copy in (open_store(home=tmp_path / "backup"), open_store(home=tmp_path / "new", database_url=url)):
        there = open_workspace(copy, workspace.person, workspace.id)
        assert len(steps_of(copy, there)) == there.step_count
        assert dataset_of(copy, there).column("y").values.tolist() == Y
        assert host_person(copy) == host_person(store)
