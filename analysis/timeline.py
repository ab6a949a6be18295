"""The cases in order: the period, each case's series and its place in that, and the gaps."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from propcache import cached_property

from analysis.dataset import Column, Dataset, Floats, Ints
from problems import Problem

Tick = Literal["month", "second", "whole", "twelfth", "thousandth"]
# How many of each there are in one of a column's own units, which for dates are days.
TICKS_IN_A_UNIT = {"second": 86_400, "whole": 1, "twelfth": 12, "thousandth": 1000}
PERIOD_NAMES: dict[Tick, dict[int, str]] = {
    "month": {12: "year", 3: "quarter", 1: "month"},
    "second": {604_800: "week", 86_400: "day", 3600: "hour", 60: "minute", 1: "second"},
}
SHORTEST_MONTH = 25  # In days, with room for a date that was moved to a working day.
LATEST_TICK = 2**37  # Leaves room in 64 bits for 16 million series.


@dataclass(frozen=True)
class Period:
    """From one time to the next: the longest step that every step within a series is a multiple of."""

    tick: Tick
    length: int

    @property
    def name(self) -> str:
        """Such as "quarter", "2 weeks" or, for numbers, "step of 5"."""
        for size, unit in PERIOD_NAMES.get(self.tick, {}).items():
            if self.length % size == 0:
                return unit if self.length == size else f"{self.length // size} {unit}s"
        return f"step of {self.length / TICKS_IN_A_UNIT[self.tick]:.4g}"


@dataclass(frozen=True, eq=False)
class Timeline:
    """Without a time, the cases stand in the order of their numbers, and a held-out one leaves a gap."""

    time: Column | None
    panel: Column | None
    period: Period
    rows: Ints  # Those that have a time and a series: by series, then by time.
    series: Ints  # For each row of the dataset, a number from 0; -1 where it has no place.
    ticks: NDArray[np.int64]  # For each row of the dataset, its time in the period's ticks.
    cases: Ints

    @cached_property
    def positions(self) -> Ints:
        """For each row of the dataset, the periods since the earliest time; -1 where it has no place."""
        start = self.ticks[self.rows].min() if len(self.rows) else 0
        return np.where(self.series < 0, -1, (self.ticks - start) // self.period.length)

    @cached_property
    def gaps(self) -> int:
        """How often a series skips one period or more."""
        return int((_steps(self.ticks, self.series, self.rows) > self.period.length).sum())

    def earlier(self, periods: int) -> Ints:
        """For each row of the dataset, the row of its series that many periods before; -1 where none is."""
        found = np.full(len(self.series), -1)
        wanted = self.ticks[self.rows] - periods * self.period.length
        found[self.rows] = self.rows_at(self.series[self.rows], wanted)
        return found

    def rows_at(self, series: Ints, ticks: NDArray[np.int64]) -> Ints:
        """-1 where there is no such case."""
        if not len(self.rows):
            return np.full(len(ticks), -1)
        wanted = _keys(series, ticks)
        places = np.searchsorted(self._sorted_keys, wanted).clip(max=len(self.rows) - 1)
        return np.where(self._sorted_keys[places] == wanted, self.rows[places], -1)

    @cached_property
    def _sorted_keys(self) -> NDArray[np.int64]:
        return _keys(self.series[self.rows], self.ticks[self.rows])

    def with_new(
        self, new: Dataset, time: Column | None, panel: Column | None, periods: int
    ) -> tuple[Ints, Ints]:
        """For each new case, the row so many periods before it: among the new cases, and among these."""
        series = _series(panel) if panel else np.zeros(len(new), np.int32)
        old_series = series
        if panel and self.panel:
            firsts = self.rows[np.unique(self.series[self.rows], return_index=True)[1]]
            numbers = dict(zip(self.panel.texts(firsts), self.series[firsts].tolist(), strict=True))
            _, new_firsts, places = np.unique(series, return_index=True, return_inverse=True)
            old_series = np.array([numbers.get(text, -1) for text in panel.texts(new_firsts)], int)[places]
        if time is None and panel is None:
            return _timeline(new, None, None).earlier(periods), self.rows_at(
                series, new.cases - np.int64(periods)
            )
        if time is None:
            places = np.searchsorted(self.cases, new.cases).clip(max=len(self.cases) - 1)
            before = np.where(self.cases[places] == new.cases, self.earlier(periods)[places], -1)
            return _timeline(new, None, panel).earlier(periods), before
        ticks, gaps = ticks_of(time.values, self.period.tick), np.isnan(time.values)
        series, old_series = np.where(gaps, -1, series), np.where(gaps, -1, old_series)
        among_new = Timeline(time, panel, self.period, _in_order(series, ticks), series, ticks, new.cases)
        return among_new.earlier(periods), self.rows_at(old_series, ticks - periods * self.period.length)

    def times_after(self, row: int, count: int) -> Floats:
        """The values that the time would have in the periods after a row's."""
        ticks = int(self.ticks[row]) + self.period.length * np.arange(1, count + 1)
        if self.period.tick != "month":
            return ticks / TICKS_IN_A_UNIT[self.period.tick]
        assert self.time
        own = self.ticks[row : row + 1]
        last_days = _first_days(ticks + 1) - 1
        if self.time.values[row] == _first_days(own + 1)[0] - 1:
            return last_days
        days: Floats = np.minimum(_first_days(ticks) + self.time.values[row] - _first_days(own), last_days)
        return days


def timeline_of(dataset: Dataset) -> Timeline:
    """By the time and the panel that a prepared dataset names. Two cases at one time are refused."""
    time, panel = (dataset.column(name) if name else None for name in (dataset.time, dataset.panel))
    # Kept with the time, so that a step which changes another column does not sort the cases again.
    memo, key = (time or dataset).memo, (timeline_of, panel)
    if key not in memo:
        memo[key] = _timeline(dataset, time, panel)
    timeline: Timeline = memo[key]
    return timeline


def ticks_of(times: Floats, tick: Tick) -> NDArray[np.int64]:
    """A missing time gives 0."""
    times = np.nan_to_num(times)
    if tick == "month":
        return np.floor(times).astype(np.int64).view("M8[D]").astype("M8[M]").view(np.int64)
    return np.rint(times * TICKS_IN_A_UNIT[tick]).clip(-LATEST_TICK, LATEST_TICK).astype(np.int64)


def _timeline(dataset: Dataset, time: Column | None, panel: Column | None) -> Timeline:
    series = _series(panel) if panel else np.zeros(len(dataset), np.int32)
    if time and time.missing is not None:
        series = np.where(time.missing, -1, series)
    tick = _finest_tick(time) if time else "whole"
    ticks = ticks_of(time.values, tick) if time else dataset.cases.astype(np.int64)
    rows = _in_order(series, ticks)
    if not time:
        if panel:
            ticks = _places_in_series(dataset, series, rows)
        return Timeline(None, panel, Period(tick, 1), rows, series, ticks, dataset.cases)

    steps = _steps(ticks, series, rows)
    if not steps.all():
        first = np.diff(_keys(series[rows], ticks[rows])).argmin()
        raise _tie(dataset, time, panel, rows[first : first + 2])
    if tick == "second" and len(steps) and steps.min() >= SHORTEST_MONTH * 86_400:
        months = ticks_of(time.values, "month")
        if (month_steps := _steps(months, series, rows)).all():
            tick, ticks, steps = "month", months, month_steps
    period = Period(tick, int(np.gcd.reduce(steps)) or TICKS_IN_A_UNIT[tick])
    return Timeline(time, panel, period, rows, series, ticks, dataset.cases)


def _in_order(series: Ints, ticks: NDArray[np.int64]) -> Ints:
    rows = np.flatnonzero(series >= 0)
    return rows[np.argsort(_keys(series[rows], ticks[rows]), kind="stable")]


def _series(panel: Column) -> Ints:
    if panel.dictionary is not None:
        return panel.values
    return np.where(np.isnan(panel.values), -1, np.unique(panel.values, return_inverse=True)[1])


def _finest_tick(time: Column) -> Tick:
    if time.dictionary is not None:
        raise Problem(
            f"{time.name} holds neither dates nor numbers, so it cannot order the cases.",
            time.why_text or "Choose a column of dates, years or other whole numbers.",
        )
    if time.kind == "date":
        return "second"
    # A month written as 1949.083 is a twelfth, to three decimals.
    choices: dict[Tick, float] = {"whole": 0.0, "twelfth": 0.005, "thousandth": 1e-6}
    for tick, slack in choices.items():
        scaled = np.nan_to_num(time.values) * TICKS_IN_A_UNIT[tick]
        if np.abs(scaled - np.rint(scaled)).max() <= slack and np.abs(scaled).max() < LATEST_TICK:
            return tick
    raise Problem(
        f"The values of {time.name} have no period.", "Choose a column of dates, years or whole numbers."
    )


def _places_in_series(dataset: Dataset, series: Ints, rows: Ints) -> NDArray[np.int64]:
    """A held-out case may belong to any series, so one between two cases parts them."""
    absent_before = (dataset.cases - np.arange(len(dataset)))[rows]
    ticks = np.zeros(len(dataset), np.int64)
    ticks[rows] = np.arange(len(rows)) - np.searchsorted(series[rows], series[rows]) + absent_before
    return ticks


def _keys(series: Ints, ticks: NDArray[np.int64]) -> NDArray[np.int64]:
    return series.astype(np.int64) * (4 * LATEST_TICK) + ticks


def _steps(ticks: NDArray[np.int64], series: Ints, rows: Ints) -> NDArray[np.int64]:
    """Between neighbours in one series."""
    steps: NDArray[np.int64] = np.diff(ticks[rows])[np.diff(series[rows]) == 0]
    return steps


def _first_days(months: NDArray[np.int64]) -> Floats:
    return months.view("M8[M]").astype("M8[D]").view(np.int64).astype(np.float64)


def _tie(dataset: Dataset, time: Column, panel: Column | None, pair: Ints) -> Problem:
    first, second = dataset.cases[pair].tolist()
    shared = " and ".join(f"{own.name} {own.texts(pair[:1])[0]}" for own in (panel, time) if own)
    return Problem(
        f"Cases {first} and {second} both have {shared}, so neither comes first.",
        "Correct one of them, or choose a finer time."
        if panel
        else "If there are several series, say what separates them (--panel). Otherwise correct one case.",
    )
