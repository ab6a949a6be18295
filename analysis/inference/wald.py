"""Wald's tests in words."""

import math

from analysis.pipeline.covariance import Clustered
from analysis.pipeline.records import Statistic
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, number
from analysis.wording.phrases import listed, p_phrase

NO_PREDICTOR = "There is no predictor to test."


def why_no_test(fit: Result) -> str:
    """Where Wald's test of some estimable coefficients gives None."""
    causes = "it rests on a case that is fitted exactly"
    if isinstance(fit.spec.covariance, Clustered):
        causes = "it rests on single clusters or cases, or needs more clusters than there are"
    if fit.infinite:
        causes = "separation leaves some of its coefficients without an estimate"
    return fit.model.why_untestable or f"These standard errors give no such test: {causes}."


def wald_statistic(fit: Result) -> Statistic:
    """The test of the whole model under robust errors, in any family."""
    test, covariance = fit.overall_test, fit.spec.covariance
    if test is None:
        return Statistic("F", DASH, why_no_test(fit) if fit.spec.terms else NO_PREDICTOR)
    apart = [term.name for term in covariance.unjudged(fit) if term]
    tested = f"the predictors other than {listed(apart)}" if apart else "the predictors"
    meaning = (
        f"Wald's test that {tested} all have coefficients of 0. Errors are {covariance.description(fit)}."
    )
    if math.isinf(fit.df):
        return Statistic(f"Wald χ²({test.df:,})", f"{number(test.df * test.f)}, {p_phrase(test.p)}", meaning)
    return Statistic(f"F({test.df:,}, {fit.df:,})", f"{number(test.f)}, {p_phrase(test.p)}", meaning)
