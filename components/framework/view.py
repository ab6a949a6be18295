"""What a window shows of a workspace. Panels read everything from here, and nothing is computed unasked."""

import zlib
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

from analysis.case_list import joined_pieces, piece_bytes
from analysis.dataset import Column, Dataset, Ints
from analysis.model.spec import ModelSpec
from analysis.pipeline.result import Result
from components.framework.visit import Visit
from figures.points import ALL_DRAWN_UP_TO, NO_ROWS, Drawn, choose_drawn
from problems import Problem
from reports.history import change_texts
from workspace.access import Workspace
from workspace.history.fits import fit_of
from workspace.history.step import Step
from workspace.history.steps import spec_of, steps_of
from workspace.history.windows import Window
from workspace.storage.datasets import dataset_of
from workspace.storage.store import Store


@dataclass(frozen=True, eq=False)
class View:
    visit: Visit
    workspace: Workspace
    window: Window

    @property
    def store(self) -> Store:
        return self.visit.store

    @cached_property
    def dataset(self) -> Dataset:
        """Without any sealed cases."""
        return dataset_of(self.store, self.workspace)

    @cached_property
    def steps(self) -> list[Step]:
        return steps_of(self.store, self.workspace)

    @property
    def step(self) -> Step:
        return self.steps[self.window.step - 1]

    def changes(self, steps: list[Step]) -> dict[int, str]:
        """What each of some steps changed, in words, by its number."""
        return change_texts(self.store, self.workspace, steps)

    def change(self, step: Step) -> str:
        return self.changes([step])[step.number]

    @cached_property
    def spec(self) -> ModelSpec:
        return self.spec_at(self.window.step)

    def spec_at(self, step: int) -> ModelSpec:
        return spec_of(self.store, self.workspace, step)

    def fit_of(self, spec: ModelSpec) -> Result:
        return fit_of(self.store, self.workspace, spec)

    @cached_property
    def fit(self) -> Result:
        """Raises Problem where there is no model yet, which a panel shows in its own place."""
        return self.fit_of(self.spec)

    @cached_property
    def previous_fit(self) -> Result | None:
        try:
            return self.fit_of(self.spec_at(self.step.parent)) if self.step.parent else None
        except Problem:
            return None

    @cached_property
    def selected(self) -> Ints:
        """The selected rows, ascending."""
        if not self.window.selection:
            return NO_ROWS
        return self.dataset.rows_of(joined_pieces([zlib.decompress(self.window.selection)]))

    @property
    def selected_cases(self) -> tuple[int, ...]:
        return tuple(self.dataset.cases[self.selected].tolist())

    def selecting(self, rows: Ints) -> Window:
        """This window with these rows, which ascend, as its selection."""
        cases = zlib.compress(piece_bytes(self.dataset.cases[rows]), 1) if len(rows) else b""
        return replace(self.window, selection=cases)

    @cached_property
    def drawn(self) -> Drawn:
        return choose_drawn(self.fit, self.selected)

    @property
    def colour_by(self) -> Column | None:
        column = self.dataset.columns.get(self.visit.option("colour", ""))
        return column if column and column.kind == "category" else None

    @property
    def projected(self) -> bool:
        """An instructor is showing a student's work to the room."""
        return self.visit.request.path.endswith("/projector")

    @property
    def data_key(self) -> Hashable:
        """For a panel's `depends`: changes with the data, or with what the person may do."""
        workspace = self.workspace
        return workspace.dataset_id, workspace.label, workspace.seal, workspace.can_edit

    @property
    def model_key(self) -> Hashable:
        return self.data_key, self.window.step

    @property
    def plot_key(self) -> Hashable:
        """The browser marks selected points itself, but a sample must be redrawn to include them."""
        sampled = len(self.dataset) > ALL_DRAWN_UP_TO
        return self.model_key, self.visit.option("colour", ""), sampled and self.window.selection
