"""What a class's students are working on, and what they hand in."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, select

from analysis.model.spec import ModelSpec
from analysis.model.spec_json import spec_from_json
from problems import Problem
from workspace.access import Workspace
from workspace.classroom.classes import Class
from workspace.history.steps import checked_note, spec_of
from workspace.storage.store import Store
from workspace.storage.tables import classes, steps, students, workspaces


@dataclass(frozen=True)
class HandIn:
    step: int
    note: str
    time: float


@dataclass(frozen=True)
class Student:
    """A student, and one of their steps."""

    name: str
    workspace_id: str
    step_count: int
    changed: float
    hand_in: HandIn | None
    recovery_key: str | None
    step: int
    spec: ModelSpec
    n: int | None
    adj_r_squared: float | None
    sigma: float | None


@dataclass(frozen=True)
class Assignment:
    """The class as seen from a student's workspace."""

    class_name: str
    task: str
    closed: bool
    student_name: str
    hand_in: HandIn | None


ASSIGNMENT = (
    select(students, classes.c.name.label("class_name"), classes.c.task, classes.c.closed)
    .join_from(students, classes)
    .where(students.c.workspace == bindparam("of"))
)


def hand_in_of(row: Any) -> HandIn | None:
    return HandIn(row.handed_step, row.handed_note, row.handed_time) if row.handed_step else None


def students_of(store: Store, taught: Class, handed_in: bool = False) -> list[Student]:
    """By name: everyone at their current step, or those who handed in at that step."""
    number = students.c.handed_step if handed_in else workspaces.c.step
    query = (
        select(students, workspaces.c.step_count, workspaces.c.changed)
        .add_columns(steps.c.number, steps.c.spec, steps.c.n, steps.c.adj_r_squared, steps.c.sigma)
        .join_from(students, workspaces)
        .join(steps, (steps.c.workspace == workspaces.c.id) & (steps.c.number == number))
        .where(students.c.class_id == taught.id)
    )
    with store.transaction() as connection:
        rows = connection.execute(query).all()
    return [
        Student(
            *(row.name, row.workspace, row.step_count, row.changed, hand_in_of(row), row.recovery_key),
            *(row.number, spec_from_json(row.spec), row.n, row.adj_r_squared, row.sigma),
        )
        for row in sorted(rows, key=lambda row: row.name.casefold())
    ]


def assignment_of(store: Store, workspace: Workspace) -> Assignment | None:
    """None outside a class, and for someone who only has a read-only link."""
    if not workspace.class_id or workspace.role == "reader":
        return None
    with store.transaction() as connection:
        row = connection.execute(ASSIGNMENT, {"of": workspace.id}).first()
    return Assignment(row.class_name, row.task, row.closed, row.name, hand_in_of(row)) if row else None


def hand_in(store: Store, workspace: Workspace, step: int, note: str) -> None:
    """It replaces an earlier hand-in."""
    workspace.require("edit")
    if not workspace.class_id:
        raise Problem(
            "This workspace is not part of a class.", "Hand in from the one that the class gave you."
        )
    if spec_of(store, workspace, step).response is None:
        raise Problem("This step has no model yet.", "Choose a response and predictors, then hand in.")
    values = {"handed_step": step, "handed_note": checked_note(note), "handed_time": time.time()}
    with store.transaction() as connection:
        connection.execute(students.update().where(students.c.workspace == workspace.id).values(values))


def remove_student(store: Store, taught: Class, workspace: Workspace) -> None:
    """They keep their workspace, outside the class."""
    this = students.delete().where(students.c.class_id == taught.id, students.c.workspace == workspace.id)
    with store.transaction() as connection:
        connection.execute(this)
