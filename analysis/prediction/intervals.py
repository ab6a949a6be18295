"""Predictions for new cases, with both intervals and a judgement of extrapolation."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.building.conditions import clauses_of
from analysis.building.reexpression import Reexpression, reexpression_of
from analysis.dataset import Column, Dataset, Floats, Ints, Mask
from analysis.engine.coefficients import errors_of_means, t_quantile, why_no_error
from analysis.engine.fit import Fit
from analysis.engine.r_factor import lengths
from analysis.grammar.expression import Call, Expression, cases_in, display_name
from analysis.grammar.operands import numbers_of, recode
from analysis.grammar.variables import can_evaluate, evaluate, inputs_in
from analysis.passes import BLOCK_ROWS
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Predictions, Texts
from analysis.pipeline.result import Result
from analysis.prediction.extrapolation import HIDDEN, beyond_the_cases, column_ranges, range_text
from analysis.prediction.inputs import predictor_variables, weight_variables

SEPARATED = "It rests on a coefficient that has no estimate, because of separation."
NOT_ESTIMABLE = "The cases in the fit hold no such combination of values, so the model cannot predict it."


def weight_columns(fit: Result) -> tuple[str, ...]:
    """The columns that its prediction interval also needs."""
    return tuple(weight_variables(fit))


def centred_block(fit: Fit, predictors: dict[Expression, Column], size: int) -> Floats:
    """The design's columns × some new cases, centred as the fit's own are."""
    design, block = fit.matrix.design, np.zeros((len(fit.matrix.centre), size))
    design.fill(design.values(predictors), slice(None), block)
    centred: Floats = block - fit.matrix.centre[:, None]
    return centred


def predict(fit: Fit, new: Dataset, numbered: bool = False) -> Predictions:
    """Of the linear predictor. `Result.predict` says what the arguments are."""
    size, solution, design = len(new), fit.solution, fit.matrix.design
    new = new if numbered else replace(new, cases=np.zeros(size, np.int32))
    values = design.values(
        {variable: evaluate(variable, new, fit.dataset) for variable in fit.spec.predictors}
    )
    mean, se = np.empty((2, size))
    estimable, hidden = np.empty((2, size), bool)
    for start in range(0, size, BLOCK_ROWS):
        some = slice(start, min(start + BLOCK_ROWS, size))
        block = np.zeros((len(fit.matrix.centre), some.stop - start))
        with np.errstate(all="ignore"):
            design.fill(values, some, block)
            block -= fit.matrix.centre[:, None]
            directions = solution.directions(block)
            estimable[some] = solution.estimable(block)
            hidden[some] = (
                False if numbered else beyond_the_cases(fit, directions, fit.hidden_variances(some, values))
            )
            own = solution.slopes @ block[solution.kept] + fit.matrix.centre[-1]
            own[np.abs(own) < solution.negligible * lengths(directions.T)] = 0.0
            mean[some], se[some] = own, errors_of_means(fit, directions.T, values, some)
    offsets = {offset: numbers_of(evaluate(offset, new, fit.dataset)) for offset in fit.spec.offsets}
    mean += sum(offsets.values())
    too_large = np.isinf(mean) | np.isinf(fit.family.mean(mean)) | np.isinf(se)

    # Later reasons are nearer the root of the matter, and overwrite earlier ones.
    why = np.full(size, "", object)
    normal = fit.supports(Feature.NORMAL_ERRORS)
    variance = fit.dispersion / _weights(fit, new, why) if normal else np.nan
    why[np.isnan(se)] = why_no_error(fit)
    why[~estimable] = SEPARATED if len(fit.separated) else NOT_ESTIMABLE
    why[too_large] = "The values are too large to compute with."
    for variable in fit.spec.predictors:
        _explain_unusable(fit, new, variable, values[variable], why)
    for offset, own in offsets.items():
        _explain_unusable(fit, new, offset, own, why)
    # A misspelt level must not pass as the "no" of a condition such as g == "a".
    inputs = predictor_variables(fit)
    given = {name: evaluate(variable, new, fit.dataset) for name, variable in inputs.items()}
    for name, variable in inputs.items():
        if (known := evaluate(variable, fit.dataset)).kind == "category" and not _only_lumped(fit, variable):
            estimable &= ~_explain_unknown(given[name], recode(given[name], known.levels), why)
    mean[~estimable | too_large] = np.nan

    extrapolation = np.full(size, "", object)
    extrapolation[hidden] = HIDDEN
    for name, (low, high) in reversed(column_ranges(fit).items()):
        numbers = numbers_of(given[name])
        span = range_text(evaluate(inputs[name], fit.dataset), low, high)
        extrapolation[(numbers < low) | (numbers > high)] = f"{name} is outside the fitted range, {span}."
    for clause in clauses_of(fit.spec.filter):
        # A new case has no number, so a clause about case numbers says nothing of it.
        if can_evaluate(clause, new, fit.dataset) and not cases_in(clause):
            excluded = evaluate(clause, new, fit.dataset).values == 0
            extrapolation[excluded] = f"The model’s filter, {clause}, leaves out such cases."
    extrapolation[np.isnan(mean)] = ""
    near = t_quantile(fit) * se
    far = t_quantile(fit) * np.hypot(se, np.sqrt(variance))
    figures = mean, mean - near, mean + near, mean - far, mean + far
    return Predictions(fit.scale, *figures, why, extrapolation)


def on_original_scale(fit: Result, predictions: Predictions) -> Predictions:
    """The same object where the response is a plain column, or has no way back to one."""
    way = reexpression_of(fit)
    return carried_back(way, predictions) if way and way.links else predictions


def carried_back(way: Reexpression, predictions: Predictions) -> Predictions:
    centre, why = way.inverse(predictions.fit), predictions.why.copy()
    ends = [
        np.where(np.isnan(centre), np.nan, end)
        for end in (
            *way.interval(predictions.ci_low, predictions.ci_high),
            *way.interval(predictions.pi_low, predictions.pi_high),
        )
    ]
    why[np.isinf(ends).any(axis=0)] = f"On the scale of {way.column} an interval has no limit at one end."
    why[np.isnan(centre) & ~np.isnan(predictions.fit)] = (
        f"No value of {way.column} gives the predicted {predictions.scale}."
    )
    ci_low, ci_high, pi_low, pi_high = ends
    return Predictions(
        way.column, centre, ci_low, ci_high, pi_low, pi_high, why, predictions.extrapolation, not way.linear
    )


def _weights(fit: Fit, new: Dataset, why: Texts) -> Floats:
    """Weights have no natural unit, so none is assumed for a case that comes without one."""
    if not fit.spec.weights:
        return np.ones(len(new))
    given = can_evaluate(fit.spec.weights, new, fit.dataset)
    weights = numbers_of(evaluate(fit.spec.weights, new, fit.dataset)) if given else np.full(len(new), np.nan)
    why[~(weights > 0)] = (
        f"A prediction interval needs the new case's own weight, {display_name(fit.spec.weights)}, above 0."
    )
    return np.where(weights > 0, weights, np.nan)


def _explain_unusable(fit: Fit, new: Dataset, variable: Expression, values: NDArray[Any], why: Texts) -> None:
    unusable = values < 0 if variable in fit.encoding.levels else np.isnan(values)
    if not unusable.any():
        return
    why[unusable] = f"{display_name(variable)} is undefined for these values."
    if variable in fit.encoding.levels:
        _explain_unknown(evaluate(variable, new, fit.dataset), values, why)
    for part in inputs_in(variable):
        if (missing := evaluate(part, new, fit.dataset).missing) is not None:
            earlier = ", and no case has its earlier value" if isinstance(part, Call) else ""
            why[unusable & missing] = f"{display_name(part)} is missing{earlier}."


def _only_lumped(fit: Fit, category: Expression) -> bool:
    """Then a level that no old case has is one more rare level."""
    users = (variable for variable in fit.spec.predictors if category in inputs_in(variable))
    return {isinstance(user, Call) and user.function for user in users} == {"lump"}


def _explain_unknown(column: Column, codes: Ints, why: Texts) -> Mask:
    """`codes` are the category's positions among the levels that are known."""
    unknown: Mask = (codes < 0) & (column.values >= 0)
    if unknown.any():
        reasons = [f"No case in the fit has {column.name} “{level}”." for level in column.levels]
        why[unknown] = np.array(reasons, object)[column.values[unknown]]
    return unknown
