"""The workbench's page, and the health check."""

from flask import Blueprint, current_app
from flask.typing import ResponseReturnValue

from server.context import current_store
from server.rules import allow
from workspace.access import Workspace
from workspace.classroom.people import is_closed
from workspace.refusals import Unavailable

routes = Blueprint("pages", __name__)


def dash_index() -> ResponseReturnValue:
    """The page that Dash fills in. Its callbacks read the path."""
    return current_app.view_functions["/"]()  # type: ignore[return-value]


@routes.get("/w/<workspace_id>")
@routes.get("/w/<workspace_id>/projector")
@allow("read")
def workbench(workspace: Workspace) -> ResponseReturnValue:
    return dash_index()


@routes.get("/health")
@allow("public")
def health() -> ResponseReturnValue:
    store = current_store()
    is_closed(store)
    if not store.folder.is_dir():
        raise Unavailable("The server cannot reach its data folder.", "Check that it is mounted.")
    return {"status": "ok"}
