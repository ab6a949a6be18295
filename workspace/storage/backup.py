"""Copying everything from one store to an empty one, while the first goes on serving."""

import os
import shutil
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import func, select, union_all

from problems import Problem
from settings import Settings
from workspace.refusals import Unavailable
from workspace.storage.disk import storage_faults, sync_folder
from workspace.storage.files import is_recorded, is_whole, settle, unsettle
from workspace.storage.store import DATABASE_FILE, UNFINISHED_BACKUP, Store, require_finished
from workspace.storage.tables import classes, datasets, metadata, people, server, uploads, workspaces

ATTEMPTS = 5
ROWS_AT_ONCE = 1_000


class Deleted(Exception):
    """Someone deleted a workspace after the snapshot was taken."""


def back_up(settings: Settings, folder: Path) -> list[str]:
    """As `copy_store`. The folder passes for a home only once all is in it."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Problem(f"{folder} is not an empty folder.", "Name a new one for each backup.")
    if not settings.database_url:
        require_home(Path(settings.home).expanduser())
    unfinished = folder / UNFINISHED_BACKUP
    with closing(Store(settings)) as source:
        try:
            with closing(Store(replace(settings, home=str(unfinished), database_url=""))) as target:
                faults = copy_store(source, target)
        except BaseException:
            shutil.rmtree(unfinished, ignore_errors=True)
            raise
    for path in list(unfinished.iterdir()):
        path.rename(folder / path.name)
    unfinished.rmdir()
    sync_folder(folder)
    return faults


def restore(settings: Settings, folder: Path) -> list[str]:
    """As `copy_store`."""
    with TemporaryDirectory() as scratch, closing(opened_backup(settings, folder, Path(scratch))) as source:
        with source.transaction() as connection:
            only_the_host = connection.scalar(select(func.count()).select_from(people)) == 1
        if only_the_host and not holds_work(source):
            raise Problem(f"There are no workspaces in {folder}.", "Use an earlier backup.")
        with closing(Store(settings)) as target:
            return copy_store(source, target)


def opened_backup(settings: Settings, folder: Path, scratch: Path) -> Store:
    """Through a copy of its database, since opening one migrates it, and a backup may be read-only."""
    require_home(folder)
    if (folder / f"{DATABASE_FILE}-wal").exists():  # It is a home in use, which only SQLite can read whole.
        return Store(replace(settings, home=str(folder), database_url=""))
    with storage_faults():
        shutil.copyfile(folder / DATABASE_FILE, scratch / DATABASE_FILE)
    store = Store(replace(settings, home=str(scratch), database_url=""))
    store.folder = folder / store.folder.name
    return store


def require_home(home: Path) -> None:
    require_finished(home)
    if not (home / DATABASE_FILE).is_file() or not (home / DATABASE_FILE).stat().st_size:
        raise Problem(f"There are no workspaces in {home}.", "Check the name of the folder.")


def holds_work(store: Store) -> bool:
    with store.transaction() as connection:
        return any(connection.execute(table.select().limit(1)).first() for table in (workspaces, classes))


def copy_store(source: Store, target: Store) -> list[str]:
    """Returns a line for each file that is missing or cut short; all the rest is copied.

    The target takes the source's identity, so every link and cookie works there, but keeps its own folder.
    """
    if holds_work(target):
        raise Problem("The destination already holds workspaces or classes.", "Choose an empty one.")
    copied: set[str] = set()
    try:
        for _ in range(ATTEMPTS):
            with suppress(Deleted), storage_faults():
                return copy_snapshot(source, target, copied)
    finally:
        for name in copied:
            settle(target, name)
    raise Unavailable("Workspaces kept being deleted while they were copied.", "Try again.")


def copy_snapshot(source: Store, target: Store, copied: set[str]) -> list[str]:
    """The rows are committed only once their files are safe."""
    with target.transaction() as writing:
        own_folder = writing.scalar(select(server.c.folder))
        with source.engine.connect() as reading:
            sqlite = source.engine.name == "sqlite"
            reading.exec_driver_sql("BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            for table in reversed(metadata.sorted_tables):
                writing.execute(table.delete())
            for table in metadata.sorted_tables:
                rows = reading.execute(table.select().execution_options(yield_per=ROWS_AT_ONCE))
                for part in rows.mappings().partitions():
                    writing.execute(table.insert(), [dict(row) for row in part])
        writing.execute(server.update().values(folder=own_folder))
        files = union_all(select(uploads.c.id, uploads.c.bytes), select(datasets.c.id, datasets.c.bytes))
        faults = []
        for name, size in writing.execute(files).all():
            if name not in copied:  # Data files never change.
                copied.add(name)
                copy_file(source, target, name)
            if not is_whole(target.folder / name, size):
                if not is_recorded(source, name):
                    raise Deleted
                faults.append(described(source, name))
        sync_folder(target.folder)
    return faults


def copy_file(source: Store, target: Store, name: str) -> None:
    unsettle(target, name)
    with suppress(FileNotFoundError):
        shutil.copyfile(source.folder / name, target.folder / name)
        with (target.folder / name).open("ab") as file:
            os.fsync(file.fileno())


def described(store: Store, name: str) -> str:
    path = store.folder / name
    using = (
        select(workspaces.c.name).join(datasets).where((datasets.c.id == name) | (datasets.c.upload == name))
    )
    with store.transaction() as connection:
        names = connection.scalars(using.distinct().limit(5)).all()
    users = ", ".join(f"“{workspace}”" for workspace in names) or "no workspace"
    return f"{path} is {'cut short' if path.exists() else 'missing'}. It belongs to {users}."
