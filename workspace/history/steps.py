"""The tree of steps. A step's model never changes; its note and star may."""

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy import bindparam, select

from analysis.model.spec import ModelSpec
from analysis.model.spec_json import spec_from_json, spec_to_json
from problems import Problem
from workspace.access import Workspace
from workspace.refusals import NotFound
from workspace.storage.store import Store
from workspace.storage.tables import steps, workspaces

MAX_NOTE_CHARACTERS = 10_000


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    parent: int | None
    change: str
    n: int | None
    adj_r_squared: float | None
    sigma: float | None
    note: str
    starred: bool
    time: float  # Seconds since 1970.


IN_WORKSPACE = steps.c.workspace == bindparam("of")
THE_STEP = IN_WORKSPACE & (steps.c.number == bindparam("at"))
STEPS = select(*(steps.c[part.name] for part in fields(Step))).where(IN_WORKSPACE).order_by(steps.c.number)
ONE_STEP = STEPS.where(THE_STEP)
SPEC = select(steps.c.spec).where(THE_STEP)
NEXT_NUMBER = (
    workspaces.update()
    .where(workspaces.c.id == bindparam("of"))
    .values(step_count=workspaces.c.step_count + 1, changed=bindparam("now"))
    .returning(workspaces.c.step_count)
)
INSERT = steps.insert()


def no_such_step() -> Problem:
    return Problem("There is no such step.", "Choose one in the history.")


def step_key(workspace: Workspace, number: int) -> dict[str, Any]:
    if not isinstance(number, int) or not 0 < number < 2**31:
        raise no_such_step()
    return {"of": workspace.id, "at": int(number)}


def steps_of(store: Store, workspace: Workspace) -> list[Step]:
    """In the order made, so step k is at position k − 1."""
    with store.transaction() as connection:
        return [Step(*row) for row in connection.execute(STEPS, {"of": workspace.id}).all()]


def step_of(store: Store, workspace: Workspace, number: int) -> Step:
    with store.transaction() as connection:
        row = connection.execute(ONE_STEP, step_key(workspace, number)).first()
    if row is None:
        raise no_such_step()
    return Step(*row)


def spec_of(store: Store, workspace: Workspace, number: int) -> ModelSpec:
    with store.transaction() as connection:
        stored = connection.scalar(SPEC, step_key(workspace, number))
    if stored is None:
        raise no_such_step()
    return spec_from_json(stored)


def specs_of(store: Store, workspace: Workspace) -> list[ModelSpec]:
    """One for each of `steps_of`."""
    query = select(steps.c.spec).where(IN_WORKSPACE).order_by(steps.c.number)
    with store.transaction() as connection:
        return [spec_from_json(stored) for stored in connection.scalars(query, {"of": workspace.id}).all()]


def figure_values(n: int | None, adj_r_squared: float | None, sigma: float | None) -> dict[str, Any]:
    return {"n": None if n is None else int(n), "adj_r_squared": adj_r_squared, "sigma": sigma}


def add_step(
    store: Store,
    workspace: Workspace,
    parent: int,
    change: str,
    spec: ModelSpec,
    n: int | None = None,
    adj_r_squared: float | None = None,
    sigma: float | None = None,
) -> int:
    workspace.require("edit")
    now = time.time()
    values = {"workspace": workspace.id, "parent": parent, "change": change, "spec": spec_to_json(spec)}
    values |= figure_values(n, adj_r_squared, sigma)
    with store.transaction() as connection:
        # The update locks the workspace's row, so two windows cannot draw the same number.
        number: int | None = connection.scalar(NEXT_NUMBER, {"of": workspace.id, "now": now})
        if number is None:
            raise NotFound("This workspace has been deleted.", "Open another from the start page.")
        if not 0 < parent < number:
            raise no_such_step()
        require_step_count(store, number)
        connection.execute(INSERT, values | {"number": number, "time": now})
    return number


def require_step_count(store: Store, count: int) -> None:
    if count > store.settings.most_steps:
        problem = f"A history holds at most {store.settings.most_steps:,} steps."
        raise Problem(problem, "Go on in a new workspace.")


def checked_note(note: str) -> str:
    if len(note) > MAX_NOTE_CHARACTERS:
        raise Problem("The text is too long.", f"Keep it to {MAX_NOTE_CHARACTERS:,} characters.")
    return note.replace("\r\n", "\n")


def update_step(store: Store, workspace: Workspace, number: int, values: dict[str, Any]) -> None:
    workspace.require("edit")
    with store.transaction() as connection:
        changed = connection.execute(
            steps.update().where(THE_STEP).values(values), step_key(workspace, number)
        )
    if not changed.rowcount:
        raise no_such_step()


def annotate(
    store: Store, workspace: Workspace, number: int, note: str | None = None, starred: bool | None = None
) -> None:
    """None leaves the note or the star as it is."""
    if note is not None:
        update_step(store, workspace, number, {"note": checked_note(note)})
    if starred is not None:
        update_step(store, workspace, number, {"starred": bool(starred)})


def set_figures(
    store: Store,
    workspace: Workspace,
    number: int,
    n: int | None,
    adj_r_squared: float | None,
    sigma: float | None,
) -> None:
    """For when the data beneath a step have changed: read another way, or sealed."""
    update_step(store, workspace, number, figure_values(n, adj_r_squared, sigma))


def restore_history(
    store: Store, workspace: Workspace, history: Iterable[tuple[Step, ModelSpec]], current: int
) -> None:
    """Gives a workspace that was just created a whole history, notes, stars and times included."""
    workspace.require("edit")
    rows: list[dict[str, Any]] = [
        asdict(step) | {"workspace": workspace.id, "spec": spec_to_json(spec)} for step, spec in history
    ]
    require_step_count(store, len(rows))
    in_order = [row["number"] for row in rows] == list(range(1, len(rows) + 1))
    rooted = all(row["parent"] is None or 0 < row["parent"] < row["number"] for row in rows)
    if not (in_order and rooted and 0 < current <= len(rows)):
        raise Problem("The history is damaged: its steps do not form a tree.", "Export the workspace again.")
    with store.transaction() as connection:
        connection.execute(steps.delete().where(steps.c.workspace == workspace.id))
        connection.execute(INSERT, rows)
        this = workspaces.update().where(workspaces.c.id == workspace.id)
        connection.execute(this.values(step=current, step_count=len(rows)))
