"""What each coefficient measures, and where: the facts that a true sentence about it needs."""

from dataclasses import dataclass

import numpy as np

from analysis.building.forms import centre_of, centred, power_parts
from analysis.dataset import Floats, Mask, sampled_rows
from analysis.engine.absorbed import combination_of
from analysis.engine.fit import Fit, inside
from analysis.grammar.expression import Call, Expression, Name
from analysis.grammar.functions.dates import SEASONS
from analysis.grammar.functions.shapes import MISSING_PART
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.encoding import Setting
from analysis.pipeline.result import Result, per_fit


@dataclass(frozen=True)
class Meaning:
    """A coefficient is the change in the prediction across `changed`, at `within`, with `partners` at rest.

    At rest, a number is 0, and a category is at its baseline or, under sum coding, averaged over its levels.
    """

    changed: list[Setting]
    within: list[Setting]
    partners: list[Expression]
    tied: tuple[Expression, Expression] | None  # Two variables that would have to move apart, and cannot.
    separable: bool  # False where the coefficient also stands for other columns.


@dataclass(frozen=True)
class Parabola:
    variable: Expression
    centre: float
    slope: float  # At the centre.
    curvature: float  # The square's coefficient.

    @property
    def turning_point(self) -> float | None:
        return self.centre - self.slope / (2 * self.curvature) if self.curvature else None


@dataclass(frozen=True)
class Rise:
    """How much the prediction changes from a predictor's lower quartile to its upper, which two rows have."""

    from_row: int
    to_row: int
    change: float


@per_fit
def ranges(fit: Result) -> dict[Expression, tuple[float, float]]:
    """Of each numeric predictor, over the cases in the fit."""
    values = {variable: column.values for variable, column in fit.sample.variables.items()}
    used = fit.sample.rows if fit.sample.losses else slice(None)
    numbers = (
        (variable, values[variable][used]) for variable in values if variable not in fit.encoding.levels
    )
    return {variable: (float(own.min()), float(own.max())) for variable, own in numbers}


@per_fit
def indicators(fit: Result) -> list[Expression]:
    """The numeric predictors that are only ever 0 or 1."""
    return [
        variable
        for variable, ends in ranges(fit).items()
        if ends == (0, 1)
        and fit.sample.variables[variable].is_one_number
        and not (fit.sample.variables[variable].values[fit.sample.rows] % 1).any()
    ]


def estimable(fit: Fit, combinations: Floats) -> Mask:
    """Which combinations of the coefficients, one to a row, the data determine."""
    block = np.vstack([combinations.T, np.zeros(len(combinations))])
    return fit.solution.estimable(block - np.outer(fit.matrix.centre, block[0]))


def meaning_of(result: Result, index: int) -> Meaning:
    """Of the coefficient of one design column."""
    fit, column = inside(result, compact=True), result.encoding.columns[index]
    term = column.term or Term(())
    settings = column.settings
    changed = [setting for setting in settings if fit.encoding.contrasted(term, setting[0])]
    within = [setting for setting in settings if setting not in changed]
    moving = {variable for variable, _ in changed}
    unit = combination_of(result, index)[None]
    separable, partners = bool(estimable(fit, unit)[0]), []
    for other in fit.spec.terms:
        if other != term and moving <= other.members:
            outside = [variable for variable in other.variables if variable not in term.members]
            separable &= any(fit.encoding.contrasted(other, variable) for variable in outside)
            partners += outside
    partners = list(dict.fromkeys(partners))
    # Where x is 0, so is its square.
    partners = [
        one for one in partners if not ((p := power_parts(one)) and centred(p.base, p.centre) in partners)
    ]
    tied = None
    fixed = [*partners, *(variable for variable, _ in within)]
    # An interaction is a difference of differences, from which a term that lacks either variable cancels.
    reached = [
        other for other in fit.spec.terms if all(_moves(fit.spec, variable, other) for variable in moving)
    ]
    among = tuple(dict.fromkeys(variable for other in reached for variable in other.variables))
    for variable in [*(variable for variable, _ in changed), *fixed]:
        tied = tied or _tie(fit.spec, variable, among if variable in moving else tuple(fixed))
    return Meaning(changed, within, partners, tied, separable)


def _sources(spec: ModelSpec, *variables: Expression) -> set[Expression]:
    """What can move by itself: a column, a lag, and a date's place in the year or the week."""

    def sources(expression: Expression) -> set[Expression]:
        if isinstance(expression, Call) and expression.columns:
            if expression.function not in (*SEASONS, "lag"):
                return set().union(*map(sources, expression.arguments))
            return {expression}
        return {expression} if isinstance(expression, Name) else set()

    return set().union(*(sources(spec.expanded(variable)) for variable in variables))


def _moves(spec: ModelSpec, variable: Expression, term: Term) -> bool:
    return variable in term.members or not _sources(spec, variable).isdisjoint(
        _sources(spec, *term.variables)
    )


def _moved_terms(spec: ModelSpec, variable: Expression) -> set[Term]:
    return {term for term in spec.terms if _moves(spec, variable, term)}


def _tie(
    spec: ModelSpec, variable: Expression, among: tuple[Expression, ...]
) -> tuple[Expression, Expression] | None:
    """A variable is free to move if it has a source that none of the others use."""
    own = _sources(spec, variable)
    sharing = [other for other in among if other != variable and own & _sources(spec, other)]
    return (variable, sharing[0]) if sharing and own <= _sources(spec, *sharing) else None


@per_fit
def spline_rises(fit: Result) -> dict[Term, Rise]:
    """For each spline or polynomial that interacts with nothing and shares its source with no other term."""
    rises, rows = {}, fit.sample.rows
    for variable, names in fit.encoding.parts.items():
        term, column = Term((variable,)), fit.sample.variables[variable]
        if column.is_one_number or _moved_terms(fit.spec, variable) != {term}:
            continue
        assert column.parts
        estimates = [fit.per_coefficient[index].estimate for index in fit.encoding.spans[term]]
        if None in estimates:
            continue
        some = sampled_rows(
            rows[column.parts[MISSING_PART][rows] == 0] if MISSING_PART in names else rows, 20_000
        )
        some = some[np.argsort(column.values[some])]
        curve = np.array(estimates) @ [column.parts[name][some] for name in names]
        first, last = len(some) // 4, 3 * len(some) // 4
        rises[term] = Rise(int(some[first]), int(some[last]), float(curve[last] - curve[first]))
    return rises


@per_fit
def parabolas(fit: Result) -> dict[Term, Parabola]:
    """By both their terms, the predictors that enter as x and its square and in no other way."""
    found: dict[Term, Parabola] = {}
    table = fit.per_coefficient
    for square in fit.spec.predictors:
        power = power_parts(square)
        if not power or power.degree != 2:
            continue
        shifted = centred(power.base, power.centre)
        pair = [Term((shifted if shifted in fit.spec.predictors else power.base,)), Term((square,))]
        if _moved_terms(fit.spec, square) != set(pair):
            continue
        slope, curvature = (table[fit.encoding.spans[term].start].estimate for term in pair)
        if slope is not None and curvature is not None:
            linear = pair[0].variables[0]
            found |= dict.fromkeys(pair, Parabola(linear, power.centre - centre_of(linear), slope, curvature))
    return found
