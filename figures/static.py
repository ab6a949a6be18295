"""A Figure as a PNG, drawn by matplotlib, for reports made where there is no browser."""

import html
import io
import re
import warnings
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator

from analysis.dataset import Floats
from figures.figure import POINT, Figure, Trace
from figures.static_kinds import SHAPES, axes_grid, by_symbol, heat_map, legend_keys, lying_bars, surface

INK, GRID = "#3c4854", "#e6e9ed"
DOTS_PER_INCH = 220
POINTS_PER_PIXEL = 0.62  # A little under the screen's 0.75: a page is narrower than a screen.
DASHES = {"solid": "-", "dot": ":", "dash": "--"}
WIDE_FONTS = ["Noto Sans CJK JP", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Arial Unicode MS"]


def picture(figure: Figure, width: float, height: float) -> bytes:
    """The size is in inches."""
    return _png(_canvas(figure, width, height))


def level_pictures(figures: Sequence[Figure], width: float, height: float) -> list[bytes]:
    """Plots that share a vertical scale. Each leaves as much room for its labels as any of them needs."""
    canvases = [_canvas(figure, width, height) for figure in figures]
    for canvas in canvases:
        ConstrainedLayoutEngine().execute(canvas)
        canvas.set_layout_engine("none")
    boxes = [canvas.axes[0].get_position() for canvas in canvases]
    bottom, top = max(box.y0 for box in boxes), min(box.y1 for box in boxes)
    for canvas, box in zip(canvases, boxes, strict=True):
        canvas.axes[0].set_position((box.x0, bottom, box.width, top - bottom))
    return list(map(_png, canvases))


def _canvas(figure: Figure, width: float, height: float) -> Canvas:
    canvas = Canvas(figsize=(width, height), dpi=DOTS_PER_INCH, layout="constrained")
    if scene := figure.layout.get("scene"):
        titles = [_plain(scene[f"{side}axis"]["title"]["text"]) for side in "xyz"]
        surface(canvas, figure, titles, _lettering(11))
    else:
        _flat(canvas, figure)
    return canvas


def _png(canvas: Canvas) -> bytes:
    png = io.BytesIO()
    # `savefig` would draw it twice.
    FigureCanvasAgg(canvas).print_png(png, metadata={"Software": None})  # type: ignore[no-untyped-call]
    return png.getvalue()


def _flat(canvas: Canvas, figure: Figure) -> None:
    grid = axes_grid(canvas, figure)
    for trace in figure.data:
        axes = grid[trace.get("xaxis", "x")[1:]]
        if trace["type"] == "heatmap":
            heat_map(axes, trace, _lettering(10))
        elif trace.get("orientation") == "h":
            lying_bars(axes, trace, _lettering(11))
        else:
            for part in by_symbol({"width": _bar_width(trace)} | trace if trace["type"] == "bar" else trace):
                _trace(axes, part)
    for shape in figure.layout.get("shapes", []):
        axes, look = (
            grid[shape["xref"].split()[0][1:]],
            _stroke(shape["line"]) | {"alpha": shape.get("opacity"), "zorder": 1.5},
        )
        if shape["xref"].endswith("domain"):
            axes.axhline(shape["y0"], **look)
        else:
            axes.axvline(shape["x0"], **look)
    if keys := legend_keys(figure):
        names, size = list(map(_plain, keys)), 11 * POINTS_PER_PIXEL
        across = max(int(canvas.get_figwidth() * 72 / (size * (0.6 * max(map(len, names)) + 5))), 1)
        legend = canvas.legend(
            keys.values(), names, loc="outside upper center", ncols=across, frameon=False, fontsize=size
        )
        for text in legend.get_texts():
            text.set(**_lettering(11))
    # A figure's only annotations are the titles of its facets.
    for axes, title in zip(grid.values(), figure.layout.get("annotations", []), strict=False):
        axes.set_title(_plain(title["text"]), pad=3, weight="bold", **_lettering(11))
    for suffix, axes in grid.items():
        axes.margins(y=0.08)
        axes.spines[:].set_visible(False)
        axes.set_axisbelow(True)
        for direction in "xy":
            _axis(axes, direction, figure.layout.get(f"{direction}axis{suffix}", {}))
        _slant_if_crowded(axes, canvas.get_figwidth() * 72 * axes.get_position().width)


def _bar_width(trace: Trace) -> float:
    gaps = np.diff(np.unique(_numbers(trace["x"])))
    return 0.92 * float(gaps.min()) if len(gaps) else 0.8


def _slant_if_crowded(axes: Axes, points: float) -> None:
    labels = axes.get_xticklabels()
    needed = len(labels) * max(
        (0.58 * float(own.get_fontsize()) * len(own.get_text()) for own in labels), default=0
    )
    if isinstance(axes.xaxis.get_major_locator(), FixedLocator) and needed > points:
        for label in labels:
            label.set(rotation=50, ha="right", rotation_mode="anchor")


@cache
def _fonts() -> list[str]:
    """Matplotlib's own font lacks Chinese, Japanese and Korean; the machine may have one that does not."""
    warnings.filterwarnings("ignore", "Glyph .* missing from font")
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in WIDE_FONTS if name in installed)]


def _lettering(pixels: float) -> dict[str, Any]:
    return {"size": pixels * POINTS_PER_PIXEL, "color": INK, "family": _fonts(), "parse_math": False}


def _plain(text: str) -> str:
    """Users' text is escaped, so every tag is the figure's own."""
    return html.unescape(re.sub(r"<[^>]*>", "", text.replace("<br>", "\n")))


def _numbers(values: Any) -> Floats:
    return np.array(values, np.float64)


def _colour(css: str) -> Any:
    if not css.startswith("rgba("):
        return css
    *channels, alpha = map(float, css[5:-1].split(","))
    return (*(channel / 255 for channel in channels), alpha)


def _stroke(line: dict[str, Any]) -> dict[str, Any]:
    width = line.get("width", 1.5) * POINTS_PER_PIXEL
    return {"color": line["color"], "linewidth": width, "linestyle": DASHES.get(line.get("dash", ""), "-")}


def _trace(axes: Axes, trace: Trace) -> None:
    x, y, mode = _numbers(trace["x"]), _numbers(trace["y"]), trace.get("mode", "")
    if trace["type"] == "bar" and trace.get("meta") != "bins":  # Those are unseen targets for the pointer.
        fill = trace["marker"]["color"]
        fill = list(map(_colour, fill)) if isinstance(fill, list) else fill
        axes.bar(x, y, trace["width"], trace.get("base"), color=fill)
    if trace.get("fill") == "toself":
        axes.fill(x, y, color=_colour(trace["fillcolor"]), linewidth=0, alpha=trace.get("opacity"), zorder=2)
    elif "lines" in mode:
        axes.plot(x, y, alpha=trace.get("opacity"), **_stroke(trace["line"]))
    if "markers" in mode:
        marker = trace["marker"]
        symbol, _, look = marker.get("symbol", "circle").partition("-")
        hollow, colour = (
            look == "open",
            marker["line"]["color"] if look == "thin" else marker.get("color", POINT),
        )
        axes.scatter(
            x,
            y,
            (_numbers(marker.get("size", 6)) * POINTS_PER_PIXEL * (0.7 if symbol == "diamond" else 1)) ** 2,
            marker=SHAPES.get(symbol, "o"),
            facecolors="none" if hollow else colour,
            edgecolors=colour,
            linewidths=0.8 if hollow else 0,
            alpha=marker.get("opacity"),
            zorder=2,  # That of lines, so that each trace covers those before it.
        )
    if "text" in mode:
        _words(axes, x, y, trace)


def _words(axes: Axes, x: Floats, y: Floats, trace: Trace) -> None:
    positions = trace.get("textposition", "middle center")
    positions = [positions] * len(x) if isinstance(positions, str) else positions
    sizes = np.broadcast_to(trace.get("textfont", {}).get("size", 11), len(x))
    for across, up, text, position, size in zip(x, y, trace["text"], positions, sizes, strict=True):
        # Plotly says where the text lies from its point; matplotlib, where the point lies from its text.
        height, side = position.split()
        axes.text(
            across,
            up,
            _plain(text),
            ha={"left": "right", "right": "left"}.get(side, "center"),
            va={"top": "bottom", "bottom": "top"}.get(height, "center"),
            weight="bold" if text.startswith("<b>") and text.endswith("</b>") else "normal",
            in_layout=False,
            path_effects=[withStroke(linewidth=1.6, foreground="white")],  # Legible over points.
            **_lettering(size),
        )


def _tick_text(options: dict[str, Any], value: float, _place: int) -> str:
    style = options.get("tickformat", "")
    if style.endswith("%"):
        text = f"{100 * value:z.6g}%"
    else:
        text = format(value, "z.12g" if style == "~f" else "z,.12g")
    sign = "−" if text.startswith("-") else ""
    return f"{sign}{options.get('tickprefix', '')}{text.removeprefix('-')}{options.get('ticksuffix', '')}"


def _axis(axes: Axes, direction: str, options: dict[str, Any]) -> None:
    axis = axes.xaxis if direction == "x" else axes.yaxis
    lettering = _lettering(options.get("tickfont", {}).get("size", 11))
    axis.set_visible(options.get("visible", True))
    axis.set_label_text(_plain(options.get("title", {}).get("text", "")), **_lettering(12))
    if side := options.get("side"):
        axis.set_ticks_position(side)
    axis.set_tick_params(length=0, labelsize=lettering["size"], labelcolor=INK)
    narrow = direction == "x" and axes.bbox.width < 2 * axes.figure.dpi
    axis.set_major_locator(MaxNLocator(3 if narrow else 5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(partial(_tick_text, options)))
    if options.get("showgrid", True):
        axis.grid(color=GRID, linewidth=0.6)
    if "ticktext" in options:
        slant = {"rotation": -angle, "ha": "right"} if (angle := options.get("tickangle")) else {}
        axis.set_ticks(options["tickvals"], list(map(_plain, options["ticktext"])), **lettering | slant)
    elif "tickvals" in options:
        axis.set_ticks(options["tickvals"])
    if options.get("range"):
        axes.set(**{f"{direction}lim": options["range"]})
    if options.get("autorange") == "reversed":
        axis.set_inverted(True)
    if not options.get("showticklabels", True):
        axis.set_tick_params(label1On=False)
