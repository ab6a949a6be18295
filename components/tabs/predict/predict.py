"""Predict: one typed case, and a table of uploaded ones."""

import math
from dataclasses import dataclass, replace
from urllib.parse import urlencode

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.pipeline.records import Predictions
from analysis.pipeline.result import Result
from analysis.prediction.extrapolation import range_text
from analysis.prediction.intervals import on_original_scale, weight_columns
from analysis.prediction.new_cases import Input, conformed, filled_inputs, inputs_of, typed_cases
from analysis.wording.formats import number
from analysis.wording.phrases import listed
from components.framework import Action, Children, Node, View, panel
from components.framework.cards import card, note, waiting
from components.framework.controls import captioned, icon
from components.framework.tables import fitted_name, html_table
from components.framework.wiring import labelled, sends
from components.tabs.predict.held import reset_button, typed_text, value_field
from components.upload import file_input
from figures.names import short_name
from reports.prediction_tables import figure_texts, interval_names, prediction_notes, predictions_table
from server.context import current_store
from server.predictions import TABLE_OPTION, VALUE_PREFIX
from workspace.storage.new_tables import new_table, release_new_table

MAX_SHOWN = 200
AT_ONCE_UP_TO = 100_000  # Rows of an uploaded table.


@dataclass(frozen=True)
class ForgetNewTable(Action):
    table: str

    def run(self, view: View) -> None:
        release_new_table(view.store, view.visit.person, self.table)


def predict_tab(view: View) -> Node:
    inputs, table_id = inputs_of(view.fit), view.visit.option(TABLE_OPTION, "")
    values = {name: new_case_text(view, own) for name, own in inputs.items()}
    fields = [_field(view, own) for own in inputs.values()]
    address = f"{view.address}/new-cases?{urlencode({'replaces': table_id})}"
    tools = [file_input([icon("upload"), "Upload a table"], address, **labelled("Upload a table"))]
    if table_id:
        forget = sends(ForgetNewTable(table_id), {TABLE_OPTION: None})
        tools.append(dbc.Button("Remove", color="plain", **forget))
    case = (
        html.Div(fields, className="new-case") if fields else note("With no predictors, every case is alike.")
    )
    typing = "Type its values; the prediction follows at once. They start at a middle value or the commonest."
    predicted = "The model's prediction for that case, and how far off it may be."
    each = "Predictions for each row of a file. They follow the model as you change it."
    cards = [
        card("A new case", case, typing, [reset_button(view)]),
        card("Prediction", panel(typed_prediction, view, values), predicted),
        card(
            "A table of new cases",
            panel(table_predictions, view, table_id),
            each,
            tools,
            "wide",
            to_report={},
        ),
    ]
    return html.Div(cards, className="cards predict")


def _may_be_missing(view: View, own: Input) -> bool:
    return not own.choices and own.name in filled_inputs(view.fit)


def new_case_text(view: View, own: Input) -> str:
    """Empty, for missing, where the field of a filled variable was emptied."""
    typed = view.visit.given(VALUE_PREFIX + own.name)
    emptied = typed is not None and not str(typed).strip()
    return "" if emptied and _may_be_missing(view, own) else typed_text(view, own)


def _field(view: View, own: Input) -> Node:
    name = fitted_name(own.name, short_name(own.name, 20, view.dataset.columns))
    caption = [name, " (weight)" if own.name in weight_columns(view.fit) else None]
    span = None if own.choices else note(f"Data: {range_text(own.column, own.low, own.high)}")
    field = value_field(view, own, "missing" if _may_be_missing(view, own) else "")
    return html.Div([captioned(caption, field), span], key=own.name)


def _download(view: View, query: dict[str, str]) -> Node:
    address = f"{view.address}/predictions.csv"
    href = f"{address}?{urlencode({'step': view.number} | query)}"
    return html.A([icon("download"), "Download CSV"], href=href, download="", className="btn btn-light")


def typed_prediction(view: View, values: dict[str, str]) -> Children:
    fit = view.fit
    own = fit.predict(typed_cases(fit, [values]))
    shown = on_original_scale(fit, own)
    subject = f"median {shown.scale}" if shown.median else shown.scale
    centre = html.B(figure_texts(shown, 0)[0])
    head = html.P([f"Predicted {subject} ", centre], className="predicted", role="status")
    notes = prediction_notes(fit, shown)
    if shown is not own:
        notes.append(f"On the model's scale, {own.scale} is predicted to be {number(own.fit[0], 5)}.")
    beyond = shown.extrapolation[0]
    warning = html.B("Extrapolation. "), f"{beyond} The intervals assume that the model still holds there."
    download = _download(view, {VALUE_PREFIX + name: text for name, text in values.items()})
    return [
        html.Div([head, download], className="apart"),
        html.P(warning, className="beyond", role="alert") if beyond else None,
        _intervals(fit, shown),
        note(shown.why[0], warning=True) if shown.why[0] else None,
        *map(note, notes),
    ]


def _intervals(fit: Result, shown: Predictions) -> Node:
    """Each in words and as a bar, on one scale."""
    texts = figure_texts(shown, 0)[1:]
    ends = np.array([shown.ci_low[0], shown.ci_high[0], shown.pi_low[0], shown.pi_high[0], shown.fit[0]])
    finite = ends[np.isfinite(ends)]
    span = float(np.ptp(finite)) if len(finite) else 0.0
    places = (100 * (ends - finite.min()) / span).clip(0, 100).tolist() if span else [math.nan] * 5
    centre = "median" if shown.median else "mean"
    subjects = f"The {centre} of all such cases", "One new case"
    both = not np.isnan(ends[[0, 2]]).any()  # A bar alone would only fill the width.
    parts = []
    for index, (subject, (_, name)) in enumerate(zip(subjects, interval_names(fit, shown), strict=False)):
        (low, high), (left, right) = texts[2 * index :][:2], places[2 * index :][:2]
        if np.isnan(ends[2 * index]):
            continue
        marks = [
            html.Span(style={"left": f"{left:.1f}%", "right": f"{100 - right:.1f}%"}),
            html.I(style={"left": f"{places[4]:.1f}%"}),
        ]
        words = [html.Span([subject, " ", html.Small(name)]), html.B(f"{low} to {high}")]
        bar = html.Div(marks, className="interval-bar") if span and both else None
        line = html.Div(words, className="apart")
        parts.append(html.Div([line, bar], className="interval", role="group", **labelled(name)))
    return html.Div(parts)


def table_predictions(view: View, table_id: str) -> Children:
    fit = view.fit
    if not table_id:
        names = list(inputs_of(fit))
        needed = listed(names, 12)
        columns = f" and the columns {needed}" if names else ""
        return html.P(f"Upload a CSV or Excel file with a row for each case{columns}.", className="hint")
    # Not `view.store`, which would have it predicted again at every request: an uploaded table never changes.
    name, table = new_table(current_store(), view.visit.person, table_id)
    new = conformed(fit, table)
    if len(new) > AT_ONCE_UP_TO and not view.visit.second_pass():
        return waiting(f"Predicting {len(new):,} rows")
    shown = on_original_scale(fit, fit.predict(new))
    withheld, beyond = int(np.isnan(shown.fit).sum()), int(shown.extrapolated.sum())
    counts = f"{len(new) - withheld:,} predicted"
    if beyond:
        counts += f" ({beyond:,} by extrapolation)"
    if withheld:
        counts += f", {withheld:,} withheld"
    summary = html.P([html.B(name), f": {counts}."])
    asked = {question.note for question in table.provenance.questions}  # Nothing here could answer them.
    labels = {table.label: table.columns[table.label]} if table.label else {}
    named = replace(new, columns=labels | new.columns)
    return [
        html.Div([summary, _download(view, {"table": table_id})], className="apart"),
        html_table(predictions_table(fit, named, shown, MAX_SHOWN)),
        *(note(text) for text in table.notes if text not in asked),
    ]
