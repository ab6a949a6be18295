"""The leverage histogram, with a boxplot beneath it."""

import math

import numpy as np

from analysis.dataset import Floats, Ints, largest
from analysis.describing.distribution import Distribution, distribution_of, round_width
from analysis.influence.outliers import mean_leverage
from analysis.pipeline.result import Result, per_fit
from analysis.wording.formats import number
from figures.figure import ALERT, GUIDE, Cloud, Figure, axis, escaped, line, words
from figures.histogram import histogram_traces
from figures.points import NO_ROWS, Drawn, marker_styles, points
from problems import Problem

MAX_NAMED = 4
MAX_DOTS = 60


@per_fit
def _leverages(fit: Result) -> tuple[Floats, Distribution]:
    leverage = fit.per_case.leverage
    if len(fit.indicated):
        leverage = leverage.copy()
        leverage[fit.indicated] = np.nan
    return leverage, distribution_of(leverage)


def leverage_figure(drawn: Drawn, selected: Ints = NO_ROWS, most_named: int = MAX_NAMED) -> Figure:
    fit = drawn.fit
    if fit.model.all_separated:
        raise Problem(fit.model.why_untestable, "So no case has any weight, or any leverage.")
    leverage, distribution = _leverages(fit)
    top, mean = float(distribution.counts.max()), mean_leverage(fit)
    row = -0.13 * top  # The boxplot's height.
    own = leverage[drawn.ordinary]
    dots = drawn.ordinary[largest(own, MAX_DOTS, above=min(distribution.whiskers[1], 2 * mean))]
    extreme = drawn.ordinary[largest(own, most_named, above=2 * mean)]
    limits = {f"{times}p/n": times * mean for times in (2, 3) if times * mean <= 1}
    low, high = distribution.edges[0], max([distribution.edges[-1], *limits.values()])
    low, high = min(low, high / 2), high + 0.09 * (high - low)

    short = drawn.short_labels(extreme)
    # The bars lie to the left, so a name goes right if it fits in a plot about 42 characters wide.
    room = 42 * (high - leverage[extreme]) / (high - low)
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
    data = [
        *histogram_traces(distribution, leverage[selected]),
        line(*_box(distribution, row), width=1.3),
        line(np.repeat(list(limits.values()), 3), limit_heights, ALERT, 1, dash="dash"),
        line(np.repeat(leverage[extreme], 3), strokes.ravel(), GUIDE, 0.6),
        words(leverage[extreme], heights, names, textposition=sides, textfont={"size": 11}, meta="names"),
        words(
            [*limits.values()],
            [(ceiling - 0.05) * top] * len(limits),
            [f" {name} " for name in limits],
            textposition=["middle left", "middle right"][: len(limits)],
            textfont={"size": 11},
        ),
        points(drawn, dots, leverage[dots], np.full(len(dots), row), marker_styles(len(dots))["ordinary"])
        | {"hovertemplate": "<b>%{text}</b><br>leverage %{x:.3~g}<extra></extra>"},
    ]
    step = max(math.ceil(round_width(top / 5)), 1)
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
            "xaxis": axis("Leverage", range=[low - 0.02 * (high - low), high], showgrid=False),
            "yaxis": axis(
                "Cases",
                range=[1.9 * row, (ceiling + 0.02) * top],
                tickvals=np.arange(0, top + 1, step).tolist(),
            ),
            "barmode": "overlay",
        },
        f"The mean, p/n, is {number(mean, 3)}. Above twice that: {named or 'none'}.",
        " ".join(remarks),
        [Cloud(lambda: [(leverage, leverage)])],
    )


def _box(distribution: Distribution, row: float) -> tuple[list[float | None], list[float | None]]:
    (first, median, third), (lowest, highest) = distribution.quartiles, distribution.whiskers
    below, above = 1.5 * row, 0.5 * row
    return (
        [first, third, third, first, first, None, median, median, None, lowest, first, None, third, highest],
        [below, below, above, above, below, None, below, above, None, row, row, None, row, row],
    )
