"""Which case of a corrected table is which case of the original."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from analysis.dataset import Column, Dataset

Keys = NDArray[np.uint64]

SAMPLE_CASES = 100
MIXER = np.uint64(0x9E3779B97F4A7C15)


def match_cases(old: Dataset, new: Dataset, cases: Iterable[int]) -> dict[int, int]:
    """By label, or else by values, or else by position if the tables line up. Leaves out what is in doubt."""
    rows = old.rows_of(sorted(cases))
    if not len(rows):
        return {}
    before, after = row_keys(old, new)
    in_place = len(old) == len(new) and bool(before.any()) and np.mean(before == after) > 0.5
    attempts, same_place = [(before, after)] if before.any() else [], np.full(len(rows), in_place)
    if old.label and old.label in new.columns:
        names, new_names = keys(old.columns[old.label]), keys(new.columns[old.label])
        attempts = [(names, new_names), (mixed(before, names), mixed(after, new_names)), *attempts]
        if in_place:
            same_place = names[rows] == new_names[rows]
    elif in_place:
        # A case corrected where it stood has a twin nowhere else; one that was moved has.
        same_place = (before[rows] == after[rows]) | ~np.isin(after[rows], before)
    found = np.full(len(rows), -1)
    for candidates in [
        *(only_twins(ours, theirs)[rows] for ours, theirs in attempts),
        np.where(same_place, rows, -1),
    ]:
        found = np.where((found < 0) & ~np.isin(candidates, found), candidates, found)
    pairs = zip(old.cases[rows[found >= 0]].tolist(), new.cases[found[found >= 0]].tolist(), strict=True)
    return dict(pairs)


def same_order(old: Dataset, new: Dataset) -> bool:
    """Whether nearly every case is where it was."""
    before, after = row_keys(old, new)
    return len(old) == len(new) and bool(before.any() and np.mean(before == after) > 0.95)


def only_twins(ours: Keys, theirs: Keys) -> NDArray[np.intp]:
    """For each of our rows, their row with its key, if each side has just one; otherwise -1."""
    _, groups, counts = np.unique(ours, return_inverse=True, return_counts=True)
    distinct, firsts, their_counts = np.unique(theirs, return_index=True, return_counts=True)
    at = np.searchsorted(distinct, ours).clip(max=len(distinct) - 1)
    return np.where((distinct[at] == ours) & (counts[groups] == 1) & (their_counts[at] == 1), firsts[at], -1)


def row_keys(old: Dataset, new: Dataset) -> tuple[Keys, Keys]:
    """A hash of each row, over the columns that the correction left mostly alone; zero if there are none."""
    before, after = np.zeros(len(old), np.uint64), np.zeros(len(new), np.uint64)
    for name, column in old.columns.items():
        if name in new.columns and name != old.label:
            ours, theirs = keys(column), keys(new.columns[name])
            if np.isin(ours[:: len(ours) // SAMPLE_CASES + 1], theirs).mean() > 0.5:
                before, after = mixed(before, ours), mixed(after, theirs)
    return before, after


def keys(column: Column) -> Keys:
    if column.dictionary is None:
        values = np.nan_to_num(column.values, nan=np.inf) + 0.0
    else:
        values = np.array([*map(hash, column.levels), 1], np.int64)[column.values]
    return np.frombuffer(values, np.uint64)


def mixed(hashes: Keys, more: Keys) -> Keys:
    hashes = (hashes + more + MIXER) * MIXER
    hashes = (hashes ^ (hashes >> np.uint64(32))) * MIXER
    return hashes ^ (hashes >> np.uint64(29))
