"""Histogram bars that select their cases when clicked."""

import numpy as np

from analysis.dataset import Floats, Ints
from analysis.describing.distribution import Distribution, distribution_of
from analysis.wording.formats import number
from analysis.wording.phrases import cases_text
from figures.figure import POINT, SELECTED, Cloud, Figure, Trace, axis


def histogram_traces(distribution: Distribution, selected: Floats) -> list[Trace]:
    """`selected` holds the selected cases' values. The figure needs barmode "overlay" and a Cloud."""
    edges, counts = distribution.edges, distribution.counts
    width, filled = float(edges[1] - edges[0]), np.flatnonzero(counts)
    common = {"type": "bar", "x": edges[filled] + width / 2, "width": 0.94 * width, "showlegend": False}
    chosen = np.diff(np.searchsorted(np.sort(selected), edges))
    # One case among thousands must still show as a bar.
    heights, chosen_heights = (
        np.where(n > 0, np.maximum(n, counts.max() / 50), 0)[filled] for n in (counts, chosen)
    )
    shown = np.round(edges / width) * width
    texts = [
        f"{cases_text(int(counts[i]))}<br>{number(shown[i], 3)} to {number(shown[i + 1], 3)}" for i in filled
    ]
    # Unseen full-height bars take the pointer, so that the shortest bar is as easy to hit as the tallest.
    target = {
        "meta": "bins",
        "y": np.full(len(filled), float(counts.max())),
        "customdata": np.column_stack([edges[filled], edges[filled + 1]]).tolist(),
        "hovertext": texts,
        "hoverinfo": "text",
        "marker": {"color": "rgba(0,0,0,0)", "line": {"width": 0}},
    }
    bars = [(heights, POINT), *([(chosen_heights, SELECTED)] if chosen.any() else [])]
    seen = [
        {"y": y, "hoverinfo": "skip", "marker": {"color": colour, "line": {"width": 0}}} for y, colour in bars
    ]
    return [common | trace for trace in [*seen, target]]


def histogram_figure(name: str, values: Floats, selected: Ints, caption: str = "") -> Figure:
    """`values` has an entry for each row of the dataset, NaN for a case that is not counted."""
    distribution = distribution_of(values)
    first, median, third = map(number, distribution.quartiles)
    return Figure(
        f"Histogram of {name}",
        histogram_traces(distribution, values[selected]),
        {"xaxis": axis(name, showgrid=False), "yaxis": axis("Cases"), "barmode": "overlay"},
        f"The median is {median}, and the middle half lies from {first} to {third}.",
        caption,
        [Cloud(lambda: [(values, values)])],
    )
