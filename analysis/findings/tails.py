"""Which residuals are outliers, and whether the rest have long tails.

A long tail thins out gradually, and outliers stand beyond a gap. Only outliers are worth flagging.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.dataset import Floats, Ints, largest
from analysis.findings.trial import Trial

LEVEL = 0.01
GROUP_LEVEL = 0.05  # Bonferroni over every set of cases is far stricter than its level.
FEW_CASES = 60  # Too few to show the shape of a tail.
MAX_AMONG_FEW, MAX_OUTLIERS = 5, 50
MIN_GAP = 1.2  # Before many outliers. Far along a tail, a gap may be improbable and yet too narrow to see.
NEXT_IN_TAIL = 30  # The cases that show how quickly a tail thins.


@dataclass(frozen=True)
class Tails:
    count: int
    skewness: float
    kurtosis: float  # In excess of the Normal's.

    def skewed(self, z: float = 3.2, least: float = 0.5) -> bool:
        """Beyond `z` standard errors, and large enough to matter."""
        return abs(self.skewness) > max(z * math.sqrt(6 / self.count), least)

    def heavy(self, z: float = 4.0, least: float = 1.0) -> bool:
        return self.kurtosis > max(z * math.sqrt(24 / self.count), least)


def tails_of(residuals: Floats) -> Tails:
    centred = residuals - residuals.mean()
    squares = centred * centred
    count, variance = len(squares), float(squares.mean()) or 1.0
    third, fourth = float(squares @ centred) / count, float(squares @ squares) / count
    return Tails(count, third / variance**1.5, fourth / variance**2 - 3)


def gap_p(sizes: Floats, count: int) -> float:
    """The chance of so wide a gap after the first few of some sizes, which descend, in a tail of any power.

    In such a tail the gaps between logs, each times its rank, are alike and exponential (Hill 1975).
    """
    logs = np.log(sizes[: count + 1 + min(NEXT_IN_TAIL, len(sizes) // 6)].clip(1e-300))
    gaps = -np.diff(logs) * np.arange(1, len(logs))
    return float((1 + gaps[count - 1] / (gaps[count:].sum() or 1e-300)) ** -len(gaps[count:]))


def beyond_a_gap(residuals: Floats) -> Ints:
    """The positions of the outliers among many residuals, the furthest first."""
    count = len(residuals)
    order = largest(np.abs(residuals), 4 * (MAX_OUTLIERS + NEXT_IN_TAIL))
    sizes = np.abs(residuals[order])
    most = min(MAX_OUTLIERS, count // 10)
    rest = np.delete(residuals, order[:most])
    left = float(rest @ rest) + np.append(np.cumsum(sizes[:most][::-1] ** 2)[::-1][1:], 0.0)
    studentized = sizes[:most] / np.sqrt(left.clip(1e-300) / (count - 1 - np.arange(most)))
    chances = 2 * count * special.stdtr(count - 2, -studentized)
    for size in range(most, 0, -1):
        if chances[size - 1] >= (LEVEL if size == 1 else 0.2) or chances[:size].min() >= LEVEL:
            continue
        if size > MAX_AMONG_FEW and sizes[size - 1] < MIN_GAP * sizes[size]:
            continue
        gap = gap_p(sizes, size)
        if gap < (LEVEL if size == 1 else 0.002 / size):
            return order[:size]
        gap *= max(size / 3, 1.0) ** 2  # Of so many sizes, some large one has a gap by chance.
        # The more nearly Normal the others are, the narrower a gap will do.
        if size == 1 or gap < 0.03:
            others = tails_of(np.delete(residuals, order[:size]))
            if not (others.skewed(2.5, 0.2) or others.heavy(2.0, 0.3)):
                return order[:size]
            if gap < (0.1 if size == 1 else LEVEL) and not (others.skewed() or others.heavy()):
                return order[:size]
    return order[:0]


def outliers_in(trial: Trial) -> Ints:
    """Positions in the study. The worst case goes, then the worst of the rest, so that none hides another."""
    if not trial.testable:
        return np.empty(0, np.intp)
    count, residual, slack = int(trial.judged.sum()), trial.residual, trial.slack
    most = min(MAX_AMONG_FEW if count < FEW_CASES else MAX_OUTLIERS, trial.df // 4)
    ordinary = special.ndtri(0.25 / count) ** 2
    places, effects, indicators = list[int](), list[float](), np.empty((most, len(residual)))
    for size in range(most):
        squares = residual * residual / slack
        place, variance = int(squares.argmax()), float(residual @ residual) / (trial.df - size)
        if variance < 1e-12 * trial.rss or (size >= MAX_AMONG_FEW and squares[place] < ordinary * variance):
            break
        indicator = trial.unexplained((np.arange(len(residual)) == place) / trial.roots[place])
        indicator -= indicators[:size, place] @ indicators[:size]
        indicators[size] = indicator = indicator / math.sqrt(slack[place])
        places.append(place)
        effects.append(float(indicator @ residual))
        residual, slack = residual - effects[-1] * indicator, slack - indicator**2
        slack[slack < 1e-7] = np.inf
    if count < FEW_CASES:
        return np.array(places[: _unlikely_group(effects, count, trial)], np.intp)
    deleted = residual / np.sqrt(slack)
    deleted[places] = effects
    return np.flatnonzero(trial.judged)[beyond_a_gap(deleted[trial.judged])]


def _unlikely_group(effects: list[float], count: int, trial: Trial) -> int:
    """How many of the first cases are outliers, by the F-test over all sets of that size."""
    best, best_p, taken = 0, 1.0, 0.0
    for size, effect in enumerate(effects, 1):
        # A far milder case is no part of this group. It may be only the end of a bend.
        if size > 1 and abs(effect) < abs(effects[size - 2]) / 2:
            break
        taken += effect**2
        left = max(1 - taken / trial.rss, 0.0)
        p = math.comb(count, size) * float(special.betainc((trial.df - size) / 2, size / 2, left))
        # A further case must earn its place: a group has to be ten times as unlikely as its first members.
        if p < (best_p / 10 if best else LEVEL if size == 1 else GROUP_LEVEL):
            best, best_p = size, p
    return best


def without_outliers(trial: Trial) -> Trial:
    whole = trial.keeping(np.ones(len(trial.kept), bool))
    kept = whole.kept.copy()
    kept[outliers_in(whole)] = False
    return trial if np.array_equal(kept, trial.kept) else whole.keeping(kept)
