"""The cases with the model's line or curve, its bands, and the line without the selected cases."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np

from analysis.dataset import Column, Floats, Ints, Mask, number_text
from analysis.grammar.operands import category
from analysis.influence.without import fit_without
from analysis.pipeline.features import Feature, needs
from analysis.prediction.lines import Heights, Lines, deletion_of, heights_of, lines_of
from analysis.wording.formats import number
from figures.figure import ALERT, GROUPS, SELECTED, Figure, Trace, line
from figures.intervals import band
from figures.points import NO_ROWS, Drawn
from figures.scatter import column_in, correlation_text, scatter_figure
from problems import Problem

BANDS = {"Confidence": 0.2, "Prediction": 0.11}  # With their opacities.
MAX_FOLLOWED = 32  # Coefficients, in a model whose line follows a drag.


@needs(Feature.LINEAR_MEAN)
def fitted_line_figure(
    drawn: Drawn, bands: Collection[str] = (), selected: Ints = NO_ROWS, colour_by: Column | None = None
) -> Figure:
    """For a model that has `lines_of`."""
    fit, lines = drawn.fit, lines_of(drawn.fit)
    assert lines and fit.spec.response
    groups, heights = _groups(lines), heights_of(fit, lines)
    response = column_in(fit, fit.spec.response)
    if fit.sample.yes_or_no:
        response = Column(fit.scale, "number", fit.sample.response)
    figure = scatter_figure(drawn, response, lines.along, groups or colour_by)
    parts = [lines.line == own for own in range(len(lines.groups))] if groups else [lines.line >= 0]
    colours = list(GROUPS[: len(parts)]) if groups else [ALERT]

    def strokes(values: Floats) -> list[tuple[Floats, Floats]]:
        return [(_broken(lines, lines.x, part), _broken(lines, values, part)) for part in parts]

    under: list[Trace] = []
    reaches = {"Confidence": heights.confidence, "Prediction": heights.prediction}
    shown = [name for name in BANDS if name in bands and np.isfinite(reaches[name]).any()]
    for name in shown:
        ends = zip(strokes(heights.fit - reaches[name]), strokes(heights.fit + reaches[name]), strict=True)
        under += [
            band(x, low, high, colour, BANDS[name])
            for ((x, low), (_, high)), colour in zip(ends, colours, strict=True)
        ]
    over = [line(x, y, colour, 2.4) for (x, y), colour in zip(strokes(heights.fit), colours, strict=True)]
    dashed = colours if groups else [SELECTED]
    single = len(fit.spec.predictors) == 1
    related = correlation_text(fit, fit.spec.response, fit.spec.predictors[0]) if single else ""
    remarks = [related, _bands_key(drawn, shown)]
    if without := _without(drawn, lines, selected[np.isin(selected, fit.core)]):
        over += [
            line(x, y, colour, 2.2, dash="dash", meta="without")
            for (x, y), colour in zip(strokes(without.fit), dashed, strict=True)
        ]
        remarks = [f"Dashed: without the selected{_slopes(drawn, lines, heights, without)}."]
    if not drawn.sampled and len(fit.estimated) <= MAX_FOLLOWED:
        over.append(_for_dragging(drawn, lines, heights, dashed))
    cases = [_keyed(trace) if groups and "name" in trace else trace for trace in figure.data]
    # A zoom outlasts a selection, which changes the figure.
    layout = figure.layout | {"uirevision": f"{fit.spec.formula} {fit.model.n}"}
    if groups:
        layout |= {"margin": {"t": 20}, "legend": {"x": 1, "xanchor": "right"}}
    description = f"{figure.description} {related} The fitted line is drawn through the cases."
    caption = " ".join(filter(None, [*remarks, drawn.caption]))
    return Figure(figure.name, [*under, *cases, *over], layout, description, caption, figure.clouds)


def _keyed(cases: Trace) -> Trace:
    """A group's cases are fainter than its line, which is of their colour."""
    return cases | {"showlegend": True, "marker": cases["marker"] | {"opacity": 0.5}}


def _groups(lines: Lines) -> Column | None:
    """The group as a category, with a level for each line."""
    if (group := lines.group) is None:
        return None
    codes = np.searchsorted(lines.groups, group.values).clip(max=len(lines.groups) - 1)
    codes[lines.groups[codes] != group.values] = -1
    if group.dictionary is None:
        return category(group.name, codes, [f"{group.name} = {number_text(own)}" for own in lines.groups])
    return category(group.name, codes, [group.levels[int(own)] for own in lines.groups])


def _broken(lines: Lines, values: Floats, part: Mask) -> Floats:
    """With NaN between one line and the next."""
    return np.insert(values[part], np.flatnonzero(np.diff(lines.line[part])) + 1, np.nan)


def _bands_key(drawn: Drawn, shown: list[str]) -> str:
    level = drawn.spec.level
    if len(shown) == 2:
        return f"{level} bands: inner for the mean, outer for a new case."
    return "".join(
        f"{level} band for {'the mean' if name == 'Confidence' else 'a new case'}." for name in shown
    )


def _without(drawn: Drawn, lines: Lines, rows: Ints) -> Heights | None:
    with suppress(Problem):  # Too few cases may be left.
        return heights_of(fit_without(drawn.fit, rows), lines) if len(rows) else None
    return None


def _slopes(drawn: Drawn, lines: Lines, heights: Heights, without: Heights) -> str:
    fit, run = drawn.fit, lines.x[-1] - lines.x[0]
    if len(fit.spec.predictors) > 1 or not fit.encoding.is_plain_number(fit.spec.predictors[0]) or not run:
        return ""
    before, after = (float(own.fit[-1] - own.fit[0]) / run for own in (heights, without))
    return f"; slope {number(before, 3)} → {number(after, 3)}" if np.isfinite(after) else ""


def _for_dragging(drawn: Drawn, lines: Lines, heights: Heights, colours: list[str]) -> Trace:
    """Plotly does not draw it. From it, assets/overview.js works out the dashed line while a drag goes on."""
    deletion = deletion_of(drawn.fit, lines, drawn.ordinary)
    return {
        "type": "scatter",
        "meta": "refit",
        "visible": False,
        "x": lines.x,
        "y": heights.fit,
        "lines": lines.line,
        "colours": colours,
        "cases": drawn.fit.dataset.cases[drawn.ordinary],
        "D": deletion.points.ravel(),
        "Q": deletion.cases.ravel(),
        "e": deletion.residuals,
    }
