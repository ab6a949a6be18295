"""How much each term counts in a model: its test as a whole, its rank, and its coefficients on one scale."""

import math

import numpy as np

from analysis.dataset import Floats, two_valued
from analysis.engine.fit import Fit, analysis
from analysis.grammar.expression import Expression
from analysis.inference.anova import classical_test, wald_term_test
from analysis.inference.terms import SumOfSquares, added_last, containing_terms
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.records import FTest
from analysis.pipeline.result import Result, per_fit

SPREAD_OF = 5_000  # Evenly spaced cases, which are enough to size a bar.


def _added(fit: Fit, term: Term) -> SumOfSquares | None:
    """Type II, in the fit's last least-squares problem."""
    return added_last(fit, term, containing_terms(fit)[term])


@analysis(compact=True)
def term_test(fit: Fit, term: Term) -> FTest | None:
    """Of the Type II hypothesis, under the model's covariance. Outside least squares it is Wald's."""
    if term in fit.spec.covariance.unjudged(fit) or not (added := _added(fit, term)):
        return None
    if fit.supports(Feature.SUMS_OF_SQUARES) and not fit.spec.covariance.robust:
        return classical_test(fit, added)
    return wald_term_test(fit, term, added.df)


@analysis(compact=True)
@per_fit
def leading_predictors(fit: Fit) -> list[Expression]:
    """By what the model would lose, beyond chance, without the term of theirs that counts most."""
    chance, losses = np.nan_to_num(fit.dispersion), dict.fromkeys(fit.spec.predictors, -math.inf)
    for term in fit.spec.terms:
        if added := _added(fit, term):
            losses |= {v: max(losses[v], added.ss - added.df * chance) for v in term.variables}
    return sorted(losses, key=lambda variable: -losses[variable])


def comparable_step(fit: Result, column: int) -> float | None:
    """What multiplies a coefficient, so that its size compares with the others'. None for part of a spline.

    Two standard deviations of a number, or the step to a level: Gelman (2008), Statistics in Medicine 27.
    """
    step = 1.0
    for variable, level in fit.encoding.columns[column].settings:
        if level is None:
            step *= _step(fit.sample.variables[variable].values[fit.core[:: len(fit.core) // SPREAD_OF + 1]])
        elif not (variable in fit.encoding.levels or fit.sample.variables[variable].is_one_number):
            return None
    return step if 0 < step < math.inf else None


def _step(values: Floats) -> float:
    return float(np.ptp(values) if two_valued(values) else 2 * values.std())
