"""Links that hold a key. Each takes effect and then redirects, so that the key leaves the address bar."""

import re

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from server.context import current_store, go_to, start_address, workspace_address
from server.identity import current_person, known_person, sign_in
from server.rules import allow
from workspace.belongings import has_anything, move_belongings
from workspace.people import Person, person_with_key
from workspace.refusals import NotFound
from workspace.sharing import become_reader

routes = Blueprint("links", __name__)


def linked_person() -> Person:
    if person := person_with_key(current_store(), request.values.get("key", "")):
        return person
    raise NotFound("This link has been replaced, or is incomplete.", "Use the newest one, and all of it.")


def landing() -> str:
    """Only ever a page of ours."""
    path = request.values.get("to", "").lstrip("/")
    return start_address() + (path if re.fullmatch(r"[\w/-]*", path, re.ASCII) else "")


@routes.get("/enter")
@allow("visitor")
def enter() -> ResponseReturnValue:
    """A personal link, or the host's."""
    linked, here = linked_person(), known_person()
    if not (here and here.id == linked.id):
        # Work would be stranded, or another site may be signing this browser in as someone else.
        occupied = here is not None and has_anything(current_store(), here)
        if occupied or request.headers.get("Sec-Fetch-Site") == "cross-site":
            return render_template("enter.html", linked=linked, here=here if occupied else None)
    sign_in(linked)
    return go_to(landing())


@routes.post("/enter")
@allow("visitor")
def enter_confirmed() -> ResponseReturnValue:
    linked, here = linked_person(), known_person()
    if here and request.form.get("bring"):
        move_belongings(current_store(), here, linked)
    sign_in(linked)
    return go_to(landing())


@routes.get("/shared")
@allow("admitted")
def shared() -> ResponseReturnValue:
    return go_to(
        workspace_address(become_reader(current_store(), current_person(), request.args.get("key", "")))
    )
