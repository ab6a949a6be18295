"""A table of formatted cells: built once, then shown on the page, in the terminal or in a report."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from propcache import cached_property

from analysis.wording.formats import DASH


@dataclass(frozen=True)
class Cell:
    text: str
    why: str = ""  # The reason for a dash, or a remark.
    tone: str = ""  # "muted", "strong" or "alert".


def figure_cell(text: str, why_undefined: str, tone: str = "") -> Cell:
    """The reason is given only if the figure is a dash."""
    return Cell(text, why_undefined if text == DASH else "", tone)


@dataclass(frozen=True)
class Heading:
    text: str
    explanation: str = ""
    numeric: bool = True


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Cell | str]]
    notes: Sequence[str] = ()

    @cached_property
    def cells(self) -> list[list[Cell]]:
        return [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in self.rows]


def table_notes(table: Table) -> list[str]:
    """On paper or in a terminal nothing can be hovered over, so the reasons for dashes join the notes."""
    reasons = dict.fromkeys(cell.why for row in table.cells for cell in row if cell.text == DASH and cell.why)
    unsaid = [why for why in reasons if not any(why in note for note in table.notes)]
    return [*table.notes, *(f"{DASH} {why}" for why in unsaid[:8])]


def continued(title: str) -> str:
    return f"{title}, continued" if title else "Continued"


def decimal_padding(texts: Sequence[str]) -> list[int]:
    """How many characters to leave after each number of a column, so that the decimal points line up."""
    tails = [len(text) - text.rindex(".") if "." in text else int(text.endswith("%")) for text in texts]
    longest = max(tails, default=0)
    return [longest - tail for tail in tails]


def plain_text(table: Table) -> str:
    columns, cells = [], table.cells
    for index, heading in enumerate(table.headings):
        texts = [printable(row[index].text) for row in cells]
        if heading.numeric:
            texts = [text + " " * pad for text, pad in zip(texts, decimal_padding(texts), strict=True)]
        title = printable(heading.text)
        width = max(map(_width, [title, *texts]))
        align = str.rjust if heading.numeric else str.ljust
        columns.append(
            [align(text, width + len(text) - _width(text)) for text in [title, "-" * width, *texts]]
        )
    lines = ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
    return "\n".join([printable(table.title), *lines, *map(printable, table.notes)])


def _width(text: str) -> int:
    """In a terminal, Chinese and Japanese characters take two places and combining accents none."""
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


def printable(text: str) -> str:
    """Control characters in a user's text must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
