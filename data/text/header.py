"""The top of a table in text: titles, the names of the columns, and rows that describe them."""

import re
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from analysis.provenance import Role
from analysis.wording.numerals import numeral
from data.limits import check_shape, no_cases
from data.options import NO_HEADER, ReadOptions
from data.rows.pattern import Line, Pattern, filled, has_values, years
from data.text.files import NO_SEPARATOR, Row, Text
from data.text.names import describes, is_rule, is_units, numbers_columns, stacked_names
from data.values.missing import is_missing_mark
from problems import Problem
from settings import Settings

HEAD_ROWS = 200
HEAD_CELLS = 50_000
MAX_HEADER_ROWS = 5
PLACEHOLDER = re.compile(r"(col|column|field|var|v|c|x|unnamed:)[ _]?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Top:
    above: list[tuple[Row, Role]]  # The rows that hold something, down to the first case.
    names: Line  # Empty if there is no header.
    descriptions: Line
    head: list[Row]  # The first rows under those, which may reach into another table.
    pattern: Pattern

    @property
    def header(self) -> Row | None:
        return next((row for row, role in reversed(self.above) if role == "header"), None)


def as_one_column(text: Text) -> Text | None:
    """A lone name over 1,5 and 2,25 heads one column, and so does “body mass” over lone numbers."""
    first, _, rest = text.head.strip().partition("\n")
    lines = [line.strip() for line in rest.splitlines()[:HEAD_ROWS]]
    one_name = text.separator not in rest if text.spaced else text.separator == "," and "," not in first
    numbers = any(lines[:1]) and all(numeral(line) or is_missing_mark(line) for line in lines)
    return replace(text, separator=NO_SEPARATOR, spaced=False) if one_name and numbers else None


def top_of_table(text: Text, options: ReadOptions, settings: Settings) -> Top:
    titles, rows = first_rows(text, options, settings)
    lines = first_table([row.cells for row in rows])
    pattern = Pattern.of(lines)
    if options.header_row is None:
        at = find_header(lines, pattern)
    else:
        at = None if options.header_row == NO_HEADER else 0
    if at is None:
        untitled = (n for n, line in enumerate(lines) if filled(line) > 1 or pattern.fit(line)[0])
        start = 0 if options.header_row == NO_HEADER else next(untitled, 0)
        titles += [row for row in rows[:start] if any(row.cells)]
        return Top([(row, "title") for row in titles], [], [], rows[start:], pattern)
    start = at + 1
    while start < min(len(lines) - 1, at + MAX_HEADER_ROWS) and rows[start].number not in options.keep_rows:
        if not describes(lines[start], lines[at], lines[start + 1 :], pattern):
            break
        start += 1
    if not any(any(row.cells) for row in rows[start:]):
        raise no_cases()
    first = at
    while first and at - first < MAX_HEADER_ROWS and any(lines[first - 1][1:]):
        first -= 1
    lower = next((line for line in lines[at + 1 : start] if not is_rule(line)), [])
    lower = [] if text.spaced and len(lower) != len(lines[at]) else lower  # It is not known where they stood.
    names = lines[at] if options.header_row else stacked_names(lines[first:at], lines[at], lower)
    first = first if names != stacked_names([], lines[at], lower) else at
    roles: list[Role] = ["title"] * first
    roles += ["header" if n <= at else "description" for n in range(first, start)]
    above: list[tuple[Row, Role]] = [(row, "title") for row in titles]
    above += [(row, role) for row, role in zip(rows, roles, strict=False) if any(row.cells)]
    return Top(above, names, lower, rows[start:], pattern)


def first_rows(text: Text, options: ReadOptions, settings: Settings) -> tuple[list[Row], list[Row]]:
    """Some that are above the chosen header row, and the first from there on."""
    titles: list[Row] = []
    rows: list[Row] = []
    used = cells = 0
    for row in islice(text.rows(), options.last_row and max(options.last_row, 0)):
        if row.number < (options.header_row or 0):
            if any(row.cells):
                titles[10:] = [*titles[10:][-9:], row]
        elif any(row.cells) or (rows and any(rows[-1].cells)):
            check_shape(0, len(row.cells), settings)
            rows.append(row)
            used, cells = used + any(row.cells), cells + len(row.cells)
            if used >= HEAD_ROWS or (used >= 20 and cells > HEAD_CELLS):
                break
    if not rows and (options.header_row or options.last_row):
        raise Problem("No rows of data are left.", "Check the header row and last row.")
    if not rows:
        raise no_cases()
    return titles, rows


def first_table(rows: list[Line]) -> list[Line]:
    """As far as a gap with words under it, once there have been names and several rows of values."""
    named, cases = False, 0
    for at, row in enumerate(rows):
        if filled(row) > 1 and has_values(row):
            cases += 1
        elif any(row) and named and cases > 3 and not any(rows[at - 1]):
            return rows[:at]
        elif filled(row) > 1 and not (named and cases > 3):
            named, cases = True, 0
    return rows


def find_header(rows: list[Line], pattern: Pattern) -> int | None:
    """The position of the row of column names, if there is one."""
    used = [at for at, row in enumerate(rows) if any(row)]
    if not pattern.values:
        widest = max(filled(rows[at]) for at in used)
        return next(at for at in used if filled(rows[at]) >= min(2, widest) and 2 * filled(rows[at]) > widest)
    for at in used[:MAX_HEADER_ROWS]:
        if not has_values(rows[at]) and any(
            numbers_columns(row, rows[at], pattern) for row in rows[at + 1 :][:1]
        ):
            return at
    headers = [at for at in used if pattern.is_header(rows[at])]
    cases = [at for at in sorted({*used} - {*headers}) if pattern.mostly_fits(rows[at])]
    header = None
    for at in headers:
        above = [case for case in cases if case < at]
        later = len(cases) - len(above)
        if header is None:
            # Details such as “Rows, 25” can pass for cases, but they are few, or a gap sets them apart.
            whole = [case for case in above if filled(rows[case]) >= pattern.width]
            if not whole or (len(whole) <= min(later, 10) and not all(map(any, rows[above[-1] : at]))):
                header = at
        elif between := [case for case in above if case > header]:
            # A small box of figures above the main table has a header of its own.
            apart = not all(map(any, rows[between[-1] : at]))
            if apart and len(between) <= 3 and (later >= 5 * len(between) or wider(rows[at], rows[header])):
                header = at
        elif later and replaces(rows[at], rows[header], not all(map(any, rows[header:at])), pattern):
            header = at
    if header is None and cases:
        # A lone cell is a title, unless it names the one column beside unnamed row names.
        lone = {at for at in used if 2 * filled(rows[at]) <= max(pattern.width, 2)}
        first = next(at for at in used if at == cases[0] or at not in lone or names_one(rows[at:][:3]))
        below = [rows[at] for at in cases if at > first]
        row = rows[first]
        cornered = not row[0] and all(case[0] for case in below)  # As over row names.
        worded = not has_values(row) and (cornered or 1 < len(row) < pattern.length)
        if pattern.fit(row)[1] or worded or steps_evenly(row, below, pattern):
            return first
    return header


def names_one(rows: list[Line]) -> bool:
    first, *below = rows
    counted = [row[0] for row in below if len(row) == 2] == ["1", "2"]
    return first[:-1] == [""] or (len(first) == 1 and counted)


def wider(row: Line, other: Line) -> bool:
    return len({*row} - {""}) > len({*other} - {""})


def replaces(row: Line, above: Line, after_gap: bool, pattern: Pattern) -> bool:
    """Whether the row above was a title, a row of group names or placeholders, and not the header."""
    if after_gap:
        return not wider(above, row)
    if len(row) == pattern.length and above[-1] and not -1 <= len(above) - len(row) <= 0:
        return True
    if is_units(row, above, pattern) or (above[0] and not row[0] and 2 * filled(above) > filled(row)):
        return False
    dummy = all(PLACEHOLDER.fullmatch(cell) for cell in above if cell)
    title = above[0].startswith(("#", "sep=")) or above[0].endswith(":")
    # Repeated names are allowed, so a row that differs from them must have no value in it to win.
    names = not pattern.fit(row)[0] or years(row, pattern.values) > 0
    worded = not any(re.match(r"\W*\d", cell) for cell in row)
    upper_part = (dummy and worded) or (row[0] and not above[0])
    return names and (title or wider(row, above) or (bool(upper_part) and not wider(above, row)))


def steps_evenly(row: Line, cases: list[Line], pattern: Pattern) -> bool:
    """Whether a row's numbers are whole and evenly spaced, as 0, 1, 2 or 400, 410, 420, as no case's are."""
    corner = not row[0] and all(case[0] for case in cases)  # Above row names.
    columns = [column for column in sorted(pattern.values) if column or not corner]

    def even(cells: Line) -> bool:
        values = [cells[column] for column in columns if column < len(cells)]
        if len(values) < 3 - corner or not all(value.isdecimal() and len(value) < 10 for value in values):
            return False
        steps = {int(after) - int(before) for before, after in pairwise(values)}
        return len(steps) == 1 and min(steps) > 0

    fractional = any("." in cell or "," in cell for case in cases for cell in case)
    return even(row) and fractional and not any(map(even, cases))
