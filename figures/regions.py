"""Which cases lie in a part of a figure, drawn or not."""

from collections.abc import Sequence

import numpy as np

from analysis.dataset import Ints
from figures.figure import Figure
from figures.points import NO_ROWS

Corner = tuple[float, float]


def rows_in_region(figure: Figure, axes: str, corners: Sequence[Corner]) -> Ints:
    """Two corners make a box, and more make a lasso."""
    (left, bottom), (right, top) = np.min(corners, axis=0), np.max(corners, axis=0)
    found = np.zeros(0, bool)
    for x, y in (pair for cloud in figure.clouds if cloud.axes == axes for pair in cloud.positions()):
        rows = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
        if len(corners) > 2 and len(rows):
            from matplotlib.path import Path

            rows = rows[Path(corners).contains_points(np.column_stack([x[rows], y[rows]]))]
        found = found if len(found) else np.zeros(len(x), bool)
        found[rows] = True
    return np.flatnonzero(found)


def rows_between(figure: Figure, low: float, high: float, axes: str = "") -> Ints:
    """The cases of a histogram from `low` up to, but not including, `high`."""
    pairs = (pair for cloud in figure.clouds if cloud.axes == axes for pair in cloud.positions())
    found = [np.flatnonzero((x >= low) & (x < high)) for x, _ in pairs]
    return np.concatenate([NO_ROWS, *found])
