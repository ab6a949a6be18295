"""What missing values cost a model: which columns lose which cases, and how those differ from the rest."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.dataset import Column, Ints, Mask
from analysis.grammar.variables import columns_at_same_case, evaluate
from analysis.pipeline.result import Result, per_fit
from analysis.pipeline.sample import needed_variables

MAX_COMPARED = 50
NOTABLE = 0.2  # In standard deviations.


@dataclass(frozen=True, eq=False)
class Gap:
    column: str
    rows: Ints  # The lost cases that lack it, whatever else they lack.
    alone: int  # How many lack nothing else, and so would return.


@dataclass(frozen=True)
class Contrast:
    """Means or, for a category, the shares of the level that differs most."""

    column: Column
    level: str | None
    kept: float
    lost: float
    size: float  # The difference, in standard deviations of all those cases.
    p: float | None  # Of the two-sample t-test; for a category, times the number of levels.


def lost_to_gaps(fit: Result) -> Mask:
    lost = np.zeros(len(fit.dataset), bool)
    for loss in fit.sample.losses:
        lost[loss.rows] = loss.column is not None
    return lost


@per_fit
def gaps_of(fit: Result) -> list[Gap]:
    """Costliest first."""
    lost, lacking = lost_to_gaps(fit), dict[str, Mask]()
    otherwise = np.zeros(len(lost), bool)  # Cases that something else would keep out anyway.
    otherwise[fit.dataset.rows_of(fit.spec.omitted)] = True
    for variable in (*needed_variables(fit.spec), *filter(None, [fit.spec.filter])):
        if (undefined := evaluate(variable, fit.dataset).missing) is None:
            continue
        explained = np.zeros(len(lost), bool)
        for name in columns_at_same_case(variable):
            if (missing := fit.dataset.columns[name].missing) is not None:
                lacking[name] = lacking.get(name, False) | (lost & undefined & missing)
                explained |= missing
        otherwise |= undefined & ~explained
    causes = sum(lacking.values(), otherwise.astype(np.int32))
    gaps = [Gap(name, np.flatnonzero(own), int((own & (causes == 1)).sum())) for name, own in lacking.items()]
    return sorted((gap for gap in gaps if len(gap.rows)), key=lambda gap: -len(gap.rows))


@per_fit
def lost_against_kept(fit: Result) -> list[Contrast]:
    """The response, then the predictors by how much they differ, as far as the lost cases have values."""
    assert fit.spec.response
    lost = np.flatnonzero(lost_to_gaps(fit))
    names = dict.fromkeys([*columns_at_same_case(fit.spec.response), *fit.spec.predictor_columns])
    found = [
        _contrast(fit.dataset.columns[name], fit.sample.rows, lost) for name in list(names)[:MAX_COMPARED]
    ]
    first, rest = found[:1], sorted(filter(None, found[1:]), key=lambda own: -abs(own.size))
    return [*filter(None, first), *rest]


def differing(contrasts: list[Contrast]) -> list[Contrast]:
    """By a notable amount, and by more than chance among so many comparisons."""
    return [
        own
        for own in contrasts
        if own.p is not None and own.p * len(contrasts) < 0.05 and abs(own.size) >= NOTABLE
    ]


def _contrast(column: Column, kept_rows: Ints, lost_rows: Ints) -> Contrast | None:
    kept, lost = (
        column.values[rows if column.missing is None else rows[~column.missing[rows]]]
        for rows in (kept_rows, lost_rows)
    )
    if not (len(kept) and len(lost)) or column.kind == "text":
        return None
    level, tries = None, 1
    if column.dictionary is not None:
        shares = [np.bincount(own, minlength=len(column.levels)) / len(own) for own in (kept, lost)]
        code = np.abs(shares[0] - shares[1]).argmax()
        level, tries, kept, lost = column.levels[code], len(column.levels), kept == code, lost == code
    if not (spread := np.concatenate([kept, lost]).std()):
        return None
    size = (lost.mean() - kept.mean()) / spread
    p = _p_value(size, len(kept), len(lost))
    return Contrast(
        column, level, float(kept.mean()), float(lost.mean()), float(size), p and min(p * tries, 1.0)
    )


def _p_value(size: float, kept: int, lost: int) -> float | None:
    """Student's test, by way of the correlation with being lost."""
    count = kept + lost
    if count < 3:
        return None
    r_squared = min(size**2 * kept * lost / count**2, 1.0)
    return float(special.betainc((count - 2) / 2, 0.5, 1 - r_squared))
