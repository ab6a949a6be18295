"""What Newton's method needs of a generalized linear model: its cases, and their columns in blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from analysis.dataset import Floats, Ints
from analysis.engine.design import Matrix, as_run
from analysis.engine.r_factor import RFactor, cholesky, factorise
from analysis.passes import each, pieces
from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.pipeline.sample import Sample

MAX_HELD_VALUES = 4_000_000  # A design this small is built once, not at every step.
CODED_ABOVE = 32  # Columns. With fewer, a step's one pass over them is quicker than its three by the codes.


@dataclass(frozen=True, eq=False)
class Coded:
    """Some rows and columns of a matrix whose categories are quicker to take by their codes."""

    matrix: Matrix
    rows: Ints
    columns: Ints  # The last is the matrix's last.

    def times(self, coefficients: Floats) -> Floats:
        every = np.zeros(len(self.matrix.centre) - 1)
        every[self.columns[:-1]] = coefficients
        return self.matrix.split.times(every, self.rows)

    def factor(self, weights: Floats, last: Floats | float) -> RFactor | None:
        """With another last column. None unless it is sure to be accurate."""
        split, sample = self.matrix.split, self.matrix.sample
        by_row = np.zeros((2, len(sample.response)))
        by_row[0, self.rows], by_row[1, self.rows] = last, weights
        rest = replace(split.rest, sample=replace(sample, response=by_row[0], weights=by_row[1]))
        r = cholesky(replace(split, rest=rest).products(self.rows)[np.ix_(self.columns, self.columns)])
        return None if r is None else RFactor(r, self.matrix.centre[self.columns])


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Its cases are numbered by their places, from 0, and every array has an entry for each."""

    family: GeneralizedLinear
    # For at most a block of places, a new array of centred, unweighted columns × cases, and a spare last row.
    block: Callable[[Ints | slice], Floats]
    centre: Floats
    response: Floats
    weights: Floats
    offset: Floats
    coded: Coded | None = None  # The same columns as `block` gives.

    def __len__(self) -> int:
        return len(self.response)

    @property
    def width(self) -> int:
        return len(self.centre) - 1

    @cached_property
    def pieces(self) -> list[slice]:
        return pieces(len(self), len(self.centre))

    def deviance(self, linear: Floats) -> float:
        return self.family.deviance(self.response, linear, self.weights)

    def factor(self, weights: Floats) -> RFactor:
        """Of the columns alone, under some weights."""

        def weighted(some: slice) -> Floats:
            block = self.block(some)
            block[-1] = 0.0
            block *= np.sqrt(weights[some])
            return block

        from_sums = self.coded and self.coded.factor(weights, 0.0)
        return from_sums or factorise(weighted, len(self), self.centre)

    def of_cases(self, places: Ints) -> "Likelihood":
        """`places` ascend."""
        vectors = (self.response[places], self.weights[places], self.offset[places])
        coded = self.coded and replace(self.coded, rows=self.coded.rows[places])
        fewer = Likelihood(self.family, lambda some: self.block(places[some]), self.centre, *vectors, coded)
        return fewer.held()

    def of_columns(self, columns: Sequence[int]) -> "Likelihood":
        taken = np.array([*columns, self.width])
        coded = self.coded and replace(self.coded, columns=self.coded.columns[taken])
        fewer = replace(self, block=lambda some: self.block(some)[taken], centre=self.centre[taken])
        return replace(fewer, coded=coded).held()

    def held(self) -> "Likelihood":
        """The same, with its columns in memory if they are few enough."""
        if self.coded or len(self) * self.width > MAX_HELD_VALUES:
            return self
        columns = np.hstack(list(each(self.block, self.pieces)))
        return replace(self, block=lambda some: np.array(columns[:, some], order="C"))


def likelihood_of(family: GeneralizedLinear, matrix: Matrix, sample: Sample, rows: Ints) -> Likelihood:
    def block(some: Ints | slice) -> Floats:
        return matrix.block(as_run(rows[some]), weighted=False)

    def taken(values: Floats | None, otherwise: float) -> Floats:
        if values is None:
            return np.broadcast_to(otherwise, len(rows))
        return values if len(rows) == len(values) else values[rows]

    vectors = (taken(sample.response, 0.0), taken(sample.weights, 1.0), taken(sample.offset, 0.0))
    coded = Coded(matrix, rows, np.arange(len(matrix.centre))) if takes_codes(matrix, rows) else None
    return Likelihood(family, block, np.append(matrix.centre[:-1], 0.0), *vectors, coded).held()


def takes_codes(matrix: Matrix, rows: Ints) -> bool:
    return len(matrix.centre) > CODED_ABOVE and matrix.sums_are_quicker(rows)
