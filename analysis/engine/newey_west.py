"""The sandwich for errors that are correlated with those just before them (Newey and West 1987)."""

import numpy as np

from analysis.dataset import Floats, Ints, Mask
from analysis.engine.fit import Fit
from analysis.passes import BLOCK_ROWS
from analysis.pipeline.result import Result, per_fit
from analysis.timeline import timeline_of


def in_order(fit: Result, kept: Mask) -> tuple[Ints, Ints]:
    """Some rows, by series and then by time; and for each, how many of them precede it in its series.

    As in R, the cases on either side of a gap count as neighbours.
    """
    timeline = timeline_of(fit.dataset)
    rows = timeline.rows[kept[timeline.rows]]
    series = timeline.series[rows]
    return rows, np.arange(len(rows)) - np.searchsorted(series, series)


@per_fit
def _sequence(fit: Result) -> tuple[Ints, Ints]:
    return in_order(fit, fit.sample.used)


def series_length(fit: Result) -> int:
    """Of the longest."""
    return int(_sequence(fit)[1].max()) + 1


def usual_lags(fit: Result) -> int:
    """The rule of thumb of Newey and West (1994)."""
    return int(4 * (series_length(fit) / 100) ** (2 / 9))


def newey_west_covariance(fit: Fit, lags: int) -> Floats:
    (rows, before), rank = _sequence(fit), fit.solution.rank
    meat, size = np.zeros((rank, rank)), max(BLOCK_ROWS, lags)
    for start in range(0, len(rows), size):
        reach = np.minimum(before[start : start + size], lags)
        some = rows[start - reach[0] : start + size]
        scores = fit.solution.directions(fit.matrix.block(some)) * fit.working_residuals(some)
        scores[:, np.isin(some, fit.indicated)] = 0.0
        # Bartlett's weights fall in a straight line, so two running sums weigh any number of lags.
        once = np.cumsum(scores, axis=1) - scores
        twice = np.cumsum(once, axis=1) - once
        now = slice(reach[0], None)
        then = np.arange(reach[0], len(some)) - reach
        past = lags * once[:, now] - (lags - reach) * once[:, then] - twice[:, now] + twice[:, then]
        meat += scores[:, now] @ (scores[:, now] + past * (2 / (lags + 1))).T
    return (meat + meat.T) / 2 * fit.model.n / fit.model.df_residual
