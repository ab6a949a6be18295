"""The access check of Dash's callbacks, the workbench's page, and the health check."""

from tempfile import TemporaryFile
from typing import TypeVar

from flask import Blueprint, current_app, g, request
from flask.typing import ResponseReturnValue

from server.context import current_store, start_address
from server.rules import admit, allow
from workspace.access import Workspace
from workspace.classroom.people import is_closed
from workspace.refusals import NotFound, Unavailable
from workspace.storage.disk import storage_faults

routes = Blueprint("pages", __name__)

Opened = TypeVar("Opened")
PROBE = bytes(1 << 17)  # More than a few edits take.


def dash_index() -> ResponseReturnValue:
    """The page that Dash fills in. Its callbacks read the path."""
    return current_app.view_functions["/"]()  # type: ignore[return-value]


def admit_callback() -> None:
    """Before every callback, however it was registered: each must name a page that this person may open."""
    if request.endpoint != "/_dash-update-component":
        return
    match request.get_json(silent=True):
        case {"page": {"path": str(path)}}:
            own = "/" + path.removeprefix(start_address().rstrip("/")).strip("/")
            g.page, arguments = current_app.url_map.bind("").match(own)
            g.opened = dict(arguments)
            admit(g.page, g.opened)
        case _:
            raise NotFound("This page is from another version of Fitting Room.", "Reload it.")


def opened(kind: type[Opened]) -> Opened:
    """The Workspace or the Class that the rule of the callback's page opened."""
    for value in g.opened.values():
        if isinstance(value, kind):
            return value
    raise NotFound("There is no such thing on this page.", "Reload it.")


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
