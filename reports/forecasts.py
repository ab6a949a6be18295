"""A forecast as a formatted table, with what a reader must be told of it."""

import numpy as np

from analysis.dataset import Column
from analysis.diagnostics.serial import lasting_correlation
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Predictions
from analysis.pipeline.result import Result
from analysis.prediction.extrapolation import range_text
from analysis.prediction.forecast import is_recursive
from analysis.prediction.future import CONTINUED, IN_FILE, TYPED, UNKNOWN, Future
from analysis.prediction.new_cases import inputs_of
from analysis.wording.formats import DASH, fixed, number
from analysis.wording.phrases import listed
from reports.prediction_tables import figure_texts, interval_headings, interval_names
from reports.table import Cell, Heading, Table, figure_cell

SOURCES = {
    TYPED: "As you gave them",
    IN_FILE: "From the later rows of the file",
    CONTINUED: "Continued in the pattern of the past",
}


def forecast_table(fit: Result, future: Future, predictions: Predictions) -> Table:
    """The prediction interval comes first, since it is the one that a forecast is judged by."""
    periods, intervals = np.arange(len(future.cases)), interval_names(fit, predictions)[::-1]
    headings = [Heading(future.times.name, numeric=False), Heading("Forecast", f"Of {predictions.scale}.")]
    starts = dict(intervals)
    if len(intervals) > 1:
        starts = {fit.spec.level: intervals[0][1], **dict(intervals[1:])}
    for start, name in starts.items():
        headings += interval_headings(start, name)
    given = [future.cases.columns[name] for name, source in future.sources.items() if source != UNKNOWN]
    headings += [Heading(column.name, numeric=column.dictionary is None) for column in given]
    rows = []
    for period, time, *values in zip(
        periods, future.time_texts, *(_given_texts(own) for own in given), strict=True
    ):
        centre, *ends = figure_texts(predictions, period)
        why, ends = predictions.why[period], [*ends[2:], *ends[:2]][-2 * len(intervals) :]
        figures = [figure_cell(centre, why, "strong"), *(figure_cell(text, why) for text in ends)]
        rows.append([Cell(time), *figures, *map(Cell, values)])
    key = " ".join(f"{start} low to high is the {name}." for start, name in starts.items())
    notes = [key, *forecast_notes(fit, future, predictions)]
    return Table(f"Forecast of {predictions.scale}", headings, rows, notes)


def _given_texts(column: Column) -> list[str]:
    texts = column.texts(np.arange(len(column.values)))
    return [number(float(own), 7) if column.kind == "number" and len(own) > 10 else own for own in texts]


def forecast_notes(fit: Result, future: Future, predictions: Predictions) -> list[str]:
    notes = []
    if predictions.median:
        notes.append(f"Carried back to {predictions.scale}, so each is a median, not a mean.")
    notes += [
        f"{words}: {listed(names, 8)}."
        for source, words in SOURCES.items()
        if (names := future.having(source))
    ]
    if future.having(TYPED) or future.having(IN_FILE):
        notes.append("The intervals take those values as certain.")
    for name, fitted in inputs_of(fit).items():
        if future.sources.get(name) in (TYPED, IN_FILE) and fitted.column.dictionary is None:
            values = future.cases.columns[name].values
            if ((values < fitted.low) | (values > fitted.high)).any():
                span = range_text(fitted.column, fitted.low, fitted.high)
                notes.append(f"{name} goes outside the fitted range, {span}.")
    if not fit.supports(Feature.NORMAL_ERRORS):
        notes.append("The interval is for the mean, not for what one period will bring.")
    elif is_recursive(fit):
        notes.append("Each forecast feeds the next, so their errors build up.")
    elif lagged := lasting_correlation(fit, 1):
        notes.append(
            f"The residuals run in waves (lag-1 r {fixed(lagged)}), so several periods in a row may miss on "
            "one side. A lag of the response would use that."
        )
    return [*notes, *dict.fromkeys(f"{DASH} {why}" for why in predictions.why if why)]
