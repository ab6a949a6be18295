"""Many small scatterplots on one pair of axes, since Plotly's time grows with the number of axes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from analysis.dataset import Column, Floats, Ints, ends_of, two_valued
from analysis.grammar.expression import Expression
from analysis.grammar.operands import category
from analysis.pipeline.result import Result
from figures.dates import date_ticks
from figures.figure import Cloud, Coarse, Trace, escaped, short_labels
from figures.points import Drawn, points, positions_of, styled_groups
from figures.scatter import column_in, visible

INSET = 0.07  # Between a cell's edge and its outermost cases, as a share of the cell.
WASH = "rgba(138,148,160,0.11)"
TICK_SIZE, SPILL = 9.5, 6  # A label may reach a few pixels past its cell.
EM = 0.62  # The width of a character in a wide font, as a share of its size.
SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))
BARE = {"showgrid": False, "showline": False, "tickangle": 0, "tickfont": {"size": TICK_SIZE}}

Ticks = list[tuple[float, str]]  # A share of the cell, and its label.
Places = Callable[[Ints | slice], Iterator[tuple[Floats, Floats]]]


@dataclass(frozen=True)
class Size:
    """Roughly the pixels that a figure will have, which decide how many ticks and letters fit."""

    width: float
    height: float


@dataclass(frozen=True)
class Box:
    left: float
    bottom: float
    width: float
    height: float
    colour: str
    up: Expression  # With `across`, the plot that a click on it opens.
    across: Expression


@dataclass(frozen=True, eq=False)
class Scale:
    """A variable along one side of a cell."""

    column: Column
    low: float
    high: float

    @classmethod
    def of(cls, fit: Result, variable: Expression) -> "Scale":
        column, sample = column_in(fit, variable), fit.sample
        values = column.values
        if len(sample.rows) + len(sample.omitted) < len(values):
            values = values[np.concatenate([sample.rows, sample.omitted])]
        low, high = column.ends if values is column.values else ends_of(values)
        if column.dictionary is not None:
            return cls(column, low - 0.4, high + 0.4)
        if (low, high) == (0, 1) and two_valued(values[:1000]) and two_valued(values):
            # Without jitter, two indicators would be four points.
            codes = np.where(column.values == 1, 1, np.where(column.values == 0, 0, -1))
            return cls(category(column.name, codes, ["0", "1"]), -0.4, 1.4)
        return cls(column, low, high)

    def share(self, values: Any) -> Any:
        if not self.high > self.low:
            return 0.5 + 0 * values
        return INSET + (1 - 2 * INSET) * (values - self.low) / (self.high - self.low)

    def shares(self, rows: Ints | slice) -> Floats:
        shares: Floats = self.share(positions_of(self.column, rows))
        return shares

    def ticks(self, pixels: float, upright: bool = False) -> Ticks:
        """The most that stay within the cell and clear of each other."""

        def reach(text: str) -> float:
            return _reach(text, upright) / pixels

        def clear(ticks: Ticks) -> bool:
            return all(b - a >= reach(one) + reach(other) for (a, one), (b, other) in pairwise(ticks))

        if self.column.dictionary is not None:
            return self._levels(pixels, upright)
        best: Ticks = []
        most = max(int(pixels / (32 if upright else 44)), 2)
        for values in self._rulers(most):
            ticks = [(self.share(value), text) for value, text in values]
            ticks = [(at, text) for at, text in ticks if abs(at - 0.5) + reach(text) <= 0.5 + SPILL / pixels]
            if len(ticks) > most or not clear(ticks):
                ends = [ticks[0], ticks[-1]]
                if len(best) > 1 or clear(ends):
                    return best if len(best) > 1 else ends
                ticks = best or [ticks[len(ticks) // 2]]
            best = ticks or best
        return best

    def _levels(self, pixels: float, upright: bool) -> Ticks:
        codes = range(math.ceil(self.low), math.floor(self.high) + 1)
        room = pixels * (1 - 2 * INSET) / (self.high - self.low)
        letters = (6 if room > TICK_SIZE + 2 else 0) if upright else int(room / (EM * TICK_SIZE) - 0.3)
        names = [self.column.levels[code] for code in codes[:40]]
        if len(codes) > 40 or letters < min(max(map(len, names)), 4):
            return []
        return list(zip(map(self.share, codes), short_labels(names, letters), strict=True))

    def _rulers(self, most: int) -> Iterator[list[tuple[float, str]]]:
        """Round values with their labels, ever closer together."""
        if self.column.kind == "date":
            for count in (2, most + 1, 2 * most + 2):
                ticks = date_ticks(self.low, self.high, count)
                own = zip(ticks["tickvals"], ticks["ticktext"], strict=True)
                yield [(at, text.rpartition(">")[2]) for at, text in own if self.low <= at <= self.high]
        elif 1e-9 * abs(self.high) < self.high - self.low < math.inf:
            power = 10.0 ** math.floor(math.log10(self.high - self.low))
            whole = not (self.column.values[:500] % 1 > 0).any()
            for step in (power * part for part in (5, 2, 1, 0.5, 0.2, 0.1)):
                if step >= 1 or not whole:
                    counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
                    yield [(count * step, _tick_text(count * step, step)) for count in counts]


def _reach(text: str, upright: bool) -> float:
    """The pixels that a label needs to each side of its tick."""
    return (TICK_SIZE + 4 if upright else len(text) * EM * TICK_SIZE + 4) / 2


def apart(ticks: Ticks, pixels: float, upright: bool = False) -> Ticks:
    """Of neighbouring cells, on an axis with so many pixels to a unit: less any that touch the one before."""
    kept: Ticks = []
    for at, text in sorted(ticks):
        if (
            not kept
            or (at - kept[-1][0]) * pixels >= _reach(text, upright) + _reach(kept[-1][1], upright) - 2
        ):
            kept.append((at, text))
    return kept


def _tick_text(value: float, step: float) -> str:
    size, suffix = next(((size, s) for size, s in SUFFIXES if step >= size / 2 and value), (1, ""))
    return f"{value / size:z.10g}{suffix}".replace("-", "−")


def boxes_trace(boxes: Sequence[Box], names: dict[Expression, str]) -> Trace:
    """The cells' backgrounds. A click on one opens its plot; see assets/overview.js."""
    return {
        "type": "bar",
        "meta": "pairs",
        "uid": "pairs",  # Or else Plotly gives it that of the trace that stood here before.
        "x": [box.left + box.width / 2 for box in boxes],
        "y": [box.height for box in boxes],
        "base": [box.bottom for box in boxes],
        "width": boxes[0].width,
        "marker": {"color": [box.colour for box in boxes], "line": {"width": 0}, "cornerradius": 3},
        "unselected": {"marker": {"opacity": 1}},
        "customdata": [[str(box.up), str(box.across)] for box in boxes],
        "hovertext": [
            f"{escaped(names[box.up])} against {escaped(names[box.across])}<br>Click to enlarge"
            for box in boxes
        ],
        "hoverinfo": "text",
        "showlegend": False,
    }


def cell_points(drawn: Drawn, places: Places, colour_by: Column | None, scale: float) -> list[Trace]:
    traces = []
    for rows, marker, note, legend in styled_groups(drawn, colour_by, scale):
        # The page repeats the cases and their labels for each cell.
        x, y = (np.concatenate(part).view(Coarse) for part in zip(*places(rows), strict=True))
        hover = {"hovertemplate": f"<b>%{{text}}</b>{note}<extra></extra>"}
        traces.append(points(drawn, rows, x, y, marker) | hover | legend)
    return traces


def cell_cloud(fit: Result, places: Places) -> Cloud:
    def every_case() -> Iterator[tuple[Floats, Floats]]:
        shown = visible(fit)
        return ((np.where(shown, x, np.nan), y) for x, y in places(slice(None)))

    return Cloud(every_case)


def point_scale(cell: Size) -> float:
    return min(max(math.sqrt(cell.width * cell.height) / 125, 0.42), 0.9)


def ticked(ticks: Ticks, low: float, high: float, **options: Any) -> dict[str, Any]:
    """An axis with these ticks, at their places on it."""
    marks = {"tickvals": [at for at, _ in ticks], "ticktext": [text for _, text in ticks]}
    return BARE | marks | {"range": [low, high], "ticklabelstandoff": 2} | options


def tick_margin(ticks: Ticks) -> float:
    return 7 + EM * TICK_SIZE * max((len(text) for _, text in ticks), default=0)
