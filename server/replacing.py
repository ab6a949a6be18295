"""Replacing a workspace's data, with a corrected file or another reading of the same one."""

from flask import Blueprint, request, session
from flask.typing import ResponseReturnValue

from server.context import current_store, go_to, workspace_address
from server.rules import allow
from server.uploads import received_upload
from workspace.access import Workspace
from workspace.history.reading import options_from_json, upload_of
from workspace.history.replay import replay_history
from workspace.storage.datasets import precedent_of, read_upload
from workspace.storage.files import release_dataset
from workspace.workspaces import require_own_data

JUST_REPLAYED = "replayed"  # The session's key for the workspace whose replay is yet to be acknowledged.

routes = Blueprint("replacing", __name__, url_prefix="/w/<workspace_id>")


@routes.post("/replace")
@allow("edit")
def replace_data(workspace: Workspace) -> ResponseReturnValue:
    """A corrected file is read with the choices made for the old one, where they still suit it."""
    require_own_data(workspace)
    store = current_store()
    with received_upload() as upload:
        dataset_id = read_upload(store, workspace.person, upload, precedent_of(store, workspace))
        return {"address": replayed(workspace, dataset_id, workspace.name)}


@routes.post("/read-again")
@allow("edit")
def read_again(workspace: Workspace) -> ResponseReturnValue:
    store, options = current_store(), options_from_json(request.form.get("options", ""))
    dataset_id = read_upload(store, workspace.person, upload_of(store, workspace), options)
    return go_to(
        replayed(workspace, dataset_id, f"{workspace.name.removesuffix(', read again')}, read again")
    )


def replayed(workspace: Workspace, dataset_id: str, name: str) -> str:
    """The new workspace's address."""
    try:
        made = replay_history(current_store(), workspace, dataset_id, name)
    finally:
        release_dataset(current_store(), dataset_id)
    session[JUST_REPLAYED] = made.id
    return workspace_address(made.id)
