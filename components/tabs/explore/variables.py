"""What Explore can put on an axis, and which cases it shows."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from analysis.building.circularity import outcome_columns
from analysis.dataset import Column, Ints
from analysis.grammar.expression import Expression, Name, display_name
from analysis.grammar.variables import evaluate
from components.framework import View
from problems import Problem
from reports.model_tables import CASE_HEADINGS

UP, ACROSS = "explore.y", "explore.x"
CASE_NUMBER = "case"
FIGURES = {
    "fitted": "Fitted value",
    "residual": "Residual",
    "studentized": "Studentized residual",
    "standardized": "Internally Studentized",
    "leverage": "Leverage",
    "cook": CASE_HEADINGS["cook"].text,
    "dffits": CASE_HEADINGS["dffits"].text,
}


def key_of(variable: Expression) -> str:
    """As an option holds it."""
    return f"column {variable.column}" if isinstance(variable, Name) else f"variable {variable}"


def offered_variables(view: View) -> dict[str, str]:
    """Each one's key and its name: the columns, what the model makes of them, and its figures."""
    offered = {f"column {c.name}": c.name for c in view.dataset.columns.values() if c.kind != "text"}
    offered[CASE_NUMBER] = "Case number"
    with suppress(Problem):
        offered |= {key: display_name(own) for key, own in _built(view).items()}
        if view.fit:
            offered |= {f"figure {name}": f"Model: {text}" for name, text in FIGURES.items()}
    return offered


def _built(view: View) -> dict[str, Expression]:
    """Not a spline, which is several numbers."""
    variables = (own for own in (view.spec.response, *view.spec.predictors) if own)
    return {
        key_of(own): own
        for own in variables
        if not isinstance(own, Name)
        and ((column := evaluate(own, view.dataset)).is_one_number or column.kind == "category")
    }


def variable_named(view: View, key: str) -> Column:
    kind, _, name = key.partition(" ")
    if kind == "column":
        return view.dataset.column(name)
    if kind == "figure":
        values = getattr(view.fit.per_case, name)
        return Column(FIGURES[name], "number", np.where(np.isfinite(values), values, np.nan))
    if kind == "variable":
        variable = _built(view)[key]
        return replace(evaluate(variable, view.dataset), name=display_name(variable))
    return Column("Case number", "number", view.dataset.cases.astype(float))


def first_variables(view: View, offered: dict[str, str]) -> tuple[str, str]:
    """Up and across, until the user chooses: the model's first pair, or the first numbers that measure."""
    spec, columns = view.spec, view.dataset.columns.values()
    modelled = [key for own in spec.predictors if (key := key_of(own)) in offered]
    taken = {*outcome_columns(spec), view.dataset.label}
    numbers = sorted(
        islice((c for c in columns if c.kind == "number" and c.name not in taken), 30), key=_dullness
    )
    spare = [*(f"column {column.name}" for column in numbers), *offered]
    responses = (
        [key_of(spec.response), *(f"column {n}" for n in outcome_columns(spec))] if spec.response else []
    )
    up = next(key for key in [*responses, *spare] if key in offered)
    dates = [f"column {column.name}" for column in columns if column.kind == "date"]
    return up, next((key for key in [*modelled, *dates, *spare] if key != up), "")


def _dullness(column: Column) -> int:
    """A number that only rises probably counts the cases, and one with few values makes a poor plot."""
    some = column.values[:200]
    return 2 if (np.diff(some) > 0).all() else int(len(np.unique(some)) <= min(20, len(some) // 2))


def passing_rows(view: View) -> tuple[Ints, Ints]:
    """Of the rows that pass the filter, those that are not omitted, and those that are."""
    spec, dataset = view.spec, view.dataset
    passing = evaluate(spec.filter, dataset).values > 0 if spec.filter else np.ones(len(dataset), bool)
    omitted = np.sort(dataset.rows_of(spec.omitted))
    omitted = omitted[passing[omitted]]
    passing[omitted] = False
    return np.flatnonzero(passing), omitted
