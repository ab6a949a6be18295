"""People, who are known by a secret key, and what the host decides about them."""

import time
import unicodedata
from dataclasses import dataclass, field, replace
from typing import Literal

from sqlalchemy import bindparam, exists, or_, select

from problems import Problem
from workspace.refusals import Forbidden, NotFound
from workspace.storage.schema import new_id, new_key
from workspace.storage.store import Store
from workspace.storage.tables import classes, enrolments, invitations, people, server, workspaces

MAX_NAME_CHARACTERS = 120
INVITATION_SECONDS = 14 * 86_400


@dataclass(frozen=True)
class Person:
    id: str
    key: str = field(repr=False)
    role: Literal["host", "instructor", "visitor"]
    name: str
    admitted: bool  # False for an outsider on a closed server.

    @property
    def teaches(self) -> bool:
        return self.role != "visitor"


ADMITTED = or_(
    people.c.role != "visitor",
    ~select(server.c.closed).scalar_subquery(),
    exists().where(workspaces.c.owner == people.c.id, enrolments.c.workspace == workspaces.c.id),
)
PEOPLE = select(people.c.id, people.c.key, people.c.role, people.c.name, ADMITTED)
WITH_KEY = PEOPLE.where(people.c.key == bindparam("key"))


def require_instructor(person: Person) -> None:
    if not person.teaches:
        raise Forbidden("Only instructors can do this.", "Ask the host of this server for an invitation.")


def checked_name(name: str, what: str) -> str:
    name = " ".join(name.replace("\0", "").split())
    if not name:
        raise Problem(f"{what} is blank.", "Type a name.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise Problem(f"{what} is too long.", f"Keep it to {MAX_NAME_CHARACTERS} characters.")
    return name


def same_name(one: str, other: str) -> bool:
    """Whatever the case, the spacing, and the way that a keyboard composes accents."""
    first, second = (unicodedata.normalize("NFKC", name).casefold().split() for name in (one, other))
    return first == second


def person_with_key(store: Store, key: str) -> Person | None:
    with store.transaction() as connection:
        row = connection.execute(WITH_KEY, {"key": key}).first()
    return Person(*row) if row else None


def new_person(store: Store) -> Person:
    key = new_key()
    with store.transaction() as connection:
        connection.execute(
            people.insert(), {"id": new_id(), "key": key, "role": "visitor", "created": time.time()}
        )
        return Person(*connection.execute(WITH_KEY, {"key": key}).one())


def host_person(store: Store) -> Person:
    with store.transaction() as connection:
        return Person(*connection.execute(PEOPLE.where(people.c.role == "host")).one())


def replace_key(store: Store, person: Person) -> Person:
    """The old link stops working, and so does every browser that has the old cookie."""
    key = new_key()
    with store.transaction() as connection:
        connection.execute(people.update().where(people.c.id == person.id).values(key=key))
    return replace(person, key=key)


def is_closed(store: Store) -> bool:
    with store.transaction() as connection:
        return bool(connection.scalar(select(server.c.closed)))


def set_closed(store: Store, closed: bool) -> None:
    with store.transaction() as connection:
        connection.execute(server.update().values(closed=closed))


def invite_instructor(store: Store) -> None:
    with store.transaction() as connection:
        connection.execute(invitations.insert().values(key=new_key(), created=time.time()))


def open_invitations(store: Store) -> list[str]:
    """The keys that are neither used nor expired."""
    fresh = invitations.c.created > time.time() - INVITATION_SECONDS
    with store.transaction() as connection:
        return list(
            connection.scalars(select(invitations.c.key).where(fresh).order_by(invitations.c.created))
        )


def withdraw_invitation(store: Store, key: str) -> bool:
    """Whether it was still open."""
    fresh = invitations.c.created > time.time() - INVITATION_SECONDS
    with store.transaction() as connection:
        return bool(connection.execute(invitations.delete().where(invitations.c.key == key, fresh)).rowcount)


def accept_invitation(store: Store, person: Person, key: str, name: str) -> None:
    if person.teaches:
        raise Forbidden("You can already create classes.", "Send this invitation to the other instructor.")
    promoted = people.update().values(role="instructor", name=checked_name(name, "Your name"))
    with store.transaction() as connection:
        if not withdraw_invitation(store, key):
            raise NotFound("This invitation is used, withdrawn or expired.", "Ask the host for another.")
        connection.execute(promoted.where(people.c.id == person.id))


def instructors(store: Store) -> list[Person]:
    query = PEOPLE.where(people.c.role == "instructor").order_by(people.c.name)
    with store.transaction() as connection:
        return [Person(*row) for row in connection.execute(query)]


def remove_instructor(store: Store, person_id: str) -> None:
    """Their classes pass to the host, so that no student's work is stranded."""
    demoted = people.update().where(people.c.id == person_id, people.c.role == "instructor")
    with store.transaction() as connection:
        connection.execute(demoted.values(role="visitor"))
        theirs = classes.update().where(classes.c.instructor == person_id)
        connection.execute(theirs.values(instructor=host_person(store).id))
