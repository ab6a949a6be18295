"""How closely columns go with one variable, each on its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from analysis.dataset import Column, Floats, Ints, sampled_rows

BUDGET, MIN_SAMPLED = 3_000_000, 5_000  # Values that are read; cases.
CASES_PER_LEVEL = 4  # With fewer, a category goes with anything.


@dataclass(frozen=True)
class Association:
    column: str
    # Pearson's correlation of two numbers; the correlation ratio of a number and a category; Cramér's V.
    measure: Literal["r", "η", "V"]
    value: float
    n: int  # The cases that have both.


def associations(target: Column, columns: Sequence[Column], rows: Ints) -> tuple[list[Association], int]:
    """The closest first, and how many cases they rest on: large data are sampled.

    A column with gaps ranks by what it accounts for among all the cases, so that a few cannot put it first.
    """
    rows = rows if target.missing is None else rows[~target.missing[rows]]
    rows = sampled_rows(rows, max(BUDGET // max(len(columns), 1), MIN_SAMPLED))
    values = target.values[rows]
    found = filter(None, (_association(target, values, column, rows) for column in columns))
    return sorted(found, key=lambda own: -(own.value**2) * own.n), len(rows)


def _association(target: Column, one: Floats, column: Column, rows: Ints) -> Association | None:
    other = column.values[rows]
    if column.missing is not None:
        known = ~column.missing[rows]
        one, other = one[known], other[known]
    if len(one) < 3 or one.min() == one.max() or other.min() == other.max():
        return None
    for own, codes in ((target, one), (column, other)):
        if own.dictionary is not None and np.count_nonzero(np.bincount(codes)) * CASES_PER_LEVEL > len(one):
            return None
    if target.dictionary is None and column.dictionary is None:
        return Association(column.name, "r", correlation(one, other), len(one))
    if target.dictionary is None or column.dictionary is None:
        numbers, codes = (one, other) if target.dictionary is None else (other, one)
        return Association(column.name, "η", _correlation_ratio(numbers, codes), len(one))
    return Association(column.name, "V", _cramers_v(one, other), len(one))


def _unit(values: Floats) -> Floats:
    """Centred, and of length 1."""
    scaled = values / np.abs(values).max()
    centred: Floats = scaled - scaled.mean()
    return centred / float(np.sqrt((centred**2).sum()))


def correlation(one: Floats, other: Floats) -> float:
    """Both vary."""
    return float(np.clip((_unit(one) * _unit(other)).sum(), -1, 1))


def _correlation_ratio(numbers: Floats, codes: Floats | Ints) -> float:
    own = codes.astype(np.intp)
    between = np.bincount(own, _unit(numbers)) ** 2 / np.bincount(own).clip(min=1)
    return min(float(np.sqrt(between.sum())), 1.0)


def _cramers_v(one: Floats | Ints, other: Floats | Ints) -> float:
    first, second = one.astype(np.intp), other.astype(np.intp)
    down, across = np.bincount(first), np.bincount(second)
    cells, counts = np.unique(first * len(across) + second, return_counts=True)
    phi_squared = (counts / down[cells // len(across)] * counts / across[cells % len(across)]).sum() - 1
    shorter = min(np.count_nonzero(down), np.count_nonzero(across))
    return float(np.sqrt(np.clip(phi_squared / (shorter - 1), 0, 1)))
