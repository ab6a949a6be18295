"""Forms that act on a whole workspace."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from server.context import current_store, go_to, start_address, workspace_address
from server.messages import previous_page
from server.rules import allow
from workspace.access import Workspace
from workspace.workspaces import delete_workspace, fork_workspace, rename_workspace

routes = Blueprint("workspaces", __name__, url_prefix="/w/<workspace_id>")


@routes.post("/rename")
@allow("edit")
def rename(workspace: Workspace) -> ResponseReturnValue:
    rename_workspace(current_store(), workspace, request.form.get("name", ""))
    return go_to(previous_page() or workspace_address(workspace.id))


@routes.post("/fork")
@allow("read")
def fork(workspace: Workspace) -> ResponseReturnValue:
    return go_to(workspace_address(fork_workspace(current_store(), workspace).id))


@routes.post("/delete")
@allow("own")
def delete(workspace: Workspace) -> ResponseReturnValue:
    delete_workspace(current_store(), workspace)
    return go_to(start_address())
