"""Counts of one variable, and the shares of one category within another."""

import numpy as np

from analysis.dataset import Column, Floats, Ints, date_text
from analysis.describing.descriptives import summary_of
from analysis.describing.distribution import distribution_of, round_width
from analysis.describing.grouping import grouped, split
from analysis.wording.formats import number, percent
from figures.explore.scene import Axis, Scene, caption, level_positions
from figures.figure import GROUPS, SELECTED, Figure, Trace, escaped, on_axes, short_labels, words
from figures.histogram import bar_traces, bin_names, count_range, thin_remark
from figures.points import colour_groups, level_colour

BAR = 0.78  # Of the way from one level to the next.


def histogram_figure(scene: Scene, column: Column) -> Figure:
    scene, dates = scene.having(column), column.kind == "date"
    distribution = distribution_of(column.values[scene.counted])
    edges, summary = distribution.edges, summary_of(column, scene.counted)
    across = scene.number_axis(column, float(edges[0]), float(edges[-1]), False) | {"showgrid": False}
    if distribution.whole and len(edges) < 8 and not dates:
        across["dtick"] = 1
    figures = f"Mean {number(summary.mean)}, SD {number(summary.sd)}, median {number(summary.median)}."
    if dates:
        figures = f"Median {date_text(distribution.quartiles[1])}."
    names = bin_names(distribution, dates)
    return _counts(f"Histogram of {column.name}", scene, column.values, edges, names, across, figures, 0.94)


def counts_figure(scene: Scene, column: Column, by_count: bool = False) -> Figure:
    scene = scene.having(column)
    groups, codes, places = _levels(scene, column, by_count)
    names, counts = [groups.levels[code] for code in codes], np.bincount(groups.values[scene.counted])
    figures = f"Commonest: {groups.levels[counts.argmax()]}, {percent(counts.max() / counts.sum())}."
    edges, across = np.arange(len(codes) + 1, dtype=np.float64) - 0.5, scene.level_axis(groups, codes, False)
    return _counts(
        f"Counts of {column.name}", scene, places, edges, [*map(escaped, names)], across, figures, BAR
    )


def _levels(scene: Scene, column: Column, by_count: bool) -> tuple[Column, list[int], Floats]:
    """The levels that have room, the codes of those with cases, and where each row stands among them."""
    groups = grouped(column, scene.max_levels(False))
    counts = np.bincount(groups.values[scene.counted], minlength=len(groups.levels))
    order = np.argsort(-counts, kind="stable") if by_count else np.arange(len(counts))
    codes = order[counts[order] > 0].tolist()
    return groups, codes, level_positions(groups, codes)


def _counts(
    name: str,
    scene: Scene,
    values: Floats,
    edges: Floats,
    names: list[str],
    across: Axis,
    figures: str,
    fill: float,
) -> Figure:
    def binned(rows: Ints) -> Ints:
        return np.diff(np.searchsorted(np.sort(values[rows]), edges))

    layers = [
        [
            (binned(rows), level_colour(scene.colour, code))
            for code, rows in split(own.rows, scene.colour).items()
        ]
        for own in scene.facets
    ]
    top = max(int(np.sum([counts for counts, _ in own], axis=0).max()) for own in layers)
    traces: list[Trace] = [
        trace | on_axes(facet.axes)
        for facet, own in zip(scene.facets, layers, strict=True)
        for trace in bar_traces(
            edges, names, own, binned(facet.rows[scene.is_selected[facet.rows]]), top, fill
        )
    ]
    if scene.colour:  # A saved picture has no key but its own.
        unnamed = {colour: escaped(level) for level, colour, _ in colour_groups(scene.colour, scene.counted)}
        for bars in traces:
            if bars["type"] == "bar" and (level := unnamed.pop(bars["marker"]["color"], None)):
                bars["name"] = level
    step = max(np.ceil(round_width(top / (6 // scene.grid[1] + 1))), 1)
    up = scene.titled("Cases", True) | {"range": count_range(top), "dtick": float(step)}
    remarks = caption(figures, scene.count_remark(), _left_out(scene), thin_remark(traces))
    layout = scene.layout(across, up) | {"barmode": "overlay"}
    return Figure(name, traces, layout, figures, remarks, scene.clouds(values, values, omitted=False))


def shares_figure(scene: Scene, across: Column, up: Column, by_count: bool = False) -> Figure:
    """A bar for each level across, divided among the levels of the other."""
    scene, parts = scene.having(across, up), grouped(up, len(GROUPS))
    groups, codes, places = _levels(scene, across, by_count)
    shape, keys = (len(codes), len(parts.levels)), short_labels(parts.levels, 22)
    names = [escaped(groups.levels[code]) for code in codes]
    heights, traces, keyed = np.full(len(places), np.nan), list[Trace](), set[int]()
    for facet in scene.facets:
        cells = places[facet.rows].astype(np.intp) * shape[1] + parts.values[facet.rows]
        counts, chosen = (
            np.bincount(own, minlength=shape[0] * shape[1]).reshape(shape)
            for own in (cells, cells[scene.is_selected[facet.rows]])
        )
        totals = counts.sum(axis=1)
        shares = counts / totals.clip(min=1)[:, None]
        feet = np.cumsum(shares, axis=1) - shares
        heights[facet.rows] = (feet + shares / 2).ravel()[cells]
        common = {"type": "bar", "showlegend": False} | on_axes(facet.axes)
        for part in np.flatnonzero(counts.any(axis=0)).tolist():
            at = np.flatnonzero(counts[:, part])
            foot, share = feet[at, part], shares[at, part]
            texts = [
                f"<b>{names[one]}</b><br>{keys[part]}: "
                f"{counts[one, part]:,} of {totals[one]:,}, {percent(own)}"
                for one, own in zip(at, share, strict=True)
            ]
            traces.append(
                common
                | {"x": at, "y": share, "base": foot.tolist(), "width": BAR, "meta": "cells"}
                | {"customdata": np.column_stack([at - 0.4, foot, at + 0.4, foot + share]).tolist()}
                | {
                    "hovertext": texts,
                    "hoverinfo": "text",
                    "name": keys[part],
                    "showlegend": part not in keyed,
                }
                | {"marker": {"color": level_colour(parts, part), "line": {"width": 0}}, "legendrank": part}
                | (_percentages(share, scene.grid[1]) if len(codes) * scene.grid[0] <= 16 else {})
            )
            keyed.add(part)
        if len(codes) * scene.grid[0] <= 24 and scene.grid[1] == 1:  # A share of two cases says little.
            sizes = [f"{total:,}" if total else "" for total in totals.tolist()]
            heads = words(np.arange(len(codes)), np.full(len(codes), 1.04), sizes, textfont={"size": 10.5})
            traces.append(heads | on_axes(facet.axes))
        if chosen.any():  # From the left of each piece, so that areas stay true.
            at, piece = np.nonzero(chosen)
            widths = BAR * chosen[at, piece] / counts[at, piece]
            marked = {"x": at + (widths - BAR) / 2, "y": shares[at, piece], "base": feet[at, piece].tolist()}
            look = {"width": widths.tolist(), "marker": {"color": SELECTED}, "hoverinfo": "skip"}
            traces.append(common | marked | look)
    scale = scene.titled(f"Share of {up.name}", True) | {
        "range": [0, 1.08],
        "tickformat": ".0%",
        "dtick": 0.25 * min(scene.grid[1], 2),
    }
    layout = scene.layout(scene.level_axis(groups, codes, False), scale)
    key = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top", "traceorder": "reversed"}

    return Figure(
        f"{up.name} against {across.name}",
        traces,
        layout | {"barmode": "overlay", "legend": key},
        f"The share of each level of {up.name} within each level of {across.name}.",
        caption(scene.count_remark(), _left_out(scene)),
        scene.clouds(places, heights, omitted=False),
    )


def _percentages(shares: Floats, rows: int) -> Trace:
    texts = [percent(share, 0) if 0.07 * rows < share < 0.995 else "" for share in shares]
    inside = {"textposition": "inside", "insidetextanchor": "middle", "textangle": 0}
    return inside | {"text": texts, "textfont": {"color": "#ffffff", "size": 12}}


def _left_out(scene: Scene) -> str:
    return f"{len(scene.omitted):,} omitted are not counted." if len(scene.omitted) else ""
