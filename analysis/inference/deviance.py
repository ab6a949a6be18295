"""The analysis of deviance: what each term takes from it, found by fitting the model without the term."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache

from analysis.engine.fit import Fit, analysis
from analysis.engine.glm import GlmFit
from analysis.engine.newton import NoConvergence, least_deviance
from analysis.inference.anova import wald_term_test
from analysis.inference.terms import containing_terms
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.records import FTest
from analysis.pipeline.result import Result, per_fit

# Work is counted in values read by one pass for each term. This much takes a few seconds.
BUDGET = 2e8


@dataclass(frozen=True)
class Fall:
    deviance: float
    df: int
    test: FTest | None  # None under robust errors, which a likelihood ratio knows nothing of.


@dataclass(frozen=True)
class DevianceRow:
    """A fall is None where the term adds nothing estimable in that position, or it was not worked out."""

    term: Term
    df: int
    type1: Fall | None  # After the terms above it.
    type2: Fall | None  # After every term that does not contain it.
    wald: FTest | None  # Of the Type II hypothesis, where `uses_wald`.


def refits_terms(fit: Result) -> bool:
    width = len(fit.encoding.columns)
    return len(fit.core) * width * (1 + width / 50) * len(fit.spec.terms) <= BUDGET


def uses_wald(fit: Result) -> bool:
    return fit.spec.covariance.robust or not refits_terms(fit)


@analysis(Feature.DEVIANCE)
def model_test(fit: Fit) -> FTest | None:
    """Of all the terms together."""
    if fit.spec.covariance.robust:
        return fit.overall_test
    model = fit.model
    return fit.fall_test(model.null_misfit - model.misfit, model.df_model)


@analysis(Feature.DEVIANCE)
@per_fit
def deviance_rows(fit: Fit) -> list[DevianceRow]:
    """Flagged cases are left out of every model, which is what their indicators would do."""
    assert isinstance(fit, GlmFit)
    terms, rows, likelihood = fit.spec.terms, [], fit.likelihood(fit.core)

    @cache
    def deviance(some: frozenset[Term]) -> float:
        if len(some) == len(terms):
            return fit.model.misfit
        return least_deviance(likelihood.of_columns(_columns(fit, some)))[0]

    for place, term in enumerate(terms):
        df = sum(column not in fit.structure.aliases for column in fit.encoding.spans[term])
        others = [other for other in terms if other != term and other not in containing_terms(fit)[term]]
        first = second = wald = None
        if refits_terms(fit):
            first, second = (_fall(fit, before, term, deviance) for before in (terms[:place], others))
        if uses_wald(fit) and _rank(fit, [*others, term]) - _rank(fit, others) == df:
            wald = wald_term_test(fit, term, df)
        rows.append(DevianceRow(term, df, first, second, wald))
    return rows


def _fall(
    fit: Fit, before: Iterable[Term], term: Term, deviance: Callable[[frozenset[Term]], float]
) -> Fall | None:
    smaller, larger = frozenset(before), frozenset([*before, term])
    if not (df := _rank(fit, larger) - _rank(fit, smaller)):
        return None
    try:
        fall = deviance(smaller) - deviance(larger)
    except NoConvergence:
        return None
    if fall < 1e-10 * fit.model.null_misfit:
        fall = 0.0
    test = fit.fall_test(fall, df)
    return Fall(fall, df, None if fit.spec.covariance.robust else test)


def _columns(fit: Fit, terms: Iterable[Term]) -> list[int]:
    return fit.encoding.columns_of([None, *terms] if fit.spec.intercept else terms)


def _rank(fit: Fit, terms: Iterable[Term]) -> int:
    columns = _columns(fit, terms)
    return fit.structure.r_factor.solve(columns).rank if fit.structure.aliases else len(columns)
