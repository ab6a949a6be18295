"""Changing a class: its task, its students, its code, and its end."""

import dash_bootstrap_components as dbc
from dash import html
from flask import url_for

from analysis.wording.phrases import counted
from components.classes.entrances import students_text
from components.classes.invitation import how_to_join
from components.classes.roster import Roster
from components.classes.teaching import description_fields, setting_row
from components.framework import Node
from components.framework.cards import note, paper
from components.framework.controls import post_button
from components.framework.wiring import POST
from workspace.classroom.people import is_closed
from workspace.classroom.students import Student


def _address(roster: Roster, route: str) -> str:
    return url_for(f"classes.{route}", class_id=roster.taught.id)


def manage(roster: Roster) -> Node:
    taught = roster.taught
    save = html.Footer(dbc.Button("Save", color="light", type="submit"))
    fields = [html.H2("Name and task"), *description_fields(taught.name, taught.task), save]
    described = dbc.Form(fields, action=_address(roster, "describe"), class_name="stack", **POST)
    server_closed = is_closed(roster.visit.store)
    students: list[Node] = [html.H2("Students")]
    if roster.names_hidden:
        students.append(note("Choose Show names to remove a student, or to give one a new link."))
    else:
        students.append(note("A student who has lost their cookie gets their work back through a new link."))
        students += [_student(roster, student, server_closed) for student in roster.named]
    gone = f"Delete “{taught.name}” for good, with the work of {students_text(taught.student_count)}"
    gone += f" and {counted(sum(one.hand_in.version for one in roster.named if one.hand_in), 'hand-in')}?"
    forks = "Copies that they forked stay theirs."
    if server_closed:
        forks = "This server is closed, so only those in another class can still reach their forked copies."
    ending = [
        html.H2("Access"),
        setting_row(
            "A new code and link keep out anyone who has the old ones and has not joined.",
            post_button("Replace the code", _address(roster, "new_code")),
        ),
        setting_row(
            "Closing stops joining, editing and handing in. Students can still read and fork their work.",
            post_button(
                "Reopen the class" if taught.closed else "Close the class",
                _address(roster, "close"),
                closed="" if taught.closed else "1",
            ),
        ),
        setting_row(
            f"Deleting removes every student’s workspace and hand-in. {forks}",
            post_button("Delete the class", _address(roster, "delete"), gone, "outline-danger"),
        ),
    ]
    left = html.Div([paper(how_to_join(roster)), paper(described), paper(*ending)], className="stack")
    return html.Div([left, html.Div(paper(*students))], className="cards")


def _student(roster: Roster, student: Student, server_closed: bool) -> Node:
    key, versions = student.workspace_id, student.hand_in.version if student.hand_in else 0
    lost = f", and delete their {counted(versions, 'hand-in')} for good" if versions else ""
    after = "They keep their workspace, but you will no longer see it."
    if server_closed:
        after = (
            "This server is closed, so they will lose their way to all their work, unless in another class."
        )
    sure = f"Remove {student.name} from the class{lost}? {after}"
    renew = post_button("New link", _address(roster, "new_link"), workspace=key)
    remove = post_button("Remove", _address(roster, "remove"), sure, workspace=key, versions=str(versions))
    row = setting_row(html.B(student.name), renew, remove)
    return html.Div(row, key=key)
