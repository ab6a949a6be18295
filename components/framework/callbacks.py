"""The page's two callbacks: one for commands and the main redraw, one for the panels that may take longer."""

from collections.abc import Callable
from typing import Any

from dash import Dash, Input, Output
from pydantic import TypeAdapter, ValidationError
from werkzeug.exceptions import HTTPException
from werkzeug.routing import Map, Rule

from components.classes.entrances import you_page
from components.classes.page import class_page
from components.classes.recovery import recovery_page
from components.classes.teaching import teaching_page
from components.framework.frame import Panel, draw_page
from components.framework.visit import Request, Visit
from components.start import start_page
from components.workbench import workbench_page
from problems import Problem
from server.identity import current_person
from server.messages import take_messages
from workspace.refusals import NotFound, Unavailable
from workspace.storage.store import Store

# A page opens what it shows through the access checks, on every request, and gives its outermost panel.
PAGES: dict[str, Callable[..., Panel]] = {
    "/": start_page,
    "/w/<workspace_id>": workbench_page,
    "/w/<workspace_id>/projector": workbench_page,
    "/you": you_page,
    "/classes": teaching_page,
    "/c/<class_id>": class_page,
    "/c/<class_id>/link/<student_id>": recovery_page,
}
ADDRESSES = Map([Rule(pattern, endpoint=pattern) for pattern in PAGES]).bind("")
REQUEST = TypeAdapter(Request)


def answer_request(store: Store, sent: object) -> dict[str, Any]:
    try:
        request = REQUEST.validate_python(sent)
        pattern, arguments = ADDRESSES.match(
            "/" + request.path.removeprefix(store.settings.root.rstrip("/")).strip("/")
        )
    except (ValidationError, HTTPException):
        raise NotFound("There is no such page.", "Check the address.") from None
    visit = Visit(store, current_person(), request)
    for text in take_messages():
        visit.report(Problem(text, ""))
    draw_page(visit, PAGES[pattern](visit, **arguments))
    return visit.answer


def register_callbacks(app: Dash, store: Store) -> None:
    def respond(sent: object) -> dict[str, Any]:
        try:
            return answer_request(store, sent)
        except Problem as problem:
            refusal = {"problem": problem.problem, "hint": problem.hint}
            return {"refusal": refusal, "passing": isinstance(problem, Unavailable)}

    for channel in ("", "late_"):
        answer, request = Output("screen", f"{channel}answer"), Input("screen", f"{channel}request")
        app.callback(answer, request, prevent_initial_call=True)(respond)
