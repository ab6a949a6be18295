"""A smooth curve through all the cases, in time that grows only with their number."""

import numpy as np

from analysis.dataset import Floats

BINS = 300


def span_for(count: int) -> float:
    """The share of the cases behind each point of the curve. More cases can show finer bends."""
    return float(np.clip(0.75 * (100 / count) ** 0.2, 0.2, 0.75))


def smooth(x: Floats, y: Floats, span: float | None = None) -> tuple[Floats, Floats]:
    """Local lines with tricube weights (Cleveland 1979), with no robustness steps. NaN is left out.

    Up to BINS cases it is lowess exactly. Past that, neighbours in x share a bin and so a weight.
    """
    known = np.isfinite(x) & np.isfinite(y)
    if not known.all():
        x, y = x[known], y[known]
    if len(x) < 2 or (low := x.min()) == (high := x.max()):
        return np.empty(0), np.empty(0)
    # Quantiles of a sample keep the bins even; equal steps keep those in a long tail short.
    edges = x if len(x) <= BINS else np.sort(x[:: len(x) // (20 * BINS) + 1])
    if len(x) > BINS:
        edges = np.append(edges[:: len(edges) // BINS + 1], np.linspace(low, high, BINS // 5))
    bins = np.searchsorted(np.unique(edges), x)
    unit = (x - low) / (high - low)
    sums = np.array([np.bincount(bins, part) for part in (None, unit, unit * unit, y, unit * y)])
    sums = sums[:, sums[0] > 0]
    places = sums[1] / sums[0]

    distance = np.abs(places[:, None] - places)
    order = np.argsort(distance, axis=1)
    wanted = max(int((span or span_for(len(x))) * len(x) + 1e-7), 2)
    last = (np.cumsum(sums[0][order], axis=1) >= wanted).argmax(axis=1)
    reach = np.take_along_axis(distance, np.take_along_axis(order, last[:, None], 1), 1)
    weights = (1 - (distance / np.maximum(reach, 1e-300)).clip(max=1) ** 3) ** 3
    totals = sums @ weights.T
    mean_x, mean_xx, mean_y, mean_xy = totals[1:] / totals[0]
    variance = mean_xx - mean_x**2
    slope = (mean_xy - mean_x * mean_y) / np.where(variance > 1e-12 * mean_xx, variance, np.inf)
    return low + places * (high - low), mean_y + slope * (places - mean_x)


def level_means(codes: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The smoother of a category: the levels that have cases, and the mean of each."""
    known = (codes >= 0) & np.isfinite(y)
    own = codes[known].astype(np.intp)
    counts = np.bincount(own)
    present = np.flatnonzero(counts)
    return present.astype(float), np.bincount(own, y[known])[present] / counts[present]
