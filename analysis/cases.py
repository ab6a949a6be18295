"""The table of cases: fitted values, residuals, leverage and the deletion statistics."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from analysis.dataset import Floats, Ints
from analysis.fit import Fit, per_fit

# Closer to 1 than this, the fit is forced through the case and 1 - leverage is rounding error.
LEVERAGE_TOLERANCE = 1e-10


@dataclass(frozen=True, eq=False)
class CaseTable:
    """One entry for each row of the dataset; NaN where a case is not in the fit or a figure is undefined."""

    rank: int
    fitted: Floats
    residual: Floats
    leverage: Floats
    standardized: Floats  # Internally Studentized.
    studentized: Floats  # Externally Studentized.

    @cached_property
    def _odds(self) -> Floats:
        return self.leverage / np.where(self.leverage < 1, 1 - self.leverage, np.nan)

    @cached_property
    def cook(self) -> Floats:
        # Cook (1977), Technometrics 19(1).
        return self.standardized**2 * self._odds / (self.rank or np.nan)

    @cached_property
    def dffits(self) -> Floats:
        dffits: Floats = self.studentized * np.sqrt(self._odds)
        return dffits


@dataclass(frozen=True, eq=False)
class PredictionErrors:
    """How well the fit predicts cases that it does not rest on; NaN where it cannot."""

    predicted: Floats
    error: Floats
    se: Floats  # Classical. Error over this is the Studentized residual that the case would have.


@per_fit
def case_table(fit: Fit) -> CaseTable:
    sample, solution, model = fit.sample, fit.solution, fit.model
    residual, leverage = np.full((2, len(fit.dataset)), np.nan)
    combination = np.zeros(len(fit.matrix.centre))
    combination[solution.kept], combination[-1] = -solution.slopes, 1.0
    for rows, block in fit.matrix.blocks(fit.core):
        residual[rows] = combination @ block if model.rss else 0.0
        directions = solution.directions(block)
        leverage[rows] = np.einsum("ij,ij->j", directions, directions)
    leverage[fit.indicated] = 1.0
    forced = np.flatnonzero(leverage > 1 - LEVERAGE_TOLERANCE)
    leverage[forced], residual[forced] = 1.0, 0.0

    # So far the residuals carry the root of their weights, as the Studentized ones need.
    standardized = 1 - leverage
    standardized[forced] = np.nan
    standardized *= model.rss / model.df_residual if model.rss else np.nan
    np.divide(residual, np.sqrt(standardized, out=standardized), out=standardized)
    if sample.weights is not None:
        residual[sample.rows] /= sample.root_weights(sample.rows)
    studentized = _studentized(fit, standardized)
    return CaseTable(model.rank, sample.response - residual, residual, leverage, standardized, studentized)


def _studentized(fit: Fit, standardized: Floats) -> Floats:
    df = fit.model.df_residual
    if df < 2:
        return np.full(len(standardized), np.nan)
    # The residual variance without each case, as a share of that with it.
    share = np.square(standardized)
    np.subtract(df, share, out=share)
    share /= df - 1
    # Where one case holds nearly all the error the subtraction has no digits left, so refit without it.
    noise = 4 * fit.solution.noise / math.sqrt(fit.model.rss or 1.0)
    for row in np.flatnonzero(share < max(1e-6, min(noise, 1e-2))):
        rss = fit.matrix.factor(fit.core[fit.core != row]).solve().rss
        share[row] = (rss / (df - 1)) / (fit.model.rss / df) if rss else np.nan
    studentized: Floats = np.divide(standardized, np.sqrt(share, out=share), out=share)
    return studentized


def prediction_errors(fit: Fit, rows: Ints) -> PredictionErrors:
    """For flagged, omitted or held-out rows, which ascend."""
    error, spread = np.full((2, len(fit.dataset)), np.nan)
    for some, block in fit.matrix.blocks(rows, weighted=False):
        directions = fit.solution.directions(block)
        errors = block[-1] - fit.solution.slopes @ block[fit.solution.kept]
        errors[np.abs(errors) < fit.solution.noise / fit.sample.root_weights(some)] = 0.0
        error[some] = np.where(fit.solution.estimable(block), errors, np.nan)
        spread[some] = fit.sample.root_weights(some) ** -2.0 + np.einsum("ij,ij->j", directions, directions)
    sigma = np.nan if fit.model.sigma is None else fit.model.sigma
    return PredictionErrors(
        fit.sample.response[rows] - error[rows], error[rows], sigma * np.sqrt(spread[rows])
    )


def press(fit: Fit) -> float | None:
    """The sum of squared leave-one-out errors; undefined if any case is flagged or has leverage 1."""
    table, rows = case_table(fit), fit.sample.rows
    if (table.leverage == 1).any():
        return None
    errors = table.residual[rows] * fit.sample.root_weights(rows) / (1 - table.leverage[rows])
    return float(errors @ errors)


def mean_leverage(fit: Fit) -> float:
    """p/n among the cases that are not flagged."""
    return fit.solution.rank / len(fit.core)


def outlier_p(fit: Fit, studentized: float) -> float:
    """The Bonferroni-adjusted, two-sided p-value of a Studentized residual."""
    return min(1.0, _tested(fit) * 2 * float(special.stdtr(fit.model.df_residual - 1, -abs(studentized))))


def outlier_limit(fit: Fit, level: float = 0.05) -> float:
    """The Studentized residual whose adjusted p-value is `level`; NaN where there are none."""
    tested = _tested(fit)
    return -float(special.stdtrit(fit.model.df_residual - 1, level / 2 / tested)) if tested else math.nan


@per_fit
def _tested(fit: Fit) -> int:
    return int(np.count_nonzero(~np.isnan(case_table(fit).studentized)))


def largest(values: Floats, count: int, above: float = -math.inf) -> Ints:
    """The positions of the largest values over a threshold, largest first. NaN never counts."""
    candidates = np.flatnonzero(values > above)
    if len(candidates) > count:
        candidates = np.sort(candidates[np.argpartition(-values[candidates], count)[:count]])
    return candidates[np.argsort(-values[candidates], kind="stable")]
