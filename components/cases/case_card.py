"""The card of one case: what the model makes of it, and where its values are unusual."""

import math
from contextlib import suppress

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.dataset import Column, Floats, Ints, sampled_rows
from analysis.describing.descriptives import summary_of
from analysis.describing.standing import Standing, standing_of
from analysis.influence.measures import dfbetas
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed, number, percent, signed
from analysis.wording.phrases import counted, listed
from components.cases.selection import SelectCases
from components.cases.values import case_figures, statuses_of, value_texts
from components.framework import Node, View, dense
from components.framework.cards import dialog, explained, note
from components.framework.tables import fitted_names, scrolling_table
from components.framework.wiring import Attributes, opens, sends
from problems import Problem
from reports.model_tables import CASE_HEADINGS

CASE = "case.number"
MAX_LISTED, MAX_COEFFICIENTS, SAMPLED = 100, 60, 10_000
RANKED = ("studentized", "leverage", "cook")
KEY = "The line is the range of all the cases, the box their middle half, and the dot this case."


def opens_card(case: int) -> Attributes:
    return opens("case", **{CASE: case})


def card_button(view: View) -> Node:
    if len(view.selected) != 1:
        return None
    title = "See all its values, and where it is unusual."
    return dbc.Button("Details", color="light", title=title, **opens_card(view.selected_cases[0]))


def case_dialog(view: View) -> Node:
    dataset, case = view.dataset, view.visit.option(CASE, 0)
    if not len(rows := dataset.rows_of([case])):
        raise Problem("That case is not in the data.", "It may have been held out.")
    row, (label,), (status,) = int(rows[0]), dataset.labels(rows), statuses_of(view, rows)
    body = [
        html.P(f"Status: {status}.") if status else None,
        *_in_the_model(view, rows),
        *_values(view, rows),
    ]
    chosen = row in view.selected and len(view.selected) == 1
    buttons = [] if chosen else [dbc.Button("Select it", color="light", **sends(SelectCases((case,))))]
    title = label if label == f"Case {case}" else f"{label} (case {case})"
    return dialog(title, html.Div(body, className="case-card"), buttons, "lg")


def _in_the_model(view: View, rows: Ints) -> list[Node]:
    figures, row = case_figures(view), int(rows[0])
    if not figures or np.isnan(figures["fitted"][row]):
        return []

    def tile(name: str, values: Floats) -> Node:
        heading, place = CASE_HEADINGS[name], _place(values, row) if name in RANKED else ""
        parts = [dense.Span(explained(heading.text, heading.explanation)), dense.B(number(values[row], 3))]
        return dense.Div([*parts, dense.Small(place)])

    tiles = [tile(name, figures[name]) for name in ("fitted", "residual", *RANKED)]
    return [dense.Div(tiles, className="tiles"), _moves(view.fit, rows)]


def _place(values: Floats, row: int) -> str:
    """By size, whatever the sign."""
    if np.isnan(values[row]):
        return ""
    larger = np.count_nonzero(np.abs(values) > abs(values[row]) * (1 + 1e-9))
    return f"rank {larger + 1:,} of {np.count_nonzero(~np.isnan(values)):,}"


def _moves(fit: Result, rows: Ints) -> Node:
    if len(fit.estimated) > MAX_COEFFICIENTS or np.isnan(fit.per_case.studentized[rows[0]]):
        return None
    moves = {}
    for column in fit.estimated[fit.spec.intercept :]:
        with suppress(Problem):
            moves[fit.per_coefficient[column].name] = float(dfbetas(fit, column, rows)[rows[0]])
    largest = sorted(
        (name for name in moves if abs(moves[name]) >= 0.005), key=lambda name: -abs(moves[name])
    )
    words = listed([f"{name} by {signed(fixed(moves[name]))}" for name in largest[:3]])
    return note(f"In standard errors (DFBETAS), it moves {words}.") if words else None


def _values(view: View, rows: Ints) -> list[Node]:
    """The unusual values, then the model's columns, then the others from the most unusual."""
    dataset, modelled = view.dataset, view.spec.columns_used
    columns = [own for own in dataset.columns.values() if own.name != dataset.label]
    standings = {own.name: standing_of(own, int(rows[0])) for own in columns}

    def order(column: Column) -> tuple[bool, bool, float]:
        own = standings[column.name]
        return not (own and own.unusual), column.name not in modelled, own.tail if own else math.inf

    shown, sample = sorted(columns, key=order)[:MAX_LISTED], sampled_rows(np.arange(len(dataset)), SAMPLED)
    lines = []
    for column, name in zip(shown, fitted_names([own.title for own in shown], 30), strict=True):
        own, (text,) = standings[column.name], value_texts(column, rows)
        cells = [
            dense.Td(name, className="words strong" if column.name in modelled else "words"),
            dense.Td(text or "missing", className="words" if text else "words muted"),
            dense.Td(_strip(column, own, int(rows[0]), sample) if own else None),
            dense.Td(_remark(own) if own else "", className="words remark"),
        ]
        lines.append(dense.Tr(cells, className="unusual" if own and own.unusual else ""))
    headings = [dense.Th(name, scope="col") for name in ("Column", "Value", "Where it lies", "Standing")]
    unusual = sum(1 for own in standings.values() if own and own.unusual)
    summary = f"Unusual in {unusual:,} of {counted(len(columns), 'column')}, marked in red."
    remarks = [
        summary if unusual else "No value is unusual on its own.",
        "The model's columns are in bold." if modelled else "",
        KEY,
    ]
    if len(columns) > len(shown):
        remarks.append(f"The other {len(columns) - len(shown):,} are less unusual, and in the case table.")
    return [scrolling_table("Values of the case", headings, lines), note(" ".join(filter(None, remarks)))]


def _remark(own: Standing) -> str:
    if own.alike == own.n:
        return "the same for all"
    if own.levels:
        return f"{own.alike:,} of {own.n:,} cases"
    side, end, nearer = (
        ("top", "highest", own.above) if own.above < own.below else ("bottom", "lowest", own.below)
    )
    if not nearer:
        return f"the {end}" + (f", with {counted(own.alike - 1, 'other')}" if own.alike > 1 else "")
    if nearer < 10:
        return f"only {nearer} {'higher' if side == 'top' else 'lower'}"
    return f"{side} {math.ceil(100 * own.tail)}%" if own.tail <= 0.25 else ""


def _strip(column: Column, own: Standing, row: int, sample: Ints) -> Node:
    """A level's share of the cases, or a number's place among them."""
    if own.levels:
        share = percent(own.alike / own.n)
        bar = dense.I(className="share", style={"width": f"{100 * own.alike / own.n:.1f}%"})
        return dense.Div(bar, className="strip", role="img", **{"aria-label": f"{share} have this level"})
    some = summary_of(column, np.append(sample, row))
    low, high = float(np.fmin.reduce(column.values)), float(np.fmax.reduce(column.values))
    first, third, at = (
        100 * ((value or 0) - low) / (high - low) if high > low else 50
        for value in (some.q1, some.q3, float(column.values[row]))
    )
    box = dense.I(className="box", style={"left": f"{first:.1f}%", "width": f"{third - first:.1f}%"})
    dot = dense.I(className="dot", style={"left": f"{at:.1f}%"})
    words = f"{own.below:,} lower, {own.above:,} higher"
    return dense.Div([box, dot], className="strip", role="img", **{"aria-label": words})
