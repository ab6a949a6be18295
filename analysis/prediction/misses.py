"""How far a model's predictions typically miss, in the response's own units."""

from dataclasses import dataclass

import numpy as np

from analysis.building.reexpression import reexpression_of
from analysis.comparing.comparison import errors_when_left_out, root_mean_square
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result


@dataclass(frozen=True)
class Misses:
    """Unweighted, and without the flagged cases."""

    scale: str
    cases: int
    left_out: bool  # Each case is predicted from the others. Otherwise these are the residuals.
    median: float
    ninetieth: float  # Percentile.
    root_mean_square: float
    median_share: float | None  # Of the observed value, where that is always positive.


def misses_of(fit: Result) -> Misses | None:
    """None where no case can be predicted."""
    rows, left_out = fit.core, fit.supports(Feature.SUMS_OF_SQUARES)
    actual, predicted, scale = fit.sample.response[rows], fit.per_case.fitted[rows], fit.scale
    if left_out:
        predicted = actual - errors_when_left_out(fit, rows)
    if (way := reexpression_of(fit)) and way.links:
        actual, predicted = fit.dataset.columns[way.column].values[rows], way.inverse(predicted)
        scale = way.column
    known = np.isfinite(predicted)
    if not known.any():
        return None
    actual, sizes = actual[known], np.abs(actual - predicted)[known]
    median, ninetieth = np.quantile(sizes, [0.5, 0.9]).tolist()
    share = float(np.median(sizes / actual)) if actual.min() > 0 else None
    return Misses(scale, len(sizes), left_out, median, ninetieth, root_mean_square(sizes), share)
