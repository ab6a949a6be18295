"""The commands that select cases, and that flag, omit or restore the selection."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analysis.dataset import Ints
from analysis.model.edits import FlagCases, OmitCases, RestoreCases
from components.framework import Action, View
from components.framework.actions import take_step
from figures.points import NO_ROWS
from workspace.history.windows import Window

Mode = Literal["replace", "add", "remove", "toggle"]
CORRECTED_COLUMN, CORRECTION_REASON = "correct.column", "correct.reason"
SHOW_SELECTED: dict[str, object] = {"cases.only": True, "cases.page": None, "cases.search": None}


def combined(view: View, rows: Ints, mode: Mode) -> Window:
    chosen = np.zeros(len(view.dataset), bool)
    if mode != "replace":
        chosen[view.selected] = True
    chosen[rows] = mode != "remove" and not (mode == "toggle" and chosen[rows].all())
    return view.selecting(np.flatnonzero(chosen))


@dataclass(frozen=True)
class SelectCases(Action):
    cases: tuple[int, ...] = ()
    mode: Mode = "replace"

    def run(self, view: View) -> Window:
        return combined(view, view.dataset.rows_of(self.cases), self.mode)


@dataclass(frozen=True)
class SelectLoss(Action):
    cause: str

    def run(self, view: View) -> Window:
        lost = (loss.rows for loss in view.fit.sample.losses if loss.cause == self.cause)
        return view.selecting(next(lost, NO_ROWS))


@dataclass(frozen=True)
class EditSelection(Action):
    """Acts on the selection as it stands when its turn in the queue comes."""

    how: Literal["flag", "omit", "restore", "correct"] = "flag"
    reason: str = ""

    def run(self, view: View) -> Window:
        if not (cases := view.selected_cases):  # It was pressed twice, and the first press has done the work.
            return view.window
        if self.how == "correct":
            view.visit.set_options(
                {"dialog": "correct", CORRECTED_COLUMN: None, CORRECTION_REASON: self.reason}
            )
            return view.window
        edits = {"flag": FlagCases(cases, self.reason), "omit": OmitCases(cases, self.reason)}
        edit = edits.get(self.how, RestoreCases(cases))
        return replace(take_step(view, edit.apply), selection=b"")


@dataclass(frozen=True)
class SelectMarked(Action):
    kind: str

    def run(self, view: View) -> Window:
        cases = view.spec.flagged if self.kind == "flagged" else view.spec.omitted
        return combined(view, view.dataset.rows_of(cases), "replace")
