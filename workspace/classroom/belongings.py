"""What a person has, and how it moves when two of their browsers turn out to be one person."""

from sqlalchemy import exists, or_, select

from workspace.classroom.people import Person
from workspace.storage.store import Store
from workspace.storage.tables import classes, datasets, people, students, uploads, workspaces


def has_anything(store: Store, person: Person) -> bool:
    found = or_(
        exists().where(workspaces.c.owner == person.id), exists().where(classes.c.instructor == person.id)
    )
    with store.transaction() as connection:
        return person.teaches or bool(connection.scalar(select(found)))


def move_belongings(store: Store, giver: Person, taker: Person) -> None:
    """Where both are in one class, the giver's work for it becomes an ordinary workspace of the taker's."""
    if giver.id == taker.id:
        return
    other = students.alias()
    both_in = students.c.class_id.in_(select(other.c.class_id).where(other.c.person == taker.id))
    owners = (
        workspaces.c.owner,
        students.c.person,
        classes.c.instructor,
        uploads.c.person,
        datasets.c.person,
    )
    with store.transaction() as connection:
        connection.execute(students.delete().where(students.c.person == giver.id, both_in))
        for owner in owners:
            connection.execute(owner.table.update().where(owner == giver.id).values({owner: taker.id}))
        if giver.role == "instructor" and not taker.teaches:
            for person, role in ((giver, "visitor"), (taker, "instructor")):
                connection.execute(
                    people.update().where(people.c.id == person.id).values(role=role, name=giver.name)
                )
