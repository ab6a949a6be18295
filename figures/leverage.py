"""The leverage histogram, with a boxplot beneath it."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from analysis.dataset import Floats, Ints, ends_of, largest
from analysis.describing.distribution import Distribution, by_ratio, distribution_of, round_width
from analysis.influence.outliers import mean_leverage
from analysis.pipeline.result import Result, per_fit
from analysis.wording.formats import number
from figures.figure import ALERT, GUIDE, POINT, Cloud, Figure, axis, escaped, line, words
from figures.histogram import bar_traces, bin_names
from figures.points import NO_ROWS, Drawn, marker_styles, points
from problems import Problem

MAX_NAMED = 4
MAX_DOTS = 60
LONG_TAIL = 12  # Times the mean. On a plain scale that reaches so far, most cases share a bar or two.
MAX_RATIO = 1e7  # Of the largest to the smallest, which may be 0 but for rounding.


@per_fit
def _leverages(fit: Result) -> tuple[Floats, Distribution, bool]:
    """With their histogram, and whether it needs a log scale."""
    leverage = fit.per_case.leverage
    if len(fit.indicated):
        leverage = leverage.copy()
        leverage[fit.indicated] = np.nan
    low, high = ends_of(leverage)
    if LONG_TAIL * mean_leverage(fit) < high < MAX_RATIO * low:
        return leverage, by_ratio(leverage, 30), True
    return leverage, distribution_of(leverage), False


def leverage_figure(drawn: Drawn, selected: Ints = NO_ROWS, most_named: int = MAX_NAMED) -> Figure:
    fit = drawn.fit
    if fit.model.all_separated:
        raise Problem(fit.model.why_untestable, "So no case has any weight, or any leverage.")
    leverage, distribution, logged = _leverages(fit)
    place: Callable[[Any], Floats] = np.log10 if logged else np.asarray
    top, mean = float(distribution.counts.max()), mean_leverage(fit)
    row = -0.13 * top  # The boxplot's height.
    own = leverage[drawn.ordinary]
    dots = drawn.ordinary[largest(own, MAX_DOTS, above=min(distribution.whiskers[1], 2 * mean))]
    extreme = drawn.ordinary[largest(own, most_named, above=2 * mean)]
    limits = {f"{times}p/n": float(place(times * mean)) for times in (2, 3) if times * mean <= 1}
    edges, far = place(distribution.edges), place(leverage[extreme])
    low, high = edges[0], max([edges[-1], *limits.values()])
    low, high = low if logged else min(low, high / 2), high + 0.06 * (high - low)
    at_the_end = limits.get("3p/n", low) > high - 0.2 * (high - low)

    short = drawn.short_labels(extreme)
    # The bars lie to the left, so a name goes right if it fits in a plot about 42 characters wide.
    room = 42 * (high - far) / (high - low)
    sides = [
        "middle right" if len(name) < own else "middle left" for name, own in zip(short, room, strict=True)
    ]
    # Each name has a height of its own, above any stroke that it passes on its way from its own.
    leftward = sides.count("middle left")
    steps = [*range(leftward), *range(len(extreme) - 1, leftward - 1, -1)]
    heights = top * (1.08 - 0.15 * np.array(steps))
    strokes = np.column_stack([np.full(len(extreme), row), heights, np.full(len(extreme), np.nan)])
    labels, names = fit.dataset.labels(extreme), [f" {escaped(label)} " for label in short]
    ceiling = 1.26 if len(extreme) else 1.14  # The first name, and those of the limits, clear every bar.
    limit_heights = np.tile([1.6 * row, ceiling * top, np.nan], len(limits))
    chosen = np.diff(np.searchsorted(np.sort(leverage[selected]), distribution.edges))
    names_of_bins = _ranges(distribution) if logged else bin_names(distribution)
    across, up = _box(distribution, row)
    data = [
        *bar_traces(edges, names_of_bins, [(distribution.counts, POINT)], chosen, int(top)),
        line(place(across), up, width=1.3),
        line(np.repeat(list(limits.values()), 3), limit_heights, ALERT, 1, dash="dash"),
        line(np.repeat(far, 3), strokes.ravel(), GUIDE, 0.6),
        words(far, heights, names, textposition=sides, textfont={"size": 11}, meta="names"),
        words(
            [*limits.values()],
            [(ceiling - 0.05) * top] * len(limits),
            [f" {name} " for name in limits],
            textposition=["middle left", "middle left" if at_the_end else "middle right"][: len(limits)],
            textfont={"size": 11},
        ),
        points(
            drawn, dots, place(leverage[dots]), np.full(len(dots), row), marker_styles(len(dots))["ordinary"]
        )
        | {
            "hovertext": [number(own, 3) for own in leverage[dots].tolist()],
            "hovertemplate": "<b>%{text}</b><br>leverage %{hovertext}<extra></extra>",
        },
    ]
    step = max(math.ceil(round_width(top / 3)), 1)
    named = ", ".join(
        f"{label} {number(value, 3)}" for label, value in zip(labels, leverage[extreme], strict=True)
    )
    remarks = [
        f"Without the {len(rows):,} {which}."
        for rows, which in ((fit.indicated, "flagged, whose leverage is 1"), (fit.separated, "separated"))
        if len(rows)
    ]
    return Figure(
        "Leverage",
        data,
        {
            "xaxis": axis(
                "Leverage, log scale" if logged else "Leverage",
                range=[low - 0.02 * (high - low), high],
                showgrid=False,
            )
            | (_log_ticks(low, high) if logged else {}),
            "yaxis": axis(
                "Cases",
                range=[1.9 * row, (ceiling + 0.02) * top],
                tickvals=np.arange(0, top + 1, step).tolist(),
            ),
            "barmode": "overlay",
        },
        f"The mean, p/n, is {number(mean, 3)}. Above twice that: {named or 'none'}.",
        " ".join(remarks),
        [Cloud(lambda: [(place(leverage),) * 2])],
    )


def _ranges(distribution: Distribution) -> list[str]:
    return [f"{number(low, 3)} to {number(high, 3)}" for low, high in pairwise(distribution.edges.tolist())]


def _log_ticks(low: float, high: float) -> dict[str, Any]:
    """The ends are logarithms, and so are the places."""
    powers = range(math.floor(low), math.ceil(high) + 1)
    values = [times * 10.0**power for power in powers for times in ((1,) if high - low > 2 else (1, 3))]
    values = [value for value in values if low <= math.log10(value) <= high]
    texts = [f"{value:.0e}".replace("e-0", "e−") if value < 1e-4 else f"{value:.1g}" for value in values]
    return {"tickvals": np.log10(values).tolist(), "ticktext": texts, "tickangle": 0, "thinned": True}


def _box(distribution: Distribution, row: float) -> tuple[list[float], list[float]]:
    (first, median, third), (lowest, highest) = distribution.quartiles, distribution.whiskers
    below, above, gap = 1.5 * row, 0.5 * row, math.nan
    return (
        [first, third, third, first, first, gap, median, median, gap, lowest, first, gap, third, highest],
        [below, below, above, above, below, gap, below, above, gap, row, row, gap, row, row],
    )
