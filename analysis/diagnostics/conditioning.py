"""How much of a fit's accuracy another program would lose, since it takes the columns as they are."""

import math
from collections.abc import Sequence

import numpy as np

from analysis.dataset import Floats
from analysis.engine.coefficients import coefficient_directions
from analysis.engine.fit import Fit, analysis
from analysis.engine.r_factor import lengths
from analysis.model.spec import Term


@analysis()
def condition_number(fit: Fit) -> float:
    """Of the estimable columns, neither centred nor scaled; with or without the flagged cases, if worse."""
    factors = (solution.r_factor for solution in (fit.solution, fit.whole))
    raw = ((factor.r + factor.r[:, :1] * factor.centre)[:, fit.solution.kept] for factor in factors)
    return max(float(np.linalg.cond(columns)) for columns in raw) if fit.estimated else 1.0


@analysis()
def rounding_error(fit: Fit) -> float:
    """The share of a standard error by which rounding in the data's last digits could move an estimate."""
    solution = fit.solution
    columns = (solution.r_factor.noise[solution.kept] @ np.abs(solution.inverse)).max(initial=0)
    response = solution.noise / math.sqrt(fit.dispersion) if fit.dispersion > 0 else 0.0
    return float(columns) + response


@analysis()
def estimate_noise(fit: Fit) -> Floats:
    """For each coefficient, what rounding alone can make of nothing. An exact fit has no other yardstick."""
    noise = np.full(len(fit.per_coefficient), 1e-9 * np.abs(fit.sample.response[fit.core]).max())
    noise[fit.solution.kept] = fit.solution.noise * lengths(coefficient_directions(fit))
    return noise


@analysis()
def wald_error(fit: Fit, terms: Sequence[Term]) -> float:
    """The share of Wald's statistic that is in doubt, where it is found from the coefficients' covariance."""
    tested = [place for term in terms for place in range(fit.solution.rank)[fit.places[term]]]
    directions = coefficient_directions(fit)[tested]
    condition = float(np.linalg.cond(directions / lengths(directions)[:, None]))
    return condition * rounding_error(fit) + 100 * math.ulp(1.0) * condition**2
