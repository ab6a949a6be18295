"""Cases in bins of like values. One yes or no says little, but a bin's share can be set against the fit."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.dataset import Floats, Ints
from analysis.diagnostics.residuals import Test
from analysis.engine.fit import Fit, analysis
from analysis.engine.glm import GlmFit
from analysis.passes import each, pieces
from analysis.pipeline.features import Feature
from analysis.pipeline.result import per_fit

MAX_BINS, FEW_BINS, DECILES = 40, 14, 10


@dataclass(frozen=True, eq=False)
class Bins:
    """One entry for each bin that has cases. The means are weighted."""

    cases: Ints
    place: Floats  # The mean of what they were binned by.
    observed: Floats
    expected: Floats
    se: Floats  # Of the observed mean, if the model is right.

    @property
    def z(self) -> Floats:
        z: Floats = (self.observed - self.expected) / np.where(self.se > 0, self.se, np.nan)
        return z


@analysis(Feature.DEVIANCE)
def binned(fit: Fit, values: Floats, most: int = MAX_BINS, count: int = 0) -> Bins:
    """By the quantiles of `values`, which has an entry for each row. Equal values share a bin.

    Without a `count` it is about the root of the number of cases. Few distinct values have a bin each, as
    do any number of them where `most` is 0.
    """
    known = (fit.per_case.leverage < 1) & np.isfinite(values)
    rows = slice(None) if known.all() else np.flatnonzero(known)
    own = values[rows]
    if not len(own):
        return Bins(np.empty(0, np.intp), *np.empty((4, 0)))
    some = own[:: len(own) // 20_000 + 1]
    rounding = 1e-10 * float(np.ptp(some))  # Cases with the same predictors may differ by this.
    edges = np.unique(some if most else own)
    wanted = count or int(np.clip(np.sqrt(len(own)), 2, most or 2))
    if most and (count or np.count_nonzero(np.diff(edges) > rounding) >= wanted):
        edges = np.quantile(some, np.arange(1, wanted) / wanted)
    found = each(lambda some: np.searchsorted(edges + rounding, own[some]), pieces(len(own), 1))
    bins = np.concatenate(list(found))
    filled, weights = np.flatnonzero(cases := np.bincount(bins)), fit.sample.weights_of(rows)
    total = (cases if weights is None else np.bincount(bins, weights))[filled]
    place, observed, expected = (
        np.bincount(bins, part[rows] if weights is None else weights * part[rows])[filled] / total
        for part in (values, fit.sample.response, fit.per_case.fitted)
    )
    variance = np.bincount(bins, fit.matrix.sample.weights_of(rows))[filled]  # The working weights' sum.
    return Bins(cases[filled], place, observed, expected, np.sqrt(fit.dispersion * variance) / total)


@analysis(Feature.DEVIANCE)
@per_fit
def bins_by_prediction(fit: Fit) -> Bins:
    """Few enough to draw over the cases. Their `place` is on the scale of the linear predictor."""
    return binned(fit, linear_predictor(fit), FEW_BINS)


@analysis(Feature.PROBABILITIES)
@per_fit
def calibration(fit: Fit) -> Bins:
    return binned(fit, fit.per_case.fitted, count=DECILES)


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
