"""Which rows might be totals or subtotals, and what their numbers say of that."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from analysis.dataset import Floats, Ints, Mask
from data.rows.sums import CERTAIN, EXACT, Numbers, running_totals, tally_of

FIRST_ROWS, LAST_ROWS = 3, 8  # Where the summaries of a whole table stand.
TRIED_ROWS = 50  # Of a kind, before all are.


class Trial(NamedTuple):
    evidence: float
    table: "Table"
    rows: Ints


@dataclass(frozen=True)
class Table:
    """The rows not yet found to be summaries, from the top or from the bottom."""

    places: Ints  # In the whole table.
    numbers: Numbers
    labels: list[Ints]  # As codes, with -1 for none.
    named: Mask  # The rows with a word such as “Total”.
    lacking: Mask  # Those with no name or date where many have one.

    def __len__(self) -> int:
        return len(self.places)

    def take(self, rows: Mask | slice) -> "Table":
        labels = [codes[rows] for codes in self.labels]
        return Table(self.places[rows], self.numbers.take(rows), labels, self.named[rows], self.lacking[rows])

    def evidence(self, rows: Ints, groups: Floats, tolerance: float) -> Floats:
        return self.numbers.evidence(rows, groups, self.marked[rows], tolerance)

    @cached_property
    def loners(self) -> tuple[Ints, Floats]:
        """The rows at each end, and any giant, as the world is among countries; and the tally of the rest."""
        numbers, whole = self.numbers, self.numbers.tally()
        shares = whole[1, 0] ** 2 / whole[2, 0]
        giants = [np.nanargmax(own) for own, few in zip(numbers.columns, shares, strict=True) if 1 < few < 5]
        ends = [np.arange(min(len(self), FIRST_ROWS)), len(self) - 1 - np.arange(min(len(self), LAST_ROWS))]
        ends += [np.array([row]) for row in set(giants)]
        beyond = [np.cumsum(tally_of(numbers.at(rows)), axis=1) for rows in ends]
        return np.concatenate(ends), whole - np.concatenate(beyond, axis=1)

    def likeliest_total(self, tolerance: float) -> Trial:
        rows, groups = self.loners
        evidence = self.evidence(rows, groups, tolerance)
        # A mark is worth less where many have it.
        for marks, worth in ((self.named, 2.5), (self.lacking, 2)):
            evidence += marks[rows] * max(worth - np.log10(np.count_nonzero(marks) or 1), 0)
        marked = self.marked[rows]
        evidence[~marked & (rows > 0) & (rows < len(self) - 1)] -= 1.5
        evidence[np.isnan(evidence) | (groups[0].max(axis=1) < np.where(marked, 2, 3))] = 0
        return Trial(float(evidence.max()), self, rows[[evidence.argmax()]])

    def likeliest_subtotals(self, tolerance: float) -> Trial:
        """Under their cases, or over them."""
        ways = self, self.upwards
        tried = [(way.as_subtotals(kind, tolerance), way, kind) for way in ways for kind in way.kinds]
        if tolerance == EXACT and max((trial[0] for trial in tried), default=0) < CERTAIN:
            chains = ((way, running_totals(values)) for way in ways for values in way.numbers.columns)
            tried += [
                (way.as_subtotals(kind, tolerance), way, kind) for way, kind in chains if way.may_be(kind)
            ]
        evidence, way, kind = max(tried, key=lambda trial: trial[0], default=(0, self, self.named[:0]))
        return Trial(evidence, way, np.flatnonzero(kind))

    @cached_property
    def upwards(self) -> "Table":
        return self.take(slice(None, None, -1))

    @cached_property
    def kinds(self) -> list[Mask]:
        return [*filter(self.may_be, self.rows_alike())]

    def rows_alike(self) -> Iterator[Mask]:
        """In their names, in lacking a label, in having that of a large row, or in ending a group."""
        yield self.named
        largest = np.argsort(-np.nan_to_num(self.numbers.columns[-1][:2_000]))[:3]
        for codes in self.labels:
            yield from (codes == code for code in {-1, *codes[largest].tolist()})
            yield np.append(codes[1:] != codes[:-1], True)

    @cached_property
    def marked(self) -> Mask:
        return self.named | self.lacking

    def may_be(self, kind: Mask) -> bool:
        """Few people total some rows and then no others, without saying so."""
        count = int(np.count_nonzero(kind))
        throughout = count > 1 and kind[-LAST_ROWS:].any()
        return 0 < count <= len(self) / 2 and bool(throughout or self.marked[kind].all())

    def as_subtotals(self, kind: Mask, tolerance: float) -> float:
        """The evidence that most of the first rows of a kind summarise the runs above them."""
        reach = kind.argmax() + 1 + TRIED_ROWS * len(self) // np.count_nonzero(kind)
        rows = np.flatnonzero(kind[:reach])[: 2 * TRIED_ROWS]
        groups, marked = self.numbers.runs_above(rows), self.marked[rows].all()
        if len(rows) > 1:  # What is the same in each, such as a dose, is part of the design.
            groups[:, :, np.ptp(self.numbers.at(rows), axis=0) == 0] = 0
        each = self.evidence(rows, groups, tolerance)[groups[0].max(axis=1) > 1]
        each = each[~np.isnan(each)]
        if np.count_nonzero(each > 1) < max(len(each) / 2, 1 if marked else 2):
            return 0
        return float((each.clip(0) - 1).sum()) + (2 if marked else 0)
