"""What a window shows of a workspace. Nothing is computed unasked, and every read is noted for panels.py."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar

import flask

from analysis.case_list import joined_pieces, piece_bytes
from analysis.dataset import Column, Dataset, Ints
from analysis.describing.grouping import grouped
from analysis.model.spec import ModelSpec
from analysis.pipeline.families import Family
from analysis.pipeline.fitting import is_heavy
from analysis.pipeline.result import Result
from analysis.preparation.names import named_like
from analysis.preparation.prepared import prepared
from components.framework.visit import Visit, current_visit
from figures.figure import GROUPS
from figures.points import ALL_DRAWN_UP_TO, NO_ROWS, Drawn, choose_drawn
from problems import Problem
from reports.history import StepWords, step_words
from server.context import current_store, workspace_address
from server.pages import opened
from workspace.access import Workspace
from workspace.history.fits import fit_in_turn
from workspace.history.step import Step
from workspace.history.steps import spec_of, steps_of
from workspace.history.windows import Window, window_of
from workspace.jobs.turns import Waiting
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store

Value = TypeVar("Value")


def remembered(compute: Callable[["View"], Value]) -> Callable[["View"], Value]:
    """Computes once, and counts what that read for each later reader too."""

    @wraps(compute)
    def get(view: "View") -> Value:
        if compute not in view._known:
            with view.visit.recording() as reads:
                view._known[compute] = compute(view), frozenset(reads)
        known: tuple[Value, frozenset[str]] = view._known[compute]
        view.visit.reads.update(known[1])
        return known[0]

    return get


class View:
    # No `cached_property` can work with slots. It would hide a read from all but the first panel.
    __slots__ = ("_known", "_window", "_workspace", "visit")

    def __init__(self, visit: Visit, workspace: Workspace, window: Window) -> None:
        # Until its first command a window has no stored place, and another may have moved the workspace.
        if not window.applied and (step := visit.request.step) and 0 < step <= workspace.step_count:
            window = replace(window, step=step)
        self.visit, self._workspace, self._window = visit, workspace, window
        self._known: dict[object, Any] = {}

    def state_of(self, name: str) -> object:
        """What tells whether a thing that was read has changed."""
        workspace, window = self._workspace, self._window
        match name:
            case "data":
                return workspace.dataset_id, workspace.label, workspace.holdout, workspace.can_edit
            case "step":
                return window.step
            case "preparation":
                return self.state_of("data"), repr(self._prepared().preparation)
            case "selection":
                return zlib.crc32(window.selection), len(window.selection)
            case "history":  # Of a stored step, only these change while the data do not.
                marked = [(s.number, s.note, s.starred) for s in self._steps() if s.note or s.starred]
                return self.state_of("data"), len(self._steps()), marked
            case "window":
                return window.applied, window.step, window.tip
            case "workspace":
                return workspace
        return self.visit.options.get(name.removeprefix("option "))

    def _read(self, name: str, value: Value) -> Value:
        self.visit.reads.add(name)
        return value

    @property
    def store(self) -> Store:
        return self.visit.store

    @property
    def workspace(self) -> Workspace:
        return self._read("workspace", self._workspace)

    @property
    def window(self) -> Window:
        return self._read("window", self._window)

    @property
    def address(self) -> str:
        return workspace_address(self._workspace.id)

    @property
    def can_edit(self) -> bool:
        return self._read("data", self._workspace.can_edit)

    @property
    def dataset(self) -> Dataset:
        """Without any held-out cases, and as the step prepares it."""
        return self._read("preparation", self._prepared())

    @remembered
    def _prepared(self) -> Dataset:
        dataset = dataset_of(current_store(), self._workspace)
        with suppress(Problem):  # The fit says why, and the history must stay in reach.
            return prepared(dataset, self._spec())
        return dataset

    @remembered
    def _spec(self) -> ModelSpec:
        return self.spec_at(self._window.step)

    @remembered
    def _steps(self) -> list[Step]:
        return steps_of(current_store(), self._workspace)

    @property
    def steps(self) -> list[Step]:
        return self._read("history", self._steps())

    @property
    def number(self) -> int:
        """Of the step that is shown."""
        return self._read("step", self._window.step)

    @property
    def step(self) -> Step:
        return self.steps[self.number - 1]

    def changes(self, steps: list[Step]) -> dict[int, str]:
        """What each of some steps changed, in words, by its number."""
        return {step: words.change for step, words in self.step_words(steps).items()}

    def step_words(self, steps: list[Step]) -> dict[int, StepWords]:
        return step_words(current_store(), self._read("data", self._workspace), steps, self.dataset)

    def change(self, step: Step) -> str:
        return self.changes([step])[step.number]

    @property
    def spec(self) -> ModelSpec:
        return self._read("data", self._read("step", self._spec()))

    def spec_at(self, step: int) -> ModelSpec:
        return spec_of(current_store(), self._read("data", self._workspace), step)

    def fit_of(self, spec: ModelSpec, apart: bool = False) -> Result:
        """A turn at a heavy model lasts until the request ends. Only the step's own is fitted `apart`."""
        visit, workspace = self.visit, self._read("data", self._workspace)
        if apart and visit.kept_waiting and spec in visit.awaited:
            visit.wait(visit.kept_waiting)
            raise visit.kept_waiting
        try:
            return fit_in_turn(current_store(), workspace, spec, visit.person.id, apart)
        except Waiting as waiting:
            visit.awaited.add(spec)
            visit.wait(waiting)
            raise

    @property
    @remembered
    def fit(self) -> Result:
        """Raises Problem where there is no model yet, which a panel shows in its own place."""
        return self.fit_of(self.spec, apart=True)

    @property
    def heavy(self) -> bool:
        """Whether the step has a fit that is heavy."""
        try:
            return is_heavy(self.fit.spec, self.fit.sample, self.fit.encoding)
        except Problem:
            return False

    @property
    @remembered
    def family(self) -> Family:
        """As the fit has it, where there is one."""
        try:
            return self.fit.family
        except Problem:
            return self.spec.family

    @property
    @remembered
    def previous_fit(self) -> Result | None:
        parent = self._steps()[self.number - 1].parent
        try:
            return self.fit_of(named_like(self.spec_at(parent), self.spec)) if parent else None
        except Problem:
            return None

    @property
    @remembered
    def selected(self) -> Ints:
        """The selected rows, ascending."""
        if not (selection := self._read("selection", self._window.selection)):
            return NO_ROWS
        return self.dataset.rows_of(joined_pieces([zlib.decompress(selection)]))

    @property
    def selected_cases(self) -> tuple[int, ...]:
        return tuple(self.dataset.cases[self.selected].tolist())

    def selecting(self, rows: Ints) -> Window:
        """This window with these rows, which ascend, as its selection."""
        cases = zlib.compress(piece_bytes(self.dataset.cases[rows]), 1) if len(rows) else b""
        return replace(self.window, selection=cases)

    @property
    @remembered
    def drawn(self) -> Drawn:
        """The browser marks selected points itself, but a sample must be drawn again to include them."""
        return choose_drawn(self.fit, self.selected if len(self.dataset) > ALL_DRAWN_UP_TO else NO_ROWS)

    @property
    def colour_by(self) -> Column | None:
        column = self.dataset.columns.get(self.visit.option("colour", ""))
        return grouped(column, len(GROUPS)) if column and column.kind != "text" else None

    @property
    def projected(self) -> bool:
        """An instructor is showing a student's work to the room."""
        return self.visit.request.path.endswith("/projector")


def current_view() -> View:
    """For any callback of the workbench. It is refused on a page that opens no workspace."""
    if "view" not in flask.g:
        visit, workspace = current_visit(), opened(Workspace)
        flask.g.view = View(visit, workspace, window_of(current_store(), workspace, visit.request.window))
    view: View = flask.g.view
    return view
