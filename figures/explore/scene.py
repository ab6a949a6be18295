"""What every plot of Explore starts from: its cases, their colours and facets, and its axes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from propcache import cached_property

from analysis.dataset import Column, Dataset, Floats, Ints, Mask, sampled_rows
from analysis.describing.grouping import Ordered, level_name, split
from analysis.wording.phrases import cases_text
from figures.dates import date_ticks
from figures.figure import SELECTED, Cloud, Trace, axis, escaped, on_axes, short_labels
from figures.points import (
    ALL_DRAWN_UP_TO,
    MAX_MARKED,
    NO_ROWS,
    DrawnCases,
    points,
    spread_out,
    styled_groups,
)
from problems import Problem

MAX_FACETS = 12
FAINT_FROM = 150  # Points.
CELLS = (56, 30)  # Across and up the whole plot.
ACROSS, UP = 100, 44  # The characters that fit along the whole plot.
FRAME = "rgba(138, 148, 160, 0.45)"
Axis = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Facet:
    axes: str
    code: int
    rows: Ints  # Those that count.


@dataclass(frozen=True, eq=False)
class Scene:
    dataset: Dataset
    counted: Ints  # The rows that bars, boxes and lines rest on, ascending.
    flagged: Ints  # Among them; but as in a model, they steer no line.
    omitted: Ints  # Drawn, and never counted.
    selected: Ints
    colour: Column | None = None
    facet: Column | None = None
    lacking: int = 0  # Cases that have no value to plot.

    def having(self, *columns: Column) -> "Scene":
        """Only the cases that have a value of each."""
        known = np.ones(len(self.dataset), bool)
        for column in columns:
            if column.missing is not None:
                known &= ~column.missing
        counted, flagged, omitted = (own[known[own]] for own in (self.counted, self.flagged, self.omitted))
        if not len(counted):
            names = " and ".join(column.name for column in columns)
            raise Problem(f"No case has a value of {names}.", "Choose another variable, or ease the filter.")
        lacking = len(self.counted) - len(counted)
        return replace(self, counted=counted, flagged=flagged, omitted=omitted, lacking=lacking)

    def mask(self, *rows: Ints) -> Mask:
        among = np.zeros(len(self.dataset), bool)
        for own in rows:
            among[own] = True
        return among

    @cached_property
    def is_selected(self) -> Mask:
        return self.mask(self.selected)

    @cached_property
    def facets(self) -> list[Facet]:
        parts = enumerate(split(self.counted, self.facet).items())
        return [Facet(str(place + 1) if place else "", code, rows) for place, (code, rows) in parts]

    @property
    def grid(self) -> tuple[int, int]:
        """The facets across and down."""
        count = len(self.facets)
        across = count if count < 4 else 2 if count == 4 else 3 if count in (5, 6, 9) else 4
        return across, math.ceil(count / across)

    def within(self, facet: Facet, rows: Ints) -> Ints:
        return rows if self.facet is None else rows[self.facet.values[rows] == facet.code]

    def clouds(self, x: Floats, y: Floats, omitted: bool = True) -> list[Cloud]:
        def cloud(facet: Facet) -> Cloud:
            others = self.within(facet, self.omitted) if omitted else NO_ROWS
            return Cloud(lambda: [(np.where(self.mask(facet.rows, others), x, np.nan), y)], facet.axes)

        return [*map(cloud, self.facets)]

    def count_remark(self) -> str:
        lacking = f"; {self.lacking:,} more lack a value" if self.lacking else ""
        return f"{cases_text(len(self.counted))}{lacking}."

    def layout(self, across: Axis, up: Axis) -> dict[str, Any]:
        """The facets share these scales, and only the outer ones are marked."""
        columns, rows = self.grid
        gap, head = (0.02, 0.085) if self.facet else (0.0, 0.0)
        wide, high = (1 + gap) / columns, (1 + head) / rows
        layout: dict[str, Any] = {"annotations": [], "margin": {"t": 24 if self.facet else 8}}
        if self.facet:
            frame = {"showline": True, "mirror": True, "linecolor": FRAME}
            across, up = across | frame | {"nticks": 12 // columns + 1}, up | frame
        for place, facet in enumerate(self.facets):
            row, column = divmod(place, columns)
            left, top, lowest = column * wide, 1 - row * high, place + columns >= len(self.facets)
            bare = {"title": {"text": ""}, "showticklabels": False}
            inner = {"title": {"text": ""}} | ({} if lowest else bare)
            layout[f"xaxis{facet.axes}"] = (
                across
                | ({} if row == rows - 1 else inner)
                | {
                    "domain": [left, min(left + wide - gap, 1)],
                    "anchor": f"y{facet.axes}",
                    "automargin": True,
                }
            )
            layout[f"yaxis{facet.axes}"] = (
                up
                | (bare if column else {"title": {"text": ""}} if rows > 2 and row != 1 else {})
                | {"domain": [max(top - high + head, 0), top], "anchor": f"x{facet.axes}", "automargin": True}
            )
            if self.facet:
                place_of_title = {"x": left + (wide - gap) / 2, "y": top, "xref": "paper", "yref": "paper"}
                look = {"showarrow": False, "xanchor": "center", "yanchor": "bottom", "borderpad": 1}
                layout["annotations"].append(place_of_title | look | {"text": self._title(place)})
        if rows > 1:  # The names of an upper facet's levels would run into the title of the one below.
            for facet in self.facets[: (rows - 1) * columns]:
                layout[f"xaxis{facet.axes}"]["showticklabels"] &= "ticktext" not in across
        return layout

    def _title(self, place: int) -> str:
        assert self.facet
        most = ACROSS // self.grid[0] - 2
        names = [level_name(self.facet, facet.code) for facet in self.facets]
        if isinstance(self.facet, Ordered) or len(self.facet.name) + max(map(len, names)) + 2 <= most:
            names = [
                f"{self.facet.name}: {name}" if not at or len(self.facet.name + name) < most else name
                for at, name in enumerate(names)
            ]
        return f"<b>{short_labels(names, most + 4)[place]}</b>"

    def number_axis(self, column: Column, low: float, high: float, upright: bool) -> Axis:
        room = 0.04 * (high - low) or abs(high) / 10 or 1.0
        options = self.titled(column.title, upright) | {"range": [low - room, high + room]}
        ticks = 7 // self.grid[upright] + 1
        return options | (date_ticks(low, high, ticks) if column.kind == "date" else {})

    def level_axis(self, column: Column, codes: Sequence[int], upright: bool) -> Axis:
        """These levels at 0, 1, …, from the left or from the top."""
        names, ends = [column.levels[code] for code in codes], [-0.6, len(codes) - 0.4]
        texts, room = short_labels(names, 22), ACROSS // self.grid[0] // len(codes)
        slanted = not upright and max(map(len, names)) > max(room - 1, 2)
        return self.titled(column.title, upright) | {
            "tickvals": list(range(len(codes))),
            "ticktext": short_labels(names, 14) if slanted else texts,
            "tickangle": (-45 if room > 1 else -90) if slanted else 0,
            "tickfont": {"size": 11.5 if len(codes) * self.grid[upright] <= 16 else 10},
            "range": ends[::-1] if upright else ends,
            "showgrid": False,
        }

    def titled(self, title: str, upright: bool) -> Axis:
        columns, rows = self.grid
        most = (UP // 2 if rows == 2 else UP) if upright else ACROSS // columns
        return axis(title, most, self.dataset.columns, showticklabels=True)

    def max_levels(self, upright: bool) -> int:
        """That have room for their names along an axis."""
        columns, rows = self.grid
        return max(30 // rows, 4) if upright else 48 // columns


@dataclass(frozen=True, eq=False)
class Dots(DrawnCases):
    """The cases of a scene that are drawn as points."""

    scene: Scene
    ordinary: Ints
    flagged: Ints
    omitted: Ints
    sampled: bool

    @property
    def dataset(self) -> Dataset:
        return self.scene.dataset

    def traces(
        self, x: Floats, y: Floats, across: Column, up: Column, scale: float = 1.0, faint: Mask | None = None
    ) -> list[Trace]:
        """The arrays have an entry for each row of the dataset. In a crowd, the `faint` give way to lines."""
        traces = []
        for rows, marker, note, legend in self._groups(scale * (0.85 if self.scene.facet else 1.0)):
            looks = [(rows, marker)]
            if faint is not None and "symbol" not in marker and len(self.rows) > FAINT_FROM:
                pale = marker | {"opacity": 0.5 if len(self.rows) < 1_500 else 0.35}
                looks = [(rows[faint[rows]], pale), (rows[~faint[rows]], marker)]
            for (some, look), facet in product(looks, self.scene.facets):
                if len(own := self.scene.within(facet, some)):
                    trace = points(self, own, x[own], y[own], look) | on_axes(facet.axes)
                    hover = _hover(own, note, [("x", x, across), ("y", y, up)])
                    traces.append(trace | hover | legend)
                    legend = {}
        return traces

    def _groups(self, scale: float) -> Iterator[tuple[Ints, dict[str, object], str, dict[str, object]]]:
        """The browser is told of only so many selected cases, so more than that come ready marked."""
        many, late = len(self.scene.selected) > ALL_DRAWN_UP_TO, []
        for rows, marker, note, legend in styled_groups(self, self.scene.colour, scale):
            chosen = self.scene.is_selected[rows] & many
            late.append((rows[chosen], marker | {"color": SELECTED}, note, dict[str, object]()))
            yield rows[~chosen], marker, note, legend
        yield from late

    @property
    def remarks(self) -> list[str]:
        return [
            f"{len(self.rows):,} drawn: a sample, with more where cases are sparse." if self.sampled else "",
            "◆ flagged." if len(self.flagged) else "",
            "○ omitted." if len(self.omitted) else "",
        ]


def choose_dots(scene: Scene, rows: Ints, x: Floats, y: Floats) -> Dots:
    """Of too many rows, a sample, the selected if they are few, and a case from wherever that leaves bare."""
    if sampled := len(rows) > ALL_DRAWN_UP_TO:
        sample = sampled_rows(rows, ALL_DRAWN_UP_TO)
        chosen = rows[scene.is_selected[rows]]
        parts = [
            sample,
            _sparse(scene, rows, sample, x, y),
            chosen if len(chosen) <= len(sample) else NO_ROWS,
        ]
        rows = np.unique(np.concatenate(parts))
    flagged, omitted = (spread_out(own, MAX_MARKED) for own in (scene.flagged, scene.omitted))
    return Dots(scene, np.setdiff1d(rows, scene.flagged), flagged, omitted, sampled)


def _sparse(scene: Scene, rows: Ints, sample: Ints, x: Floats, y: Floats) -> Ints:
    """One case from each cell of a grid that the sample misses, and those at the ends.

    The most extreme cases alone would stand apart from the sample, as a cluster that is not in the data.
    """
    cells = np.zeros(len(rows), np.intp) if scene.facet is None else scene.facet.values[rows] + 1
    ends = []
    for values, count, facets in zip((x[rows], y[rows]), CELLS, scene.grid, strict=True):
        ends += [values.argmin(), values.argmax()]
        steps = count // facets
        cells = cells * (steps + 1) + ((values - values.min()) / (np.ptp(values) or 1) * steps).astype(
            np.intp
        )
    found = np.full(cells.max() + 1, -1)
    found[cells] = rows
    found[cells[np.searchsorted(rows, sample)]] = -1
    return np.append(found[found >= 0], rows[ends])


def _hover(rows: Ints, note: str, axes: list[tuple[str, Floats, Column]]) -> Trace:
    """A value is spelled out unless it is the point's own place along the axis."""
    parts, worded = [f"<b>%{{text}}</b>{note}"], []
    for letter, places, column in axes:
        name = escaped(column.name, 30)
        if column.kind == "number" and places is column.values:
            parts.append(f"{name} %{{{letter}:.7~g}}")
        else:
            worded.append([f"{name} {escaped(text)}" for text in column.texts(rows)])
    if not worded:
        return {"hovertemplate": "<br>".join(parts) + "<extra></extra>"}
    texts = [*map("<br>".join, zip(*worded, strict=True))]
    return {"hovertemplate": "<br>".join([*parts, "%{hovertext}<extra></extra>"]), "hovertext": texts}


def level_positions(groups: Column, codes: list[int]) -> Floats:
    """For each row, where its level stands among these; NaN for any other."""
    places = np.full(len(groups.levels) + 1, np.nan)
    places[codes] = np.arange(len(codes))
    positions: Floats = places[groups.values]
    return positions


def ends_of(values: Floats, *rows: Ints) -> tuple[float, float]:
    own = values[np.concatenate(rows)]
    return float(own.min()), float(own.max())


def caption(*remarks: str) -> str:
    return " · ".join(remark.removesuffix(".") for remark in remarks if remark)
