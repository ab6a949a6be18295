"""A column of numbers as people write them."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from analysis.dataset import Floats, Ints
from analysis.provenance import Answer, Decimal, Question
from analysis.wording.numerals import SYMBOL, Numeral, numeral
from analysis.wording.phrases import listed
from data.notes import quoted
from data.values.shapes import Shape, parsed, shapes_of

DECIMAL_ANSWERS = (
    Answer("1,234 is over a thousand", "decimal", "."),
    Answer("1,234 is just over one", "decimal", ","),
)
DECIMAL_COMMAS = "commas were read as decimal marks."
EXACT_BELOW = 2**53  # A float keeps every whole number up to here.

ACCOUNTING_ZERO = re.compile(rf"{SYMBOL}\s*-|-\s*{SYMBOL}")
BOUND = re.compile(r"([<>]=?|[≤≥]) ?-?[.,]?[0-9]")
PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
PLAIN_WITH_COMMA = re.compile(PLAIN.pattern.replace(r"\.", ","))
ELAPSED = re.compile(
    r"(?P<sign>-)?(?:(?P<days>\d+) days?,? )?(?P<lead>\d+):(?P<next>\d\d(?:\.\d+)?)"
    r"(?::(?P<last>\d\d(?:\.\d+)?))?",
    re.ASCII,
)
NINES = str.maketrans("12345678", "9" * 8)


def decimal_mark(cells: Iterable[str]) -> Decimal | None:
    """The one decimal mark that some cells prove, if they agree."""
    shapes = set("\0".join(cells).translate(NINES).split("\0"))
    proven = {found.marks for found in map(numeral, shapes) if found} - {".,"}
    return "." if proven == {"."} else "," if proven == {","} else None


@dataclass
class Reading:
    """The values of some distinct cells, NaN where one could not be read."""

    values: Floats
    notes: list[str] = field(default_factory=list)
    doubt: Question | None = None  # Why they cannot be trusted. With no answers, only the file can mend it.
    unit: str = ""
    ways: Ints | None = None  # Where they mix units, a code for each one's; 0 for one that suits any.

    def keep_usual_unit(self, counts: Ints) -> None:
        """If most cases that show a unit have the same, the others become unreadable."""
        if self.ways is not None:
            cases = np.bincount(self.ways, counts)[1:]
            if 2 * cases.max() > cases.sum():
                self.values[(self.ways > 0) & (self.ways != cases.argmax() + 1)] = np.nan
                self.notes, self.doubt = ["only the entries in its commonest unit were read."], None


def read_numbers(
    texts: pa.Array, chosen: str | None, elsewhere: str | None, doubt_points: bool = False
) -> Reading:
    """Cells such as 1,234 follow the `chosen` decimal mark, or the column's, or that used `elsewhere`."""
    shapes = list(shapes_of(texts))
    found = [(shape, written) for shape in shapes if (written := numeral(shape.text))]
    times = [(shape, match) for shape in shapes if (match := ELAPSED.fullmatch(shape.text))]
    if sum(len(shape.cells) for shape, _ in times) > sum(len(shape.cells) for shape, _ in found):
        return read_elapsed(times, len(texts))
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
        if written.ambiguous and not decimal and (divided or doubt_points or "," in shape.text):
            example = quoted(texts[int(shape.cells[0])].as_py())
            sign = "comma" if "," in shape.text else "point"
            text = f"The {sign} in {example} could mark decimals or thousands."
            reading.doubt = Question(text, DECIMAL_ANSWERS)
    reading.values[np.isinf(reading.values)] = np.nan
    symbols = ["", *sorted({written.symbol for _, written in found} - {""})]
    ways = np.zeros(len(texts), np.int8)
    for shape, written in found:
        ways[shape.cells] = symbols.index(written.symbol)
    fractions = (ways == 0) & (np.abs(reading.values) > 0) & (np.abs(reading.values) < 1)
    if len(symbols) > 2:
        text = f"Its numbers are in different units ({listed(symbols[1:])}). Convert them to one."
        reading.doubt, reading.ways = Question(text, ()), ways
    elif symbols[-1] == "%" and fractions.any():
        text = "It mixes percentages with what may be fractions. Write them all one way."
        reading.doubt, reading.ways = Question(text, ()), np.where(fractions, 2, ways)
    reading.notes = sorted(set(reading.notes))
    return reading


def values_of(shape: Shape, written: Numeral, mark: str) -> Floats:
    characters = shape.pick(written.places(mark))
    characters[characters == ord(",")] = ord(".")
    return -parsed(characters) if written.negative else parsed(characters)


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


def read_elapsed(times: list[tuple[Shape, re.Match[str]]], size: int) -> Reading:
    """In the unit before the first colon, which is hours if there are two."""
    values, short = np.full(size, np.nan), np.zeros(size, bool)
    for shape, match in times:
        days, lead, middle, last = (shape.number(match, part) for part in ("days", "lead", "next", "last"))
        length = np.where(
            (middle < 60) & (last < 60), 24 * days + lead + (60 * middle + last) / 3_600, np.nan
        )
        values[shape.cells], short[shape.cells] = -length if match["sign"] else length, not match["last"]
    reading = Reading(values, ["times were read as numbers, so 2:30 is 2.5."], unit="hours")
    if all(not match["last"] for _, match in times):
        reading.unit = "hours if written h:mm, minutes if m:ss"
    elif short.any():
        # Race times lose their hour when it is 0, so that 59:30 stands beside 1:02:03.
        if np.fmin.reduce(values[short]) <= np.fmax.reduce(values[~short]) or (values[short] >= 60).any():
            text = "It mixes times such as 2:30 and 2:30:00. Write them all one way."
            reading.doubt = Question(text, ())
        values[short] /= 60
        reading.notes = ["times were read as hours, and those such as 59:30 as minutes and seconds."]
    return reading
