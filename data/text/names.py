"""Headers of several rows: names in parts, units, and the questions of a survey."""

import re
from collections import Counter
from itertools import islice, zip_longest

from data.rows.pattern import JUDGED_COLUMNS, YEAR, Line, Pattern, filled, has_values
from data.values.kinds import cell_kind
from data.values.numerals import BOUND

UNIT = re.compile(
    r"[(\[].*[)\]]|\D*[%°$€£µ²³].*|\w{1,5}/\w{1,5}|in .+|[kcmnd]?[gmlsvw]|[kmg]?(wh?|j|pa|hz)|k?cal"
    r"|lbs?|oz|ft|in|mi|mph|kph|h|hrs?|min|secs?|yrs?|ppm|ppb|psi|bar|mmhg|bpm|usd|eur|gbp|pct|percent|count"
    r"|units?|deg.*|(kilo|centi|milli|mega|giga|tera|peta)?(gram|met(er|re)|lit(er|re)|joule|watt|second)s?"
    r"|(year|month|week|day|hour|minute|dollar|euro|pound|mile|inche|tonne|ton|thousand|million)s|feet"
    r"|m?mol|m[23]|int(eger)?|float|double|num(eric|ber)?|continuous|date(time)?",
    re.IGNORECASE,
)
RULE = re.compile(r":?[-=]{3,}:?")


def is_rule(row: Line) -> bool:
    return any(row) and all(RULE.fullmatch(cell) for cell in row if cell)


def is_units(row: Line, header: Line, pattern: Pattern) -> bool:
    """Whether its wording shows that it describes the columns: units, or the questions of a survey."""
    if pattern.words and {*row} == {"", "-"}:  # A dash is the unit of a pure number.
        return not any(row[column] for column in pattern.words if column < len(row))
    cells = [row[column] for column in pattern.values if column < len(row) and cell_kind(row[column])]
    if not cells or pattern.fit(row)[0] or filled(row) > filled(header) + 1:
        return is_rule(row)
    questions = len("".join(row)) > max(3 * len("".join(header)), 15 * len(row))
    units = 2 * sum(bool(UNIT.fullmatch(cell)) for cell in cells) >= len(cells)
    return units or (questions and filled(row) == filled(header))


def describes(row: Line, header: Line, below: list[Line], pattern: Pattern) -> bool:
    """Whether a row under the header is no case: it has words for values, and shares none with the cases."""
    if is_units(row, header, pattern) or numbers_columns(row, header, pattern):
        return True
    fits, misfits = pattern.fit(row)
    cases = [case for case in below if pattern.mostly_fits(case)] if pattern.values else below[2:]
    if (fits and misfits <= 2 * fits) or not cases:
        return False
    words = {at: cell for at, cell in enumerate(row[:JUDGED_COLUMNS]) if cell_kind(cell) == "text"}
    seen = {at: Counter(case[at] for case in cases if at < len(case) and case[at]) for at in words}
    # Where several answers can be ticked, each has a column that holds only its name.
    words = {at: cell for at, cell in words.items() if {*seen[at]} != {cell}}
    if any(cell in seen[at] or BOUND.match(cell) for at, cell in words.items()):
        return False
    levels = [at for at in words if at in pattern.words and 0 < 2 * len(seen[at]) <= seen[at].total()]
    if not misfits:
        return len(levels) > 1 or (bool(levels) and not row[0] and all(case[:1] != [""] for case in cases))
    unnamed = not words.keys() & pattern.words and (bool(pattern.words) or misfits > 1)
    return bool(levels) or unnamed or len({words.get(at) for at in pattern.values} - {None}) > 1


def numbers_columns(row: Line, header: Line, pattern: Pattern) -> bool:
    """As 2020, 2021, 2020, 2021 do, under the names Men and Women."""
    columns = [at for at in sorted(pattern.values) if at < min(len(row), len(header)) and row[at]]
    groups: dict[str, Line] = {}
    for at in columns:
        groups.setdefault(spread(header, row)[at], []).append(row[at])
    first, *others = groups.values() or [[]]
    whole = all(map(str.isdecimal, first)) and len({*first}) == len(first) > 1
    if not whole or "" in groups or any(other != first for other in others):
        return False
    # One of the two rows leaves the corner empty, since the first column needs only one name.
    return bool(others) and (all(map(YEAR.fullmatch, first)) or not (row[0] and header[0]))


def stacked_names(uppers: list[Line], names: Line, lower: Line) -> Line:
    """Names that are absent or repeated are told apart by the rows above them, or else by the one below."""
    given = [name for name in names if name]
    if uppers and len(set(given)) < len(given):
        parts = zip_longest(*(spread(upper, names) for upper in uppers), names, fillvalue="")
        return [" ".join(dict.fromkeys(filter(None, part))) for part in islice(parts, len(names))]
    if uppers and not has_values(uppers[-1]) and len(uppers[-1]) == len(names):
        return [name or upper for name, upper in zip(names, uppers[-1], strict=True)]
    if len(lower) != len(names):
        return names
    wide = spread(names, lower)
    copies = Counter(wide)
    return [
        f"{name} {part}".strip() if copies[name] > 1 or not name else name
        for name, part in zip(wide, lower, strict=True)
    ]


def spread(upper: Line, lower: Line) -> Line:
    """A name that stands over several columns is written only in the first."""
    names = [""]
    for name, under in zip_longest(upper, lower, fillvalue=""):
        names.append(name or (names[-1] if under else ""))
    return names[1:]
