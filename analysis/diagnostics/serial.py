"""Residuals in order: their autocorrelations, and the Durbin-Watson and Breusch-Godfrey tests.

They follow the model's time, and never pair cases of different series.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from analysis.dataset import Column, Floats, Ints
from analysis.diagnostics.residuals import Test, judged_rows
from analysis.engine.fit import Fit, analysis
from analysis.engine.level_errors import hidden_squares, levels_of
from analysis.engine.newey_west import in_order
from analysis.passes import BLOCK_ROWS, watched
from analysis.pipeline.features import Feature
from analysis.pipeline.result import per_fit
from analysis.timeline import timeline_of

SEASONS = {"quarter": 4, "month": 12, "week": 52, "day": 7, "hour": 24}  # Periods in the usual cycle.
MAX_LAGS_SHOWN = 60
NOTABLE_CORRELATION = 0.3


@dataclass(frozen=True, eq=False)
class Series:
    rows: Ints
    before: Ints  # How many of the rows precede each in its series.
    residuals: Floats  # With the roots of their weights; in another family, Pearson's.
    unplaced: int  # Cases with no value to order them by.
    tied: bool  # Some cases share a value, and stand in case order.

    def correlation(self, lag: int) -> float:
        """About zero, which is the residuals' mean under the model."""
        later = self.residuals[lag:]
        if self.before[-1] < len(self.rows) - 1:  # There are several series.
            later = np.where(self.before[lag:] >= lag, later, 0.0)
        return float(later @ self.residuals[:-lag] / (self.residuals @ self.residuals))


@dataclass(frozen=True)
class DurbinWatson:
    statistic: float
    p: float | None  # Two-sided. None where some cases have no place in the order.


@dataclass(frozen=True, eq=False)
class Autocorrelations:
    values: Floats  # From lag 1.
    bound: float  # With independent errors, each stays within it at the model's confidence level.


@analysis(compact=True)
def residual_series(fit: Fit, by: Column | None = None) -> Series | None:
    """In the model's order, or in that of a column. None where too few cases can be put in order."""
    rows, tied = judged_rows(fit), False
    if by is None:
        rows, before = in_order(fit, fit.per_case.leverage < 1)
    else:
        rows = rows[~np.isnan(by.values[rows])]
        rows = rows[np.argsort(by.values[rows], kind="stable")]
        before, tied = np.arange(len(rows)), bool((np.diff(by.values[rows]) == 0).any())
    residuals = fit.working_residuals(rows)
    if np.count_nonzero(before) < 2 or not residuals.any():
        return None
    return Series(rows, before, residuals, len(judged_rows(fit)) - len(rows), tied)


@analysis(compact=True)
@per_fit
def autocorrelations(fit: Fit) -> Autocorrelations | None:
    """As many as R's acf gives, or enough to show a season twice."""
    if (series := residual_series(fit)) is None:
        return None
    count, longest = len(series.rows), int(series.before.max()) + 1
    season = SEASONS.get(timeline_of(fit.dataset).period.name, 0)
    lags = min(max(int(10 * math.log10(longest)), 2 * season), MAX_LAGS_SHOWN, longest - 1)
    bound = float(special.ndtri((1 + fit.spec.confidence) / 2)) / math.sqrt(count)
    return Autocorrelations(np.array([series.correlation(lag) for lag in range(1, lags + 1)]), bound)


@analysis(compact=True)
def lasting_correlation(fit: Fit, lag: int) -> float | None:
    """The residuals' autocorrelation at a lag, if it is both large and beyond chance."""
    if (key := (lasting_correlation, lag)) not in fit.memo:
        series = None if fit.model.why_untestable else residual_series(fit)
        fit.memo[key] = series.correlation(lag) if series and lag <= series.before.max() else 0.0
    found: float = fit.memo[key]
    return found if found > max(NOTABLE_CORRELATION, 2 / math.sqrt(fit.model.n)) else None


@analysis(Feature.NORMAL_ERRORS, compact=True)
def breusch_godfrey(fit: Fit, series: Series) -> Test | None:
    """Of first order, as n R² (Breusch 1978, Godfrey 1978). It allows for a lagged response."""
    if series.unplaced:
        return None
    residuals = series.residuals
    earlier = np.zeros(len(fit.dataset))
    earlier[series.rows[1:]] = np.where(series.before[1:] > 0, residuals[:-1], 0.0)
    fitted = np.zeros(fit.solution.rank)
    for rows, block in fit.matrix.blocks(fit.core):
        fitted += block[fit.solution.kept] @ earlier[rows] @ fit.solution.inverse
    left = float(earlier @ earlier - fitted @ fitted) - hidden_squares(fit, earlier[fit.core])
    if left <= 1e-10 * fit.model.rss:
        return None
    statistic = len(residuals) * float(earlier[series.rows] @ residuals) ** 2 / (left * fit.model.rss)
    return Test(statistic, 1, float(special.chdtrc(1, statistic)))


@analysis(Feature.NORMAL_ERRORS, compact=True)
def durbin_watson(fit: Fit, series: Series) -> DurbinWatson:
    """For several series, that of Bhargava, Franzini and Narendranathan (1982)."""
    steps = np.diff(series.residuals)[series.before[1:] > 0]
    statistic = float(steps @ steps / (series.residuals @ series.residuals))
    return DurbinWatson(statistic, None if series.unplaced else _p_value(statistic, *moments(fit, series)))


def moments(fit: Fit, series: Series) -> tuple[float, float]:
    """The exact mean and variance for independent Normal errors (Durbin and Watson 1971)."""
    rows, joined, df = series.rows, series.before[1:] > 0, fit.model.df_residual
    # With D the differences of the orthonormal design: D'D, and the products of neighbouring rows of D.
    products, neighbours = np.zeros((fit.solution.rank,) * 2), 0.0
    # An absorbed category's levels are further columns of D, which are sparse.
    levels = levels_of(fit) if fit.absorbed else None
    among = levels.among(fit, rows) if levels else sparse.csr_array((len(rows), 0))
    among = sparse.diags_array(joined * 1.0) @ (among[1:] - among[:-1])
    crossed, own = np.zeros((among.shape[1], fit.solution.rank)), among.T @ among
    neighbours += among[1:].multiply(among[:-1]).sum()
    for start in watched(range(0, len(rows) - 1, BLOCK_ROWS)):
        some = rows[start : start + BLOCK_ROWS + 2]
        steps = np.diff(
            levels.within(fit, some) if levels else fit.solution.directions(fit.matrix.block(some))
        )
        steps *= joined[start : start + BLOCK_ROWS + 1]
        neighbours += float(np.einsum("ij,ij->", steps[:, 1:], steps[:, :-1]))
        products += steps[:, :BLOCK_ROWS] @ steps[:, :BLOCK_ROWS].T
        if levels and (part := among[start : start + BLOCK_ROWS]).nnz:
            crossed += part.T @ steps[:, :BLOCK_ROWS].T
    trace = products.trace() + own.diagonal().sum()
    squares = (products**2).sum() + 2 * (crossed**2).sum() + own.power(2).sum()
    count, adjacent = np.count_nonzero(joined), np.count_nonzero(series.before > 1)
    first = 2 * count - trace
    second = 4 * count + 2 * adjacent - 4 * (trace - neighbours) + squares
    return float(first / df), float(2 * (second - first**2 / df) / (df * (df + 2)))


def _p_value(statistic: float, mean: float, variance: float) -> float | None:
    """From the beta distribution on 0 to 4 that has those moments."""
    if variance < 1e-12:
        return None
    size = mean * (4 - mean) / variance - 1
    a, b = size * mean / 4, size * (1 - mean / 4)
    return 2 * float(min(special.betainc(a, b, statistic / 4), special.betainc(b, a, 1 - statistic / 4)))
