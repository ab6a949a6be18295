"""How terms become columns of the design matrix, which is only ever built a block of rows at a time."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.dataset import Column, Floats, Ints
from analysis.grammar.expression import Expression, display_name
from analysis.grammar.variables import numbers_of, recode, too_many_levels
from analysis.model.spec import ModelSpec, Term
from problems import Problem
from settings import MAX_LEVELS, MAX_MODEL_COLUMNS

# Each predictor's numbers or, for a category, positions in the design's levels (-1 for any other).
Values = Mapping[Expression, NDArray[Any]]


@dataclass(frozen=True)
class DesignColumn:
    name: str
    term: Term | None  # None for the intercept.
    levels: tuple[str | None, ...] = ()  # For each of the term's variables; None for a number.


@dataclass(frozen=True, eq=False)
class Design:
    columns: tuple[DesignColumn, ...]
    spans: dict[Term, range]
    levels: dict[Expression, list[str]]  # Of each category, among the cases in the fit.
    baselines: dict[Expression, str]  # The level that has no column of its own.
    # For each variable of each term: None for a number, else columns × (levels + 1). The last is for code -1.
    contrasts: dict[Term, tuple[Floats | None, ...]]
    intercept: bool

    def encode(self, variables: Mapping[Expression, Column]) -> Values:
        return {
            variable: recode(column, self.levels[variable]) if variable in self.levels else numbers_of(column)
            for variable, column in variables.items()
        }

    def fill(self, values: Values, rows: Ints | slice, out: Floats) -> None:
        """Writes each design column into a row of `out`; NaN where a value is missing or a level unknown."""
        if self.intercept:
            out[0] = 1.0
        for term, span in self.spans.items():
            if self.contrasts[term][0] is None and len(term.variables) == 1:
                out[span.start] = values[term.variables[0]][rows]
                continue
            block = None
            for variable, contrast in zip(term.variables, self.contrasts[term], strict=True):
                part = values[variable][rows]
                part = part[None] if contrast is None else contrast.take(part, axis=1)
                # The first variable varies fastest, as in R.
                block = part if block is None else (part[:, None] * block).reshape(-1, part.shape[1])
            out[span.start : span.stop] = block


def make_design(spec: ModelSpec, variables: Mapping[Expression, Column], rows: Ints) -> Design:
    levels = {
        variable: _levels_present(column, rows)
        for variable, column in variables.items()
        if column.dictionary is not None
    }
    chosen = dict(spec.baselines)
    baselines = {
        variable: chosen[variable] if chosen.get(variable) in present else present[-(spec.coding == "sum")]
        for variable, present in levels.items()
    }
    columns = [DesignColumn("Intercept", None)] if spec.intercept else []
    spans: dict[Term, range] = {}
    contrasts: dict[Term, tuple[Floats | None, ...]] = {}
    stands_for_intercept = not spec.intercept
    for term in spec.terms:
        shown: list[list[Any]] = []
        for variable in term.variables:
            if variable not in levels:
                shown.append([None])
                continue
            # R's rule: a category drops its baseline only where an earlier term covers the rest of this one.
            rest = term.members - {variable}
            covered = not rest or any(rest <= earlier.members for earlier in spans)
            every_level = stands_for_intercept or not covered or len(levels[variable]) == 1
            stands_for_intercept = False
            shown.append([level for level in levels[variable] if every_level or level != baselines[variable]])
        spans[term] = range(len(columns), len(columns) + math.prod(map(len, shown)))
        if spans[term].stop > MAX_MODEL_COLUMNS:
            raise Problem(
                f"With {term.name} the model has more than {MAX_MODEL_COLUMNS:,} columns.",
                "Drop a term, or merge the levels of a category.",
            )
        columns += [_design_column(term, choice[::-1]) for choice in product(*shown[::-1])]
        contrasts[term] = tuple(
            _contrast(levels[variable], own, spec.coding) if variable in levels else None
            for variable, own in zip(term.variables, shown, strict=True)
        )
    return Design(tuple(columns), spans, levels, baselines, contrasts, spec.intercept)


def _design_column(term: Term, levels: tuple[str | None, ...]) -> DesignColumn:
    parts = (
        display_name(variable) + ("" if level is None else f"[{level}]")
        for variable, level in zip(term.variables, levels, strict=True)
    )
    return DesignColumn(":".join(parts), term, levels)


def _levels_present(column: Column, rows: Ints) -> list[str]:
    present = np.flatnonzero(np.bincount(column.values[rows]))
    if len(present) > MAX_LEVELS:
        raise too_many_levels(column.name, len(present))
    return [column.levels[code] for code in present]


def _contrast(levels: list[str], shown: list[str], coding: str) -> Floats:
    own = set(shown)
    has_column = np.array([level in own for level in levels] + [False])
    contrast = np.zeros((len(shown), len(levels) + 1))
    contrast[:, ~has_column] = -1.0 if coding == "sum" else 0.0
    contrast[np.arange(len(shown)), np.flatnonzero(has_column)] = 1.0
    contrast[:, -1] = np.nan
    return contrast
