"""Everyone's current model, live."""

from collections.abc import Callable
from dataclasses import replace

from dash import html

from analysis.case_list import NO_CASES
from analysis.wording.formats import number, percent
from components.classes.assignment import projector_address
from components.classes.entrances import link_button
from components.classes.invitation import how_to_join
from components.classes.roster import Roster
from components.framework.cards import note
from components.framework.controls import binds, button, captioned, icon, labelled, select, sets, tick
from components.framework.frame import Element, Node, Panel
from components.start import ago
from reports.class_tables import conditions_text
from server.context import workspace_address
from workspace.classroom.students import Student

ORDERS: dict[str, Callable[[Student], float]] = {
    "Name": lambda student: 0,
    "Adjusted R²": lambda student: (
        float("inf") if student.figures.adj_r_squared is None else -student.figures.adj_r_squared
    ),
    "Fewest steps": lambda student: student.step_count,
    "Longest idle": lambda student: student.changed,
}


def gallery(roster: Roster) -> Node:
    visit = roster.visit
    if not roster.working:
        waiting = html.P("Nobody has joined yet. Each student appears here as they do.", className="hint")
        return [html.Div(Panel(how_to_join, roster), className="paper"), waiting]
    order, chosen = visit.option("class.order", "Name"), visit.chosen("class.chosen")
    students = sorted(roster.working, key=ORDERS.get(order, ORDERS["Name"]))
    ticked = sum(student.workspace_id in chosen for student in students)
    tools = [
        captioned("Sort by", select(list(ORDERS), order, binds("class.order")), inline=True),
        button(
            f"Compare the {ticked} ticked" if ticked > 1 else "Compare all",
            sets({"tab": "Compare", "class.compared": "models"}),
        ),
        button(
            "Tick all", sets({"class.chosen": [student.workspace_id for student in students]}), look="link"
        ),
        button("Untick all", sets({"class.chosen": None}), look="link") if ticked else None,
        note("Each model is on its own cases and scale here. Compare puts them on the same ones."),
    ]
    cards = [_card(roster, student, student.workspace_id in chosen) for student in students]
    return [
        html.Div(tools, className="class-tools"),
        html.Ul(cards, className="gallery", **labelled("Students")),
    ]


def _card(roster: Roster, student: Student, ticked: bool) -> Node:
    spec, key = student.spec, student.workspace_id
    projector = projector_address(key)
    head = [
        tick(ticked, binds("class.chosen"), labelled(f"Compare {student.name}"), value=key),
        Element("a", student.name, href=projector if roster.names_hidden else workspace_address(key)),
        student.hand_in and Element("span", [icon("check-circle-fill"), " Handed in"], className="handed"),
    ]
    figures = {
        "n": number(student.figures.n, 1),
        "adj. R²": percent(student.figures.adj_r_squared),
        "s": number(student.figures.sigma, 3),
        "flags": f"{len(spec.flagged):,}",
        "steps": f"{student.step_count:,}",
    }
    # One student's enormous formula must not swell every poll.
    formula = Element("code", spec.formula[:300] or "No model yet")
    foot = [
        Element("span", ago(student.changed)),
        link_button("easel", "Project", projector, "link", **labelled(f"Project {student.name}")),
    ]
    body = [
        Element("header", head),
        Element("p", [formula, Element("small", conditions_text(replace(spec, flagged=NO_CASES))[:200])]),
        Element(
            "dl",
            [Element("div", [Element("dt", name), Element("dd", text)]) for name, text in figures.items()],
        ),
        Element("footer", foot),
    ]
    return Element("li", body, key=key)
