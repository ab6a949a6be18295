"""The scatterplot matrix. Every cell is drawn on one pair of axes: Plotly's time grows with their number."""

import re
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from analysis.dataset import Column, Floats, Ints, Mask, date_text
from analysis.describing.correlations import correlations
from analysis.grammar.variables import evaluate
from analysis.pipeline.outcome import event_text
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed, number
from figures.figure import GUIDE, UP, Cloud, Coarse, Figure, Trace, escaped, line, short_labels, words
from figures.histogram import histogram_figure
from figures.names import two_lines
from figures.points import (
    NO_ROWS,
    SAMPLED,
    case_traces,
    choose_drawn,
    points,
    positions_of,
    styled_groups,
    variable_axis,
)

NAME = "Scatterplot matrix"
MAX_PREDICTORS = 12
MAX_POINTS = 12_000
NAMES_INSIDE_UP_TO = 5  # With more variables the cells are too small, and names go on the edges.
INSET = 0.08
TRAILING_ZEROS = re.compile(r"(\.\d*[1-9])0+$|\.0+$")


def matrix_figure(fit: Result, selected: Ints = NO_ROWS, colour_by: Column | None = None) -> Figure:
    assert fit.spec.response
    variables = [fit.spec.response, *fit.spec.predictors[:MAX_PREDICTORS]]
    columns = [evaluate(fit.spec.response, fit.dataset), *(fit.sample.variables[v] for v in variables[1:])]
    if len(columns) == 1:
        values = np.where(fit.sample.used, fit.sample.response, np.nan)
        name = columns[0].name if columns[0].dictionary is None else event_text(fit.sample.outcome)
        return histogram_figure(name, values, selected, "Tick a predictor to see a scatterplot.")
    pairs = list(combinations(range(len(columns)), 2))
    related = [correlations(fit).between(variables[row], variables[column]) for row, column in pairs]
    drawn = choose_drawn(fit, selected, min(SAMPLED, MAX_POINTS // len(pairs)))
    remarks = ["Correlations are weighted."] if fit.spec.weights else []
    if len(fit.spec.predictors) > MAX_PREDICTORS:
        remarks.append(f"The first {MAX_PREDICTORS} of {len(fit.spec.predictors):,} predictors.")
    caption = " ".join([*remarks, drawn.caption]).strip()
    description = "Correlations with the response: " + ", ".join(
        f"{column.name} {fixed(r)}" for column, r in zip(columns[1:], related, strict=False)
    )
    if len(columns) == 2:
        x, y = positions_of(columns[1]), positions_of(columns[0])
        names = fit.dataset.columns
        layout = {
            "xaxis": variable_axis(columns[1], among=names),
            "yaxis": variable_axis(columns[0], UP, names),
        }
        caption = caption if np.isnan(related[0]) else f"Correlation {fixed(related[0])}. {caption}"
        data = case_traces(drawn, x, y, colour_by=colour_by)
        cloud = Cloud(lambda: [(np.where(_visible(fit), x, np.nan), y)])
        return Figure("Scatterplot", data, layout, description, caption, [cloud])

    ranges = [_range(fit, column) for column in columns]

    def cells(rows: Ints | slice) -> Iterator[tuple[Floats, Floats]]:
        """The response is the top row, so it is on the y axis against each predictor."""
        within = [
            INSET + (1 - 2 * INSET) * (positions_of(column, rows) - low) / (high - low or 1.0)
            for column, (low, high) in zip(columns, ranges, strict=True)
        ]
        return ((within[column] + column, within[row] - row - 1) for row, column in pairs)

    def every_case() -> Iterator[tuple[Floats, Floats]]:
        visible = _visible(fit)
        return ((np.where(visible, x, np.nan), y) for x, y in cells(slice(None)))

    count = len(columns)
    data = [_grid(count), _numbers(pairs, related, count)]
    data += _names(columns, ranges) if count <= NAMES_INSIDE_UP_TO else []
    for rows, marker, note, legend in styled_groups(drawn, colour_by, 1 - min(count, 11) / 16):
        # The page repeats the cases and their labels for each cell.
        x, y = (np.concatenate(part).view(Coarse) for part in zip(*cells(rows), strict=True))
        hover = {"hovertemplate": f"<b>%{{text}}</b>{note}<extra></extra>"}
        data.append(points(drawn, rows, x, y, marker) | hover | legend)
    return Figure(NAME, data, _layout(columns), description, caption, [Cloud(every_case)])


def _visible(fit: Result) -> Mask:
    visible = fit.sample.used.copy()
    visible[fit.sample.omitted] = True
    return visible


def _range(fit: Result, column: Column) -> tuple[float, float]:
    values = column.values
    if len(fit.sample.rows) + len(fit.sample.omitted) < len(values):
        values = values[np.concatenate([fit.sample.rows, fit.sample.omitted])]
    margin = 0.0 if column.dictionary is None else 0.3
    return float(values.min()) - margin, float(values.max()) + margin


def _grid(count: int) -> Trace:
    along = [place for at in range(count + 1) for place in (at, at, np.nan)]
    across = [0, count, np.nan] * (count + 1)
    return line(np.array(along + across), -np.array(across + along), GUIDE, 0.5)


def _numbers(pairs: list[tuple[int, int]], related: list[float], count: int) -> Trace:
    """Below the diagonal; the strong ones are bold."""
    texts = [fixed(r) if count <= 8 else fixed(r).replace("0.", ".") for r in related]
    texts = [f"<b>{text}</b>" if abs(r) >= 0.7 else text for text, r in zip(texts, related, strict=True)]
    x, y = [row + 0.5 for row, _ in pairs], [-column - 0.5 for _, column in pairs]
    return words(x, y, texts, textfont={"size": 14 if count <= 4 else 12 if count <= 8 else 9})


def _names(columns: list[Column], ranges: list[tuple[float, float]]) -> list[Trace]:
    width, texts = 46 // len(columns), []
    names = [column.name for column in columns]
    for column, ends in zip(columns, ranges, strict=True):
        lines = two_lines(column.name, width, names)
        if column.dictionary is not None:
            extent = f"{len(column.levels):,} levels"
        elif column.kind == "date":
            extent = " to ".join(date_text(end)[:7] for end in ends)
        else:
            figures = [TRAILING_ZEROS.sub(r"\1", number(end, 3)) for end in ends]
            extent = ("–" if ends[0] >= 0 else " to ").join(figures)
        fits = len(extent) <= width + 2 and len(lines) + len(columns) <= 6
        small = f'<br><span style="font-size:10px">{extent}</span>' if fits else ""
        texts.append(f"<b>{'<br>'.join(map(escaped, lines))}</b>{small}")
    centres = np.arange(len(columns)) + 0.5
    return [words(centres, -centres, texts, textfont={"size": 12 if len(columns) < 5 else 11})]


def _layout(columns: list[Column]) -> dict[str, object]:
    count = len(columns)
    bare: dict[str, object] = {"showgrid": False, "showline": False, "ticks": ""}
    x, y = bare | {"range": [-0.005, count + 0.005]}, bare | {"range": [-count - 0.005, 0.005]}
    if count <= NAMES_INSIDE_UP_TO:
        hidden = {"visible": False}
        return {"xaxis": x | hidden, "yaxis": y | hidden, "margin": {"l": 4, "r": 4, "t": 2, "b": 4}}
    centres = np.arange(count) + 0.5
    names = {"ticktext": short_labels([column.name for column in columns], 12), "tickfont": {"size": 10}}
    longest = min(max(len(column.name) for column in columns), 12)
    return {
        "xaxis": x | names | {"tickvals": centres.tolist(), "tickangle": -35},
        "yaxis": y | names | {"tickvals": (-centres).tolist()},
        "margin": {"l": 10 + 6.2 * longest, "r": 4, "t": 2, "b": 16 + 3.4 * longest},
    }
