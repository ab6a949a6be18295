"""The cards that tabs are made of, dialogs, and the small print in both."""

from collections.abc import Callable, Sequence
from typing import Any

import dash_bootstrap_components as dbc
import flask
import orjson
from dash import html
from dash.development.base_component import Component

from components.framework import dense
from components.framework.controls import icon_button
from components.framework.dense import Children, Node
from components.framework.panels import Holder, panel
from components.framework.view import View, current_view
from components.framework.visit import current_visit
from components.framework.wiring import Attributes, attributes
from figures.figure import Figure


def card(
    title: str,
    body: Children,
    explanation: str = "",
    tools: Sequence[Node] = (),
    className: str = "",
    enlarge: Node = None,
    to_report: Attributes | None = None,
) -> Component:
    """A plot in the body fills the card. The class "tall" gives it a height where the grid does not.

    Any card of a tab can be added to the report. `to_report` is another command for that, or empty for none.
    """
    if enlarge is None:
        enlarge = icon_button("arrows-angle-expand", f"Enlarge: {title}", **attributes(data_enlarge=""))
    head = [dense.H2(explained(title, explanation)), *tools, _report_button(title, body, to_report), enlarge]
    return dbc.Card([dbc.CardHeader(head), dbc.CardBody(body)], class_name=className)


def _report_button(title: str, body: Children, command: Attributes | None) -> Node:
    place = current_visit().path.split("/") if flask.has_request_context() and "view" in flask.g else []
    if place[:1] != ["sheet"] or command == {} or not (_has_results(body) and current_view().can_edit):
        return None
    # By its name, since that command draws the tabs, which are made of cards.
    adding = {"name": "AddCardToReport", "arguments": {"panel": place[1], "title": title}, "then": {}}
    command = command or attributes(data_command=orjson.dumps(adding).decode())
    label = f"Add to the report: {title}"
    named = attributes(type="button", title=label, aria_label=label, data_report="")
    return dense.Button(className="btn btn-plain bi bi-file-earmark-plus", **named, **command)


def _has_results(node: Any) -> bool:
    """A table or a plot, or a panel that may hold one."""
    if isinstance(node, list | tuple):
        return any(map(_has_results, node))
    if isinstance(node, Holder) or getattr(node, "tag", "") in ("table", "fittingroom.Plot"):
        return True
    return isinstance(node, Component) and _has_results(getattr(node, "children", None))


def points_card(
    view: View, title: str, explanation: str, draw: Callable[..., Figure], *choices: Any, **options: Any
) -> Node:
    """A card for a plot of the cases, which is `draw(drawn, *choices, colour_by)`."""
    if not view.family.offers(draw):
        return None
    return card(title, panel(lambda: draw(view.drawn, *choices, view.colour_by)), explanation, **options)


def sized(plot: Node, height: int = 0) -> Component:
    return html.Div(plot, className="sized", style={"minHeight": max(height, 190)})


def paper(*children: Node) -> Component:
    """A card with no heading, for words and forms."""
    return dbc.Card(dbc.CardBody([*children], class_name="stack"), class_name="paper")


def dialog(
    title: str, body: Children, buttons: Sequence[Node] = (), size: str | None = None, **form: Any
) -> Component:
    """It closes once a command in it succeeds, unless that `STAYS`.

    With `sends(…)` or an `action`, its body and buttons are one form.
    """
    parts = [dbc.ModalBody(body), dbc.ModalFooter(buttons) if buttons else None]
    head = dbc.ModalHeader(dbc.ModalTitle(title, id="dialog-title", tag="h2"))
    content = [head, dbc.Form(parts, **form)] if form else [head, *parts]
    return dbc.Modal(content, id="modal", is_open=True, size=size, fade=False, labelledby="dialog-title")


def banner(*children: Node, color: str = "primary", className: str = "") -> Component:
    """Words and their buttons. A `dbc.Alert` would be read aloud at each change."""
    return html.Div([*children], className=f"alert alert-{color} banner {className}")


def tip(text: str) -> Attributes:
    """Shown on hover or focus, by assets/tips.js."""
    return {"data-tip": text} if text else {}


def explained(text: Node, explanation: str) -> Node:
    return dense.Span(text, className="explained", tabIndex=0, **tip(explanation)) if explanation else text


def note(text: Children, warning: bool = False) -> Component:
    return dense.P(text, className="note warning" if warning else "note")


def waiting(doing: str) -> Component:
    """Stands in for a panel until its second pass."""
    return html.P(f"{doing}…", className="message hint", role="status")
