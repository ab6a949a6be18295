"""What only a notebook's own server has: a link that dies with it, and leave to be shown in a cell.

The link is saved in the notebook's outputs, and so goes wherever that file does. It holds a ticket, never
the host's key. A page may frame this server only if it is on this machine and has shown that ticket.
"""

import re
from collections.abc import Callable, Iterable
from secrets import compare_digest

from flask import Flask, Response, request, url_for
from flask.typing import ResponseReturnValue

from server.context import current_store, go_to, workspace_address
from server.identity import known_person
from server.links import arrive
from server.rules import allow
from server.safety import content_security_policy
from workspace.classroom.belongings import belongings_of
from workspace.classroom.people import host_person
from workspace.refusals import Forbidden, NotFound

LOCAL_ORIGIN = re.compile(r"http://(localhost|127\.0\.0\.1)(:\d{1,5})?", re.ASCII)
# Each answers with the address of a new workspace, to which the page then goes.
COPYING = ("workspaces.fork", "replacing.replace_data", "replacing.read_again")


def admit_notebook(app: Flask, ticket: str, script_hashes: Callable[[], Iterable[str]]) -> None:
    notebooks: set[str] = set()

    def require_ticket() -> None:
        if not compare_digest(request.args.get("key", "").encode(), ticket.encode()):
            raise NotFound("This link is from a room that has closed.", "Run its cell again.")

    @app.get("/notebook/frame")
    @allow("public")
    def allow_frame() -> ResponseReturnValue:
        require_ticket()
        if not LOCAL_ORIGIN.fullmatch(origin := request.origin or ""):
            raise Forbidden("Only a notebook on this machine can show the page.", "Open the link instead.")
        notebooks.add(origin)
        return "", 204, {"Access-Control-Allow-Origin": origin, "Cache-Control": "no-store"}

    @app.get("/notebook")
    @allow("visitor")
    def enter_from_notebook() -> ResponseReturnValue:
        """Where someone else's work would be stranded, the host's own link asks first."""
        require_ticket()
        store, here = current_store(), known_person()
        host = host_person(store)
        if here and here.id != host.id and belongings_of(store, here):
            return go_to(url_for("links.enter", key=host.key, to=request.args.get("to", "")))
        return arrive(host)

    @app.after_request
    def allow_notebooks(response: Response) -> Response:
        if response.mimetype == "text/html":
            policy = content_security_policy(script_hashes(), framed_by=sorted(notebooks))
            response.headers.setdefault("Content-Security-Policy", policy)
        return response


def report_copies(app: Flask, copied: Callable[[str, str], None]) -> None:
    """`copied` is given the ids of a workspace and of the one that the page has just made from it."""

    @app.after_request
    def report(response: Response) -> Response:
        if request.endpoint in COPYING and (old := (request.view_args or {}).get("workspace")):
            address = response.location or (response.get_json(silent=True) or {}).get("address", "")
            if (made := address.removeprefix(workspace_address(""))) not in (address, old.id):
                copied(old.id, made)
        return response
