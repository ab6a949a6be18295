"""Selecting cases, and the bar that flags, omits or restores them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from dash import html

from analysis.dataset import Ints
from analysis.model.edits import FlagCases, OmitCases, RestoreCases
from analysis.wording.phrases import cases_text
from components.framework.actions import Action, take_step
from components.framework.controls import button, field, form, icon, labelled, sends, sets
from components.framework.frame import Node
from components.framework.view import View
from figures.points import NO_ROWS
from problems import Problem
from workspace.history.windows import Window

Mode = Literal["replace", "add", "remove", "toggle"]
MAX_NAMED = 3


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

    how: Literal["flag", "omit", "restore"] = "flag"
    reason: str = ""

    def run(self, view: View) -> Window:
        cases = view.selected_cases
        if not cases:
            raise Problem(
                "No case is selected.", "Click a point, drag across a plot, or tick the case table."
            )
        edits = {"flag": FlagCases(cases, self.reason), "omit": OmitCases(cases, self.reason)}
        edit = edits.get(self.how, RestoreCases(cases))
        return replace(take_step(view, edit.apply), selection=b"")


def selection_bar(view: View, tools: Node) -> Node:
    shown, rows = view.visit.option("cases.open", False), view.selected
    drawer = button([icon("table"), "Case table"], sets({"cases.open": not shown}), {"aria-expanded": shown})
    if not len(rows):
        hint = html.Span("Click or drag in a plot to select cases. Shift adds to them.", className="hint")
        return html.Div(
            [drawer, html.Span(hint, role="status", className="chosen"), _marked(view)], className="selection"
        )
    names = ", ".join(view.dataset.labels(rows[:MAX_NAMED])) + ", …" * (len(rows) > MAX_NAMED)
    chosen = [html.B(f"{cases_text(len(rows))} selected"), f": {names}"]
    clear = button("Clear", sends(SelectCases()), {"data-keys": "escape"}, look="plain", title="Clear (Esc)")
    parts = [drawer, html.Span(chosen, role="status", className="chosen")]
    return html.Div([*parts, _edits(view), tools, clear], className="selection active")


def _edits(view: View) -> Node:
    if not view.workspace.can_edit:
        return None
    marked = np.isin(view.selected, view.dataset.rows_of(view.spec.flagged | view.spec.omitted)).any()

    def choice(label: str, tip: str, look: str = "quiet") -> Node:
        return button(label, look=look, type="submit", name="how", value=label.lower(), title=tip)

    fields = [
        field("", labelled("Reason"), name="reason", placeholder="Reason (optional)", maxLength=500),
        choice("Flag", "Keep each case in the fit, with an indicator of its own.", "primary"),
        choice("Omit", "Leave the cases out of the fit. They are still drawn, hollow."),
        choice("Restore", "Make flagged or omitted cases ordinary again.") if marked else None,
    ]
    return form(fields, sends(EditSelection))


def _marked(view: View) -> Node:
    """The way to reach flagged and omitted cases without hunting for them in a plot."""
    return [
        button(
            f"{symbol} {len(cases):,} {kind}",
            sends(SelectMarked(kind == "flagged")),
            look="plain",
            title="Select them",
        )
        for symbol, kind, cases in (("◆", "flagged", view.spec.flagged), ("○", "omitted", view.spec.omitted))
        if cases
    ]


@dataclass(frozen=True)
class SelectMarked(Action):
    flagged: bool

    def run(self, view: View) -> Window:
        cases = view.spec.flagged if self.flagged else view.spec.omitted
        return combined(view, view.dataset.rows_of(cases), "replace")
