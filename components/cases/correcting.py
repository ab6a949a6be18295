"""The dialog that corrects one cell of the selected case."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.dataset import Column, sampled_rows
from analysis.describing.column_profile import extent
from analysis.preparation.edits import CorrectCell
from analysis.preparation.parts import Correction
from analysis.preparation.prepared import column_as_read, column_before_levels
from components.cases.selection import CORRECTED_COLUMN, CORRECTION_REASON
from components.framework import Action, Node, View, dense
from components.framework.cards import dialog, note
from components.framework.controls import captioned, row, select
from components.framework.wiring import attributes, binds, labelled, one_of, sends
from problems import Problem
from workspace.history.windows import Window

MAX_SUGGESTED_LEVELS = 200


@dataclass(frozen=True)
class StartCorrecting(Action):
    """A double click on a cell of the case table sends it."""

    case: int
    column: str

    def run(self, view: View) -> Window:
        column_as_read(view.dataset, self.column)  # Refuses a named variable.
        view.visit.set_options({"dialog": "correct", CORRECTED_COLUMN: self.column, CORRECTION_REASON: None})
        return view.selecting(view.dataset.rows_of([self.case]))


def correct_dialog(view: View) -> Node:
    dataset, rows = view.dataset, view.selected
    if len(rows) != 1:
        raise Problem("Select one case to correct.", "Click it in a plot or in the case table.")
    case, columns = int(dataset.cases[rows[0]]), _likeliest_first(view, int(rows[0]))
    column = dataset.column(one_of(view.visit, CORRECTED_COLUMN, [own.name for own in columns]))
    own = [one for one in view.spec.corrections if case in one.case]
    choices = {one.name: f"{one.name}: {one.texts(rows)[0][:24] or 'missing'}" for one in columns}
    # In the file's terms. A merged level stands for several of those, and a score could pass for a level.
    written = column_before_levels(dataset, view.spec, column.name, missing=False)
    (text,), (shown,) = written.texts(rows), column.texts(rows)
    earlier = next((one.reason for one in own if one.column.column == column.name), "")
    reason = view.visit.option(CORRECTION_REASON, "") or earlier
    typing = attributes(autocomplete="off", key=column.name)
    focused = attributes(autofocus="on", data_overtype="")
    value = dbc.Input(value=text, name="value", placeholder="Missing", list="levels", **focused, **typing)
    levels = written.levels if len(written.dictionary or ()) <= MAX_SUGGESTED_LEVELS else []
    recoded = f"This step takes {text} as {shown or 'missing'}. Write it as the file would."
    in_file = column_as_read(dataset, column.name).texts(rows)[0]
    body = [
        row(
            captioned("Column", select(choices, column.name, name="column", **binds(CORRECTED_COLUMN))),
            captioned("Right value", value),
        ),
        dense.Datalist([dense.Option(value=level) for level in levels], **{"id": "levels"}),
        note(
            [
                "The file has ",
                html.B(in_file or "no value"),
                f" here, and is never changed. Over all the cases: {extent(written)}.",
            ]
        ),
        note(recoded) if shown != text else None,
        captioned(
            "Reason",
            dbc.Input(value=reason, name="reason", maxlength=500, placeholder="For the report", **typing),
        ),
        html.Ul([_made(case, one) for one in own], className="clauses") if own else None,
    ]
    title, button = f"Correct {dataset.labels(rows)[0]}", dbc.Button("Correct the value", type="submit")
    return dialog(title, html.Div(body, className="building"), [button], **sends(CorrectCell, case=case))


def _made(case: int, correction: Correction) -> Node:
    name = correction.column.column
    undoing = sends(CorrectCell(case, name, correction.old)) | labelled(f"Take back the correction of {name}")
    return html.Li(
        [html.Span(str(correction)), dbc.Button("Take back", color="plain", type="button", **undoing)]
    )


def _likeliest_first(view: View, row: int) -> list[Column]:
    """The model's columns, from that in which the case lies farthest out, and then the others."""
    some = sampled_rows(np.arange(len(view.dataset)), 5000)

    def distance(column: Column) -> float:
        if column.dictionary is not None:
            return 0.0
        values = column.values[some]
        values = values[~np.isnan(values)]
        if np.isnan(column.values[row]) or not len(values) or not values.std():
            return 0.0
        return float(abs(column.values[row] - np.median(values)) / values.std())

    used = [view.dataset.columns[name] for name in view.spec.columns_used]
    ordered = dict.fromkeys([*sorted(used, key=distance, reverse=True), *view.dataset.columns.values()])
    return [column for column in ordered if not column.definition]
