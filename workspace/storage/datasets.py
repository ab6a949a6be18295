"""Uploaded files and the datasets read from them, each stored once however many workspaces use it."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, Any

from sqlalchemy import or_, select

from analysis.dataset import Dataset
from data.examples import EXAMPLES
from data.options import AUTOMATIC, Precedent, ReadOptions
from data.storage import load_dataset, save_dataset
from problems import Problem
from settings import Settings
from workspace.access import Workspace
from workspace.classroom.people import Person
from workspace.history.holdout import Holdout
from workspace.jobs.calls import read_like_to_file, read_provenance, read_to_file, visible_part, write_example
from workspace.jobs.pool import time_limit
from workspace.refusals import NotFound
from workspace.storage.disk import storage_faults, sync_folder
from workspace.storage.files import UNUSED_UPLOAD, is_whole, require_room, settle, unsettle
from workspace.storage.schema import new_id
from workspace.storage.store import MEGABYTE, Store
from workspace.storage.tables import datasets, uploads

ONE_EXAMPLE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Upload:
    id: str
    name: str  # What the user calls the file.
    path: Path


@contextmanager
def new_file(store: Store) -> Iterator[Path]:
    """A path in the data folder, whose file is removed unless the block records it."""
    name = new_id()
    try:
        with storage_faults():
            unsettle(store, name)
            yield store.folder / name
    finally:
        store.after_commit(partial(settle, store, name))


def require_file_size(settings: Settings, size: int) -> None:
    if size > settings.most_file_mb * MEGABYTE:
        problem = f"The file is larger than the {settings.most_file_mb:,} MB that this server takes."
        raise Problem(problem, "Leave out some rows or columns, or raise FITTINGROOM_MOST_FILE_MB.")


def store_upload(store: Store, person: Person, source: IO[bytes], name: str) -> Upload:
    """Copies a stream to disk. Unless a dataset is read from it, end with `files.release_upload`."""
    with new_file(store) as path:
        with path.open("wb") as file:
            while block := source.read(MEGABYTE):
                require_file_size(store.settings, file.tell() + len(block))
                file.write(block)
            file.flush()
            os.fsync(file.fileno())
        record(store, uploads, person, path, name=name)
    return Upload(path.name, name, path)


def record(store: Store, table: Any, person: Person | None, path: Path, **values: Any) -> None:
    size = path.stat().st_size
    if person:
        require_room(store, person, size)
    sync_folder(store.folder)
    values |= {"id": path.name, "person": person and person.id, "bytes": size, "created": time.time()}
    with store.transaction() as connection:
        connection.execute(table.insert(), values)


def run_on_file(store: Store, function: Any, *arguments: Any) -> Any:
    """Calls the module-level `function(progress, *arguments)` in a worker, and waits for its result."""
    watch = time_limit(store.settings.reading_seconds, "Working on the file")
    return store.file_pool.run(function, *arguments, watch=watch)


def read_upload(
    store: Store, person: Person | None, upload: Upload, how: ReadOptions | Precedent = AUTOMATIC
) -> str:
    """Reads it in a worker and gives the new dataset's id."""
    read = read_like_to_file if isinstance(how, Precedent) else read_to_file
    with new_file(store) as path:
        facts = run_on_file(store, read, upload.path, upload.name, how, store.settings, path)
        record(store, datasets, person, path, upload=upload.id, **facts)
    return path.name


def unread_upload(store: Store, person: Person, upload_id: str) -> Upload:
    """The id comes from a request. A file that has been read never passes, for it may have held-out cases."""
    theirs = select(uploads.c.name).where(uploads.c.id == upload_id, uploads.c.person == person.id)
    with store.transaction() as connection:
        name = connection.scalar(theirs.where(UNUSED_UPLOAD)) if upload_id.isprintable() else None
    if name is None:
        raise NotFound("That file has been read already, or is no longer kept.", "Look on the start page.")
    return Upload(upload_id, name, store.folder / upload_id)


def store_dataset(
    store: Store,
    person: Person,
    dataset: Dataset,
    upload: Upload | None = None,
    options: ReadOptions = AUTOMATIC,
) -> str:
    """Stores a dataset that is already in memory, with the file that it came from if there is one."""
    facts = {"rows": len(dataset), "label": dataset.label, "options": asdict(options)}
    with new_file(store) as path:
        save_dataset(dataset, path)
        record(store, datasets, person, path, upload=upload and upload.id, **facts)
    return path.name


def example_dataset(store: Store, name: str) -> str:
    """The id of the one copy that everybody shares."""
    if name not in EXAMPLES:
        raise Problem(f"There is no example “{name}”.", "Choose one on the start page.")
    with ONE_EXAMPLE_AT_A_TIME:
        with store.transaction() as connection:
            if found := connection.scalar(select(datasets.c.id).where(datasets.c.example == name)):
                return str(found)
        file_name = EXAMPLES[name].file_name
        with new_file(store) as path:
            run_on_file(store, write_example, name, path)
            record(store, uploads, None, path, name=file_name)
        dataset_id = read_upload(store, None, Upload(path.name, file_name, path))
        with store.transaction() as connection:
            connection.execute(datasets.update().where(datasets.c.id == dataset_id).values(example=name))
        return dataset_id


def source_of(store: Store, workspace: Workspace) -> tuple[Upload | None, ReadOptions]:
    """The original file, held-out cases and all, and how it was read.

    Only its uploader gets the file, even in a fork: its other sheets and skipped rows were never shared.
    """
    theirs = or_(uploads.c.person.is_(None), uploads.c.person == workspace.person.id)
    joined = datasets.outerjoin(uploads, (uploads.c.id == datasets.c.upload) & theirs)
    query = select(datasets.c.options, uploads.c.id, uploads.c.name, uploads.c.bytes).select_from(joined)
    with store.transaction() as connection:
        row = connection.execute(query.where(datasets.c.id == workspace.dataset_id)).one()
    kept = row.id and is_whole(store.folder / row.id, row.bytes)
    return Upload(row.id, row.name, store.folder / row.id) if kept else None, ReadOptions(**row.options)


def precedent_of(store: Store, workspace: Workspace) -> Precedent:
    """It may quote held-out cases. For data that were stored without their provenance, the file is read."""
    (upload, options), dataset = source_of(store, workspace), stored_dataset(store, workspace.dataset_id)
    if upload and not dataset.provenance.rows:
        with suppress(Problem):
            reading = upload.path, upload.name, options, store.settings
            return Precedent(options, *run_on_file(store, read_provenance, *reading))
    provenance = dataset.provenance if upload else dataset.provenance.of_cases_only()
    return Precedent(options, provenance, tuple(dataset.columns))


def confirm_options(store: Store, workspace: Workspace, options: ReadOptions) -> None:
    """For options that only spell out how the data were read, so that nothing need be read again."""
    with store.transaction() as connection:
        this = datasets.update().where(datasets.c.id == workspace.dataset_id)
        connection.execute(this.values(options=asdict(options)))


def data_file(store: Store, dataset_id: str) -> Path:
    """One that is missing or cut short is read again from its upload, if that gives as many cases."""
    path = store.folder / dataset_id
    query = select(datasets, uploads.c.name, uploads.c.bytes.label("uploaded")).outerjoin(uploads)
    with store.transaction() as connection:
        row = connection.execute(query.where(datasets.c.id == dataset_id)).first()
    if row is None or is_whole(path, row.bytes):
        return path
    if row.upload and is_whole(source := store.folder / row.upload, row.uploaded):
        with new_file(store) as scratch:
            run_on_file(
                store, read_to_file, source, row.name, ReadOptions(**row.options), store.settings, scratch
            )
            if len(again := load_dataset(scratch)) == row.rows:
                note = "The stored copy of these data was lost, so the uploaded file was read again."
                save_dataset(replace(again, notes=(note, *again.notes)), path)
                this = datasets.update().where(datasets.c.id == dataset_id)
                with store.transaction() as connection:
                    connection.execute(this.values(bytes=path.stat().st_size))
                return path
    problem = f"The server’s file of these data, {store.folder.name}/{dataset_id}, is missing or cut short."
    raise Problem(
        problem, "The history is kept. Ask whoever runs the server to copy that file from a backup."
    )


def stored_dataset(store: Store, dataset_id: str) -> Dataset:
    """As it was read. It checks nobody's access, so the id must not come from a request."""
    return store.datasets.get((dataset_id,), lambda: load_dataset(data_file(store, dataset_id)))


def cached_view(store: Store, dataset_id: str, label: str | None, holdout: Holdout | None) -> Dataset:
    key = (dataset_id, label, holdout and (holdout.share, holdout.seed, holdout.cases))
    return store.datasets.get(key, lambda: visible_part(data_file(store, dataset_id), label, holdout))


def whole_dataset_of(store: Store, workspace: Workspace) -> Dataset:
    """With the held-out cases: only for scoring, and for finding them again in other data."""
    return replace(stored_dataset(store, workspace.dataset_id), label=workspace.label)


def dataset_of(store: Store, workspace: Workspace) -> Dataset:
    """Without the held-out cases. It is the same object for as long as it is cached, in every workspace."""
    return cached_view(store, workspace.dataset_id, workspace.label, workspace.holdout)


def view_for_worker(store: Store, workspace: Workspace) -> tuple[Path, str | None, Holdout | None]:
    """What `calls.on_dataset` needs to see the same data as `dataset_of`."""
    return data_file(store, workspace.dataset_id), workspace.label, workspace.holdout
