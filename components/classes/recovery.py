"""The link by which one student gets back to their work."""

from dash import Input, Output, dcc, html
from flask import g

from components.classes.entrances import link_page
from components.classes.roster import POLL_SECONDS, Roster, current_roster
from components.framework import Children, Dashboard, Node, panel
from components.framework.controls import link_button
from components.sharing import link_box, qr_code
from server.classes import class_address
from server.context import link_to
from workspace.classroom.joining import unused_recovery_key
from workspace.refusals import NotFound


def layout() -> list[Node]:
    title = f"New link for {_name(current_roster())}"
    clock = dcc.Interval(id="recovery-clock", interval=1000 * POLL_SECONDS)
    return [*link_page(title, html.Div(id="recovery", className="with-qr"), None), clock]


def register_callbacks(app: Dashboard) -> None:
    @app.callback(Output("recovery", "children"), Input("recovery-clock", "n_intervals"))
    def show_link(_ticks: int | None) -> Node:
        return panel(recovery, current_roster())


def _name(roster: Roster) -> str:
    for student in roster.named:
        if student.workspace_id == g.opened.get("student_id"):
            return student.name
    raise NotFound("That student is no longer in the class.", "Go back to the class.")


def recovery(roster: Roster) -> Children:
    name = _name(roster)
    back = html.Div(link_button("arrow-left", "Back to the class", class_address(roster.taught)))
    if not (key := unused_recovery_key(roster.visit.store, roster.taught, g.opened["student_id"])):
        return html.Div([html.P("The link has been used.", role="status"), back], className="stack")
    link, title = link_to("joining.offer_return", key=key), f"New link for {name}"
    advice = html.P(
        f"Send this to {name} alone, or let them scan it. It works once, and moves their work for "
        "this class to the browser that opens it. Any earlier link has stopped working."
    )
    words = html.Div([advice, *link_box(link, title), back], className="stack")
    return [words, panel(qr_code, link, title)]
