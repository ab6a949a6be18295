"""The analysis of variance: the global F, and classical and robust tests of each term."""

from analysis.engine.coefficients import wald_f
from analysis.engine.fit import Fit, analysis
from analysis.engine.summary import f_test
from analysis.inference.terms import SumOfSquares, TermRow, containing_terms
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.records import FTest
from analysis.pipeline.result import Result


def classical_test(fit: Result, part: SumOfSquares | None) -> FTest | None:
    if part is None:
        return None
    f, p = f_test(part.ss, part.df, fit.model.rss, fit.model.df_residual)
    return None if f is None or p is None else FTest(part.df, f, p)


def regression_sum(fit: Result) -> SumOfSquares:
    return SumOfSquares(fit.model.r_squared * fit.model.tss, fit.model.df_model)


@analysis(Feature.SUMS_OF_SQUARES, compact=True)
def flags_sum(fit: Fit) -> SumOfSquares | None:
    """What the flagged cases' indicators add to all the terms."""
    df = fit.model.rank - fit.whole.rank - fit.hidden_df(fit.absorbed)
    return SumOfSquares(max(fit.whole.rss - fit.model.rss, 0.0), df) if df > 0 else None


def robust_term_test(fit: Result, row: TermRow) -> FTest | None:
    """Wald's test of the Type II hypothesis, as in car, for a term that nothing duplicates."""
    if not row.type2 or row.type2.df != row.df:
        return None
    return wald_term_test(fit, row.term, row.df)


def wald_term_test(fit: Result, term: Term, df: int) -> FTest | None:
    containing = containing_terms(fit)[term]
    both, theirs = fit.test([term, *containing]), fit.test(containing)
    if both is None or theirs is None or not df:
        return both if both and both.df == df else None
    return wald_f(fit, df, max(both.df * both.f - theirs.df * theirs.f, 0.0) / df)


def added_test(fit: Result, term: Term, added: SumOfSquares) -> FTest | None:
    """Of what a term adds to all the others, under the model's covariance."""
    if not fit.spec.covariance.robust:
        return classical_test(fit, added)
    test = fit.test([term])
    return test if test and test.df == added.df else None
