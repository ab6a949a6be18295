"""Best subsets of a generalized linear model, by branch and bound on the deviance.

A node is a model and the terms that its descendants may drop. Dropping never lowers the deviance, so a node
is cut if its own could not earn a place at any size that they reach.
"""

import math
from bisect import insort
from collections.abc import Callable

from analysis.search.candidates import CandidatePool
from analysis.search.hierarchy import members


class DevianceSubsets:
    """For each number of free terms, the `keep` subsets with the least deviance."""

    def __init__(self, pool: CandidatePool, keep: int) -> None:
        self.pool, self.keep = pool, keep
        self.found: list[list[tuple[float, int]]] = [[] for _ in range(len(pool.free) + 1)]
        self.deviances: dict[int, float] = {}

    @property
    def examined(self) -> int:
        return len(self.deviances)

    @property
    def subsets(self) -> list[int]:
        """By size, and then best first."""
        return [subset for best in self.found for _, subset in best]

    def run(self, may_go_on: Callable[[], bool]) -> bool:
        """Whether it finished, so that the result is exact."""
        self._deviance(self.pool.forced)
        stack = [(self.pool.everything, self.pool.free)]
        while stack:
            subset, droppable = stack.pop()
            size = self._size(subset)
            if self._deviance(subset) >= max(map(self._bar, range(size - len(droppable), size)), default=0):
                continue
            for term in droppable:
                self._deviance(subset ^ 1 << term)
                if not may_go_on():
                    return False
            # The dearest term to drop gets the largest branch, which is then the likeliest to be cut.
            order = sorted(droppable, key=lambda term: -self.deviances[subset ^ 1 << term])
            if subset == self.pool.everything:  # Good models of every size, to cut by from the start.
                for count in range(1, len(order)):
                    self._deviance(self.pool.forced | sum(1 << term for term in order[:count]))
            stack += [(subset ^ 1 << term, order[place + 1 :]) for place, term in enumerate(order)]
        return True

    def _size(self, subset: int) -> int:
        return (subset & ~self.pool.forced).bit_count()

    def _bar(self, size: int) -> float:
        best = self.found[size]
        return best[-1][0] if len(best) == self.keep else math.inf

    def _deviance(self, subset: int) -> float:
        if subset not in self.deviances:
            self.deviances[subset] = deviance = self.pool.outcome(subset)[0]
            if not any(self.pool.needs[term] & ~subset for term in members(subset)):
                best = self.found[self._size(subset)]
                insort(best, (deviance, subset))
                del best[self.keep :]
        return self.deviances[subset]
