"""Totals, subtotals and statistics among the cases. Their numbers decide, and failing that their names."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from analysis.dataset import Floats, Mask
from data.rows.summary_words import STATISTIC, SUMMARY, TOTAL
from data.rows.sums import LAST_ROWS, MAX_SUSPECTS, NEAR_ROWS, Sums
from data.values.words import Cells

JUDGED_NUMBERS = 24


@dataclass
class Totals:
    """Rows go by their positions in these columns."""

    numbers: list[Floats]
    labels: list[Cells]  # The columns of words and dates, and any words among the numbers.
    apart: Mask  # The rows under a gap or a heading.
    found: set[int] = field(default_factory=set)
    doubtful: list[int] = field(default_factory=list)  # Some are among those found, and some are not.
    named_cases: list[int] = field(default_factory=list)  # Called “Total”, but they summarise nothing.

    def __post_init__(self) -> None:
        self.size = len(self.apart)
        if not self.numbers or self.size < 3:
            return
        self.numbers = self.numbers[:: -(-len(self.numbers) // JUDGED_NUMBERS)]
        self.named, self.lacking = np.zeros((2, self.size), bool)
        for label in self.labels:
            if (summaries := label.matching(SUMMARY.pattern)).any():
                ratings = label.matching(f"^{STATISTIC.pattern}$") & (
                    label.counts() > 1
                )  # Such as “Average”.
                self.named |= label.for_rows(summaries & ~ratings, False)
            if 3 * np.count_nonzero(absent := label.codes < 0) < 2 * self.size:
                self.lacking |= absent
        with np.errstate(all="ignore"):
            found, near = Sums.of(self.numbers, self.named, self.lacking, self.apart, self.ending).find()
        self.found, subtotals = set(found), max(len(found), int((self.named & self.lacking).sum())) > 1
        self.ending = max([self.ending, *found])  # A row that a total takes in is a case.
        named = np.flatnonzero(self.named).tolist()
        last = range(max(self.size - LAST_ROWS, 2), self.size)
        for row in sorted({*(named if len(named) <= MAX_SUSPECTS else ()), *last} - self.found):
            self.judge_by_name(row, subtotals)
        self.doubtful += [row for row in near if row not in {*self.found, *self.doubtful}]

    def texts(self, row: int) -> list[str]:
        return [label.texts[int(label.codes[row])].as_py() for label in self.labels if label.codes[row] >= 0]

    @cached_property
    def ending(self) -> int:
        """The first of the last rows that are each called a summary. “Average” can be a level, though."""

        def is_called_so(row: int) -> bool:
            for label in self.labels:
                code = label.codes[row]
                text = label.texts[int(code)].as_py() if code >= 0 else ""
                if STATISTIC.fullmatch(text):
                    return bool(np.count_nonzero(label.codes == code) == 1)
            return bool(self.named[row])

        start = self.size
        while start > max(self.size - LAST_ROWS, 2) and is_called_so(start - 1):
            start -= 1
        return start

    def judge_by_name(self, row: int, subtotals: bool) -> None:
        """A total can be out of date, or take in cases that are not listed."""
        is_total, at_end = any(map(TOTAL.fullmatch, self.texts(row))), row >= self.ending
        incomplete = self.lacking[row] or self.has_rare_gap(row)
        closing = row - 1 in self.found and row >= self.size - LAST_ROWS and not subtotals
        if self.named[row] and incomplete and (at_end or ((subtotals or is_total) and self.exceeds(row))):
            skipped, doubtful = True, not (is_total or subtotals or self.exceeds(row))
        elif is_total and at_end and self.exceeds(row):
            skipped, doubtful = True, True
        elif at_end and (row - 1 in self.found or self.apart[row] or self.leads_statistics(row)):
            skipped, doubtful = True, False
        elif closing:  # Such as last year's figures, or cases that were added under the total.
            skipped = bool(
                incomplete
                or self.apart[self.size - LAST_ROWS if self.size > LAST_ROWS else 0 : row + 1].any()
            )
            doubtful = not incomplete
        else:
            skipped, doubtful = False, False
            if is_total or (at_end and self.named[row]):
                self.named_cases.append(row)
        if skipped:
            self.found.add(row)
        if doubtful:
            self.doubtful.append(row)

    def leads_statistics(self, row: int) -> bool:
        """As Min does, over Max."""
        return row + 1 < self.size and all(
            any(map(STATISTIC.fullmatch, self.texts(at))) for at in (row, row + 1)
        )

    def has_rare_gap(self, row: int) -> bool:
        above = slice(max(row - NEAR_ROWS, 0), row)
        return any(np.isnan(values[row]) and not np.isnan(values[above]).any() for values in self.numbers)

    def exceeds(self, row: int) -> bool:
        """Whether half of its numbers are larger than those of any case just above it."""
        above = np.arange(max(row - NEAR_ROWS, 0), row)
        above = above[~self.named[above]]
        larger = [
            abs(values[row]) > np.fmax.reduce(np.abs(values[above]), initial=np.nan)
            for values in self.numbers
            if not np.isnan(values[row])
        ]
        return 2 * sum(larger) >= max(len(larger), 1)
