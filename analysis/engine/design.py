"""The design matrix, which is only ever built a block of rows at a time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from propcache import cached_property

from analysis.dataset import Column, Floats, Ints
from analysis.engine.group_sums import Category, Split
from analysis.engine.r_factor import RFactor, cholesky, factorise, householder_factor
from analysis.grammar.expression import Expression
from analysis.grammar.operands import numbers_of, recode
from analysis.model.spec import ModelSpec, Term
from analysis.passes import BLOCK_ROWS, each, pieces, watched
from analysis.pipeline.encoding import Encoding, Setting
from analysis.pipeline.sample import Sample

if TYPE_CHECKING:
    from analysis.engine.absorption import Absorption

# Each predictor's numbers or, for a category, positions in the encoding's levels (-1 for any other).
# Each part of a spline or a filled number is there too, under its setting.
Values = Mapping[Expression | Setting, NDArray[Any]]
Value = TypeVar("Value")


def as_run(rows: Ints) -> Ints | slice:
    """`rows` ascend. If they have no gaps they become a slice, which spares a copy."""
    return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows


@dataclass(frozen=True, eq=False)
class Design:
    """How the values of the predictors become the columns of an encoding."""

    encoding: Encoding
    # For each variable of each term: None for a number, else columns × (levels + 1). The last is for code -1.
    contrasts: dict[Term, tuple[Floats | None, ...]]
    intercept: bool

    def values(self, variables: Mapping[Expression, Column]) -> Values:
        levels = self.encoding.levels
        values: dict[Expression | Setting, NDArray[Any]] = {}
        for variable, column in variables.items():
            if column.parts:
                values[variable] = column.values
                values |= {(variable, name): column.parts[name] for name in self.encoding.parts[variable]}
            else:
                values[variable] = (
                    recode(column, levels[variable]) if variable in levels else numbers_of(column)
                )
        return values

    def fill(self, values: Values, rows: Ints | slice, out: Floats) -> None:
        """Writes each design column into a row of `out`; NaN where a value is missing or a level unknown."""
        if self.intercept:
            out[0] = 1.0
        for term, span in self.encoding.spans.items():
            if len(term.variables) == 1 and self.encoding.is_plain_number(term.variables[0]):
                out[span.start] = values[term.variables[0]][rows]
                continue
            block = None
            for variable, contrast in zip(term.variables, self.contrasts[term], strict=True):
                if contrast is not None:
                    part = contrast.take(values[variable][rows], axis=1)
                elif variable in self.encoding.parts:
                    part = np.array([values[variable, name][rows] for name in self.encoding.parts[variable]])
                else:
                    part = values[variable][rows][None]
                # The first variable varies fastest, as in R.
                block = part if block is None else (part[:, None] * block).reshape(-1, part.shape[1])
            out[span.start : span.stop] = block


@dataclass(frozen=True, eq=False)
class Matrix:
    """The [X y] of a model, less its centre, handed out in blocks of design columns × cases."""

    design: Design
    sample: Sample
    values: Values
    centre: Floats
    absorption: "Absorption | None" = None

    def block(self, rows: Ints | slice, weighted: bool = True) -> Floats:
        response = self.sample.response[rows]
        block = np.empty((len(self.centre), len(response)))
        if len(response):
            self.design.fill(self.values, rows, block)
        block[-1] = response
        block -= self.centre[:, None]
        if weighted and self.sample.weights is not None:
            block *= self.sample.root_weights(rows)
        return block

    def blocks(self, rows: Ints, weighted: bool = True) -> Iterator[tuple[Ints | slice, Floats]]:
        """`rows` ascend."""
        for start in watched(range(0, len(rows), BLOCK_ROWS)):
            where = as_run(rows[start : start + BLOCK_ROWS])
            yield where, self.block(where, weighted)

    def each(
        self, rows: Ints, work: Callable[[Ints | slice, Floats], Value], weighted: bool = True
    ) -> Iterator[Value]:
        """What `work` makes of such blocks, several at once."""

        def worked(some: slice) -> Value:
            where = as_run(rows[some])
            return work(where, self.block(where, weighted))

        return each(worked, pieces(len(rows), len(self.centre)))

    def centred(self, rows: Ints) -> "Matrix":
        """The same matrix with its centre near the means of some rows, if it has an intercept."""
        if not self.design.intercept:
            return self
        some = rows[:: max(1, len(rows) // 256)]
        weights = np.ones(len(some)) if self.sample.weights is None else self.sample.weights[some]
        raw = replace(self, centre=np.zeros(len(self.centre)))
        raw.centre[1:] = raw.block(some, weighted=False)[1:] @ (weights / weights.sum())
        return raw

    @cached_property
    def split(self) -> Split:
        design, categories, spans = self.design, [], {}
        places = [0] if design.intercept else []
        for term, span in design.encoding.spans.items():
            contrast, *others = design.contrasts[term]
            if contrast is None or others:
                spans[term] = range(len(places), len(places) + len(span))
                places += span
            elif span:
                values = contrast[:, :-1] - self.centre[span, None]
                categories.append(
                    Category(slice(span.start, span.stop), values, self.values[term.variables[0]])
                )
        places.append(len(self.centre) - 1)
        fewer = replace(design, encoding=replace(design.encoding, spans=spans))
        rest = Matrix(fewer, self.sample, self.values, self.centre[places])
        return Split(categories, rest, np.array(places), len(self.centre))

    def sums_are_quicker(self, rows: Ints) -> bool:
        """Than columns. Each category costs a pass for every other one."""
        if len(rows) <= BLOCK_ROWS:
            return False
        return len(self.centre) - len(self.split.places) > 4 * len(self.split.categories)

    def factor(self, rows: Ints) -> RFactor:
        def block(some: slice) -> Floats:
            return self.block(as_run(rows[some]))

        if not self.sums_are_quicker(rows):
            return factorise(block, len(rows), self.centre)
        r = cholesky(self.split.products(rows))
        return householder_factor(block, len(rows), self.centre) if r is None else RFactor(r, self.centre)


def matrix_of(spec: ModelSpec, sample: Sample, encoding: Encoding) -> Matrix:
    """Not yet centred, and with nothing yet for an absorbed category."""
    contrasts = {
        term: tuple(_contrast(encoding, term, variable, spec.coding) for variable in term.variables)
        for term in spec.terms
        if term != encoding.absorbed
    }
    design = Design(encoding, contrasts, spec.intercept)
    return Matrix(design, sample, design.values(sample.variables), np.zeros(len(encoding.columns) + 1))


def _contrast(encoding: Encoding, term: Term, variable: Expression, coding: str) -> Floats | None:
    if variable not in encoding.levels:
        return None
    levels = encoding.levels[variable]
    contrast = np.eye(len(levels), len(levels) + 1)
    if encoding.contrasted(term, variable):
        baseline = levels.index(encoding.baselines[variable])
        contrast = np.delete(contrast, baseline, axis=0)
        contrast[:, baseline] = -1.0 if coding == "sum" else 0.0
    contrast[:, -1] = np.nan
    return contrast
