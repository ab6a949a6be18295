"""Which families suit a response, which of them it starts with, and which of its values is the event."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analysis.dataset import Column, Dataset, level_text, per_column, two_valued
from analysis.describing.column_profile import present_values
from analysis.grammar.expression import Call, Constant, Expression, call
from analysis.grammar.variables import evaluate, is_condition
from analysis.model.spec import ModelSpec
from analysis.pipeline.families import Family, LeastSquares
from analysis.pipeline.glm_families import Binomial, Poisson, QuasiBinomial, QuasiPoisson
from analysis.pipeline.outcome import levels_of, outcome_of

ResponseKind = Literal["two values", "share", "count", "positive", "other"]
SUITED: dict[ResponseKind, list[Family]] = {
    "two values": [Binomial(), LeastSquares(), Poisson()],
    "share": [LeastSquares(), Binomial(), QuasiBinomial()],
    "count": [LeastSquares(), Poisson(), QuasiPoisson()],
    "positive": [LeastSquares(), Poisson(), QuasiPoisson()],
    "other": [LeastSquares()],
}


@per_column
def response_kind(column: Column) -> ResponseKind:
    if column.kind != "number":
        return "two values" if column.kind == "category" and len(levels_of(column)) == 2 else "other"
    values = present_values(column)
    if not len(values) or (low := values.min()) == (high := values.max()):
        return "other"
    if two_valued(values[:1000]) and two_valued(values):
        return "two values"
    if low < 0:
        return "other"
    if high <= 1:
        return "share"
    return "count" if all((own == np.rint(own)).all() for own in (values[:1000], values)) else "positive"


def with_response(spec: ModelSpec, response: Expression, dataset: Dataset) -> ModelSpec:
    """A two-valued response starts a logistic model. A count after a count keeps its family."""
    if response == spec.response:
        return spec
    column = evaluate(response, dataset)
    kind = "two values" if column.kind == "category" else response_kind(column)
    family = SUITED[kind][0]
    if kind == "count" and isinstance(spec.family, Poisson):
        family = spec.family
    return with_family(replace(spec, response=response), family, dataset)


def with_family(spec: ModelSpec, family: Family, dataset: Dataset) -> ModelSpec:
    """An offset is on the scale of the coefficients, so it follows to another link only as a log to logs."""
    assert spec.response
    response, column = spec.response, evaluate(spec.response, dataset)
    if isinstance(family, Binomial) and column.kind == "number" and response_kind(column) == "two values":
        low, high = np.nanmin(column.values), float(np.nanmax(column.values))
        if (low, high) != (0, 1):
            response = call("==", response, high)
    logs = tuple(own for own in spec.offsets if isinstance(own, Call) and own.function == "log")
    offsets = spec.offsets if family.link == spec.family.link else logs if family.link == "log" else ()
    return replace(spec, response=response, family=family, offsets=offsets)


@dataclass(frozen=True)
class Event:
    """Of a response with two values."""

    subject: Expression
    value: str | float  # The one that counts as 1.
    other: str | float

    @property
    def texts(self) -> list[str]:
        return [level_text(self.value), level_text(self.other)]

    @property
    def plain(self) -> bool:
        """Whether the subject can be the response as it stands: a category, or 0 and 1."""
        return isinstance(self.value, str) or {self.value, self.other} == {0, 1}


def event_of(spec: ModelSpec, dataset: Dataset) -> Event | None:
    """None for a response that is not one of two values of something, such as I(x > 5)."""
    assert spec.response
    match outcome := outcome_of(spec.response, dataset, spec.filter):
        case Call("==", (subject, Constant(value))):
            pass
        case _ if is_condition(outcome):
            return None
        case _:
            subject, value = outcome, 1.0
    column = evaluate(subject, dataset)
    if response_kind(column) != "two values":
        return None
    values: list[str | float] = [*levels_of(column)]
    if column.kind == "number":
        values = [float(np.nanmin(column.values)), float(np.nanmax(column.values))]
    return Event(subject, value, values[1 - values.index(value)]) if value in values else None
