"""For static.py: the grid of a figure's axes, its legend, and the kinds of trace that few figures have."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from figures.figure import POINT, Figure, Trace

SHAPES = {"circle": "o", "diamond": "D", "square": "s", "triangle": "^", "cross": "P"}


def axes_grid(canvas: Canvas, figure: Figure) -> dict[str, Axes]:
    """By the suffix of their names: "" for the first pair, "2" for x2 and y2."""
    suffixes = [name.removeprefix("xaxis") for name in figure.layout if name.startswith("xaxis")] or [""]
    corners = {
        suffix: [
            figure.layout.get(f"{side}axis{suffix}", {}).get("domain", (0, 1))[end]
            for side, end in (("x", 0), ("y", 1))
        ]
        for suffix in suffixes
    }
    lefts, tops = (sorted(set(side)) for side in zip(*corners.values(), strict=True))
    grid = canvas.add_gridspec(len(tops), len(lefts))
    return {
        suffix: canvas.add_subplot(grid[len(tops) - 1 - tops.index(top), lefts.index(left)])
        for suffix, (left, top) in corners.items()
    }


def by_symbol(trace: Trace) -> Iterator[Trace]:
    """One for each symbol, since matplotlib draws one at a time."""
    marker = trace.get("marker", {})
    if isinstance(marker.get("symbol", ""), str):
        yield trace
        return
    symbols = np.array(marker["symbol"])
    for symbol in dict.fromkeys(marker["symbol"]):
        x, y = (np.array(trace[side], float)[symbols == symbol] for side in "xy")
        yield trace | {"x": x, "y": y, "marker": marker | {"symbol": symbol}}


def legend_keys(figure: Figure) -> dict[str, Line2D]:
    """The page names the colours of cases above its plots; a picture must name them itself."""
    keys: dict[str, Line2D] = {}
    for trace in figure.data:
        of_cases = trace.get("meta") == "cases" or trace["type"] == "bar"
        if not (trace.get("name") and (trace.get("showlegend", True) or of_cases)):
            continue
        if marker := trace.get("marker"):
            colour, symbol = marker.get("color", POINT), str(marker.get("symbol", "circle")).partition("-")[0]
            shape = "s" if trace["type"] == "bar" else SHAPES.get(symbol, "o")
            key = Line2D(
                [],
                [],
                color=colour if isinstance(colour, str) else POINT,
                marker=shape,
                markersize=4,
                linewidth=0,
            )
        else:
            dashed = trace["line"].get("dash", "solid") != "solid"
            key = Line2D(
                [], [], color=trace["line"]["color"], linewidth=1.3, linestyle="--" if dashed else "-"
            )
        keys.setdefault(trace["name"], key)
    return keys


def lying_bars(axes: Axes, trace: Trace, lettering: dict[str, Any]) -> None:
    bars = axes.barh(trace["y"], trace["x"], trace.get("width", 0.8), color=trace["marker"]["color"])
    if "text" in trace:
        axes.bar_label(bars, trace["text"], padding=2, **lettering)


def heat_map(axes: Axes, trace: Trace, lettering: dict[str, Any]) -> None:
    """Its values are in rows, or else each has its own x and y."""
    cells = np.array(trace["z"], float)
    if cells.ndim == 1:
        x, y, values = np.array(trace["x"]), np.array(trace["y"]), cells
        cells = np.full((y.max() + 1, x.max() + 1), np.nan)
        cells[y, x] = values
        axes.set_ylim(y.min() - 0.5, y.max() + 0.5)
        for across, up, text in zip(x, y, trace["text"], strict=True) if trace.get("texttemplate") else ():
            axes.text(across, up, text, ha="center", va="center", **lettering)
    colours = LinearSegmentedColormap.from_list("", [tuple(stop) for stop in trace["colorscale"]])
    edges = [np.arange(count + 1) - 0.5 for count in cells.shape[::-1]]
    mesh = axes.pcolormesh(
        *edges,
        cells,
        cmap=colours,
        vmin=trace.get("zmin"),
        vmax=trace.get("zmax"),
        edgecolors="white",
        linewidth=0.5,
    )
    if "colorbar" in trace:
        scale = axes.figure.colorbar(mesh, shrink=0.6, aspect=30, ticks=trace["colorbar"].get("tickvals"))
        scale.ax.tick_params(length=0, labelsize=lettering["size"])
        scale.ax.spines[:].set_visible(False)


def surface(canvas: Canvas, figure: Figure, titles: list[str], lettering: dict[str, Any]) -> None:
    axes: Any = canvas.add_subplot(projection="3d")
    for trace in figure.data:
        x, y, z = (np.array(trace[side], float) for side in "xyz")
        if trace["type"] == "surface":
            axes.plot_surface(*np.meshgrid(x, y), z, color=POINT, alpha=0.35, linewidth=0)
        else:
            marker = trace["marker"]
            shape = SHAPES[marker["symbol"].partition("-")[0]]
            axes.scatter(
                x, y, z, s=1.5 * marker["size"] ** 2, color=marker["color"], marker=shape, linewidths=0
            )
    for axis, title in zip((axes.xaxis, axes.yaxis, axes.zaxis), titles, strict=True):
        axis.set_label_text(title, **lettering)
    axes.tick_params(labelsize=lettering["size"], labelcolor=lettering["color"])
    axes.view_init(18, -128)
    axes.set_box_aspect(None, zoom=0.88)
