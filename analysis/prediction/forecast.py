"""Forecasts. Where a model looks back at its response, each period's forecast feeds those after it."""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import solve_triangular

from analysis.building.reexpression import Reexpression
from analysis.dataset import Dataset, Floats
from analysis.engine.coefficients import standard_errors, t_quantile
from analysis.engine.fit import Fit, analysis, inside
from analysis.grammar.expression import Expression, Name, call
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import evaluate
from analysis.lags import has_lagged_response, lagged_columns
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Predictions
from analysis.pipeline.result import Result
from analysis.prediction.future import UNKNOWN, Future, level_of_response
from analysis.prediction.intervals import carried_back, centred_block, on_original_scale
from analysis.wording.phrases import listed
from problems import Problem

NOT_FED = "It needs an earlier response that is not yet known, which only least squares can forecast through."


def is_recursive(fit: Result) -> bool:
    return has_lagged_response(fit.spec) or bool(lagged_columns(fit.spec, fit.spec.response))


@analysis(compact=True)
def forecast(fit: Fit, future: Future) -> Predictions:
    """In the response's own units, where there is a way back to them."""
    way, unknown = level_of_response(fit), future.having(UNKNOWN)
    if is_recursive(fit) and way and fit.supports(Feature.NORMAL_ERRORS):
        predictions = carried_back(way, _recursive(inside(fit), future, way))
    else:
        predictions = on_original_scale(fit, fit.predict(future.cases, numbered=True))
        if is_recursive(fit) and not unknown:
            predictions.why[np.isnan(predictions.fit)] = NOT_FED
    if unknown and np.isnan(predictions.fit).any():
        dates = [name for name in unknown if fit.dataset.columns[name].kind == "date"]
        raise Problem(
            f"The forecast needs the future values of {listed(unknown, 8)}.",
            f"If {dates[0]} orders the cases, say so."
            if dates and not fit.dataset.time
            else "Give each one value for all the periods, or one for each period.",
        )
    if np.isnan(predictions.fit).all():
        raise Problem(
            f"The model gives no forecast. {predictions.why[0]}",
            "A term with a level for each time cannot be carried forward: use a trend or a season."
            if fit.dataset.time and call("factor", Name(fit.dataset.time)) in fit.spec.predictors
            else "Give other future values, or change the model.",
        )
    # Every forecast lies beyond the fitted times, so that is no news.
    return replace(predictions, extrapolation=np.full(len(predictions.fit), "", object))


def _recursive(fit: Fit, future: Future, way: Reexpression) -> Predictions:
    """Of the response before any difference is taken.

    Both intervals follow the errors through the recursion to first order: those of the coefficients and,
    for the prediction interval, those of the periods on the way.
    """
    spec, solution, horizon = fit.spec, fit.solution, len(future.cases)
    column = fit.dataset.columns[way.column]

    def cases(levels: Floats) -> Dataset:
        own = replace(column, values=way.inverse(levels))
        return replace(future.cases, columns=future.cases.columns | {way.column: own})

    def numbers(expression: Expression | None, new: Dataset) -> Floats:
        assert expression
        values: Floats = numbers_of(evaluate(expression, new, fit.dataset))
        return values

    def design(new: Dataset) -> Floats:
        return centred_block(fit, {own: evaluate(own, new, fit.dataset) for own in spec.predictors}, horizon)

    def errors(levels: Floats) -> Floats:
        """What each period's error would be. It rises one for one with that period's level."""
        block = design(new := cases(levels))
        mean = solution.slopes @ block[solution.kept] + fit.matrix.centre[-1]
        mean += sum(numbers(offset, new) for offset in spec.offsets)
        return np.where(solution.estimable(block), numbers(spec.response, new) - mean, np.nan)

    levels = np.full(horizon, way.apply(column.values[fit.core[-1:]])[0])
    with np.errstate(all="ignore"):
        for period in range(horizon):
            levels[period] -= errors(levels)[period]
        # A small step, but not so small as to be lost beside the levels.
        steps, none = 1e-5 * math.sqrt(fit.model.tss / fit.model.n) + 1e-8 * np.abs(levels), errors(levels)
        slopes = np.array([(errors(levels + row) - none) for row in np.diag(np.nan_to_num(steps))]).T / steps
    slopes = np.tril(np.nan_to_num(slopes, posinf=0, neginf=0), -1)
    carried = solve_triangular(slopes, np.eye(horizon), lower=True, unit_diagonal=True, check_finite=False)
    new = cases(levels)
    why, weights = fit.predict(new, numbered=True).why, numbers(spec.weights, new) if spec.weights else 1.0
    with np.errstate(all="ignore"):
        se = standard_errors(fit, carried @ np.nan_to_num(solution.directions(design(new))).T)
        variances = np.where(carried == 0, 0.0, carried**2 / np.where(weights > 0, weights, np.nan))
        near = t_quantile(fit) * se
        far = t_quantile(fit) * np.sqrt(se**2 + fit.dispersion * variances.sum(axis=1))
    figures = levels, levels - near, levels + near, levels - far, levels + far
    return Predictions(way.column, *figures, why, np.full(horizon, "", object))
