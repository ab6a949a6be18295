"""A window is one load of the page. Each of its numbered commands is applied exactly once."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import bindparam, exc, select

from problems import Problem
from workspace.access import Workspace
from workspace.refusals import Unavailable
from workspace.storage.store import Store
from workspace.storage.tables import windows, workspaces

MAX_ID_CHARACTERS = 64
ATTEMPTS = 5


@dataclass(frozen=True)
class Window:
    id: str
    applied: int  # The number of the last command applied.
    step: int
    tip: int  # The step that redo leads towards.
    selection: bytes


class Overtaken(Unavailable):
    def __init__(self) -> None:
        super().__init__("Another request from this window came first.", "It will be tried again.")


THE_WINDOW = (
    (windows.c.workspace == bindparam("of"))
    & (windows.c.person == bindparam("by"))
    & (windows.c.id == bindparam("at"))
)
READ = select(windows.c.id, windows.c.applied, windows.c.step, windows.c.tip, windows.c.selection).where(
    THE_WINDOW
)
INSERT = windows.insert()
ADVANCE = windows.update().where(THE_WINDOW, windows.c.applied == bindparam("before"))
MOVE = workspaces.update().where(workspaces.c.id == bindparam("of"))


def window_key(workspace: Workspace, window_id: str) -> dict[str, Any]:
    if not isinstance(window_id, str) or not 0 < len(window_id) <= MAX_ID_CHARACTERS:
        raise Problem("The page has lost track of itself.", "Reload it.")
    return {"of": workspace.id, "by": workspace.person.id, "at": window_id}


def window_of(store: Store, workspace: Workspace, window_id: str) -> Window:
    """A window that has sent no command yet is at the workspace's current step."""
    with store.transaction() as connection:
        row = connection.execute(READ, window_key(workspace, window_id)).first()
    return Window(*row) if row else Window(window_id, 0, workspace.step, workspace.tip, b"")


def apply_once(
    store: Store, workspace: Workspace, window: Window, number: int, action: Callable[[Window], Window]
) -> Window:
    """Runs `action` and stores what it did, unless command `number` is already applied.

    No lock is held while the action fits its model. If another request stores this window meanwhile, all
    that the action stored is rolled back, and the window is looked at afresh.
    """
    if not isinstance(number, int) or not 0 < number < 2**31:
        raise Problem("The page has lost track of itself.", "Reload it.")
    # Part of someone else's transaction cannot be rolled back alone.
    for _ in range(0 if store.open_transaction.get() else ATTEMPTS):
        try:
            return attempt(store, workspace, window.id, number, action)
        except Overtaken:
            continue
    return attempt(store, workspace, window.id, number, action)


def attempt(
    store: Store, workspace: Workspace, window_id: str, number: int, action: Callable[[Window], Window]
) -> Window:
    with store.transaction() as connection:
        before = window_of(store, workspace, window_id)
        if number <= before.applied:
            return before
        after = replace(action(before), id=window_id, applied=number)
        now = time.time()
        if workspace.can_edit:
            connection.execute(
                MOVE, {"of": workspace.id, "step": after.step, "tip": after.tip, "changed": now}
            )
        values = {"applied": number, "step": after.step, "tip": after.tip, "selection": after.selection}
        values["changed"] = now
        if before.applied:
            key = window_key(workspace, window_id) | {"before": before.applied}
            if not connection.execute(ADVANCE, values | key).rowcount:
                raise Overtaken
        else:
            key = {"workspace": workspace.id, "person": workspace.person.id, "id": window_id}
            try:
                connection.execute(INSERT, values | key)
            except exc.IntegrityError:
                raise Overtaken from None
        return after
