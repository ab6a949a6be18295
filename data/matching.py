"""Which case of a corrected table is which case of the original. A case in doubt is left unmatched."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.dataset import Column, Dataset, Ints, Mask

Keys = NDArray[np.uint64]

SAMPLE_CASES = 100
MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Matching:
    old: Dataset
    new: Dataset
    rows: Ints  # For each old row, the new one, or -1.
    name: str | None  # A column that tells every old case from every other.

    @property
    def added(self) -> Ints:
        """The new rows that match no old one."""
        return np.delete(np.arange(len(self.new)), self.rows[self.rows >= 0])

    def could_be(self, old_rows: Ints) -> Ints:
        """The added rows that may be some of these old ones, changed past recognition or repeated."""
        added = self.added
        if self.name:
            ours, theirs = _row_keys(self.old, self.new, [self.name])
            return added[np.isin(theirs[added], ours[old_rows])]
        return added if (self.rows[old_rows] < 0).any() else added[:0]


def match_cases(old: Dataset, new: Dataset) -> Matching:
    """By a label or an ID, then by values, then by the place among cases that are already matched."""
    kept = [name for name in old.columns if name in new.columns and _mostly_kept(old, new, name)]
    ids = (
        name for name in kept if name != old.label and _is_id(old.columns[name]) and _is_id(new.columns[name])
    )
    names = [name for name in (old.label, next(ids, None)) if name and name in kept]
    measured = [name for name in kept if name not in names]
    values = _row_keys(old, new, measured)
    names = [name for name in names if not _renumbered(old, new, name, kept)]
    found = np.full(len(old), -1)
    if not (names or measured):
        return Matching(old, new, found, None)

    whole = _row_keys(old, new, names, values)
    _accept(found, _twins(*whole, repeats=True))
    for name in names:
        _accept(found, _twins(*_row_keys(old, new, [name])))
    if names and measured:
        _accept(found, _twins(*values))

    forward, backward = _beside_neighbours(found, len(new))
    fits = np.flatnonzero((found < 0) & (forward == backward) & (forward >= 0))
    corrected = np.full(len(old), -1)
    if len(fits):
        alike = _mostly_alike(old, new, names or measured, fits, forward[fits])
        corrected[fits[alike]] = forward[fits[alike]]
    _accept(found, corrected)
    unique = next((name for name in names if _distinct(keys(old.columns[name]))), None)
    if not unique:  # Rows that are the same in every way are told apart by their places alone.
        for place in (forward, backward):
            _accept(found, np.where(whole[0] == whole[1][place], place, -1))
    return Matching(old, new, found, unique)


def _accept(found: Ints, candidates: Ints) -> None:
    """Gives each row that has no match its candidate, unless another row has it."""
    rows = np.flatnonzero((found < 0) & (candidates >= 0))
    rows = rows[~np.isin(candidates[rows], found)]
    rows = rows[np.unique(candidates[rows], return_index=True)[1]]
    found[rows] = candidates[rows]


def _twins(ours: Keys, theirs: Keys, repeats: bool = False) -> Ints:
    """For each of our rows, their one row with its key, or -1. Repeats pair in order if they are as many."""
    our_order, their_order = np.argsort(ours, kind="stable"), np.argsort(theirs, kind="stable")
    ours, theirs = ours[our_order], theirs[their_order]
    our_start, their_start = np.searchsorted(ours, ours), np.searchsorted(theirs, ours)
    count = np.searchsorted(ours, ours, "right") - our_start
    paired = (count == np.searchsorted(theirs, ours, "right") - their_start) & (repeats | (count == 1))
    twins = np.full(len(ours), -1)
    twins[our_order[paired]] = their_order[(their_start + np.arange(len(ours)) - our_start)[paired]]
    return twins


def _beside_neighbours(found: Ints, size: int) -> list[Ints]:
    """Where each row would be, counting on from the last matched row, and back from the next; or -1."""
    rows = np.arange(len(found))
    matched = np.concatenate([[-1], rows[found >= 0], [len(found)]])
    shifts = np.concatenate([[-1], found[found >= 0], [size]]) - matched
    following = np.searchsorted(matched, rows)
    places = (rows + shifts[following - 1], rows + shifts[following])
    return [np.where((place >= 0) & (place < size), place, -1) for place in places]


def _mostly_alike(old: Dataset, new: Dataset, names: list[str], ours: Ints, theirs: Ints) -> Mask:
    same = sum(keys(old.columns[name])[ours] == keys(new.columns[name])[theirs] for name in names)
    alike: Mask = np.asarray(same) >= max(round(0.7 * len(names)), 1)
    return alike


def _mostly_kept(old: Dataset, new: Dataset, name: str) -> bool:
    """False where a correction changed the whole column, as new units do."""
    fewer, more = sorted((keys(old.columns[name]), keys(new.columns[name])), key=len)
    return bool(np.isin(fewer[:: len(fewer) // SAMPLE_CASES + 1], more).mean() > 0.5)


def _is_id(column: Column) -> bool:
    whole = column.kind != "number" or not (column.values % 1).any()
    return column.missing is None and whole and _distinct(keys(column))


def _distinct(values: Keys) -> bool:
    return all(np.diff(np.sort(some)).all() for some in (values[:SAMPLE_CASES], values))


def _renumbered(old: Dataset, new: Dataset, name: str, kept: list[str]) -> bool:
    """Whether a column only counts the rows, and did so afresh after some were moved, added or removed."""
    column = new.columns[name]
    counts = column.values
    if column.dictionary is not None:  # As Obs 1, Obs 2 do.
        digits = pc.extract_regex(column.dictionary, r"(?P<count>[0-9]{1,15})$")
        counts = pc.struct_field(digits, 0).cast(pa.float64()).to_numpy(zero_copy_only=False)[counts]
    if (np.diff(counts) != 1).any():
        return False
    values = _row_keys(old, new, [other for other in kept if other != name])
    twins = _twins(*_row_keys(old, new, [name]))
    in_step = np.count_nonzero((values[0] == values[1][twins]) & (twins >= 0))
    return bool(2 * in_step < min(np.isin(*values).sum(), np.isin(*values[::-1]).sum()))


def _row_keys(
    old: Dataset, new: Dataset, names: list[str], start: tuple[Keys, Keys] | None = None
) -> tuple[Keys, Keys]:
    """A hash of each old row and each new one, over some columns."""
    ours, theirs = start or (np.zeros(len(old), np.uint64), np.zeros(len(new), np.uint64))
    for name in names:
        ours, theirs = mixed(ours, keys(old.columns[name])), mixed(theirs, keys(new.columns[name]))
    return ours, theirs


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
