"""The Data tab's parts, in order."""

from dataclasses import dataclass

from dash import html

from analysis.wording.phrases import counted
from components.data.columns import PAGE, SEARCH, column_cards
from components.data.questions import questions
from components.data.reading import (
    PENDING,
    pending_changes,
    reading_controls,
    sheet_chooser,
    why_fixed,
)
from components.framework.actions import Action
from components.framework.cards import note
from components.framework.controls import button, captioned, icon, labelled, opens, select, sends, sets
from components.framework.frame import Node, Panel
from components.framework.view import View
from workspace.workspaces import set_label

CONTROLS, ALL_NOTES = "data.controls", "data.notes"
FEW_NOTES = 6
MAX_LABEL_CHOICES = 300


def data_tab(view: View) -> Node:
    def key(*options: str) -> object:
        return view.data_key, [view.visit.option(option, "") for option in (PENDING, *options)]

    parts = [
        Panel(pending_changes, view),
        Panel(questions, view),
        Panel(what_was_read, view, depends=str((key(CONTROLS, ALL_NOTES), bool(view.spec.response)))),
        Panel(column_cards, view, depends=str(key(SEARCH, PAGE))),
    ]
    return html.Div(parts, className="stack data")


def what_was_read(view: View) -> Node:
    dataset, fixed, unfolded = view.dataset, why_fixed(view), view.visit.option(CONTROLS, False)
    size = f"{counted(len(dataset), 'case')}, {counted(len(dataset.columns), 'column')}"
    if sealed := view.workspace.rows - len(dataset):
        size += f"; {sealed:,} more cases are sealed"
    unfold = sets({CONTROLS: None if unfolded else True}), {"aria-expanded": unfolded}
    own = view.workspace.can_edit and not view.workspace.class_id
    top = [
        html.H2(size),
        None if fixed else sheet_chooser(view),
        label_chooser(view),
        None if fixed else button([icon("sliders"), "Reading options"], *unfold),
        button([icon("arrow-repeat"), "Replace the data"], opens("replace data")) if own else None,
    ]
    invitation = "Check the columns below, then choose a response under Variables."
    parts = [
        html.Div(top, className="data-top"),
        note(fixed) if fixed else reading_controls(view) if unfolded else None,
        reading_notes(view, asked=not fixed),
        None if view.spec.response else note(invitation),
    ]
    return html.Section(parts, className="box data-summary")


def label_chooser(view: View) -> Node:
    label = view.workspace.label
    likeliest = sorted(view.dataset.columns.values(), key=lambda column: column.kind != "text")
    names = [column.name for column in likeliest[:MAX_LABEL_CHOICES]] + ([label] if label else [])
    choices = {"": "Case numbers"} | {name: name for name in names}
    chooser = select(
        choices, label or "", sends(SetLabel), name="column", disabled=not view.workspace.can_edit
    )
    return captioned("Label cases by", chooser, inline=True)


def reading_notes(view: View, asked: bool) -> Node:
    questioned = {question.note for question in view.dataset.provenance.questions if asked}
    notes = [text for text in view.dataset.notes if text not in questioned]
    if not notes:
        return None
    shown = notes if len(notes) <= FEW_NOTES + 1 or view.visit.option(ALL_NOTES, False) else notes[:FEW_NOTES]
    lines = [html.Li(text) for text in shown]
    if len(shown) < len(notes):
        lines.append(
            html.Li(button(f"Show {len(notes) - len(shown)} more", sets({ALL_NOTES: True}), look="link"))
        )
    return html.Ul(lines, className="data-notes", **labelled("What was skipped or converted"))


@dataclass(frozen=True)
class SetLabel(Action):
    column: str

    def run(self, view: View) -> None:
        set_label(view.store, view.workspace, self.column)
