"""The result of a fit that absorbs a category: it has every level's coefficient, as if each had a column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from propcache import cached_property

from analysis.dataset import Dataset, Floats, Ints
from analysis.engine.coefficients import coefficient_rows, why_no_error
from analysis.engine.fit import Fit, inside
from analysis.engine.level_errors import level_errors
from analysis.model.spec import Term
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
    def per_coefficient(self) -> list[Coefficient]:
        (own, compact), rows = self.spans, self.compact.per_coefficient
        columns = [self.encoding.columns[0], *self.encoding.columns[own.start : own.stop]]
        heads = [(column.name, column.term, None, column.identity) for column in columns]
        why = why_no_error(self)
        intercept, *levels = coefficient_rows(self.compact, heads, *self._levels(), lambda *_: why)
        return [intercept, *rows[1 : compact.start], *levels, *rows[compact.stop :]]

    @cached_property
    def combinations(self) -> tuple[Floats, Ints, Floats]:
        """The intercept, then each other level than the baseline, in multiples of the compact coefficients.

        Also those other levels, and the share of each level in what they are measured from.
        """
        fit, term, span = self.compact, self.encoding.absorbed, self.spans[1]
        assert term
        contrast = fit.matrix.design.contrasts[term][0]
        assert contrast is not None
        names = self.encoding.levels[term.variables[0]]
        baseline = names.index(self.encoding.baselines[term.variables[0]])
        others, reference = np.delete(np.arange(len(names)), baseline), np.zeros(len(names))
        reference[baseline if self.spec.coding != "sum" else slice(None)] = 1.0
        reference /= reference.sum()
        block = np.zeros((len(fit.matrix.centre), len(names)))
        block[0, 0], block[span, 0] = 1.0, contrast[:, :-1] @ reference
        block[span, 1:] = contrast[:, others] - block[span, :1]
        return block, others, reference

    def _levels(self) -> tuple[Floats, Floats]:
        """The estimates and standard errors of the `combinations`."""
        fit, solution, (block, others, reference) = self.compact, self.compact.solution, self.combinations
        block = block - np.outer(fit.matrix.centre, block[0])
        estimates, directions = solution.slopes @ block[solution.kept], solution.directions(block).T
        estimates[0] += fit.matrix.centre[-1]
        estimates[np.abs(estimates) < solution.negligible * np.linalg.norm(directions, axis=1)] = 0.0
        first = level_errors(fit, directions[:1], None, reference)
        return estimates, np.append(first, level_errors(fit, directions[1:], others, -reference))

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
        return self.compact.headline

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
    return result.combinations[0][:-1, column and column - result.spans[0].start + 1]
