"""The instructor's page for one class."""

from collections.abc import Callable

from dash import html
from flask import url_for

from components.classes.comparing import compare, sealed_scores
from components.classes.entrances import class_facts, link_button, post_button
from components.classes.gallery import gallery
from components.classes.hand_ins import hand_ins
from components.classes.invitation import projector, projector_button
from components.classes.manage import manage
from components.classes.roster import POLL_SECONDS, Roster
from components.downloads import downloads
from components.framework.controls import icon, labelled, one_of, tab_list
from components.framework.frame import Node, Panel
from components.framework.visit import Visit
from components.header import header, spacer
from workspace.classroom.classes import open_class

TABS: dict[str, Callable[[Roster], Node]] = {
    "Gallery": gallery,
    "Compare": compare,
    "Sealed cases": sealed_scores,
    "Hand-ins": hand_ins,
    "Manage": manage,
}


def class_page(visit: Visit, class_id: str) -> Panel:
    roster = Roster(visit, open_class(visit.store, visit.person, class_id))
    visit.answer["title"] = roster.taught.name
    visit.poll(POLL_SECONDS)
    return Panel(projector if visit.option("class.projector", False) else classroom, roster)


def classroom(roster: Roster) -> Node:
    taught = roster.taught
    names = [name for name in TABS if taught.seal or name != "Sealed cases"]
    tab = one_of(roster.visit, "tab", names, "Gallery")
    handed = sum(student.hand_in is not None for student in roster.named)
    hide = url_for("classes.hide", class_id=taught.id)
    title = [
        html.H1(taught.name),
        html.Span(class_facts(taught, f"{handed:,} handed in"), className="hint"),
        spacer(),
        post_button([icon("eye"), "Show names"], hide)
        if roster.names_hidden
        else post_button([icon("eye-slash"), "Hide names"], hide, hidden="1"),
        projector_button(),
    ]
    body = [
        html.Div(title, className="class-title"),
        html.Div(tab_list(names, tab), className="tabs"),
        Panel(downloads, roster.visit),
        html.Div(Panel(TABS[tab], roster), className="stack", role="tabpanel", key=tab, **labelled(tab)),
    ]
    top = header(spacer(), link_button("mortarboard", "Your classes", url_for("classes.teaching"), "plain"))
    return [top, html.Main(body, className="classroom")]
