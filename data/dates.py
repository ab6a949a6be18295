"""Dates as people write them, to days since 1970."""

import re

import numpy as np
import pyarrow as pa

from analysis.dataset import Floats
from data.notes import quoted
from data.numerals import Reading
from data.shapes import Shape, shapes_of

ASK_DATE_ORDER = "Choose the date order on the Data tab, or with --date-order."
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
MONTH = (
    "(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
YEAR = r"(?P<year>\d{4}|\d\d)"
TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d{1,9})?))? ?(?P<half>[ap]m)?"
    r"(?:Z|UTC|(?P<zone>[-+]\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
PATTERNS = [
    re.compile(day + TIME, re.IGNORECASE | re.ASCII)
    for day in (
        r"(?P<year>\d{4})(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<gap>[-/.])(?P<next>\d\d?)(?P=gap){YEAR}",
        rf"(?P<day>\d\d?)[- ]?{MONTH}[- ]?{YEAR}",
        rf"{MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})",
    )
]
SPREADSHEET_DAY_OF_1970 = 25_569
LAST_SPREADSHEET_DAY = 2_958_465


def date_match(text: str) -> re.Match[str] | None:
    return next((match for pattern in PATTERNS if (match := pattern.fullmatch(text))), None)


def read_dates(texts: pa.Array, chosen: str | None) -> Reading:
    found = [(shape, match) for shape in shapes_of(texts) if (match := date_match(shape.text))]
    either = any("first" in match.groupdict() for _, match in found)
    days = {}
    for order in [chosen] if chosen else ["dmy", "mdy"] if either else ["dmy"]:
        days[order] = np.full(len(texts), np.nan)
        for shape, match in found:
            days[order][shape.cells] = days_of(shape, match, order)
    best, *others = sorted(days, key=lambda order: np.isnan(days[order]).sum())
    reading = Reading(days[best])
    if either:
        reading.notes.append(f"dates were read with the {'day' if best == 'dmy' else 'month'} first.")
    if any(len(match["year"]) == 2 for _, match in found):
        reading.notes.append("two-digit years were read as 1969 to 2068.")
    for other in others:
        read, read_otherwise = ~np.isnan(days[best]), ~np.isnan(days[other])
        differ = read_otherwise & (days[best] != days[other])
        if differ.any() and (read.sum() == read_otherwise.sum() or (read_otherwise & ~read).any()):
            example = quoted(texts[int(differ.argmax())].as_py())
            reading.doubt = (
                f"In dates such as {example}, the day or the month could be first. {ASK_DATE_ORDER}"
            )
    return reading


def days_of(shape: Shape, match: re.Match[str], order: str) -> Floats:
    groups = match.groupdict()
    day_group, month_group = ("first", "next") if order == "dmy" else ("next", "first")
    year = shape.number(match, "year")
    if len(match["year"]) == 2:
        year += np.where(year < 69, 2000, 1900)
    day = shape.number(match, day_group if "first" in groups else "day")
    month = shape.number(match, month_group if "first" in groups else "month")
    if "name" in groups:
        month += MONTHS.index(match["name"][:3].lower()) + 1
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
    """Eight digits are year, month and day; anything smaller counts days as spreadsheets do."""
    packed = (numbers >= 1e7) & (numbers < 1e8)
    if packed.any():
        digits = np.where(packed, numbers, 0)
        days = calendar_days(digits // 10_000, digits // 100 % 100, digits % 100)
        return Reading(days, ["numbers were read as year, month and day."])
    counted = np.where((numbers >= 1) & (numbers <= LAST_SPREADSHEET_DAY), numbers, np.nan)
    return Reading(counted - SPREADSHEET_DAY_OF_1970, ["numbers were read as a spreadsheet’s day numbers."])
