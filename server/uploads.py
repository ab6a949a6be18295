"""Data on their way in: uploaded files, pasted cells and the examples."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from analysis.formula import parse_formula
from data.examples import EXAMPLES
from server.context import current_store, go_to, workspace_address
from server.identity import current_person
from server.rules import allow
from workspace.access import Workspace
from workspace.archive import is_archive, open_archive
from workspace.datasets import (
    Upload,
    example_dataset,
    read_upload,
    require_file_size,
    store_upload,
    stored_dataset,
)
from workspace.files import release_dataset, release_upload, require_room
from workspace.people import MOST_NAME_CHARACTERS
from workspace.store import MEGABYTE
from workspace.workspaces import create_workspace

routes = Blueprint("uploads", __name__)


@contextmanager
def received_upload() -> Iterator[Upload]:
    """The request's body on disk, named by the query's `name`. It stays only if a dataset is read from it."""
    store, person, size = current_store(), current_person(), request.content_length or 0
    require_file_size(store.settings, size)
    require_room(store, person, size)
    request.max_content_length = (store.settings.most_file_mb + 2) * MEGABYTE
    name = request.args.get("name", "").replace("\\", "/").rpartition("/")[2][-MOST_NAME_CHARACTERS:]
    upload = store_upload(store, person, request.stream, name or "Pasted data")
    try:
        yield upload
    finally:
        release_upload(store, upload.id)


def uploaded_workspace() -> Workspace:
    """From a data file or a saved workspace."""
    store, person = current_store(), current_person()
    with received_upload() as upload:
        if is_archive(upload.path, upload.name):
            return open_archive(store, person, upload.path)
        dataset_id = read_upload(store, person, upload)
        try:
            return create_workspace(store, person, upload.name, dataset_id)
        finally:
            release_dataset(store, dataset_id)


def open_example(name: str) -> Workspace:
    store = current_store()
    dataset_id = example_dataset(store, name)
    first = parse_formula(EXAMPLES[name].formula, stored_dataset(store, dataset_id))
    return create_workspace(store, current_person(), EXAMPLES[name].title, dataset_id, first)


@routes.post("/upload")
@allow("admitted")
def upload() -> ResponseReturnValue:
    return {"address": workspace_address(uploaded_workspace().id)}


@routes.post("/examples/<name>")
@allow("admitted")
def example(name: str) -> ResponseReturnValue:
    return go_to(workspace_address(open_example(name).id))
