"""Effects: the profiler, a line for each group, and the surface over two predictors."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from analysis.building.reexpression import reexpression_of
from analysis.dataset import Column, Floats, Ints, Mask
from analysis.grammar.operands import category
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import Input
from analysis.prediction.profiles import (
    Held,
    Profile,
    adjusted_response,
    at_three_values,
    group_line,
    moves_cases,
    predict_at,
    predictor_inputs,
    profile,
    surface,
)
from analysis.wording.formats import short_number
from figures.figure import (
    ALERT,
    FLAGGED,
    GROUPS,
    GUIDE,
    POINT,
    SELECTED,
    Cloud,
    Figure,
    Trace,
    axis,
    escaped,
    line,
    on_axes,
)
from figures.intervals import FAR_OPACITY, NEAR_OPACITY, band, strokes
from figures.points import Drawn, case_traces, points, positions_of, styled_groups, variable_axis
from problems import Problem


def profiler_figure(
    fit: Result, held: Held, shown: list[Input], cases: Drawn | None = None, colour_by: Column | None = None
) -> Figure:
    """A subplot for each input, all on one vertical scale so that their effects can be compared."""
    profiles = [profile(fit, held, along) for along in shown]
    here = on_original_scale(fit, predict_at(fit, held, {}))
    across = len(shown) if len(shown) < 4 else 2 if len(shown) == 4 else 3
    heights = [_behind(fit, held, along, cases.rows) for along in shown] if cases else []
    down = math.ceil(len(shown) / across)
    limits = _limits(profiles, [own[cases.rows] for own in heights] if cases else [])
    traces, clouds = list[Trace](), list[Cloud]()
    layout: dict[str, Any] = {"margin": {"l": 62}}
    for index, own in enumerate(profiles):
        axes, (row, place) = str(index + 1) if index else "", divmod(index, across)
        at = held[own.along.name]
        x = np.array([own.along.choices.index(at) if own.along.choices else at], float)
        marker = {"color": ALERT, "size": 8}
        mark = {"type": "scatter", "mode": "markers", "x": x, "y": here.fit, "marker": marker}
        drawn = [*(_bars(own) if own.along.choices else _curve(own, limits)), mark | {"hoverinfo": "skip"}]
        if cases:
            behind, cloud = _cases_behind(cases, held, own.along, heights[index], axes, colour_by)
            traces, clouds = traces + behind, [*clouds, cloud]
        traces += [trace | on_axes(axes) | {"showlegend": False} for trace in drawn]
        left, top = place / across, 1 - row / down
        layout[f"xaxis{axes}"] = _profile_axis(fit, own.along, float(x[0]), 60 // across) | {
            "domain": [left, left + 1 / across - (0.035 if across > 1 else 0)],
            "anchor": f"y{axes}",
        }
        layout[f"yaxis{axes}"] = axis(
            "" if place else here.scale, 54 // down, fit.dataset.columns, showticklabels=not place
        ) | {
            "domain": [max(top - 1 / down + (0.15 if row < down - 1 else 0), 0), top],
            "anchor": f"x{axes}",
            "range": limits,
        }
    level, centre = fit.spec.level, "median" if here.median else "mean"
    bands = f"{level} confidence interval for the {centre}."
    if fit.supports(Feature.NORMAL_ERRORS):
        bands = f"Inner: {bands} Outer: prediction interval for a new case."
    remarks = [f"{fit.model.why_untestable} There are no bands." if fit.model.why_untestable else bands]
    if any(own.predictions.extrapolated.any() for own in profiles):
        remarks.append("Dotted or hollow: extrapolation.")
    if cases:
        remarks.append(f"Points: {'a sample of ' if cases.sampled else ''}the cases, as curve plus residual.")
        if limits and any(((own < limits[0]) | (own > limits[1])).any() for own in heights):
            remarks.append("Some lie off the scale.")
    description = f"Predicted {here.scale} against {', '.join(along.name for along in shown)}."
    return Figure("Profiler", traces, layout, description, " ".join(remarks), clouds)


def _profile_axis(fit: Result, along: Input, at: float, most: int) -> dict[str, Any]:
    """Where the names of the levels have no room, only the one that is held is named."""
    options = input_axis(fit, along, most)
    if not along.choices:
        return options | {"nticks": most // 7 + 2}
    if not options["tickangle"] and len(options["tickvals"]) == len(along.choices):
        return options
    name = escaped(along.text(along.choices[int(at)]), most)
    return options | {"tickvals": [at], "ticktext": [name], "tickangle": 0, "levels": None}


def _behind(fit: Result, held: Held, along: Input, rows: Ints) -> Floats:
    """The cases' heights beside one curve, which is on the original scale."""
    heights, way = adjusted_response(fit, held, (along,), rows), reexpression_of(fit)
    if way and way.links:
        heights[rows] = way.inverse(heights[rows])
    return heights


def _cases_behind(
    cases: Drawn, held: Held, along: Input, y: Floats, axes: str, colour_by: Column | None
) -> tuple[list[Trace], Cloud]:
    fit, traces = cases.fit, []
    column = levels_in_fit(along) if along.choices else along.column
    for rows, marker, note, _ in styled_groups(cases, colour_by, 0.7):
        plain = {"color": GUIDE} if colour_by is None else {}
        look = marker if "symbol" in marker else marker | plain | {"opacity": 0.5}
        traces.append(points(cases, rows, positions_of(column, rows), y[rows], look, note) | on_axes(axes))
    every = (fit.sample.rows, fit.sample.omitted)
    return traces, Cloud(
        lambda: [(positions_of(column), _behind(fit, held, along, np.concatenate(every)))], axes
    )


def _limits(profiles: list[Profile], cases: list[Floats]) -> list[float] | None:
    """Wide enough for the bands and cases, unless one runs away, as on the way back from a reciprocal."""
    centres = np.concatenate([own.predictions.fit for own in profiles])
    ends = np.concatenate([end for p in profiles for end in _ends(p)])
    centres, ends = centres[np.isfinite(centres)], ends[np.isfinite(ends)]
    if not len(centres):
        return None
    every = np.concatenate([centres, ends])
    first, third = np.quantile(every, [0.1, 0.9])
    reach = 3 * (third - first)
    near = (own[np.isfinite(own)].clip(first - reach / 3, third + reach / 3) for own in cases)
    every = np.concatenate([every, *near])
    low = min(max(every.min(), first - reach), centres.min())
    high = max(min(every.max(), third + reach), centres.max())
    pad = 0.04 * (high - low) or 1.0
    return [float(low - pad), float(high + pad)]


def _ends(own: Profile) -> tuple[Floats, Floats, Floats, Floats]:
    return own.predictions.ci_low, own.predictions.ci_high, own.predictions.pi_low, own.predictions.pi_high


def _hover(own: Profile) -> dict[str, Any]:
    across = (
        " at %{text}" if own.along.choices else "" if own.along.column.kind == "date" else " at %{x:.4~g}"
    )
    return {"hoverinfo": None, "hovertemplate": f"%{{y:.5~g}}{across}<extra></extra>"}


def _curve(own: Profile, limits: list[float] | None) -> list[Trace]:
    x, y, beyond = own.values, own.predictions.fit, own.predictions.extrapolated
    ci_low, ci_high, pi_low, pi_high = (
        end.clip(limits[0], limits[1]) if limits else end for end in _ends(own)
    )
    traces = [band(x, pi_low, pi_high, POINT, FAR_OPACITY), band(x, ci_low, ci_high, POINT, NEAR_OPACITY)]
    if beyond.any():
        traces.append(line(x, y, POINT, 1.5, dash="dot", **_hover(own)))
    return [*traces, line(x, np.where(beyond, np.nan, y), POINT, 2.2, **_hover(own))]


def _bars(own: Profile) -> list[Trace]:
    x, (ci_low, ci_high, pi_low, pi_high) = np.arange(len(own.values), dtype=float), _ends(own)
    width = max(min(14, 120 // len(x)), 1)

    hollow: Mask = own.predictions.extrapolated
    marker = {"color": POINT, "size": 7, "symbol": np.where(hollow, "circle-open", "circle").tolist()}
    centres = {"type": "scatter", "mode": "markers", "x": x, "y": own.predictions.fit, "marker": marker}
    return [
        strokes(x, pi_low, pi_high, POINT, width, opacity=FAR_OPACITY),
        strokes(x, ci_low, ci_high, POINT, width, opacity=NEAR_OPACITY),
        centres | _hover(own) | {"text": [escaped(own.along.text(choice)) for choice in own.along.choices]},
    ]


def input_axis(fit: Result, along: Input, most: int = 60) -> dict[str, Any]:
    if not along.choices:
        ends = replace(along.column, name=along.name, values=np.array([along.low, along.high]))
        return variable_axis(ends, most, fit.dataset.columns)
    levels = category(along.name, np.empty(0, np.int32), [along.text(choice) for choice in along.choices])
    return variable_axis(levels, most, fit.dataset.columns) | {"range": [-0.6, len(along.choices) - 0.4]}


def levels_in_fit(group: Input) -> Column:
    """The group as a category of only the levels in the fit."""
    codes = np.searchsorted(group.choices, group.column.values).clip(max=len(group.choices) - 1)
    codes[np.array(group.choices)[codes] != group.column.values] = -1
    prefix = f"{group.name} = " if group.column.dictionary is None else ""
    write = short_number if group.column.kind == "number" else group.text
    return category(group.name, codes, [prefix + write(choice) for choice in group.choices])


def group_lines_figure(drawn: Drawn, held: Held, along: Input, group: Input) -> Figure:
    """A number in place of the groups gives a line at each of three of its values."""
    fit, sliced = drawn.fit, not group.choices
    group = at_three_values(fit, group) if sliced else group
    shown, groups = (along, group), levels_in_fit(group)
    lines, bare = [], not fit.supports(Feature.LINEAR_MEAN) and moves_cases(fit, shown)
    for index, level in enumerate(group.choices):
        own, colour = group_line(fit, held, along, group, level), GROUPS[min(index, len(GROUPS) - 1)]
        if len(group.choices) <= 4:
            lines.append(
                band(own.values, own.predictions.ci_low, own.predictions.ci_high, colour, FAR_OPACITY)
            )
        named = {"name": escaped(groups.levels[index], 24), "showlegend": True} if bare else {}
        if len(group.choices) > len(GROUPS) and colour == GROUPS[-1]:  # Those that share it lie beneath.
            lines.insert(0, line(own.values, own.predictions.fit, colour, 0.8) | named)
        else:
            lines.append(line(own.values, own.predictions.fit, colour, 2.2) | named)
    if all(np.isfinite(trace["y"]).sum() < 2 for trace in lines if "fill" not in trace):
        raise Problem(
            f"The model cannot predict along {along.name} while the other predictors are held.",
            "Drop a term that is not estimable.",
        )
    x, y = along.column.values, adjusted_response(fit, held, shown, drawn.rows)
    cases = [] if bare else case_traces(drawn, x, y, colour_by=groups)
    every = np.concatenate([fit.sample.rows, fit.sample.omitted])
    bands = f"Bands: {fit.spec.level} confidence intervals for the mean."
    remarks = [
        fit.model.why_untestable or (bands if len(group.choices) <= 4 else ""),
        f"Lines: at a low, a middle and a high {group.name}." if sliced else "",
        "Each case is drawn at the nearest line, plus its residual."
        if sliced and not bare
        else _adjustment(fit),
        drawn.caption,
    ]
    return Figure(
        "Lines by group",
        [*(trace | {"showlegend": "name" in trace} for trace in cases), *lines],
        {"xaxis": input_axis(fit, along), "yaxis": axis(fit.scale), "margin": {"l": 62, "t": 28}},
        f"{fit.scale} against {along.name}, with the fitted line for each level of {group.name}.",
        " ".join(filter(None, remarks)),
        [Cloud(lambda: [(x, adjusted_response(fit, held, shown, every))])],
    )


def surface_figure(drawn: Drawn, held: Held, first: Input, second: Input, selected: Ints) -> Figure:
    fit, rows = drawn.fit, drawn.rows
    x, y, z = surface(fit, held, first, second)
    quiet = {"highlight": False}
    sheet = {
        "type": "surface",
        "x": x,
        "y": y,
        "z": z,
        "opacity": 0.6,
        "colorscale": [[0, "#bcd7f0"], [1, POINT]],
        "showscale": False,
        "hoverinfo": "skip",
        "contours": {"x": quiet, "y": quiet, "z": quiet},
    }
    heights, chosen = adjusted_response(fit, held, (first, second), rows), np.intersect1d(rows, selected)
    kinds = [
        (drawn.ordinary, POINT, "circle"),
        (drawn.flagged, FLAGGED, "diamond"),
        (drawn.omitted, GUIDE, "circle-open"),
    ]
    parts = [
        (some, own, symbol)
        for kind, colour, symbol in kinds
        for some, own in ((np.setdiff1d(kind, chosen), colour), (np.intersect1d(kind, chosen), SELECTED))
    ]
    cases = [
        {
            "type": "scatter3d",
            "mode": "markers",
            "x": first.column.values[some],
            "y": second.column.values[some],
            "z": heights[some],
            "text": drawn.labels(some),
            "hovertemplate": "<b>%{text}</b><br>%{x:.4~g}, %{y:.4~g}, %{z:.4~g}<extra></extra>",
            "marker": {"color": colour, "symbol": symbol, "size": 3.5 if len(rows) < 500 else 2},
            "showlegend": False,
        }
        for some, colour, symbol in parts
        if len(some)
    ]
    scene = {
        "xaxis": input_axis(fit, first, 30),
        "yaxis": input_axis(fit, second, 30),
        "zaxis": axis(fit.scale, 30, fit.dataset.columns),
        "aspectmode": "cube",
        "dragmode": "turntable",
        "camera": {"eye": {"x": -1.25, "y": -1.6, "z": 0.6}, "center": {"x": 0, "y": 0, "z": -0.15}},
    }
    remarks = ["Drag to turn it.", fit.model.why_untestable, _adjustment(fit), drawn.caption]
    return Figure(
        "Surface",
        [sheet, *cases],
        # The view lasts while the held values move.
        {"scene": scene, "margin": dict.fromkeys("lrtb", 0), "uirevision": "surface"},
        f"Predicted {fit.scale} over {first.name} and {second.name}.",
        " ".join(filter(None, remarks)),
    )


def _adjustment(fit: Result) -> str:
    moved = "Each case is moved to the held values of the other predictors, and keeps its residual."
    if not fit.supports(Feature.LINEAR_MEAN):
        moved = "The other predictors are held, so the cases are not drawn."
    return moved if len(predictor_inputs(fit)) > 2 else ""
