"""Copying everything from one store to an empty one, while the first goes on serving."""

import os
import shutil
from pathlib import Path

from problems import Problem
from workspace.refusals import Unavailable
from workspace.storage.files import stored_files, sync_folder
from workspace.storage.store import Store, storage_faults
from workspace.storage.tables import classes, metadata, workspaces

ATTEMPTS = 5
ROWS_AT_ONCE = 1_000


def copy_store(source: Store, target: Store) -> None:
    """The target takes the source's identity too, so every link and cookie works there. Close it after."""
    with target.transaction() as connection:
        if any(connection.execute(table.select().limit(1)).first() for table in (workspaces, classes)):
            raise Problem("The destination already holds workspaces or classes.", "Choose an empty one.")
    made_for_target, target.folder = target.folder, target.home / source.folder.name
    target.folder.mkdir(mode=0o700, exist_ok=True)
    for _ in range(ATTEMPTS):
        try:
            with storage_faults():
                copy_snapshot(source, target)
        except FileNotFoundError:  # Someone deleted a workspace after the snapshot was taken.
            continue
        if made_for_target != target.folder and not any(made_for_target.iterdir()):
            made_for_target.rmdir()
        return
    raise Unavailable(
        "Data files are missing, or keep being deleted.", f"Check {source.folder} and try again."
    )


def copy_snapshot(source: Store, target: Store) -> None:
    """The rows are committed only once their files are safe."""
    with target.transaction() as writing:
        with source.engine.connect() as reading:
            sqlite = source.engine.name == "sqlite"
            reading.exec_driver_sql("BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            for table in reversed(metadata.sorted_tables):
                writing.execute(table.delete())
            for table in metadata.sorted_tables:
                rows = reading.execute(table.select().execution_options(yield_per=ROWS_AT_ONCE))
                for part in rows.mappings().partitions():
                    writing.execute(table.insert(), [dict(row) for row in part])
        for name in stored_files(target):
            copy_file(source.folder / name, target.folder / name)
        sync_folder(target)


def copy_file(source: Path, target: Path) -> None:
    """Data files never change, so one of the right size is already right."""
    if not (target.exists() and target.stat().st_size == source.stat().st_size):
        shutil.copyfile(source, target)
        with target.open("ab") as file:
            os.fsync(file.fileno())
