"""What the cases of a table look like, which tells them from the rows around them."""

import re
from collections import Counter
from dataclasses import dataclass

from analysis.dataset import Kind
from data.values.kinds import cell_kind

JUDGED_COLUMNS = 200
YEAR = re.compile(r"(1[89]|2[01])\d\d")

Line = list[str]


def filled(row: Line) -> int:
    return len(row) - row.count("")


def has_values(row: Line) -> bool:
    return any(cell_kind(cell) in ("number", "date") for cell in row[:JUDGED_COLUMNS])


@dataclass(frozen=True)
class Pattern:
    values: dict[int, Kind]  # The columns that hold numbers or dates.
    words: frozenset[int]
    has_years: bool
    length: int  # How many cells most have.

    @classmethod
    def of(cls, rows: list[Line]) -> "Pattern":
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
        length = Counter(len(rows[at]) for at in cases).most_common(1)[0][0]
        return cls(values, words, any(years(rows[at], values) for at in cases[1:]), length)

    @property
    def width(self) -> int:
        return len(self.values) + len(self.words)

    def fit(self, row: Line) -> tuple[int, int]:
        """How many cells of the value columns are of their column's kind, and how many are of another."""
        kinds = [(cell_kind(row[column]), kind) for column, kind in self.values.items() if column < len(row)]
        fits = sum(found == kind for found, kind in kinds)
        return fits, sum(found is not None for found, _ in kinds) - fits

    def mostly_fits(self, row: Line) -> bool:
        fits, misfits = self.fit(row)
        return fits > misfits

    def is_case(self, row: Line) -> bool:
        return self.mostly_fits(row) and not self.is_header(row)

    def is_header(self, row: Line) -> bool:
        if filled(row) < min(2, self.width) or 2 * filled(row) < self.width:
            return False
        fits, misfits = self.fit(row)
        return misfits >= max(fits, 1) or (not self.has_years and years(row, self.values) > max(fits - 1, 0))


def years(row: Line, columns: dict[int, Kind]) -> int:
    """How many cells are years, if these are most of the row and all differ."""
    found = [row[column] for column in columns if column < len(row) and YEAR.fullmatch(row[column])]
    return len(found) if len({*found}) == len(found) and 2 * len(found) > len(columns) else 0
