"""The cases of a least-squares fit: fitted values, residuals, leverage and the deletion statistics."""

import math
from collections.abc import Callable

import numpy as np

from analysis.dataset import Floats, Ints
from analysis.engine.absorption import on_rows
from analysis.engine.fit import Fit
from analysis.passes import each, pieces
from analysis.pipeline.records import CaseFigures, PredictionErrors

# Closer to 1 than this, the fit is forced through the case and 1 - leverage is rounding error.
LEVERAGE_TOLERANCE = 1e-10


def case_figures(fit: Fit) -> CaseFigures:
    sample, solution, model = fit.sample, fit.solution, fit.model
    figures = np.empty((5, len(fit.dataset)))
    if len(fit.core) < len(fit.dataset):
        figures.fill(np.nan)
    fitted, residual, leverage, standardized, studentized = figures
    _fill_errors_and_leverages(fit, residual, leverage)
    leverage[fit.indicated] = 1.0
    near = np.flatnonzero(leverage > 1 - 1e-5)
    _refine_near_one(fit, leverage, near[leverage[near] < 1 - LEVERAGE_TOLERANCE])
    forced = near[leverage[near] > 1 - LEVERAGE_TOLERANCE]
    leverage[forced], residual[forced] = 1.0, 0.0

    def finish(some: slice) -> None:
        # So far the residuals carry the root of their weights, as the Studentized ones need.
        errors, own = residual[some], fitted[some]
        variances = np.where(leverage[some] < 1, 1 - leverage[some], np.nan)
        variances *= model.rss / model.df_residual if model.rss else np.nan
        np.divide(errors, np.sqrt(variances, out=variances), out=standardized[some])
        _studentize(fit, some.start, standardized[some], studentized[some])
        if sample.weights is not None:
            errors /= np.sqrt(np.where(sample.used[some], sample.weights[some], 1.0))
        np.subtract(sample.response[some], errors, out=own)
        near_zero = np.flatnonzero(np.abs(own) < solution.negligible)
        own[near_zero[np.abs(own[near_zero]) < 1e-12 * np.abs(errors[near_zero])]] = 0.0

    list(each(finish, pieces(len(fit.dataset), len(figures))))
    return CaseFigures(model.rank, *figures)


def _fill_errors_and_leverages(fit: Fit, residual: Floats, leverage: Floats) -> None:
    negligible, exact = fit.solution.negligible, not fit.model.rss

    def keep(rows: Ints | slice, errors: Floats, own: Floats) -> None:
        if fit.absorbed:
            own += fit.hidden_variances(rows) * fit.sample.root_weights(rows) ** 2
        errors[errors * errors < negligible**2 * own] = 0.0
        leverage[rows], residual[rows] = own, 0.0 if exact else errors

    with_leverages(fit, keep)


def with_leverages(fit: Fit, keep: Callable[[Ints | slice, Floats, Floats], None]) -> None:
    """Gives `keep` some core rows at a time, with their weighted residuals and their leverages."""
    matrix, solution = fit.matrix, fit.solution
    combination = np.zeros(len(matrix.centre))
    combination[solution.kept], combination[-1] = -solution.slopes, 1.0

    def from_columns(rows: Ints | slice, block: Floats) -> None:
        directions = solution.directions(block)
        keep(rows, np.dot(combination, block), np.einsum("ij,ij->j", directions, directions))

    def from_codes(rows: Ints | slice, block: Floats) -> None:
        (errors, own), roots = forms(rows, block), matrix.sample.root_weights(rows)
        keep(rows, errors * roots, own * roots**2)

    if matrix.sums_are_quicker(fit.core) and matrix.split.has_small_tables and solution.well_conditioned:
        square = np.zeros((len(combination),) * 2)
        square[np.ix_(solution.kept, solution.kept)] = solution.inverse @ solution.inverse.T
        forms = matrix.split.forms(combination, square)
        list(matrix.split.rest.each(fit.core, from_codes, weighted=False))
    else:
        list(matrix.each(fit.core, from_columns))


def _refine_near_one(fit: Fit, leverage: Floats, near: Ints) -> None:
    """h(1 - h) is the sum of squares of the rest of the hat matrix's row, which has no cancellation."""
    if not len(near) or fit.absorbed:  # A compact fit has only part of that row.
        return
    own, squares = fit.solution.directions(fit.matrix.block(near)).T, np.zeros(len(near))
    for rows, block in fit.matrix.blocks(fit.core):
        hat = own @ fit.solution.directions(block)
        hat[near[:, None] == np.r_[rows]] = 0.0
        squares += np.einsum("ij,ij->i", hat, hat)
    leverage[near] = 1 - squares / leverage[near]


def _studentize(fit: Fit, first: int, standardized: Floats, out: Floats) -> None:
    """For the rows from `first` on."""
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
    for place in np.flatnonzero(share < max(1e-6, min(noise, 1e-2))):
        others = fit.core[fit.core != first + place]
        rss = on_rows(fit.matrix, others).factor(others).solve().rss
        share[place] = (rss / (df - 1)) / (fit.model.rss / df) if rss else np.nan
    np.divide(standardized, np.sqrt(share, out=share), out=out)


def prediction_errors(fit: Fit, rows: Ints) -> PredictionErrors:
    error, spread = np.empty((2, len(rows)))
    solution, done = fit.solution, 0
    for _, block in fit.matrix.blocks(rows, weighted=False):
        some = slice(done, done := done + block.shape[1])
        directions = solution.directions(block)
        spread[some] = np.einsum("ij,ij->j", directions, directions)
        errors = block[-1] - solution.slopes @ block[solution.kept]
        errors[np.abs(errors) < solution.negligible * np.sqrt(spread[some])] = 0.0
        error[some] = np.where(solution.estimable(block), errors, np.nan)
    spread += fit.sample.root_weights(rows) ** -2.0 + fit.hidden_variances(rows)
    sigma = np.nan if fit.model.sigma is None else fit.model.sigma
    return PredictionErrors(fit.sample.response[rows] - error, error, sigma * np.sqrt(spread))
