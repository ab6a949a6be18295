"""Intervals as they are drawn: a band along a curve, or a stroke for each estimate."""

from typing import Any

import numpy as np

from analysis.dataset import Floats
from figures.figure import Trace, line

NEAR_OPACITY, FAR_OPACITY = 0.32, 0.16


def band(x: Floats, low: Floats, high: Floats, colour: str, opacity: float) -> Trace:
    """A closed outline for each stretch where the interval exists."""
    places = np.flatnonzero(np.isfinite(low + high))
    runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    across = np.concatenate([np.r_[x[run], x[run[::-1]], np.nan] for run in runs])
    up = np.concatenate([np.r_[low[run], high[run[::-1]], np.nan] for run in runs])
    return line(across, up, colour, 0, fill="toself", fillcolor=colour, opacity=opacity)


def strokes(x: Floats, low: Floats, high: Floats, colour: str, width: float = 1.5, **options: Any) -> Trace:
    """An upright line at each x."""
    ends = np.column_stack([low, high, np.full(len(x), np.nan)]).ravel()
    return line(np.repeat(x, 3), ends, colour, width, **options)


def on_its_side(trace: Trace) -> Trace:
    return trace | {"x": trace["y"], "y": trace["x"]}
