"""A small set of cases whose removal changes a coefficient's sign or significance.

Cases are ranked by what deleting each alone would do (Broderick, Giordano and Meager 2020), and ranked
afresh after each exact refit (Kuschnig, Zens and Crespo Cuaresma 2021). The search is greedy: what it
finds is certain, but a smaller set may exist.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from analysis.dataset import Floats, Ints, largest
from analysis.engine.fit import Fit, inside, of_column
from analysis.influence.measures import direction_of, partial_residuals
from analysis.influence.without import fit_without
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from problems import Problem

Goal = Literal["sign", "significance"]
LARGEST_SHARE, MAX_REMOVED = 0.25, 10_000
# The refits of one search read about this many cells of the design, within these numbers of rounds.
CELLS, MIN_ROUNDS, MAX_ROUNDS = 20_000_000, 3, 50


@dataclass(frozen=True, eq=False)
class Overturn:
    rows: Ints  # The most telling first.
    coefficient: Coefficient  # From the exact refit without them.


def most_removed(fit: Result) -> int:
    return min(max(int(LARGEST_SHARE * len(fit.core)), 1), MAX_REMOVED, fit.model.df_residual - 1)


def is_significant(fit: Result, coefficient: Coefficient) -> bool:
    return coefficient.p is not None and coefficient.p < 1 - fit.spec.confidence


@of_column
def overturn(fit: Fit, column: int, goal: Goal) -> Overturn | None:
    """None where the search finds no set of up to `most_removed(fit)` cases."""
    direction_of(fit, column)
    row = fit.per_coefficient[column]
    if row.p is None:
        raise Problem(row.why_undefined, "So there is no conclusion to overturn.")
    key = overturn, column, goal
    if key not in fit.memo:
        fit.memo[key] = _search(fit, column, goal)
    found: Overturn | None = fit.memo[key]
    return found


def _search(fit: Fit, column: int, goal: Goal) -> Overturn | None:
    start = fit.per_coefficient[column]
    if goal == "sign" and not start.estimate:
        return None
    rounds = int(np.clip(CELLS // (len(fit.core) * fit.solution.rank), MIN_ROUNDS, MAX_ROUNDS))
    removed: Ints = np.empty(0, np.int64)
    current, at_once = fit, MAX_REMOVED
    for left in range(rounds, 0, -1):
        margin, gains = _margin_and_gains(current, column, goal, start)
        best = largest(gains, max(most_removed(fit) - len(removed), 0), above=0)
        total = np.cumsum(gains[best])
        # Among many cases the sum is a good forecast; among few, one removal can unmask another.
        if not len(best) or (len(best) > 10 * MAX_ROUNDS and 2 * total[-1] < margin):
            return None
        needed = int(np.searchsorted(total, margin)) + 1
        count = math.ceil(needed / (left // 2) if left > 1 else 1.5 * needed + 5)
        trial = np.concatenate([removed, best[: min(count, at_once)]])
        if (refit := _comparable_refit(fit, trial, column)) is None:
            if not (at_once := (len(trial) - len(removed)) // 2):
                return None
            continue
        current, removed, now = refit, trial, refit.per_coefficient[column]
        flipped = (now.estimate or 0.0) * (start.estimate or 0.0) < 0
        if flipped if goal == "sign" else is_significant(fit, now) != is_significant(fit, start):
            return Overturn(removed, now)
    return None


def _comparable_refit(fit: Fit, rows: Ints, column: int) -> Fit | None:
    """None where the coefficient would have no test, or another meaning because a level was emptied."""
    try:
        refit = inside(fit_without(fit, rows), compact=bool(fit.absorbed))
    except Problem:
        return None
    same = list(refit.encoding.columns) == list(fit.encoding.columns) and np.array_equal(
        refit.solution.kept, fit.solution.kept
    )
    same = same and refit.encoding.levels == fit.encoding.levels
    return refit if same and refit.per_coefficient[column].p is not None else None


def _margin_and_gains(fit: Fit, column: int, goal: Goal, start: Coefficient) -> tuple[float, Floats]:
    """How far the coefficient is from the goal, and how much nearer deleting each row would bring it."""
    spec, table, now, df = fit.spec, fit.per_case, fit.per_coefficient[column], fit.model.df_residual
    assert now.estimate is not None and now.se and start.estimate is not None
    variance = float(np.square(direction_of(fit, column)).sum())
    root_weights = fit.matrix.sample.root_weights(fit.core)
    x = partial_residuals(fit, column, fit.core)[0][fit.core] * root_weights * variance
    error, slack = fit.working_residuals(fit.core), 1 - table.leverage[fit.core]
    slack[slack == 0] = np.nan
    fall = x * error / slack  # Of the estimate.
    side, critical, toward = math.copysign(1, start.estimate), 0.0, 1.0
    if goal == "significance":
        tail = (1 - spec.confidence) / (2 if spec.alternative == "two-sided" else 1)
        side = {"greater": 1.0, "less": -1.0}.get(spec.alternative, side)
        critical, toward = -float(special.stdtrit(fit.df, tail)), 1.0 if is_significant(fit, start) else -1.0
    if spec.covariance.robust:
        squared = now.se**2 * (1 + 2 * x * x / variance) - fall**2  # To first order.
    elif fit.family.fixes_dispersion:
        squared = variance + x * x / slack
    else:
        squared = (fit.dispersion * df - error**2 / slack) / max(df - 1, 1) * (variance + x * x / slack)
    gains = np.full(len(fit.dataset), np.nan)
    gains[fit.core] = toward * (side * fall + critical * (np.sqrt(squared.clip(0)) - now.se))
    return toward * (side * now.estimate - critical * now.se), gains
