"""Predictions as a formatted table and as columns to download, with what a reader must be told of them."""

import math
from dataclasses import replace

import numpy as np

from analysis.building.reexpression import reexpression_of
from analysis.dataset import Column, Dataset
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Predictions
from analysis.pipeline.result import Result
from analysis.wording.formats import DASH, fixed, number
from reports.spreadsheets import column_of
from reports.table import Cell, Heading, Table, figure_cell

FIGURES = ("fit", "ci_low", "ci_high", "pi_low", "pi_high")


def figure_texts(predictions: Predictions, row: int) -> list[str]:
    """A case's five figures, with three digits for its narrower margin and usually four for itself."""
    figures = [float(getattr(predictions, name)[row]) for name in FIGURES]
    margin = min(figures[0] - figures[1], figures[2] - figures[0])
    size = min(margin, max(abs(figures[0]) / 10, margin / 10))
    decimals = max(2 - math.floor(math.log10(size)), 0) if 1e-6 < size < math.inf else None
    return [
        "−∞" if value == -math.inf else "∞" if value == math.inf else _rounded(value, decimals)
        for value in figures
    ]


def _rounded(value: float, decimals: int | None) -> str:
    return number(value, 6) if decimals is None else fixed(value, decimals)


def interval_names(fit: Result, predictions: Predictions) -> list[tuple[str, str]]:
    """The confidence interval and any prediction interval: what each is for, and what it is called."""
    names = [("Median" if predictions.median else "Mean", f"{fit.spec.level} confidence interval")]
    if fit.supports(Feature.NORMAL_ERRORS):
        names.append(("New case", f"{fit.spec.level} prediction interval"))
    return names


def interval_headings(start: str, name: str) -> list[Heading]:
    return [Heading(f"{start} {end}", f"The {end} end of the {name}.") for end in ("low", "high")]


def prediction_notes(fit: Result, predictions: Predictions) -> list[str]:
    notes, way = [], reexpression_of(fit)
    if way and way.links:
        kind = ", so each is a median, not a mean" if predictions.median else ""
        notes.append(f"Predictions are carried back to the original scale of {way.column}{kind}.")
    if fit.spec.filter:
        notes.append(f"The model was fitted only to cases where {fit.spec.filter}.")
    if not way and not fit.sample.yes_or_no:
        notes.append(f"Predictions are of {predictions.scale} itself, which leads back to no single column.")
    if not fit.model.rss and fit.model.df_residual:
        notes.append("The fit is exact, so the intervals have no width.")
    elif fit.spec.covariance.robust and fit.supports(Feature.NORMAL_ERRORS):
        robust = f"The confidence interval's errors are {fit.spec.covariance.description(fit)}"
        notes.append(f"{robust}; the prediction interval assumes equal spread.")
    return notes


def remark(predictions: Predictions, row: int) -> str:
    beyond = predictions.extrapolation[row]
    return " ".join(filter(None, [beyond and f"Extrapolation: {beyond}", predictions.why[row]]))


def case_remarks(predictions: Predictions, count: int) -> list[str]:
    return [f"Prediction {row + 1}: {text}" for row in range(count) if (text := remark(predictions, row))]


def predictions_table(fit: Result, new: Dataset, predictions: Predictions, most: int | None = None) -> Table:
    """With `most`, only so many rows, and each remark stays in its cell instead of becoming a note."""
    rows = np.arange(min(len(new), most or len(new)))
    headings = [Heading("Row"), Heading(f"Predicted {predictions.scale}")]
    for subject, name in interval_names(fit, predictions):
        headings += interval_headings(subject, name)
    headings.append(Heading("Warning", numeric=False))
    headings += [Heading(name, numeric=column.dictionary is None) for name, column in new.columns.items()]
    ends = 2 * len(interval_names(fit, predictions))
    given = [column.texts(rows) for column in new.columns.values()]
    lines: list[list[Cell | str]] = []
    for row in rows.tolist():
        texts, why = figure_texts(predictions, row), remark(predictions, row)
        figures = [figure_cell(text, why) for text in texts[1 : 1 + ends]]
        word = "withheld" if texts[0] == DASH else "extrapolation" if predictions.extrapolation[row] else ""
        first = Cell(texts[0], why, "strong")
        lines.append([str(row + 1), first, *figures, Cell(word, why, "alert"), *(own[row] for own in given)])
    key = " ".join(f"{subject}: {name}." for subject, name in interval_names(fit, predictions))
    notes = [key, *prediction_notes(fit, predictions), *([] if most else case_remarks(predictions, len(new)))]
    if len(rows) < len(new):
        notes.append(f"The first {len(rows):,} of {len(new):,} rows; the download has them all.")
    return Table("Predictions", headings, lines, notes)


def prediction_columns(fit: Result, table: Dataset, predictions: Predictions) -> list[Column]:
    """The table's own columns, then the predictions under names that none of them has."""
    centre = "median " if predictions.median else ""
    names = [f"Predicted {centre}{predictions.scale}"]
    names += [f"{name} {end}" for _, name in interval_names(fit, predictions) for end in ("low", "high")]
    added = [
        Column(name, "number", getattr(predictions, figure))
        for name, figure in zip(names, FIGURES, strict=False)
    ]
    for name, texts in (("Extrapolation", predictions.extrapolation), ("Remark", predictions.why)):
        added.append(column_of(name, [text or None for text in texts.tolist()]))
    return [*table.columns.values(), *(replace(own, name=_unused(own.name, table)) for own in added)]


def _unused(name: str, table: Dataset) -> str:
    return _unused(f"{name} (new)", table) if name in table.columns else name
