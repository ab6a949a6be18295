"""Two numbers, or a number over time, with a line for each group."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from analysis.dataset import Column, Floats, Ints
from analysis.describing.association import correlation
from analysis.describing.grouping import few_values, level_name, split
from analysis.describing.trends import MAX_TIMES, means_in_turn, straight_line
from analysis.diagnostics.smoother import smooth
from analysis.wording.formats import fixed, number
from figures.explore.scene import Scene, caption, choose_dots, ends_of
from figures.figure import ALERT, Figure, Trace, escaped, line, on_axes, short_labels
from figures.points import jitter, level_colour

Trend = Literal["smoother", "line", "joined", "none"]
MIN_SMOOTHED = 10  # Cases; fewer get a straight line. Up to half as many values have their means joined.
MAX_SHAKEN = 15  # Different values.
MAX_SERIES, MAX_JOINED = 300, 30_000


def scatter_figure(scene: Scene, across: Column, up: Column, trend: Trend) -> Figure:
    """A category `up` has two levels, which stand at 0 and 1, so that a line gives the second's share."""
    scene, x = scene.having(across, up), across.values
    y = np.where(up.values < 0, np.nan, up.values) if up.levels else up.values
    left, top = (x, y) if trend == "joined" else (_shaken(x, across, "x"), _shaken(y, up, "y"))
    dots = choose_dots(scene, scene.counted, x, y)
    steering = ~scene.mask(scene.flagged)
    series = _series(scene, across) if trend == "joined" else None
    lines: list[Trace] = []
    for facet in scene.facets:
        for code, rows in split(facet.rows, scene.colour).items():
            colour = level_colour(scene.colour, code)
            if series is not None:
                traces = [_each_series(rows, series, x, y, colour)]
            elif trend == "joined":
                traces = [line(*means_in_turn(x[rows], y[rows]), colour, 1.3)]
            else:
                name = f"{escaped(level_name(scene.colour, code))}: " if scene.colour else ""
                own = rows[steering[rows]]
                traces = [*_trend(x[own], y[own], trend, colour if scene.colour else ALERT, name, across)]
            lines += [trace | on_axes(facet.axes) for trace in traces]
    if up.levels and trend == "smoother":
        lines = [trace | {"y": trace["y"].clip(0, 1)} for trace in lines]
    faint = np.ones(len(x), bool) if scene.colour and trend in ("smoother", "line") else None
    cases = dots.traces(left, top, across, up, 0.7 if trend == "joined" else 1.0, faint)
    axes = [
        scene.number_axis(column, *_reach(scene, places, lines, letter), upright=letter == "y")
        for letter, places, column in (("x", left, across), ("y", top, up))
    ]
    if up.levels:
        ticks = short_labels(up.levels, 16)
        axes[1] |= {"tickvals": [0, 0.5, 1], "ticktext": [ticks[0], "half", ticks[1]]}
    own = scene.counted[steering[scene.counted]]
    figures = _figures(x[own], y[own], trend == "line" and not (scene.colour or scene.facet), across)
    if figures and (scene.colour or scene.facet):
        figures = f"Overall {figures}"
    if figures and len(scene.flagged):
        figures = f"{figures.removesuffix('.')} without the flagged."
    joining = _joining(scene, across, series) if trend == "joined" else ""
    share = f"line: the share that are {up.levels[1]}" if up.levels and lines else ""
    shaken = "points jittered" if left is not x or top is not y else ""
    return Figure(
        f"{up.name} against {across.name}",
        [*lines, *cases] if trend == "joined" else [*cases, *lines],
        scene.layout(*axes),
        figures,
        caption(figures, scene.count_remark(), joining, share, shaken, *dots.remarks),
        scene.clouds(left, top),
    )


def _shaken(values: Floats, column: Column, letter: str) -> Floats:
    """Where a few values are each shared by many cases, those would otherwise hide one another."""
    few = np.array([0.0, 1.0]) if column.levels else few_values(column, min(MAX_SHAKEN, len(values) // 8))
    if few is None or len(few) < 2 or np.diff(few).min() < np.ptp(few) / 40:
        return values
    reach = min(0.4 * np.diff(few).min(), np.ptp(few) / 8)
    shaken: Floats = values + reach * (jitter(np.arange(len(values)), letter) - 0.5)
    return shaken


def _reach(scene: Scene, places: Floats, lines: list[Trace], letter: str) -> tuple[float, float]:
    """A line may end beyond every case."""
    every = [ends_of(places, scene.counted, scene.omitted), *(own[letter] for own in lines)]
    values = np.concatenate(every)
    return float(np.nanmin(values)), float(np.nanmax(values))


def _trend(x: Floats, y: Floats, trend: Trend, colour: str, name: str, across: Column) -> Iterator[Trace]:
    if trend == "none" or (straight := straight_line(x, y)) is None:
        return
    if trend == "smoother" and len(x) >= MIN_SMOOTHED:
        few = few_values(Column("", "number", x), MIN_SMOOTHED // 2) is not None
        places, heights, words = (*means_in_turn(x, y), "means") if few else (*smooth(x, y), "smoother")
    else:
        places, heights = np.linspace(*straight.ends, 30), np.linspace(*straight.heights, 30)
        words = f"slope {_slope(straight.slope, across)}"
    yield line(places, heights, colour, 2.6, hoverinfo="text", hovertext=name + words)


def _slope(slope: float, across: Column) -> str:
    return number(slope) + (" a day" if across.kind == "date" else "")


def _figures(x: Floats, y: Floats, with_slope: bool, across: Column) -> str:
    if len(x) < 3 or (straight := straight_line(x, y)) is None or y.min() == y.max():
        return ""
    slope = f", slope {_slope(straight.slope, across)}" if with_slope else ""
    return f"r = {fixed(correlation(x, y), 3)}{slope}."


def _series(scene: Scene, across: Column) -> Floats | None:
    """What tells the series of a panel apart, where each can have a line of its own."""
    dataset = scene.dataset
    if not dataset.panel or across.name != dataset.time or len(scene.counted) > MAX_JOINED:
        return None
    series: Floats = dataset.columns[dataset.panel].values
    return series if len(np.unique(series[scene.counted])) <= MAX_SERIES else None


def _each_series(rows: Ints, series: Floats, x: Floats, y: Floats, colour: str) -> Trace:
    rows = rows[np.lexsort((x[rows], series[rows]))]
    breaks = np.flatnonzero(np.diff(series[rows])) + 1
    across, up = (np.insert(values[rows], breaks, np.nan) for values in (x, y))
    return line(across, up, colour, 0.9, opacity=0.55)


def _joining(scene: Scene, across: Column, series: Floats | None) -> str:
    if series is not None:
        return f"a line for each {scene.dataset.panel}."
    parts = [own for facet in scene.facets for own in split(facet.rows, scene.colour).values()]
    times = [len(np.unique(across.values[rows])) for rows in parts]
    if max(times) > MAX_TIMES:
        return "the line joins the means of neighbouring cases."
    return "" if times == [*map(len, parts)] else f"the line joins the mean at each {across.name}."
