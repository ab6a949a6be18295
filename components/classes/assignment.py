"""A class inside the workbench: a student's task and hand-in, and the instructor's view of their work."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
from dash import html
from flask import url_for

from analysis.model.as_json import to_json
from analysis.wording.phrases import listed
from components.framework import Action, Node, View
from components.framework.cards import banner, dialog, note
from components.framework.controls import captioned, checkbox, icon, link_button
from components.framework.wiring import opens, sends
from components.history import GoToStep
from components.report.edits import composition_of
from components.sharing import fork_button, replay_controls
from reports.class_tables import conditions_text
from server.context import workspace_address
from workspace.classroom.students import Assignment, assignment_of, hand_in

POLL_SECONDS = 5
ALWAYS_FITS = 80  # Characters of a task. A longer one may be cut after two lines.


@dataclass(frozen=True)
class HandIn(Action):
    step: int
    note: str
    report: bool = False

    def run(self, view: View) -> None:
        composition = composition_of(view)
        document = to_json(composition) if self.report and composition.sections else None
        hand_in(view.store, view.workspace, self.step, self.note, document)


def class_banner(view: View) -> Node:
    assignment = assignment_of(view.store, view.workspace)
    if assignment is None:
        return None
    view.visit.poll(POLL_SECONDS)
    if view.workspace.role == "owner":
        return _task(view, assignment)
    # A window that is never told its step is shown the student's own at each poll.
    step = view.number if view.window.applied or view.visit.request.step else None
    view.visit.receipt["following"] = step is None
    live = html.Span([icon("broadcast"), " Following"], className="handed")
    follow = link_button("broadcast", "Follow", view.visit.request.path, title="Move as the student does")
    moving: list[Node] = [replay_controls(view), follow if step else live]
    back = url_for("classes.page", class_id=view.workspace.class_id)
    if view.projected:
        words = html.P([html.B(f"Step {view.number}: "), view.change(view.step)])
        return banner(words, *moving, link_button("x-lg", "Close", back))
    handed = assignment.hand_in
    whose = [
        icon("eye"),
        html.B(f" {assignment.student_name}"),
        html.Span(", read-only. "),
        _handed(assignment),
    ]
    words = html.P(
        [*whose, f" “{handed.note}”" if handed and handed.note else None], className="task", tabIndex=0
    )
    project = link_button("easel", "Project", projector_address(view.workspace.id, step))
    return banner(link_button("arrow-left", "Class", back), words, *moving, project)


def projector_address(workspace_id: str, step: int | None = None) -> str:
    """Without a step it follows the student."""
    address = f"{workspace_address(workspace_id)}/projector"
    return f"{address}?step={step}" if step else address


def _handed(assignment: Assignment) -> Node:
    if assignment.hand_in is None:
        return None
    step = assignment.hand_in.step
    words: list[Node] = [icon("check-circle-fill"), f"Handed in step {step}"]
    return dbc.Button(words, color="link", class_name="handed", **sends(GoToStep(step)))


def _task(view: View, assignment: Assignment) -> Node:
    task, closed = assignment.task, assignment.closed
    whole = len(task) <= ALWAYS_FITS and "\n" not in task
    words = [
        html.B("This class is closed, so this workspace is read-only. ") if closed else None,
        html.Span([html.B("Task: "), task], className="" if whole else "two-lines")
        if task
        else f"Your work for {assignment.class_name}.",
    ]
    again = " again" if assignment.hand_in else ""
    return banner(
        html.P(words, className="task own"),
        None if whole else dbc.Button("Read it all", color="link", **opens("task")),
        html.A([icon("person"), " ", assignment.student_name], href=url_for("people.you"), className="whose"),
        _handed(assignment),
        fork_button(view) if closed else dbc.Button(f"Hand in{again}", **opens("hand in")),
    )


def task_dialog(view: View) -> Node:
    assignment = assignment_of(view.store, view.workspace)
    return dialog("Task", html.P(assignment.task, className="whole-task"), size="lg") if assignment else None


def _afterwards(assignment: Assignment) -> str:
    if assignment.closed:
        return "The class has closed. Nothing can be handed in unless your instructor reopens it."
    if assignment.hand_in:
        return "This will count in place of your last hand-in. Your instructor keeps every version."
    return "You can go on working, and hand in again until the class closes."


def _report_choice(view: View) -> Node:
    composition = composition_of(view)
    if not composition.sections:
        return note("To hand in a report too, first press Export, then Compose.")
    steps = sorted(composition.steps)
    about = f", on step{'s' if steps[1:] else ''} {listed(list(map(str, steps)))}" if steps else ""
    return checkbox(f"Hand in my report too{about}", True, "report")


def hand_in_dialog(view: View) -> Node:
    assignment = assignment_of(view.store, view.workspace)
    if assignment is None:
        return None
    earlier, name = assignment.hand_in, assignment.student_name
    asked = "Why this model? What does it show?"
    text = dbc.Textarea(
        value=earlier.note if earlier else "", name="note", rows=5, autofocus="on", placeholder=asked
    )
    fields = [
        html.P(html.Code(view.spec.formula or "No model yet"), className="formula-text"),
        note(conditions) if (conditions := conditions_text(view.spec)) else None,
        captioned("Note to your instructor", text),
        _report_choice(view),
        note(["As ", html.B(name), ". ", html.A(f"Not {name}?", href=url_for("people.you"))]),
        note(_afterwards(assignment)),
    ]
    hand = dbc.Button("Hand in this step", type="submit")
    return dialog(f"Hand in step {view.number}", fields, [hand], **sends(HandIn, step=view.number))
