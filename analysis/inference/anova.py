"""The analysis of variance: the global F, and classical and robust tests of each term."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.dataset import Floats
from analysis.engine.coefficients import robust_parts
from analysis.engine.fit import Fit
from analysis.engine.summary import f_test
from analysis.engine.terms import SumOfSquares, TermRow, containing_terms, term_places


@dataclass(frozen=True)
class FTest:
    df: int
    f: float
    p: float


def classical_test(fit: Fit, part: SumOfSquares | None) -> FTest | None:
    if part is None:
        return None
    f, p = f_test(part.ss, part.df, fit.model.rss, fit.model.df_residual)
    return None if f is None or p is None else FTest(part.df, f, p)


def regression_sum(fit: Fit) -> SumOfSquares:
    return SumOfSquares(fit.model.r_squared * fit.model.tss, fit.model.df_model)


def flags_sum(fit: Fit) -> SumOfSquares | None:
    """What the flagged cases' indicators add to all the terms."""
    df = fit.model.rank - fit.whole.rank
    return SumOfSquares(max(fit.whole.rss - fit.model.rss, 0.0), df) if df > 0 else None


def robust_term_test(fit: Fit, row: TermRow) -> FTest | None:
    """The HC3 test of the Type II hypothesis, for a term that nothing contains or duplicates."""
    if containing_terms(fit)[row.term] or not row.type2 or row.type2.df != row.df:
        return None
    return wald_test(fit, fit.solution.inverse[term_places(fit)[row.term]])


def robust_global_test(fit: Fit) -> FTest | None:
    return wald_test(fit, np.eye(fit.solution.rank)[int(fit.spec.intercept) :])


def wald_test(fit: Fit, directions: Floats) -> FTest | None:
    """That these combinations of the effects are all zero. None where HC3 cannot judge one of them."""
    if fit.model.why_untestable or not len(directions):
        return None
    basis = np.linalg.qr(directions.T)[0].T
    meat, forced = robust_parts(fit)
    variances, axes = np.linalg.eigh(basis @ meat @ basis.T)
    if np.abs(basis @ forced).max(initial=0) > 1e-7 or variances[0] < 1e-12 * meat.diagonal().max():
        return None
    f = float(np.mean((basis @ fit.solution.effects @ axes) ** 2 / variances))
    return FTest(len(basis), f, float(special.fdtrc(len(basis), fit.model.df_residual, f)))
