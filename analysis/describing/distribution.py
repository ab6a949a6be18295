"""Histograms and boxplots of all the cases."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.dataset import Floats, Ints
from analysis.describing.descriptives import ascending, quartiles_of


@dataclass(frozen=True, eq=False)
class Distribution:
    edges: Floats  # A bin holds its lower edge and not its upper one.
    counts: Ints
    quartiles: tuple[float, float, float]
    whiskers: tuple[float, float]  # The furthest values within 1.5 interquartile ranges of the box.
    whole: bool = False  # Each bin is centred on one whole number.


def distribution_of(values: Floats) -> Distribution:
    """NaN is ignored; at least one value is finite."""
    ordered = ascending(values)
    low, high = float(ordered[0]), float(ordered[-1])
    # Values that differ only by rounding, as in a balanced design, belong in one bin.
    span = high - low if high - low > 1e-9 * abs(high) else abs(high) * 4 or 1.0
    width = round_width(span / min(max(2 * len(ordered) ** 0.5, 8), 40))
    # Bins that hold unequal numbers of whole numbers would show a comb that is not in the data.
    if integral := width < 5 and high - low >= 1 and not (ordered % 1).any():
        width = max(math.floor(width), 1)
    slack, whole = 1e-9 * width, integral and width == 1
    steps = np.arange(math.floor((low + slack) / width), math.floor((high + slack) / width) + 2)
    return _between(ordered, steps * width - (0.5 if whole else slack), slack, whole)


def by_ratio(values: Floats, bins: int) -> Distribution:
    """Of positive values that differ, with each bin's edges in the same ratio. NaN is ignored."""
    ordered = ascending(values)
    edges = np.geomspace(ordered[0] * (1 - 1e-6), ordered[-1] * (1 + 1e-6), bins + 1)
    return _between(ordered, edges, 1e-9 * float(edges[0]))


def _between(ordered: Floats, edges: Floats, slack: float, whole: bool = False) -> Distribution:
    first, median, third = quartiles_of(ordered)
    reach = 1.5 * (third - first) + slack
    lowest, highest = np.searchsorted(ordered, [first - reach, third + reach])
    whiskers = float(ordered[lowest]), float(ordered[max(highest - 1, 0)])
    counts = np.diff(np.searchsorted(ordered, edges))
    return Distribution(edges, counts, (first, median, third), whiskers, whole)


def round_width(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    return next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= rough)
