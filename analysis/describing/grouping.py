"""Any column as a few groups, to colour, split or describe the cases by."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from analysis.dataset import Column, Floats, Ints, date_text
from analysis.describing.column_profile import present_values
from analysis.describing.descriptives import level_counts
from analysis.wording.formats import short_number

OTHER_LEVELS = "other levels"
GLANCE = 2_000  # Values that are looked at first, which mostly settles whether there are few.


@dataclass(frozen=True, eq=False)
class Ordered(Column):
    """A category made from numbers or dates, so that its levels rise."""


def grouped(column: Column, most: int) -> Column:
    """Up to `most` levels: a category's commonest, a number's few values, or else its quarters."""
    if column.dictionary is not None and len(column.dictionary) <= most:
        return column
    if (key := ("grouped", most)) not in column.memo:
        column.memo[key] = _ranges(column, most) if column.dictionary is None else _commonest(column, most)
    groups: Column = column.memo[key]
    return groups


def few_values(column: Column, most: int) -> Floats | None:
    """The different numbers, ascending, unless there are more than `most`."""
    glimpsed = np.unique(column.values[:GLANCE])
    if np.isfinite(glimpsed).sum() > most:
        return None
    values = np.unique(present_values(column))
    return values if len(values) <= most else None


def split(rows: Ints, groups: Column | None) -> dict[int, Ints]:
    """The rows of each level that has any, by its code, and last those with none, under -1."""
    if groups is None:
        return {0: rows}
    codes = groups.values[rows]
    ends = np.cumsum(np.bincount(codes + 1))
    # NumPy sorts 16-bit numbers by radix, which is several times quicker.
    order = np.argsort(codes.astype(np.int16) if len(ends) < 2**15 else codes, kind="stable")
    parts = list(enumerate(np.split(rows[order], ends[:-1]), -1))
    return {code: own for code, own in [*parts[1:], parts[0]] if len(own)}


def level_name(groups: Column, code: int) -> str:
    return groups.levels[code] if code >= 0 else "missing"


def _commonest(column: Column, most: int) -> Column:
    assert column.dictionary is not None
    counts, _ = level_counts(column)
    kept = np.sort(np.argsort(-counts, kind="stable")[: most - 1])
    codes = np.append(np.full(len(counts), len(kept)), -1).astype(np.int32)
    codes[kept] = np.arange(len(kept))
    levels = pa.array([*column.dictionary.take(kept).to_pylist(), OTHER_LEVELS], pa.string())
    return replace(column, kind="category", values=codes[column.values], dictionary=levels, parts=None)


def _ranges(column: Column, most: int) -> Column:
    lows = highs = few_values(column, most)
    if lows is None or highs is None:
        ordered = np.sort(present_values(column))
        quartiles = ordered[(np.arange(1, 4) * len(ordered) - 1) // 4]
        # Where most cases share the highest value, that is a group of its own.
        below_top = ordered[np.searchsorted(ordered, ordered[-1]) - 1]
        highs = np.unique(np.append(quartiles.clip(max=below_top), ordered[-1]))
        lows = ordered[np.append(0, np.searchsorted(ordered, highs[:-1], "right"))]
    write = date_text if column.kind == "date" else short_number
    levels = [" to ".join(dict.fromkeys(map(write, ends))) for ends in zip(lows, highs, strict=True)]
    codes = np.where(np.isnan(column.values), -1, np.searchsorted(highs, column.values)).astype(np.int32)
    return Ordered(column.name, "category", codes, pa.array(levels, pa.string()), unit=column.unit)
