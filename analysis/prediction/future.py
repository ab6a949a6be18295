"""The periods after the end of a series, as new cases: their times, and the values of their predictors."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.building.reexpression import Reexpression, reexpression
from analysis.dataset import Column, Dataset, Ints, Mask
from analysis.grammar.expression import Expression, columns_in
from analysis.grammar.variables import evaluate
from analysis.lags import undifferenced
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit
from analysis.prediction.new_cases import typed_value
from analysis.timeline import timeline_of
from analysis.wording.phrases import counted
from problems import Problem, did_you_mean

MAX_HORIZON, MAX_CYCLE = 1_000, 53
USUAL_HORIZONS = {"year": 5, "quarter": 4, "month": 12, "week": 13, "day": 14, "hour": 24}
TYPED, IN_FILE, CONTINUED, UNKNOWN = "typed", "in the file", "continued", "unknown"


@dataclass(frozen=True, eq=False)
class Future:
    past: Ints  # The rows of the series, in order, up to the last that has a response.
    times: Column  # Case numbers, where the model has no time.
    cases: Dataset
    sources: dict[str, str]  # Where the values came from, for each column that the calendar does not give.
    past_times: Column | None = None

    @property
    def time_texts(self) -> list[str]:
        return self.times.shown(np.arange(len(self.cases)), like=self.past_times)

    def having(self, source: str) -> list[str]:
        return [name for name, own in self.sources.items() if own == source]


def usual_horizon(fit: Result) -> int:
    return USUAL_HORIZONS.get(timeline_of(fit.dataset).period.name, 4)


@per_fit
def level_of_response(fit: Result) -> Reexpression | None:
    """The way back to a column from the response, or from what that is a difference of."""
    assert fit.spec.response
    for response in (fit.spec.expanded(fit.spec.response), fit.spec.response):
        if way := reexpression(undifferenced(response), fit.dataset, fit.sample.rows):
            return way
    return None


@per_fit
def _observed(fit: Result) -> Mask:
    """The rows that have a response, and are not filtered out."""
    observed = ~np.isnan(fit.sample.response)
    return observed & (evaluate(fit.spec.filter, fit.dataset).values == 1) if fit.spec.filter else observed


@per_fit
def series_names(fit: Result) -> dict[str, int]:
    """Each series that has a case in the fit, by its value of the panel. The only one has the name ""."""
    timeline = timeline_of(fit.dataset)
    rows = timeline.rows[fit.sample.used[timeline.rows]]
    if not len(rows):
        raise Problem("No case in the fit has a place in time.", "Choose another column to order them by.")
    numbers, firsts = np.unique(timeline.series[rows], return_index=True)
    names = timeline.panel.texts(rows[firsts]) if timeline.panel else [""]
    return dict(zip(names, numbers.tolist(), strict=True))


def series_rows(fit: Result, name: str) -> Ints:
    """In order."""
    timeline, names = timeline_of(fit.dataset), series_names(fit)
    if name not in names:
        panel = fit.dataset.panel
        problem = f"No case in the fit has {panel} “{name}”." if name else f"Say which {panel} to forecast."
        raise Problem(problem, did_you_mean(name, list(names)[:5000], f"One is {panel}={next(iter(names))}."))
    rows: Ints = timeline.rows[timeline.series[timeline.rows] == names[name]]
    return rows


def future_of(fit: Result, horizon: int, typed: Mapping[str, str], series: str = "") -> Future:
    """A typed value comes first; then those of any later rows of the file; then a column's exact pattern."""
    if not 1 <= horizon <= MAX_HORIZON:
        raise Problem(f"A forecast runs from 1 to {MAX_HORIZON:,} periods ahead.", "Give a whole number.")
    dataset, timeline, rows = fit.dataset, timeline_of(fit.dataset), series_rows(fit, series)
    if timeline.panel and not timeline.time:
        raise Problem(
            "To forecast one of several series, the model needs a time.", "Say what orders the cases."
        )
    past = rows[: np.flatnonzero(_observed(fit)[rows])[-1] + 1]
    last, ahead = int(past[-1]), np.arange(1, horizon + 1)
    later = timeline.rows_at(
        np.full(horizon, timeline.series[last]), timeline.ticks[last] + timeline.period.length * ahead
    )
    columns, sources = {}, {}
    for name in _asked(fit):
        column = dataset.columns[name]
        continued = _continued(column, past, timeline.positions[past] - timeline.positions[last], ahead)
        if typed.get(name, "").strip():
            columns[name] = replace(column, values=_read(dataset, name, typed[name], horizon))
            sources[name] = TYPED
        elif column.at(later).missing is None or continued is None:
            columns[name] = column.at(later)
            sources[name] = IN_FILE if columns[name].missing is None else UNKNOWN
        else:
            sources[name], columns[name] = CONTINUED, replace(column, values=continued)
    if timeline.panel:
        columns[timeline.panel.name] = timeline.panel.at(np.full(horizon, last))
    if timeline.time is None:
        numbers = dataset.cases[last] + ahead
        return Future(past, Column("Case", "number", numbers * 1.0), Dataset(columns, numbers), sources)
    times = columns[timeline.time.name] = replace(timeline.time, values=timeline.times_after(last, horizon))
    return Future(past, times, Dataset(columns, np.zeros(horizon, np.int32)), sources, timeline.time)


def last_values(fit: Result, future: Future) -> dict[str, str]:
    """The latest known value of each column that it asks for, as it would be typed."""
    texts = {}
    for name in future.sources:
        column = fit.dataset.columns[name]
        known = future.past if column.missing is None else future.past[~column.missing[future.past]]
        texts[name] = "".join(column.texts(known[-1:]))
    return texts


def _asked(fit: Result) -> list[str]:
    """The columns that neither the calendar nor the forecast itself gives."""
    spec, dataset, way = fit.spec, fit.dataset, level_of_response(fit)
    given = {dataset.time, dataset.panel, way.column if way else None}
    needed: list[Expression] = [*spec.predictors, *spec.offsets]
    if spec.weights and fit.supports(Feature.NORMAL_ERRORS):
        needed.append(spec.weights)
    asked: dict[str, None] = {}
    for expression in needed:  # It grows as named variables are opened.
        for name in columns_in(expression):
            if name not in given and (definition := dataset.columns[name].definition):
                needed.append(definition)
            elif name not in given:
                asked[name] = None
    return list(asked)


def _continued(column: Column, past: Ints, behind: Ints, ahead: Ints) -> NDArray[Any] | None:
    """The next values of one that has been constant, has risen in equal steps, or has repeated a cycle."""
    values = column.values[past]
    if len(past) < 3 or (column.missing is not None and column.missing[past].any()):
        return None
    step = (values[0] - values[-1]) / behind[0]
    if column.dictionary is None and np.abs(values - values[-1] - step * behind).max() <= 1e-9 * abs(step):
        return np.asarray(values[-1] + step * ahead)
    for length in range(1, min(MAX_CYCLE, len(past) // 2) + 1):
        cycle = np.full(length, np.nan)
        cycle[behind[-400:] % length] = values[-400:]
        if all(
            (cycle[behind[some] % length] == values[some]).all() for some in (slice(-400, None), slice(None))
        ):
            return None if np.isnan(cycle).any() else cycle[ahead % length].astype(values.dtype)
    return None


def _read(dataset: Dataset, name: str, text: str, horizon: int) -> NDArray[Any]:
    """One value for all the periods, or one for each."""
    column, text = dataset.columns[name], text.strip()
    parts = [text]
    if text not in column.levels:
        parts = re.split(r"\s*[;\t\n]\s*|,\s+", text.rstrip("; "))
        if len(parts) == 1 and (column.kind == "number" or set(text.split()) <= set(column.levels)):
            parts = text.split()
    if len(parts) not in (1, horizon):
        raise Problem(
            f"{name} has {len(parts):,} values for {counted(horizon, 'period')}.",
            "Give one for them all, or one for each, with spaces or semicolons between.",
        )
    if column.dictionary is None:
        return np.resize([typed_value(dataset, name, part) for part in parts], horizon)
    if unknown := [part for part in parts if part not in column.levels]:
        hint = did_you_mean(unknown[0], column.levels[:5000], "Give one of its levels.")
        raise Problem(f"{name} is never “{unknown[0][:40]}”.", hint)
    return np.resize(np.array([column.levels.index(part) for part in parts], np.int32), horizon)
