"""The fitted line or curve of a model that has one thing to draw along, and perhaps one to group by."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.dataset import Column, Dataset, Floats, Ints, two_valued
from analysis.engine.coefficients import errors_of_means, t_quantile
from analysis.engine.fit import Fit, analysis
from analysis.grammar.expression import Expression, columns_in, display_name
from analysis.grammar.variables import evaluate, inputs_in
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit
from analysis.prediction.intervals import centred_block

MAX_GROUPS, MAX_COLUMNS = 8, 4
CURVE_POINTS = 61
LEVEL_REACH = 0.36  # How far a level's mean is drawn to each side of it.


@dataclass(frozen=True, eq=False)
class Lines:
    """The points at which a model is drawn. Along a category, there is a short line for each level."""

    along: Column
    group: Column | None
    x: Floats
    line: Ints  # Which line each point is on. With a group, that is the place of its value in `groups`.
    groups: Floats  # The group's values among the cases in the fit.
    predictors: dict[Expression, Column]  # Their values at the points.


@dataclass(frozen=True, eq=False)
class Heights:
    """At each point of some Lines; NaN where undefined. The reaches are half the widths of the intervals."""

    fit: Floats
    confidence: Floats
    prediction: Floats


@dataclass(frozen=True, eq=False)
class Deletion:
    """Without a set S of the cases, the lines are lower by D (I − Q'Q)⁻¹ Q'e, with S's rows of Q and e."""

    points: Floats  # D, a row for each point of the lines.
    cases: Floats  # Q
    residuals: Floats  # e, with the roots of the weights.


@per_fit
def lines_of(fit: Result) -> Lines | None:
    """None where one plot cannot show the whole model."""
    predictors, variables = fit.spec.predictors, fit.sample.variables
    columns = {name for variable in predictors for name in columns_in(variable)}
    if not predictors or len(columns) > MAX_COLUMNS or fit.spec.offsets:
        return None
    categories = [variable for variable in predictors if variable in fit.encoding.levels]
    if len(categories) == len(predictors) == 1:
        return _level_lines(fit, predictors[0])
    grouping = (
        categories
        or [
            variable
            for variable in predictors[::-1]
            if len(predictors) > 1
            and fit.encoding.is_plain_number(variable)
            and all(two_valued(variables[variable].values[rows]) for rows in (fit.core[:50], fit.core))
        ][:1]
    )
    numbers = [variable for variable in predictors if variable not in grouping]
    if len(grouping) > 1 or (categories and len(fit.encoding.levels[categories[0]]) > MAX_GROUPS):
        return None
    if len(numbers) == 1 and fit.encoding.is_plain_number(numbers[0]):
        return _curves(fit, numbers[0], numbers, grouping)  # Against log(x), say, so the line is straight.
    inputs = list(dict.fromkeys(own for variable in numbers for own in inputs_in(variable)))
    if len(inputs) != 1 or evaluate(inputs[0], fit.dataset).dictionary is not None:
        return None
    return _curves(fit, inputs[0], numbers, grouping)


def _level_lines(fit: Result, category: Expression) -> Lines:
    column = fit.sample.variables[category]
    codes = np.flatnonzero(np.bincount(column.values[fit.core])).repeat(2)
    x = codes + np.tile([-LEVEL_REACH, LEVEL_REACH], len(codes) // 2)
    return Lines(column, None, x, codes, np.empty(0), {category: _with_values(column, codes)})


def _curves(fit: Result, along: Expression, numbers: list[Expression], grouping: list[Expression]) -> Lines:
    """Each over the range of its own cases."""
    column, group = evaluate(along, fit.dataset), fit.sample.variables[grouping[0]] if grouping else None
    values = column.values[fit.core]
    members = np.zeros(len(values)) if group is None else group.values[fit.core]
    groups = np.zeros(1) if group is None else np.unique(members)
    owns = (values[members == own] for own in groups)
    x = np.concatenate([np.linspace(np.fmin.reduce(own), np.fmax.reduce(own), CURVE_POINTS) for own in owns])
    line, grid = np.arange(len(groups)).repeat(CURVE_POINTS), _with_values(column, x)
    new = Dataset({display_name(along): grid}, np.zeros(len(x), np.int32))
    plain = fit.encoding.is_plain_number
    predictors = {v: grid if v == along and plain(v) else evaluate(v, new, fit.dataset) for v in numbers}
    if group is not None:
        predictors[grouping[0]] = _with_values(group, groups[line])
    return Lines(column, group, x, line, groups, predictors)


def _with_values(column: Column, values: Floats | Ints) -> Column:
    return replace(column, values=values.astype(column.values.dtype), made_from=None)


def has_prediction_band(fit: Result) -> bool:
    """With weights, a new case's interval depends on its own."""
    return fit.supports(Feature.NORMAL_ERRORS) and not fit.spec.weights


@analysis(Feature.LINEAR_MEAN, compact=True)
def heights_of(fit: Fit, lines: Lines) -> Heights:
    """The lines may be those of the same model on more cases."""
    solution, block = fit.solution, centred_block(fit, lines.predictors, len(lines.x))
    estimable = solution.estimable(block)
    block = np.nan_to_num(block)
    mean = solution.slopes @ block[solution.kept] + fit.matrix.centre[-1]
    se = errors_of_means(fit, solution.directions(block).T, fit.matrix.design.values(lines.predictors))
    variance = fit.dispersion if has_prediction_band(fit) else np.nan
    reaches = (t_quantile(fit) * own for own in (se, np.hypot(se, np.sqrt(variance))))
    return Heights(*(np.where(estimable, own, np.nan) for own in (mean, *reaches)))


@analysis(Feature.LINEAR_MEAN)
def deletion_of(fit: Fit, lines: Lines, rows: Ints) -> Deletion:
    """For some core rows. Cook and Weisberg (1982), Residuals and Influence in Regression, section 3.6."""
    blocks = centred_block(fit, lines.predictors, len(lines.x)), fit.matrix.block(rows)
    points, cases = (fit.solution.directions(own).T for own in blocks)
    return Deletion(points, cases, fit.working_residuals(rows))
