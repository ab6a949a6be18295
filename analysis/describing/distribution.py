"""Histograms and boxplots of all the cases."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.dataset import Floats, Ints


@dataclass(frozen=True, eq=False)
class Distribution:
    edges: Floats  # A bin holds its lower edge and not its upper one.
    counts: Ints
    quartiles: tuple[float, float, float]
    whiskers: tuple[float, float]  # The furthest values within 1.5 interquartile ranges of the box.


def distribution_of(values: Floats) -> Distribution:
    """NaN is ignored; at least one value is finite."""
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.inf)]
    low, high = float(ordered[0]), float(ordered[-1])
    # Values that differ only by rounding, as in a balanced design, belong in one bin.
    span = high - low if high - low > 1e-9 * abs(high) else abs(high) * 4 or 1.0
    width = round_width(span / min(max(2 * len(ordered) ** 0.5, 8), 40))
    slack = 1e-9 * width
    edges = (
        np.arange(math.floor((low + slack) / width), math.floor((high + slack) / width) + 2) * width - slack
    )
    places = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    first, median, third = (below + (above - below) * (places % 1)).tolist()
    reach = 1.5 * (third - first) + slack
    lowest, highest = np.searchsorted(ordered, [first - reach, third + reach])
    whiskers = float(ordered[lowest]), float(ordered[max(highest - 1, 0)])
    return Distribution(edges, np.diff(np.searchsorted(ordered, edges)), (first, median, third), whiskers)


def round_width(rough: float) -> float:
    power = 10.0 ** math.floor(math.log10(rough))
    return next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= rough)
