"""What the students have handed in, and its downloads."""

from functools import partial

from dash import html
from flask import url_for

from analysis.wording.formats import number
from components.classes.assignment import projector_address
from components.classes.roster import Roster
from components.downloads import download_button
from components.framework import Children, Node, dense
from components.framework.cards import card, note
from components.framework.controls import checkbox
from components.framework.tables import scrolling_table
from components.framework.wiring import binds
from components.workspace_list import ago
from reports.class_tables import conditions_text
from reports.hand_ins import is_late
from reports.history import figure_names, figure_texts
from server.context import workspace_address
from workspace.classroom.students import Student

TABLES = {"xlsx": "Table for Excel", "csv": "Table as CSV"}


def download_buttons(roster: Roster, which: str, labels: dict[str, str] = TABLES) -> list[Node]:
    address = partial(url_for, "classes.work", class_id=roster.taught.id, which=which)
    return [download_button(label, address(kind=kind)) for kind, label in labels.items()]


def hand_ins(roster: Roster) -> Children:
    earlier = sum(student.hand_in.version - 1 for student in roster.named if student.hand_in)
    every = bool(earlier) and roster.visit.option("class.versions", False)
    shown = roster.versions if every else roster.handed_in
    labels = TABLES | {"zip": "Everyone’s report"} if shown else TABLES
    tools = download_buttons(roster, "versions" if every else "hand-ins", labels)
    if earlier:
        label = f"With earlier versions ({earlier:,})"
        tools.append(checkbox(label, every, "versions", **binds("class.versions")))
    names = figure_names(student.figures for student in shown)
    head = [dense.Th(text, scope="col") for text in ("Student", "Handed in", "Formula", "n", *names, "Note")]
    latest = {student.workspace_id: student for student in shown}
    rows = [_row(roster, student, student is latest[student.workspace_id], names) for student in shown]
    table = scrolling_table("Hand-ins", head, rows, "hand-ins")
    missing = ", ".join(student.name for student in roster.working if not student.hand_in)
    body = [
        table if shown else html.P("Nobody has handed in yet.", className="hint"),
        note(f"Not yet: {missing}.") if missing else None,
    ]
    return [html.Div(tools, className="class-tools"), card("Hand-ins", body)]


def _row(roster: Roster, student: Student, latest: bool, names: list[str]) -> Node:
    handed, key, hidden = student.hand_in, student.workspace_id, roster.names_hidden
    assert handed
    step, figures = student.step, student.figures
    address = projector_address(key, step) if hidden else f"{workspace_address(key)}?step={step}"
    remarks = [f"Version {handed.version}"] if handed.version > 1 or not latest else []
    if not latest:
        remarks.append("replaced")
    if is_late(handed, roster.taught.scored):
        remarks.append("after scoring")
    cells = [
        dense.A(student.name, href=address),
        [f"Step {step}, {ago(handed.time)}", dense.Small(", ".join(remarks))],
        [student.spec.formula[:300], dense.Small(conditions_text(student.spec)[:200])],
        number(figures.n, 1),
        *(figure_texts(figures, 4).get(name, "") for name in names),
        "Hidden with the names" if hidden else handed.note,  # Students sign their notes.
    ]
    tone = None if latest else "muted"
    return dense.Tr([dense.Td(cell, className=tone) for cell in cells], key=f"{key} {handed.version}")
