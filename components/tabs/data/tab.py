"""The Data tab's parts, in order."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
from dash import html

from analysis.preparation.edits import SetLabel
from analysis.wording.phrases import counted
from components.framework import Action, Node, View, panel
from components.framework.actions import take_step
from components.framework.cards import note
from components.framework.controls import captioned, icon, select
from components.framework.wiring import attributes, labelled, opens, sends, sets
from components.tabs.data.columns import column_cards
from components.tabs.data.questions import questions
from components.tabs.data.reading import (
    has_models,
    pending_changes,
    reading_controls,
    sheet_chooser,
    why_fixed,
)
from workspace.history.windows import Window
from workspace.workspaces import set_label

CONTROLS, ALL_NOTES = "data.controls", "data.notes"
FEW_NOTES = 6
MAX_LABEL_CHOICES = 300


def data_tab(view: View) -> Node:
    parts = [panel(part, view) for part in (pending_changes, questions, what_was_read, column_cards)]
    return html.Div(parts, className="stack data")


def what_was_read(view: View) -> Node:
    dataset, fixed, unfolded = view.dataset, why_fixed(view), view.visit.option(CONTROLS, False)
    size = f"{counted(len(dataset), 'case')}, {counted(len(dataset.columns), 'column')}"
    if held := view.workspace.rows - len(dataset):
        size += f"; {held:,} more cases are held out"
    unfold = attributes(aria_expanded=unfolded, **sets({CONTROLS: not unfolded}))
    own = view.can_edit and not view.workspace.class_id
    options = dbc.Button([icon("sliders"), "Reading options"], color="light", **unfold)
    replace = dbc.Button([icon("arrow-repeat"), "Replace the data"], color="light", **opens("replace data"))
    choosers = [label_chooser(view)] if fixed else [sheet_chooser(view), label_chooser(view), options]
    top = [html.H2(size), *choosers, replace if own else None]
    invitation = "Check the columns below, then choose a response under Variables."
    parts = [
        html.Div(top, className="data-top"),
        note(fixed) if fixed else reading_controls(view) if unfolded else None,
        reading_notes(view, asked=not fixed),
        None if view.spec.response else note(invitation),
    ]
    return dbc.Card(parts, class_name="data-summary")


def label_chooser(view: View) -> Node:
    label = view.dataset.label
    likeliest = sorted(view.dataset.columns.values(), key=lambda column: column.kind != "text")
    names = [column.name for column in likeliest[:MAX_LABEL_CHOICES]] + ([label] if label else [])
    choices = {"": "Case numbers"} | {name: name for name in names}
    chooser = select(choices, label or "", name="column", disabled=not view.can_edit, **sends(LabelCasesBy))
    return captioned("Label cases by", chooser, inline=True)


def reading_notes(view: View, asked: bool) -> Node:
    questioned = {question.note for question in view.dataset.provenance.questions if asked}
    notes = [text for text in view.dataset.notes if text not in questioned]
    if not notes:
        return None
    shown = notes if len(notes) <= FEW_NOTES + 1 or view.visit.option(ALL_NOTES, False) else notes[:FEW_NOTES]
    lines = [html.Li(text) for text in shown]
    if len(shown) < len(notes):
        more = dbc.Button(f"Show {len(notes) - len(shown)} more", color="link", **sets({ALL_NOTES: True}))
        lines.append(html.Li(more))
    return html.Ul(lines, className="data-notes", **labelled("What was skipped or converted"))


@dataclass(frozen=True)
class LabelCasesBy(Action):
    column: str

    def run(self, view: View) -> Window | None:
        """Before the first step it is part of reading the file."""
        if has_models(view):
            return take_step(view, SetLabel(self.column).apply)
        set_label(view.store, view.workspace, self.column)
        return None
