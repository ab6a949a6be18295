"""A class's students, what they are working on, and every version that they hand in."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, func, select

from analysis.model.as_json import from_json
from analysis.model.parts import within
from analysis.model.spec import ModelSpec
from analysis.preparation.names import in_file_names
from problems import Problem
from workspace.access import Workspace
from workspace.classroom.classes import Class
from workspace.history.step import Figures
from workspace.history.steps import checked_note, spec_of
from workspace.storage.case_lists import StoredLists
from workspace.storage.datasets import cached_view
from workspace.storage.store import Store
from workspace.storage.tables import classes, enrolments, hand_ins, steps, workspaces

MAX_VERSIONS = 200


@dataclass(frozen=True)
class HandIn:
    version: int  # From 1. The highest is the one that counts.
    step: int
    note: str
    time: float


@dataclass(frozen=True)
class Student:
    """A student, and one of their steps."""

    name: str
    number: int  # Stands for the name where that is hidden.
    workspace_id: str
    step_count: int
    changed: float
    hand_in: HandIn | None  # Of this step, where the step is a handed-in one; otherwise their latest.
    step: int
    spec: ModelSpec
    figures: Figures


@dataclass(frozen=True)
class Assignment:
    """The class as seen from a student's workspace."""

    class_name: str
    task: str
    closed: bool
    student_name: str
    hand_in: HandIn | None  # The latest.


VERSIONS = hand_ins.alias()
IS_LATEST = hand_ins.c.version == (
    select(func.max(VERSIONS.c.version)).where(VERSIONS.c.workspace == enrolments.c.workspace)
).scalar_subquery().correlate(enrolments)
HAND_IN = (hand_ins.c.version, hand_ins.c.step, hand_ins.c.note, hand_ins.c.time)
HANDED_BY = hand_ins.c.workspace == enrolments.c.workspace
WITH_LATEST = enrolments.outerjoin(hand_ins, HANDED_BY & IS_LATEST)
ASSIGNMENT = (
    select(classes.c.name.label("class_name"), classes.c.task, classes.c.closed, enrolments.c.name, *HAND_IN)
    .select_from(WITH_LATEST.join(classes, classes.c.id == enrolments.c.class_id))
    .where(enrolments.c.workspace == bindparam("of"))
)


def _hand_in_of(row: Any) -> HandIn | None:
    return HandIn(row.version, row.step, row.note, row.time) if row.version else None


def _students(store: Store, taught: Class, source: Any, step: Any) -> list[Student]:
    query = (
        select(enrolments, *HAND_IN, workspaces.c.step_count, workspaces.c.changed)
        .add_columns(step.label("shown"), steps.c.spec, steps.c.figures)
        .select_from(source.join(workspaces, workspaces.c.id == enrolments.c.workspace))
        .join(steps, (steps.c.workspace == workspaces.c.id) & (steps.c.number == step))
        .where(enrolments.c.class_id == taught.id)
    )
    with store.transaction() as connection:
        rows = connection.execute(query).all()

    def spec(row: Any) -> ModelSpec:
        # Students who rename a column still model the same thing.
        whole = in_file_names(from_json(ModelSpec, row.spec, StoredLists(store, taught.dataset_id)))
        if taught.holdout is None:
            return whole
        return within(whole, cached_view(store, taught.dataset_id, taught.label, taught.holdout))

    return [
        Student(
            *(row.name, row.number, row.workspace, row.step_count, row.changed, _hand_in_of(row)),
            *(row.shown, spec(row), from_json(Figures, row.figures)),
        )
        for row in sorted(rows, key=lambda row: (row.name.casefold(), row.version or 0))
    ]


def students_of(store: Store, taught: Class, handed_in: bool = False) -> list[Student]:
    """By name: everyone at their current step, or those who handed in at their latest hand-in."""
    return _students(store, taught, WITH_LATEST, hand_ins.c.step if handed_in else workspaces.c.step)


def every_version(store: Store, taught: Class) -> list[Student]:
    """By name, each student once for each hand-in, oldest first."""
    return _students(store, taught, enrolments.join(hand_ins, HANDED_BY), hand_ins.c.step)


def assignment_of(store: Store, workspace: Workspace) -> Assignment | None:
    """None outside a class, and for someone who only has a read-only link."""
    if not workspace.class_id or workspace.role == "reader":
        return None
    with store.transaction() as connection:
        row = connection.execute(ASSIGNMENT, {"of": workspace.id}).first()
    return Assignment(row.class_name, row.task, row.closed, row.name, _hand_in_of(row)) if row else None


def hand_in(
    store: Store, workspace: Workspace, step: int, note: str, document: dict[str, Any] | None = None
) -> None:
    """Adds a version, unless it only repeats the latest. `document` is kept as it is given."""
    workspace.require("edit")
    if not workspace.class_id:
        raise Problem(
            "This workspace is not part of a class.", "Hand in from the one that the class gave you."
        )
    if spec_of(store, workspace, step).response is None:
        raise Problem("This step has no model yet.", "Choose a response and predictors, then hand in.")
    work = {"step": step, "note": checked_note(note), "document": document}
    theirs = hand_ins.select().where(hand_ins.c.workspace == workspace.id)
    with store.transaction() as connection:
        latest = connection.execute(theirs.order_by(hand_ins.c.version.desc()).limit(1)).mappings().first()
        if latest and work == {name: latest[name] for name in work}:
            return
        version = latest["version"] + 1 if latest else 1
        if version > MAX_VERSIONS:
            raise Problem(f"You have handed in {MAX_VERSIONS} times.", "Tell your instructor which counts.")
        connection.execute(
            hand_ins.insert(), work | {"workspace": workspace.id, "version": version, "time": time.time()}
        )


def handed_document(store: Store, workspace: Workspace, version: int) -> dict[str, Any] | None:
    this = (hand_ins.c.workspace == workspace.id) & (hand_ins.c.version == version)
    with store.transaction() as connection:
        document: dict[str, Any] | None = connection.scalar(select(hand_ins.c.document).where(this))
    return document


def remove_student(store: Store, taught: Class, workspace: Workspace, versions: int) -> None:
    """Deletes the hand-ins that the instructor agreed to. The workspace stays the student's."""
    assignment = assignment_of(store, workspace)
    if assignment is None or workspace.class_id != taught.id:
        return
    if assignment.hand_in and assignment.hand_in.version > versions:
        raise Problem(
            f"{assignment.student_name} has just handed in, and was not removed.", "Look at that first."
        )
    with store.transaction() as connection:
        agreed = (hand_ins.c.workspace == workspace.id) & (hand_ins.c.version <= versions)
        connection.execute(hand_ins.delete().where(agreed))
        connection.execute(enrolments.delete().where(enrolments.c.workspace == workspace.id))
