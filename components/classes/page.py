"""The instructor's page for one class."""

from collections.abc import Callable

from dash import html
from flask import url_for

from components.classes.comparing import compare, sealed_scores
from components.classes.entrances import link_button, students_text
from components.classes.gallery import gallery
from components.classes.hand_ins import hand_ins
from components.classes.invitation import projector, projector_button
from components.classes.manage import manage
from components.classes.roll import Roll
from components.controls import binds, checkbox, labelled, one_of, tab_list
from components.frame import Node, Panel
from components.header import header, spacer
from components.visit import Visit
from workspace.classes import open_class

TABS: dict[str, Callable[[Roll], Node]] = {
    "Gallery": gallery,
    "Compare": compare,
    "Sealed cases": sealed_scores,
    "Hand-ins": hand_ins,
    "Manage": manage,
}


def class_page(visit: Visit, class_id: str) -> Panel:
    roll = Roll(visit, open_class(visit.store, visit.person, class_id))
    visit.answer["title"] = roll.taught.name
    return Panel(projector if visit.option("class.projector", False) else classroom, roll)


def classroom(roll: Roll) -> Node:
    taught = roll.taught
    names = [name for name in TABS if taught.seal or name != "Sealed cases"]
    tab = one_of(roll.visit, "tab", names, "Gallery")
    handed = sum(student.hand_in is not None for student in roll.named)
    facts = f"{students_text(taught.student_count)} · {handed:,} handed in" + " · closed" * taught.closed
    title = [
        html.H1(taught.name),
        html.Span(facts, className="hint"),
        spacer(),
        checkbox("Hide names", roll.names_hidden, binds("class.hidden")),
        projector_button(),
    ]
    body = [
        html.Div(title, className="class-title"),
        html.Div(tab_list(names, tab), className="tabs"),
        html.Div(Panel(TABS[tab], roll), className="stack", role="tabpanel", key=tab, **labelled(tab)),
    ]
    top = header(spacer(), link_button("mortarboard", "Your classes", url_for("classes.teaching"), "plain"))
    return [top, html.Main(body, className="classroom")]
