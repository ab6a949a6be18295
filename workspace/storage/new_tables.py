"""Uploaded tables of cases to predict. No workspace uses them, so the sweep takes them after some hours."""

import numpy as np
from sqlalchemy import select

from analysis.dataset import Dataset, Kind
from analysis.provenance import Provenance
from data.options import Precedent, ReadOptions
from problems import Problem
from workspace.access import Workspace
from workspace.classroom.people import Person
from workspace.storage.datasets import Upload, dataset_of, precedent_of, read_upload, stored_dataset
from workspace.storage.files import UNUSED_DATASET, release_dataset
from workspace.storage.store import Store
from workspace.storage.tables import datasets, uploads


def read_new_table(store: Store, person: Person, workspace: Workspace, upload: Upload) -> str:
    """Its numbers, dates and levels are read as the workspace's were, and a bad cell costs only its row."""
    old, columns = precedent_of(store, workspace), dataset_of(store, workspace).columns.values()
    # As text, a level keeps its spelling even where the table has only 01, or only NA.
    kinds: dict[str, Kind] = {own.name: "text" if own.kind == "category" else own.kind for own in columns}
    days = next((own.values for own in columns if own.kind == "date"), None)
    middle_year = None if days is None else 1970 + int(np.nan_to_num(np.nanmean(days)) / 365.25)
    options = ReadOptions(
        totals="keep",  # An “Average” house is one to predict.
        first_year=old.options.first_year or (middle_year and middle_year - 50),
        kinds=kinds,
        missing=old.options.missing,
        not_missing=old.options.not_missing,
    )
    decimal, order = old.options.decimal or old.provenance.decimal, old.options.date_order
    shown = Provenance(decimal=decimal, date_order=order or old.provenance.date_order)
    return read_upload(store, person, upload, Precedent(options, shown, ()))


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
    """The id comes from a request. A workspace's dataset never passes, for it may have held-out cases."""
    if not table_id.isprintable():
        return None
    query = select(uploads.c.name).select_from(datasets.join(uploads))
    with store.transaction() as connection:
        name: str | None = connection.scalar(
            query.where(datasets.c.id == table_id, datasets.c.person == person.id, UNUSED_DATASET)
        )
    return name
