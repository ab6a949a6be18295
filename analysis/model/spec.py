"""A model as a frozen value."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from propcache import cached_property

from analysis.case_list import NO_CASES, CaseList
from analysis.dataset import Dataset, Ints
from analysis.grammar.expression import (
    OFFSET,
    Expression,
    Name,
    abbreviated,
    call,
    columns_in,
    display_name,
    formula_text,
    with_names,
)
from analysis.grammar.variables import columns_at_same_case, evaluate, is_condition
from analysis.model.parts import AppliesToData, named_in
from analysis.pipeline.covariance import Classical, Covariance
from analysis.pipeline.families import Family, LeastSquares
from analysis.preparation.parts import Correction, Definition, Label, Naming, Order, Recoding, are_modest
from problems import Problem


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

    @property
    def present_columns(self) -> list[str]:
        """Those that it reads at the same case, as a lag does not."""
        return [name for variable in self.variables for name in columns_at_same_case(variable)]


@dataclass(frozen=True)
class Reason:
    """Why some cases were flagged or omitted."""

    text: str
    cases: CaseList


@dataclass(frozen=True)
class Baseline(AppliesToData):
    """The level of a category that the others are compared with."""

    category: Expression
    level: str

    def __str__(self) -> str:
        return f"{display_name(self.category)}: {self.level}"

    def applied_to(self, dataset: Dataset) -> Dataset:
        if self.level not in evaluate(self.category, dataset).levels:
            problem = f"{display_name(self.category)} is never “{self.level}”."
            raise Problem(problem, "Choose one of its levels.")
        return dataset


@dataclass(frozen=True)
class ModelSpec:
    """A field is stored only where it is not its default, so a default never changes. See parts.py."""

    # What prepares the data, in the order that it does so.
    namings: tuple[Naming, ...] = field(default=(), kw_only=True)
    corrections: tuple[Correction, ...] = field(default=(), kw_only=True)
    recodings: tuple[Recoding, ...] = field(default=(), kw_only=True)
    definitions: tuple[Definition, ...] = field(default=(), kw_only=True)  # Each after those that it uses.
    order: Order | None = field(default=None, kw_only=True)
    label: Label | None = field(default=None, kw_only=True)

    response: Expression | None = None  # None until one is chosen.
    terms: tuple[Term, ...] = ()
    intercept: bool = True
    offsets: tuple[Expression, ...] = ()  # Added to the linear predictor, each with a coefficient of 1.
    filter: Expression | None = None
    weights: Expression | None = None
    flagged: CaseList = NO_CASES  # In the order of their rows in the coefficient table.
    omitted: CaseList = NO_CASES  # Ascending.
    reasons: tuple[Reason, ...] = ()
    baselines: tuple[Baseline, ...] = ()
    coding: Literal["treatment", "sum"] = "treatment"
    family: Family = field(default_factory=LeastSquares)
    covariance: Covariance = field(default_factory=Classical)
    confidence: float = 0.95
    alternative: Literal["two-sided", "greater", "less"] = "two-sided"

    def __post_init__(self) -> None:
        # R's order: main effects as written, then interactions by degree.
        ordered = sorted(dict.fromkeys(self.terms), key=lambda term: len(term.variables))
        object.__setattr__(self, "terms", tuple(ordered))

    def recoding_of(self, column: str) -> Recoding:
        return next((own for own in self.recodings if own.column.column == column), Recoding(Name(column)))

    def expanded(self, expression: Expression) -> Expression:
        """With each named variable written out in the file's columns."""
        return with_names(expression, self._meanings)

    @cached_property
    def _meanings(self) -> dict[str, Expression]:
        meanings: dict[str, Expression] = {}
        for definition in self.definitions:
            meanings[definition.name] = with_names(definition.expression, meanings)
        return meanings

    @property
    def columns_used(self) -> list[str]:
        """Those that its fit rests on, named variables and their sources among them."""
        model = replace(self, corrections=(), recodings=(), definitions=(), label=None, baselines=())
        names = dict.fromkeys(name for expression in model.expressions for name in columns_in(expression))
        for definition in reversed(self.definitions):
            if definition.name in names:
                names |= dict.fromkeys(columns_in(definition.expression))
        return list(names)

    @cached_property
    def predictors(self) -> tuple[Expression, ...]:
        """The distinct variables on the right-hand side."""
        return tuple(dict.fromkeys(variable for term in self.terms for variable in term.variables))

    @property
    def ticked_columns(self) -> set[str]:
        """Those that its terms read at the same case."""
        return {name for term in self.terms for name in term.present_columns}

    @property
    def predictor_columns(self) -> list[str]:
        """The columns that the predictors are made from, which a new case must have."""
        return list(dict.fromkeys(name for variable in self.predictors for name in columns_in(variable)))

    @property
    def expressions(self) -> list[Expression]:
        """Every expression in any of its parts."""
        return list(dict.fromkeys(named for named in named_in(self) if not isinstance(named, CaseList)))

    @property
    def well_formed(self) -> bool:
        """What edits ensure, and the annotations cannot."""
        marked_once = self.flagged - self.omitted is self.flagged
        filtered = self.filter is None or is_condition(self.filter)
        prepared = are_modest(self.definitions) and all(len(own.case) == 1 for own in self.corrections)
        return (
            prepared
            and marked_once
            and filtered
            and 0 < self.confidence < 1
            and all(t.variables for t in self.terms)
        )

    @property
    def baseline_levels(self) -> dict[Expression, str]:
        return {baseline.category: baseline.level for baseline in self.baselines}

    def reasons_for(self, cases: Ints) -> dict[int, str]:
        """For those of the cases that have one."""
        return {
            case: reason.text
            for reason in self.reasons
            for case in cases[np.isin(cases, reason.cases.numbers)].tolist()
        }

    @property
    def level(self) -> str:
        return f"{100 * self.confidence:g}%"

    @cached_property
    def formula(self) -> str:
        return self._written(formula_text)

    @property
    def short_formula(self) -> str:
        """For showing only: a long list of cases is cut short."""
        return self._written(lambda variable: formula_text(abbreviated(variable)))

    def _written(self, write: Callable[[Expression], str]) -> str:
        if self.response is None:
            return ""
        terms = [":".join(map(write, term.variables)) for term in self.terms]
        terms += [write(call(OFFSET, offset)) for offset in self.offsets]
        parts = terms if self.intercept else ["0", *terms]
        return f"{write(self.response)} ~ {' + '.join(parts) or '1'}"
