"""Could noise do this? The same search, run on responses that have been shuffled among the cases.

Where terms must stay, it is their residuals that are shuffled (Freedman and Lane 1983).
"""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from analysis.engine.r_factor import RFactor
from analysis.pipeline.features import Feature
from analysis.search.candidates import CandidatePool
from analysis.search.run import Progress, Rule, choose, explore
from problems import Problem

SHUFFLES, MIN_SHUFFLES = 199, 19  # With fewer, no result could reach the 5% level.
MAX_VALUES_AT_ONCE = 10_000_000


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
    pool: CandidatePool,
    rule: Rule,
    seed: int = 1,
    shuffles: int = SHUFFLES,
    seconds: float = math.inf,
    progress: Progress | None = None,
) -> NoiseCheck:
    """At the time limit it answers with the shuffles that it has finished."""
    pool.full.family.require(Feature.SUMS_OF_SQUARES)
    if pool.full.spec.covariance.correlated:
        raise Problem(
            "Shuffling takes the cases to be independent, which this model's standard errors do not.",
            "Judge the search by cross-validation or a hold-out instead.",
        )
    deadline, base = time.monotonic() + seconds, pool.summary(pool.forced)
    if not base.rss:
        raise Problem("The terms that must stay already fit exactly.", "There is nothing left to shuffle.")
    rule, scale = replace(rule, keep=1), base.rss / base.tss * (base.n - pool.full.spec.intercept)

    def result(own: CandidatePool) -> float | None:
        positions, _, finished = explore(own, rule, lambda _: time.monotonic() < deadline)
        chosen = own.solve(choose(own, rule, positions).subset)
        # The share left unexplained is put on the real response's scale, for the forced terms' sake.
        left = chosen.rss / (own.solve(own.forced).rss or math.inf)
        return 1 - scale * left / (len(own.rows) - chosen.rank) if finished else None

    real, values = result(pool), []
    for r_factor in _shuffled(pool, seed, shuffles):
        if (
            time.monotonic() > deadline
            or (value := result(replace(pool, r_factor=r_factor, shuffled=True))) is None
        ):
            break
        values.append(value)
        if progress:
            spent = 1 - (deadline - time.monotonic()) / seconds if seconds < math.inf else 0.0
            progress(max(len(values) / shuffles, spent), f"{len(values)} of {shuffles} shuffles")
    if real is None or len(values) < min(MIN_SHUFFLES, shuffles):
        raise Problem(
            f"Only {len(values)} shuffles were searched in {seconds:g} seconds: too few to judge by.",
            "Offer fewer candidates, or search stepwise.",
        )
    return NoiseCheck(real, values, seed)


def _shuffled(pool: CandidatePool, seed: int, count: int) -> Iterator[RFactor]:
    """The pool's factor with each shuffled response in turn. Many share one pass over the cases."""
    matrix, r_factor = pool.full.matrix, pool.r_factor
    base, full = pool.solve(pool.forced), r_factor.solve()
    residuals = np.concatenate(
        [block[-1] - base.slopes @ block[base.kept] for _, block in matrix.blocks(pool.rows)]
    )
    basis, random = r_factor.r[:, full.kept] @ full.inverse, np.random.default_rng(seed)
    centre = np.append(r_factor.centre[:-1], 0.0)
    while count > 0:
        batch = min(count, max(MAX_VALUES_AT_ONCE // len(residuals), 1))
        responses = np.array([random.permutation(residuals) for _ in range(batch)])
        effects, done = np.zeros((batch, full.rank)), 0
        for _, block in matrix.blocks(pool.rows):
            effects += responses[:, done : (done := done + block.shape[1])] @ full.directions(block).T
        for own in effects:
            r = r_factor.r.copy()
            r[:, -1] = basis @ own
            r[-1, -1] = math.sqrt(max(residuals @ residuals - own @ own, 0.0))
            yield RFactor(r, centre)
        count -= batch
