"""Uploaded tables of cases to predict. No workspace uses them, so the sweep takes them after some hours."""

from sqlalchemy import select

from analysis.dataset import Dataset, Kind
from data.options import ReadOptions
from problems import Problem
from workspace.access import Workspace
from workspace.classroom.people import Person
from workspace.storage.datasets import Upload, dataset_of, read_upload, source_of, stored_dataset
from workspace.storage.files import UNUSED_DATASET, release_dataset
from workspace.storage.store import Store
from workspace.storage.tables import datasets, uploads


def read_new_table(store: Store, person: Person, workspace: Workspace, upload: Upload) -> str:
    """Its levels, dates and codes for missing values are read as the workspace's were."""
    options, columns = source_of(store, workspace)[1], dataset_of(store, workspace).columns.values()
    # As text, a level keeps its spelling even where the table has only 01, or only NA.
    kinds: dict[str, Kind] = {column.name: "text" for column in columns if column.kind == "category"}
    like = ReadOptions(date_order=options.date_order, kinds=kinds, missing=options.missing, inherited=True)
    return read_upload(store, person, upload, like)


def new_table(store: Store, person: Person, table_id: str) -> tuple[str, Dataset]:
    """The file's name and its cases."""
    name = _own_name(store, person, table_id)
    if name is None:
        raise Problem(
            "That table is no longer kept.", "A table to predict is kept for six hours. Upload it again."
        )
    return name, stored_dataset(store, table_id)


def release_new_table(store: Store, person: Person, table_id: str) -> None:
    if _own_name(store, person, table_id) is not None:
        release_dataset(store, table_id)


def _own_name(store: Store, person: Person, table_id: str) -> str | None:
    """The id comes from a request. A workspace's dataset never passes, for it may hold sealed cases."""
    if not table_id.isprintable():
        return None
    query = select(uploads.c.name).select_from(datasets.join(uploads))
    with store.transaction() as connection:
        name: str | None = connection.scalar(
            query.where(datasets.c.id == table_id, datasets.c.person == person.id, UNUSED_DATASET)
        )
    return name
