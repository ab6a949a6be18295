"""The scatterplot matrix, and the response against some predictors."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from analysis.dataset import Column, Floats, Ints
from analysis.describing.correlations import association_in, correlations
from analysis.grammar.expression import Expression
from analysis.inference.importance import leading_predictors
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed
from figures.cells import (
    EM,
    TICK_SIZE,
    WASH,
    Box,
    Scale,
    Size,
    apart,
    boxes_trace,
    cell_cloud,
    cell_points,
    point_scale,
    tick_margin,
    ticked,
)
from figures.figure import Figure, Trace, axis, escaped, short_labels, words
from figures.names import short_name, two_lines
from figures.points import NO_ROWS, SAMPLED, Drawn, choose_drawn
from figures.scatter import pair_figure

NAME = "Scatterplot matrix"
MAX_PREDICTORS = 12
ON_PAPER = Size(660, 560)
MAX_POINTS, PIXELS_PER_POINT = 12_000, 18  # A large matrix may have more points than the first.
GAP = 3  # Pixels between cells.
HOVERING = {"hoverdistance": 4}  # Beside a case, the pointer is on the cell.


def matrix_figure(
    fit: Result,
    selected: Ints = NO_ROWS,
    colour_by: Column | None = None,
    predictors: Sequence[Expression] = (),
    size: Size = ON_PAPER,
) -> Figure:
    """Of the response and some predictors: unless they are given, all of them or else the leading ones."""
    assert fit.spec.response
    variables = [fit.spec.response, *(predictors or foremost(fit, MAX_PREDICTORS))]
    count, pairs = len(variables), list(combinations(range(len(variables)), 2))
    drawn = _drawn(fit, selected, len(pairs), size)
    if count == 2:
        return pair_figure(drawn, variables[0], variables[1], colour_by)
    scales = [Scale.of(fit, variable) for variable in variables]
    cell = Size((size.width - 36) / count - GAP, (size.height - 20) / count - GAP)
    wide, high = (side / (side + GAP) for side in (cell.width, cell.height))
    related = [association_in(fit, variables[row], variables[column]) for row, column in pairs]

    def places(rows: Ints | slice) -> Iterator[tuple[Floats, Floats]]:
        """The response is the top row, so it is on the y axis against each predictor."""
        shares = [scale.shares(rows) for scale in scales]
        return ((column + wide * shares[column], high * shares[row] - row - 1) for row, column in pairs)

    boxes = []
    for (row, column), measured in zip(pairs, related, strict=True):
        opened = variables[row], variables[column]
        boxes += [
            Box(column, -row - 1, wide, high, WASH, *opened),
            Box(row, -column - 1, wide, high, _tint(*measured), *opened),
        ]
    names = {variable: scale.column.name for variable, scale in zip(variables, scales, strict=True)}
    texts = [_correlation(*measured, cell) for measured in related]
    below = [row + wide / 2 for row, _ in pairs], [high / 2 - column - 1 for _, column in pairs]
    data = [
        boxes_trace(boxes, names),
        _labels(scales, cell, (wide, high), (*below, texts)),
        *cell_points(drawn, places, colour_by, point_scale(cell)),
    ]
    along = [(k + wide * at, text) for k in range(1, count) for at, text in scales[k].ticks(cell.width)]
    up = [
        (high * at - k - 1, text) for k in range(count - 1) for at, text in scales[k].ticks(cell.height, True)
    ]
    along, up = apart(along, cell.width + GAP), apart(up, cell.height + GAP, True)
    layout = HOVERING | {
        "xaxis": ticked(along, 0, count - 1 + wide, side="top"),
        "yaxis": ticked(up, -count, high - 1, side="right"),
        "margin": {"l": 2, "r": tick_margin(up), "t": 17, "b": 4},
    }
    return Figure(NAME, data, layout, *_in_words(drawn, names, True), [cell_cloud(fit, places)])


def response_figure(
    fit: Result, selected: Ints, colour_by: Column | None, across: int, down: int, size: Size
) -> Figure:
    """The top row of the matrix, for as many of the leading predictors as fill a grid."""
    assert fit.spec.response
    predictors = leading_predictors(fit)[: across * down]
    down = math.ceil(len(predictors) / across)
    drawn, response = _drawn(fit, selected, len(predictors), size), Scale.of(fit, fit.spec.response)
    scales = [Scale.of(fit, variable) for variable in predictors]
    # Beneath each cell are its ticks and then its name.
    cell = Size((size.width - 56) / across - 2 * GAP, size.height / down - 36)
    wide, high = cell.width / (cell.width + 2 * GAP), cell.height / (cell.height + 36)
    corners = [(place % across, -(place // across) - high) for place in range(len(predictors))]

    def places(rows: Ints | slice) -> Iterator[tuple[Floats, Floats]]:
        heights = high * response.shares(rows)
        own = zip(scales, corners, strict=True)
        return ((left + wide * scale.shares(rows), bottom + heights) for scale, (left, bottom) in own)

    names = {fit.spec.response: response.column.name}
    names |= {variable: scale.column.name for variable, scale in zip(predictors, scales, strict=True)}
    titles = short_labels(list(names.values())[1:], int(cell.width / (EM * 11) + 1), fit.dataset.columns)
    ticks: list[tuple[float, float, str]] = []
    named = []
    for scale, title, (left, bottom) in zip(scales, titles, corners, strict=True):
        marks = scale.ticks(cell.width) or [(0.5, _levels_text(scale.column))]
        placed = [(left + wide * at, text) for at, text in marks]
        before = [(at, text) for at, height, text in ticks[-1:] if height == bottom]
        ticks += [(at, bottom, text) for at, text in apart(before + placed, cell.width / wide)[len(before) :]]
        named.append((left + wide / 2, bottom, f" <br>{title}"))
    boxes = [
        Box(*corner, wide, high, WASH, fit.spec.response, variable)
        for variable, corner in zip(predictors, corners, strict=True)
    ]
    data = [
        boxes_trace(boxes, names),
        *(
            words(*map(list, zip(*own, strict=True)), textposition="bottom center", **look)
            for own, look in (
                (ticks, {"textfont": {"size": TICK_SIZE}, "uid": "ticks"}),
                (named, {"uid": "ink"}),
            )
        ),
        *cell_points(drawn, places, colour_by, point_scale(cell)),
    ]
    up = [
        (high * (at - 1) - row, text) for row in range(down) for at, text in response.ticks(cell.height, True)
    ]
    heading = axis(response.column.name, int(size.height / 8), fit.dataset.columns)
    layout = HOVERING | {
        "xaxis": {"range": [0, across - 1 + wide], "visible": False},
        "yaxis": ticked(up, 1 - down - high, 0, title=heading["title"] | {"standoff": 4}, automargin=True),
        "margin": {"l": tick_margin(up) + 20, "r": 6, "t": 4, "b": 32},
    }
    return Figure(NAME, data, layout, *_in_words(drawn, names), [cell_cloud(fit, places)])


def foremost(fit: Result, most: int) -> list[Expression]:
    """All the predictors, or else the leading ones, in the model's order."""
    predictors = fit.spec.predictors
    leading = leading_predictors(fit)[:most] if len(predictors) > most else predictors
    return [variable for variable in predictors if variable in leading]


def _drawn(fit: Result, selected: Ints, cells: int, size: Size) -> Drawn:
    most = max(MAX_POINTS, int(size.width * size.height / PIXELS_PER_POINT))
    return choose_drawn(fit, selected, min(SAMPLED, most // cells))


def _in_words(drawn: Drawn, names: dict[Expression, str], correlated: bool = False) -> tuple[str, str]:
    """The description and the caption."""
    fit, (response, *predictors) = drawn.fit, names
    related = (f"{names[own]} {fixed(correlations(fit).between(response, own))}" for own in predictors)
    remarks = ["Correlations are weighted."] if fit.spec.weights and correlated else []
    if len(predictors) < len(fit.spec.predictors):
        remarks.append(f"{len(predictors)} of {len(fit.spec.predictors):,} predictors.")
    return f"Correlations with the response: {', '.join(related)}", " ".join(
        [*remarks, drawn.caption]
    ).strip()


def _tint(measure: str, value: float) -> str:
    """Blue where positive, red where negative, grey where there is no sign; and deeper with the square."""
    colour = (
        "138,148,160" if measure != "r" or math.isnan(value) else "66,139,211" if value > 0 else "207,79,98"
    )
    return f"rgba({colour},{0.05 + 0.3 * np.nan_to_num(value) ** 2:.2f})"


def _correlation(measure: str, value: float, cell: Size) -> str:
    text = fixed(value) if cell.width > 52 else fixed(value).replace("0.", ".")
    text = f"<b>{text}</b>" if abs(value) >= 0.7 else text
    return text if measure == "r" else f"<i>{measure}</i> {text}"


def _levels_text(column: Column) -> str:
    return "" if column.dictionary is None else f"{len(column.levels):,} levels"


def _labels(
    scales: list[Scale],
    cell: Size,
    extent: tuple[float, float],
    below: tuple[list[float], list[float], list[str]],
) -> Trace:
    """The names on the diagonal, each as large as its longest word allows, and the correlations below it."""
    names = [scale.column.name for scale in scales]
    texts, sizes = [], []
    for name in names:
        longest = max(map(len, name.split()), default=1)
        if 0.6 * 9.5 * longest > cell.width:
            longest = max(map(len, name.replace("_", " _").split()))
        size = min(max(cell.width / (0.6 * longest), 9), 11.5 if cell.width < 90 else 12.5)
        letters = max(int(cell.width / (0.57 * size) + 0.01), 3)
        lines = (
            [short_name(name, letters, names)]
            if cell.height < 2.4 * size
            else two_lines(name, letters, names)
        )
        texts.append("<br>".join(map(escaped, lines)))
        sizes.append(size)
    if 0.72 * 12.5 * max(map(len, names)) < cell.width:
        texts = [f"<b>{text}</b>" for text in texts]
    x, y, numbers = below
    across, up = (
        [k + extent[0] / 2 for k in range(len(names))],
        [extent[1] / 2 - k - 1 for k in range(len(names))],
    )
    sizes += [min(max(cell.width / 5.5, 9), 13)] * len(numbers)
    return words(across + x, up + y, texts + numbers, textfont={"size": sizes}, uid="ink")
