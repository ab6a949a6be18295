"""The data folder: quotas on what goes in, and removal of what nothing uses."""

import logging
import os
import shutil
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Table, exists, func, select

from problems import Problem
from workspace.classroom.people import Person
from workspace.storage.store import MEGABYTE, Store
from workspace.storage.tables import classes, datasets, jobs, uploads, windows, workspaces, wrong_codes

# A file is written before its row, and a row before its workspace, so only old strays are really strays.
STRAY_SECONDS = 6 * 3_600
WINDOW_SECONDS = 90 * 86_400
DOWNLOAD = "download"  # The kind of job that makes a file.
DOWNLOAD_SECONDS = 3_600

UNUSED_DATASET = ~exists().where(workspaces.c.dataset == datasets.c.id) & ~exists().where(
    classes.c.dataset == datasets.c.id
)
UNUSED_UPLOAD = ~exists().where(datasets.c.upload == uploads.c.id)


def bytes_used(store: Store, person: Person | None = None) -> int:
    """By one person, or by everyone."""
    total = 0
    with store.transaction() as connection:
        for table in (uploads, datasets):
            query = select(func.sum(table.c.bytes))
            total += int(
                connection.scalar(query.where(table.c.person == person.id) if person else query) or 0
            )
    return total


def require_room(store: Store, person: Person, size: int) -> None:
    settings = store.settings
    if person.role == "host":
        return
    if bytes_used(store, person) + size > settings.person_quota_mb * MEGABYTE:
        problem = (
            f"This would take your data past the {settings.person_quota_mb:,} MB that each person has here."
        )
        raise Problem(problem, "Delete a workspace that you no longer need, or use a smaller file.")
    if bytes_used(store) + size > settings.total_quota_mb * MEGABYTE:
        raise Problem("This server has no room for more data.", "Ask whoever runs it to raise its quota.")


def sync_folder(store: Store) -> None:
    """So that a power cut cannot leave a row without its file."""
    if os.name == "posix":
        descriptor = os.open(store.folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove_file(store: Store, name: str) -> None:
    for cache in (store.datasets, store.fits):
        cache.forget(lambda key: isinstance(key, tuple) and key[0] == name)
    remove_path(store.folder / name)


def remove_path(path: Path) -> None:
    """A file, or the scratch folder of an export."""
    try:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:  # Windows keeps a file that is mapped; a later sweep takes it.
        logging.getLogger("fittingroom").warning("A data file is not yet deleted: %s", error)


def delete_files(store: Store, table: Table, *conditions: Any) -> list[Any]:
    with store.transaction() as connection:
        rows = list(connection.execute(table.delete().where(*conditions).returning(table)))
        for row in rows:
            store.after_commit(partial(remove_file, store, row.id))
    return rows


def release_upload(store: Store, upload_id: str | None) -> None:
    """Deletes it unless a dataset was read from it."""
    delete_files(store, uploads, uploads.c.id == upload_id, UNUSED_UPLOAD)


def release_dataset(store: Store, dataset_id: str) -> None:
    """Deletes it unless a workspace or class uses it."""
    with store.transaction():
        for row in delete_files(store, datasets, datasets.c.id == dataset_id, UNUSED_DATASET):
            release_upload(store, row.upload)
        store.after_commit(partial(drop_downloads, store))


def download_path(store: Store, job_id: str) -> Path:
    """Its writer's scratch files are named after it."""
    return store.spool / f"{DOWNLOAD}.{job_id}"


def drop_downloads(store: Store) -> None:
    """The files of jobs that failed, were cancelled or are gone."""
    if paths := list(store.spool.glob(f"{DOWNLOAD}.*")):
        wanted = select(jobs.c.id).where(
            jobs.c.kind == DOWNLOAD, jobs.c.state.not_in(["failed", "cancelled"])
        )
        with store.transaction() as connection:
            kept = set(connection.scalars(wanted))
        for path in paths:
            if path.name.split(".")[1] not in kept:
                remove_path(path)


def sweep(store: Store) -> None:
    """Removes what interrupted requests left behind. No workspace uses any of it."""
    now = time.time()
    with store.transaction() as connection:
        delete_files(store, datasets, datasets.c.created < now - STRAY_SECONDS, UNUSED_DATASET)
        delete_files(store, uploads, uploads.c.created < now - STRAY_SECONDS, UNUSED_UPLOAD)
        connection.execute(windows.delete().where(windows.c.changed < now - WINDOW_SECONDS))
        connection.execute(wrong_codes.delete().where(wrong_codes.c.time < now - STRAY_SECONDS))
        connection.execute(jobs.delete().where(jobs.c.kind == DOWNLOAD, jobs.c.beat < now - DOWNLOAD_SECONDS))
    drop_downloads(store)
    known = stored_files(store)
    for path in [*store.folder.iterdir(), *store.spool.iterdir()]:
        with suppress(FileNotFoundError):
            if path.name not in known and path.stat().st_mtime < now - STRAY_SECONDS:
                remove_path(path)


def stored_files(store: Store) -> set[str]:
    with store.transaction() as connection:
        return set(connection.scalars(select(uploads.c.id).union(select(datasets.c.id))))
