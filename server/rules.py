"""Every route declares who may use it, with `@allow`. One that declares nothing is refused."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from flask import Flask, current_app, request

from server.context import current_store
from server.identity import current_person
from workspace.access import open_workspace
from workspace.classroom.classes import open_class
from workspace.classroom.people import require_instructor
from workspace.refusals import Forbidden, NotFound

# public: no identity is looked up.     visitor: anyone, even on a closed server.
# admitted: anyone but an outsider on a closed server.     instructor, host: by role.
# read, edit, own: the view is given `workspace` in place of the path's <workspace_id>.
# teach: the view is given `taught` in place of the path's <class_id>.
Rule = Literal["public", "visitor", "admitted", "instructor", "host", "read", "edit", "own", "teach"]
View = TypeVar("View", bound=Callable[..., Any])

# Dash names its endpoints by their paths. A callback must also meet the rule of its page: see pages.py.
DASH_RULES: dict[str, Rule] = {
    "/": "admitted",
    "/_dash-layout": "admitted",
    "/_dash-update-component": "admitted",
    "/_dash-dependencies": "public",
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>": "public",
    "/_favicon.ico": "public",
}


class Outsider(Forbidden):
    def __init__(self) -> None:
        super().__init__(
            "This server is open only to its classes.", "Join with your instructor’s link or code."
        )


def allow(rule: Rule) -> Callable[[View], View]:
    """Goes beneath the route's own decorator."""

    def declare(view: View) -> View:
        view.rule = rule  # type: ignore[attr-defined]
        return view

    return declare


def rule_of(app: Flask, endpoint: str) -> Rule | None:
    if endpoint.rpartition(".")[2] == "static":
        return "public"
    return getattr(app.view_functions[endpoint], "rule", None) or DASH_RULES.get(endpoint)


def enforce_rule() -> None:
    # Where no route matched, Flask is about to say so.
    if request.endpoint is not None and request.view_args is not None:
        admit(request.endpoint, request.view_args)


def admit(endpoint: str, arguments: dict[str, Any]) -> None:
    """Raises unless the endpoint's rule is met. In `arguments`, an id gives way to what it opens."""
    rule = rule_of(current_app, endpoint)
    if rule is None:
        raise NotFound("There is no such page.", "Check the address.")
    if rule in ("public", "visitor"):
        return
    store, person = current_store(), current_person()
    if not person.admitted:
        raise Outsider
    if rule == "read" or rule == "edit" or rule == "own":
        arguments["workspace"] = open_workspace(store, person, arguments.pop("workspace_id"), rule)
    elif rule == "teach":
        arguments["taught"] = open_class(store, person, arguments.pop("class_id"))
    elif rule == "instructor":
        require_instructor(person)
    elif rule == "host" and person.role != "host":
        raise Forbidden("Only the host can do this.", "The host’s link is printed when the server starts.")
