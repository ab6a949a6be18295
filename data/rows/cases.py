"""Which rows of a table are cases: the reader's verdicts, the user's, and an account of them."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import pyarrow as pa

from analysis.dataset import Floats, Ints, Mask
from analysis.provenance import Answer, FileRow, Question, Role
from analysis.wording.phrases import counted
from data.limits import no_cases
from data.notes import Notes, one_line, quoted
from data.options import ReadOptions
from data.rows.grid import Grid
from data.rows.pattern import JUDGED_COLUMNS
from data.rows.totals import Totals
from data.values.words import Cells

ROLES: tuple[Role, ...] = get_args(Role)
SHOWN_ROWS = 3  # From each end of each kind of row.
SHOWN_CHARACTERS = 100
MAX_QUESTIONS = 3
SKIPPED: dict[Role, str] = {
    "repeat": "where the column names or titles are repeated",
    "note": "of headings or notes",
    "total": "of totals or other summaries",
    "table": "of another table further down",
    "skipped": "as you chose",
}


class Roles:
    """Of each row of a grid."""

    def __init__(self, size: int) -> None:
        self.codes = np.zeros(size, np.int8)

    def __getitem__(self, row: int) -> Role:
        return ROLES[int(self.codes[row])]

    def mark(self, rows: int | slice | Ints, role: Role) -> None:
        self.codes[rows] = ROLES.index(role)

    def having(self, role: Role) -> Ints:
        return np.flatnonzero(self.codes == ROLES.index(role))

    def count(self, role: Role) -> int:
        return int(np.count_nonzero(self.codes == ROLES.index(role)))


def row_question(text: str, number: int, kept: bool) -> Question:
    answers = (
        Answer("It is a case", "keep_rows", str(number), assumed=kept),
        Answer("It is not a case", "skip_rows", str(number), assumed=not kept),
    )
    return Question(text, answers)


def selection(rows: Ints) -> Ints | slice:
    """A slice where that will do, since it copies nothing."""
    return slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] + 1 == len(rows) else rows


@dataclass
class CaseChooser:
    grid: Grid
    options: ReadOptions
    notes: Notes

    def __post_init__(self) -> None:
        self.roles, self.questioned = Roles(len(self.grid)), list[int]()
        if self.options.last_row:
            self.roles.mark(np.flatnonzero(self.grid.row_numbers > self.options.last_row), "cut")

    def choose(self, values: dict[int, Floats], above: list[int]) -> Ints:
        """`values` has the columns of numbers, and `above` the numbers of the rows down to the header."""
        options, roles = self.options, self.roles
        if not options.totals:
            self.mark_totals(values)
        if options.last_row:  # It is a case, and so are those between it and the others.
            end = len(self.grid) - roles.count("cut")
            roles.mark(slice(roles.having("case").max(initial=0), end), "case")
        for row in self.grid.positions(options.keep_rows).tolist():
            if roles[row] != "case":
                self.notes.add(f"{self.shown(row, 'Row')}, is a case as you chose.")
            roles.mark(row, "case")
        roles.mark(self.grid.positions(options.skip_rows), "skipped")
        chosen = (*options.keep_rows, *options.skip_rows)
        for number in sorted(
            {*chosen} - {*self.grid.row_numbers[self.grid.positions(chosen)].tolist(), *above}
        ):
            self.notes.add(
                f"Row {number:,}, which you chose to keep or to skip, is empty or outside the table."
            )
        if not roles.count("case"):
            raise no_cases()
        for role, what in SKIPPED.items():
            if len(rows := roles.having(role)):
                self.notes.add(f"Skipped {counted(len(rows), 'row')} {what}, from {self.shown(rows[0])}.")
        if len(cut := roles.having("cut")):
            self.notes.add(
                f"The last row is {options.last_row:,}, which cuts off all from {self.shown(cut[0])}."
            )
        return roles.having("case")

    def shown(self, row: int, word: str = "row") -> str:
        return (
            f"{word} {self.grid.row_numbers[row]:,}, {quoted(one_line(self.grid.lines(np.array([row]))[0]))}"
        )

    def mark_totals(self, values: dict[int, Floats]) -> None:
        grid, roles, rows = self.grid, self.roles, self.roles.having("case")
        some, numbers = selection(rows), grid.row_numbers[rows]
        apart: Mask = np.append(False, np.diff(numbers) > 1)[: len(rows)]
        if 2 * np.count_nonzero(apart) > max(len(rows), 4):
            apart[:] = False
        labels = [Cells(label.texts, label.codes[some]) for label in self.labels(values)]
        totals = Totals([column[some] for column in values.values()], labels, apart)
        roles.mark(rows[sorted(totals.found)], "total")
        if len(totals.found) > 1:
            self.mark_headings(rows, roles.having("total"), values)
        settled = {*self.options.keep_rows, *self.options.skip_rows, self.options.last_row}
        for row in [rows[at] for at in totals.doubtful if numbers[at] not in settled][:MAX_QUESTIONS]:
            kept = roles[row] == "case"
            done = (
                "could be a summary, but was read as a case" if kept else "was skipped, but could be a case"
            )
            self.notes.ask(row_question(f"{self.shown(row, 'Row')}, {done}.", grid.row_numbers[row], kept))
            self.questioned.append(row)
        if named := [rows[at] for at in totals.named_cases if numbers[at] not in settled]:
            more = f", as do {len(named) - 1:,} more like it" if len(named) > 1 else ""
            self.notes.add(
                f"{self.shown(named[0], 'Row')}, sums up no rows beside it, so it stays a case{more}."
            )
            self.questioned += named[:SHOWN_ROWS]

    def labels(self, values: dict[int, Floats]) -> list[Cells]:
        """With blanks as missing. The words among the numbers make one more."""
        grid, labels = self.grid, []
        for column, cells in grid.words.items():
            if column < JUDGED_COLUMNS and len(cells.texts):
                label = cells.without(~cells.matching(r"\pL") if column in values else cells.among([""]))
                labels.append(label)
        if len(grid.strays):
            codes = np.full(len(grid), -1, np.int32)
            codes[grid.strays.row], texts = grid.strays.text.factorize()
            labels.append(Cells(pa.array(list(texts), pa.string()), codes))
        return labels

    def mark_headings(self, rows: Ints, totals: Ints, values: dict[int, Floats]) -> None:
        """A lone name where a group starts is that of the group."""
        firsts = np.intersect1d(np.append(rows[0], totals + 1), np.setdiff1d(rows, totals))
        for column in values.values():
            firsts = firsts[np.isnan(column[firsts])]
        lone = [len([*filter(None, line)]) == 1 for line in self.grid.lines(firsts)]
        self.roles.mark(firsts[np.array(lone, bool)], "note")

    def excerpt(self, columns: list[int]) -> list[FileRow]:
        """`columns` are the positions in the grid of those that the dataset has."""
        grid, cases = self.grid, self.roles.having("case")
        ends = [self.roles.having(role) for role in ROLES]
        chosen = grid.positions((*self.options.keep_rows, *self.options.skip_rows))
        parts = [*(rows[:SHOWN_ROWS] for rows in ends), *(rows[-SHOWN_ROWS:] for rows in ends)]
        rows = np.unique(np.concatenate([*parts, chosen, np.array(self.questioned, int)]))
        return [
            file_row(
                int(grid.row_numbers[row]),
                self.roles[row],
                cells,
                whole,
                int(np.searchsorted(cases, row)) + 1 if self.roles[row] == "case" else None,
            )
            for row, cells, whole in zip(
                rows, grid.lines(rows, columns[:JUDGED_COLUMNS]), grid.lines(rows), strict=True
            )
        ]


def file_row(number: int, role: Role, cells: list[str], whole: list[str], case: int | None = None) -> FileRow:
    cut = tuple(cell[:SHOWN_CHARACTERS] for cell in cells)
    return FileRow(number, role, cut, one_line(whole)[: 2 * SHOWN_CHARACTERS], case)
