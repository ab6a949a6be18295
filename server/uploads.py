"""Data on their way in: uploaded files, pasted cells and the examples."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from data.examples import EXAMPLES
from data.options import AUTOMATIC, SEPARATOR_NAMES, ReadOptions
from problems import Problem
from server.context import current_store, go_to, workspace_address
from server.identity import current_person
from server.messages import status_of
from server.rules import allow
from workspace.access import Workspace
from workspace.classroom.people import MAX_NAME_CHARACTERS
from workspace.history.archive import is_archive, open_archive
from workspace.history.reading import options_from_json
from workspace.storage.datasets import (
    Upload,
    example_dataset,
    read_upload,
    require_file_size,
    store_upload,
    stored_dataset,
    unread_upload,
)
from workspace.storage.files import release_dataset, release_upload, require_disk, require_room
from workspace.storage.store import MEGABYTE
from workspace.workspaces import create_workspace

routes = Blueprint("uploads", __name__)


def receive_upload() -> Upload:
    """The request's body on disk, named by the query's `name`."""
    store, person, size = current_store(), current_person(), request.content_length or 0
    require_file_size(store.settings, size)
    require_room(store, person, size)
    request.max_content_length = (store.settings.most_file_mb + 2) * MEGABYTE
    name = request.args.get("name", "").replace("\\", "/").rpartition("/")[2][-MAX_NAME_CHARACTERS:]
    return store_upload(store, person, request.stream, name or "Pasted data")


@contextmanager
def received_upload() -> Iterator[Upload]:
    """It stays only if a dataset is read from it."""
    upload = receive_upload()
    try:
        yield upload
    finally:
        release_upload(current_store(), upload.id)


def workspace_from(upload: Upload, options: ReadOptions = AUTOMATIC) -> Workspace:
    """A data file or a saved workspace."""
    store, person = current_store(), current_person()
    if is_archive(upload.path, upload.name):
        return open_archive(store, person, upload.path)
    dataset_id = read_upload(store, person, upload, options)
    try:
        return create_workspace(store, person, upload.name, dataset_id)
    finally:
        release_dataset(store, dataset_id)


def open_example(name: str) -> Workspace:
    store = current_store()
    dataset_id = example_dataset(store, name)
    first = EXAMPLES[name].first_model(stored_dataset(store, dataset_id))
    return create_workspace(store, current_person(), EXAMPLES[name].title, dataset_id, first)


@routes.get("/room")
@allow("admitted")
def room() -> ResponseReturnValue:
    """The page asks first, because a body is received before it is judged, and may not fit on the disk."""
    store, size = current_store(), request.args.get("bytes", 0, int)
    require_file_size(store.settings, size)
    require_room(store, current_person(), size)
    require_disk(store, size)
    return {}


@routes.post("/upload")
@allow("admitted")
def upload() -> ResponseReturnValue:
    """Only receives the file. A callback in components/upload.py reads it, or else the sweep takes it."""
    return {"upload": receive_upload().id}


@routes.route("/read-otherwise", methods=["GET", "POST"])
@allow("admitted")
def read_otherwise() -> ResponseReturnValue:
    waiting = unread_upload(current_store(), current_person(), request.args.get("upload", ""))
    page = partial(render_template, "reading.html", upload=waiting, separators=SEPARATOR_NAMES)
    if request.method != "POST":
        return page()
    chosen = {name: request.form.get(name) or None for name in ("separator", "header_row", "last_row")}
    try:
        options = options_from_json(json.dumps(chosen | {"quotes": not request.form.get("plain_quotes")}))
        return go_to(workspace_address(workspace_from(waiting, options).id))
    except Problem as problem:
        return page(problem=problem), status_of(problem)


@routes.post("/examples/<name>")
@allow("admitted")
def example(name: str) -> ResponseReturnValue:
    return go_to(workspace_address(open_example(name).id))
