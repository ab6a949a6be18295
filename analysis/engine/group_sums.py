"""Sums and products of a design matrix that take a category's codes as they are, and never its columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from analysis.dataset import Floats, Ints
from analysis.engine.r_factor import cross_products

if TYPE_CHECKING:
    from analysis.engine.design import Matrix

MAX_CELLS = 4_000_000  # Of a table of one category by another; a larger one is kept sparse.


@dataclass(frozen=True, eq=False)
class Category:
    span: slice  # Its columns in the matrix.
    values: Floats  # Columns × levels, less the matrix's centre.
    codes: Ints  # For each row of the dataset.

    @property
    def levels(self) -> int:
        return len(self.values.T)


@dataclass(frozen=True, eq=False)
class Split:
    """A matrix as its categories' main effects and the rest. It serves only for rows that are in the fit."""

    categories: list[Category]
    rest: "Matrix"
    places: Ints  # Of the rest's columns in the matrix.
    width: int

    def times(self, coefficients: Floats, rows: Ints) -> Floats:
        """The coefficients times each row's columns but the last, unweighted."""
        own = coefficients[self.places[:-1]]
        effects = [coefficients[one.span] @ one.values for one in self.categories]

        def line(some: Ints | slice, block: Floats) -> Floats:
            parts = (
                by_level[one.codes[some]] for one, by_level in zip(self.categories, effects, strict=True)
            )
            return np.asarray(sum(parts, np.dot(own, block[:-1])))

        return np.concatenate(list(self.rest.each(rows, line, weighted=False)))

    def sums(self, rows: Ints, groups: Ints, count: int, times: Floats | None) -> Floats:
        """Groups × columns, with each row multiplied by its entry in `times`, and by no other weight."""

        def summed(some: Ints | slice, block: Floats) -> Floats:
            return binned(block, groups[some], count, times, some)

        sums = np.zeros((self.width, count))
        sums[self.places] = sum(self.rest.each(rows, summed, weighted=False))
        for category in self.categories:
            sums[category.span] = _summed(category, rows, groups, count, times).T
        return sums.T

    def means(self, rows: Ints, groups: Ints, count: int) -> tuple[Floats, Floats]:
        """Each group's weight, and groups × columns. What is constant in a group is its own mean, exactly."""
        weights, members = self.rest.sample.weights, np.full(count, rows[0])
        members[_at(groups, rows)] = rows
        about = self.rest.block(members, weighted=False)
        totals = np.bincount(_at(groups, rows), None if weights is None else _at(weights, rows), count)
        divisors = np.where(totals > 0, totals, 1.0)

        def summed(some: Ints | slice, block: Floats) -> Floats:
            codes = groups[some].astype(np.intp)
            block -= about.take(codes, axis=1)
            return binned(block, codes, count, weights, some)

        means = np.empty((self.width, count))
        means[self.places] = about + sum(self.rest.each(rows, summed, weighted=False)) / divisors
        for category in self.categories:
            means[category.span] = _summed(category, rows, groups, count, weights).T / divisors
        return totals.astype(np.float64), means.T

    def products(self, rows: Ints) -> Floats:
        """The weighted cross products."""
        weights = self.rest.sample.weights

        def summed(some: Ints | slice, block: Floats) -> list[Floats]:
            sums = [binned(block, one.codes[some], one.levels, weights, some) for one in self.categories]
            if weights is not None:
                block *= np.sqrt(weights[some])
            return [cross_products(block), *sums]

        own, *sums = reduce(_added, self.rest.each(rows, summed, weighted=False))
        products = np.zeros((self.width, self.width))
        products[np.ix_(self.places, self.places)] = own
        for index, (category, total) in enumerate(zip(self.categories, sums, strict=True)):
            span = category.span
            products[span, self.places] = category.values @ total.T
            products[self.places, span] = products[span, self.places].T
            for other in self.categories[: index + 1]:
                crossed = category.values @ _summed(other, rows, category.codes, category.levels, weights)
                products[span, other.span], products[other.span, span] = crossed, crossed.T
        return products

    @property
    def has_small_tables(self) -> bool:
        return all(one.levels * other.levels <= MAX_CELLS for one, other in combinations(self.categories, 2))

    def forms(
        self, linear: Floats, square: Floats
    ) -> Callable[[Ints | slice, Floats], tuple[Floats, Floats]]:
        """Unweighted `linear @ x` and `x @ square @ x`, from some rows x and their block of the rest."""
        places, categories = self.places, self.categories
        own = square[np.ix_(places, places)]
        effects = [linear[one.span] @ one.values for one in categories]
        beside = [2 * square[places, one.span] @ one.values for one in categories]
        alone = [np.vecdot(one.values.T @ square[one.span, one.span], one.values.T) for one in categories]
        pairs = {
            (first, second): 2 * one.values.T @ square[one.span, other.span] @ other.values
            for (first, one), (second, other) in combinations(enumerate(categories), 2)
        }

        def formed(some: Ints | slice, block: Floats) -> tuple[Floats, Floats]:
            codes = [one.codes[some].astype(np.intp) for one in categories]
            line, partner, form = np.dot(linear[places], block), np.dot(own, block), np.zeros(block.shape[1])
            for index, levels in enumerate(codes):
                line += effects[index].take(levels)
                partner += beside[index].take(levels, axis=1)
                form += alone[index].take(levels)
            for (first, second), table in pairs.items():
                form += table.take(codes[first] * table.shape[1] + codes[second])
            return line, form + np.einsum("ij,ij->j", partner, block)

        return formed


def _added(some: list[Floats], more: list[Floats]) -> list[Floats]:
    return list(map(np.add, some, more))


def _at(values: NDArray[Any], rows: Ints) -> NDArray[Any]:
    return values if len(rows) == len(values) else values[rows]


def binned(block: Floats, codes: Ints, count: int, times: Floats | None, some: Ints | slice) -> Floats:
    """Columns × groups."""
    codes = codes.astype(np.intp, copy=False)
    return np.array([np.bincount(codes, row if times is None else row * times[some], count) for row in block])


def _summed(category: Category, rows: Ints, groups: Ints, count: int, times: Floats | None) -> Floats:
    """A category's columns summed by group, as groups × columns."""
    own, each = _at(groups, rows), None if times is None else _at(times, rows)
    if groups is category.codes:
        return np.asarray(np.bincount(own, each, count)[:, None] * category.values.T)
    codes, shape = _at(category.codes, rows), (count, category.levels)
    if count * category.levels <= MAX_CELLS:
        cells = np.multiply(own, category.levels, dtype=np.intp)
        cells += codes
        return np.asarray(
            np.bincount(cells, each, count * category.levels).reshape(shape) @ category.values.T
        )
    table = sparse.csr_array((np.ones(len(own)) if each is None else each, (own, codes)), shape)
    return np.asarray(table @ category.values.T)
