"""What the sweeps of awkward models share."""

from contextlib import nullcontext

import numpy as np
import pytest

from problems import Problem


def refused_if(expected):
    """The block must raise a Problem if one is expected, and must not otherwise."""
    return pytest.raises(Problem) if expected else nullcontext()


def marks(figure):
    """How many cases, or failing those points and cells, the figure has a finite place for."""
    bars = [trace for trace in figure.data if trace["type"] == "bar"]
    if bars:
        return int(sum(bars[0]["y"]))
    cases = [trace for trace in figure.data if trace.get("meta") == "cases"]
    places = (np.array(trace["x"], float) + np.array(trace["y"], float) for trace in cases or figure.data)
    return sum(int(np.isfinite(own).sum()) for own in places)
