"""How one number runs with another, apart from any model: a straight line, or the means in turn."""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Floats

MAX_TIMES = 1_500


@dataclass(frozen=True)
class Straight:
    slope: float
    ends: tuple[float, float]
    heights: tuple[float, float]


def straight_line(x: Floats, y: Floats) -> Straight | None:
    """By least squares, over the range of x. None unless x varies."""
    if len(x) < 2 or (low := float(x.min())) == (high := float(x.max())):
        return None
    unit = (x - low) / (high - low)
    middle, level = float(unit.mean()), float(y.mean())
    unit -= middle
    rise = float((unit * (y - level)).sum() / (unit**2).sum())
    return Straight(rise / (high - low), (low, high), (level - rise * middle, level + rise * (1 - middle)))


def means_in_turn(times: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The mean at each time, ascending. Past MAX_TIMES, neighbouring times share one."""
    distinct = np.unique(times)
    if len(distinct) <= MAX_TIMES:
        places = np.searchsorted(distinct, times)
    else:
        places = ((times - distinct[0]) / np.ptp(distinct) * (MAX_TIMES - 1)).astype(np.intp)
    counts = np.bincount(places)
    filled = counts > 0
    mean_times, means = (np.bincount(places, own)[filled] / counts[filled] for own in (times, y))
    return mean_times, means
