"""How large a leverage or a Studentized residual is, beside the rest."""

import math

import numpy as np
from scipy import special

from analysis.engine.fit import Fit, analysis
from analysis.pipeline.result import Result, per_fit


def why_no_studentized(fit: Result, row: int) -> str:
    """The reason, for a case whose Studentized residual is undefined."""
    if not fit.sample.used[row]:
        return "The case is not in the fit."
    if fit.model.why_untestable:
        return fit.model.why_untestable
    if row in fit.separated:
        return "Separation predicts the case perfectly, so it has no residual and no weight."
    if fit.per_case.leverage[row] == 1:
        return "The case has leverage 1: the fit is forced through it, so its residual says nothing."
    return "Without the case the fit would be exact, so there is no error to judge it against."


@analysis(compact=True)
def mean_leverage(fit: Fit) -> float:
    """p/n among the cases that are neither flagged nor separated."""
    return (fit.solution.rank + fit.hidden_df(fit.absorbed)) / max(len(fit.core) - len(fit.separated), 1)


def _df(fit: Result) -> float:
    """Of a Studentized residual, which is taken as Normal where the dispersion is fixed, as in car."""
    return math.inf if fit.family.fixes_dispersion else fit.model.df_residual - 1


def outlier_p(fit: Result, studentized: float) -> float:
    """The Bonferroni-adjusted, two-sided p-value of a Studentized residual."""
    return min(1.0, _tested(fit) * 2 * float(special.stdtr(_df(fit), -abs(studentized))))


def outlier_limit(fit: Result) -> float:
    """The Studentized residual whose adjusted p-value is 0.05; NaN where there are none."""
    tested = _tested(fit)
    return -float(special.stdtrit(_df(fit), 0.05 / 2 / tested)) if tested else math.nan


@per_fit
def _tested(fit: Result) -> int:
    return int(np.count_nonzero(~np.isnan(fit.per_case.studentized)))
