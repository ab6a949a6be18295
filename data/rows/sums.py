"""How strongly a row's numbers show it to be the sum or the mean of other rows, whatever it is called.

Evidence is counted in digits: a match that one case in a million would make by chance is worth 6.
A tally is an array of the counts, sums and sums of squares of some groups of rows, by group and column.
"""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Floats, Ints, Mask

MAX_RUN = 32_768  # Of cases under one subtotal that nothing else marks.
CERTAIN, LIKELY = 4.5, 3.0
EXACT, ROUGH = 0.005, 0.15  # How far a total may be off: by rounding, or because it is out of date.


def last_place(values: Floats) -> Floats:
    """The largest power of ten that divides each. It is infinite for 0 and NaN, which show none."""
    places = np.full(values.shape, 1e-10)
    for power in 10.0 ** np.arange(-9, 10):
        scaled = np.abs(values) / power
        places[np.abs(scaled - scaled.round()) <= 1e-13 * scaled] = power
    return np.where(np.abs(values) > 0, places, np.inf)


def tally_of(values: Floats) -> Floats:
    """Each value as a group of its own."""
    known = np.nan_to_num(values)
    return np.stack([~np.isnan(values), known, known**2])


@dataclass(frozen=True)
class Numbers:
    columns: list[Floats]
    steps: Floats  # The last place to which each column is written.

    @classmethod
    def of(cls, columns: list[Floats]) -> "Numbers":
        sample = np.column_stack([values[:: len(values) // 200 + 1] for values in columns])
        return cls(columns, last_place(sample).min(axis=0))

    def take(self, rows: Ints | Mask | slice) -> "Numbers":
        return Numbers([values[rows] for values in self.columns], self.steps)

    def at(self, rows: Ints) -> Floats:
        return np.stack([values[rows] for values in self.columns], axis=-1)

    def tally(self) -> Floats:
        known = (values[~np.isnan(values)] if np.isnan(values.sum()) else values for values in self.columns)
        return np.array([[[len(own), own.sum(), np.einsum("i,i", own, own)]] for own in known]).T

    def runs_above(self, rows: Ints) -> Floats:
        """For each of some rows, the tally of those since the one before it."""
        tallies, starts = [], np.append(0, rows[:-1] + 1)
        for column in self.columns:
            values = column[: rows[-1] + 1].copy()
            values[rows] = np.nan
            values[absent := np.isnan(values)] = 0
            tallies.append([np.add.reduceat(own, starts) for own in (~absent, values, values**2)])
        return np.array(tallies).transpose(1, 2, 0)

    def evidence(self, rows: Ints, groups: Floats, marked: Mask, tolerance: float) -> Floats:
        """That each row summarises its group. It is NaN where there is nothing to compare.

        A `marked` row stands out in some other way too, as by its name.
        """
        values = self.at(rows)
        counts, sums, squares = groups
        size, means = np.sqrt(squares / counts), sums / counts
        spread = np.sqrt((size**2 - means**2).clip(0))
        unit = np.minimum(last_place(values), np.maximum(self.steps, 1))
        # The number of equal cases that would make up the sum. It is small if one giant makes up most.
        shares = sums**2 / squares

        scale, error, plain = np.maximum(np.abs(values), size), np.abs(values - sums), ~marked[:, None]
        few = shares < 3.1
        allowed = np.where(plain & few, EXACT, tolerance) * scale + 0.51 * unit
        judged = np.isfinite(scale) & (scale > 0) & ~(few & self.in_series(rows, plain))
        judged &= ~(plain & np.isclose(shares, 1) & (error <= allowed))  # It repeats the one that is not 0.
        is_sum = judged & (error <= allowed)
        is_mean = judged & ~is_sum & (np.abs(values - means) <= 0.51 * unit + 1e-9 * scale)

        missed = judged & ~is_sum & ~is_mean & (np.abs(values - means) > spread)  # Not even a weighted mean.

        as_sums, as_means = np.log10(scale / np.maximum(2 * error, unit)), np.log10(spread / unit).clip(0)
        digits = np.select([is_sum, is_mean, missed], [as_sums, as_means, -1], -0.25)
        dwarfing = 2 * np.log10(np.where(is_sum & (shares > 1), shares, 1).max(axis=1))
        evidence = np.where(judged, digits.clip(-1, 8), 0).sum(axis=1) + dwarfing
        matches, columns = (is_sum | is_mean).sum(axis=1), judged.sum(axis=1)
        # One column out of several may be chance, however well it matches.
        evidence = np.where(~marked & (matches == 1) & (columns > 1), evidence.clip(max=LIKELY + 1), evidence)
        averaged = np.where(marked, matches > 3 * missed.sum(axis=1), matches >= columns.clip(2))
        matched = is_sum.any(axis=1) | averaged
        return np.where(columns > 0, np.where(matched, evidence, -1), np.nan)

    def in_series(self, rows: Ints, plain: Mask) -> Mask:
        """Steady growth comes near the sum of all before it: 1, 2, 3 and 1, 2, 4, 8 and 2, 3, 5, 8."""
        places = rows + np.arange(-2, 3)[:, None]
        inside = places.clip(0, len(self.columns[0]) - 1)
        earlier, before, own, after, later = np.where((places == inside)[..., None], self.at(inside), np.nan)
        expected = [(before + after) / 2, np.abs(after - before)]
        for near, far in ((before, earlier), (after, later)):
            expected.append(np.where(plain | (near != far), 2 * near, np.nan))
            expected.append(np.where(plain, 2 * near - far, np.nan))
        return np.asarray(np.isclose(own, expected, rtol=1e-3, atol=0).any(axis=0))

    def sizes(self, rows: Ints, others: Ints, quantile: float) -> Floats:
        """How many times larger some rows are than a quantile of the others, in their median column."""
        usual = np.nanquantile(np.abs(self.at(others[:: len(others) // 2_000 + 1])), quantile, axis=0)
        return np.asarray(np.nanmedian(np.abs(self.at(rows)) / usual, axis=1))


def running_totals(values: Floats) -> Mask:
    """The rows that each equal the sum of several since the last such row."""
    found = np.zeros(len(values), bool)
    start, span, peak = 0, 64, np.fmax.reduce(values[:MAX_RUN])
    while start < len(values):
        some = np.nan_to_num(values[start : start + span])
        sums = np.cumsum(some) - some
        hits = (np.abs(some - sums) < 1e-3 * np.abs(some)) & (np.cumsum(some != 0) > 2)
        if hits.any():
            start += int(hits.argmax()) + 1
            found[start - 1] = True
        elif abs(sums[-1]) <= 2 * peak and span < min(len(values) - start, MAX_RUN):
            span *= 8
        else:
            break
    return found
