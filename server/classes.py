"""The instructor's pages and forms."""

from flask import Blueprint, request, url_for
from flask.typing import ResponseReturnValue

from data.examples import EXAMPLES
from server.context import current_store, go_to
from server.identity import current_network, current_person
from server.pages import dash_index
from server.rules import allow
from server.uploads import open_example, uploaded_workspace
from workspace.access import open_workspace
from workspace.classes import Class, close_class, create_class, delete_class, describe_class, replace_code
from workspace.joining import new_recovery_key
from workspace.students import remove_student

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
    share = form.get("sealed_percent", 0.0, type=float) / 100
    taught = create_class(
        store, workspace, form.get("name", ""), form.get("task", ""), share, current_network()
    )
    return go_to(class_address(taught))


@routes.post("/classes/upload")
@allow("instructor")
def upload() -> ResponseReturnValue:
    return {"options": {"class.source": uploaded_workspace().id}}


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


@routes.post("/c/<class_id>/new-code")
@allow("teach")
def new_code(taught: Class) -> ResponseReturnValue:
    replace_code(current_store(), taught)
    return go_to(class_address(taught))


@routes.post("/c/<class_id>/new-link")
@allow("teach")
def new_link(taught: Class) -> ResponseReturnValue:
    store = current_store()
    new_recovery_key(
        store, taught, open_workspace(store, taught.instructor, request.form.get("workspace", ""))
    )
    return go_to(class_address(taught))


@routes.post("/c/<class_id>/remove")
@allow("teach")
def remove(taught: Class) -> ResponseReturnValue:
    store = current_store()
    remove_student(store, taught, open_workspace(store, taught.instructor, request.form.get("workspace", "")))
    return go_to(class_address(taught))


@routes.post("/c/<class_id>/delete")
@allow("teach")
def delete(taught: Class) -> ResponseReturnValue:
    delete_class(current_store(), taught)
    return go_to(url_for(".teaching"))
