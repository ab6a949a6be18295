"""How a table is fitted to the width of a printed page without ever breaking a number."""

import math
import unicodedata
from dataclasses import dataclass, replace

from reports.documents.document import PAGE_INCHES
from reports.table import Table, continued, decimal_padding

CELL_MARGIN_INCHES = 0.055  # On each side.
LONGEST_WORD_INCHES = 2.0  # A longer name may break anywhere.
# The size of type in points, and whether decimal points line up; each is tried before the next.
SETTINGS = ((9, True), (8, True), (8, False), (7.5, False))
DIGIT_EMS = 0.56
# Arial's widths in ems, where they are not near a digit's.
EMS = {
    **dict.fromkeys(" .,:;[]Iijl/'", 0.28),
    **dict.fromkeys("()-²ftr", 0.34),
    **dict.fromkeys("%mwMW", 0.9),
    **dict.fromkeys("★◆⇅→", 1.0),
}


@dataclass(frozen=True)
class Layout:
    table: Table
    points: float
    aligned: bool
    widths: list[float]  # In inches.

    def texts(self, column: int) -> list[str]:
        """Its cells as they are printed."""
        cells = [row[column] for row in self.table.cells]
        texts = [f"◆ {cell.text}" if cell.tone == "flagged" else cell.text for cell in cells]
        if self.aligned and self.table.headings[column].numeric:
            return [
                text + "\N{FIGURE SPACE}" * pad
                for text, pad in zip(texts, decimal_padding(texts), strict=True)
            ]
        return texts


def layouts(table: Table) -> list[Layout]:
    """One, unless even small type is too wide: then the columns are shared out, each part with the first."""
    for points, aligned in SETTINGS:
        layout = Layout(table, points, aligned, [])
        least, most = zip(*(_needs(layout, column) for column in range(len(table.headings))), strict=True)
        if sum(least) <= PAGE_INCHES:
            break
    if sum(least) > PAGE_INCHES and len(least) > 3:
        middle = 1 + 2 * math.ceil((len(least) - 1) / 4)  # An estimate stays beside its standard error.
        first, second = _part(table, range(1, middle)), _part(table, range(middle, len(least)))
        return [
            *layouts(replace(first, notes=())),
            *layouts(replace(second, title=continued(table.title))),
        ]
    # What is left goes first to the columns that would otherwise wrap.
    share = min(max(PAGE_INCHES - sum(least), 0) / (sum(most) - sum(least) or 1), 1)
    widths = [low + share * (high - low) for low, high in zip(least, most, strict=True)]
    return [replace(layout, widths=[width * PAGE_INCHES / sum(widths) for width in widths])]


def _part(table: Table, columns: range) -> Table:
    rows = [[row[0], *row[columns.start : columns.stop]] for row in table.cells]
    rows = [row for row in rows if any(cell.text for cell in row[1:])]
    return replace(table, headings=[table.headings[place] for place in (0, *columns)], rows=rows)


def _needs(layout: Layout, column: int) -> tuple[float, float]:
    """The least width that breaks no number or word, and the width at which nothing wraps."""
    heading = layout.table.headings[column]
    texts = layout.texts(column)

    def inches(text: str) -> float:
        # With a little to spare for bold type.
        return 2 * CELL_MARGIN_INCHES + 0.02 + 1.04 * ems_of(text) * layout.points / 72

    short = [heading.text] if len(heading.text) <= 9 else heading.text.split()
    most = max(map(inches, [*short, *texts]), default=0.0)
    if heading.numeric:
        return most, most
    words = [*short, *(word for text in texts for word in ([text] if len(text) <= 12 else text.split(" ")))]
    # Words are not squeezed into a sliver, and take no more than their share of a page.
    least = max(min(max(map(inches, words), default=0.0), LONGEST_WORD_INCHES), min(most, 1.2))
    return least, min(most, 5.0)


def ems_of(text: str) -> float:
    return sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in EMS:
        return EMS[character]
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return 0.75 if character.isupper() else DIGIT_EMS if character.isdigit() else 0.59
