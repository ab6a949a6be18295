"""The workbench's page, and the health check."""

from tempfile import TemporaryFile

from flask import Blueprint, current_app
from flask.typing import ResponseReturnValue

from server.context import current_store
from server.rules import allow
from workspace.access import Workspace
from workspace.classroom.people import is_closed
from workspace.refusals import Unavailable
from workspace.storage.disk import storage_faults

routes = Blueprint("pages", __name__)

PROBE = bytes(1 << 17)  # More than a few edits take.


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
    try:
        with storage_faults(), TemporaryFile(dir=store.folder) as probe:
            probe.write(PROBE)
    except OSError as error:
        problem = f"The server cannot write to its data folder: {error.strerror}."
        raise Unavailable(problem, "Check that it is mounted.") from error
    return {"status": "ok"}
