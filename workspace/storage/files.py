"""The data folder: quotas on what goes in, and removal of what nothing uses."""

import logging
import shutil
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import Table, exists, func, select

from problems import DISK_FULL, Problem
from workspace.classroom.people import Person
from workspace.refusals import Unavailable
from workspace.storage.disk import keep_reserve
from workspace.storage.store import MEGABYTE, Store
from workspace.storage.tables import classes, datasets, jobs, uploads, windows, workspaces, wrong_codes

# A file is written before its row, and a row before its workspace, so only old strays are really strays.
STRAY_SECONDS = 6 * 3_600
WINDOW_SECONDS = 90 * 86_400
UNSETTLED = "unsettled"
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


def require_disk(store: Store, size: int) -> None:
    """An upload is on the disk twice while it arrives."""
    if shutil.disk_usage(store.folder).free < 2 * size:
        raise Unavailable("Fitting Room has too little disk space for this file.", DISK_FULL.hint)


def is_whole(path: Path, size: int) -> bool:
    return path.is_file() and path.stat().st_size >= size


def is_recorded(store: Store, name: str) -> bool:
    rows = (
        select(uploads.c.id)
        .where(uploads.c.id == name)
        .union(select(datasets.c.id).where(datasets.c.id == name))
    )
    with store.transaction() as connection:
        return connection.scalar(rows) is not None


def unsettle(store: Store, name: str) -> None:
    """Notes that a data file is about to be written or deleted.

    The note is the proof that a file without a row is a stray. One with neither may belong to a later state
    of this database, or to a copy of it, and is never deleted.
    """
    (store.spool / f"{UNSETTLED}.{name}").touch()


def settle(store: Store, name: str) -> None:
    """Deletes the file unless a row describes it. If it cannot yet, the note stays for the sweep."""
    with suppress(Unavailable):
        if not is_recorded(store, name):
            for cache in (store.datasets, store.fits):
                cache.forget(lambda key: isinstance(key, tuple) and key[0] == name)
            if not all(map(remove_path, list(store.folder.glob(f"{name}*")))):  # With its scratch files.
                return
        remove_path(store.spool / f"{UNSETTLED}.{name}")


def remove_path(path: Path) -> bool:
    try:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except OSError as error:  # Windows keeps a file that is open.
        logging.getLogger("fittingroom").warning("A file is not yet deleted: %s", error)
        return False
    return True


def delete_files(store: Store, table: Table, *conditions: Any) -> list[Any]:
    with store.transaction() as connection:
        rows = list(connection.execute(table.delete().where(*conditions).returning(table)))
        for row in rows:
            with suppress(OSError):  # A full disk must not stop it.
                unsettle(store, row.id)
            store.after_commit(partial(settle, store, row.id))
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
    """Removes the files of jobs that failed, were cancelled or are gone."""
    paths = list(store.spool.glob(f"{DOWNLOAD}.*"))  # Listed first, since a job's row comes before its file.
    wanted = select(jobs.c.id).where(jobs.c.kind == DOWNLOAD, jobs.c.state.not_in(["failed", "cancelled"]))
    with suppress(Unavailable), store.transaction() as connection:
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
    for path in list(store.spool.iterdir()):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime > now - STRAY_SECONDS:
                continue
            if path.stem == UNSETTLED and path.suffix:
                settle(store, path.suffix[1:])
            else:
                remove_path(path)
    if store.engine.name == "sqlite":
        keep_reserve(store.home)
