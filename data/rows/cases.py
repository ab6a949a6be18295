"""Which rows of a table are cases: the reader's verdicts, the user's, and an account of them."""

import numpy as np

from analysis.dataset import Ints
from analysis.provenance import Answer, FileRow, Question, Role
from analysis.wording.phrases import counted
from data.limits import no_cases
from data.notes import Notes, one_line
from data.options import ReadOptions
from data.rows.grid import ROLES, Grid, under_gaps
from data.rows.pattern import JUDGED_COLUMNS, Line, filled
from data.rows.totals import Totals
from data.values.words import Cells

SHOWN_ROWS = 3  # From each end of each kind of row.
SHOWN_CHARACTERS = 100
SEVERAL_ROWS = (
    Answer("All are cases", "totals", "certain", assumed=True),
    Answer("None is", "totals", "likely"),
)
SKIPPED: dict[Role, str] = {
    "repeat": "where the column names or titles are repeated",
    "note": "of headings or notes",
    "total": "of totals or other summaries",
    "table": "of another table further down",
    "skipped": "as you chose",
}


def selection(rows: Ints) -> Ints | slice:
    """A slice where that will do, since it copies nothing."""
    return slice(rows[0], rows[-1] + 1) if len(rows) and rows[-1] - rows[0] + 1 == len(rows) else rows


def choose_cases(grid: Grid, options: ReadOptions, notes: Notes) -> Ints:
    """Gives each row its role. Returns the rows that the user chose, or may want to."""
    chosen = grid.positions((*options.keep_rows, *options.skip_rows))
    if options.last_row:
        grid.mark(grid.row_numbers > options.last_row, "cut")
    settled = np.append(chosen, grid.positions((options.last_row or 0,)))
    suspects = chosen[:0] if options.totals == "keep" else mark_totals(grid, settled, options, notes)
    if options.last_row:  # It is a case, and so are those between it and the others.
        grid.mark(slice(grid.having("case").max(initial=0), len(grid) - len(grid.having("cut"))), "case")
    for row in grid.positions(options.keep_rows).tolist():
        if grid.role(row) != "case":
            notes.add(f"Row {grid.shown(row)}, is a case as you chose.")
        grid.mark(row, "case")
    grid.mark(grid.positions(options.skip_rows), "skipped")
    for number in sorted({*options.keep_rows, *options.skip_rows} - {*grid.row_numbers[chosen].tolist()}):
        if number > grid.row_numbers[:1].sum():
            notes.add(f"Row {number:,}, which you chose to keep or to skip, is empty or outside the table.")
    if grid.roles.all():
        raise no_cases()
    for role, what in SKIPPED.items():
        if len(rows := grid.having(role)):
            notes.add(f"Skipped {counted(len(rows), 'row')} {what}, from row {grid.shown(rows[0])}.")
    if len(cut := grid.having("cut")):
        notes.add(f"The last row is {options.last_row:,}, which cuts off all from row {grid.shown(cut[0])}.")
    return np.append(chosen, suspects)


def mark_totals(grid: Grid, settled: Ints, options: ReadOptions, notes: Notes) -> Ints:
    """Returns some rows that stay cases, though they look like totals. Those in doubt are asked about."""
    rows = grid.having("case")
    some = selection(rows)
    numbers = [grid.numbers[at][some] for at in sorted(grid.numbers) if at < JUDGED_COLUMNS]
    labels = [Cells(label.texts, label.codes[some]) for label in grid.labels.values()]
    totals = Totals(numbers, labels, under_gaps(grid.row_numbers[some]))
    grid.mark(found := rows[totals.summaries], "total")
    if len(found) > 1:  # A lone name where a group starts is that of the group.
        firsts = np.flatnonzero(np.append(True, totals.summaries[:-1]) & ~totals.summaries)
        for values in numbers:
            firsts = firsts[np.isnan(values[firsts])]
        grid.mark(rows[firsts][[filled(line) == 1 for line in grid.lines(rows[firsts])]], "note")

    def still_open(suspects: Ints) -> Ints:
        return np.setdiff1d(suspects[grid.roles[suspects] == 0], settled)

    doubt = still_open(rows[totals.doubt])
    if options.totals == "likely":
        grid.mark(doubt, "total")
    elif len(doubt) and not options.totals:
        notes.ask(question_about(grid, doubt))
    if len(named := still_open(rows[totals.namesakes])):
        more = f", as do {len(named) - 1:,} more like it" if len(named) > 1 else ""
        notes.add(f"Row {grid.shown(named[0])}, sums up no rows beside it, so it stays a case{more}.")
    return np.append(doubt[: 4 * SHOWN_ROWS], named[:SHOWN_ROWS])


def question_about(grid: Grid, rows: Ints) -> Question:
    text = f"Row {grid.shown(rows[0])}, stands as a case, but could be a summary of others."
    if len(rows) > 1:
        return Question(f"{text} So could {len(rows) - 1:,} more.", SEVERAL_ROWS)
    number = str(grid.row_numbers[rows[0]])
    keep = Answer("It is a case", "keep_rows", number, assumed=True)
    return Question(text, (keep, Answer("It is not a case", "skip_rows", number)))


def excerpt(grid: Grid, wanted: Ints, columns: list[int]) -> list[FileRow]:
    """With the first and last rows of each role. `columns` are those that the dataset has."""
    cases, *others = map(grid.having, ROLES)
    ends = [end for rows in (cases, *others) for end in (rows[:SHOWN_ROWS], rows[-SHOWN_ROWS:])]
    rows = np.unique(np.concatenate([*ends, wanted]))
    lines = zip(rows, grid.lines(rows, columns[:JUDGED_COLUMNS]), grid.lines(rows), strict=True)
    shown = []
    for row, cells, whole in lines:
        case = int(np.searchsorted(cases, row)) + 1 if grid.role(row) == "case" else None
        shown.append(file_row(int(grid.row_numbers[row]), grid.role(row), cells, whole, case))
    return shown


def file_row(number: int, role: Role, cells: Line, whole: Line, case: int | None = None) -> FileRow:
    cut = tuple(cell[:SHOWN_CHARACTERS] for cell in cells)
    return FileRow(number, role, cut, one_line(whole)[: 2 * SHOWN_CHARACTERS], case)
