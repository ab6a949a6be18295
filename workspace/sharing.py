"""Read-only links."""

from sqlalchemy import exists, select

from workspace.access import Workspace
from workspace.classroom.people import Person
from workspace.refusals import NotFound
from workspace.storage.schema import new_key
from workspace.storage.store import Store
from workspace.storage.tables import readers, workspaces


def share_key(store: Store, workspace: Workspace) -> str | None:
    workspace.require("own")
    with store.transaction() as connection:
        key: str | None = connection.scalar(
            select(workspaces.c.share_key).where(workspaces.c.id == workspace.id)
        )
    return key


def share(store: Store, workspace: Workspace) -> None:
    """Makes a link unless there is one."""
    workspace.require("own")
    unshared = workspaces.update().where(workspaces.c.id == workspace.id, workspaces.c.share_key.is_(None))
    with store.transaction() as connection:
        connection.execute(unshared.values(share_key=new_key()))


def stop_sharing(store: Store, workspace: Workspace) -> None:
    """The link stops working, also for those who have used it. Their forks stay theirs."""
    workspace.require("own")
    with store.transaction() as connection:
        connection.execute(workspaces.update().where(workspaces.c.id == workspace.id).values(share_key=None))
        connection.execute(readers.delete().where(readers.c.workspace == workspace.id))


def become_reader(store: Store, person: Person, key: str) -> str:
    """The id of the workspace that the key shares."""
    # A write, to lock the row: the link cannot be revoked between this check and the insert.
    shared = workspaces.update().where(workspaces.c.share_key == key).values(share_key=key)
    with store.transaction() as connection:
        found: str | None = connection.scalar(shared.returning(workspaces.c.id))
        if found is None:
            raise NotFound("This link has been revoked, or is incomplete.", "Ask its owner for a new one.")
        if not connection.scalar(
            select(exists().where(readers.c.workspace == found, readers.c.person == person.id))
        ):
            connection.execute(readers.insert().values(workspace=found, person=person.id))
    return found
