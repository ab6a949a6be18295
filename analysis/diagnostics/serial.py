"""The Durbin-Watson test of residuals in order."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.dataset import Column, Ints
from analysis.diagnostics.residuals import judged_rows, weighted_residuals
from analysis.engine.fit import Fit, analysis
from analysis.engine.r_factor import BLOCK_ROWS
from analysis.pipeline.features import Feature


@dataclass(frozen=True)
class DurbinWatson:
    statistic: float
    lag_correlation: float
    p: float | None  # Two-sided. None where some cases have no place in the order.
    unplaced: int  # Cases with no value to order them by.
    tied: bool  # Some cases share a value, and stand in case order.


@analysis(Feature.NORMAL_ERRORS)
def durbin_watson(fit: Fit, by: Column | None = None) -> DurbinWatson | None:
    """In case order, or in the order of a column. None where too few cases can be ordered."""
    rows = judged = judged_rows(fit)
    tied = False
    if by is not None:
        rows = rows[~np.isnan(by.values[rows])]
        rows = rows[np.argsort(by.values[rows], kind="stable")]
        tied = bool((np.diff(by.values[rows]) == 0).any())
    residuals = weighted_residuals(fit)[rows]
    if len(rows) < 3 or not (total := float(residuals @ residuals)):
        return None
    steps = np.diff(residuals)
    statistic, unplaced = float(steps @ steps) / total, len(judged) - len(rows)
    p = None if unplaced else _p_value(statistic, *moments(fit, rows))
    return DurbinWatson(statistic, float(residuals[1:] @ residuals[:-1]) / total, p, unplaced, tied)


def moments(fit: Fit, rows: Ints) -> tuple[float, float]:
    """The exact mean and variance for independent Normal errors (Durbin and Watson 1971)."""
    count, rank, df = len(rows), fit.solution.rank, fit.model.df_residual
    # With D the differences of the orthonormal design: D'D, and the products of neighbouring rows of D.
    products, neighbours = np.zeros((rank, rank)), 0.0
    for start in range(0, count - 1, BLOCK_ROWS):
        steps = np.diff(fit.solution.directions(fit.matrix.block(rows[start : start + BLOCK_ROWS + 2])))
        neighbours += float(np.einsum("ij,ij->", steps[:, 1:], steps[:, :-1]))
        products += steps[:, :BLOCK_ROWS] @ steps[:, :BLOCK_ROWS].T
    first = 2 * (count - 1) - products.trace()
    second = 2 * (3 * count - 4) - 4 * (products.trace() - neighbours) + (products**2).sum()
    return float(first / df), float(2 * (second - first**2 / df) / (df * (df + 2)))


def _p_value(statistic: float, mean: float, variance: float) -> float | None:
    """From the beta distribution on 0 to 4 that has those moments."""
    if variance < 1e-12:
        return None
    size = mean * (4 - mean) / variance - 1
    a, b = size * mean / 4, size * (1 - mean / 4)
    return 2 * float(min(special.betainc(a, b, statistic / 4), special.betainc(b, a, 1 - statistic / 4)))
