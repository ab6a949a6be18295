"""What a sentence calls the response, and a change in its prediction: in units, percent, points or odds."""

import math
from dataclasses import dataclass

from analysis.building.reexpression import LOG_BASES
from analysis.grammar.expression import Call, Expression, Name
from analysis.pipeline.outcome import event_text
from analysis.pipeline.result import Result
from analysis.wording.formats import number, short_number
from reports.equations import spoken_name


@dataclass(frozen=True)
class Difference:
    name: str
    size: str
    plural: bool = False  # As odds are.

    @property
    def stated(self) -> str:
        """Such as “y is 3 higher”."""
        return f"{self.name} {'are' if self.plural else 'is'} {self.size}"

    @property
    def had(self) -> str:
        """Such as “a predicted y 3 higher”."""
        return f"{'' if self.plural else 'a '}predicted {self.name} {self.size}"


def logged(variable: Expression | None) -> tuple[Expression, str] | None:
    if isinstance(variable, Call) and variable.function in LOG_BASES:
        return variable.arguments[0], variable.function
    return None


def _event(fit: Result) -> str:
    return event_text(fit.sample.outcome) if fit.sample.yes_or_no else "a success"


def _count(fit: Result) -> str:
    assert fit.spec.response
    return f"{'rate of ' if fit.spec.offsets else ''}{spoken_name(fit.spec.response)}"


def linear_name(fit: Result) -> str:
    """The response on the scale of the coefficients."""
    assert fit.spec.response
    if fit.family.link == "logit":
        return f"log-odds of {_event(fit)}"
    if fit.family.link == "log":
        return f"log {_count(fit)}"
    return f"probability of {_event(fit)}" if fit.sample.yes_or_no else spoken_name(fit.spec.response)


def _unlogged(fit: Result, value: float) -> tuple[str, float] | None:
    """What the coefficients are logs of, and a value as a natural log; unless that would be astronomical."""
    if fit.family.link != "identity":
        name = f"odds of {_event(fit)}" if fit.family.link == "logit" else _count(fit)
    elif own := logged(fit.spec.response):
        name, value = spoken_name(own[0]), value * math.log(LOG_BASES[own[1]])
    else:
        return None
    return (name, value) if abs(value) < 30 else None


def size_text(change: float, unit: str = "") -> str:
    words = [number(abs(change)), unit, "lower" if change < 0 else "higher"]
    return " ".join(filter(None, words)) if change else "no higher or lower"


def ratio_text(log_ratio: float) -> str:
    share = 100 * math.expm1(log_ratio)
    return f"{number(abs(share), 3)}% {'lower' if share < 0 else 'higher'}"


def difference(fit: Result, change: float) -> Difference:
    """For a change on the scale of the coefficients."""
    unlogged, link = _unlogged(fit, change), fit.family.link
    if unlogged and change and unlogged[1] > -5:
        size = ratio_text(unlogged[1])
        if link != "identity" and abs(change) > 0.1:
            size += f" (×\N{NO-BREAK SPACE}{number(math.exp(change), 3)})"
        return Difference(unlogged[0], size, link == "logit")
    if link != "identity":
        return Difference(linear_name(fit), size_text(change), link == "logit")
    if fit.sample.yes_or_no:
        return Difference(linear_name(fit), size_text(100 * change, "percentage points"))
    response = fit.spec.response
    unit = fit.dataset.columns[response.column].unit if isinstance(response, Name) else ""
    return Difference(linear_name(fit), size_text(change, unit))


def level_text(fit: Result, estimate: float) -> str:
    """The prediction where the linear predictor has this value."""
    if fit.family.link == "logit" and abs(estimate) < 9:
        chance = round(1 / (1 + math.exp(-estimate)), 4)
        return f"the predicted probability of {_event(fit)} is {short_number(chance)}"
    if fit.family.link != "logit" and (unlogged := _unlogged(fit, estimate)):
        return f"the predicted {unlogged[0]} is {number(math.exp(unlogged[1]))}"
    return (
        f"the predicted {Difference(linear_name(fit), number(estimate), fit.family.link == 'logit').stated}"
    )
