"""Best subsets by branch and bound on the R factor.

The tree is that of Gatu and Kontoghiorghes (2006), with the terms reordered at each node by the cost of
dropping them (Hofmann, Gatu and Kontoghiorghes 2007). A node has fixed terms, already projected out, and
free ones. One factorisation gives the fit of every leading run of the free terms; child j fixes the first
j and drops the next, and is cut if even keeping all the rest could not earn it a place.
"""

import math
from bisect import insort
from collections.abc import Callable
from functools import cache
from itertools import accumulate

import numpy as np
from scipy.linalg import lapack

from analysis.dataset import Floats
from analysis.engine.r_factor import householder, lengths
from analysis.search.candidates import CandidatePool
from analysis.search.hierarchy import members

NODES_BETWEEN_LOOKS = 200  # At the clock.
# A lower bound on its sums of squares, the range of sizes that it covers, its columns, and its terms.
Node = tuple[float, int, int, Floats, list[int], int]


class BestSubsets:
    """For each number of free terms, the `keep` subsets with the least residual sum of squares."""

    def __init__(self, pool: CandidatePool, keep: int) -> None:
        self.pool, self.keep = pool, keep
        self.widths = [len(span) for span in pool.spans]
        self.simple = all(self.widths[term] == 1 for term in pool.free)
        self.tied = any(pool.needs[term] & ~pool.forced for term in pool.free)
        self.found: list[list[tuple[float, int]]] = [[] for _ in range(len(pool.free) + 1)]
        self.bars = [math.inf] * len(self.found)  # What a subset of each size must beat.
        self.floor = pool.full.solution.noise**2
        self.examined = 1

    @property
    def subsets(self) -> list[int]:
        """By size, and then best first."""
        return [subset for best in self.found for _, subset in best]

    def run(self, may_go_on: Callable[[], bool]) -> bool:
        """Whether it finished, so that the result is exact."""
        start = _start(self.pool)
        self._record(0, float(start[:, -1] @ start[:, -1]), self.pool.forced)
        stack = [(0.0, 1, len(self.bars), start, self.pool.free, self.pool.forced)]
        nodes = 0
        while stack:
            bound, smallest, beyond, columns, free, fixed = stack.pop()
            if bound < max(self.bars[smallest:beyond]):
                stack += self._visit(columns, free, fixed, smallest - 1)
                nodes += 1
                if not nodes % (NODES_BETWEEN_LOOKS if len(start) < 100 else 1) and not may_go_on():
                    return False
        return True

    def _visit(self, columns: Floats, free: list[int], fixed: int, size: int) -> list[Node]:
        count, bars = len(free), self.bars
        r = _factor(columns)
        rss = r.item(-1) ** 2
        costs, order, places, edges = self._ordered(r, free)
        r = _factor(r.take(places, axis=1))
        free = [free[index] for index in order]
        # What is left of the response after each leading run of columns.
        left = list(accumulate([value * value for value in r[::-1, -1].tolist()]))[::-1]
        self.examined += count
        children = []
        beyond = size + count
        for index, term in enumerate(free):
            size += 1
            start, stop = edges[index], edges[index + 1]
            bound = rss + costs[order[index]]
            if size < beyond and bound < max(bars[size:beyond]):
                child = (bound, size, beyond, r[start:, stop:], free[index + 1 :], fixed)
                if self.tied and self.pool.dependents[term]:
                    children += self._without_dependents(term, child)
                else:
                    children.append(child)
            fixed |= 1 << term
            if left[stop] < bars[size]:
                self._record(size, left[stop], fixed)
        return children

    def _ordered(self, r: Floats, free: list[int]) -> tuple[list[float], list[int], list[int], list[int]]:
        """Each term's cost of dropping; terms and columns, dearest first; where each term starts."""
        inverse, effects = lapack.dtrtri(r[:-1, :-1])[0], r[:-1, -1]
        costs: list[float] = (inverse.dot(effects) ** 2 / (inverse * inverse).sum(axis=1)).tolist()
        count = len(free)
        if self.simple:
            order = sorted(range(count), key=costs.__getitem__, reverse=True)
            return costs, order, [*order, count], list(range(count + 1))
        edges = [0, *accumulate(self.widths[term] for term in free)]
        spans = list(map(range, edges, edges[1:]))
        costs = [
            costs[span[0]]
            if len(span) == 1
            else float(np.sum((effects @ np.linalg.qr(inverse[span].T)[0]) ** 2))
            for span in spans
        ]
        order = sorted(range(count), key=costs.__getitem__, reverse=True)
        places = [place for index in order for place in spans[index]]
        return costs, order, [*places, edges[-1]], [0, *accumulate(len(spans[index]) for index in order)]

    def _without_dependents(self, dropped: int, child: Node) -> list[Node]:
        """The terms that need a dropped term go with it, unless one is fixed: then there is no child."""
        bound, size, _, columns, free, fixed = child
        gone = self.pool.dependents[dropped]
        staying = [term for term in free if not gone >> term & 1]
        if gone & fixed or not staying:
            return []
        kept = [not gone >> term & 1 for term in free for _ in range(self.widths[term])]
        return [(bound, size, size + len(staying), columns[:, [*kept, True]], staying, fixed)]

    def _record(self, size: int, rss: float, subset: int) -> None:
        if self.tied and any(self.pool.needs[term] & ~subset for term in members(subset)):
            return
        best = self.found[size]
        insort(best, (rss if rss > self.floor else 0.0, subset))
        del best[self.keep :]
        if len(best) == self.keep:
            self.bars[size] = best[-1][0]


def _start(pool: CandidatePool) -> Floats:
    """The free terms' columns and the response, with the forced terms projected out."""
    r_factor, forced = pool.r_factor, pool.solve(pool.forced).kept.tolist()
    free = [column for term in pool.free for column in pool.spans[term]]
    order = [*forced, *free]
    # An aliased column gets a minute direction of its own. Every subset then has full rank, and its
    # sum of squares moves by less than can matter; the figures that are reported do not come from here.
    aliased = list(r_factor.solve(order).aliases)
    ridge = np.zeros((len(aliased), len(r_factor.r)))
    sizes = np.maximum(1e-7 * lengths(r_factor.r.T), 1e4 * r_factor.noise)[aliased]
    ridge[np.arange(len(aliased)), aliased] = np.where(sizes > 0, sizes, 1.0)
    return householder(np.vstack([r_factor.r, ridge])[:, [*order, -1]])[len(forced) :, len(forced) :]


@cache
def _upper(width: int) -> Floats:
    return np.asfortranarray(np.triu(np.ones((width, width))))


def _factor(columns: Floats) -> Floats:
    """`householder`, with less overhead on the small matrices that a search has by the thousand."""
    width = columns.shape[1]
    if width > 64:
        return householder(columns)
    r: Floats = lapack.dgeqrf(columns)[0][:width] * _upper(width)
    return r
