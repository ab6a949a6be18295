"""A Figure as a PNG, drawn by matplotlib, for reports made where there is no browser."""

import html
import io
import re
import warnings
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FuncFormatter, MaxNLocator

from analysis.dataset import Floats
from figures.figure import POINT, Figure, Trace

INK, GRID = "#3c4854", "#e6e9ed"
DOTS_PER_INCH = 220
POINTS_PER_PIXEL = 0.62  # A little under the screen's 0.75: a page is narrower than a screen.
DASHES = {"solid": "-", "dot": ":", "dash": "--"}
SYMBOLS = {"circle": "o", "diamond": "D", "square": "s", "triangle": "^"}
WIDE_FONTS = ["Noto Sans CJK JP", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Arial Unicode MS"]


def picture(figure: Figure, width: float, height: float) -> bytes:
    """Draws points, lines, bars and words on one pair of axes. The size is in inches."""
    canvas = Canvas(figsize=(width, height), layout="constrained")
    axes = canvas.add_subplot()
    for trace in figure.data:
        _trace(axes, trace)
    for shape in figure.layout.get("shapes", []):
        if shape["xref"].endswith("domain"):
            axes.axhline(shape["y0"], **_stroke(shape["line"]))
        else:
            axes.axvline(shape["x0"], **_stroke(shape["line"]))
    if axes.get_legend_handles_labels()[0]:
        place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.0}
        axes.legend(ncols=4, frameon=False, fontsize=11 * POINTS_PER_PIXEL, labelcolor=INK, **place)
    axes.margins(y=0.08)
    axes.spines[:].set_visible(False)
    axes.set_axisbelow(True)
    for direction in "xy":
        _axis(axes, direction, figure.layout.get(f"{direction}axis", {}))
    png = io.BytesIO()
    canvas.savefig(png, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
    return png.getvalue()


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
        axes.fill(x, y, color=_colour(trace["fillcolor"]), linewidth=0, alpha=trace.get("opacity"))
    elif "lines" in mode:
        name = _plain(trace["name"]) if trace.get("showlegend") else None
        axes.plot(x, y, label=name, alpha=trace.get("opacity"), **_stroke(trace["line"]))
    if "markers" in mode:
        marker = trace["marker"]
        symbol, _, hollow = marker.get("symbol", "circle").removesuffix("-up").partition("-")
        colour = marker.get("color", POINT)
        axes.scatter(
            x,
            y,
            (marker["size"] * POINTS_PER_PIXEL * (0.7 if symbol == "diamond" else 1)) ** 2,
            marker=SYMBOLS.get(symbol, "o"),
            facecolors="none" if hollow else colour,
            edgecolors=colour,
            linewidths=0.8 if hollow else 0,
            alpha=marker.get("opacity"),
            zorder=2.5,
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


def _axis(axes: Axes, direction: str, options: dict[str, Any]) -> None:
    axis = axes.xaxis if direction == "x" else axes.yaxis
    lettering = _lettering(options.get("tickfont", {}).get("size", 11))
    axis.set_visible(options.get("visible", True))
    axis.set_label_text(_plain(options.get("title", {}).get("text", "")), **_lettering(12))
    if side := options.get("side"):
        axis.set_ticks_position(side)
    axis.set_tick_params(length=0, labelsize=lettering["size"], labelcolor=INK)
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    style = "z.12g" if options.get("tickformat") == "~f" else "z,.12g"
    axis.set_major_formatter(FuncFormatter(lambda value, _: format(value, style).replace("-", "−")))
    if options.get("showgrid", True):
        axis.grid(color=GRID, linewidth=0.6)
    if "ticktext" in options:
        slant = {"rotation": -angle, "ha": "right"} if (angle := options.get("tickangle")) else {}
        axis.set_ticks(options["tickvals"], list(map(_plain, options["ticktext"])), **lettering | slant)
    elif "tickvals" in options:
        axis.set_ticks(options["tickvals"])
    if "range" in options:
        axes.set(**{f"{direction}lim": options["range"]})
