"""Numbers as people write them, in a file or in a field: decimal commas, thousands marks and signs."""

import math
import re
from typing import NamedTuple

import numpy as np

from analysis.dataset import Column, Floats, date_days
from analysis.provenance import Decimal
from problems import Problem

SYMBOL = r"(?:[A-Z]{0,2}\$|[£¤¥€₹₩₽₺₪₫₱฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\.?|zł|Kč)"
NUMERAL = re.compile(
    rf"(?P<sign>[-+−–(])?(?:(?P<before>{SYMBOL})\s?(?P<inner>[-−–(])?)?"
    r"(?P<digits>[0-9](?:[0-9.,'’\s]*[0-9.])?|[.,][0-9]+)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf"(?:\s?(?P<after>{SYMBOL}|%|°[CF]?))?(?P<close>[-−)])?"
)
# Thousands come in threes, or in India in twos before the last three.
WRITTEN_WITH = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}]\d*)?"
    )
    for mark, other in [(".", ","), (",", ".")]
}
LONGEST = 400
FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－％", "0123456789.,-%")


class Numeral(NamedTuple):
    match: re.Match[str]
    marks: str  # The decimal marks under which it can be read: ".", "," or both.
    negative: bool
    symbol: str

    @property
    def ambiguous(self) -> bool:
        return len(self.marks) == 2 and any(mark in self.match["digits"] for mark in ".,")

    def places(self, mark: str) -> list[int]:
        """The positions of the characters that make up its size, with this decimal mark."""
        text = self.match.string
        kept = [at for at in range(*self.match.span("digits")) if text[at].isdigit() or text[at] == mark]
        return [*kept, *range(*self.match.span("exponent"))]

    def value(self, mark: str) -> float:
        size = float("".join(self.match.string[at] for at in self.places(mark)).replace(",", "."))
        return -size if self.negative else size


def numeral(text: str) -> Numeral | None:
    if len(text) > LONGEST or not (match := NUMERAL.fullmatch(text)):
        return None
    signs = "".join(match[group] or "" for group in ("sign", "inner", "close"))
    marks = "".join(mark for mark, pattern in WRITTEN_WITH.items() if pattern.fullmatch(match["digits"]))
    if not marks or signs not in ("", "+", "-", "−", "–", "()"):
        return None
    found = Numeral(match, marks, signs not in ("", "+"), match["before"] or match["after"] or "")
    if found.ambiguous and match["exponent"]:
        return found._replace(marks="," if "," in text else ".")
    return found._replace(marks=".") if found.ambiguous and match["before"] in ("$", "£") else found


def typed_number(
    text: str, subject: str, decimal: Decimal | None = None, values: Floats | None = None
) -> float:
    """What someone typed into a field or a flag for `subject`.

    4,500 and 2.500 are read as the page writes numbers, unless the data's `decimal` mark is the comma.
    5% is 0.05, except for a column whose `values` are percentages themselves.
    """
    text = text.strip().translate(FULL_WIDTH)
    written = numeral(text)
    if not written or not math.isfinite(value := written.value(written.marks[0])):
        raise Problem(f"{subject} needs a number, not “{text[:40]}”.", "Write it as 1250.5 or 1250,5.")
    # The page itself fills fields with numbers such as 2.125, but never with a last decimal of 0.
    if written.ambiguous and decimal == "," and ("," in text or written.match["digits"].endswith("0")):
        raise _either(text, subject, value, written.value(","))
    if written.symbol != "%" or not value:
        return value
    share = float(f"{value / 100:.15g}")
    if values is None:
        return share
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if low < -1 or high > 1:
        return value
    as_written, as_share = (max(low - reading, reading - high, 0) for reading in (value, share))
    if as_written == as_share:
        raise _either(text, subject, value, share)
    return share if as_share < as_written else value


def typed_in_column(text: str, column: Column, decimal: Decimal | None) -> float:
    """What someone typed as a value of a column of numbers, or of dates, which are in days."""
    if column.kind != "date":
        return typed_number(text, column.name, decimal, column.values)
    if (days := date_days(text)) is None:
        raise Problem(f"{column.name} needs a date, not “{text[:40]}”.", "Write it as 2020-01-31.")
    return days


def _either(text: str, subject: str, one: float, other: float) -> Problem:
    return Problem(f"For {subject}, “{text}” could mean two numbers.", f"Write {one:.12g} or {other:.12g}.")
