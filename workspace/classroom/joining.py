"""Joining a class by link or code, and getting back into one."""

import hmac
import re
import time
from dataclasses import dataclass, field

from sqlalchemy import exists, func, or_, select

from analysis.model.spec_json import spec_from_json
from problems import Problem
from workspace.access import Workspace
from workspace.classroom.classes import Class
from workspace.classroom.people import Person, checked_name
from workspace.history.seal import seal_in, seal_values
from workspace.refusals import Forbidden, NotFound, TooMany
from workspace.storage.datasets import cached_view
from workspace.storage.schema import new_key
from workspace.storage.store import Store
from workspace.storage.tables import classes, students, workspaces, wrong_codes
from workspace.workspaces import figures_of, start_history

GUESS_SECONDS = 600
MAX_GUESSES_EACH = 10
MAX_GUESSES_PER_NETWORK = 300  # A lecture hall behind one address makes many honest slips.


@dataclass(frozen=True)
class Welcome:
    """What someone who has a class's link or code may know of it."""

    name: str
    key: str = field(repr=False)
    workspace_id: str | None  # Theirs, if they have joined.


def network_of(store: Store, address: str) -> str:
    """Tells whether two requests came from one address, without keeping the address."""
    return hmac.new(store.secret.encode(), address.encode(), "sha256").hexdigest()[:24]


def wrong_guesses(store: Store, who: str) -> int:
    recent = wrong_codes.c.time > time.time() - GUESS_SECONDS
    with store.transaction() as connection:
        return connection.scalar(select(func.count()).where(wrong_codes.c.who == who, recent)) or 0


def key_for_code(store: Store, person: Person, code: str, network: str) -> str:
    """Only wrong codes count. An address that has made too many can still enter the classes already there."""
    too_many = TooMany(
        "Too many wrong codes were tried.", "Use the class’s link or QR code, or wait ten minutes."
    )
    if wrong_guesses(store, person.id) >= MAX_GUESSES_EACH:
        raise too_many
    query = select(classes.c.key).where(classes.c.code == re.sub(r"[\s-]", "", code).upper())
    if suspect := wrong_guesses(store, network) >= MAX_GUESSES_PER_NETWORK:
        joined_here = exists().where(students.c.class_id == classes.c.id, students.c.network == network)
        query = query.where(or_(classes.c.network == network, joined_here))
    with store.transaction() as connection:
        if key := connection.scalar(query):
            return str(key)
        connection.execute(
            wrong_codes.insert(), [{"who": who, "time": time.time()} for who in (person.id, network)]
        )
    raise too_many if suspect else Problem("No class has that code.", "Check it against your instructor’s.")


def welcome_to(store: Store, person: Person, key: str) -> Welcome:
    theirs = select(students.c.workspace).where(
        students.c.class_id == classes.c.id, students.c.person == person.id
    )
    query = select(classes.c.name, classes.c.closed, theirs.scalar_subquery()).where(classes.c.key == key)
    with store.transaction() as connection:
        row = connection.execute(query).first()
    if row is None:
        raise NotFound("This link to a class no longer works.", "Ask your instructor for the new one.")
    name, closed, workspace_id = row
    if closed and not workspace_id:
        raise Forbidden("This class is closed.", "Ask your instructor to open it again.")
    return Welcome(name, key, workspace_id)


def join_class(store: Store, person: Person, key: str, name: str, network: str = "") -> str:
    """The id of the student's workspace, which is the same however often they join."""
    if joined := welcome_to(store, person, key).workspace_id:
        return joined
    name = checked_name(name, "Your name")
    with store.transaction() as connection:
        row = connection.execute(classes.select().where(classes.c.key == key)).one()
        first, seal = spec_from_json(row.spec), seal_in(row)
        figures = figures_of(cached_view(store, row.dataset, row.label, seal), first)
        # A write, to lock the class: those who join together are checked one at a time.
        connection.execute(classes.update().where(classes.c.id == row.id).values(key=classes.c.key))
        if joined := welcome_to(store, person, key).workspace_id:
            return joined
        taken = connection.scalars(select(students.c.name).where(students.c.class_id == row.id)).all()
        if len(taken) >= store.settings.most_students:
            raise Problem("This class is full.", "Tell your instructor.")
        if name.casefold() in map(str.casefold, taken):
            raise Problem(
                f"Someone called “{name}” has already joined.",
                "If that was you, ask your instructor for a link back to your work. If not, add an initial.",
            )
        shared = {"dataset": row.dataset, "label": row.label, **seal_values(seal)}
        workspace_id = start_history(store, person, row.name, first, figures, **shared)
        student = {"class_id": row.id, "person": person.id, "workspace": workspace_id, "name": name}
        connection.execute(students.insert(), student | {"network": network, "joined": time.time()})
    return workspace_id


def new_recovery_key(store: Store, taught: Class, workspace: Workspace) -> str:
    """It hands over this one workspace, once. A personal link would show the instructor everything else."""
    key = new_key()
    student = students.update().where(students.c.class_id == taught.id, students.c.workspace == workspace.id)
    with store.transaction() as connection:
        connection.execute(student.values(recovery_key=key))
    return key


def used_link() -> NotFound:
    return NotFound("This link has been used or replaced.", "Ask your instructor for another.")


def recoverable(store: Store, key: str) -> tuple[str, str]:
    """The names of the student and of the class."""
    query = select(students.c.name, classes.c.name).join_from(students, classes)
    with store.transaction() as connection:
        row = connection.execute(query.where(students.c.recovery_key == key)).first()
    if row is None:
        raise used_link()
    return row[0], row[1]


def recover(store: Store, person: Person, key: str) -> str:
    """If the person has joined again meanwhile, that newer work stays theirs as an ordinary workspace."""
    used = students.update().where(students.c.recovery_key == key).values(recovery_key=None)
    with store.transaction() as connection:
        row = connection.execute(used.returning(students.c.class_id, students.c.workspace)).first()
        if row is None:
            raise used_link()
        if connection.scalar(select(classes.c.instructor).where(classes.c.id == row.class_id)) == person.id:
            raise Forbidden("This link is for your student to open.", "Send it to them; it still works.")
        again = (students.c.class_id == row.class_id) & (students.c.person == person.id)
        connection.execute(students.delete().where(again, students.c.workspace != row.workspace))
        connection.execute(
            students.update().where(students.c.workspace == row.workspace).values(person=person.id)
        )
        connection.execute(
            workspaces.update().where(workspaces.c.id == row.workspace).values(owner=person.id)
        )
    return str(row.workspace)
