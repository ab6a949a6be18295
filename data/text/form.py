"""Rows under the header whose form shows that they are no cases: notes, headers again, other tables."""

import re
from dataclasses import dataclass, replace

import numpy as np
from propcache import cached_property

from analysis.dataset import Ints
from analysis.provenance import Answer, Question
from data.notes import Notes, one_line
from data.options import ReadOptions
from data.rows.grid import Grid, under_gaps
from data.rows.pattern import JUDGED_COLUMNS, YEAR, Line, filled, has_values
from data.rows.summary_words import STATISTIC, SUMMARY
from data.text.header import Top
from data.values.kinds import cell_kind
from data.values.missing import is_missing_mark

FOOTER_ROWS = 50
MAX_GAPS = 1_000
MAX_QUESTIONS = 3
COMMON = 20_000  # Whatever so many rows have is the way of the cases.
REMARK = re.compile(r"(sources?|notes?|quelle|fuente|fonte|bron)\s*:|#[ #]|```", re.IGNORECASE)
NEXT_PAGE = re.compile(r"\b(page|seite|p[aá]gina) \d|\bcont(inued|\.|['’]d)", re.IGNORECASE)
ANOTHER_TABLE = Answer("It is another table", "tables", "first")
MORE_CASES = Answer("Its rows are more cases", "tables", "join")


def likeness(row: Line) -> tuple[str, ...]:
    """Files joined end to end may differ in capitals, and a byte-order mark keeps quotes from working."""
    return tuple(cell.strip('"').casefold() for cell in row[:JUDGED_COLUMNS] if cell)


def has_missing_mark(row: Line) -> bool:
    return any(map(is_missing_mark, filter(None, row)))


@dataclass
class FormJudge:
    grid: Grid
    top: Top
    options: ReadOptions
    notes: Notes

    def __post_init__(self) -> None:
        grid, self.pattern = self.grid, self.top.pattern
        self.end = int(np.searchsorted(grid.row_numbers, self.options.last_row or 2**31 - 1, "right"))
        self.header = likeness(self.top.header.cells) if self.top.header else ()
        self.short, self.gaps = set(grid.short_rows.tolist()), under_gaps(grid.row_numbers)

    def judge(self) -> None:
        above, odd = {likeness(row.cells) for row, _ in self.top.above}, self.odd_rows()
        for at, row in zip(odd.tolist(), self.grid.lines(odd), strict=True):
            is_header = likeness(row) == self.header
            if not is_header and likeness(row) in above and not self.pattern.is_case(row):
                self.grid.mark(at, "repeat")
            elif self.is_note(at, row):
                self.grid.mark(at, "note")
            elif self.starts_table(at, row, is_header):
                self.end = at
                self.grid.mark(slice(at, None), "table")
                break
            elif is_header:
                self.grid.mark(at, "repeat")
        if not self.options.last_row:
            self.mark_footer()

    def odd_rows(self) -> Ints:
        """All that might not be cases, and few others, so that each can be looked at."""
        grid, odd = self.grid, np.zeros(len(self.grid), bool)
        bare = np.arange(len(grid))  # The rows with no number.
        for values in list(grid.numbers.values())[:JUDGED_COLUMNS]:
            bare = bare[np.isnan(values[bare])] if len(bare) < len(grid) else np.flatnonzero(np.isnan(values))
        words = sum((label.codes[bare] >= 0 for label in grid.labels.values()), np.zeros(len(bare), int))
        sparse = bare[2 * words <= self.pattern.width]
        odd[sparse if len(sparse) <= COMMON else np.intersect1d(sparse, grid.short_rows)] = True
        for column in grid.numbers.keys() & grid.labels.keys():
            odd |= grid.labels[column].for_rows(grid.labels[column].counts() <= COMMON, False)
        if self.header and self.top.header:
            odd |= grid.holding(*next(cell for cell in enumerate(self.top.header.cells) if cell[1]))
        after_gaps = np.flatnonzero(self.gaps)[:MAX_GAPS]
        odd[after_gaps] = odd[(after_gaps + 1).clip(max=len(grid) - 1)] = True
        return np.flatnonzero(odd[: self.end])

    def is_apart(self, at: int) -> bool:
        return bool(self.gaps[at]) or (at > 0 and self.grid.role(at - 1) == "note")

    def is_note(self, at: int, row: Line) -> bool:
        """A heading or a remark, not a case whose values are missing."""
        fits, misfits = self.pattern.fit(row)
        if REMARK.match(one_line(row)) and (fits <= 1 or fits <= misfits):
            return filled(row) < max(self.pattern.width, 2) or not fits
        if fits or self.pattern.width < 2 or has_missing_mark(row):
            return False
        if filled(row) == 1:
            return at in self.short or self.is_apart(at) or (misfits > 0 and self.pattern.width > 2)
        prose = at in self.short and 2 * filled(row) <= self.pattern.width
        return prose and self.is_apart(at) and not self.names_over_values(at, row)

    @cached_property
    def known(self) -> set[tuple[int, str]]:
        """The cells of the first cases, with their columns."""
        cases = (row.cells for row in self.top.head if self.pattern.is_case(row.cells))
        return {cell for case in cases for cell in enumerate(case[:JUDGED_COLUMNS]) if cell[1]}

    def values_under(self, at: int) -> Line:
        """The next row, or the one after a row of units."""
        return next(filter(has_values, self.grid.lines(np.arange(at + 1, min(at + 3, self.end)))), [])

    def names_over_values(self, at: int, row: Line) -> list[int]:
        """The columns that it would name. Names all differ, are no values, and are no case's cells."""
        cells = [(column, cell) for column, cell in enumerate(row) if cell]
        values = [cell for _, cell in cells if cell_kind(cell) != "text"]
        years = len(values) > 1 and all(map(YEAR.fullmatch, values)) and not self.pattern.has_years
        distinct = len({cell for _, cell in cells}) == len(cells) > 1
        if (values and not years) or not distinct or not self.known.isdisjoint(cells):
            return []
        under = self.values_under(at)
        return [column for column, _ in cells if has_values(under[column : column + 1])]

    def starts_table(self, at: int, row: Line, is_header: bool) -> bool:
        if self.options.last_row or at < 2 or at + 1 == self.end:
            return False
        if is_header:
            return self.options.tables == "first" if self.options.tables else self.starts_same_table(at)
        columns = self.names_over_values(at, row)
        if not columns or self.grid.row_numbers[at] in self.options.keep_rows:
            return False
        under, apart = self.values_under(at), self.is_apart(at)
        unlike = len(columns) > 1 or not self.pattern.is_case(under) or bool(under[-1])
        if set(likeness(row)) & set(self.header) or (apart and unlike):
            return True
        # Its words may instead be a case's excuses for having no values.
        if len(columns) > 1:
            return self.ask_if_table(at, len(columns) > 2 or len(columns) == filled(row))
        word = row[columns[0]]
        once = apart and np.count_nonzero(self.grid.holding(columns[0], word)) == 1
        return apart and self.ask_if_table(at, once and not re.search(r"\d|\.$", word))

    def starts_same_table(self, at: int) -> bool:
        """Pages, and files joined end to end, repeat the header. A table of its own has a title."""
        grid = self.grid
        if grid.role(at - 1) == "note":
            title = one_line(grid.lines(np.array([at - 1]))[0])
            if not (REMARK.match(title) or NEXT_PAGE.search(title)):
                text = f"The table under row {grid.shown(at - 1)}, has the same names. It was skipped."
                answers = replace(ANOTHER_TABLE, assumed=True), MORE_CASES
                self.notes.ask(Question(text, answers, optional=True))
                return True
        # A first column that was in order should go on so. Words are coded in the order in which they come.
        keys = grid.numbers[0] if 0 in grid.numbers else grid.words[0].codes
        if self.gaps[at]:
            above = slice(max(at - FOOTER_ROWS, 0), at)
            before = keys[above][grid.roles[above] == 0]
            steps = np.diff(before)
            if len(steps) and steps.min() >= 0 and not 0 <= keys[at + 1] - before[-1] <= 5 * steps.max():
                again = f"After a gap, row {grid.row_numbers[at]:,} has the same names again."
                doubt = "The rows below it stand as more cases, but could be another table."
                answers = ANOTHER_TABLE, replace(MORE_CASES, assumed=True)
                self.notes.ask(Question(f"{again} {doubt}", answers))
        return False

    def ask_if_table(self, at: int, likely: bool) -> bool:
        if likely or len(self.notes.asked) < MAX_QUESTIONS:
            numbers, last = self.grid.row_numbers, np.flatnonzero(self.grid.roles[:at] == 0).max(initial=0)
            answers = (
                Answer("It is a case", "keep_rows", str(numbers[at]), assumed=not likely),
                Answer("The table ends above it", "last_row", str(numbers[last])),
            )
            doubt = "seems to head another table, but could be a case"
            doubt = doubt if likely else "stands as a case, but could head another table"
            self.notes.ask(Question(f"Row {self.grid.shown(at)}, {doubt}.", answers))
        return likely

    def mark_footer(self) -> None:
        """Of the last rows that lack values, those that do not simply follow the other cases."""
        last = np.arange(max(self.end - FOOTER_ROWS, 1), self.end)
        lines, start = dict(zip(last.tolist(), self.grid.lines(last), strict=True)), self.end
        while start - 1 in lines and self.lacks_values(lines[start - 1]):
            start -= 1
        gap = next((at for at in range(start, self.end) if self.gaps[at]), self.end)
        first = next((at for at in range(start, gap) if not self.could_be_case(lines[at])), gap)
        while start < first < gap and filled(lines[first - 1]) == 1 and not has_values(lines[first - 1]):
            first -= 1  # A lone word over other notes is one of them.
        for at in range(first, self.end):
            summary = any(re.search(f"(?i){SUMMARY}|{STATISTIC}", cell) for cell in lines[at])
            if self.grid.role(at) == "case" and not (summary and self.pattern.fit(lines[at])[0]):
                self.grid.mark(at, "note")

    def lacks_values(self, row: Line) -> bool:
        usual = np.median([filled(own.cells[:JUDGED_COLUMNS]) for own in self.top.head if any(own.cells)])
        sparse = 2 * filled(row) <= usual and usual > 2
        return bool(sparse) or (bool(self.pattern.values) and not self.pattern.mostly_fits(row))

    def could_be_case(self, row: Line) -> bool:
        fits, misfits = self.pattern.fit(row)
        if fits or has_missing_mark(row):
            return True
        if filled(row) > 1:
            return not misfits or 2 * filled(row) >= self.pattern.width
        text = one_line(row)
        return not misfits and len(text) < 25 and not re.search("[:*#`]", text)
