"""Finds the table among titles, units, totals and notes."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from analysis.dataset import Kind
from data.kinds import cell_kind

JUDGED_COLUMNS = 200
YEAR = re.compile(r"(1[89]|2[01])\d\d")
PLACEHOLDER = re.compile(r"(col|column|field|var|v|c|x|unnamed:)[ _]?\d+", re.IGNORECASE)
UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%°$€£µ²³].*|\w{1,5}/\w{1,5}|in .+|[kcmnd]?[gmlsvw]|[kmg]?(wh?|j|pa|hz)|k?cal"
    r"|lbs?|oz|ft|in|mi|mph|kph|h|hrs?|min|secs?|yrs?|ppm|ppb|psi|bar|mmhg|bpm|usd|eur|gbp|pct|percent|count"
    r"|units?|deg.*|(kilo|centi|milli|mega|giga|tera|peta)?(gram|met(er|re)|lit(er|re)|joule|watt|second)s?"
    r"|(year|month|week|day|hour|minute|dollar|euro|pound|mile|inche|tonne|ton|thousand|million)s|feet"
    r"|m?mol|m[23]",
    re.IGNORECASE,
)
TOTAL = re.compile(
    r"(grand |sub-?)?totals?( \(.*\))?:?|(sum|summe|gesamt|totaal|totale|合计|合計|итого):?", re.I
)
AVERAGE = re.compile(r"(mean|average|avg|median)[.:]?", re.I)
SUMMARY = re.compile(
    rf"{TOTAL.pattern}|{AVERAGE.pattern}|(min(imum)?|max(imum)?|count|sd|st(d|andard)?\.? ?dev\w*)[.:]?", re.I
)
RULE = re.compile(r":?[-=]{3,}:?")
REMARK = re.compile(r"(sources?|notes?)\s*:|#[ #]|```", re.IGNORECASE)

Cells = list[str]


def filled(row: Cells) -> int:
    return len(row) - row.count("")


@dataclass(frozen=True)
class Pattern:
    """What the cases of a table look like."""

    values: dict[int, Kind]  # The columns that hold numbers or dates.
    words: frozenset[int]
    has_years: bool

    @classmethod
    def of(cls, rows: list[Cells]) -> "Pattern":
        kinds = [[*map(cell_kind, row[:JUDGED_COLUMNS])] for row in rows]
        least = min(2, max(map(filled, rows)))
        cases = [
            at for at, row in enumerate(kinds) if filled(rows[at]) >= least and {"number", "date"} & {*row}
        ]
        # Titles and the header are at the top, so they are outvoted by the later cases.
        cases = cases[min(len(cases) // 3, 20) :] or [at for at, row in enumerate(rows) if any(row)]
        seen: dict[int, Counter[Kind]] = {}
        for at in cases:
            for column, kind in enumerate(kinds[at]):
                if kind:
                    seen.setdefault(column, Counter())[kind] += 1
        usual = {column: counts.most_common(1)[0][0] for column, counts in seen.items()}
        values: dict[int, Kind] = {column: kind for column, kind in usual.items() if kind != "text"}
        words = frozenset(column for column in usual.keys() - values if 4 * seen[column].total() > len(cases))
        return cls(values, words, any(years(rows[at], values) for at in cases[1:]))

    @property
    def width(self) -> int:
        return len(self.values) + len(self.words)

    def fit(self, row: Cells) -> tuple[int, int]:
        """How many cells of the value columns are of their column's kind, and how many are of another."""
        kinds = [(cell_kind(row[column]), kind) for column, kind in self.values.items() if column < len(row)]
        fits = sum(found == kind for found, kind in kinds)
        return fits, sum(found is not None for found, _ in kinds) - fits

    def mostly_fits(self, row: Cells) -> bool:
        fits, misfits = self.fit(row)
        return fits > misfits

    def is_case(self, row: Cells) -> bool:
        return self.mostly_fits(row) and not self.is_header(row)

    def is_header(self, row: Cells) -> bool:
        if filled(row) < min(2, self.width) or 2 * filled(row) < self.width:
            return False
        fits, misfits = self.fit(row)
        return misfits >= max(fits, 1) or (not self.has_years and years(row, self.values) > max(fits - 1, 0))


def years(row: Cells, columns: dict[int, Kind]) -> int:
    """How many cells are years, if these are most of the row and all differ."""
    found = [row[column] for column in columns if column < len(row) and YEAR.fullmatch(row[column])]
    return len(found) if len({*found}) == len(found) and 2 * len(found) > len(columns) else 0


def find_header(rows: list[Cells], pattern: Pattern) -> int | None:
    """The position of the row of column names, if there is one."""
    used = [at for at, row in enumerate(rows) if any(row)]
    if not pattern.values:
        widest = max(filled(rows[at]) for at in used)
        return next(at for at in used if filled(rows[at]) >= min(2, widest) and 2 * filled(rows[at]) > widest)
    headers = [at for at in used if pattern.is_header(rows[at])]
    cases = [at for at in sorted({*used} - {*headers}) if pattern.mostly_fits(rows[at])]
    header = None
    for at in headers:
        above = [case for case in cases if case < at]
        below = len(cases) - len(above)
        if header is None:
            # Details such as “Rows, 25” can pass for cases, but they are few, or a gap sets them apart.
            whole = [case for case in above if filled(rows[case]) >= pattern.width]
            if not whole or (len(whole) <= min(below, 10) and not all(map(any, rows[above[-1] : at]))):
                header = at
        elif between := [case for case in above if case > header]:
            # A small box of figures above the main table has a header of its own.
            apart = not all(map(any, rows[between[-1] : at]))
            if apart and len(between) <= 3 and (below >= 5 * len(between) or wider(rows[at], rows[header])):
                header = at
        elif below and replaces(rows[at], rows[header], not all(map(any, rows[header:at])), pattern):
            header = at
    if header is None and cases:
        # A lone cell is a title, unless it names the one column beside unnamed row names.
        lone = {at for at in used if 2 * filled(rows[at]) <= max(pattern.width, 2)}
        first = next(at for at in used if at == cases[0] or at not in lone or names_one(rows[at:][:3]))
        if pattern.fit(rows[first])[1] or steps_evenly(rows[first], [rows[at] for at in cases[1:]], pattern):
            return first
    return header


def names_one(rows: list[Cells]) -> bool:
    first, *below = rows
    counted = [row[0] for row in below if len(row) == 2] == ["1", "2"]
    return first[:-1] == [""] or (len(first) == 1 and counted)


def wider(row: Cells, other: Cells) -> bool:
    return len({*row} - {""}) > len({*other} - {""})


def replaces(row: Cells, above: Cells, after_gap: bool, pattern: Pattern) -> bool:
    """Whether the row above was a title, a row of group names or placeholders, and not the header."""
    if after_gap:
        return not wider(above, row)
    if is_units(row, above, pattern):
        return False
    dummy = all(PLACEHOLDER.fullmatch(cell) for cell in above if cell)
    title = above[0].startswith(("#", "sep=")) or above[0].endswith(":")
    # Repeated names are allowed, so a row that differs from them must have no value in it to win.
    names = not pattern.fit(row)[0] or years(row, pattern.values) > 0
    worded = not any(re.match(r"\W*\d", cell) for cell in row)
    return names and (title or (dummy and worded and not wider(above, row)) or wider(row, above))


def steps_evenly(row: Cells, cases: list[Cells], pattern: Pattern) -> bool:
    """Whether a row's numbers are whole and evenly spaced, as 0, 1, 2 or 400, 410, 420, as no case's are."""
    corner = not row[0] and all(case[0] for case in cases)  # Above row names.
    columns = [column for column in sorted(pattern.values) if column or not corner]

    def even(cells: Cells) -> bool:
        values = [cells[column] for column in columns if column < len(cells)]
        if len(values) < 3 - corner or not all(value.isdecimal() and len(value) < 10 for value in values):
            return False
        steps = {int(after) - int(before) for before, after in pairwise(values)}
        return len(steps) == 1 and min(steps) > 0

    fractional = any("." in cell or "," in cell for case in cases for cell in case)
    return even(row) and fractional and not any(map(even, cases))


def is_units(row: Cells, header: Cells, pattern: Pattern) -> bool:
    """Whether the row under a header describes the columns: units, or the questions of a survey."""
    if any(row) and all(RULE.fullmatch(cell) for cell in row if cell):
        return True
    if pattern.words and {*row} == {"", "-"}:  # A dash is the unit of a pure number.
        return not any(row[column] for column in pattern.words if column < len(row))
    cells = [row[column] for column in pattern.values if column < len(row) and cell_kind(row[column])]
    if not cells or pattern.fit(row)[0] or filled(row) > filled(header) + 1:
        return False
    if 2 * sum(bool(UNIT.fullmatch(cell)) for cell in cells) >= len(cells):
        return True
    unnamed = not any(row[column] for column in pattern.words if column < len(row))
    questions = len("".join(row)) > max(3 * len("".join(header)), 15 * len(row))
    return (unnamed and bool(pattern.words)) or (questions and filled(row) == filled(header))


def find_footer(rows: list[Cells], pattern: Pattern) -> int:
    """The position of the first of the last rows that are totals or notes; `len(rows)` if none is."""
    end = len(rows)
    while end > 1 and is_footer(rows, end - 1, pattern):
        end -= 1
    # Cases whose numbers are all missing follow the others directly, and look like them.
    rest = [row for row in rows[end:] if any(row)]
    bare_names = all(is_bare_name(row, rows[end - 1], pattern) for row in rest)
    while end < len(rows) and any(rows[end]) and not is_summary(rows, end, pattern):
        row = rows[end]
        marked = any(cell and not cell_kind(cell) for cell in row)
        described = filled(row) >= (max(2, pattern.width / 2) if pattern.fit(row)[1] else 2)
        if REMARK.match("".join(row)) or not (bare_names or marked or described):
            break
        end += 1
    return end


def is_bare_name(row: Cells, case: Cells, pattern: Pattern) -> bool:
    text = "".join(row)
    return (
        len(row) == len(case) and not pattern.fit(row)[1] and len(text) < 25 and not re.search("[:*#`]", text)
    )


def is_footer(rows: list[Cells], at: int, pattern: Pattern) -> bool:
    row = rows[at]
    if not pattern.values:
        return not any(row)
    fits, misfits = pattern.fit(row)
    if not fits or is_summary(rows, at, pattern):
        return True
    # A note can hold a number too, as in “1, Excludes overseas territories”.
    recent = range(at - 1, max(at - 30, 0), -1)
    gap = next((above for above in recent if not any(rows[above]) or pattern.is_case(rows[above])), None)
    return misfits >= fits and gap is not None and not any(rows[gap])


def is_summary(rows: list[Cells], at: int, pattern: Pattern) -> bool:
    column, label = first_cell(rows[at])
    if not SUMMARY.fullmatch(label):
        return False
    if column in pattern.values or not any(rows[at - 1]):
        return True
    # “Average” can be a level, “Max” a person and “SD” a state.
    above = [row[column] for row in rows[:at] if column < len(row)]
    company = any(
        SUMMARY.fullmatch(first_cell(row)[1]) for row in [*rows[at - 1 : at], *rows[at + 1 : at + 2]]
    )
    alone = TOTAL.fullmatch(label) or AVERAGE.fullmatch(label)
    return label not in above and bool(company or alone)


def first_cell(row: Cells) -> tuple[int, str]:
    return next(((column, cell) for column, cell in enumerate(row) if cell), (0, ""))


def find_next_table(rows: list[Cells], header: Cells, pattern: Pattern) -> int | None:
    """The position of the gap above another table, which has other column names."""
    for at in range(2, len(rows) - 1):
        gap = next((above for above in (at - 2, at - 1) if above and not any(rows[above])), None)
        if gap and rows[at] != header and pattern.is_header(rows[at]) and pattern.is_case(rows[at + 1]):
            fits, misfits = pattern.fit(rows[at])
            return gap if not fits and misfits > 1 else None
    return None
