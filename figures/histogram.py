"""Histogram bars that select their cases when clicked."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from analysis.dataset import Floats, Ints, date_text
from analysis.describing.distribution import Distribution, distribution_of
from analysis.wording.formats import number, short_number
from analysis.wording.phrases import cases_text
from figures.figure import ALERT, POINT, SELECTED, Cloud, Figure, Trace, axis, line

THIN = 1 / 80  # Of the tallest bar. In a small plot a lower one is less than a pixel high.
THIN_REMARK = "▲ marks a very low bar."


def histogram_traces(distribution: Distribution, selected: Floats) -> list[Trace]:
    """`selected` holds the selected cases' values. The figure needs barmode "overlay" and a Cloud."""
    edges, counts = distribution.edges, distribution.counts
    chosen = np.diff(np.searchsorted(np.sort(selected), edges))
    return bar_traces(edges, bin_names(distribution), [(counts, POINT)], chosen, int(counts.max()))


def bin_names(distribution: Distribution, dates: bool = False) -> list[str]:
    edges, write = distribution.edges, date_text if dates else short_number
    if distribution.whole:
        return [write(edge + 0.5) for edge in edges[:-1]]
    width = edges[1] - edges[0]
    ends = [write(edge) for edge in np.round(edges / width) * width]
    return [f"{low} to under {high}" for low, high in pairwise(ends)]


def bar_traces(
    edges: Floats,
    names: Sequence[str],
    layers: Sequence[tuple[Ints, str]],
    chosen: Ints,
    top: int,
    fill: float = 0.94,
) -> list[Trace]:
    """Stacked counts with their colours, and those of the selected cases over them. `names` are escaped.

    Every bar has its true height. One that is thin beside `top`, the tallest in the figure, gets a mark.
    """
    counts = np.sum([own for own, _ in layers], axis=0)
    width, filled = float(edges[1] - edges[0]), np.flatnonzero(counts)
    middles = edges[:-1] + width / 2
    common = {"type": "bar", "x": middles[filled], "width": fill * width, "showlegend": False}
    # The tallest is drawn first, so that each covers the foot of the one before.
    stacks = np.cumsum([own for own, _ in layers], axis=0)
    bars = [(stack, colour) for stack, (_, colour) in zip(stacks, layers, strict=True)][::-1]
    traces = [
        common | {"y": own[filled], "hoverinfo": "skip", "marker": {"color": colour, "line": {"width": 0}}}
        for own, colour in [*bars, *([(chosen, SELECTED)] if chosen.any() else [])]
    ]
    for own, colour in ((counts, POINT if len(layers) > 1 else layers[0][1]), (chosen, SELECTED)):
        if len(thin := middles[(own > 0) & (own < THIN * top)]):
            marker = {"color": colour, "size": 7, "symbol": "triangle-up"}
            marks = {"type": "scatter", "mode": "markers", "meta": "thin", "marker": marker}
            quiet = {"hoverinfo": "skip", "showlegend": False, "cliponaxis": False}
            traces.append(marks | quiet | {"x": thin, "y": np.full(len(thin), -2 * THIN * top)})
    # Unseen full-height bars take the pointer, so that the shortest bar is as easy to hit as the tallest.
    target = {
        "meta": "bins",
        "y": np.full(len(filled), float(top)),
        "customdata": np.column_stack([edges[filled], edges[filled + 1]]).tolist(),
        "hovertext": [f"{cases_text(int(counts[at]))}<br>{names[at]}" for at in filled.tolist()],
        "hoverinfo": "text",
        "marker": {"color": "rgba(0,0,0,0)", "line": {"width": 0}},
    }
    return [*traces, common | target]


def thin_remark(traces: Sequence[Trace]) -> str:
    return THIN_REMARK if any(trace.get("meta") == "thin" for trace in traces) else ""


def count_range(top: float) -> list[float]:
    """With room below the bars for the marks of thin ones."""
    return [-4.5 * THIN * top, 1.05 * top]


def histogram_figure(
    name: str, values: Floats, selected: Ints, caption: str = "", normal: bool = False
) -> Figure:
    """`values` has an entry for each row of the dataset, NaN for a case that is not counted."""
    distribution = distribution_of(values)
    first, median, third = map(number, distribution.quartiles)
    traces = histogram_traces(distribution, values[selected])
    top, counted = float(distribution.counts.max()), values[np.isfinite(values)]
    if normal and (spread := float(counted.std())):
        edges = distribution.edges
        x, width = np.linspace(edges[0], edges[-1], 120), edges[1] - edges[0]
        y = (
            len(counted)
            * width
            * np.exp(-(((x - counted.mean()) / spread) ** 2) / 2)
            / spread
            / math.tau**0.5
        )
        traces, top = [*traces, line(x, y, ALERT, 1.5)], max(top, float(y.max()))
        caption = f"Curve: a Normal with the same mean and SD. {caption}".strip()
    up = axis("Cases", range=count_range(top))
    return Figure(
        f"Histogram of {name}",
        traces,
        {"xaxis": axis(name, showgrid=False), "yaxis": up, "barmode": "overlay"},
        f"The median is {median}, and the middle half lies from {first} to {third}.",
        f"{caption} {thin_remark(traces)}".strip(),
        [Cloud(lambda: [(values, values)])],
    )
