"""The light pages by which people get in: to a class, back to their work for one, or as an instructor."""

from flask import Blueprint, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from problems import Problem
from server.context import current_store, go_to, held_key, put_key_away, workspace_address
from server.identity import current_network, current_person, sign_out
from server.messages import is_navigation, status_of
from server.rules import allow
from workspace.classroom.belongings import Enrolment, belongings_of
from workspace.classroom.joining import join_class, key_for_code, recover, recoverable, welcome_to
from workspace.classroom.people import accept_invitation, checked_name, open_invitations
from workspace.refusals import Forbidden, NotFound

routes = Blueprint("joining", __name__)
routes.add_app_template_global(workspace_address)


def ask_who(name: str, theirs: list[Enrolment] | None = None) -> ResponseReturnValue | None:
    """None once it is settled that the person signed in here is the one who gives this name.

    Otherwise a page that sends the form again with the answer. `theirs` is offered in place of going on.
    """
    here = belongings_of(current_store(), current_person())
    if request.form.get("i_am_not") == here.person.id:
        sign_out()
        # The browser takes its new cookie before it repeats the form, so a second click strands nothing.
        return redirect(url_for(str(request.endpoint)), 307)
    if request.form.get("i_am") == here.person.id or not here.may_be_another_s(name):
        return None
    return render_template("who.html", here=here, name=name, theirs=theirs)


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
        return render_template("join.html", welcome=welcome_to(current_store(), person, held_key()))
    except Forbidden:
        session.pop("joining.ask")
        raise


@routes.post("/join")
@allow("visitor")
def join() -> ResponseReturnValue:
    store, person, form, welcome = current_store(), current_person(), request.form, None
    try:
        key = form.get("key") or key_for_code(store, person, form.get("code", ""), current_network())
        welcome = welcome_to(store, person, key)
        name = checked_name(form.get("name", ""), "Your name")
        if not welcome.closed and (question := ask_who(name, welcome.enrolments)):
            return question
        workspace_id = join_class(store, person, key, name, current_network())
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
    current_person()  # As for joining: a second click must come from the same person.
    if "key" in request.args:
        return put_key_away()
    return render_template("return.html", key=held_key(), student=recoverable(current_store(), held_key()))


@routes.post("/return")
@allow("visitor")
def accept_return() -> ResponseReturnValue:
    store, person, key = current_store(), current_person(), request.form.get("key", "")
    try:
        question = ask_who(recoverable(store, key).name)
        return question or go_to(workspace_address(recover(store, person, key)))
    except NotFound:
        # The first click of a double click may have used the link.
        for enrolment in belongings_of(store, person).enrolments:
            if enrolment.workspace_id == request.form.get("workspace"):
                return go_to(workspace_address(enrolment.workspace_id))
        raise


@routes.get("/invitation")
@allow("visitor")
def offer_invitation() -> ResponseReturnValue:
    current_person()
    return put_key_away() if "key" in request.args else render_template("invitation.html", key=held_key())


@routes.post("/invitation")
@allow("visitor")
def accept() -> ResponseReturnValue:
    store, person, key = current_store(), current_person(), request.form.get("key", "")
    name = checked_name(request.form.get("name", ""), "Your name")
    if key not in open_invitations(store):
        if person.teaches:  # The first click of a double click used it.
            return go_to(url_for("classes.teaching"))
    elif question := ask_who(name):
        return question
    accept_invitation(store, person, key, name)
    return go_to(url_for("classes.teaching"))
