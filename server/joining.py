"""The light pages by which people get in: to a class, back to their work for one, or as an instructor."""

from flask import Blueprint, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from problems import Problem
from server.context import current_store, go_to, held_key, put_key_away, workspace_address
from server.identity import current_network, current_person
from server.messages import is_navigation, status_of
from server.rules import allow
from workspace.classroom.joining import join_class, key_for_code, recover, recoverable, welcome_to
from workspace.classroom.people import accept_invitation
from workspace.refusals import Forbidden

routes = Blueprint("joining", __name__)


@routes.get("/join")
@allow("visitor")
def ask() -> ResponseReturnValue:
    """The cookie is set here, so that pressing Join twice makes one student."""
    person = current_person()
    if "key" in request.args:
        return put_key_away()
    if not held_key() or "code" in request.args:
        return render_template("join.html")
    try:
        welcome = welcome_to(current_store(), person, held_key())
    except Forbidden:
        session.pop("joining.ask")
        raise
    if welcome.workspace_id:
        session.pop("joining.ask")
        return go_to(workspace_address(welcome.workspace_id))
    return render_template("join.html", welcome=welcome)


@routes.post("/join")
@allow("visitor")
def join() -> ResponseReturnValue:
    store, person, form, welcome = current_store(), current_person(), request.form, None
    try:
        key = form.get("key") or key_for_code(store, person, form.get("code", ""), current_network())
        welcome = welcome_to(store, person, key)
        workspace_id = join_class(store, person, key, form.get("name", ""), current_network())
    except Problem as problem:
        if not is_navigation():
            raise
        return render_template("join.html", welcome=welcome, problem=problem), status_of(problem)
    session.pop("joining.ask", None)
    return go_to(workspace_address(workspace_id))


# These two links work once, so they wait for a button: mail programs open links to inspect them.
@routes.get("/return")
@allow("visitor")
def offer_return() -> ResponseReturnValue:
    if "key" in request.args:
        return put_key_away()
    student, class_name = recoverable(current_store(), held_key())
    return render_template("return.html", key=held_key(), student=student, class_name=class_name)


@routes.post("/return")
@allow("visitor")
def accept_return() -> ResponseReturnValue:
    return go_to(workspace_address(recover(current_store(), current_person(), request.form.get("key", ""))))


@routes.get("/invitation")
@allow("visitor")
def offer_invitation() -> ResponseReturnValue:
    return put_key_away() if "key" in request.args else render_template("invitation.html", key=held_key())


@routes.post("/invitation")
@allow("visitor")
def accept() -> ResponseReturnValue:
    form = request.form
    accept_invitation(current_store(), current_person(), form.get("key", ""), form.get("name", ""))
    return go_to(url_for("classes.teaching"))
