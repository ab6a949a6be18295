"""Changing a class: its task, its students, its code, and its end."""

from dash import html
from flask import url_for

from components.classes.entrances import post_button, students_text
from components.classes.invitation import how_to_join
from components.classes.roster import Roster
from components.classes.teaching import description_fields, setting_row
from components.framework.cards import note
from components.framework.controls import button, form
from components.framework.frame import Node, Panel
from workspace.classroom.people import is_closed
from workspace.classroom.students import Student


def _address(roster: Roster, route: str) -> str:
    return url_for(f"classes.{route}", class_id=roster.taught.id)


def manage(roster: Roster) -> Node:
    taught = roster.taught
    described = form(
        [
            html.H2("Name and task"),
            description_fields(taught.name, taught.task),
            html.Footer(button("Save", type="submit")),
        ],
        action=_address(roster, "describe"),
        className="stack",
    )
    server_closed = is_closed(roster.visit.store)
    students = [html.H2("Students")]
    if roster.names_hidden:
        students.append(note("Choose Show names to remove a student, or to give one a new link."))
    else:
        students.append(note("A student who has lost their cookie gets their work back through a new link."))
        students += [_student(roster, student, server_closed) for student in roster.named]
    gone = f"Delete “{taught.name}” for good, with the work of {students_text(taught.student_count)}"
    gone += f" and {hand_ins_text(sum(one.hand_in.version for one in roster.named if one.hand_in))}?"
    forks = (
        "This server is closed, so only those in another class can still reach the copies that they forked."
        if server_closed
        else "Copies that they forked stay theirs."
    )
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
            post_button("Delete the class", _address(roster, "delete"), gone, "danger"),
        ),
    ]
    columns: list[list[Node]] = [[Panel(how_to_join, roster), described, ending], [students]]
    return html.Div(
        [
            html.Div([html.Div(part, className="paper stack") for part in parts], className="stack")
            for parts in columns
        ],
        className="cards",
    )


def hand_ins_text(count: int) -> str:
    return "1 hand-in" if count == 1 else f"{count:,} hand-ins"


def _student(roster: Roster, student: Student, server_closed: bool) -> Node:
    key, versions = student.workspace_id, student.hand_in.version if student.hand_in else 0
    lost = f", and delete their {hand_ins_text(versions)} for good" if versions else ""
    after = (
        "This server is closed, so they will lose their way to all their work here, unless in another class."
        if server_closed
        else "They keep their workspace, but you will no longer see it."
    )
    sure = f"Remove {student.name} from the class{lost}? {after}"
    row = setting_row(
        html.B(student.name),
        post_button("New link", _address(roster, "new_link"), workspace=key),
        post_button("Remove", _address(roster, "remove"), sure, workspace=key, versions=str(versions)),
    )
    return html.Div(row, key=key)
