"""What a person has, and how it moves when two of their browsers turn out to be one person."""

from dataclasses import dataclass

from sqlalchemy import select

from workspace.classroom.people import Person, same_name
from workspace.refusals import Forbidden
from workspace.storage.store import Store
from workspace.storage.tables import classes, datasets, enrolments, readers, uploads, workspaces


@dataclass(frozen=True)
class Enrolment:
    name: str
    class_id: str
    class_name: str
    workspace_id: str


@dataclass(frozen=True)
class Belongings:
    person: Person
    enrolments: list[Enrolment]  # Oldest first. Several may be in one class.
    other_workspaces: int

    def __bool__(self) -> bool:
        return bool(self.person.teaches or self.enrolments or self.other_workspaces)

    @property
    def names(self) -> list[str]:
        """What this person has been called. An unnamed visitor has none."""
        role = {"host": ["the host"], "instructor": [self.person.name], "visitor": []}[self.person.role]
        return list(dict.fromkeys([*role, *(enrolment.name for enrolment in self.enrolments)]))

    def may_be_another_s(self, name: str) -> bool:
        """Whether someone who gives this name may be using someone else's browser."""
        return bool(self.names) and not any(same_name(name, known) for known in self.names)


def belongings_of(store: Store, person: Person) -> Belongings:
    query = (
        select(enrolments.c.name, classes.c.id, classes.c.name, workspaces.c.id)
        .select_from(workspaces.outerjoin(enrolments))
        .outerjoin(classes, classes.c.id == enrolments.c.class_id)
        .where(workspaces.c.owner == person.id)
        .order_by(workspaces.c.created)
    )
    with store.transaction() as connection:
        rows = connection.execute(query).all()
    enrolled = [Enrolment(*row) for row in rows if row[0] is not None]
    return Belongings(person, enrolled, len(rows) - len(enrolled))


def move_belongings(store: Store, giver: Person, taker: Person) -> None:
    """An enrolment goes with its workspace. Classes never move, so no slip can give one to a student."""
    if giver.teaches:
        raise Forbidden("An instructor’s work cannot be moved.", "Open that link in the other browser.")
    read = readers.alias()
    already_read = readers.c.workspace.in_(select(read.c.workspace).where(read.c.person == taker.id))
    with store.transaction() as connection:
        for owner in (workspaces.c.owner, uploads.c.person, datasets.c.person):
            connection.execute(owner.table.update().where(owner == giver.id).values({owner: taker.id}))
        connection.execute(
            readers.update().where(readers.c.person == giver.id, ~already_read).values(person=taker.id)
        )
