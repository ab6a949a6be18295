"""Correlations among a model's numeric variables, over the cases in its fit and under its weights."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.case_list import NO_CASES
from analysis.dataset import Floats
from analysis.describing.association import associations
from analysis.engine.fit import Fit, analysis
from analysis.engine.r_factor import lengths
from analysis.grammar.expression import Expression
from analysis.grammar.variables import evaluate
from analysis.model.spec import Term
from analysis.pipeline.families import LeastSquares
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit
from problems import Problem

MAX_GROUPED = 20_000  # Cases. Among more, a category's associations would hold up a click.


@dataclass(frozen=True, eq=False)
class Correlations:
    variables: tuple[Expression, ...]  # The response, then the numeric predictors.
    values: Floats  # NaN for a variable that does not vary.

    def between(self, one: Expression, other: Expression) -> float:
        """NaN for a category or a spline."""
        if one not in self.variables or other not in self.variables:
            return np.nan
        return float(self.values[self.variables.index(one), self.variables.index(other)])


@analysis(compact=True)
@per_fit
def correlations(fit: Fit) -> Correlations:
    assert fit.spec.response
    numeric = [variable for variable in fit.spec.predictors if fit.encoding.is_plain_number(variable)]
    variables, terms = (fit.spec.response, *numeric), [Term((variable,)) for variable in numeric]
    factored = fit.spec.intercept and all(term in fit.encoding.spans for term in terms)
    if not (factored and fit.supports(Feature.SUMS_OF_SQUARES)) or fit.spec.offsets:
        plain = replace(
            fit.spec, terms=tuple(terms), intercept=True, family=LeastSquares(), flagged=NO_CASES, offsets=()
        )
        try:
            fit = fit.refit(plain)
        except Problem:  # A constant response, which only a model without an intercept accepts.
            return Correlations(variables, np.full((len(variables), len(variables)), np.nan))
    r_factor, places = fit.whole.r_factor, [-1, *(fit.encoding.spans[term].start for term in terms)]
    centred = r_factor.r[1:, places].T
    spread = lengths(centred)
    unit = centred / np.where(spread > r_factor.noise[places], spread, np.nan)[:, None]
    return Correlations(variables, (unit @ unit.T).clip(-1, 1))


def association_in(fit: Result, one: Expression, other: Expression) -> tuple[str, float]:
    """The correlation r; or with a category, in an unweighted model, η or V. NaN for a spline."""
    r, pair = correlations(fit).between(one, other), {one, other}
    if pair.isdisjoint(fit.encoding.levels) or fit.spec.weights or fit.model.n > MAX_GROUPED:
        return "r", r
    first, second = (fit.sample.variables.get(own) or evaluate(own, fit.dataset) for own in (one, other))
    found = [] if first.parts or second.parts else associations(first, [second], fit.sample.rows)[0]
    return (found[0].measure, found[0].value) if found else ("r", r)
