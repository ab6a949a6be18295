"""The cases on which remedies are tried: all that a fit rests on, or a fixed sample of them."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from propcache import cached_property
from scipy import sparse

from analysis.dataset import Column, Dataset, Floats, Ints, sampled_rows
from analysis.diagnostics.residuals import judged_rows
from analysis.grammar.expression import Expression, columns_in
from analysis.grammar.variables import evaluate, looks_back
from analysis.model.spec import Term
from analysis.pipeline.fixed_effects import many_effects
from analysis.pipeline.result import Result

# Any departure that is big enough to matter is unmistakable in this many cases.
MIN_CASES, MAX_CASES, MAX_CELLS = 1_500, 5_000, 50_000
WHOLE_UP_TO = 150_000  # Cells. No sample is drawn from so few, unless there are too many cases.
MAX_WIDTH = 300  # Columns, apart from those of the largest category.
CASES_FOR_EACH_COLUMN = 5


@dataclass(frozen=True, eq=False)
class Study:
    """Arrays have an entry for each of `rows`."""

    fit: Result
    rows: Ints
    absorbed: Term | None  # A category that is taken out by its means, and so needs no columns.
    clusters: Ints | None = None  # From 0, where errors go together in groups.
    sequence: Ints | None = None  # Positions in time order, where errors run in waves.
    memo: dict[Any, Any] = field(default_factory=dict, init=False)

    @property
    def sampled(self) -> bool:
        return len(self.rows) < len(judged_rows(self.fit)) - 1  # One influential case may have been left out.

    @cached_property
    def levels(self) -> Ints | None:
        """Of the absorbed category, from 0."""
        if self.absorbed is None:
            return None
        return np.unique(self.column(self.absorbed.variables[0]).values, return_inverse=True)[1]

    @cached_property
    def members(self) -> sparse.csc_array:
        """Levels × cases."""
        assert self.levels is not None
        return sparse.csc_array((np.ones(len(self.rows)), self.levels, np.arange(len(self.rows) + 1)))

    def column(self, variable: Expression) -> Column:
        if variable not in self.memo:
            fit = self.fit
            if variable in fit.sample.variables:
                self.memo[variable] = self._taken(fit.sample.variables[variable])
            elif not self.sampled or looks_back(variable):
                self.memo[variable] = self._taken(evaluate(variable, fit.dataset))
            else:
                columns = {name: self._taken(fit.dataset.columns[name]) for name in columns_in(variable)}
                self.memo[variable] = evaluate(variable, Dataset(columns, fit.dataset.cases[self.rows]))
        column: Column = self.memo[variable]
        return column

    def _taken(self, column: Column) -> Column:
        parts = column.parts and {name: part[self.rows] for name, part in column.parts.items()}
        return replace(column, values=column.values[self.rows], parts=parts, made_from=None)

    def distinct(self, variable: Expression) -> int:
        if (key := ("distinct", variable)) not in self.memo:
            self.memo[key] = len(np.unique(self.column(variable).values))
        return int(self.memo[key])

    def limits(self, variable: Expression) -> tuple[float, float]:
        """Over every case in the fit, since a remedy must lose none."""
        if (key := ("limits", variable)) not in self.memo:
            known = self.fit.sample.variables.get(variable) or evaluate(variable, self.fit.dataset)
            rows = self.fit.sample.rows
            values = known.values if len(rows) == len(known.values) else known.values[rows]
            self.memo[key] = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        limits: tuple[float, float] = self.memo[key]
        return limits

    def columns_of(self, term: Term) -> Floats:
        """Columns × cases, with a column for every level."""
        block = np.ones((1, len(self.rows)))
        for column in map(self.column, term.variables):
            if column.dictionary is not None:
                part = 1.0 * (column.values == np.unique(column.values)[:, None])
            else:
                part = np.array(list(column.parts.values())) if column.parts else column.values[None]
            block = (part[:, None] * block).reshape(-1, len(self.rows))
        return block

    def inflation(self, direction: Floats, residual: Floats) -> float:
        """How many times dependent errors multiply the variance of their sum along a direction."""
        if self.clusters is not None:
            scores = direction * residual
            sums = np.bincount(self.clusters, scores)
            return max(float(sums @ sums) / (float(scores @ scores) or 1.0), 1.0)
        if self.sequence is None:
            return 1.0
        # The spectrum of errors of first order, averaged over the frequencies that the direction has.
        correlation = min(max(lag_correlation(residual[self.sequence]), 0.0), 0.98)
        power = np.abs(np.fft.rfft(direction[self.sequence], 2 * len(direction))) ** 2
        cosines = np.cos(np.linspace(0, np.pi, len(power)))
        spectrum = (1 - correlation**2) / (1 + correlation**2 - 2 * correlation * cosines)
        return max(float(power @ spectrum) / (float(power.sum()) or 1.0), 1.0)


def lag_correlation(values: Floats) -> float:
    return float(values[1:] @ values[:-1]) / (float(values @ values) or 1.0)


def rounded(value: float, digits: int = 2) -> float:
    """To some significant digits."""
    return float(f"{value:.{digits}g}")


def rounded_within(value: float, span: float) -> float:
    """To the second digit of a span."""
    return round(float(value), 1 - math.floor(math.log10(span))) + 0.0


def study_of(fit: Result) -> Study | None:
    """None for a model so wide that trying others would take too long."""
    rows, absorbed = judged_rows(fit), many_effects(fit)
    levels = len(fit.encoding.spans[absorbed]) if absorbed else 0
    width = len(fit.encoding.columns) - levels
    if width > MAX_WIDTH:
        return None
    most = max(min(MAX_CASES, MAX_CELLS // max(width, 1)), MIN_CASES, CASES_FOR_EACH_COLUMN * width)
    if len(rows) <= MAX_CASES and len(rows) * width <= WHOLE_UP_TO:
        return Study(fit, rows, absorbed)
    if absorbed and len(rows) > most < CASES_FOR_EACH_COLUMN * levels:
        # A case says nothing without others of its level, so only some levels are drawn from.
        codes = fit.sample.variables[absorbed.variables[0]].values[rows]
        drawn = sampled_rows(np.flatnonzero(np.bincount(codes)), most // CASES_FOR_EACH_COLUMN)
        rows = rows[np.isin(codes, drawn)]
    return Study(fit, sampled_rows(rows, most), absorbed)
