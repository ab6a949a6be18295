"""Cases in bins of like values. One yes or no says little, but a bin's share can be set against the fit."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.dataset import Floats, Ints
from analysis.diagnostics.residuals import Test, judged_rows
from analysis.engine.fit import Fit, analysis
from analysis.engine.glm import GlmFit
from analysis.pipeline.features import Feature
from analysis.pipeline.result import per_fit

MAX_BINS, DECILES = 40, 10


@dataclass(frozen=True, eq=False)
class Bins:
    """One entry for each bin that has cases. The means are weighted."""

    cases: Ints
    weights: Floats
    place: Floats  # The mean of what they were binned by.
    observed: Floats
    expected: Floats
    se: Floats  # Of the observed mean, if the model is right.

    @property
    def z(self) -> Floats:
        z: Floats = (self.observed - self.expected) / np.where(self.se > 0, self.se, np.nan)
        return z


@analysis(Feature.DEVIANCE)
def binned(fit: Fit, values: Floats, count: int | None = None, each: bool = False) -> Bins:
    """By the quantiles of `values`, which has an entry for each row. Equal values share a bin.

    Without a `count` it is about the root of the number of cases. Values have a bin `each` if they are few.
    """
    assert isinstance(fit, GlmFit)
    rows = judged_rows(fit)
    rows = rows[np.isfinite(values[rows])]
    own = values[rows]
    if not len(rows):
        return Bins(rows, *np.empty((5, 0)))
    some = own[:: len(own) // 50_000 + 1]
    rounding = 1e-10 * float(np.ptp(some))  # Cases with the same predictors may differ by this.
    edges = np.unique(own if each else some)
    wanted = count or int(np.clip(np.sqrt(len(rows)), 2, MAX_BINS))
    if not each and (count or np.count_nonzero(np.diff(edges) > rounding) >= wanted):
        edges = np.quantile(some, np.arange(1, wanted) / wanted)
    bins = np.searchsorted(edges + rounding, own)
    weights = np.broadcast_to(fit.sample.root_weights(rows) ** 2, len(rows))
    filled = np.flatnonzero(cases := np.bincount(bins))
    total = np.bincount(bins, weights)[filled].astype(float)
    place, observed, expected, variance = (
        np.bincount(bins, weights * part)[filled] / total
        for part in (own, fit.sample.response[rows], *fit.family.moments(fit.linear[rows]))
    )
    return Bins(cases[filled], total, place, observed, expected, np.sqrt(fit.dispersion * variance / total))


@analysis(Feature.DEVIANCE)
@per_fit
def bins_by_prediction(fit: Fit) -> Bins:
    """Their `place` is on the scale of the linear predictor."""
    return binned(fit, linear_predictor(fit))


@analysis(Feature.PROBABILITIES)
@per_fit
def calibration(fit: Fit) -> Bins:
    return binned(fit, fit.per_case.fitted, DECILES)


@analysis(Feature.PROBABILITIES)
def hosmer_lemeshow(fit: Fit) -> Test | None:
    """None unless the cases are single, independent trials, with more kinds of them than coefficients."""
    bins = calibration(fit)
    plain = fit.sample.yes_or_no and not fit.spec.weights and not fit.spec.covariance.robust
    if not (plain and fit.family.fixes_dispersion) or len(bins.cases) < DECILES:
        return None
    squares = bins.cases * (bins.observed - bins.expected) ** 2 / (bins.expected * (1 - bins.expected))
    statistic, df = float(squares.sum()), len(bins.cases) - 2
    return Test(statistic, df, float(special.chdtrc(df, statistic))) if np.isfinite(statistic) else None


@analysis(Feature.DEVIANCE)
@per_fit
def linear_predictor(fit: Fit) -> Floats:
    """For each row, with any offset. A flagged or omitted case has the one that the others give it."""
    assert isinstance(fit, GlmFit)
    marked = np.union1d(fit.indicated, fit.sample.omitted)
    if not len(marked) and not len(fit.separated):
        return fit.linear
    linear = fit.linear.copy()
    linear[marked], linear[fit.separated] = fit.linear_predictions(marked), np.nan
    return linear
