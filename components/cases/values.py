"""What the case table and a case's card both say of a case."""

from contextlib import suppress

import numpy as np

from analysis.dataset import Column, Floats, Ints
from analysis.wording.formats import number
from components.framework import View
from problems import Problem
from reports.model_tables import CASE_HEADINGS
from reports.table import Heading

FIGURE_HEADINGS = CASE_HEADINGS | {
    "standardized": Heading(
        "Standardized", "Internally Studentized: the residual in standard errors, judged by the whole fit."
    )
}


def value_texts(column: Column, rows: Ints) -> list[str]:
    texts = column.shown(rows)
    if column.kind == "number":
        return [number(float(text), 7) if len(text) > 10 else text for text in texts]
    return texts


def case_figures(view: View) -> dict[str, Floats]:
    """An omitted case shows its predicted value and prediction error."""
    with suppress(Problem):
        table, omitted = view.fit.per_case, view.fit.sample.omitted
        figures: dict[str, Floats] = {name: getattr(table, name) for name in FIGURE_HEADINGS}
        if len(omitted):
            errors = view.fit.prediction_errors(omitted)
            for name, values in (("fitted", errors.predicted), ("residual", errors.error)):
                figures[name] = figures[name].copy()
                figures[name][omitted] = values
        return figures
    return {}


def statuses_of(view: View, rows: Ints) -> list[str]:
    reasons, cases = view.spec.reasons_for(view.dataset.cases[rows]), view.dataset.cases[rows].tolist()
    statuses = np.full(len(rows), "", object)
    with suppress(Problem):
        for loss in view.fit.sample.losses:
            nearest = loss.rows[np.searchsorted(loss.rows, rows).clip(max=len(loss.rows) - 1)]
            statuses[nearest == rows] = loss.cause
        statuses[np.isin(rows, view.fit.sample.flagged)] = "flagged"
    pairs = zip(statuses, cases, strict=True)
    return [f"{status}: {reasons[case]}" if case in reasons else status for status, case in pairs]
