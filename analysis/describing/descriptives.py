"""The usual summaries of one column over some cases."""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Column, Floats, Ints, per_column

Rows = Ints | slice
ALL = slice(None)


@dataclass(frozen=True)
class Summary:
    """Of numbers or dates. The quartiles are those of R's `quantile`."""

    n: int
    missing: int
    mean: float | None = None
    sd: float | None = None
    min: float | None = None
    q1: float | None = None
    median: float | None = None
    q3: float | None = None
    max: float | None = None


def summary_of(column: Column, rows: Rows = ALL) -> Summary:
    return _whole_summary(column) if rows is ALL else _summary(column.values[rows])


@per_column
def _whole_summary(column: Column) -> Summary:
    return _summary(column.values)


def ascending(values: Floats) -> Floats:
    """Without NaN or +∞, which sort last."""
    ordered = np.sort(values)
    return ordered[: np.searchsorted(ordered, np.inf)]


def _summary(values: Floats) -> Summary:
    ordered = ascending(values)
    n, missing = len(ordered), len(values) - len(ordered)
    if not n:
        return Summary(n, missing)
    low, high = float(ordered[0]), float(ordered[-1])
    if low == high:
        return Summary(n, missing, low, 0.0 if n > 1 else None, low, low, low, low, low)
    # A power of two scales without rounding, and then no sum or square overflows.
    scale = 2.0 ** (np.frexp(max(-low, high))[1] - 1)
    scaled = ordered / scale
    mean, sd = float(scaled.mean() * scale), float(scaled.std(ddof=1) * scale)
    return Summary(n, missing, mean, sd, low, *quartiles_of(ordered), high)


def quartiles_of(ordered: Floats) -> tuple[float, float, float]:
    places = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    first, median, third = (2 * (below / 2 + (above / 2 - below / 2) * (places % 1))).tolist()
    return first, median, third


def level_counts(column: Column, rows: Rows = ALL) -> tuple[Ints, int]:
    """The cases of each level, and how many have none."""
    counts = np.bincount(column.values[rows] + 1, minlength=len(column.dictionary or ()) + 1)
    return counts[1:], int(counts[0])
