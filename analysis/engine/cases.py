"""The table of cases: fitted values, residuals, leverage and the deletion statistics."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from analysis.dataset import Floats, Ints
from analysis.engine.fit import Fit, per_fit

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
        cook: Floats = self.standardized**2 * self._odds / (self.rank or np.nan)
        return cook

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
    figures = np.empty((5, len(fit.dataset)))
    if len(fit.core) < len(fit.dataset):
        figures.fill(np.nan)
    fitted, residual, leverage, standardized, studentized = figures
    combination = np.zeros(len(fit.matrix.centre))
    combination[solution.kept], combination[-1] = -solution.slopes, 1.0
    for rows, block in fit.matrix.blocks(fit.core):
        directions = solution.directions(block)
        leverage[rows] = own = np.einsum("ij,ij->j", directions, directions)
        errors = combination @ block if model.rss else np.zeros(len(own))
        errors[errors * errors < solution.negligible**2 * own] = 0.0
        residual[rows] = errors
    leverage[fit.indicated] = 1.0
    near = np.flatnonzero(leverage > 1 - 1e-5)
    _refine_near_one(fit, leverage, near[leverage[near] < 1 - LEVERAGE_TOLERANCE])
    forced = near[leverage[near] > 1 - LEVERAGE_TOLERANCE]
    leverage[forced], residual[forced] = 1.0, 0.0

    # So far the residuals carry the root of their weights, as the Studentized ones need.
    np.subtract(1, leverage, out=standardized)
    standardized[forced] = np.nan
    standardized *= model.rss / model.df_residual if model.rss else np.nan
    np.divide(residual, np.sqrt(standardized, out=standardized), out=standardized)
    if sample.weights is not None:
        residual[sample.rows] /= sample.root_weights(sample.rows)
    _studentize(fit, standardized, studentized)
    np.subtract(sample.response, residual, out=fitted)
    near_zero = np.flatnonzero((fitted < solution.negligible) & (fitted > -solution.negligible))
    fitted[near_zero[np.abs(fitted[near_zero]) < 1e-12 * np.abs(residual[near_zero])]] = 0.0
    return CaseTable(model.rank, fitted, residual, leverage, standardized, studentized)


def _refine_near_one(fit: Fit, leverage: Floats, near: Ints) -> None:
    """h(1 - h) is the sum of squares of the rest of the hat matrix's row, which has no cancellation."""
    if not len(near):
        return
    own, squares = fit.solution.directions(fit.matrix.block(near)).T, np.zeros(len(near))
    for rows, block in fit.matrix.blocks(fit.core):
        hat = own @ fit.solution.directions(block)
        hat[near[:, None] == np.r_[rows]] = 0.0
        squares += np.einsum("ij,ij->i", hat, hat)
    leverage[near] = 1 - squares / leverage[near]


def _studentize(fit: Fit, standardized: Floats, out: Floats) -> None:
    df = fit.model.df_residual
    if df < 2:
        out.fill(np.nan)
        return
    # The residual variance without each case, as a share of that with it.
    share = np.square(standardized, out=out)
    np.subtract(df, share, out=share)
    share /= df - 1
    # Where one case holds nearly all the error the subtraction has no digits left, so refit without it.
    noise = 4 * fit.solution.noise / math.sqrt(fit.model.rss or 1.0)
    for row in np.flatnonzero(share < max(1e-6, min(noise, 1e-2))):
        others = fit.core[fit.core != row]
        rss = fit.matrix.centred(others).factor(others).solve().rss
        share[row] = (rss / (df - 1)) / (fit.model.rss / df) if rss else np.nan
    np.divide(standardized, np.sqrt(share, out=share), out=out)


def why_no_studentized(fit: Fit, row: int) -> str:
    """The reason, for a case whose Studentized residual is undefined."""
    if not fit.sample.used[row]:
        return "The case is not in the fit."
    if fit.model.why_untestable:
        return fit.model.why_untestable
    if case_table(fit).leverage[row] == 1:
        return "The case has leverage 1: the fit is forced through it, so its residual says nothing."
    return "Without the case the fit would be exact, so there is no error to judge it against."


def prediction_errors(fit: Fit, rows: Ints) -> PredictionErrors:
    """For flagged, omitted or held-out rows, which ascend."""
    error, spread = np.empty((2, len(rows)))
    solution, done = fit.solution, 0
    for _, block in fit.matrix.blocks(rows, weighted=False):
        some = slice(done, done := done + block.shape[1])
        directions = solution.directions(block)
        spread[some] = np.einsum("ij,ij->j", directions, directions)
        errors = block[-1] - solution.slopes @ block[solution.kept]
        errors[np.abs(errors) < solution.negligible * np.sqrt(spread[some])] = 0.0
        error[some] = np.where(solution.estimable(block), errors, np.nan)
    spread += fit.sample.root_weights(rows) ** -2.0
    sigma = np.nan if fit.model.sigma is None else fit.model.sigma
    return PredictionErrors(fit.sample.response[rows] - error, error, sigma * np.sqrt(spread))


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
