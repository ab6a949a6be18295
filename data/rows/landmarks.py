"""Finds the rows that a user chose in one file again in the file that replaces it."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.dataset import Ints
from analysis.provenance import Answer, FileRow, Question
from data.notes import Notes, quoted
from data.options import Precedent, ReadOptions
from data.rows.cases import SHOWN_ROWS
from data.rows.grid import Grid
from data.text.files import Text
from data.values.kinds import cell_kind

ABOVE = ("title", "header", "description")  # The rows that are not in a grid.


def header_row_in(text: Text, precedent: Precedent, notes: Notes) -> int | None:
    """Of the rows that have most of the old names, the nearest to their old place."""
    old = next((row for row in precedent.provenance.rows if row.role == "header"), None)
    if not precedent.options.header_row or not old:
        return precedent.options.header_row
    names, best = {*old.cells} - {""}, (0.0, 0, 0)
    for row in text.rows():
        distance = abs(row.number - old.number)
        if best[0] == 1 and row.number > old.number and distance > -best[1]:
            break
        best = max(best, (len(names.intersection(row.cells)) / max(len(names), 1), -distance, row.number))
    share, _, number = best
    if share < 0.5:
        notes.add(f"No row has the names of the old header row, {old.number:,}, so one was found afresh.")
        return None
    if number != old.number:
        notes.add(f"The header row, which was {old.number:,}, is now {number:,}.")
    return number


@dataclass
class Landmarks:
    grid: Grid
    names: list[str]  # Of its columns.
    precedent: Precedent
    notes: Notes

    def __post_init__(self) -> None:
        self.old = {row.number: row for row in self.precedent.provenance.rows}
        self.row_numbers = self.grid.row_numbers

    def placed(self, options: ReadOptions) -> ReadOptions:
        """With the old file's chosen rows under their numbers in this one."""
        before = self.precedent.options
        keep, skip = self.moved(before.keep_rows, "made a case"), self.moved(before.skip_rows, "skipped")
        return replace(options, keep_rows=keep, skip_rows=skip, last_row=before.last_row and self.last_row())

    def moved(self, numbers: tuple[int, ...], done: str) -> tuple[int, ...]:
        found = []
        for old in (self.old[number] for number in numbers if number in self.old):
            if old.role in ABOVE:
                continue
            if (at := self.find(old)) is not None:
                found.append(int(self.row_numbers[at]))
            else:
                row = f"Row {old.number:,} of the old file" + (f", {quoted(old.text)}" if old.text else "")
                self.notes.add(f"{row}, which you {done}, was not found in this one.")
        return tuple(found)

    def last_row(self) -> int | None:
        """It cuts off the same rows, wherever they now are."""
        numbers, rows = self.row_numbers, [row for row in self.old.values() if row.role not in ABOVE]
        kept, cut = ([row for row in rows if (row.role == "cut") == own] for own in (False, True))
        places = {row.number: at for row in rows if (at := self.find(row)) is not None}
        last = places.get(kept[-1].number)
        lowest = max(places.get(row.number, 0) for row in kept if row.role == "case")
        if last == len(numbers) - 1 and not any(row.number in places for row in cut):
            return int(numbers[-1])
        if not cut:
            return None
        in_order = all(places.get(row.number, len(numbers)) > lowest for row in cut)
        for above, old in enumerate(cut[:SHOWN_ROWS]):
            if in_order and places.get(old.number, 0) > above:
                return int(numbers[places[old.number] - above - 1])
        if (
            in_order
            and last is not None
            and numbers[last] == kept[-1].number
            and numbers[-1] == max(self.old)
        ):
            return kept[-1].number
        lost = f"What the last row cut off, from row {cut[0].number:,} of the old file, was not found again."
        ends = [("The table ends there", numbers[-1]), ("It ends one row earlier", numbers[-2:][0])]
        answers = tuple(Answer(label, "last_row", str(number)) for label, number in ends)
        self.notes.ask(
            Question(f"{lost} This file ends with row {self.grid.shown(len(numbers) - 1)}.", answers)
        )
        return None

    def find(self, old: FileRow) -> int | None:
        """The row that is the same, or has the same words, or is in the same place with one cell changed."""
        places = {name: at for at, name in enumerate(self.names)}
        pairs = zip(self.precedent.names, old.cells, strict=False)
        cells = [(places[name], cell) for name, cell in pairs if name in places]
        if not any(cell for _, cell in cells):  # Only its place is known.
            same_length = self.row_numbers[-1] == max(self.old)
            return next(iter(self.grid.positions((old.number,)).tolist()), None) if same_length else None
        differences, words_differ = np.zeros(len(self.grid), np.int16), np.zeros(len(self.grid), bool)
        for at, cell in cells:
            differs = ~self.grid.holding(at, cell)
            differences += differs
            if cell_kind(cell) != "number":
                words_differ |= differs
        same = np.flatnonzero(differences == 0)
        corrected = np.flatnonzero(differences <= min(1, len(cells) - 1))
        # A level is no name: the row may be gone, and another with the same level be left.
        alike = np.flatnonzero(~words_differ if self.has_own_words(old) else [])
        for rows in (self.in_place(old, same), same, alike, self.in_place(old, corrected)):
            if len(rows) == 1:
                return int(rows[0])
        return None

    def has_own_words(self, old: FileRow) -> bool:
        def words(row: FileRow) -> list[str | None]:
            return [None if cell_kind(cell) == "number" else cell for cell in row.cells]

        return sum(words(row) == words(old) for row in self.old.values()) == 1

    def in_place(self, old: FileRow, rows: Ints) -> Ints:
        """The first of them that is as far from the top, or from the bottom, as it was."""
        numbers = self.row_numbers
        first = min(row.number for row in self.old.values() if row.role not in ABOVE)
        places = [old.number + numbers[0] - first, old.number + numbers[-1] - max(self.old)]
        found: Ints = rows[np.isin(numbers[rows], places)][:1]
        return found
