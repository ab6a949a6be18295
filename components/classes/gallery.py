"""Everyone's current model, live."""

from collections.abc import Callable
from dataclasses import replace

import dash_bootstrap_components as dbc
from dash import html

from analysis.case_list import NO_CASES
from analysis.wording.formats import number
from components.classes.assignment import projector_address
from components.classes.invitation import how_to_join
from components.classes.roster import Roster
from components.framework import Children, Node, dense
from components.framework.cards import note, paper
from components.framework.controls import captioned, icon, link_button, select, tick
from components.framework.wiring import binds, labelled, sets
from components.workspace_list import ago
from reports.class_tables import conditions_text
from reports.history import figure_names, figure_texts
from server.context import workspace_address
from workspace.classroom.students import Student

FIT = "Adjusted R²"
ORDERS: dict[str, Callable[[Student], float]] = {
    "Name": lambda student: 0,
    FIT: lambda student: float("inf") if student.figures.adjusted is None else -student.figures.adjusted,
    "Fewest steps": lambda student: student.step_count,
    "Longest idle": lambda student: student.changed,
}


def gallery(roster: Roster) -> Children:
    visit = roster.visit
    if not roster.working:
        waiting = html.P("Nobody has joined yet. Each student appears here as they do.", className="hint")
        return [paper(how_to_join(roster)), waiting]
    order, chosen = visit.option("class.order", "Name"), visit.chosen("class.chosen")
    students = sorted(roster.working, key=ORDERS.get(order, ORDERS["Name"]))
    ticked = sum(student.workspace_id in chosen for student in students)
    compare = f"Compare the {ticked} ticked" if ticked > 1 else "Compare all"
    shares = [own for own in figure_names(one.figures for one in students) if own.startswith("adj.")]
    orders = {own: own for own in ORDERS} | {FIT: f"Adjusted {' or '.join(own[-2:] for own in shares)}"}
    tools = [
        captioned("Sort by", select(orders, order, **binds("class.order")), inline=True),
        dbc.Button(compare, color="light", **sets({"tab": "Compare", "class.compared": "models"})),
        dbc.Button(
            "Tick all", color="link", **sets({"class.chosen": [one.workspace_id for one in students]})
        ),
        dbc.Button("Untick all", color="link", **sets({"class.chosen": None})) if ticked else None,
        note("Each model is on its own cases and scale here. Compare puts them on the same ones."),
    ]
    cards = [_card(roster, student, student.workspace_id in chosen) for student in students]
    return [
        html.Div(tools, className="class-tools"),
        dense.Ul(cards, className="gallery", **labelled("Students")),
    ]


def _card(roster: Roster, student: Student, ticked: bool) -> Node:
    spec, key = student.spec, student.workspace_id
    projector = projector_address(key)
    box = tick(ticked, value=key, **binds("class.chosen"), **labelled(f"Compare {student.name}"))
    head = [box, dense.A(student.name, href=projector if roster.names_hidden else workspace_address(key))]
    if student.hand_in:
        head.append(dense.Span([icon("check-circle-fill"), " Handed in"], className="handed"))
    figures = {
        "n": number(student.figures.n, 1),
        **figure_texts(student.figures),
        "flags": f"{len(spec.flagged):,}",
        "steps": f"{student.step_count:,}",
    }
    # One student's enormous formula must not swell every poll.
    formula = dense.Code(spec.formula[:300] or "No model yet")
    project = link_button("easel", "Project", projector, "link", **labelled(f"Project {student.name}"))
    conditions = dense.Small(conditions_text(replace(spec, flagged=NO_CASES))[:200])
    numbers = dense.Dl([dense.Div([dense.Dt(name), dense.Dd(text)]) for name, text in figures.items()])
    foot = dense.Footer([dense.Span(ago(student.changed)), project])
    body = [dense.Header(head), dense.P([formula, conditions]), numbers, foot]
    return dense.Li(body, className="card", key=key)
