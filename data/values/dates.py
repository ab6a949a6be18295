"""Dates as people write them, to days since 1970."""

import re
from datetime import date

import numpy as np
import pyarrow as pa

from analysis.dataset import Floats
from analysis.provenance import Answer, DateOrder, Question
from data.notes import quoted
from data.values.numerals import Reading
from data.values.shapes import Shape, shapes_of

ORDER_ANSWERS = (
    Answer("01/02 is 1 February", "date_order", "dmy"),
    Answer("01/02 is January 2", "date_order", "mdy"),
)
# In English, German, French, Spanish, Portuguese, Italian and Dutch.
MONTH_NAMES = """
jan january januar janv janvier ene enero janeiro gen gennaio januari
feb february februar févr février febrero fev fevereiro febbraio februari
mar march mär mrz märz mars marzo março mrt maart
apr april avr avril abr abril aprile
may mai mayo maio mag maggio mei
jun june juni juin junio junho giu giugno
jul july juli juil juillet julio julho lug luglio
aug august août ago agosto augustus
sep sept september septembre septiembre set setembro settembre
oct october okt oktober octobre octubre out outubro ott ottobre
nov november novembre noviembre novembro
dec december dez dezember déc décembre dic diciembre dezembro dicembre
"""
MONTHS = {name: month for month, names in enumerate(MONTH_NAMES.splitlines()) for name in names.split()}
MONTH = rf"(?P<name>{'|'.join(MONTHS)})\.?"
YEAR, FULL_YEAR = "(?P<year>[0-9]{4}|[0-9]{2})", "(?P<year>[0-9]{4})"
QUARTER = "(?:Q|Qtr ?|Quarter |T)(?P<quarter>[0-9])"
TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d{1,9})?))? ?(?P<half>[ap]m)?"
    r"(?:Z|UTC|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
DAYS = (
    rf"{FULL_YEAR}(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
    rf"(?P<first>\d\d?)(?P<gap>[-/.])(?P<next>\d\d?)(?P=gap){YEAR}",
    rf"(?P<day>\d\d?)\.?[- ]?{MONTH}[- ]?{YEAR}",
    rf"{MONTH} (?P<day>\d\d?),? {FULL_YEAR}",
    rf"{FULL_YEAR}年(?P<month>\d\d?)月(?P<day>\d\d?)日",
)
PERIODS = (
    rf"{FULL_YEAR}(?:[-/年]|[- ]?M)(?P<month>\d\d?)月?",
    rf"(?P<month>\d\d?)[-/]{FULL_YEAR}",
    rf"{MONTH},?[-/ ]?['’]?{YEAR}",
    rf"{FULL_YEAR}[-/ ]?{MONTH}",
    rf"{FULL_YEAR}[-/ :._]?{QUARTER}",
    rf"{QUARTER}[-/ ]?{FULL_YEAR}",
    r"Q(?P<quarter>\d)(?:[- ]| ?['’])(?P<year>\d\d)",
    rf"(?P<quarter>\d)Q[- ]?{YEAR}",
)
PATTERNS = [
    re.compile(pattern.replace(r"\d", "[0-9]"), re.IGNORECASE)
    for pattern in (*(day + TIME for day in DAYS), *PERIODS)
]
USUAL_FIRST_YEAR = 1969  # As POSIX, R and Python read two digits.
SPREADSHEET_DAY_OF_1970 = 25_569
LAST_SPREADSHEET_DAY = 2_958_465


def date_match(text: str) -> re.Match[str] | None:
    return next((match for pattern in PATTERNS if (match := pattern.fullmatch(text))), None)


def only_look_like_periods(sample: list[str]) -> bool:
    """The seasons 2010-11 and 2011-12, the codes 1234-56 or Q1-10, and the days Mar-01, Mar-02."""
    matches = [match for match in map(date_match, dict.fromkeys(sample)) if match]
    parts = [match.groupdict() for match in matches]
    if not parts or any("hour" in part for part in parts):
        return False
    years = np.array([int(part["year"]) for part in parts])
    periods = np.array([month_of(part) for part in parts])
    real = (periods >= 1) & (periods <= 12) & ((years < 100) | ((years > 1500) & (years < 2300)))
    if real.mean() < 0.8 or (periods == (years + 1) % 100).all():
        return True
    # A series goes through a year's months, not through a month's years.
    return bool((years <= 31).all() and 2 * np.count_nonzero(np.diff(periods)) < len(parts) - 1)


def month_of(part: dict[str, str]) -> int:
    if "name" in part:
        return MONTHS.get(part["name"].lower(), 0)
    return int(part["month"]) if "month" in part else 3 * int(part["quarter"]) - 2


def read_dates(
    texts: pa.Array, chosen: DateOrder | None, first_year: int | None
) -> tuple[Reading, DateOrder | None]:
    """Also gives the order of day and month, where the dates have one and it is certain."""
    found = [(shape, match) for shape in shapes_of(texts) if (match := date_match(shape.text))]
    reading = Reading(np.empty(0))
    if short := [shape.number(match, "year") for shape, match in found if len(match["year"]) == 2]:
        if not first_year:
            first_year, reading.doubt = choose_century(np.concatenate(short))
        reading.notes.append(f"two-digit years were read as {first_year} to {first_year + 99}.")
    if any("hour" not in match.groupdict() for _, match in found):
        reading.notes.append("a month or a quarter was read as its first day.")
    either = any("first" in match.groupdict() for _, match in found)
    orders: list[DateOrder] = ["dmy", "mdy"] if either and not chosen else [chosen or "dmy"]
    days = {order: np.full(len(texts), np.nan) for order in orders}
    for order in orders:
        for shape, match in found:
            days[order][shape.cells] = days_of(shape, match, order, first_year or USUAL_FIRST_YEAR)
    best, *others = sorted(orders, key=lambda order: np.isnan(days[order]).sum())
    reading.values = days[best]
    if not either:
        return reading, None
    reading.notes.append(f"dates were read with the {'day' if best == 'dmy' else 'month'} first.")
    for other in others:
        read, read_otherwise = ~np.isnan(days[best]), ~np.isnan(days[other])
        if read.sum() == read_otherwise.sum() or (read_otherwise & ~read).any():
            if (differ := read_otherwise & (days[best] != days[other])).any():
                example = quoted(texts[int(differ.argmax())].as_py())
                text = f"In dates such as {example}, the day or the month could be first."
                reading.doubt = Question(text, ORDER_ANSWERS)
            return reading, None
    return reading, best


def choose_century(years: Floats) -> tuple[int, Question | None]:
    """The usual rule puts 52 in the future. Whichever reading keeps the years closer together is meant."""
    recent = date.today().year - 99
    usual, past = (full_years(years, first) for first in (USUAL_FIRST_YEAR, recent))
    if (usual == past).all() or 2 * np.ptp(usual) < np.ptp(past):
        return USUAL_FIRST_YEAR, None
    if np.ptp(past) + 5 <= np.ptp(usual):
        return recent, None
    year = int(usual.max())
    answers = (
        Answer("None is in the future", "first_year", str(recent)),
        Answer("Some are in the future", "first_year", str(USUAL_FIRST_YEAR)),
    )
    return recent, Question(f"The year {year % 100} could be {year - 100} or {year}.", answers)


def full_years(years: Floats, first_year: int) -> Floats:
    return first_year + (years - first_year) % 100


def days_of(shape: Shape, match: re.Match[str], order: DateOrder, first_year: int) -> Floats:
    groups = match.groupdict()
    day_group, month_group = ("first", "next") if order == "dmy" else ("next", "first")
    year = shape.number(match, "year")
    if len(match["year"]) == 2:
        year = full_years(year, first_year)
    month = shape.number(match, month_group if "first" in groups else "month")
    if "name" in groups:
        month += month_of(groups)
    elif "quarter" in groups:
        month = 3 * shape.number(match, "quarter") - 2
    if "hour" not in groups:
        return calendar_days(year, month, np.ones(len(year)))
    day = shape.number(match, day_group if "first" in groups else "day")
    hour, minute, second = (shape.number(match, part) for part in ("hour", "minute", "second"))
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "pm" else 0)
    zone = shape.number(match, "zone")
    ahead = 60 * zone + np.copysign(shape.number(match, "zone_minute"), zone)
    time = (3_600 * hour + 60 * (minute - ahead) + second) / 86_400
    return calendar_days(year, month, day) + np.where((hour < 24) & (minute < 60), time, np.nan)


def calendar_days(year: Floats, month: Floats, day: Floats) -> Floats:
    """NaN where the calendar has no such day."""
    months = ((year - 1970) * 12 + month - 1).astype(np.int64)
    start, end = ((months + n).astype("datetime64[M]").astype("datetime64[D]").astype(float) for n in (0, 1))
    real = (year >= 1) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= end - start)
    return np.where(real, start + day - 1, np.nan)


def dates_from_numbers(numbers: Floats) -> Reading:
    """Years, or 202401, or 20240131; anything else counts days as spreadsheets do."""
    ones = np.ones(len(numbers))
    if ((numbers >= 1500) & (numbers <= 2300) & (numbers % 1 == 0)).all():
        return Reading(calendar_days(numbers, ones, ones), ["numbers were read as years."])
    if ((numbers >= 150_000) & (numbers <= 230_000)).all():
        days = calendar_days(numbers // 100, numbers % 100, ones)
        return Reading(days, ["numbers were read as year and month."])
    if (packed := (numbers >= 1e7) & (numbers < 1e8)).any():
        digits = np.where(packed, numbers, 0)
        days = calendar_days(digits // 10_000, digits // 100 % 100, digits % 100)
        return Reading(days, ["numbers were read as year, month and day."])
    counted = np.where((numbers >= 1) & (numbers <= LAST_SPREADSHEET_DAY), numbers, np.nan)
    return Reading(counted - SPREADSHEET_DAY_OF_1970, ["numbers were read as a spreadsheet’s day numbers."])
