"""Cases held out of every fit, to score models on later. In what is stored, a hold-out is a "seal"."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from analysis.case_list import CaseList
from analysis.dataset import Dataset, Ints
from analysis.grammar.expression import Expression, abbreviated, cases_in, display_name
from analysis.grammar.variables import evaluate
from analysis.model.as_json import ListStore, from_json, to_json
from analysis.model.spec import ModelSpec
from analysis.preparation.prepared import prepared
from data.matching import Matching
from problems import Problem

IN_COLUMNS = ("share", "seed", "fitted_before", "spent", "may_open")  # Those fields that queries use.


@dataclass(frozen=True)
class Split:
    """How the cases were chosen. Its str() completes "20 cases …"."""

    kind: Literal["random", "clusters", "last", "condition"] = "random"
    by: Expression | None = None  # The clusters, or what the cases meet. The end of a file has none.

    def __str__(self) -> str:
        if self.kind == "clusters" and self.by:
            return f"in whole clusters of {display_name(self.by)}, chosen at random"
        if self.kind == "last":
            return f"at the end, where {self.by}" if self.by else "at the end of the file"
        return f"where {abbreviated(self.by)}" if self.by else "chosen at random"


@dataclass(frozen=True)
class Holdout:
    share: float
    seed: int = field(default_factory=lambda: secrets.randbits(48))
    fitted_before: bool = False  # Models had already been fitted to these cases.
    spent: bool = False  # Models have been scored on them. They stay out of the fits.
    may_open: bool = True  # False for a hold-out that someone else set, such as a class's.
    cases: CaseList | None = None  # The held-out cases, where they are not those that the seed draws.
    split: Split = Split()


def held_rows(holdout: Holdout, whole: Dataset) -> Ints:
    """Ascending."""
    return drawn_rows(holdout, len(whole)) if holdout.cases is None else whole.rows_of(holdout.cases)


def open_rows(holdout: Holdout, whole: Dataset) -> Ints:
    return np.delete(np.arange(len(whole)), held_rows(holdout, whole))


def drawn_rows(holdout: Holdout, size: int) -> Ints:
    """A random share of the rows among `size`, ascending. Stored hold-outs need this never to change.

    Rows are ranked by SplitMix64 (Steele, Lea and Flood 2014), whose values never repeat, since NumPy
    does not promise that its samplers stay the same between versions.
    """
    count = min(max(round(holdout.share * size), 1), size - 1)
    draws = np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    draws += np.uint64(holdout.seed % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        draws ^= draws >> np.uint64(shift)
        draws *= np.uint64(factor)
    return np.flatnonzero(draws < np.partition(draws, count)[count])


@dataclass(frozen=True)
class CarriedHoldout:
    """What became of the held-out cases in other data."""

    found: int
    lost: int
    doubtful: int  # Unmatched new cases that were held out, since they may be held-out ones.
    joined: int = 0  # Other new cases that were held out, for meeting its condition or being of its clusters.


def carried_holdout(
    holdout: Holdout | None, matching: Matching, specs: Sequence[ModelSpec], fitted: bool
) -> tuple[Holdout | None, CarriedHoldout | None]:
    """The same cases held out in the new data. `fitted` says whether the steps' `specs` had models."""
    if holdout is None:
        return None, None
    old, new = matching.old, matching.new
    held = held_rows(holdout, old)
    found, doubtful = matching.rows[held], matching.could_be(held)
    found = found[found >= 0]
    still_open = len(new) - len(matching.added) - len(found)
    if not (len(found) and len(doubtful) < still_open):
        raise Problem(
            "The held-out cases cannot be told from the others in these data, so they might come into view.",
            "Check that it is the same table, with its names or IDs. Or bring the cases back first.",
        )
    joined = np.setdiff1d(_alike(holdout.split, found, matching, specs), doubtful)
    rows = np.unique(np.concatenate([found, doubtful, joined]))
    # A doubtful case may just as well be an open one, which the models have seen.
    seen = fitted and np.isin(doubtful, matching.could_be(open_rows(holdout, old))).any()
    holdout = replace(
        holdout,
        share=len(rows) / len(new),
        cases=CaseList(new.cases[rows]),
        fitted_before=holdout.fitted_before or bool(seen),
    )
    return holdout, CarriedHoldout(len(found), len(held) - len(found), len(doubtful), len(joined))


def _alike(split: Split, found: Ints, matching: Matching, specs: Sequence[ModelSpec]) -> Ints:
    """The new cases that would have been chosen with those found again.

    The split may name a column as any step did, so the latest step that knows the name prepares the data.
    """
    added = matching.added
    if split.by is None:
        return added[added > found.min()] if split.kind == "last" else added[:0]
    for spec in [*reversed(specs), ModelSpec()]:
        if cases_in(spec.expanded(split.by)):  # Their numbers have changed, as have those of the corrections.
            break
        with suppress(Problem):
            values = evaluate(split.by, prepared(matching.new, replace(spec, corrections=()))).values
            return added[np.isin(values[added], values[found] if split.kind == "clusters" else 1)]
    return added[:0]


def holdout_values(holdout: Holdout | None, lists: ListStore) -> dict[str, Any]:
    """As the columns of a workspace or class."""
    holdout = holdout or Holdout(0.0, 0)
    rest = {name: value for name, value in to_json(holdout, lists).items() if name not in IN_COLUMNS}
    return {f"seal_{name}": getattr(holdout, name) for name in IN_COLUMNS} | {"seal_rest": rest or None}


def holdout_in(row: Any, lists: ListStore) -> Holdout | None:
    if not row.seal_share:
        return None
    stored = {name: getattr(row, f"seal_{name}") for name in IN_COLUMNS}
    return from_json(Holdout, stored | (row.seal_rest or {}), lists)
