"""How large a leverage or a Studentized residual is, beside the rest."""

import math

import numpy as np
from scipy import special

from analysis.pipeline.result import Result, per_fit


def why_no_studentized(fit: Result, row: int) -> str:
    """The reason, for a case whose Studentized residual is undefined."""
    if not fit.sample.used[row]:
        return "The case is not in the fit."
    if fit.model.why_untestable:
        return fit.model.why_untestable
    if fit.per_case.leverage[row] == 1:
        return "The case has leverage 1: the fit is forced through it, so its residual says nothing."
    return "Without the case the fit would be exact, so there is no error to judge it against."


def mean_leverage(fit: Result) -> float:
    """p/n among the cases that are not flagged."""
    return len(fit.estimated) / len(fit.core)


def outlier_p(fit: Result, studentized: float) -> float:
    """The Bonferroni-adjusted, two-sided p-value of a Studentized residual."""
    return min(1.0, _tested(fit) * 2 * float(special.stdtr(fit.model.df_residual - 1, -abs(studentized))))


def outlier_limit(fit: Result, level: float = 0.05) -> float:
    """The Studentized residual whose adjusted p-value is `level`; NaN where there are none."""
    tested = _tested(fit)
    return -float(special.stdtrit(fit.model.df_residual - 1, level / 2 / tested)) if tested else math.nan


@per_fit
def _tested(fit: Result) -> int:
    return int(np.count_nonzero(~np.isnan(fit.per_case.studentized)))
