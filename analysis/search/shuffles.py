"""Could noise do this? The same search, run on responses that have been shuffled among the cases.

Where terms must stay, it is their residuals that are shuffled (Freedman and Lane 1983).
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analysis.search.pool import Pool
from analysis.search.run import Progress, Rule, choose, explore
from analysis.triangle import Triangle
from problems import Problem

SHUFFLES, FEWEST_SHUFFLES = 199, 19  # With fewer, no result could reach the 5% level.
MOST_VALUES_AT_ONCE = 10_000_000


@dataclass(frozen=True)
class NoiseCheck:
    real: float  # The adjusted R² of the chosen model.
    shuffled: list[float]
    seed: int

    @property
    def as_good(self) -> int:
        return sum(value >= self.real - 1e-10 for value in self.shuffled)

    @property
    def p(self) -> float:
        return (1 + self.as_good) / (1 + len(self.shuffled))


def check_against_noise(
    pool: Pool,
    rule: Rule,
    seed: int = 1,
    shuffles: int = SHUFFLES,
    seconds: float = math.inf,
    progress: Progress | None = None,
) -> NoiseCheck:
    """At the time limit it answers with the shuffles that it has finished."""
    deadline, base = time.monotonic() + seconds, pool.summary(pool.forced)
    if not base.rss:
        raise Problem("The terms that must stay already fit exactly.", "There is nothing left to shuffle.")
    rule, scale = replace(rule, keep=1), base.rss / base.tss * (base.n - pool.full.spec.intercept)

    def result(own: Pool) -> float | None:
        positions, _, finished = explore(own, rule, lambda _: time.monotonic() < deadline)
        chosen = own.solve(choose(own, rule, positions).subset)
        # The share left unexplained is put on the real response's scale, for the forced terms' sake.
        left = chosen.rss / (own.solve(own.forced).rss or math.inf)
        return 1 - scale * left / (len(own.rows) - chosen.rank) if finished else None

    real, values = result(pool), []
    for triangle in _shuffled(pool, seed, shuffles):
        if time.monotonic() > deadline or (value := result(replace(pool, triangle=triangle))) is None:
            break
        values.append(value)
        if progress:
            spent = 1 - (deadline - time.monotonic()) / seconds if seconds < math.inf else 0.0
            progress(max(len(values) / shuffles, spent), f"{len(values)} of {shuffles} shuffles")
    if real is None or len(values) < min(FEWEST_SHUFFLES, shuffles):
        raise Problem(
            f"Only {len(values)} shuffles were searched in {seconds:g} seconds: too few to judge by.",
            "Offer fewer candidates, or search stepwise.",
        )
    return NoiseCheck(real, values, seed)


def _shuffled(pool: Pool, seed: int, count: int) -> Iterator[Triangle]:
    """The pool's factor with each shuffled response in turn. Many share one pass over the cases."""
    matrix, triangle = pool.full.matrix, pool.triangle
    base, full = pool.solve(pool.forced), triangle.solve()
    residuals = np.concatenate(
        [block[-1] - base.slopes @ block[base.kept] for _, block in matrix.blocks(pool.rows)]
    )
    basis, random = triangle.r[:, full.kept] @ full.inverse, np.random.default_rng(seed)
    centre = np.append(triangle.centre[:-1], 0.0)
    while count > 0:
        batch = min(count, max(MOST_VALUES_AT_ONCE // len(residuals), 1))
        responses = np.array([random.permutation(residuals) for _ in range(batch)])
        effects, done = np.zeros((batch, full.rank)), 0
        for _, block in matrix.blocks(pool.rows):
            effects += responses[:, done : (done := done + block.shape[1])] @ full.directions(block).T
        for own in effects:
            r = triangle.r.copy()
            r[:, -1] = basis @ own
            r[-1, -1] = math.sqrt(max(residuals @ residuals - own @ own, 0.0))
            yield Triangle(r, centre)
        count -= batch
