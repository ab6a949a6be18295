"""A table's rows as they stand in the file, and what each is taken for."""

from dataclasses import dataclass, field
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from propcache import cached_property

from analysis.dataset import Column, Floats, Ints, Mask, number_text
from analysis.provenance import Role
from data.notes import one_line, quoted
from data.rows.pattern import JUDGED_COLUMNS, Line
from data.values.missing import MISSING_MARKS
from data.values.numerals import PLAIN
from data.values.words import Cells

ROLES: tuple[Role, ...] = get_args(Role)


@dataclass
class Grid:
    """Empty rows are not in it. A cell is its column's word, or failing that its column's number."""

    row_numbers: Ints  # As a spreadsheet counts.
    width: int
    numbers: dict[int, Floats]
    words: dict[int, Cells]
    short_rows: Ints = field(default_factory=lambda: np.empty(0, int))

    def __post_init__(self) -> None:
        self.roles = np.zeros(len(self), np.int8)  # At first, all are cases.

    def __len__(self) -> int:
        return len(self.row_numbers)

    def role(self, row: int) -> Role:
        return ROLES[int(self.roles[row])]

    def mark(self, rows: int | slice | Ints | Mask, role: Role) -> None:
        self.roles[rows] = ROLES.index(role)

    def having(self, role: Role) -> Ints:
        return np.flatnonzero(self.roles == ROLES.index(role))

    def positions(self, row_numbers: tuple[int, ...]) -> Ints:
        return np.flatnonzero(np.isin(self.row_numbers, row_numbers)) if row_numbers else np.empty(0, int)

    def lines(self, rows: Ints, columns: list[int] | None = None) -> list[Line]:
        columns = [*range(min(self.width, JUDGED_COLUMNS))] if columns is None else columns
        cells = np.full((len(rows), len(columns)), "", object)
        for place, column in enumerate(columns):
            if column in self.numbers:
                values = self.numbers[column][rows].tolist()
                cells[:, place] = [number_text(value) if value == value else "" for value in values]
            if column in self.words:
                codes = self.words[column].codes[rows]
                cells[codes >= 0, place] = self.words[column].texts.take(codes[codes >= 0]).to_pylist()
        return list(cells.tolist())

    def shown(self, row: int) -> str:
        """To follow the word “row”."""
        return f"{self.row_numbers[row]:,}, {quoted(one_line(self.lines(np.array([row]))[0]))}"

    def holding(self, column: int, text: str) -> Mask:
        """The rows with this in the column; or with nothing, if it is blank."""
        found: Mask = np.full(len(self), not text)
        if column in self.numbers:
            values = self.numbers[column]
            found = values == float(text) if PLAIN.fullmatch(text) else found & np.isnan(values)
        if words := self.words.get(column):
            found = np.where(words.codes < 0, found, words.for_rows(words.among([text]), False))
        return found

    def has_entries(self, column: int, rows: Ints) -> bool:
        return (column in self.numbers or column in self.words) and not self.holding(column, "")[rows].all()

    @cached_property
    def labels(self) -> dict[int, Cells]:
        """The columns of words and dates, and the words among numbers, with no blanks."""
        labels = {}
        for column, cells in self.words.items():
            if column < JUDGED_COLUMNS and column not in self.numbers:
                labels[column] = cells.without(cells.among([""]))
            elif column < JUDGED_COLUMNS:
                worded = cells.matching(r"^\P{Nd}*\pL") & ~cells.among(MISSING_MARKS, any_case=True)
                labels |= {column: cells.without(~worded)} if worded.any() else {}
        return labels


def under_gaps(row_numbers: Ints) -> Mask:
    """Whether each row has another above it that is not among these. If most do, none counts."""
    gaps: Mask = np.append(False, row_numbers[1:] - row_numbers[:-1] > 1)[: len(row_numbers)]
    return gaps if 2 * np.count_nonzero(gaps) <= max(len(gaps), 4) else np.zeros_like(gaps)


def grid_of(columns: list[Column]) -> Grid:
    numbers, words = {}, {}
    for at, column in enumerate(columns):
        if column.kind == "number":
            numbers[at] = column.values
        elif column.kind == "date":
            seconds = pa.array((column.values * 86_400).round(), from_pandas=True).cast(pa.int64())
            written = pc.replace_substring(seconds.cast(pa.timestamp("s")).cast(pa.string()), " 00:00:00", "")
            words[at] = Cells.of(pa.chunked_array([written]))
        else:
            words[at] = Cells(column.dictionary, column.values)
    return Grid(np.arange(1, len(columns[0].values) + 1), len(columns), numbers, words)
