"""What each coefficient measures, and where: the facts that a true sentence about it needs."""

from dataclasses import dataclass

import numpy as np

from analysis.building.forms import power_parts
from analysis.dataset import Floats, Mask
from analysis.engine.fit import Fit, analysis
from analysis.grammar.expression import Expression, columns_in
from analysis.model.spec import Term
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
        if ends == (0, 1) and not (fit.sample.variables[variable].values[fit.sample.rows] % 1).any()
    ]


def estimable(fit: Fit, combinations: Floats) -> Mask:
    """Which combinations of the coefficients, one to a row, the data determine."""
    block = np.vstack([combinations.T, np.zeros(len(combinations))])
    return fit.solution.estimable(block - np.outer(fit.matrix.centre, block[0]))


@analysis()
def meaning_of(fit: Fit, index: int) -> Meaning:
    """Of the coefficient of one design column."""
    column = fit.encoding.columns[index]
    term = column.term or Term(())
    settings = column.settings
    changed = [setting for setting in settings if fit.encoding.contrasted(term, setting[0])]
    within = [setting for setting in settings if setting not in changed]
    moving = {variable for variable, _ in changed}
    unit = np.eye(1, len(fit.encoding.columns), index)
    separable, partners = bool(estimable(fit, unit)[0]), []
    for other in fit.spec.terms:
        if other != term and moving <= other.members:
            outside = [variable for variable in other.variables if variable not in term.members]
            separable &= any(fit.encoding.contrasted(other, variable) for variable in outside)
            partners += outside
    partners = list(dict.fromkeys(partners))
    # Where x is 0, so is its square.
    partners = [
        one for one in partners if not ((p := power_parts(one)) and not p.centre and p.base in partners)
    ]
    tied = None
    fixed = [*partners, *(variable for variable, _ in within)]
    # An interaction is a difference of differences, from which a term that lacks either variable cancels.
    reached = [other for other in fit.spec.terms if all(_moves(variable, other) for variable in moving)]
    among = tuple(dict.fromkeys(variable for other in reached for variable in other.variables))
    for variable in [*(variable for variable, _ in changed), *fixed]:
        tied = tied or _tie(variable, among if variable in moving else tuple(fixed))
    return Meaning(changed, within, partners, tied, separable)


def _moves(variable: Expression, term: Term) -> bool:
    return variable in term.members or not set(columns_in(variable)).isdisjoint(term.columns)


def _tie(variable: Expression, among: tuple[Expression, ...]) -> tuple[Expression, Expression] | None:
    """A variable is free to move if it has a column that none of the others use."""
    own = set(columns_in(variable))
    sharing = [other for other in among if other != variable and own.intersection(columns_in(other))]
    free = own.difference(*map(columns_in, sharing))
    return (variable, sharing[0]) if sharing and not free else None


@per_fit
def parabolas(fit: Result) -> dict[Term, Parabola]:
    """By both their terms, the predictors that enter as x and its square and in no other way."""
    found: dict[Term, Parabola] = {}
    table = fit.per_coefficient
    for square in fit.spec.predictors:
        power = power_parts(square)
        if not power or power.degree != 2:
            continue
        pair, columns = [Term((power.base,)), Term((square,))], set(columns_in(square))
        if {term for term in fit.spec.terms if columns.intersection(term.columns)} != set(pair):
            continue
        slope, curvature = (table[fit.encoding.spans[term].start].estimate for term in pair)
        if slope is not None and curvature is not None:
            found |= dict.fromkeys(pair, Parabola(power.base, power.centre, slope, curvature))
    return found
