"""Numbers as people write them: decimal commas, thousands marks, currency and percent signs."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from analysis.dataset import Floats
from analysis.wording.phrases import listed
from data.notes import quoted
from data.shapes import Shape, parsed, shapes_of

ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV"}
MISSING_MARKS = {
    *["", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "missing", "\\n", "."],
    *["..", "...", "…", "*", "?", "-", "--", "–", "—", *map(str.lower, ERRORS)],
    *(f".{letter}" for letter in ascii_lowercase),  # Stata and SAS
}
ASK_DECIMAL = "Choose the decimal mark on the Data tab, or with --decimal."

SYMBOL = r"(?:[A-Z]{0,2}\$|[£¤¥€₹₩₽₺₪₫₱฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|kr\.?|zł|Kč)"
NUMERAL = re.compile(
    rf"(?P<sign>[-+−–(])?(?:(?P<before>{SYMBOL})\s?(?P<inner>[-−–(])?)?"
    r"(?P<digits>[0-9](?:[0-9.,'’\s]*[0-9.])?|[.,][0-9]+)(?P<exponent>[eE][-+]?[0-9]+)?"
    rf"(?:\s?(?P<after>{SYMBOL}|%))?(?P<close>[-−)])?"
)
ACCOUNTING_ZERO = re.compile(rf"{SYMBOL}\s*-|-\s*{SYMBOL}")
BOUND = re.compile(r"([<>]=?|[≤≥]) ?-?[.,]?[0-9]")
PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
PLAIN_WITH_COMMA = re.compile(PLAIN.pattern.replace(r"\.", ","))
# Thousands come in threes, or in India in twos before the last three.
WRITTEN_WITH = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}'’\s]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}]\d*)?"
    )
    for mark, other in [(".", ","), (",", ".")]
}
LONGEST = 400
NINES = str.maketrans("12345678", "9" * 8)


class Numeral(NamedTuple):
    match: re.Match[str]
    marks: str  # The decimal marks under which it can be read: ".", "," or both.
    negative: bool
    symbol: str

    @property
    def ambiguous(self) -> bool:
        return len(self.marks) == 2 and any(mark in self.match["digits"] for mark in ".,")


def is_missing_mark(text: str) -> bool:
    return text.lower() in MISSING_MARKS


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


def are_long_codes(cells: Collection[str]) -> bool:
    """Whole numbers with more digits than a float keeps, which would make different ones equal."""
    if not all(map(str.isdecimal, cells)):
        return False
    return any(15 < len(cell) < 100 and f"{float(cell):.0f}" != cell.lstrip("0") for cell in cells)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The one decimal mark that some cells prove, if they agree."""
    shapes = set("\0".join(cells).translate(NINES).split("\0"))
    proven = {found.marks for found in map(numeral, shapes) if found} - {".,"}
    return proven.pop() if len(proven) == 1 else None


@dataclass
class Reading:
    """The values of some distinct cells, NaN where one could not be read."""

    values: Floats
    notes: list[str] = field(default_factory=list)
    doubt: str = ""  # Why the values cannot be trusted, and the fix.


def read_numbers(texts: pa.Array, chosen: str | None, elsewhere: str | None) -> Reading:
    """Cells such as 1,234 follow the `chosen` decimal mark, or the column's, or that used `elsewhere`."""
    shapes = list(shapes_of(texts))
    found = [(shape, written) for shape in shapes if (written := numeral(shape.text))]
    proven: Counter[str] = Counter()
    for shape, written in found:
        if len(written.marks) == 1:
            proven[written.marks] += len(shape.cells)
    divided = 10 * min(proven["."], proven[","]) > proven.total()
    decimal = chosen or (None if divided else max(proven, key=proven.__getitem__, default=elsewhere))
    reading = Reading(np.full(len(texts), np.nan))
    for shape in shapes:
        if ACCOUNTING_ZERO.fullmatch(shape.text):
            reading.values[shape.cells] = 0
            reading.notes.append("a dash with a currency sign was read as 0, as spreadsheets mean it.")
    for shape, written in found:
        mark = written.marks if len(written.marks) == 1 else decimal or "."
        reading.values[shape.cells] = values_of(shape, written, mark)
        reading.notes += conversions(written, mark)
        if written.ambiguous and not decimal and (divided or "," in shape.text):
            example = quoted(texts[int(shape.cells[0])].as_py())
            sign = "comma" if "," in shape.text else "point"
            reading.doubt = f"The {sign} in {example} could mark decimals or thousands. {ASK_DECIMAL}"
    reading.values[np.isinf(reading.values)] = np.nan
    symbols = sorted({written.symbol for _, written in found} - {""})
    bare = (np.abs(reading.values[shape.cells]) for shape, written in found if not written.symbol)
    if len(symbols) > 1:
        reading.doubt = f"Its numbers are in different units ({listed(symbols)}). Convert them to one."
    elif symbols == ["%"] and any(((sizes > 0) & (sizes < 1)).any() for sizes in bare):
        reading.doubt = "It mixes percentages with what may be fractions. Write them all one way."
    reading.notes = sorted(set(reading.notes))
    return reading


def values_of(shape: Shape, written: Numeral, mark: str) -> Floats:
    match = written.match
    kept = [at for at in range(*match.span("digits")) if shape.text[at] in "09" + mark]
    characters = shape.pick([*kept, *range(*match.span("exponent"))])
    characters[characters == ord(",")] = ord(".")
    return -parsed(characters) if written.negative else parsed(characters)


DECIMAL_COMMAS = "commas were read as decimal marks."


def conversions(written: Numeral, mark: str) -> list[str]:
    digits = written.match["digits"]
    done = {
        DECIMAL_COMMAS: mark == "," and "," in digits,
        "thousands marks were removed.": bool(set(digits) - set("09" + mark)),
        "percent signs were removed, so 5% is 5.": written.symbol == "%",
        f"the sign {written.symbol} was removed.": written.symbol not in ("", "%"),
        "numbers in brackets were read as negative.": written.match["close"] == ")",
    }
    return [note for note, happened in done.items() if happened]
