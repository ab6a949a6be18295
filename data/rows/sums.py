"""Rows whose numbers are the sums or the means of other rows, in whatever language they are named.

Evidence is counted in digits: a match that one row in a million would make by chance is worth 6.
"""

import heapq
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.dataset import Floats, Ints, Mask

LAST_ROWS = 8
NEAR_ROWS = 50
MAX_SUSPECTS = 2_000
MAX_SUBTOTALS = 300  # Within one larger total.
CERTAIN, LIKELY, ENOUGH_IF_MARKED = 4.5, 2.0, 2.5
NO_EVIDENCE = -np.inf


@dataclass(frozen=True)
class Tally:
    """Of some cases, by column."""

    sums: Floats
    counts: Floats

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.sums + other.sums, self.counts + other.counts)

    def __sub__(self, other: "Tally") -> "Tally":
        return Tally(self.sums - other.sums, self.counts - other.counts)


def step_of(values: Floats) -> float:
    """The largest power of ten of which they are all multiples."""
    values = np.abs(values[np.isfinite(values) & (values != 0)])
    scaled = values.clip(max=1e200) / 10.0 ** np.arange(9, -10, -1)[:, None]
    whole = (np.abs(scaled - scaled.round()) <= 1e-13 * scaled).all(axis=1)
    return 10.0 ** (9 - int(whole.argmax())) if whole.any() and len(values) else 1e-10


def rounding(values: Floats, steps: Floats, counts: Floats | Ints) -> Floats:
    """How far a sum can be from that of its parts, if each was rounded by itself."""
    sizes = np.abs(values)
    slack: Floats = np.minimum(0.6 * steps * np.sqrt(counts + 1), 0.005 * sizes) + 1e-9 * sizes
    return slack


@dataclass(frozen=True)
class Sums:
    numbers: list[Floats]
    named: Mask  # The rows with a word such as “Total”.
    lacking: Mask  # Those without a name or a date that many rows have.
    apart: Mask  # Those under a gap or a heading.
    ending: int  # From here on, every row is called a summary.
    peaks: Floats
    steps: Floats

    @classmethod
    def of(cls, numbers: list[Floats], named: Mask, lacking: Mask, apart: Mask, ending: int) -> "Sums":
        peaks = np.array([np.fmax.reduce(values) for values in numbers])
        steps = np.array([step_of(values[:: len(values) // 200 + 1]) for values in numbers])
        return cls(numbers, named, lacking, apart, ending, peaks, steps)

    def __len__(self) -> int:
        return len(self.named)

    def find(self) -> tuple[list[int], list[int]]:
        """Those under their cases, over them or among them; and any that only come near."""
        found, doubtful = self.under_their_cases(np.arange(max(len(self) - LAST_ROWS, 0), len(self)))
        if len(found) < 2:
            rows = np.delete(np.arange(len(self)), found)[::-1]
            upwards = self.turned(rows if found else slice(None, None, -1))
            found += rows[upwards.under_their_cases(np.empty(0, int))[0]].tolist()
        if not found:
            found, near = self.among_its_cases()
            doubtful = doubtful or near
        return found, doubtful

    def turned(self, rows: Ints | slice) -> "Sums":
        numbers, apart = [values[rows] for values in self.numbers], np.roll(self.apart[rows], 1)
        marks = {"named": self.named[rows], "lacking": self.lacking[rows], "apart": apart}
        return replace(self, numbers=numbers, ending=len(apart), **marks)  # type: ignore[arg-type]

    def tally(self, start: int, end: int) -> Tally:
        sums, counts = np.zeros((2, len(self.numbers)))
        for column, values in enumerate(self.numbers):
            part = values[start:end]
            if np.isnan(total := part.sum()):
                part = part[~np.isnan(part)]
                total = part.sum()
            sums[column], counts[column] = total, len(part)
        return Tally(sums, counts)

    def under_their_cases(self, suspects: Ints) -> tuple[list[int], list[int]]:
        """A row may sum the cases since the last total, or since a gap, or from the top."""
        gaps = np.flatnonzero(self.apart | np.roll(self.named & self.lacking, 1))
        kinds = [np.flatnonzero(self.named), np.flatnonzero(self.lacking), gaps, gaps[gaps > 0] - 1]
        suspects = np.unique(np.concatenate([suspects, *(own for own in kinds if len(own) <= MAX_SUSPECTS)]))
        found: list[int] = []
        above = section = nothing = self.tally(0, 0)
        starts = deque([nothing], MAX_SUBTOTALS)
        start = done = 0
        while True:
            evidence, following = NO_EVIDENCE, [start] if 0 < start < len(self) else []
            later = suspects[np.searchsorted(suspects, start) :]
            for row in map(int, heapq.merge(following, later, self.running_sums(start))):
                if len(passed := gaps[np.searchsorted(gaps, done) : np.searchsorted(gaps, row)]):
                    section = above = above + self.tally(done, passed[-1])
                    done = passed[-1]
                above, done = above + self.tally(done, row), row
                since = self.nearest(row, above, starts) if row == start else starts[-1]
                tops = {id(top): top for top in (since, section, nothing)}.values()
                evidence = max(self.evidence(row, above - top, bool(found)) for top in tops)
                if evidence >= self.needed(row, found):
                    break
            else:
                return found, [done] if done == len(self) - 1 and evidence >= LIKELY else []
            found.append(row)
            starts.append(above)
            start = done = row + 1

    def nearest(self, row: int, above: Tally, starts: deque[Tally]) -> Tally:
        """A total under a total may reach back to any earlier one. An average is of the same group."""
        values = np.array([values[row] for values in self.numbers])
        errors = np.abs(above.sums - np.array([start.sums for start in starts]) - values) / np.abs(values)
        matches = np.count_nonzero(errors < 0.005, axis=1)
        return starts[int(matches.argmax())] if matches.any() else starts[max(len(starts) - 2, 0)]

    def running_sums(self, start: int) -> Iterator[int]:
        """The rows that, in some column, exceed each row since `start` and equal their sum."""
        seen, size = 2, 32
        while start + seen < len(self):
            values = np.stack([values[start : start + size] for values in self.numbers])
            values[np.isnan(values)] = 0
            sums, highest = np.cumsum(values, axis=1), np.maximum.accumulate(values, axis=1)
            later, sums, highest = values[:, seen:], sums[:, seen - 1 : -1], highest[:, seen - 1 : -1]
            slack = rounding(later, self.steps[:, None], np.arange(seen, values.shape[1]))
            hits = (later > np.maximum(highest, 0)) & (np.abs(later - sums) <= slack)
            yield from (start + seen + np.flatnonzero(hits.any(axis=0))).tolist()
            if not ((np.abs(values).sum(axis=1) <= 1.01 * self.peaks) & (self.peaks > 0)).any():
                return  # No row is large enough.
            seen, size = size, 4 * size

    def among_its_cases(self) -> tuple[list[int], list[int]]:
        """As the world is among countries, or a total that was sorted with the rest."""
        whole = self.tally(0, len(self))
        halves = np.flatnonzero(np.isclose(2 * self.peaks, whole.sums, rtol=0.02) & (self.peaks > 0))
        rows = Counter(int(np.argmax(self.numbers[column] == self.peaks[column])) for column in halves)
        for row, columns in rows.items():
            if self.evidence(row, whole - self.tally(row, row + 1), False) >= self.needed(row, []):
                return [row], []
            lone = all(np.count_nonzero(self.numbers[at] > 0.4 * self.peaks[at]) == 1 for at in halves)
            if lone and columns > 1 and 2 * columns >= len(self.numbers) and len(self) > LAST_ROWS:
                return [], [row]
        return [], []

    @cached_property
    def marked(self) -> Mask:
        return self.named | self.lacking

    @cached_property
    def enough_if_marked(self) -> float:
        """The more rows are marked, the more easily one of them matches by chance."""
        return min(ENOUGH_IF_MARKED + float(np.log10(np.count_nonzero(self.marked))), CERTAIN)

    def needed(self, row: int, found: list[int]) -> float:
        """Once there are subtotals, a row that looks like them needs less, and any other more."""
        if self.named[row] and (row >= self.ending or len(found) > 1):
            return 0.0
        if len(found) < 2:
            return self.enough_if_marked if self.marked[row] else CERTAIN
        if self.marked[row] or row == found[-1] + 1:
            return 1.0
        return 2 * CERTAIN if self.marked[found[-2:]].all() else LIKELY + np.log10(len(found))

    def evidence(self, row: int, group: Tally, others_found: bool) -> float:
        """For its summarising a group. Each column that is neither the sum nor the mean counts against."""
        near = np.arange(row - min(int(group.counts.max()), NEAR_ROWS), row + 1)
        recent = np.stack([values[near] for values in self.numbers])
        judged = ~np.isnan(recent[:, -1]) & (group.counts > 0)
        judged &= (recent[:, -1] != 0) | (np.abs(group.sums) > 1e-9)
        if not judged.any():
            return NO_EVIDENCE
        recent, steps = np.nan_to_num(recent[judged]), self.steps[judged]
        values, before, sums, counts = recent[:, -1], recent[:, -2], group.sums[judged], group.counts[judged]
        sizes, errors, slack = np.abs(values), np.abs(values - sums), rounding(values, steps, counts)
        written = np.minimum([step_of(value) for value in values[:, None]], np.maximum(steps, 1))
        named, marked, is_sum = self.named[row], self.marked[row], errors <= slack
        plainly = (named and (self.lacking[row] or row >= self.ending)) or (marked and others_found)
        if counts.max() == 1:  # A case may well repeat the one before it.
            repeats = marked and (errors <= 0.51 * written).all()
            return CERTAIN if repeats and (plainly or any(self.running_sums(row + 1))) else NO_EVIDENCE
        largest = sizes > np.abs(recent[:, :-1]).max(axis=1) + 2 * slack
        # In 1, 2, 3 and in 1, 1, 2, 4 the last is the sum of the rest.
        series = (np.abs(values - 2 * before + recent[:, -3]) <= slack) & (counts < 4)
        series |= (np.abs(values - 2 * before) <= 2 * slack) & (counts > 2)
        if not plainly and not (is_sum & ~series & (largest | marked)).any():
            is_sum[:] = False
        is_mean = ~is_sum & (np.abs(values - sums / counts) <= 0.51 * written + 1e-9 * sizes)
        as_means = np.log10((np.abs(values - before) / written).clip(1, 1e8))[is_mean].sum()
        against = np.count_nonzero(~is_sum & ~is_mean)
        at_end = row >= len(self) - LAST_ROWS
        if is_sum.any():
            as_sums = np.log10((sizes / np.maximum(written, 2 * errors)).clip(1, 1e8))[
                is_sum & (counts > 1)
            ].sum()
            dwarfing = 2 * np.log10(counts[is_sum & largest].max(initial=1))
            evidence = float(as_sums + as_means + dwarfing - against)
            # Few people total some rows and then no others.
            expected = plainly or others_found or (at_end and counts.max() > 3)
            return evidence if expected or any(self.running_sums(row + 1)) else evidence - CERTAIN
        if named:
            return float(as_means) if 3 * against <= len(values) else NO_EVIDENCE
        return float(as_means) if not against and len(values) > 1 and (marked or at_end) else NO_EVIDENCE
