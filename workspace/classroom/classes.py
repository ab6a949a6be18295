"""Classes: one dataset, starting model and task, of which each student gets a branch."""

import secrets
import time
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import exists, func, select

from analysis.model.as_json import to_json
from analysis.preparation.prepared import prepared
from problems import Problem
from workspace.access import Workspace
from workspace.classroom.people import Person, checked_name, require_instructor
from workspace.history.holdout import Holdout, holdout_in, holdout_values
from workspace.history.splits import split_as, usual_split
from workspace.history.steps import checked_note, spec_of
from workspace.refusals import NotFound
from workspace.storage.case_lists import StoredLists
from workspace.storage.datasets import dataset_of
from workspace.storage.files import release_dataset
from workspace.storage.schema import new_id, new_key
from workspace.storage.store import Store
from workspace.storage.tables import classes, datasets, enrolments, hand_ins, people, uploads, workspaces
from workspace.workspaces import require_own_data

CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # None that is easily misread from a projector.
CODE_LENGTH = 8
OPEN_EXAMPLE = "No case of an example can be held out from a class, since anyone can open it whole."
OPEN_LINK = "No case can be held out from a class while this workspace’s read-only link shows them all."


@dataclass(frozen=True)
class Class:
    """A class as its instructor opened it."""

    id: str
    name: str
    task: str
    code: str = field(repr=False)
    key: str = field(repr=False)
    closed: bool
    names_hidden: bool
    scored: float | None  # When its scores were first shown.
    dataset_id: str
    label: str | None
    holdout: Holdout | None
    student_count: int
    instructor: Person

    @property
    def spaced_code(self) -> str:
        return f"{self.code[:4]} {self.code[4:]}"


STUDENT_COUNT = select(func.count()).where(enrolments.c.class_id == classes.c.id).scalar_subquery()


def taught_by(store: Store, person: Person, *conditions: Any) -> list[Class]:
    query = select(classes, STUDENT_COUNT.label("students")).where(
        classes.c.instructor == person.id, *conditions
    )
    with store.transaction() as connection:
        rows = connection.execute(query.order_by(classes.c.created.desc())).all()
    return [
        Class(
            *(r.id, r.name, r.task, r.code, r.key, r.closed, r.names_hidden, r.scored),
            *(r.dataset, r.label, holdout_in(r, StoredLists(store, r.dataset)), r.students, person),
        )
        for r in rows
    ]


def open_class(store: Store, person: Person, class_id: str) -> Class:
    """The one place that decides who may run a class."""
    if found := taught_by(store, person, classes.c.id == class_id):
        return found[0]
    raise NotFound(
        "This class is not yours to run, or no longer exists.", "Open your personal link, if it is."
    )


def classes_exposed_by(store: Store, workspace: Workspace) -> list[Class]:
    """The person's classes, not yet scored, whose held-out cases are in view in this workspace."""
    own = workspace.holdout and workspace.holdout.seed
    same_data = taught_by(store, workspace.person, classes.c.dataset == workspace.dataset_id)
    return [one for one in same_data if one.holdout and not one.holdout.spent and one.holdout.seed != own]


def new_code() -> dict[str, str]:
    return {"code": "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH)), "key": new_key()}


def is_example(store: Store, dataset_id: str) -> bool:
    """Whether these data are a built-in example's, however they have been read since."""
    nobody_s = exists().where(uploads.c.id == datasets.c.upload, uploads.c.person.is_(None))
    with store.transaction() as connection:
        return bool(connection.scalar(select(nobody_s).where(datasets.c.id == dataset_id)))


def create_class(
    store: Store,
    workspace: Workspace,
    name: str,
    task: str,
    held_share: float = 0.0,
    network: str = "",
    class_id: str = "",
) -> Class:
    """Students start from the workspace's current model, without its history, which may hold the answer.

    The workspace's hold-out stays; otherwise `held_share` of the cases are held out, as suits the model.
    Asked twice with one `class_id`, it makes one class.
    """
    instructor = workspace.person
    require_instructor(instructor)
    require_own_data(workspace)
    if not 0 <= held_share <= 0.9:
        raise Problem("That share of cases cannot be held out.", "Choose from 0% to 90%.")
    if (held_share or workspace.holdout) and is_example(store, workspace.dataset_id):
        raise Problem(OPEN_EXAMPLE, "Use it with no cases held out, or upload a file of your own.")
    if held_share and workspace.shared and not workspace.holdout:
        raise Problem(OPEN_LINK, "Revoke it under Share, or hold out no cases.")
    first = spec_of(store, workspace, workspace.step)
    holdout = workspace.holdout
    if holdout is None and held_share and workspace.rows > 1:
        drawn = Holdout(held_share, fitted_before=bool(first.terms))
        holdout = split_as(prepared(dataset_of(store, workspace), first), drawn, usual_split(first))
    if holdout:
        holdout = replace(
            holdout, fitted_before=holdout.fitted_before or holdout.spent, spent=False, may_open=False
        )
    class_id = class_id or new_id()
    values = {"id": class_id, "instructor": instructor.id, "network": network, "created": time.time()}
    values |= {
        "name": checked_name(name, "The class’s name"),
        "task": checked_note(task).strip(),
        **new_code(),
    }
    values |= {"dataset": workspace.dataset_id, "label": workspace.label}
    lists = StoredLists(store, workspace.dataset_id)
    with store.transaction() as connection:
        # A write, to lock the instructor: the second click of a double click waits for the first.
        connection.execute(people.update().where(people.c.id == instructor.id).values(role=people.c.role))
        if not taught_by(store, instructor, classes.c.id == class_id):
            connection.execute(
                classes.insert(), values | {"spec": to_json(first, lists)} | holdout_values(holdout, lists)
            )
        return open_class(store, instructor, class_id)


def update_class(store: Store, taught: Class, **values: Any) -> None:
    with store.transaction() as connection:
        connection.execute(classes.update().where(classes.c.id == taught.id).values(**values))


def describe_class(store: Store, taught: Class, name: str, task: str) -> None:
    """Students' workspaces take the new name, unless they have given theirs another."""
    name = checked_name(name, "The class’s name")
    theirs = workspaces.c.id.in_(select(enrolments.c.workspace).where(enrolments.c.class_id == taught.id))
    with store.transaction() as connection:
        update_class(store, taught, name=name, task=checked_note(task).strip())
        connection.execute(
            workspaces.update().where(theirs, workspaces.c.name == taught.name).values(name=name)
        )


def close_class(store: Store, taught: Class, closed: bool) -> None:
    """Nobody can join a closed class, or edit or hand in their work for it. All can still read and fork."""
    update_class(store, taught, closed=closed)


def hide_names(store: Store, taught: Class, hidden: bool) -> None:
    """For every window and browser in which the class is shown."""
    update_class(store, taught, names_hidden=hidden)


def replace_code(store: Store, taught: Class) -> None:
    """The old link and code stop working. Those who have joined stay."""
    update_class(store, taught, **new_code())


def spend_holdout(store: Store, taught: Class) -> None:
    """Wherever those cases are held out, forks and the instructor's own workspace included.

    Another class that was made from the same workspace is scored in its own time.
    """
    if taught.holdout is None or taught.holdout.spent:
        return
    same_holdout = (workspaces.c.dataset == taught.dataset_id) & (
        workspaces.c.seal_seed == taught.holdout.seed
    )
    elsewhere = exists().where(enrolments.c.workspace == workspaces.c.id, enrolments.c.class_id != taught.id)
    with store.transaction() as connection:
        update_class(store, taught, seal_spent=True, scored=time.time())
        connection.execute(workspaces.update().where(same_holdout, ~elsewhere).values(seal_spent=True))


def delete_class(store: Store, taught: Class) -> None:
    """With its students' workspaces and hand-ins. Their forks stay."""
    in_class = enrolments.c.class_id == taught.id
    with store.transaction() as connection:
        handed = hand_ins.c.workspace.in_(select(enrolments.c.workspace).where(in_class))
        connection.execute(hand_ins.delete().where(handed))
        theirs = connection.scalars(
            enrolments.delete().where(in_class).returning(enrolments.c.workspace)
        ).all()
        connection.execute(workspaces.delete().where(workspaces.c.id.in_(theirs)))
        this = classes.delete().where(classes.c.id == taught.id)
        if dataset_id := connection.scalar(this.returning(classes.c.dataset)):
            release_dataset(store, dataset_id)
