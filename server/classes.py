"""The instructor's pages and forms."""

from dataclasses import replace

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from data.examples import EXAMPLES
from problems import Problem
from reports.hand_ins import Register, Scoring, write_reports, write_table
from server.context import current_store, go_to
from server.exports import download
from server.identity import current_network, current_person
from server.pages import dash_index
from server.reports import handed_choice
from server.rules import allow
from server.uploads import open_example, received_upload, workspace_from
from workspace.access import open_workspace
from workspace.classroom.classes import (
    Class,
    close_class,
    create_class,
    delete_class,
    describe_class,
    hide_names,
    replace_code,
    spend_holdout,
)
from workspace.classroom.joining import keyed_hash, new_recovery_key
from workspace.classroom.students import every_version, remove_student, students_of
from workspace.jobs.calls import on_dataset
from workspace.storage.datasets import data_file

routes = Blueprint("classes", __name__)


def class_address(taught: Class) -> str:
    return url_for("classes.page", class_id=taught.id)


@routes.get("/classes")
@allow("instructor")
def teaching() -> ResponseReturnValue:
    return dash_index()


@routes.post("/classes")
@allow("instructor")
def create() -> ResponseReturnValue:
    store, form = current_store(), request.form
    source = form.get("workspace", "")
    workspace = (
        open_example(source)
        if source in EXAMPLES
        else open_workspace(store, current_person(), source, "edit")
    )
    workspace = replace(workspace, step=form.get("step", workspace.step, type=int))  # The one on the screen.
    share = form.get("held_percent", 0.0, type=float) / 100
    # The form names the window that sent it, so only a repeat of the same form has the same id.
    class_id = keyed_hash(store, repr([current_person().id, *form.items()])) if "window" in form else ""
    name, task = form.get("name", ""), form.get("task", "")
    taught = create_class(store, workspace, name, task, share, current_network(), class_id)
    return go_to(class_address(taught))


@routes.post("/classes/upload")
@allow("instructor")
def upload() -> ResponseReturnValue:
    with received_upload() as received:
        return {"options": {"class.source": workspace_from(received).id}}


@routes.get("/c/<class_id>")
@allow("teach")
def page(taught: Class) -> ResponseReturnValue:
    return dash_index()


@routes.post("/c/<class_id>/describe")
@allow("teach")
def describe(taught: Class) -> ResponseReturnValue:
    describe_class(current_store(), taught, request.form.get("name", ""), request.form.get("task", ""))
    return go_to(class_address(taught))


@routes.post("/c/<class_id>/close")
@allow("teach")
def close(taught: Class) -> ResponseReturnValue:
    close_class(current_store(), taught, bool(request.form.get("closed")))
    return go_to(class_address(taught))


@routes.post("/c/<class_id>/hide-names")
@allow("teach")
def hide(taught: Class) -> ResponseReturnValue:
    hide_names(current_store(), taught, bool(request.form.get("hidden")))
    return go_to(class_address(taught))


@routes.post("/c/<class_id>/new-code")
@allow("teach")
def new_code(taught: Class) -> ResponseReturnValue:
    replace_code(current_store(), taught)
    return go_to(class_address(taught))


@routes.post("/c/<class_id>/new-link")
@allow("teach")
def new_link(taught: Class) -> ResponseReturnValue:
    store = current_store()
    workspace = open_workspace(store, taught.instructor, request.form.get("workspace", ""))
    new_recovery_key(store, taught, workspace)
    return go_to(url_for(".link", class_id=taught.id, student_id=workspace.id))


@routes.get("/c/<class_id>/link/<student_id>")
@allow("teach")
def link(taught: Class, student_id: str) -> ResponseReturnValue:
    return dash_index()


@routes.post("/c/<class_id>/remove")
@allow("teach")
def remove(taught: Class) -> ResponseReturnValue:
    store, form = current_store(), request.form
    workspace = open_workspace(store, taught.instructor, form.get("workspace", ""))
    remove_student(store, taught, workspace, form.get("versions", 0, type=int))
    return go_to(class_address(taught))


@routes.post("/c/<class_id>/delete")
@allow("teach")
def delete(taught: Class) -> ResponseReturnValue:
    delete_class(current_store(), taught)
    return go_to(url_for(".teaching"))


@routes.post("/c/<class_id>/score")
@allow("teach")
def score(taught: Class) -> ResponseReturnValue:
    spend_holdout(current_store(), taught)
    return go_to(class_address(taught))


@routes.post("/c/<class_id>/<any('hand-ins', versions, models):which>.<any(csv, xlsx, zip):kind>")
@allow("teach")
def work(taught: Class, which: str, kind: str) -> ResponseReturnValue:
    """The latest hand-ins, every version of them, or the current models."""
    store, handed_in = current_store(), which != "models"
    models = every_version(store, taught) if which == "versions" else students_of(store, taught, handed_in)
    path, holdout = data_file(store, taught.dataset_id), taught.holdout
    visible = (path, taught.label, holdout)
    if kind != "zip":
        scoring = Scoring(path, holdout, taught.scored) if holdout and holdout.spent else None
        register = Register(students_of(store, taught), models, handed_in, scoring)
        return download(
            store, f"{taught.name} {which}.{kind}", on_dataset, visible, write_table, kind, register
        )
    if not (handed_in and models):
        raise Problem("There are no hand-ins to report on.", "There is a report for each.")
    reports = [
        (one, handed_choice(store, open_workspace(store, taught.instructor, one.workspace_id), one))
        for one in models
    ]
    name = f"{taught.name} reports, every version" if which == "versions" else f"{taught.name} reports"
    return download(store, f"{name}.zip", on_dataset, visible, write_reports, reports)
