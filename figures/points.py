"""Cases as points: which are drawn, how they look, and which are named."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from propcache import cached_property

from analysis.dataset import Column, Dataset, Floats, Ints, largest
from analysis.describing.grouping import Ordered
from analysis.model.spec import ModelSpec
from analysis.pipeline.families import Family
from analysis.pipeline.result import Result, per_fit
from figures.dates import date_ticks
from figures.figure import (
    ACROSS,
    FLAGGED,
    GROUPS,
    GUIDE,
    POINT,
    RISING,
    Trace,
    axis,
    escaped,
    on_axes,
    short_labels,
    words,
)
from figures.names import short_names

ALL_DRAWN_UP_TO = 3_000
SAMPLED = 2_000
EXTREMES = 25  # Are all drawn: so many by residual, and as many by leverage.
MAX_MARKED = 2_000  # Flagged, omitted or selected, each.
LABEL_CHARACTERS = 20
MAX_NAMED_LEVELS = 60
MISSING = "#c3c9d0"
NO_ROWS = np.empty(0, np.int64)
# Much the same cases are drawn from one model to the next.
_HOVER_LABELS: WeakKeyDictionary[Dataset, dict[int, str]] = WeakKeyDictionary()


class DrawnCases(ABC):
    """The rows that plots show. Statistics, histograms and region selections always use all of them."""

    ordinary: Ints
    flagged: Ints
    omitted: Ints

    @property
    @abstractmethod
    def dataset(self) -> Dataset: ...

    @cached_property
    def rows(self) -> Ints:
        return np.concatenate([self.ordinary, self.flagged, self.omitted])

    def labels(self, rows: Ints) -> list[str]:
        """Escaped, for hovering."""
        known, wanted = _HOVER_LABELS.setdefault(self.dataset, {}), rows.tolist()
        if new := [row for row in wanted if row not in known]:
            known.update(zip(new, map(escaped, self.dataset.labels(np.array(new))), strict=True))
        return [known[row] for row in wanted]

    def short_labels(self, rows: Ints) -> list[str]:
        """Not yet escaped."""
        labels = self.dataset.labels
        return short_names(labels(rows), LABEL_CHARACTERS, labels(self.rows[:20]))


@dataclass(frozen=True, eq=False)
class Drawn(DrawnCases):
    """Those of a fit."""

    fit: Result
    ordinary: Ints
    flagged: Ints
    omitted: Ints

    @property
    def dataset(self) -> Dataset:
        return self.fit.dataset

    @property
    def spec(self) -> ModelSpec:
        return self.fit.spec

    @property
    def family(self) -> Family:
        return self.fit.family

    @property
    def sampled(self) -> bool:
        return len(self.rows) < len(self.fit.sample.rows) + len(self.fit.sample.omitted)

    @property
    def caption(self) -> str:
        shown = f"{len(self.rows):,} of {len(self.fit.sample.rows) + len(self.fit.sample.omitted):,}"
        return f"{shown} drawn: a sample, plus the unusual." if self.sampled else ""


def choose_drawn(fit: Result, selected: Ints = NO_ROWS, sample_size: int | None = None) -> Drawn:
    """A smaller `sample_size` gives a subset of the usual rows, for a grid of many plots."""
    sample = fit.sample
    rows, size = sample.rows, sample_size or SAMPLED
    if len(rows) > size * ALL_DRAWN_UP_TO / SAMPLED:
        stride = max(SAMPLED // size, 1)
        unusual = [part for own in _unusual(fit) for part in (own[:EXTREMES], own[::stride])]
        chosen = spread_out(selected[sample.used[selected]], MAX_MARKED)
        rows = np.unique(np.concatenate([_fixed_sample(fit, size), *unusual, chosen]))
    if len(sample.flagged):
        rows = np.setdiff1d(rows, sample.flagged, assume_unique=True)
    return Drawn(
        fit, rows, spread_out(np.sort(sample.flagged), MAX_MARKED), spread_out(sample.omitted, MAX_MARKED)
    )


def spread_out(rows: Ints, most: int) -> Ints:
    return rows[:: len(rows) // (most + 1) + 1]


def _fixed_sample(fit: Result, size: int) -> Ints:
    """The same cases from one model to the next, as far as both use them."""
    used = fit.sample.used
    candidates = _shuffled(len(used))
    chosen = candidates[used[candidates]][:size]
    return chosen if len(chosen) == size else fit.sample.rows[_shuffled(len(fit.sample.rows))[:size]]


@lru_cache(maxsize=16)
def _shuffled(count: int) -> Ints:
    return np.random.default_rng(0).choice(count, min(count, 10 * SAMPLED), replace=False)


@per_fit
def _unusual(fit: Result) -> list[Ints]:
    """The rows with the largest residuals, and those with the largest leverages.

    Past the extremes they thin out to the sample's own density. A sharp cut would draw a ring around it.
    """
    table, found = fit.per_case, []
    thinning = max(len(fit.sample.rows) / SAMPLED, 1.0)
    later = EXTREMES * np.exp(np.arange(0, np.log(thinning), 1 / EXTREMES))
    ranks = np.concatenate([np.arange(EXTREMES), later.round().astype(np.intp)])
    leverage = table.leverage
    if len(fit.sample.flagged):
        leverage = leverage.copy()
        leverage[fit.sample.flagged] = np.nan
    for values in (np.abs(table.standardized), leverage):
        # The sample's 90th percentile spares sorting the bulk.
        floor = np.sort(np.nan_to_num(values[_fixed_sample(fit, SAMPLED)]))[
            -min(SAMPLED, len(fit.core)) // 10
        ]
        rows = largest(values, ranks[-1] + 1, floor)
        found.append(rows[ranks[ranks < len(rows)]])
    return found


def marker_styles(count: int, scale: float = 1.0) -> dict[str, dict[str, object]]:
    """Shape as well as colour tells the three kinds apart. Crowded plots get smaller, fainter points."""
    size = scale * (7 if count <= 300 else 5.5 if count <= 1_500 else 4)
    outline = {"color": "#ffffff", "width": 1}
    return {
        "ordinary": {"color": POINT, "size": size, "opacity": 0.8 if count <= 1_500 else 0.6},
        "flagged": {"color": FLAGGED, "size": size + 4.5, "symbol": "diamond", "line": outline},
        "omitted": {"color": GUIDE, "size": size + 1.5, "symbol": "circle-open"},
    }


def points(
    drawn: DrawnCases, rows: Ints, x: Floats, y: Floats, marker: dict[str, object], note: str = ""
) -> Trace:
    """A trace that takes part in hover and linked selection. `x` and `y` are for these rows alone."""
    return {
        "type": "scatter",
        "mode": "markers",
        "meta": "cases",
        "x": x,
        "y": y,
        "customdata": drawn.dataset.cases[rows],
        "text": drawn.labels(rows),
        "hovertemplate": f"<b>%{{text}}</b>{note}<br>%{{x:.4~g}}, %{{y:.4~g}}<extra></extra>",
        "marker": marker,
        "showlegend": False,
    }


def styled_groups(
    drawn: DrawnCases, colour_by: Column | None = None, scale: float = 1.0
) -> Iterator[tuple[Ints, dict[str, object], str, dict[str, object]]]:
    """The drawn rows by how they look: rows, marker, a note for hover, and a name for a legend."""
    for kind, marker in marker_styles(len(drawn.rows), scale).items():
        rows: Ints = getattr(drawn, kind)
        if kind == "ordinary" and colour_by is not None:
            for name, colour, own in colour_groups(colour_by, rows):
                yield own, marker | {"color": colour}, f" ({escaped(name)})", {"name": escaped(name)}
        elif len(rows):
            yield rows, marker, "" if kind == "ordinary" else f" ({kind})", {}


def case_traces(
    drawn: DrawnCases, x: Floats, y: Floats, axes: str = "", colour_by: Column | None = None
) -> list[Trace]:
    """`x` and `y` have an entry for each row of the dataset; a case with NaN in either is not drawn."""
    traces = []
    for rows, marker, note, legend in styled_groups(drawn, colour_by):
        rows = rows[np.isfinite(x[rows]) & np.isfinite(y[rows])]
        traces.append(
            points(drawn, rows, x[rows], y[rows], marker, note) | on_axes(axes) | ({} if axes else legend)
        )
    return traces


def colour_groups(column: Column, rows: Ints) -> list[tuple[str, str, Ints]]:
    """A level keeps its colour from plot to plot. Levels past the palette share the last one."""
    codes = column.values[rows]
    own = len(GROUPS) - (len(column.levels) > len(GROUPS))
    names = short_names(column.levels[:own], 24)
    groups = [(name, level_colour(column, code), rows[codes == code]) for code, name in enumerate(names)]
    groups += [("other levels", GROUPS[-1], rows[codes >= own]), ("missing", MISSING, rows[codes < 0])]
    return [group for group in groups if len(group[2])]


def level_colour(column: Column | None, code: int) -> str:
    if column is None or code < 0:
        return POINT if column is None else MISSING
    if isinstance(column, Ordered) and 2 < len(column.levels) <= len(RISING):
        return RISING[code - len(column.levels)] if code else RISING[0]
    return GROUPS[min(code, len(GROUPS) - 1)]


def named_cases(drawn: DrawnCases, rows: Ints, x: Floats, y: Floats, axes: str = "") -> Trace:
    """Names beside the points at `rows`, most important first. One that would collide is left to hover.

    These places serve a report or a saved picture. On the page, assets/labels.js finds better ones.
    """
    # Positions as shares of the plot, which is taken to be about 400 by 220 pixels.
    shown = np.concatenate([drawn.rows, rows])
    across, up = (_shares(values[rows], values[shown]) for values in (x, y))
    # The named points themselves must not be covered.
    taken = [(left - 0.005, left + 0.005, height) for left, height in zip(across, up, strict=True)]
    kept, texts, positions = [], [], []
    for row, label, left, height in zip(rows, drawn.short_labels(rows), across, up, strict=True):
        width = len(label) * 6.2 / 400
        sides = [("right", left + 0.01), ("left", left - width - 0.01)]
        if left >= 0.6:
            sides.reverse()
        for lift, level in (("middle", 0.0), ("top", 0.045), ("bottom", -0.045)):
            free = [
                (side, start)
                for side, start in sides
                if -0.03 < start < 1.03 - width
                and not any(
                    start < end and begin < start + width and abs(at - height - level) < 0.075
                    for begin, end, at in taken
                )
            ]
            if free:
                taken.append((free[0][1], free[0][1] + width, height + level))
                kept.append(row)
                texts.append(f"\u2002{escaped(label)}\u2002")
                positions.append(f"{lift} {free[0][0]}")
                break
    look = {"textposition": positions, "textfont": {"size": 11}, "meta": "names"}
    return words(x[kept], y[kept], texts, **look, **on_axes(axes))


def _shares(values: Floats, among: Floats) -> Floats:
    finite = among[np.isfinite(among)]
    if not len(finite) or np.ptp(finite) <= 1e-12 * np.abs(finite).max():
        return np.full(len(values), 0.5)
    shares: Floats = (values - finite.min()) / np.ptp(finite)
    return shares


def positions_of(column: Column, rows: Ints | slice = slice(None)) -> Floats:
    """A variable along an axis: its numbers, or its levels at 0, 1, … with the same jitter every time."""
    values = column.values[rows]
    if column.dictionary is None:
        return values
    places = np.arange(len(column.values))[rows] if isinstance(rows, slice) else rows
    return np.where(values < 0, np.nan, values + (jitter(places, column.name) - 0.5) * 0.5)


def jitter(rows: Ints, name: str) -> Floats:
    """From 0 to 1 for each row. It is unrelated to any other name's, so two categories draw no streaks."""
    # The mixing function of SplitMix64: Steele, Lea and Flood (2014).
    bits = (rows.astype(np.uint64) + (zlib.crc32(name.encode()) << 32)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    shares: Floats = bits / 2.0**64
    return shares


def variable_axis(column: Column, most: int = ACROSS, among: Iterable[str] = ()) -> dict[str, object]:
    """The axis for `positions_of(column)`, marked with levels or dates where it has them."""
    options = axis(column.title, most, among)
    if column.dictionary is not None:
        ticks = range(0, len(column.levels), len(column.levels) // 13 + 1)
        texts = short_labels([column.levels[tick] for tick in ticks], max(most // len(ticks), 6))
        options |= {
            "tickvals": list(ticks),
            "ticktext": texts,
            "showgrid": False,
            "tickangle": 0 if sum(map(len, texts)) <= most else -35,
        }
        if len(column.levels) <= MAX_NAMED_LEVELS:  # assets/labels.js shows as many as have room.
            options["levels"] = short_labels(column.levels, 16)
    elif column.kind == "date":
        options |= date_ticks(float(np.nanmin(column.values)), float(np.nanmax(column.values)), 4)
    return options
