"""Whether models rest on the same values, since each step prepares the data in its own way."""

from collections.abc import Sequence

import numpy as np

from analysis.building.reexpression import reexpression_of
from analysis.dataset import Dataset, Floats, Ints
from analysis.grammar.expression import columns_in, display_name
from analysis.grammar.variables import evaluate, inputs_in, looks_back
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from analysis.preparation.names import named_like
from analysis.preparation.prepared import prepared

OTHER_VALUES = "The response was corrected or prepared differently, so this figure cannot be compared."


def named_alike(fits: Sequence[Result]) -> list[Result]:
    """Under the last one's names for the columns."""
    specs = [named_like(fit.spec, fits[-1].spec) for fit in fits]
    return [
        fit if spec is fit.spec else fit_model(fit.dataset, spec, fit.sample.used)
        for fit, spec in zip(fits, specs, strict=True)
    ]


def same_outcomes(fits: Sequence[Result]) -> bool:
    """Of fits to the same cases, whose responses are one expression or re-express one column."""

    def outcome(fit: Result) -> Floats:
        way = reexpression_of(fit) if mixed else None
        return (fit.dataset.columns[way.column].values if way else fit.sample.response)[fit.sample.rows]

    mixed = len({fit.spec.response for fit in fits}) > 1
    others = [fit for fit in fits if fit.dataset is not fits[0].dataset]
    return all(np.array_equal(outcome(fit), outcome(fits[0])) for fit in others)


def why_other_data(first: Result, second: Result) -> str:
    """Of two fits to the same cases. Empty where they have the same data too."""
    if first.dataset is second.dataset:
        return ""
    used = {*first.spec.columns_used, *second.spec.columns_used}
    ours, theirs = (
        {(own.column, own.case, own.new) for own in fit.spec.corrections if own.column.column in used}
        for fit in (first, second)
    )
    if ours != theirs:
        return "Their data differ by a correction, so there is no test."
    rows = first.sample.rows
    weighted_alike = np.array_equal(first.sample.root_weights(rows), second.sample.root_weights(rows))
    if not (weighted_alike and same_outcomes([first, second])):
        return "The response or the weights were prepared differently, so there is no test."
    return ""


def held_out(fit: Result, whole: Dataset, rows: Ints) -> Dataset:
    """Some rows of the whole as new cases: corrected and recoded as the fit's were, and with their lags.

    Named variables are left for the prediction to work out, from what the fit's own cases taught.
    """
    ready, wanted = prepared(whole, fit.spec), fit.spec.columns_used
    columns = {name: ready.columns[name] for name in wanted if not ready.columns[name].definition}
    cases = Dataset(columns, ready.cases)
    used = (part for part in fit.spec.expressions if set(columns_in(part)) <= set(wanted))
    lags = {display_name(own): own for part in used for own in inputs_in(part) if looks_back(own)}
    earlier = {name: evaluate(lag, cases, fit.dataset) for name, lag in lags.items()}
    return Dataset(columns | earlier, ready.cases).take(rows)
