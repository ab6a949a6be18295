"""Forms about people: one's own link, and the host's decisions."""

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from server.context import current_store, go_to, start_address
from server.identity import current_person, sign_in, sign_out
from server.pages import dash_index
from server.rules import allow
from workspace.classroom.people import (
    invite_instructor,
    remove_instructor,
    replace_key,
    set_closed,
    withdraw_invitation,
)

routes = Blueprint("people", __name__)


@routes.get("/you")
@allow("admitted")
def you() -> ResponseReturnValue:
    return dash_index()


@routes.post("/you/new-link")
@allow("admitted")
def new_link() -> ResponseReturnValue:
    sign_in(replace_key(current_store(), current_person()))
    return go_to(url_for(".you"))


@routes.post("/you/leave")
@allow("admitted")
def leave() -> ResponseReturnValue:
    sign_out()
    return go_to(start_address())


@routes.post("/host/close")
@allow("host")
def close() -> ResponseReturnValue:
    set_closed(current_store(), bool(request.form.get("closed")))
    return go_to(url_for("classes.teaching"))


@routes.post("/host/invite")
@allow("host")
def invite() -> ResponseReturnValue:
    invite_instructor(current_store())
    return go_to(url_for("classes.teaching"))


@routes.post("/host/withdraw")
@allow("host")
def withdraw() -> ResponseReturnValue:
    withdraw_invitation(current_store(), request.form.get("key", ""))
    return go_to(url_for("classes.teaching"))


@routes.post("/host/remove")
@allow("host")
def remove() -> ResponseReturnValue:
    remove_instructor(current_store(), request.form.get("person", ""))
    return go_to(url_for("classes.teaching"))
