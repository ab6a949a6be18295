"""The Studentized range, for thousands of pairs at once. SciPy's takes 7 ms for each."""

import math

import numpy as np
from scipy import special

from analysis.dataset import Floats

NORMAL = np.linspace(-9, 30, 521)
RANGES = np.linspace(0, 40, 801)  # Past the last, the chance is under 1e-170.


def tukey_p(t: Floats, means: int, df: float) -> Floats:
    """The chance that some pair among so many means has a t this far from 0.

    Both integrands are smooth and die away fast, so the trapezoid rule is exact to many digits.
    """
    from scipy.interpolate import CubicSpline

    # The chance that the range of Normal values is over w: one is the largest, and another is w below it.
    below = special.ndtr(NORMAL)
    with np.errstate(divide="ignore"):
        none_lower = (means - 1) * np.log1p(-special.ndtr(NORMAL - RANGES[:, None]) / below)
    density = np.exp(-(NORMAL**2) / 2) * below ** (means - 1)
    log_tail = CubicSpline(RANGES, np.log(-np.expm1(none_lower) @ (density / density.sum())))
    # Averaged over the logs of s/σ.
    logs, weights = np.zeros(1), np.ones(1)
    if math.isfinite(df):
        logs = np.linspace(-max(30 / df, 9 / math.sqrt(df)), min(7 / math.sqrt(df), 3), 400)
        weights = np.exp(df * (logs - np.expm1(2 * logs) / 2))
    ranges = math.sqrt(2) * np.abs(t)[:, None] * np.exp(logs)
    p: Floats = np.exp(log_tail(ranges.clip(max=RANGES[-1]))) @ (weights / weights.sum())
    return p.clip(max=1)


def tukey_quantile(confidence: float, means: int, df: float) -> float:
    """The multiple of a pair's standard error at which the intervals of all the pairs hold together."""
    # It lies between the t of one pair and Bonferroni's.
    ends = -special.stdtrit(df, (1 - confidence) / np.array([2, means * (means - 1)]))
    t = np.geomspace(ends[1] * 1.01, ends[0] * 0.99, 500)
    return float(np.interp(math.log(1 - confidence), np.log(tukey_p(t, means, df)), t))
