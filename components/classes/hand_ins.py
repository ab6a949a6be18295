"""What the students have handed in, and its downloads."""

from dash import html
from flask import url_for

from analysis.wording.formats import number, percent
from components.classes.assignment import projector_address
from components.classes.roster import Roster
from components.framework.cards import card, note, scrolling
from components.framework.controls import button, icon, labelled
from components.framework.frame import Element, Node
from components.start import ago
from server.context import workspace_address
from workspace.classroom.students import Student

DOWNLOADS = {"xlsx": "Table for Excel", "csv": "Table as CSV", "zip": "Everyone’s report"}
HEADINGS = ("Student", "Handed in", "Formula", "n", "adj. R²", "s", "Note")


def hand_ins(roster: Roster) -> Node:
    downloads = [
        button(
            [icon("download"), label],
            {"data-download": url_for("classes.hand_ins", class_id=roster.taught.id, kind=kind)},
        )
        for kind, label in DOWNLOADS.items()
        if roster.handed_in or kind != "zip"
    ]
    head = html.Tr([Element("th", text, scope="col") for text in HEADINGS])
    rows = html.Tbody([_row(roster, student) for student in roster.handed_in])
    table = html.Table([html.Thead(head), rows], className="numbers hand-ins", **labelled("Hand-ins"))
    missing = ", ".join(student.name for student in roster.working if not student.hand_in)
    body = [
        scrolling(table, "Hand-ins")
        if roster.handed_in
        else html.P("Nobody has handed in yet.", className="hint"),
        note(f"Not yet: {missing}.") if missing else None,
    ]
    return [html.Div(downloads, className="class-tools"), card("Hand-ins", body)]


def _row(roster: Roster, student: Student) -> Node:
    assert student.hand_in
    key, hidden = student.workspace_id, roster.names_hidden
    address = (
        projector_address(key, student.step) if hidden else f"{workspace_address(key)}?step={student.step}"
    )
    cells = [
        Element("a", student.name, href=address),
        f"Step {student.step}, {ago(student.hand_in.time)}",
        student.spec.formula[:300],
        *(number(student.n, 1), percent(student.adj_r_squared), number(student.sigma)),
        "Hidden with the names" if hidden else student.hand_in.note,  # Students sign their notes.
    ]
    return Element("tr", [Element("td", cell) for cell in cells], key=key)
