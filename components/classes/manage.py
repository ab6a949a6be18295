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
from components.sharing import link_box
from server.context import link_to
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
    lost = "A student who has lost their cookie gets their work back through a new link. It works once."
    students = [html.H2("Students"), note(lost), *(_student(roster, student) for student in roster.working)]
    gone = f"Delete “{taught.name}” for good, with the work of {students_text(taught.student_count)}?"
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
            "Deleting removes every student’s workspace and hand-in. Copies that they forked stay theirs.",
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


def _student(roster: Roster, student: Student) -> Node:
    key = student.workspace_id
    sure = f"Remove {student.name} from the class? They keep their work, but you will no longer see it."
    row = setting_row(
        html.B(student.name),
        post_button("New link", _address(roster, "new_link"), workspace=key),
        post_button("Remove", _address(roster, "remove"), sure, workspace=key),
    )
    link = student.recovery_key and link_to("joining.offer_return", key=student.recovery_key)
    return html.Div(
        [row, link and link_box(link, f"New link for {student.name}")], className="stack", key=key
    )
