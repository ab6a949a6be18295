"""Personal links and read-only links. Each redirects, so that its key leaves the address bar."""

import re

from flask import Blueprint, render_template, request, session
from flask.typing import ResponseReturnValue

from server.context import current_store, go_to, held_key, put_key_away, start_address, workspace_address
from server.identity import current_person, known_person, sign_in
from server.rules import allow
from workspace.classroom.belongings import has_anything, move_belongings
from workspace.classroom.people import Person, person_with_key
from workspace.refusals import NotFound
from workspace.sharing import become_reader

routes = Blueprint("links", __name__)


def linked_person(key: str) -> Person:
    if person := person_with_key(current_store(), key):
        return person
    raise NotFound("This link has been replaced, or is incomplete.", "Use the newest one, and all of it.")


def arrive(person: Person) -> ResponseReturnValue:
    """Only ever at a page of ours."""
    sign_in(person)
    session.pop("links.enter", None)
    path = request.values.get("to", "").lstrip("/")
    return go_to(start_address() + (path if re.fullmatch(r"[\w/-]*", path, re.ASCII) else ""))


@routes.get("/enter")
@allow("visitor")
def enter() -> ResponseReturnValue:
    """It asks first where work would be stranded, or another site may be passing us off as someone else."""
    linked, here = linked_person(request.args.get("key") or held_key()), known_person()
    if here and here.id == linked.id:
        return arrive(linked)
    occupied = here is not None and has_anything(current_store(), here)
    if "key" not in request.args:
        return render_template("enter.html", linked=linked, here=occupied and here, to=held_key("to"))
    if occupied or request.headers.get("Sec-Fetch-Site") == "cross-site":
        return put_key_away()
    return arrive(linked)


@routes.post("/enter")
@allow("visitor")
def enter_confirmed() -> ResponseReturnValue:
    linked, here = linked_person(request.form.get("key", "")), known_person()
    if here and here.role != "host" and request.form.get("bring"):
        move_belongings(current_store(), here, linked)
    return arrive(linked)


@routes.get("/shared")
@allow("admitted")
def shared() -> ResponseReturnValue:
    workspace_id = become_reader(current_store(), current_person(), request.args.get("key", ""))
    return go_to(workspace_address(workspace_id))
