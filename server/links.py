"""Personal links and read-only links. Each redirects, so that its key leaves the address bar."""

import re

from flask import Blueprint, render_template, request, session
from flask.typing import ResponseReturnValue

from server.context import current_store, go_to, held_key, put_key_away, start_address, workspace_address
from server.identity import current_person, known_person, sign_in
from server.origin import is_local
from server.rules import allow
from workspace.classroom.belongings import belongings_of, move_belongings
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


def opened_by_hand() -> bool:
    """Browsers say where a link was followed from only on HTTPS and localhost. Elsewhere we must ask."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site in ("none", "same-origin")
    return is_local(request.host_url) and not request.referrer


@routes.get("/enter")
@allow("visitor")
def enter() -> ResponseReturnValue:
    """It asks first where work would be stranded, or another site may be passing us off as someone else."""
    store, here = current_store(), known_person()
    linked = linked_person(request.args.get("key") or held_key())
    if here and here.id == linked.id:
        return arrive(linked)
    held = here and belongings_of(store, here)
    if "key" not in request.args:
        return render_template("enter.html", linked=linked, here=held, to=held_key("to"))
    return put_key_away() if held or not opened_by_hand() else arrive(linked)


@routes.post("/enter")
@allow("visitor")
def enter_confirmed() -> ResponseReturnValue:
    """`bring` names whose work was agreed to, since another tab may have changed who is signed in."""
    linked, here = linked_person(request.form.get("key", "")), known_person()
    if here and here.id != linked.id and request.form.get("bring") == here.id:
        move_belongings(current_store(), here, linked)
    return arrive(linked)


@routes.get("/shared")
@allow("admitted")
def shared() -> ResponseReturnValue:
    workspace_id = become_reader(current_store(), current_person(), request.args.get("key", ""))
    return go_to(workspace_address(workspace_id))
