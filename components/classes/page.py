"""The instructor's page for one class."""

from collections.abc import Callable

from dash import Input, Output, State, dcc, html, no_update
from flask import url_for

from components.classes import comparing
from components.classes.comparing import compare, held_scores
from components.classes.entrances import class_facts
from components.classes.gallery import gallery
from components.classes.hand_ins import hand_ins
from components.classes.invitation import projector, projector_button
from components.classes.manage import manage
from components.classes.roster import POLL_SECONDS, Roster, current_roster
from components.framework import Children, Dashboard, Node, panel, slot
from components.framework.controls import icon, link_button, post_button, tab_list
from components.framework.wiring import labelled, one_of, sets
from components.header import header, main

TABS: dict[str, Callable[[Roster], Children]] = {
    "Gallery": gallery,
    "Compare": compare,
    "Held-out cases": held_scores,
    "Hand-ins": hand_ins,
    "Manage": manage,
}


def layout() -> list[Node]:
    classes = link_button("mortarboard", "Your classes", url_for("classes.teaching"), "plain")
    clock = dcc.Interval(id="class-clock", interval=1000 * POLL_SECONDS)
    body = main([slot("class"), *comparing.layout()], "classroom")
    return [header(current_roster().taught.name, classes), body, clock]


def register_callbacks(app: Dashboard) -> None:
    @app.callback(
        Output("class", "children"),
        Output("compared", "data"),
        Input("options", "data"),
        Input("class-clock", "n_intervals"),
        State("compared", "data"),
        # A tick would cancel a slow answer.
        running=[(Output("class-clock", "interval"), 20_000, 1000 * POLL_SECONDS)],
    )
    def show_class(_options: object, _ticks: int | None, compared: object) -> tuple[Node, object]:
        roster = current_roster()
        shown = panel(projector if roster.visit.option("class.projector", False) else classroom, roster)
        return shown, no_update if (due := comparing.due(roster)) == compared else due

    comparing.register_callbacks(app)


def classroom(roster: Roster) -> Children:
    taught = roster.taught
    names = [name for name in TABS if taught.holdout or name != "Held-out cases"]
    tab = one_of(roster.visit, "tab", names, "Gallery")
    handed = sum(student.hand_in is not None for student in roster.named)
    hide = url_for("classes.hide", class_id=taught.id)
    shown, symbol, hidden = ("Show", "eye", "") if roster.names_hidden else ("Hide", "eye-slash", "1")
    hiding = post_button([icon(symbol), f"{shown} names"], hide, hidden=hidden)
    facts = html.Span(class_facts(taught, f"{handed:,} handed in"), className="hint spacer")
    title = [html.H1(taught.name), facts, hiding, projector_button()]
    return [
        html.Div(title, className="class-title"),
        html.Div(tab_list({name: sets({"tab": name}) for name in names}, tab), className="tabs"),
        html.Div(panel(TABS[tab], roster), className="stack", role="tabpanel", key=tab, **labelled(tab)),
    ]
