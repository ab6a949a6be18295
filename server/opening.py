"""The file named on the command line, as a workspace of the host's."""

from collections.abc import Callable
from pathlib import Path

from analysis.dataset import Dataset
from analysis.grammar.formula import parse_formula
from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from data.options import AUTOMATIC, ReadOptions
from data.read import read_dataset
from problems import Problem
from workspace.access import Workspace
from workspace.classroom.people import host_person
from workspace.history.archive import is_archive, open_archive
from workspace.storage.datasets import store_dataset, store_upload
from workspace.storage.store import Store
from workspace.workspaces import create_workspace


def open_file(
    store: Store,
    path: Path,
    formula: str | None,
    options: ReadOptions = AUTOMATIC,
    spec_of: Callable[[str, Dataset], ModelSpec] = parse_formula,
) -> Workspace:
    """Nothing is stored until the file and the model are known to be good."""
    if is_archive(path, path.name):
        if formula or options != AUTOMATIC:
            hint = "Open it without --model, --label or reading options."
            raise Problem("A saved workspace has its own data and models.", hint)
        if not path.is_file():
            raise Problem(f"There is no file {path}.", "Check its name.")
        return open_archive(store, host_person(store), path.absolute())
    dataset = read_dataset(path, path.name, options, store.settings)
    first = spec_of(formula, dataset) if formula else None
    if first:
        fit_model(dataset, first)
    host = host_person(store)
    with path.open("rb") as file:
        upload = store_upload(store, host, file, path.name)
    dataset_id = store_dataset(store, host, dataset, upload, options)
    return create_workspace(store, host, path.name, dataset_id, first)
