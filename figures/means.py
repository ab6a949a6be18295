"""Adjusted means, and the differences between them, each with its interval."""

from typing import Any

import numpy as np

from analysis.dataset import Floats
from analysis.inference.means import AdjustedMeans
from analysis.pipeline.result import Result
from analysis.wording.formats import number
from figures.figure import ALERT, POINT, Figure, Trace, axis, escaped, guide, named_rows
from figures.intervals import on_its_side, strokes
from problems import Problem

MAX_ROWS = 30


def _intervals(names: list[str], ends: Floats, marked: Any = False) -> list[Trace]:
    """`ends` has a row each for the estimates, the lower ends and the upper ends."""
    traces = []
    for which, colour in ((np.logical_not(marked), POINT), (marked, ALERT)):
        y = np.flatnonzero(np.broadcast_to(which, len(names)))
        middle, low, high = ends[:, y]
        texts = [
            f"{escaped(names[row])}<br>{number(own)} ({number(bottom)} to {number(top)})"
            for row, own, bottom, top in zip(y, middle, low, high, strict=True)
        ]
        traces += [
            on_its_side(strokes(y.astype(float), low, high, colour)),
            {"type": "scatter", "mode": "markers", "x": middle.copy(), "y": y * 1.0}
            | {"marker": {"color": colour, "size": 8}, "hovertext": texts, "hoverinfo": "text"},
        ]
    return traces


def _padded(ends: Floats) -> list[float]:
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    room = 0.06 * (high - low) or 1.0
    return [low - room, high + room]


def means_figure(fit: Result, means: AdjustedMeans) -> Figure:
    """In the response's own units. Of very many levels, the lowest and the highest."""
    shown = np.flatnonzero(~np.isnan(means.in_own_units[0]))
    if not len(shown):
        raise Problem("No level has an adjusted mean.", "The table says why.")
    caption = (
        f"{fit.spec.level} intervals. Judge a difference by its own interval, not by whether two overlap."
    )
    if (count := len(shown)) > MAX_ROWS:
        ranked = shown[np.argsort(-means.in_own_units[0, shown])]
        shown = np.append(ranked[: MAX_ROWS // 2], ranked[-MAX_ROWS // 2 :])
        caption = f"The {MAX_ROWS // 2} highest and lowest of {count:,} levels."
    names = [means.levels[level] for level in shown]
    layout = {
        "xaxis": axis(f"Adjusted {means.unit}", range=_padded(means.in_own_units[:, shown])),
        "yaxis": named_rows(names),
        "showlegend": False,
    }
    traces = _intervals(names, means.in_own_units[:, shown])
    return Figure("Adjusted means", traces, layout, "The table beside it holds the means.", caption)


def differences_figure(fit: Result, means: AdjustedMeans) -> Figure:
    """Of very many pairs, those with the smallest p."""
    shown = np.flatnonzero(~np.isnan(means.p))
    if not len(shown):
        raise Problem("No pair of levels can be compared.", "The table says why.")
    caption = f"Tukey's intervals, which hold all together at {fit.spec.level}. Those in red leave out 0."
    if (count := len(shown)) > MAX_ROWS:
        shown = shown[np.argsort(means.p[shown], kind="stable")[:MAX_ROWS]]
        caption += f" The {MAX_ROWS} clearest of {count:,} pairs."
    names = [means.pair_name(pair) for pair in shown.tolist()]
    traces = _intervals(names, means.differences.ends[:, shown], means.p[shown] < 1 - fit.spec.confidence)
    layout = {
        "xaxis": axis(
            f"Difference in {means.scale}", range=_padded(np.append(means.differences.ends[:, shown], 0))
        ),
        "yaxis": named_rows(names),
        "shapes": [guide("x", 0)],
        "showlegend": False,
    }
    return Figure("Differences between means", traces, layout, "The table beside it holds them.", caption)
