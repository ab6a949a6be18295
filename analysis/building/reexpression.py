"""A response that is a monotone function of one column: the way back to that column, and the Jacobian."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.dataset import Dataset, Floats, Ints
from analysis.grammar.expression import Call, Constant, Expression, Name, call, columns_in
from analysis.grammar.variables import FUNCTIONS
from analysis.pipeline.result import Result, per_fit

LOG_BASES = {"log": math.e, "log10": 10.0, "log2": 2.0}


@dataclass(frozen=True)
class Link:
    """One monotone step: `scale` × f(x) + `shift`, where f is a power, the log or exp."""

    function: str = "power"
    power: float = 1.0
    scale: float = 1.0
    shift: float = 0.0
    side: int = 0  # For a power, the sign of x, which is dropped first; 0 where x keeps its sign.

    @property
    def direction(self) -> float:
        return math.copysign(1, self.scale * self.power * (self.side or 1))

    def apply(self, x: Floats) -> Floats:
        if self.function == "power":
            inner = np.abs(x) ** self.power * (1 if self.side else np.sign(x))
        else:
            inner = getattr(np, self.function)(x)
        result: Floats = self.scale * inner + self.shift
        return result

    def undo(self, z: Floats, beyond: float) -> Floats:
        """`beyond` stands in for a negative value of an f that is never negative."""
        inner = (z - self.shift) / self.scale
        if self.side or self.function == "exp":
            inner = np.where(inner < 0, beyond, inner)
        if self.function == "power":
            root: Floats = np.abs(inner) ** (1 / self.power) * (self.side or np.sign(inner))
            return root
        return np.exp(inner) if self.function == "log" else np.log(inner)

    def log_slope(self, x: Floats) -> float:
        """Summed over the values."""
        power = 0.0 if self.function == "log" else self.power
        own = x.sum() if self.function == "exp" else power != 1 and (power - 1) * np.log(np.abs(x)).sum()
        return float(own) + len(x) * math.log(abs(self.scale * self.power))


@dataclass(frozen=True)
class Reexpression:
    column: str
    links: tuple[Link, ...]  # From the column outwards; none for the column itself.
    # The sum of log |d response / d column| over the cases in the fit, so that AIC and BIC on the
    # column's scale are the model's less twice this. None where it is infinite, as for sqrt(0).
    log_jacobian: float | None

    @property
    def linear(self) -> bool:
        """Then a mean stays a mean on the way back; otherwise it becomes a median."""
        return all(link.function == "power" and link.power == 1 for link in self.links)

    def apply(self, values: Floats) -> Floats:
        for link in self.links:
            values = link.apply(values)
        return values

    def inverse(self, values: Floats) -> Floats:
        """NaN for a value that the response cannot take, such as a negative square root."""
        original = self._undone(values, np.nan)
        return np.where(np.isfinite(original), original, np.nan)

    def interval(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """An end past what the response can take stops at the column's limit, which may be infinite."""
        ends = self._undone(low, 0.0), self._undone(high, 0.0)
        return ends if math.prod(link.direction for link in self.links) > 0 else ends[::-1]

    def _undone(self, values: Floats, beyond: float) -> Floats:
        with np.errstate(all="ignore"):
            for link in reversed(self.links):
                values = link.undo(values, beyond)
        return values


@per_fit
def reexpression_of(fit: Result) -> Reexpression | None:
    """None unless the response is one column, or a function of one that is monotone over the cases used."""
    assert fit.spec.response
    return reexpression(fit.spec.response, fit.dataset, fit.sample.rows)


def reexpression(response: Expression, dataset: Dataset, rows: Ints) -> Reexpression | None:
    if isinstance(response, Name):
        return Reexpression(response.column, (), 0.0)
    names = columns_in(response)
    if len(names) != 1 or dataset.columns[names[0]].kind != "number":
        return None
    values, links, total = dataset.columns[names[0]].values[rows], [], 0.0
    with np.errstate(all="ignore"):
        for step, place in _calls(response):
            link = _link(step, place, values) if place is not None else None
            if link is None or not link.scale or not link.power:
                return None
            links.append(link)
            total, values = total + link.log_slope(values), link.apply(values)
    return Reexpression(names[0], tuple(links), total if math.isfinite(total) else None)


def _calls(expression: Expression) -> list[tuple[Call, int | None]]:
    """From the column outwards, each call with the place of its one argument that holds the column."""
    if not isinstance(expression, Call):
        return []
    if expression.function == "log1p":
        return _calls(call("log", call("+", *expression.arguments, 1.0)))
    places = [place for place, part in enumerate(expression.arguments) if columns_in(part)]
    if len(places) == 1:
        return [*_calls(expression.arguments[places[0]]), (expression, places[0])]
    match expression:
        # The odds, p / (k - p), hold the column once when written as k / (k - p) - 1.
        case Call("/", (top, Call("-", (Constant() as whole, part)) as rest)) if top == part:
            return _calls(call("-", call("/", whole, rest), 1.0))
    return [(expression, None)]


def _link(step: Call, place: int, x: Floats) -> Link | None:
    function = step.function
    if function in LOG_BASES:
        return Link("log", scale=1 / math.log(LOG_BASES[function]))
    if function == "exp":
        return Link("exp")
    if function == "negative":
        return Link(scale=-1.0)
    if function in ("sqrt", "abs"):
        return _power(x, 0.5 if function == "sqrt" else 1.0, even=True)
    if function not in ("+", "-", "*", "/", "^"):
        return None
    k = _constant(step.arguments[1 - place])
    if function in ("+", "-"):
        sign = -1.0 if function == "-" else 1.0
        return Link(scale=sign, shift=k) if place else Link(shift=sign * k)
    if function == "*" or (function == "/" and not place):
        return Link(scale=k if function == "*" else 1 / k)
    if function == "/":
        return _power(x, -1.0, scale=k)
    return None if place else _power(x, k, even=k % 2 != 1)


def _power(x: Floats, power: float, scale: float = 1.0, even: bool = False) -> Link | None:
    if power > 0 and not even:
        return Link(power=power, scale=scale)
    if x.min() < 0 < x.max():
        return None
    side = -1 if x.min() < 0 else 1
    return Link(power=power, scale=scale if even else scale * side, side=side)


def _constant(expression: Expression) -> float:
    """The value of arithmetic on constants, such as 1/3. The fit has already shown that it is a number."""
    if isinstance(expression, Constant):
        return float(expression.value)
    assert isinstance(expression, Call)
    return float(np.asarray(FUNCTIONS[expression.function].compute(*map(_constant, expression.arguments))))
