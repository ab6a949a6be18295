"""Functions of the calendar, and of earlier cases."""

from collections.abc import Callable

import numpy as np

from analysis.dataset import Column, Floats, Ints
from analysis.grammar.operands import PAIR, Function, Learnt, Operand, category, column_of, numbers_of
from analysis.grammar.spelling import Spelling
from analysis.timeline import ticks_of
from problems import Problem

SEASONS = {
    "quarter": ["Q1", "Q2", "Q3", "Q4"],
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    "weekday": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
}
DAYS_IN = {"year": 365.25, "quarter": 91.3125, "month": 30.4375, "week": 7.0, "day": 1.0, "hour": 1 / 24}
CALENDAR = Spelling(
    'calendar <- function(days) as.POSIXlt(as.Date(floor(days), origin = "1970-01-01"))',
    'def calendar(days):\n    return pd.to_datetime(np.floor(days.astype(float)), unit="D").dt',
)
LAGGED = Spelling(
    "lagged <- function(values, periods = 1)\n"
    "  values[match(paste(data$.series, data$.period - periods), paste(data$.series, data$.period),\n"
    "               incomparables = paste(data$.series, NA))]",
    "def lagged(values, periods=1):\n"
    '    placed = values.set_axis([data[".series"], data[".period"]])[data[".period"].notna().to_numpy()]\n'
    '    wanted = pd.MultiIndex.from_arrays([data[".series"], data[".period"] - periods])\n'
    "    return placed.reindex(wanted).set_axis(data.index)",
)


def _dates(operand: Operand) -> Floats:
    column = column_of(operand)
    if column.kind != "date":
        raise Problem(
            f"{column.name} does not hold dates.",
            column.why_text or "Choose a column of dates. For a number such as a month's, use factor().",
        )
    days: Floats = numbers_of(column)
    return days


def _year(operand: Operand) -> Floats:
    days = _dates(operand)
    return np.where(np.isnan(days), np.nan, 1970 + ticks_of(days, "month") // 12)


def _season(name: str, place: Callable[[Floats], Ints], r: str, python: str) -> Function:
    """The spellings give the place from 0, out of the calendar."""

    def compute(operand: Operand) -> Column:
        days = _dates(operand)
        return category(name, np.where(np.isnan(days), -1, place(days)), SEASONS[name])

    listed = ", ".join(f'"{level}"' for level in SEASONS[name])
    spelling = Spelling(
        f"c({listed})[{r} + 1]", f'({python}).map(dict(enumerate([{listed}]))).astype("string[python]")'
    )
    return Function(compute, spelling, f"{name}(d)", definition=CALENDAR)


def _start_and_unit(operand: Operand, unit: Operand) -> Learnt:
    if not (isinstance(unit, str) and unit in DAYS_IN):
        raise Problem("trend() needs a unit of time, in quotes.", f"Choose from {', '.join(DAYS_IN)}.")
    return np.fmin.reduce(_dates(operand)), DAYS_IN[unit]


DATES = {
    "year": Function(
        _year,
        Spelling("calendar({0})$year + 1900", 'calendar({0}).year.astype("Float64")'),
        "year(d)",
        definition=CALENDAR,
    ),
    "quarter": _season(
        "quarter",
        lambda days: ticks_of(days, "month") % 12 // 3,
        "calendar({0})$mon %/% 3",
        "calendar({0}).quarter - 1",
    ),
    "month": _season(
        "month", lambda days: ticks_of(days, "month") % 12, "calendar({0})$mon", "calendar({0}).month - 1"
    ),
    "weekday": _season(
        "weekday",
        lambda days: (ticks_of(np.floor(days), "whole") + 3) % 7,  # 1970 began on a Thursday.
        "(calendar({0})$wday + 6) %% 7",
        "calendar({0}).day_of_week",
    ),
    "trend": Function(
        lambda operand, _, start, unit: (_dates(operand) - start) / unit,
        Spelling("({0} - {2}) / {3}", "({0} - {2}) / {3}"),
        'trend(d, "year")',
        PAIR,
        learn=_start_and_unit,
    ),
    "lag": Function(
        lambda earlier: earlier,
        Spelling("lagged({0}, {1})", "lagged({0}, {1})"),
        "lag(x, 1)",
        range(1, 3),
        definition=LAGGED,
        keyword="k",
        looks_back=True,
        same_case=False,
    ),
    "diff": Function(
        lambda own, earlier: numbers_of(own) - numbers_of(earlier),
        Spelling("{0} - lagged({0}, {1})", "{0} - lagged({0}, {1})"),
        "diff(x)",
        range(1, 3),
        definition=LAGGED,
        keyword="lag",
        looks_back=True,
    ),
}
