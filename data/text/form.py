"""Rows under the header whose form shows that they are no cases: notes, headers again, other tables."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.dataset import Floats, Ints, Mask
from analysis.provenance import Answer, Question
from data.notes import Notes, one_line, quoted
from data.options import ReadOptions
from data.rows.cases import MAX_QUESTIONS, Roles
from data.rows.grid import Grid
from data.rows.pattern import JUDGED_COLUMNS, YEAR, Line, filled, has_values
from data.rows.summary_words import STATISTIC, SUMMARY
from data.text.header import Top
from data.values.kinds import cell_kind
from data.values.numerals import MISSING_MARKS, is_missing_mark

TAIL_ROWS = 50
MAX_GAPS = 1_000
COMMON = 20_000  # Whatever so many rows have is the way of the cases.
REMARK = re.compile(r"(sources?|notes?|quelle|fuente|fonte|bron)\s*:|#[ #]|```", re.IGNORECASE)
NEXT_PAGE = re.compile(r"\b(page|seite|p[aá]gina) \d|\bcont(inued|\.|['’]d)", re.IGNORECASE)


def likeness(row: Line) -> tuple[str, ...]:
    """Files joined end to end may differ in capitals, and a byte-order mark keeps quotes from working."""
    return tuple(cell.strip('"').casefold() for cell in row[:JUDGED_COLUMNS] if cell)


@dataclass
class FormJudge:
    grid: Grid
    top: Top
    values: dict[int, Floats]  # Of the columns that hold numbers.
    roles: Roles
    options: ReadOptions
    notes: Notes

    def __post_init__(self) -> None:
        self.pattern, self.end = self.top.pattern, self.roles.count("case")
        self.header = likeness(self.top.header.cells) if self.top.header else ()
        self.above = {likeness(row.cells) for row, _ in self.top.above}
        self.short = set(self.grid.short_rows.tolist())
        odd = self.odd_rows()
        self.lines = dict(zip(odd.tolist(), self.grid.lines(odd), strict=True))

    @cached_property
    def gaps(self) -> Mask:
        """Whether each row has an empty one above it. In a double-spaced file none counts."""
        gaps = np.append(False, np.diff(self.grid.row_numbers) > 1)
        return gaps if 2 * np.count_nonzero(gaps) <= max(len(gaps), 4) else np.zeros(len(gaps), bool)

    @cached_property
    def known(self) -> set[tuple[int, str]]:
        """The cells of the first cases, with their columns."""
        cases = (row.cells for row in self.top.head if self.pattern.is_case(row.cells))
        return {cell for case in cases for cell in enumerate(case[:JUDGED_COLUMNS]) if cell[1]}

    def odd_rows(self) -> Ints:
        """All that might not be cases, and few others, so that each can be looked at."""
        grid, odd = self.grid, np.zeros(len(self.grid), bool)
        bare = np.arange(len(grid))  # The rows with no number.
        for values in self.values.values():
            bare = bare[np.isnan(values[bare])]
        if len(bare):
            cells = np.sum([~grid.holding(at, "")[bare] for at in grid.words if at < JUDGED_COLUMNS], axis=0)
            sparse = bare[2 * cells <= self.pattern.width]
            odd[sparse if len(sparse) <= COMMON else np.intersect1d(sparse, grid.short_rows)] = True
        words = grid.strays[~grid.strays.text.str.lower().isin(MISSING_MARKS)]
        odd[words.row[words.groupby("text").row.transform("size") <= COMMON]] = True
        for column in self.values.keys() & grid.words.keys():
            own = grid.words[column]
            rare_words = own.matching(r"\pL") & (own.counts() <= COMMON)
            odd |= np.isnan(self.values[column]) & own.for_rows(rare_words, False)
        if self.top.header:
            column, name = max(
                enumerate(self.top.header.cells[:JUDGED_COLUMNS]), key=lambda cell: bool(cell[1])
            )
            odd |= grid.holding(column, name)
        under_gaps = np.flatnonzero(self.gaps)[:MAX_GAPS]
        odd[under_gaps] = odd[np.minimum(under_gaps + 1, len(grid) - 1)] = True
        odd[max(self.end - TAIL_ROWS, 0) :] = True
        return np.flatnonzero(odd[: self.end])

    def line(self, at: int) -> Line:
        if at not in self.lines:
            self.lines[at] = self.grid.lines(np.array([at]))[0]
        return self.lines[at]

    def judge(self) -> None:
        for at, row in list(self.lines.items()):
            is_header = likeness(row) == self.header
            if not is_header and likeness(row) in self.above and not self.pattern.is_case(row):
                self.roles.mark(at, "repeat")
            elif self.is_note(at, row):
                self.roles.mark(at, "note")
            elif self.starts_table(at, row, is_header):
                self.end = at
                self.roles.mark(slice(at, len(self.grid)), "table")
                break
            elif is_header:
                self.roles.mark(at, "repeat")
        if not self.options.last_row:
            self.mark_footer()

    def is_apart(self, at: int) -> bool:
        return bool(self.gaps[at]) or (at > 0 and self.roles[at - 1] == "note")

    def is_note(self, at: int, row: Line) -> bool:
        """A heading or a remark, not a case whose values are missing."""
        fits, misfits = self.pattern.fit(row)
        text = one_line(row)
        if REMARK.match(text) and (fits <= 1 or not self.pattern.mostly_fits(row)):
            return filled(row) < max(self.pattern.width, 2) or not fits
        if fits or self.pattern.width < 2 or any(cell and is_missing_mark(cell) for cell in row):
            return False
        prose = at in self.short and 2 * filled(row) <= self.pattern.width and not self.is_names(at, row)
        lone = filled(row) == 1 and (at in self.short or (misfits > 0 and self.pattern.width > 2))
        return lone or (self.is_apart(at) and (prose or filled(row) == 1))

    def is_names(self, at: int, row: Line) -> bool:
        """Whether its cells all differ, are no values, and are not those of any case."""
        cells = [(column, cell) for column, cell in enumerate(row) if cell]
        values = [cell for _, cell in cells if cell_kind(cell) != "text"]
        wordy = not values or (
            len(values) > 1 and all(map(YEAR.fullmatch, values)) and not self.pattern.has_years
        )
        distinct = len({cell for _, cell in cells}) == len(cells) > 1
        return wordy and distinct and self.known.isdisjoint(cells) and bool(self.names_over_values(at, row))

    def values_under(self, at: int) -> Line:
        """The next row, or the one after a row of units."""
        return next(filter(has_values, map(self.line, range(at + 1, min(at + 3, self.end)))), [])

    def names_over_values(self, at: int, row: Line) -> list[int]:
        pairs = enumerate(zip(row, self.values_under(at), strict=False))
        return [column for column, (name, cell) in pairs if name and cell_kind(cell) in ("number", "date")]

    def starts_table(self, at: int, row: Line, is_header: bool) -> bool:
        if self.options.last_row or at < 2 or at + 1 == self.end:
            return False
        title = one_line(self.line(at - 1)) if self.roles[at - 1] == "note" else ""
        title = "" if REMARK.match(title) or NEXT_PAGE.search(title) else title
        if is_header:
            return self.starts_same_table(at, title)
        chosen = self.grid.row_numbers[at] in self.options.keep_rows
        return not chosen and self.is_names(at, row) and self.starts_other_table(at, row, title)

    def starts_same_table(self, at: int, title: str) -> bool:
        """Files joined end to end, and pages, repeat the header. So do tables of another year or period."""
        if self.options.tables or not (title or self.gaps[at]):
            return self.options.tables == "first"
        answers = (
            Answer("It is another table", "tables", "first", assumed=bool(title)),
            Answer("Its rows are more cases", "tables", "join", assumed=not title),
        )
        under, done = (f", under {quoted(title)}", "skipped") if title else ("", "read as more cases")
        again = f"Row {self.grid.row_numbers[at]:,} starts again with the same names{under}."
        self.notes.ask(Question(f"{again} The rows below it were {done}.", answers))
        return bool(title)

    def starts_other_table(self, at: int, row: Line, title: str) -> bool:
        """Its words may instead be a case's excuses for having no values."""
        columns, under, apart = self.names_over_values(at, row), self.values_under(at), self.is_apart(at)
        unlike = not self.pattern.is_case(under) or bool(under[-1])
        if set(likeness(row)) & set(self.header) or (apart and unlike) or (title and len(columns) > 1):
            return True
        if len(columns) > 1:
            starts = len(columns) > 2 or apart or len(columns) == filled(row)
        elif apart:  # If gaps are few, it is no chance that it follows one.
            word = row[columns[0]]
            once = np.count_nonzero(self.grid.holding(columns[0], word)) == 1
            starts = bool(once and np.count_nonzero(self.gaps) <= 3) and not re.search(r"\d|\.$", word)
        else:
            return False
        number = self.grid.row_numbers[at]
        answers = (
            Answer("It is a case", "keep_rows", str(number), assumed=not starts),
            Answer("The table ends above it", "last_row", str(self.last_case_above(at))),
        )
        done = "It was skipped, with all below it" if starts else "It was read as a case"
        text = f"Row {number:,}, {quoted(one_line(row))}, may head another table. {done}."
        if starts or len(self.notes.asked) < MAX_QUESTIONS:
            self.notes.ask(Question(text, answers))
        return starts

    def last_case_above(self, at: int) -> int:
        row = next((row for row in range(at - 1, 0, -1) if self.roles[row] == "case"), 0)
        return int(self.grid.row_numbers[row])

    def mark_footer(self) -> None:
        """Of the last rows that lack values, those that do not simply follow the other cases."""
        start = self.end
        while start > 1 and start - 1 in self.lines and self.lacks_values(self.lines[start - 1]):
            start -= 1
        gap = next((at for at in range(start, self.end) if self.gaps[at]), self.end)
        adjoining = range(start, gap)
        first = next((at for at in adjoining if not self.could_be_case(self.lines[at])), gap)
        while (
            start < first < gap
            and filled(self.lines[first - 1]) == 1
            and not has_values(self.lines[first - 1])
        ):
            first -= 1  # A lone word over other notes is one of them.
        for at in range(first, self.end):
            row = self.lines[at]
            summary = any(SUMMARY.search(cell) or STATISTIC.fullmatch(cell) for cell in row)
            if self.roles[at] == "case" and not (summary and self.pattern.fit(row)[0]):
                self.roles.mark(at, "note")

    def lacks_values(self, row: Line) -> bool:
        sparse = 2 * filled(row) <= self.usual_filled and self.usual_filled > 2
        return sparse or (bool(self.pattern.values) and not self.pattern.mostly_fits(row))

    @cached_property
    def usual_filled(self) -> float:
        return float(
            np.median([filled(row.cells[:JUDGED_COLUMNS]) for row in self.top.head if any(row.cells)])
        )

    def could_be_case(self, row: Line) -> bool:
        fits, misfits = self.pattern.fit(row)
        if fits or any(cell and is_missing_mark(cell) for cell in row):
            return True
        if filled(row) > 1:
            return not misfits or 2 * filled(row) >= self.pattern.width
        text = one_line(row)
        return not misfits and len(text) < 25 and not re.search("[:*#`]", text)
