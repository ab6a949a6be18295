"""The instructor's pages and forms."""

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from problems import Problem
from server.context import current_store, go_to
from server.identity import current_network, current_person
from server.pages import dash_index
from server.rules import allow
from workspace.access import open_workspace
from workspace.classes import Class, close_class, create_class, delete_class, describe_class, replace_code
from workspace.joining import new_recovery_key
from workspace.students import remove_student

routes = Blueprint("classes", __name__)


def class_address(taught: Class, view: str | None = None) -> str:
    return url_for("classes.page", class_id=taught.id, view=view)


@routes.get("/classes")
@allow("instructor")
def teaching() -> ResponseReturnValue:
    return dash_index()


@routes.post("/classes")
@allow("instructor")
def create() -> ResponseReturnValue:
    store, form = current_store(), request.form
    if not form.get("workspace"):
        raise Problem("A class needs data.", "Open a file or an example first, then choose its workspace.")
    workspace = open_workspace(store, current_person(), form["workspace"], "edit")
    share = form.get("sealed_percent", 0.0, type=float) / 100
    taught = create_class(
        store, workspace, form.get("name", ""), form.get("task", ""), share, current_network()
    )
    return go_to(class_address(taught))


@routes.get("/c/<class_id>")
@routes.get("/c/<class_id>/<path:view>")
@allow("teach")
def page(taught: Class, view: str = "") -> ResponseReturnValue:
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
    return go_to(class_address(taught, "manage"))


@routes.post("/c/<class_id>/new-code")
@allow("teach")
def new_code(taught: Class) -> ResponseReturnValue:
    replace_code(current_store(), taught)
    return go_to(class_address(taught, "manage"))


@routes.post("/c/<class_id>/new-link")
@allow("teach")
def new_link(taught: Class) -> ResponseReturnValue:
    store = current_store()
    new_recovery_key(
        store, taught, open_workspace(store, taught.instructor, request.form.get("workspace", ""))
    )
    return go_to(class_address(taught, "manage"))


@routes.post("/c/<class_id>/remove")
@allow("teach")
def remove(taught: Class) -> ResponseReturnValue:
    store = current_store()
    remove_student(store, taught, open_workspace(store, taught.instructor, request.form.get("workspace", "")))
    return go_to(class_address(taught, "manage"))


@routes.post("/c/<class_id>/delete")
@allow("teach")
def delete(taught: Class) -> ResponseReturnValue:
    delete_class(current_store(), taught)
    return go_to(url_for(".teaching"))
