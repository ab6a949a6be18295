"""A Plotly figure as plain data, with the palette and the escaping that every figure shares."""

import html
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analysis.dataset import Floats
from figures.names import cut, short_name, short_names

Trace = dict[str, Any]

# Mid tones, legible on light and dark pages. Orange is kept for the selection alone.
POINT, GUIDE, ALERT, FLAGGED, SELECTED = "#428bd3", "#8a94a0", "#cf4f62", "#a84fd1", "#f28500"
# After Okabe and Ito (2008), without their orange.
GROUPS = (POINT, "#009e73", "#cc79a7", "#b5a100", "#56b4e9", "#8c564b", "#7b68c9", "#6f7b87")
RISING = ("#62c0c9", "#428bd3", "#7b5fc9", "#b83a86")  # For groups that have an order, from low to high.
ACROSS, UP = 38, 24  # The characters that fit along each axis of a small plot.


class Coarse(np.ndarray[Any, np.dtype[np.float64]]):
    """Finite positions that are only looked at, never read, so the page may be sent 16 bits of each."""


@dataclass(frozen=True)
class Cloud:
    """Where every case would be drawn, sampled or not, so that a region can select from all of them."""

    positions: Callable[[], Iterable[tuple[Floats, Floats]]]  # Pairs of x and y, one entry for each row.
    axes: str = ""  # "" for the first pair of axes, "2" for x2 and y2.


@dataclass(frozen=True)
class Figure:
    """Traces hold NumPy arrays. Fonts, backgrounds and grid colours come from wherever it is shown."""

    name: str
    data: list[Trace]
    layout: dict[str, Any]
    description: str = ""  # What it shows, for someone who cannot see it.
    caption: str = ""
    clouds: list[Cloud] = field(default_factory=list)


def escaped(text: str, most: int = 60) -> str:
    """Plotly reads tags, links and %{…} in text; every word of a user's goes through here."""
    return html.escape(cut(text, most), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def short_labels(names: Sequence[str], most: int, among: Iterable[str] = ()) -> list[str]:
    return [escaped(name, most) for name in short_names(names, most, among)]


def axis(title: str, most: int = ACROSS, among: Iterable[str] = (), **options: Any) -> dict[str, Any]:
    """A long title keeps what tells it from the names `among`."""
    return {"title": {"text": escaped(short_name(title, most, among), most)}, **options}


def named_rows(names: Sequence[str], **options: Any) -> dict[str, Any]:
    """A y axis with the names at 0, 1, … from the top."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": short_labels(names, 22)}
    return ticks | {"range": [len(names) - 0.5, -0.5], "automargin": True, "showgrid": False} | options


def guide(
    direction: str, at: float, dash: str = "dot", colour: str = GUIDE, axes: str = ""
) -> dict[str, Any]:
    """A reference line right across the plot: at a value of "y", or at a value of "x"."""
    other = "x" if direction == "y" else "y"
    return {
        "type": "line",
        "layer": "below",
        f"{direction}ref": direction + axes,
        f"{direction}0": at,
        f"{direction}1": at,
        f"{other}ref": f"{other}{axes} domain",
        f"{other}0": 0,
        f"{other}1": 1,
        "line": {"color": colour, "width": 1, "dash": dash},
    }


def line(x: Any, y: Any, colour: str = GUIDE, width: float = 1.5, **options: Any) -> Trace:
    """None or NaN breaks it, so that one trace can hold many strokes."""
    style = {"color": colour, "width": width, "dash": options.pop("dash", "solid")}
    plain = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": False}
    return plain | {"x": x, "y": y, "line": style} | options


def words(x: Any, y: Any, texts: list[str], **options: Any) -> Trace:
    """Escaped texts at points. A trace draws several times sooner than annotations."""
    plain = {"type": "scatter", "mode": "text", "hoverinfo": "skip", "showlegend": False, "cliponaxis": False}
    return plain | {"x": x, "y": y, "text": texts} | options


def on_axes(axes: str) -> dict[str, str]:
    return {"xaxis": f"x{axes}", "yaxis": f"y{axes}"}
