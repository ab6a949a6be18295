"""Least squares from the R factor of [X y]. Once R exists, no subset of its columns needs the rows again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from propcache import cached_property
from scipy.linalg import blas, lapack

from analysis.dataset import Floats, Ints, Mask
from analysis.passes import BLOCK_ROWS, each, pieces, watched

# Squares of values outside this range overflow or vanish.
SMALLEST, LARGEST = 1e-140, 1e140
# What rounding alone can leave of a column: a few units in the 15th digit of the values as stored (the
# precision that spreadsheets save), plus the factorisation's own error on the centred values.
STORED_NOISE, COMPUTED_NOISE = 5e-15, 2e-13
# Cholesky's error grows as the square of the condition number; under this it stays below about 1e-11.
WELL_CONDITIONED = 300.0
# SciPy's quickest routines hold the GIL. Past this many columns, others are used that let other requests run.
WIDE = 256


@dataclass(frozen=True, eq=False)
class RFactor:
    """The R factor of the weighted [X y] less `centre`. With an intercept, that is column 0.

    The centre need only be near the means: column 0 takes up the rest, so r[1:, 1:] is exactly centred.
    """

    r: Floats
    centre: Floats

    @cached_property
    def noise(self) -> Floats:
        """For each column, the length below which what is left of it is rounding error."""
        stored = self.r + self.r[:, :1] * self.centre
        noise: Floats = STORED_NOISE * lengths(stored.T) + COMPUTED_NOISE * lengths(self.r.T)
        return noise

    def with_rows(self, block: Floats) -> "RFactor":
        """The factor with more cases; `block` is columns × cases, centred and weighted like the rest."""
        return RFactor(_stacked(self.r, block), self.centre)

    def solve(self, columns: Sequence[int] | None = None) -> "Solution":
        """Regresses the last column on the others, or on some of them in a given order."""
        last = len(self.r) - 1
        order = np.arange(last + 1) if columns is None else np.array([*columns, last])
        r = self.r if columns is None else householder(self.r[:, order])
        noise = self.noise[order]
        inverse, singular = _inverse(r[:-1, :-1]) if len(r) > 1 else (np.empty((0, 0)), False)
        # Column j of the inverse is (-b, 1) / r[j, j], where b regresses column j on those before it.
        # So this asks whether what is left of a column exceeds the noise in all that it is made from.
        if not singular and (noise[:-1] @ np.abs(inverse) < 1).all():
            return Solution(self, order[:-1], r, inverse, {})
        kept, r, inverse, aliases = _without_aliases(r, noise)
        return Solution(self, order[kept], r, inverse, {int(order[j]): b for j, b in aliases.items()})


@dataclass(frozen=True, eq=False)
class Solution:
    r_factor: RFactor
    kept: Ints  # The estimable columns, in order.
    r: Floats  # The factor of the kept columns and the response.
    inverse: Floats  # Of the kept columns' part of r.
    aliases: dict[int, Floats]  # Each other column as a combination of the kept columns before it.

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def effects(self) -> Floats:
        """Squared, each is the sum of squares that a kept column adds to those before it."""
        return self.r[:-1, -1]

    @cached_property
    def well_conditioned(self) -> bool:
        """Then cross products lose nothing that matters."""
        return bool((lengths(self.inverse) * lengths(self.r.T)[:-1] <= WELL_CONDITIONED).all())

    @cached_property
    def slopes(self) -> Floats:
        """Coefficients of the centred columns: true slopes, but not the true intercept."""
        if not self.rank:
            return np.empty(0)
        slopes: Floats = blas.dtrsv(self.r[:-1, :-1], self.effects)
        return slopes

    @cached_property
    def noise(self) -> float:
        """The length below which a vector of residuals is rounding error."""
        return float(self.r_factor.noise[-1] + np.abs(self.slopes) @ self.r_factor.noise[self.kept])

    @cached_property
    def rss(self) -> float:
        """Exactly zero for an exact fit."""
        return float(self.r[-1, -1] ** 2) if abs(self.r[-1, -1]) > self.noise else 0.0

    @cached_property
    def negligible(self) -> float:
        """The length below which an effect is reported as zero: within the noise, and nothing beside s."""
        return min(self.noise, 1e-10 * self.rss**0.5) if self.rss else self.noise

    @cached_property
    def relations(self) -> tuple[Floats, Floats]:
        """`aliases` as a matrix, aliased columns × kept columns, and the noise in each of its rows."""
        combinations = np.zeros((len(self.aliases), self.rank))
        for row, combination in zip(combinations, self.aliases.values(), strict=True):
            row[: len(combination)] = combination
        noise = self.r_factor.noise
        return combinations, noise[list(self.aliases)] + np.abs(combinations) @ noise[self.kept]

    def preferring(self, first: Sequence[int]) -> "Solution":
        """The same fit of all the columns, with others set aside wherever that lets these be estimated."""
        if self.aliases.keys().isdisjoint(first):
            return self
        other = self.r_factor.solve([*dict.fromkeys([*first, *range(len(self.r_factor.r) - 1)])])
        return self.r_factor.solve([*sorted(other.kept.tolist()), *sorted(other.aliases)])

    def directions(self, block: Floats) -> Floats:
        """R⁻ᵀx for each case of a block. Its squared length is the case's leverage."""
        kept = block[self.kept] if self.aliases else block[: self.rank]
        directions: Floats = np.dot(self.inverse.T, kept)
        return directions

    def breaches(self, block: Floats) -> Mask:
        """For each aliased column, which cases of a block break the relation that made it aliased."""
        combinations, noise = self.relations
        aliased, kept = block[list(self.aliases)], block[self.kept]
        size = np.abs(aliased) + np.abs(combinations) @ np.abs(kept)
        broken: Mask = np.abs(aliased - combinations @ kept) > 1e-9 * size + 10 * noise[:, None]
        return broken

    def estimable(self, block: Floats) -> Mask:
        """Which cases of a block can be predicted."""
        estimable: Mask = ~np.isnan(block[:-1].sum(axis=0))
        if self.aliases:
            estimable &= ~self.breaches(block).any(axis=0)
        return estimable


def lengths(vectors: Floats) -> Floats:
    """The length of each row."""
    result: Floats = np.sqrt(np.vecdot(vectors, vectors))
    return result


def householder(matrix: Floats) -> Floats:
    """The square R factor of a matrix."""
    count, width = matrix.shape
    packed = (
        lapack.dgeqrf(matrix, 64 * width) if width > WIDE else lapack.dgeqrt(min(count, width, 32), matrix)
    )
    r: Floats = np.triu(packed[0][:width])
    if count < width:
        r = np.vstack([r, np.zeros((width - count, width))])
    return r


def factorise(block: Callable[[slice], Floats], count: int, centre: Floats) -> RFactor:
    """`block` gives some of `count` cases, by their places, as columns × cases. Several threads call it."""
    if count > BLOCK_ROWS:
        products = np.zeros((len(centre), len(centre)))
        for own in each(lambda some: cross_products(block(some)), pieces(count, len(centre))):
            products += own
        if (r := cholesky(products)) is not None:
            return RFactor(r, centre)
    return householder_factor(block, count, centre)


def cross_products(block: Floats) -> Floats:
    products: Floats = np.dot(block, block.T)
    return products


def _inverse(r: Floats) -> tuple[Floats, bool]:
    """Of a triangle, and whether it is singular."""
    if len(r) <= 2 * WIDE:
        inverse, singular = lapack.dtrtri(r)
        return inverse, bool(singular)
    half, inverse = len(r) // 2, np.zeros_like(r, order="F")
    (first, one), (last, other) = _inverse(r[:half, :half]), _inverse(r[half:, half:])
    if not (one or other):
        inverse[:half, :half], inverse[half:, half:] = first, last
        with np.errstate(all="ignore"):
            inverse[:half, half:] = -first @ r[:half, half:] @ last
    return inverse, one or other


def householder_factor(block: Callable[[slice], Floats], count: int, centre: Floats) -> RFactor:
    r = np.zeros((len(centre), len(centre)))
    for start in watched(range(0, count, BLOCK_ROWS)):
        own = block(slice(start, start + BLOCK_ROWS))
        r = _stacked(r, own) if start else householder(own.T)
    return RFactor(r, centre)


def _stacked(r: Floats, block: Floats) -> Floats:
    if len(r) > WIDE:
        return householder(np.vstack([r, block.T]))
    stacked: Floats = np.triu(lapack.dtpqrt(0, min(len(r), 8 + len(r) // 16, 64), r, block.T)[0])
    return stacked


def cholesky(products: Floats) -> Floats | None:
    """The same R from the cross products, several times sooner; None unless it is sure to be accurate."""
    scale = np.sqrt(products.diagonal())
    if not np.isfinite(scale).all():
        return None
    # A column of zeros, such as an empty cell's, stands as a unit vector until its scale removes it.
    divisor = np.where(scale > 0, scale, 1.0)
    correlations = products / divisor / divisor[:, None]
    np.fill_diagonal(correlations, 1.0)
    try:
        scaled = np.asarray(np.linalg.cholesky(correlations, upper=True), np.float64)
    except np.linalg.LinAlgError:
        return None
    if not lengths(_inverse(scaled)[0]).max() <= WELL_CONDITIONED:
        return None
    r: Floats = scaled * scale
    return r


def _without_aliases(r: Floats, noise: Floats) -> tuple[list[int], Floats, Floats, dict[int, Floats]]:
    """Goes from left to right, as R does, setting aside each column that those before it explain."""
    r, last = np.array(r, order="C"), len(r) - 1
    inverse = np.zeros((last, last))
    height = np.flatnonzero(r.any(axis=1)).max(initial=0) + 1  # Short where cases are fewer than columns.
    kept: list[int] = []
    aliases = {}
    for column in range(last + 1):
        rank = len(kept)
        bottom = min(column + 1, height)
        rest = r[rank:bottom, column].copy()
        length = float(np.linalg.norm(rest))
        combination = inverse[:rank, :rank] @ r[:rank, column]
        if column == last:
            r[rank, column] = length
            break
        if not length > noise[column] + np.abs(combination) @ noise[kept]:
            aliases[column] = combination
            continue
        if len(rest) > 1:
            rest[0] += np.copysign(length, rest[0])
            below = r[rank:bottom, column:]
            below -= np.outer(rest * (2 / (rest @ rest)), rest @ below)
        inverse[: rank + 1, rank] = np.append(-combination, 1.0) / r[rank, column]
        kept.append(column)
    rank = len(kept)
    return kept, np.triu(r[: rank + 1, [*kept, last]]), np.asfortranarray(inverse[:rank, :rank]), aliases
