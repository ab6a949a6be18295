"""Totals, subtotals and statistics among the cases. Their numbers decide, and failing that their names."""

import warnings

import numpy as np

from analysis.dataset import Floats, Ints, Mask
from data.rows.summary_words import STATISTIC, SUMMARY, TOTAL
from data.rows.sums import CERTAIN, EXACT, LIKELY, ROUGH, Numbers
from data.rows.trials import LAST_ROWS, TRIED_ROWS, Table
from data.values.words import Cells

MAX_PASSES = 12
MAX_LABELS = 8


class Totals:
    """Finds the `summaries` among some rows, and those that are in `doubt`.

    `labels` are the columns of words, and `apart` marks the rows under a gap or a heading.
    """

    def __init__(self, numbers: list[Floats], labels: list[Cells], apart: Mask) -> None:
        self.labels, self.apart, size = labels, apart, len(apart)
        self.summaries, self.doubt, self.named, self.lacking = np.zeros((4, size), bool)
        for label in labels:
            if (summaries := label.matching(SUMMARY)).any():
                ratings = label.matching(STATISTIC) & (label.counts() > 1)  # Such as “Average”.
                self.named |= label.for_rows(summaries & ~ratings, False)
            if 3 * np.count_nonzero(absent := label.codes < 0) < 2 * size:
                self.lacking |= absent
        if numbers and size > 2:
            # A long table shows as much in a few columns.
            most = min(max(4_000_000 // size, 4), 24)
            with warnings.catch_warnings(action="ignore"):
                self.numbers = Numbers.of(numbers[::-1][:: -(-len(numbers) // most)][::-1])
                self.judge_by_numbers()
                self.judge_last_rows()
                self.judge_named_rows()
        self.doubt &= ~self.summaries
        self.namesakes = np.flatnonzero(self.named & ~self.summaries & ~self.doubt)

    def judge_by_numbers(self) -> None:
        """Each pass takes one level, since the totals over it then stand by their cases alone."""
        codes = [label.codes for label in self.labels[:MAX_LABELS]]
        codes += [np.cumsum(self.apart), self.apart - 1] if self.apart.any() else []
        table = Table(np.arange(len(self.apart)), self.numbers, codes, self.named, self.lacking)
        for _ in range(MAX_PASSES):
            if len(table) < 3 or not self.finds_more(table):
                break
            table = table.take(~self.summaries[table.places])

    def finds_more(self, table: Table) -> bool:
        """Rough sums leave a doubt, unless they are called totals."""
        for tolerance in (EXACT, ROUGH):
            for likeliest in (table.likeliest_subtotals, table.likeliest_total):
                evidence, way, rows = likeliest(tolerance)
                if evidence >= CERTAIN and (tolerance == EXACT or way.named[rows].all()):
                    self.accept(way, rows, tolerance)
                    return True
                self.doubt[way.places[rows]] |= evidence >= LIKELY
        return False

    def accept(self, table: Table, rows: Ints, tolerance: float) -> None:
        """Of a kind, one that sums no run is still a total if it is large, or outdoes the total before it."""
        found = np.ones(1, bool)
        if len(rows) > 1:
            found = table.evidence(rows, table.numbers.runs_above(rows), tolerance) > 0
        if len(rows) > 2:
            sizes = table.numbers.sizes(rows, np.delete(np.arange(len(table)), rows), 0.75)
            found |= sizes > 1.5
            found[1:] |= found[:-1] & (np.diff(rows) == 1) & (np.diff(sizes) > 0)
            self.doubt[table.places[rows[~np.isnan(sizes)]]] = True
        self.summaries[table.places[rows[found]]] = True

    def is_called(self, row: int, pattern: str) -> bool:
        """By a name that no other row has, since “Average” can be a level."""
        for label in self.labels:
            code = int(label.codes[row])
            if code >= 0 and Cells(label.texts[code : code + 1], label.codes).matching(pattern).any():
                return int(np.count_nonzero(label.codes == code)) == 1
        return False

    def judge_last_rows(self) -> None:
        """Those that are each called a summary, and those under the table's total."""
        size, found = len(self.apart), np.flatnonzero(self.summaries)
        start, last_total = size, found.max(initial=0)
        while start > max(size - LAST_ROWS, 2) and (
            self.named[start - 1] or self.is_called(start - 1, STATISTIC)
        ):
            start -= 1
        closes = last_total >= max(size - LAST_ROWS, size / 2) and (np.diff(found[-2:]) == 1).all()
        start = min(start, last_total + 1) if closes else start
        usual = ~np.isnan(self.numbers.at(np.arange(max(start - TRIED_ROWS, 0), start))).any(axis=0)
        for row in range(start, size):
            total, statistic = self.is_called(row, TOTAL), self.is_called(row, STATISTIC)
            incomplete = bool(self.lacking[row] or np.isnan(self.numbers.at(np.array([row]))[0, usual]).any())
            set_off = self.apart[start : row + 1].any()
            if row > last_total and (closes or self.summaries[row - 1]):
                # Such as last year's figures; or cases that were added under the total.
                certain, likely = self.named[row] or statistic or incomplete or set_off, True
            elif set_off or (statistic and row + 1 < size and self.is_called(row + 1, STATISTIC)):
                certain = likely = True
            else:  # A total may take in cases that are not listed.
                times = self.times_largest(np.array([row]))[0]
                likely = bool(self.named[row] and (incomplete or (total and times > 1.3)))
                certain = likely and (times > 3 or (incomplete and (total or statistic)))
            self.summaries[row] |= certain and row > last_total
            self.doubt[row] |= likely

    def judge_named_rows(self) -> None:
        """Those anywhere that also lack a label, and are large or all alike in that."""
        if len(rows := np.flatnonzero(self.named & self.lacking & ~self.summaries)):
            times = self.times_largest(rows)
            alike = np.count_nonzero(self.named) > 1 and self.lacking[self.named].all()
            self.summaries[rows[times > 3]] = True
            self.doubt[rows[(times > 1.3) | alike]] = True

    def times_largest(self, rows: Ints) -> Floats:
        return self.numbers.sizes(rows, np.flatnonzero(~self.named & ~self.summaries), 1)
