"""Where the table in some delimited text starts and ends, and whether it has one column or several."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from analysis.wording.phrases import counted
from data.layout import Pattern, filled, find_footer, find_header, find_next_table, is_units
from data.limits import MEGABYTE, check_shape
from data.notes import Notes, quoted
from data.numerals import is_missing_mark, numeral
from data.options import NO_HEADER, ReadOptions, UnclearTable
from data.text_files import NO_SEPARATOR, SAMPLE_BYTES, Row, Text
from problems import Problem
from settings import Settings

HEAD_ROWS = 200
HEAD_CELLS = 50_000
TAIL_ROWS = 100
MAX_TAIL_BYTES = 32 * MEGABYTE


def no_cases() -> Problem:
    return Problem("The file has no rows of data.", "Check that it holds a table, with a case on each row.")


def shown(row: list[str]) -> str:
    return quoted(", ".join(filter(None, row)))


def as_one_column(text: Text) -> Text | None:
    """A lone name over 1,5 and 2,25 heads one column, and so does “body mass” over lone numbers."""
    first, _, rest = text.head.strip().partition("\n")
    lines = [line.strip() for line in rest.splitlines()[:HEAD_ROWS]]
    one_name = text.separator not in rest if text.spaced else text.separator == "," and "," not in first
    numbers = any(lines[:1]) and all(numeral(line) or is_missing_mark(line) for line in lines)
    return replace(text, separator=NO_SEPARATOR, spaced=False) if one_name and numbers else None


def require_one_separator(text: Text, header: list[str], cases: list[list[str]]) -> None:
    """Commas in both the names and the numbers can hide that semicolons separate them."""
    semicolons = {"".join(row).count(";") for row in [header, *cases]}
    if text.separator == "," and len(semicolons) == 1 and semicolons != {0}:
        raise UnclearTable("Either commas or semicolons could separate the cells.", "Choose the separator.")


def top_of_table(
    text: Text, options: ReadOptions, notes: Notes, settings: Settings
) -> tuple[list[str], list[str], list[Row], Pattern]:
    """The header, the units, the first rows under them, and what a case looks like."""
    first = max((options.header_row or 1) - 1, 0)
    rows: list[Row] = []
    used = cells = 0
    for row in islice(text.rows(), first, options.last_row and max(options.last_row, 0)):
        if not rows and not any(row.cells):
            first += 1
        elif any(row.cells) or len(rows) < 10 * HEAD_ROWS:
            check_shape(0, len(row.cells), settings)
            rows.append(row)
            used, cells = used + any(row.cells), cells + len(row.cells)
            if used >= HEAD_ROWS or (used >= 20 and cells > HEAD_CELLS):
                break
    if not rows and (options.header_row or options.last_row):
        raise Problem("No rows of data are left.", "Check the header row and last row.")
    if not rows:
        raise no_cases()
    table = [row.cells for row in rows]
    pattern = Pattern.of(table)
    at = find_header(table, pattern) if options.header_row is None else 0 if options.header_row else None
    header = [] if at is None else table[at]
    units: list[str] = []
    if at is None:
        titles = (n for n, row in enumerate(table) if filled(row) > 1 or any(pattern.fit(row)[:1]))
        skipped = start = 0 if options.header_row == NO_HEADER else next(titles, 0)
        if options.header_row is None:
            notes.add("No row of column names was found, so the columns are numbered.")
    else:
        skipped, start = at, at + 1
        if options.header_row is None and pattern.is_case(header):
            notes.add(f"Row {first + at + 1} was read as names. If it is a case, set the header row to 0.")
    if above := [row for row in table[:skipped] if any(row)]:
        where = f"The table starts at row {first + skipped + 1}."
        notes.add(f"{where} Skipped {counted(len(above), 'row')} above it, from {shown(above[0])}.")
    if header:
        while start < len(table) - 1 and is_units(table[start], header, pattern):
            notes.add(
                f"Row {first + start + 1} describes the columns and is not a case: {shown(table[start])}."
            )
            units, start = units or table[start], start + 1
    if not any(map(any, table[start:])):
        raise no_cases()
    return header, units, rows[start:], pattern


def end_of_table(
    text: Text, header: list[str], head: list[Row], pattern: Pattern, options: ReadOptions, notes: Notes
) -> tuple[int, list[Row]]:
    """Where the last case ends, and the totals and notes below it."""
    if options.last_row:
        return max(row.end for row in islice(text.rows(), options.last_row)), []
    if gap := find_next_table([row.cells for row in head], header, pattern):
        other = shown(next(row.cells for row in head[gap:] if any(row.cells)))
        notes.add(f"Skipped another table further down, from {other}. To read it, choose its header row.")
        rows = trimmed(head[:gap])
    else:
        rows = tail_of(text, head[0])
    end = find_footer([row.cells for row in rows], pattern)
    if not rows or (end == 1 and rows[0].start > head[-1].start and not pattern.is_case(rows[0].cells)):
        return text.size, []  # No case is in sight, so these rows are no footer.
    return rows[end - 1].end, [row for row in rows[end:] if any(row.cells)]


def tail_of(text: Text, first: Row) -> list[Row]:
    """A spreadsheet can end with a million empty rows, so it looks further back until it sees others."""
    size = max(SAMPLE_BYTES // 2, 8 * (first.end - first.start))
    while True:
        rows = trimmed(text.last_rows(first.start, size))
        if len(rows) >= 8 or 2 * size >= min(text.size - first.start, MAX_TAIL_BYTES):
            return rows
        size *= 8


def trimmed(rows: Iterable[Row]) -> list[Row]:
    """The last rows that hold something, with one empty row for each gap between them."""
    kept: list[Row] = []
    for row in rows:
        if any(row.cells) or (kept and any(kept[-1].cells)):
            kept.append(row)
    used = [at for at, row in enumerate(kept) if any(row.cells)][-TAIL_ROWS:]
    return kept[used[0] : used[-1] + 1] if used else []
