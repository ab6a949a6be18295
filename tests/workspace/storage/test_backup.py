"""A backup is whole or says what it lacks, and a restored database never harms the one it came from."""

import errno
import os
import shutil
import threading
from argparse import Namespace
from pathlib import Path

import pytest

from analysis.model.spec import ModelSpec
from commands import backup
from problems import Problem
from tests.workspace.stores import Y, make_workspace
from workspace.access import open_workspace
from workspace.classroom.people import host_person
from workspace.history.steps import add_step, steps_of
from workspace.storage import files
from workspace.storage.datasets import dataset_of
from workspace.workspaces import delete_workspace, recent_workspaces, rename_workspace


def back_up(folder, home):
    backup.run(Namespace(folder=folder, home=str(home), restore=False))


def restore(folder, home):
    backup.run(Namespace(folder=folder, home=str(home), restore=True))


def values_in(store, workspace):
    """From the disk."""
    store.datasets.entries.clear()
    return (
        dataset_of(store, open_workspace(store, workspace.person, workspace.id)).column("y").values.tolist()
    )


def test_a_backup_made_during_edits_is_whole_and_restores(
    store, workspace, open_store, tmp_path, monkeypatch, request
):
    done = threading.Event()

    def edit():
        while not done.wait(0.002):
            add_step(store, workspace, 1, ModelSpec())

    monkeypatch.setenv("FITTINGROOM_DATABASE_URL", store.settings.database_url)
    (editor := threading.Thread(target=edit)).start()
    try:
        back_up(tmp_path / "backup", store.home)
    finally:
        done.set()
        editor.join()
    with pytest.raises(Problem, match="already holds"):
        restore(tmp_path / "backup", store.home)
    url = store.settings.database_url and request.getfixturevalue("new_database")()
    monkeypatch.setenv("FITTINGROOM_DATABASE_URL", url)
    restore(tmp_path / "backup", tmp_path / "new")
    for copy in (open_store(home=tmp_path / "backup"), open_store(home=tmp_path / "new", database_url=url)):
        there = open_workspace(copy, workspace.person, workspace.id)
        assert len(steps_of(copy, there)) == there.step_count
        assert dataset_of(copy, there).column("y").values.tolist() == Y
        assert host_person(copy) == host_person(store)


def test_a_workspace_deleted_during_a_backup_is_not_in_it(open_store, tmp_path, monkeypatch):
    store, copy_file = open_store(), shutil.copyfile
    kept, doomed = make_workspace(store), [make_workspace(store)]

    def delete_then_copy(source, target):
        if doomed and source.name == doomed[0].dataset_id:
            delete_workspace(store, doomed.pop())
        copy_file(source, target)

    monkeypatch.setattr(shutil, "copyfile", delete_then_copy)
    back_up(tmp_path / "backup", store.home)
    copy = open_store(home=tmp_path / "backup")
    assert values_in(copy, kept) == Y
    assert {path.name for path in copy.folder.iterdir()} == {path.name for path in store.folder.iterdir()}


def test_a_backup_by_release_0_1_restores(open_store, tmp_path):
    shutil.copytree(Path(__file__).with_name("homes") / "0.1", tmp_path / "backup")
    restore(tmp_path / "backup", tmp_path / "home")
    (workspace,) = recent_workspaces(store := open_store(), host_person(store))
    assert (workspace.name, len(dataset_of(store, workspace))) == ("Crime", 51)


def test_a_killed_backup_neither_restores_nor_serves(open_store, tmp_path, monkeypatch):
    make_workspace(store := open_store())
    copy_file = shutil.copyfile

    def keep_what_a_kill_would_leave(source, target):
        monkeypatch.undo()
        shutil.copytree(tmp_path / "backup", tmp_path / "killed")
        copy_file(source, target)

    monkeypatch.setattr(shutil, "copyfile", keep_what_a_kill_would_leave)
    back_up(tmp_path / "backup", store.home)
    with pytest.raises(Problem, match="never finished"):
        restore(tmp_path / "killed", tmp_path / "new")
    with pytest.raises(Problem, match="never finished"):
        open_store(home=tmp_path / "killed")


def test_a_backup_that_fills_the_disk_leaves_nothing_to_restore(open_store, tmp_path, monkeypatch):
    def full(_source, _target):
        raise OSError(errno.ENOSPC, "No space left on device")

    make_workspace(store := open_store())
    monkeypatch.setattr(shutil, "copyfile", full)
    with pytest.raises(Problem, match="disk space"):
        back_up(tmp_path / "backup", store.home)
    assert not any((tmp_path / "backup").iterdir())
    open_store(home=tmp_path / "empty")  # What release 0.1 left of such a backup.
    for folder in ("backup", "empty"):
        with pytest.raises(Problem, match="no workspaces"):
            restore(tmp_path / folder, tmp_path / "new")


@pytest.mark.parametrize(
    ("harm", "word"), [(os.remove, "missing"), (lambda path: os.truncate(path, 99), "cut short")]
)
def test_a_harmed_file_is_named_and_the_rest_is_copied(open_store, tmp_path, harm, word):
    store = open_store()
    sound, harmed = make_workspace(store), rename_workspace(store, make_workspace(store), "Harmed")
    harm(store.folder / harmed.dataset_id)
    named = f"{harmed.dataset_id} is {word}. It belongs to “Harmed”"
    with pytest.raises(Problem, match=named):
        back_up(tmp_path / "backup", store.home)
    with pytest.raises(Problem, match=named):
        restore(tmp_path / "backup", tmp_path / "new")
    restored = open_store(home=tmp_path / "new")
    assert values_in(restored, sound) == values_in(restored, harmed) == Y
    back_up(tmp_path / "mended", restored.home)


def test_a_backup_is_private_in_a_folder_that_is_not(open_store, tmp_path):
    make_workspace(store := open_store())
    (folder := tmp_path / "backup").mkdir(mode=0o755)
    back_up(folder, store.home)
    assert {path.stat().st_mode & 0o077 for path in folder.iterdir()} == {0}


def test_after_a_move_to_postgresql_the_old_database_deletes_nothing_of_the_new(
    open_store, new_database, tmp_path, monkeypatch
):
    earlier = make_workspace(old := open_store())
    back_up(tmp_path / "backup", old.home)
    monkeypatch.setenv("FITTINGROOM_DATABASE_URL", url := new_database())
    restore(tmp_path / "backup", old.home)
    later = make_workspace(moved := open_store(database_url=url))
    monkeypatch.setattr(files, "STRAY_SECONDS", -1)
    files.sweep(old)
    delete_workspace(old, earlier)
    assert values_in(moved, earlier) == values_in(moved, later) == Y


def test_restoring_writes_nothing_to_the_backup(open_store, tmp_path):
    """So a read-only one will do, and the release that made it can still open it."""
    folder = shutil.copytree(Path(__file__).parent / "homes" / "0.1", tmp_path / "backup")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

    before = contents()
    restore(folder, tmp_path / "new")
    assert contents() == before


def test_an_emptied_database_is_not_backed_up_as_sound(tmp_path):
    (tmp_path / "fittingroom.db").touch()
    with pytest.raises(Problem, match="no workspaces"):
        back_up(tmp_path / "backup", tmp_path)
