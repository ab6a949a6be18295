"""Adjusted means: a model's prediction at each level of a category, averaged over a balanced grid.

The grid is emmeans's. A number stands at its mean; the levels of a category count equally, as do the two
values of a number that has only two.
"""

from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from analysis.building.reexpression import reexpression_of
from analysis.dataset import Column, Dataset, Floats, Ints, two_valued
from analysis.engine.coefficients import standard_errors, t_quantile, why_no_error
from analysis.engine.fit import Fit, analysis
from analysis.engine.level_errors import level_errors
from analysis.grammar.expression import Call, Expression, Name, call, columns_in, display_name
from analysis.grammar.formula import parse_variable
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import can_evaluate, evaluate
from analysis.inference.tukey import tukey_p, tukey_quantile
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit
from analysis.prediction.inputs import predictor_variables
from analysis.wording.phrases import listed
from problems import Problem

MAX_COMPARED = 100  # Levels.
NOT_ESTIMABLE = "Not estimable: it averages over combinations of values that the cases do not have."
SEPARATED = "Not estimable: separation leaves no finite estimate for it, or for a part of its average."


@dataclass(frozen=True, eq=False)
class Estimates:
    """On the scale of the coefficients. NaN is undefined."""

    estimate: Floats
    se: Floats
    margin: Floats  # Of the confidence interval.

    @cached_property
    def ends(self) -> Floats:
        """Three rows: the estimates, and the lower and upper ends of their intervals."""
        return np.array([self.estimate, self.estimate - self.margin, self.estimate + self.margin])


@dataclass(frozen=True, eq=False)
class AdjustedMeans:
    variable: Expression
    levels: list[str]
    counts: Ints
    scale: str  # What the coefficients are in.
    means: Estimates
    unit: str  # What `in_own_units` are in.
    in_own_units: Floats  # The means' `ends`, as probabilities or carried back from a re-expression.
    first: Ints  # Of each pair. There are none where the levels are too many.
    second: Ints
    differences: Estimates  # Their intervals hold together.
    p: Floats  # Tukey's.
    why_no_error: str
    why_no_estimate: str
    held: dict[str, Column]  # The numbers that stand at their means.
    averaged: list[str]
    interactions: list[Term]  # Those that it is part of.

    def pair_name(self, pair: int) -> str:
        return f"{self.levels[self.first[pair]]} − {self.levels[self.second[pair]]}"


@per_fit
def groupings(fit: Result) -> list[Expression]:
    """The predictors that can have adjusted means: categories first, then numbers with two values."""
    categories = [variable for variable, levels in fit.encoding.levels.items() if len(levels) > 1]
    pairs = [
        variable
        for variable, column in fit.sample.variables.items()
        if isinstance(variable, Name) and column.dictionary is None and _has_two_values(fit, column)
    ]
    return [*categories, *(variable for variable in pairs if call("factor", variable) not in categories)]


def _has_two_values(fit: Result, column: Column) -> bool:
    rows = fit.sample.rows
    return two_valued(column.values[rows[:100]]) and len(np.unique(column.values[rows])) == 2


def grouping_named(fit: Result, text: str) -> Expression:
    """A predictor as in a formula, or the column that it alone is made from."""
    choices = groupings(fit)
    wanted = Name(text) if text in fit.dataset.columns else parse_variable(text, fit.dataset)
    found = [own for own in choices if own == wanted]
    found = found or [own for own in choices if [*map(Name, columns_in(own))] == [wanted]]
    if len(found) == 1:
        return found[0]
    names = listed([display_name(own) for own in found or choices], 8)
    raise Problem(
        f"{text} is {'part of more than one' if found else 'not a'} category in the model.",
        f"Name one of {names}." if choices else "Add it first. For a number's values, write factor(name).",
    )


@analysis(compact=True)
def adjusted_means(fit: Fit, variable: Expression) -> AdjustedMeans:
    grid = _Grid(fit)
    axis, column = grid.axis_of(variable), fit.sample.variables[variable]
    _, firsts, counts = np.unique(column.values[fit.sample.rows], return_index=True, return_counts=True)
    count = len(counts)
    block = np.zeros((len(fit.matrix.centre), count))
    block[0] = fit.spec.intercept
    for term, span in fit.encoding.spans.items():
        block[span] = grid.averaged(term, axis)
    block -= fit.matrix.centre[:, None]
    offset = np.zeros(count) + sum(grid.averaged_offset(own, axis) for own in fit.spec.offsets)

    def estimates(block: Floats, shift: Floats, multiple: float) -> Estimates:
        estimable = np.where(fit.solution.estimable(block), 1.0, np.nan)
        se = _errors(fit, variable, block) * estimable
        return Estimates(
            (fit.solution.slopes @ block[fit.solution.kept] + shift) * estimable, se, multiple * se
        )

    first, second = np.triu_indices(count if count <= MAX_COMPARED else 0, 1)
    testable = len(first) and fit.df
    multiple = tukey_quantile(fit.spec.confidence, count, fit.df) if testable else np.nan
    differences = estimates(block[:, first] - block[:, second], offset[first] - offset[second], multiple)
    t = differences.estimate / np.where(differences.se > 0, differences.se, np.nan)
    means = estimates(block, offset + fit.matrix.centre[-1], t_quantile(fit))
    unit, ends = fit.scale, fit.family.mean(means.ends)
    if (way := reexpression_of(fit)) and way.links:
        unit = way.column if way.linear else f"median {way.column}"
        ends = np.array([way.inverse(ends[0]), *way.interval(ends[1], ends[2])])
    return AdjustedMeans(
        variable,
        column.texts(fit.sample.rows[firsts]),
        counts,
        _linear_scale(fit),
        means,
        unit,
        np.where(np.isfinite(ends), ends, np.nan),
        first,
        second,
        differences,
        tukey_p(t, count, fit.df) if testable else t,
        why_no_error(fit),
        SEPARATED if fit.infinite else NOT_ESTIMABLE,
        {name: own for name, own in grid.columns.items() if name in grid.used and name not in grid.sizes},
        [name for name in grid.sizes if name in grid.used and name != axis],
        [term for term in fit.spec.terms if {variable} < term.members],
    )


def _errors(fit: Fit, variable: Expression, block: Floats) -> Floats:
    """A mean holds an absorbed category's effects, which a difference of two means is rid of."""
    directions = fit.solution.directions(block).T
    if not (fit.absorbed and block[0].any()):
        return standard_errors(fit, directions)
    count = len(fit.encoding.levels[fit.absorbed.variables[0]])
    if variable in fit.absorbed.variables:
        return level_errors(fit, directions, np.arange(count))
    return level_errors(fit, directions, None, np.full(count, 1 / count))


def _linear_scale(fit: Result) -> str:
    if fit.supports(Feature.LINEAR_MEAN):
        return fit.scale
    return f"logit({fit.scale})" if fit.supports(Feature.PROBABILITIES) else f"log({fit.scale})"


class _Grid:
    """It is never made whole: a term's average needs only the axes that the term involves."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self.columns: dict[str, Column] = {}  # Each input's values along its axis, or its mean.
        self.sizes: dict[str, int] = {}  # Of each axis.
        self.used: set[str] = set()
        for name, variable in predictor_variables(fit).items():
            column = evaluate(variable, fit.dataset)
            rows = (
                fit.sample.rows
                if column.missing is None
                else np.flatnonzero(fit.sample.used & ~column.missing)
            )
            discrete = column.dictionary is not None or call("factor", variable) in fit.encoding.levels
            if discrete or (column.missing is None and _has_two_values(fit, column)):
                values = np.unique(column.values[rows])
                self.sizes[name] = len(values)
            else:
                values = np.nanmean(column.values[fit.core], keepdims=True)
            self.columns[name] = replace(column, values=values)
        self.sizes |= {self.axis_of(own): len(levels) for own, levels in fit.encoding.levels.items()}

    def axis_of(self, variable: Expression) -> str:
        """factor(x) shares the axis of x, so that the two move together."""
        if isinstance(variable, Call) and variable.function == "factor":
            variable = variable.arguments[0]
        return display_name(variable)

    def averaged(self, term: Term, kept: str) -> Floats:
        """The term's columns × the values of one axis, or × 1 if the term does not involve that."""
        design, levels = self.fit.matrix.design, self.fit.encoding.levels
        numbers = [variable for variable in term.variables if variable not in levels]
        categories = {variable: self.axis_of(variable) for variable in term.variables if variable in levels}
        places, new = self._cells(numbers, list(categories.values()), kept)
        values = dict(design.values({own: evaluate(own, new, self.fit.dataset) for own in numbers}))
        values.update((variable, places[axis]) for variable, axis in categories.items())
        columns = np.empty((len(design.encoding.spans[term]), len(new)))
        alone = replace(design.encoding, spans={term: range(len(columns))})
        replace(design, encoding=alone, intercept=False).fill(values, slice(None), columns)
        means: Floats = columns.reshape(len(columns), self.sizes[kept] if kept in places else 1, -1).mean(
            axis=2
        )
        return means

    def averaged_offset(self, offset: Expression, kept: str) -> Floats:
        places, new = self._cells([offset], [], kept)
        values: Floats = numbers_of(evaluate(offset, new, self.fit.dataset))
        return np.asarray(values.reshape(self.sizes[kept] if kept in places else 1, -1).mean(axis=1))

    def _cells(
        self, numbers: list[Expression], axes: list[str], kept: str
    ) -> tuple[dict[str, Ints], Dataset]:
        """Every combination of some axes and those that some numbers are made from. `kept` varies slowest."""
        inputs = [name for name in self.columns if any(self._needs(number, name) for number in numbers)]
        self.used |= {*inputs, *axes}
        axes = sorted({*axes, *self.sizes.keys() & inputs}, key=lambda axis: (axis != kept, axis))
        cells = np.indices([1, *(self.sizes[axis] for axis in axes)]).reshape(len(axes) + 1, -1)
        places = dict(zip(axes, cells[1:], strict=True))
        columns = {name: self.columns[name].at(places.get(name, cells[0])) for name in inputs}
        return places, Dataset(columns, cells[0])

    def _needs(self, number: Expression, name: str) -> bool:
        others = Dataset(
            {own: column for own, column in self.columns.items() if own != name}, np.zeros(1, int)
        )
        return not can_evaluate(number, others, self.fit.dataset)
