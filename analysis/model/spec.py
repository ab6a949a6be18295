"""A model as a frozen value."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from analysis.grammar.expression import (
    Expression,
    abbreviated,
    cases_in,
    columns_in,
    display_name,
    formula_text,
)
from analysis.pipeline.covariance import Classical, Covariance
from analysis.pipeline.families import Family, LeastSquares


@dataclass(frozen=True)
class Term:
    """What is added or dropped as a whole: one variable, or the interaction of several."""

    variables: tuple[Expression, ...] = field(compare=False)
    members: frozenset[Expression] = field(init=False, repr=False)  # So that a:b equals b:a.

    def __post_init__(self) -> None:
        object.__setattr__(self, "members", frozenset(self.variables))

    def __str__(self) -> str:
        return ":".join(map(formula_text, self.variables))

    @property
    def name(self) -> str:
        return ":".join(map(display_name, self.variables))

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for variable in self.variables for name in columns_in(variable)))


@dataclass(frozen=True)
class ModelSpec:
    response: Expression | None = None  # None until one is chosen.
    terms: tuple[Term, ...] = ()
    intercept: bool = True
    filter: Expression | None = None
    weights: Expression | None = None
    flagged: tuple[int, ...] = ()  # Case numbers, in the order of their rows in the coefficient table.
    omitted: tuple[int, ...] = ()
    reasons: tuple[tuple[int, str], ...] = ()  # Why a case was flagged or omitted.
    baselines: tuple[tuple[Expression, str], ...] = ()  # A category and its chosen baseline level.
    coding: Literal["treatment", "sum"] = "treatment"
    family: Family = field(default_factory=LeastSquares)
    covariance: Covariance = field(default_factory=Classical)
    confidence: float = 0.95
    alternative: Literal["two-sided", "greater", "less"] = "two-sided"

    def __post_init__(self) -> None:
        # R's order: main effects as written, then interactions by degree.
        ordered = sorted(dict.fromkeys(self.terms), key=lambda term: len(term.variables))
        object.__setattr__(self, "terms", tuple(ordered))

    @cached_property
    def predictors(self) -> tuple[Expression, ...]:
        """The distinct variables on the right-hand side."""
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term.variables))

    @property
    def predictor_columns(self) -> list[str]:
        """The columns that the predictors are made from, which a new case must have."""
        return list(dict.fromkeys(name for variable in self.predictors for name in columns_in(variable)))

    @property
    def named_cases(self) -> set[int]:
        """Every case that the model knows by its number."""
        variables = (self.response, self.filter, self.weights, *self.predictors, *dict(self.baselines))
        return {*self.flagged, *self.omitted, *(case for own in variables for case in cases_in(own))}

    @property
    def level(self) -> str:
        return f"{100 * self.confidence:g}%"

    @property
    def formula(self) -> str:
        return self._written(formula_text)

    @property
    def short_formula(self) -> str:
        """For showing only: a long list of cases is cut short."""
        return self._written(lambda variable: formula_text(abbreviated(variable)))

    def _written(self, write: Callable[[Expression], str]) -> str:
        if self.response is None:
            return ""
        parts = ["0"] * (not self.intercept) + [":".join(map(write, term.variables)) for term in self.terms]
        return f"{write(self.response)} ~ {' + '.join(parts) or '1'}"
