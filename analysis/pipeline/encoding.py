"""Which coefficients a model's terms have, and what each is called. It holds no value of any case."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, product
from typing import Any

import numpy as np

from analysis.building.forms import power_parts, uncentred
from analysis.dataset import Column, Ints
from analysis.grammar.expression import Expression, display_name
from analysis.grammar.functions.shapes import MISSING_PART
from analysis.grammar.operands import too_many_levels
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.spliced import Spliced
from problems import Problem
from settings import MAX_ABSORBED_LEVELS, MAX_LEVELS, MAX_MODEL_COLUMNS

ABSORBED_ABOVE = 100  # Levels.
MAX_LEVEL_MEANS = 50_000_000  # An absorbed category's levels, times the other columns.

Setting = tuple[Expression, str | None]  # A category and a level, a spline and a part, or a number and None.


@dataclass(frozen=True, slots=True)
class DesignColumn:
    name: str
    term: Term | None  # None for the intercept.
    levels: tuple[str | None, ...] = ()  # For each of the term's variables; None for a number.

    @property
    def settings(self) -> list[Setting]:
        return list(zip(self.term.variables if self.term else (), self.levels, strict=True))

    @property
    def identity(self) -> frozenset[Setting]:
        """What it stands for, whichever way round an interaction is written."""
        return frozenset(self.settings)


@dataclass(frozen=True, eq=False)
class Encoding:
    columns: Sequence[DesignColumn]  # The first rows of the coefficient table.
    spans: dict[Term, range]  # Each term's columns.
    levels: dict[Expression, list[str]]  # Of each category, among the cases in the fit.
    baselines: dict[Expression, str]
    every_level: frozenset[tuple[Term, Expression]]  # Where even a category's baseline has a column.
    parts: dict[Expression, list[str | None]]  # Of each number that stands for several columns.
    absorbed: Term | None = None  # The category that is fitted without building its columns.

    @property
    def width(self) -> int:
        """About how many columns are built."""
        others = len(self.columns) - (len(self.spans[self.absorbed]) if self.absorbed else 0)
        return min(2 * others, len(self.columns))

    def is_plain_number(self, variable: Expression) -> bool:
        return variable not in self.levels and variable not in self.parts

    def contrasted(self, term: Term, variable: Expression) -> bool:
        """False for a category with a column for every level, which is measured from no baseline."""
        return (term, variable) not in self.every_level

    def columns_of(self, terms: Iterable[Term | None]) -> list[int]:
        """Ascending. None stands for the intercept."""
        return sorted(column for term in terms for column in (self.spans[term] if term else [0]))


def encode(spec: ModelSpec, variables: Mapping[Expression, Column], rows: Ints) -> Encoding:
    levels = {
        variable: _levels_present(column, rows)
        for variable, column in variables.items()
        if column.dictionary is not None
    }
    absorbed = _absorbed(spec, levels)
    for variable, present in levels.items():
        if len(present) > (MAX_ABSORBED_LEVELS if Term((variable,)) == absorbed else MAX_LEVELS):
            raise too_many_levels(variables[variable].name, len(present))
    spared = len(levels[absorbed.variables[0]]) - 1 if absorbed else 0
    most = min(MAX_MODEL_COLUMNS, MAX_LEVEL_MEANS // (spared + 1))
    parts = {
        variable: _parts_needed(variable, variables, rows)
        for variable in variables
        if variables[variable].parts
    }
    chosen, usual = spec.baseline_levels, -1 if spec.coding == "sum" else 0
    baselines = {
        variable: chosen[variable] if chosen.get(variable) in present else present[usual]
        for variable, present in levels.items()
    }
    columns = [DesignColumn("Intercept", None)] if spec.intercept else []
    of_absorbed: Callable[[], list[DesignColumn]] = list
    spans: dict[Term, range] = {}
    every_level = set()
    stands_for_intercept = not spec.intercept
    for term in spec.terms:
        shown: list[list[Any]] = []
        for variable in term.variables:
            if variable not in levels:
                shown.append(parts.get(variable, [None]))
                continue
            # R's rule: a category drops its baseline only where an earlier term covers the rest of this one.
            rest = term.members - {variable}
            covered = not rest or any(rest <= earlier.members for earlier in spans)
            if stands_for_intercept or not covered or len(levels[variable]) == 1:
                every_level.add((term, variable))
                shown.append(levels[variable])
            else:
                shown.append(levels[variable].copy())
                shown[-1].remove(baselines[variable])
            stands_for_intercept = False
        start = len(columns) + (spared if absorbed in spans else 0)
        spans[term] = range(start, start + math.prod(map(len, shown)))
        if spans[term].stop - (spared if absorbed in spans else 0) > most:
            raise Problem(
                f"With {term.name} the model has more than {most:,} columns"
                + (f" beside {absorbed.name}." if absorbed else "."),
                "Drop a term, or merge the levels of a category.",
            )
        if term == absorbed:
            of_absorbed = partial(_design_columns, term, shown)
        else:
            columns += _design_columns(term, shown)
    every: Sequence[DesignColumn] = columns
    if absorbed:
        every = Spliced(
            columns[: spans[absorbed].start], spared, of_absorbed, columns[spans[absorbed].start :]
        )
    return Encoding(every, spans, levels, baselines, frozenset(every_level), parts, absorbed)


def _absorbed(spec: ModelSpec, levels: dict[Expression, list[str]]) -> Term | None:
    """The largest category that is a term by itself, if it is large and in no interaction."""
    if not (spec.family.absorbs and spec.intercept) or spec.covariance.ordered:
        return None
    alone = [variable for variable in levels if Term((variable,)) in spec.terms]
    largest = max(alone, key=lambda variable: len(levels[variable]), default=None)
    if largest is None or len(levels[largest]) <= ABSORBED_ABOVE:
        return None
    return Term((largest,)) if sum(largest in term.members for term in spec.terms) == 1 else None


def _design_columns(term: Term, shown: list[list[str | None]]) -> list[DesignColumn]:
    """One for each choice of a level from each variable. The first variable's levels change fastest."""
    names = [
        [name if level is None else f"{name}[{level}]" for level in levels]
        for name, levels in zip(map(display_name, term.variables), shown, strict=True)
    ]
    choices = zip(product(*names[::-1]), product(*shown[::-1]), strict=True)
    return [DesignColumn(":".join(parts[::-1]), term, levels[::-1]) for parts, levels in choices]


def _parts_needed(
    variable: Expression, variables: Mapping[Expression, Column], rows: Ints
) -> list[str | None]:
    """A filled number needs no indicator where no case is filled, nor does its square beside it."""
    parts, power = variables[variable].parts or {}, power_parts(variable)
    beside = power and any(uncentred(other) == power.base for other in variables)
    return [name for name in parts if name != MISSING_PART or (parts[name][rows].any() and not beside)]


def _levels_present(column: Column, rows: Ints) -> list[str]:
    codes = column.values if len(rows) == len(column.values) else column.values[rows]
    return list(compress(column.levels, np.bincount(codes).tolist()))
