"""Forward, backward and stepwise selection."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from analysis.comparing.nesting import wald_between
from analysis.search.candidates import CandidatePool

Direction = Literal["forward", "backward", "stepwise"]
Criterion = Literal["aic", "bic", "p"]
NO_GAIN = 1e-7  # As in R's step, a smaller fall in AIC or BIC is no reason to move.


@dataclass(frozen=True)
class Move:
    term: int
    adds: bool
    df: int
    f: float | None
    p: float | None
    change: float | None  # In BIC if that is the criterion, else in AIC. None where a fit is exact.


@dataclass(frozen=True)
class Position:
    subset: int
    moves: list[Move]  # All that were weighed there, best first.
    taken: Move | None  # None where the search ends.


def penalty(pool: CandidatePool, criterion: Criterion) -> float:
    return math.log(pool.full.model.n) if criterion == "bic" else 2.0


def walk(pool: CandidatePool, direction: Direction, criterion: Criterion, alpha: float) -> Iterator[Position]:
    """Stepwise starts from the forced terms, as forward does, and may also drop."""
    subset = pool.everything if direction == "backward" else pool.forced
    visited = set()
    while True:
        visited.add(subset)
        moves = _moves(pool, subset, direction, penalty(pool, criterion))
        if criterion == "p" and pool.full.spec.covariance.robust and not pool.shuffled:
            moves = list(_by_wald(pool, subset, moves))
        moves.sort(key=lambda move: _merit(move, criterion, alpha))
        # By p-value, terms of different sizes could otherwise take turns for ever.
        fresh = (move for move in moves if subset ^ 1 << move.term not in visited)
        taken = next((move for move in fresh if _wanted(move, criterion, alpha)), None)
        yield Position(subset, moves, taken)
        if taken is None:
            return
        subset ^= 1 << taken.term


def _moves(pool: CandidatePool, subset: int, direction: Direction, price: float) -> list[Move]:
    here = pool.outcome(subset)
    exact = math.isinf(pool.badness(here[0]))
    inside = [t for t in pool.free if subset >> t & 1 and not pool.dependents[t] & subset]
    outside = [t for t in pool.free if not subset >> t & 1 and not pool.needs[t] & ~subset]
    moves = []
    for adds, terms in ((False, inside[::-1]), (True, outside)):
        if not terms or direction == ("backward" if adds else "forward") or (adds and exact):
            continue
        for term, there in zip(terms, pool.outcomes(subset, terms, adds), strict=True):
            smaller, larger = (here, there) if adds else (there, here)
            df = larger[1] - smaller[1]
            if adds and (not df or larger[1] > pool.most_columns):
                continue
            change = pool.badness(there[0]) - pool.badness(here[0]) + price * (there[1] - here[1])
            if change < math.inf or math.isnan(change):  # An exact fit keeps the terms that make it so.
                test, known = pool.test(smaller, larger), change if math.isfinite(change) else None
                moves.append(Move(term, adds, df, test.f if test else None, test.p if test else None, known))
    return moves


def _by_wald(pool: CandidatePool, subset: int, moves: list[Move]) -> Iterator[Move]:
    """With Wald's tests under the model's errors. A term that those cannot judge does not move."""
    fit_of = lru_cache(maxsize=2)(lambda own: pool.full.refit(pool.spec(own)))
    for move in moves:
        if move.p is None:
            yield move
            continue
        smaller, larger = sorted([subset, subset ^ 1 << move.term])
        test = fit_of(larger).test([pool.terms[move.term]])
        if test and test.df != move.df:  # Other terms duplicate some of it.
            test = wald_between(fit_of(larger), fit_of(smaller))
        if test:
            yield replace(move, f=test.f, p=test.p)


def _wanted(move: Move, criterion: Criterion, alpha: float) -> bool:
    if move.p is None or move.change is None:
        return True  # It drops a term that does nothing, or adds one that makes the fit exact.
    if criterion == "p":
        return move.p < alpha if move.adds else move.p > alpha
    return move.change < -NO_GAIN


def _merit(move: Move, criterion: Criterion, alpha: float) -> tuple[float, ...]:
    """Smallest first. Rounding lets the order of the terms, not of the noise, settle a tie."""
    if move.p is None or move.change is None:
        return (-math.inf,)
    change = round(move.change, 8)
    if criterion != "p":
        return (change,)
    # A term that has lost its place leaves before another enters. With many cases p-values reach 0.
    p = float(f"{move.p:.9e}")
    return (1, p, change) if move.adds else (0 if move.p > alpha else 2, -p, change)
