"""The power of the response that the likelihood favours (Box and Cox 1964, JRSS B 26(2))."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.building.forms import LADDER
from analysis.dataset import Floats, Ints
from analysis.engine.fit import Fit, analysis
from analysis.engine.level_errors import hidden_squares
from analysis.pipeline.features import Feature
from analysis.pipeline.result import per_fit
from problems import Problem

LIMIT = 3.0
TRIED = 17  # Powers in each pass over the cases.


@dataclass(frozen=True)
class BoxCox:
    """The interval is at the model's confidence level, and stops at ±LIMIT."""

    power: float
    low: float
    high: float

    @property
    def rung(self) -> float:
        """No re-expression if that will do, else the log if that will, else the nearest rung."""
        plain = (power for power in (1.0, 0.0) if self.low <= power <= self.high)
        return next(plain, min(LADDER, key=lambda power: abs(power - self.power)))


@analysis(Feature.NORMAL_ERRORS, compact=True)
@per_fit
def box_cox(fit: Fit) -> BoxCox:
    """On the cases that are not flagged. `fit` has the response on its original scale."""
    response = fit.sample.response[fit.core]
    if fit.model.why_untestable:
        raise Problem("Box-Cox has nothing to improve.", fit.model.why_untestable)
    if response.min() <= 0:
        raise Problem("Box-Cox needs a positive response.", "Some values here are zero or less.")
    if fit.spec.offsets:
        raise Problem(
            "Box-Cox cannot carry an offset to another scale.", "Take the offset from the response."
        )
    if not fit.spec.intercept:
        raise Problem("Box-Cox needs an intercept.", "Without one, the answer would depend on the units.")
    mean_log = float(np.log(response).mean())
    cutoff = float(special.chdtri(1, 1 - fit.spec.confidence))
    low, high = -LIMIT, LIMIT
    while True:
        powers = np.linspace(low, high, TRIED)
        rss = _residual_sums(fit, powers, mean_log)
        deviance = len(response) * np.log(rss / rss.min())
        inside = np.flatnonzero(deviance <= cutoff)
        first, last = max(inside[0] - 1, 0), min(inside[-1] + 1, TRIED - 1)
        if len(inside) >= 5 or powers[1] - powers[0] < 0.01:
            break
        low, high = powers[first], powers[last]
    # The deviance is smooth, so a polynomial through the nearby points finds its minimum and its ends.
    near, fine = slice(first, last + 1), np.linspace(powers[first], powers[last], 2001)
    curve = np.polynomial.Chebyshev.fit(powers[near], deviance[near], min(last - first, 10))(fine)
    within = fine[curve <= curve.min() + cutoff]
    return BoxCox(float(fine[curve.argmin()]), float(within[0]), float(within[-1]))


def _residual_sums(fit: Fit, powers: Floats, mean_log: float) -> Floats:
    """Dividing by the geometric mean makes the Jacobian 1, so that the sums can be compared."""
    squares, effects = np.zeros(len(powers)), np.zeros((len(powers), fit.solution.rank))
    divisors = np.where(np.abs(powers) < 1e-12, 1e-12, powers)[:, None]

    def raised(rows: Ints | slice, powers: Floats) -> Floats:
        logs = np.log(fit.sample.response[rows]) - mean_log
        return np.asarray(np.expm1((powers * logs).clip(max=300)) / powers * fit.sample.root_weights(rows))

    if fit.absorbed:
        squares -= [hidden_squares(fit, raised(fit.core, power)) for power in divisors]
    for rows, block in fit.matrix.blocks(fit.core):
        values = raised(rows, divisors)
        squares += np.einsum("ij,ij->i", values, values)
        effects += values @ fit.solution.directions(block).T
    sums: Floats = np.maximum(squares - np.einsum("ij,ij->i", effects, effects), 1e-14 * squares)
    return sums
