"""The result of a fit that absorbs a category: it has every level's coefficient, as if each had a column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from propcache import cached_property

from analysis.dataset import Dataset, Floats, Ints
from analysis.engine.coefficients import coefficient_rows, why_no_error
from analysis.engine.fit import Fit, inside
from analysis.engine.level_errors import level_errors
from analysis.engine.summary import headline
from analysis.model.spec import Term
from analysis.pipeline.encoding import DesignColumn, Encoding
from analysis.pipeline.records import (
    CaseFigures,
    Coefficient,
    FTest,
    ModelSummary,
    PredictionErrors,
    Predictions,
    Statistic,
)
from analysis.pipeline.result import Result
from analysis.pipeline.spliced import Spliced


@dataclass(frozen=True, eq=False)
class AbsorbedResult(Result):
    compact: Fit  # The same fit, with a few columns for the category.

    @cached_property
    def spans(self) -> tuple[range, range]:
        """The category's columns here, and in the compact fit."""
        assert self.encoding.absorbed
        return self.encoding.spans[self.encoding.absorbed], self.compact.encoding.spans[
            self.encoding.absorbed
        ]

    def compact_column(self, column: int) -> int | None:
        """None for the intercept and the category's levels, which the compact fit measures otherwise."""
        own, compact = self.spans
        if not column or column in own:
            return None
        return column if column < own.start else column - len(own) + len(compact)

    @cached_property
    def per_coefficient(self) -> Sequence[Coefficient]:
        own, rows = self.spans[0], self.unabsorbed
        # Bound to the compact fit alone. A cycle through `self` would keep a large fit's memory past its use.
        levels = partial(_level_rows, self.compact, self.encoding)
        return Spliced(rows[: own.start], len(own), levels, rows[own.start :])

    @cached_property
    def unabsorbed(self) -> Sequence[Coefficient]:
        rows, compact = self.compact.per_coefficient, self.spans[1]
        intercept = _rows(self.compact, self.encoding.columns[:1], None)
        return [*intercept, *rows[1 : compact.start], *rows[compact.stop :]]

    @cached_property
    def estimated(self) -> list[int]:
        (own, compact), kept = self.spans, self.compact.estimated
        after = (column + len(own) - len(compact) for column in kept if column >= compact.stop)
        return [*(column for column in kept if column < own.start), *own, *after]

    @property
    def model(self) -> ModelSummary:
        return self.compact.model

    @property
    def per_case(self) -> CaseFigures:
        return self.compact.per_case

    @property
    def press(self) -> float | None:
        return self.compact.press

    @property
    def headline(self) -> list[Statistic]:
        return headline(self)

    @property
    def df(self) -> float:
        return self.compact.df

    def predict(self, new: Dataset, numbered: bool = False) -> Predictions:
        return self.compact.predict(new, numbered)

    def prediction_errors(self, rows: Ints) -> PredictionErrors:
        return self.compact.prediction_errors(rows)

    def test(self, terms: Sequence[Term]) -> FTest | None:
        return self.compact.test(terms)


def combination_of(result: Result, column: int) -> Floats:
    """A coefficient in multiples of those of `inside(result, compact=True)`."""
    if (own := result.compact_column(column)) is not None:
        return np.eye(1, len(inside(result, compact=True).encoding.columns), own).ravel()
    assert isinstance(result, AbsorbedResult)
    levels = _measured(result.compact)[0][[column - result.spans[0].start]] if column else None
    return _combinations(result.compact, levels)[:-1, 0]


def _measured(fit: Fit) -> tuple[Ints, Floats]:
    """The absorbed levels that have coefficients, and each level's share in what those are measured from."""
    assert fit.absorbed
    names = fit.encoding.levels[fit.absorbed.variables[0]]
    baseline = names.index(fit.encoding.baselines[fit.absorbed.variables[0]])
    reference = np.zeros(len(names))
    reference[baseline if fit.spec.coding != "sum" else slice(None)] = 1.0
    return np.delete(np.arange(len(names)), baseline), reference / reference.sum()


def _combinations(fit: Fit, levels: Ints | None) -> Floats:
    """A column for each of some levels, or else for the intercept, in multiples of the fit's coefficients."""
    assert fit.absorbed
    span, contrast = fit.encoding.spans[fit.absorbed], fit.matrix.design.contrasts[fit.absorbed][0]
    assert contrast is not None
    origin = np.dot(contrast[:, :-1], _measured(fit)[1])[:, None]
    block = np.zeros((len(fit.matrix.centre), 1 if levels is None else len(levels)))
    if levels is None:
        block[0], block[span] = 1.0, origin
    else:
        block[span] = contrast[:, levels] - origin
    return block


def _level_rows(fit: Fit, encoding: Encoding) -> list[Coefficient]:
    assert fit.absorbed
    span = encoding.spans[fit.absorbed]
    return _rows(fit, encoding.columns[span.start : span.stop], _measured(fit)[0])


def _rows(fit: Fit, columns: Sequence[DesignColumn], levels: Ints | None) -> list[Coefficient]:
    """Of some levels, or else of the intercept."""
    solution, reference, block = fit.solution, _measured(fit)[1], _combinations(fit, levels)
    block -= np.outer(fit.matrix.centre, block[0])
    estimates, directions = solution.slopes @ block[solution.kept], solution.directions(block).T
    if levels is None:
        estimates += fit.matrix.centre[-1]
    estimates[np.abs(estimates) < solution.negligible * np.linalg.norm(directions, axis=1)] = 0.0
    errors = level_errors(fit, directions, levels, reference if levels is None else -reference)
    heads, why = [(column.name, column.term, None, column.identity) for column in columns], why_no_error(fit)
    return coefficient_rows(fit, heads, estimates, errors, lambda *_: why)
