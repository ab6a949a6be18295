"""The tree of steps. A step's model never changes; its note and star may."""

import json
import time
from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

from sqlalchemy import Text, bindparam, cast, select

from analysis.model.as_json import from_json, to_json
from analysis.model.changes import Difference, difference
from analysis.model.parts import within
from analysis.model.spec import ModelSpec
from problems import Problem
from workspace.access import Workspace
from workspace.history.step import BY_HAND, NO_FIGURES, Figures, Lapse, Origin, Step
from workspace.refusals import NotFound
from workspace.storage.case_lists import StoredLists
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store
from workspace.storage.tables import steps, workspaces

MAX_NOTE_CHARACTERS = 10_000

IN_WORKSPACE = steps.c.workspace == bindparam("of")
THE_STEP = IN_WORKSPACE & (steps.c.number == bindparam("at"))
STEPS = (
    select(steps.c.number, steps.c.parent, steps.c.note, steps.c.starred, steps.c.time)
    .add_columns(*(cast(column, Text) for column in (steps.c.figures, steps.c.origin, steps.c.lapses)))
    .where(IN_WORKSPACE)
    .order_by(steps.c.number)
)
ONE_STEP = STEPS.where(THE_STEP)
SPEC = select(cast(steps.c.spec, Text)).where(THE_STEP)
EDITS = select(steps.c.number, steps.c.edit).where(
    IN_WORKSPACE, steps.c.number.in_(bindparam("some", expanding=True))
)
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


def _step(row: Sequence[Any]) -> Step:
    number, parent, note, starred, made, figures, origin, lapses = row
    return Step(number, parent, *_recorded(figures, origin, lapses), note, starred, made)


@lru_cache(maxsize=16_384)
def _recorded(figures: str, origin: str, lapses: str) -> tuple[Figures, Origin, tuple[Lapse, ...]]:
    """Cached by their text, since every click reads every step."""
    return (
        from_json(Figures, json.loads(figures)),
        from_json(Origin, json.loads(origin)),
        from_json(tuple[Lapse, ...], json.loads(lapses)),
    )


def steps_of(store: Store, workspace: Workspace) -> list[Step]:
    """In the order made, so step k is at position k − 1."""
    with store.transaction() as connection:
        return list(map(_step, connection.execute(STEPS, {"of": workspace.id}).all()))


def step_of(store: Store, workspace: Workspace, number: int) -> Step:
    with store.transaction() as connection:
        row = connection.execute(ONE_STEP, step_key(workspace, number)).first()
    if row is None:
        raise no_such_step()
    return _step(row)


def whole_spec_of(store: Store, workspace: Workspace, number: int) -> ModelSpec:
    """With what it does to held-out cases, which must be kept for their return but never shown."""
    with store.transaction() as connection:
        stored = connection.scalar(SPEC, step_key(workspace, number))
    if stored is None:
        raise no_such_step()
    if '"pieces"' in stored:
        return from_json(ModelSpec, json.loads(stored), StoredLists(store, workspace.dataset_id))
    return _spec_in(stored)


@lru_cache(maxsize=1024)
def _spec_in(stored: str) -> ModelSpec:
    """Cached by its text, since a click reads it several times. It has no long list of cases."""
    return from_json(ModelSpec, json.loads(stored))


def whole_specs_of(store: Store, workspace: Workspace) -> list[ModelSpec]:
    """One for each of `steps_of`."""
    query = select(steps.c.spec).where(IN_WORKSPACE).order_by(steps.c.number)
    lists = StoredLists(store, workspace.dataset_id)
    with store.transaction() as connection:
        stored = connection.scalars(query, {"of": workspace.id}).all()
        return [from_json(ModelSpec, spec, lists) for spec in stored]


def visible_spec(store: Store, workspace: Workspace, spec: ModelSpec) -> ModelSpec:
    return within(spec, dataset_of(store, workspace)) if workspace.holdout else spec


def spec_of(store: Store, workspace: Workspace, number: int) -> ModelSpec:
    """With no trace of a held-out case."""
    return visible_spec(store, workspace, whole_spec_of(store, workspace, number))


def edits_of(store: Store, workspace: Workspace, some: Sequence[Step]) -> dict[int, Difference]:
    """By the step's number. They may name held-out cases."""
    lists = StoredLists(store, workspace.dataset_id)

    def edit(step: Step, stored: Any) -> Difference:
        if stored is not None:
            return from_json(Difference, stored, lists)
        before = whole_spec_of(store, workspace, step.parent) if step.parent else ModelSpec()
        return difference(before, whole_spec_of(store, workspace, step.number))

    with store.transaction() as connection:
        wanted = {"of": workspace.id, "some": [step.number for step in some]}
        edits = {row.number: row.edit for row in connection.execute(EDITS, wanted)}
        return {step.number: edit(step, edits.get(step.number)) for step in some}


def _row(
    store: Store, workspace: Workspace, step: Step, before: ModelSpec, spec: ModelSpec
) -> dict[str, Any]:
    values = {own.name: getattr(step, own.name) for own in fields(step)}
    values |= {"workspace": workspace.id, "spec": spec, "edit": difference(before, spec)}
    return {name: to_json(value, StoredLists(store, workspace.dataset_id)) for name, value in values.items()}


def add_step(
    store: Store,
    workspace: Workspace,
    parent: int,
    spec: ModelSpec,
    figures: Figures = NO_FIGURES,
    origin: Origin = BY_HAND,
) -> int:
    """`spec` is whole, as its parent's is."""
    workspace.require("edit")
    step = Step(0, parent, figures, origin, time=time.time())
    with store.transaction() as connection:
        row = _row(store, workspace, step, whole_spec_of(store, workspace, parent), spec)
        # The update locks the workspace's row, so two windows cannot draw the same number.
        number: int | None = connection.scalar(NEXT_NUMBER, {"of": workspace.id, "now": step.time})
        if number is None:
            raise NotFound("This workspace has been deleted.", "Open another from the start page.")
        require_step_count(store, number)
        connection.execute(INSERT, row | {"number": number})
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


def restore_history(
    store: Store, workspace: Workspace, history: Sequence[tuple[Step, ModelSpec]], current: int, tip: int
) -> None:
    """Gives a workspace that was just inserted a whole history, notes, stars and times included."""
    workspace.require("edit")
    require_step_count(store, len(history))
    in_order = [step.number for step, _ in history] == list(range(1, len(history) + 1))
    rooted = all(step.parent is None or 0 < step.parent < step.number for step, _ in history)
    if not (in_order and rooted and 0 < current <= len(history) and 0 < tip <= len(history)):
        raise Problem("The history is damaged: its steps do not form a tree.", "Export the workspace again.")
    specs = [ModelSpec(), *(spec for _, spec in history)]
    with store.transaction() as connection:
        rows = [_row(store, workspace, step, specs[step.parent or 0], spec) for step, spec in history]
        connection.execute(INSERT, rows)
        this = workspaces.update().where(workspaces.c.id == workspace.id)
        connection.execute(this.values(step=current, tip=tip, step_count=len(rows)))
