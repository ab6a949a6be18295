"""Joining a class by link or code, and getting back into one."""

import hmac
import re
import secrets
import time
from dataclasses import dataclass, field, replace

from sqlalchemy import ColumnElement, exists, func, or_, select

from analysis.model.as_json import from_json
from analysis.model.parts import within
from analysis.model.spec import ModelSpec
from problems import Problem
from workspace.access import Workspace
from workspace.classroom.belongings import Enrolment, belongings_of
from workspace.classroom.classes import Class
from workspace.classroom.people import Person, checked_name, same_name
from workspace.history.holdout import holdout_in
from workspace.refusals import Forbidden, NotFound, TooMany
from workspace.storage.case_lists import StoredLists
from workspace.storage.datasets import cached_view
from workspace.storage.schema import new_key
from workspace.storage.store import Store
from workspace.storage.tables import classes, enrolments, workspaces, wrong_codes
from workspace.workspaces import figures_of, insert_workspace, start_history

GUESS_SECONDS = 600
MAX_GUESSES_EACH = 10
MAX_GUESSES_PER_NETWORK = 300  # A lecture hall behind one address makes many honest slips.


@dataclass(frozen=True)
class Welcome:
    """What someone who has a class's link or code may know of it."""

    name: str
    key: str = field(repr=False)
    closed: bool
    enrolments: list[Enrolment]  # Those in this class that they hold already.


def keyed_hash(store: Store, text: str) -> str:
    """Tells whether two requests had something in common, such as their address, without keeping it."""
    return hmac.new(store.secret.encode(), text.encode(), "sha256").hexdigest()[:24]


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
        joined_here = exists().where(enrolments.c.class_id == classes.c.id, enrolments.c.network == network)
        query = query.where(or_(classes.c.network == network, joined_here))
    with store.transaction() as connection:
        if key := connection.scalar(query):
            return str(key)
        connection.execute(
            wrong_codes.insert(), [{"who": who, "time": time.time()} for who in (person.id, network)]
        )
    raise too_many if suspect else Problem("No class has that code.", "Check it against your instructor’s.")


def closed_class() -> Forbidden:
    return Forbidden("This class is closed.", "Ask your instructor to open it again.")


def welcome_to(store: Store, person: Person, key: str) -> Welcome:
    query = select(classes.c.id, classes.c.name, classes.c.closed).where(classes.c.key == key)
    with store.transaction() as connection:
        row = connection.execute(query).first()
    if row is None:
        raise NotFound("This link to a class no longer works.", "Ask your instructor for the new one.")
    theirs = [one for one in belongings_of(store, person).enrolments if one.class_id == row.id]
    if row.closed and not theirs:
        raise closed_class()
    return Welcome(row.name, key, row.closed, theirs)


def _joined_as(store: Store, person: Person, key: str, name: str) -> str | None:
    """The workspace that the person has under that name, and under no other."""
    welcome = welcome_to(store, person, key)
    found = next((one.workspace_id for one in welcome.enrolments if same_name(one.name, name)), None)
    if welcome.closed and not found:
        raise closed_class()
    return found


def _unused_number(used: set[int]) -> int:
    """At random, so that it tells nothing of who joined when."""
    return secrets.choice([number for number in range(10, max(100, 2 * len(used))) if number not in used])


def join_class(store: Store, person: Person, key: str, name: str, network: str = "") -> str:
    """The id of the student's workspace, which is the same however often they join under that name."""
    name = checked_name(name, "Your name")
    if joined := _joined_as(store, person, key, name):
        return joined
    with store.transaction() as connection:
        row = connection.execute(classes.select().where(classes.c.key == key)).one()
        lists = StoredLists(store, row.dataset)
        dataset = cached_view(store, row.dataset, row.label, holdout_in(row, lists))
        # Without the instructor's reasons, and with no mark on a held-out case.
        first = within(from_json(ModelSpec, row.spec, lists), dataset)
        first = replace(
            first, reasons=(), corrections=tuple(replace(own, reason="") for own in first.corrections)
        )
        figures = figures_of(dataset, first)
        # A write, to lock the class: those who join together are checked one at a time.
        lock = classes.update().where(classes.c.id == row.id).values(key=classes.c.key)
        locked = connection.execute(lock.returning(classes)).first()
        if joined := _joined_as(store, person, key, name):
            return joined
        classmates = connection.execute(enrolments.select().where(enrolments.c.class_id == row.id)).all()
        if any(same_name(name, classmate.name) for classmate in classmates):
            raise Problem(
                f"Someone called “{name}” has already joined.",
                "If that was you, open your own link, or ask your instructor for a link back to your work. "
                "If not, add an initial.",
            )
        if len(classmates) >= store.settings.most_students:
            raise Problem("This class is full.", "Tell your instructor.")
        person = replace(person, admitted=True)  # Joining admits them, even to a closed server.
        made = insert_workspace(
            store, person, row.name, row.dataset, holdout_in(locked, lists), label=row.label
        )
        start_history(store, made, first, figures)
        number = _unused_number({classmate.number for classmate in classmates})
        student = {"class_id": row.id, "workspace": made.id, "name": name, "number": number}
        connection.execute(enrolments.insert(), student | {"network": network, "joined": time.time()})
    return made.id


def new_recovery_key(store: Store, taught: Class, workspace: Workspace) -> str:
    """It hands over this one workspace, once. A personal link would show the instructor everything else."""
    key = new_key()
    with store.transaction() as connection:
        connection.execute(
            enrolments.update().where(_enrolled(taught, workspace.id)).values(recovery_key=key)
        )
    return key


def unused_recovery_key(store: Store, taught: Class, workspace_id: str) -> str | None:
    with store.transaction() as connection:
        key: str | None = connection.scalar(
            select(enrolments.c.recovery_key).where(_enrolled(taught, workspace_id))
        )
    return key


def _enrolled(taught: Class, workspace_id: str) -> ColumnElement[bool]:
    return (enrolments.c.class_id == taught.id) & (enrolments.c.workspace == workspace_id)


def used_link() -> NotFound:
    return NotFound("This link has been used or replaced.", "Ask your instructor for another.")


def recoverable(store: Store, key: str) -> Enrolment:
    query = select(enrolments.c.name, classes.c.id, classes.c.name, enrolments.c.workspace)
    with store.transaction() as connection:
        row = connection.execute(
            query.join_from(enrolments, classes).where(enrolments.c.recovery_key == key)
        ).first()
    if row is None:
        raise used_link()
    return Enrolment(*row)


def recover(store: Store, person: Person, key: str) -> str:
    """The workspace becomes the person's, beside whatever else they have in the class."""
    used = enrolments.update().where(enrolments.c.recovery_key == key).values(recovery_key=None)
    with store.transaction() as connection:
        row = connection.execute(used.returning(enrolments.c.class_id, enrolments.c.workspace)).first()
        if row is None:
            raise used_link()
        if connection.scalar(select(classes.c.instructor).where(classes.c.id == row.class_id)) == person.id:
            raise Forbidden("This link is for your student to open.", "Send it to them; it still works.")
        connection.execute(
            workspaces.update().where(workspaces.c.id == row.workspace).values(owner=person.id)
        )
    return str(row.workspace)
