"""A column's values as another kind, from those that were read. The file is not read again."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analysis.dataset import Column, Floats, Kind
from analysis.grammar.functions.categories import factor, regrouped
from analysis.grammar.operands import too_many_levels
from analysis.provenance import Decimal
from analysis.wording.numerals import numeral
from problems import Problem
from settings import MAX_ABSORBED_LEVELS

PLAIN_NUMBER = r"^-?\d{1,15}(\.\d+)?$"
MAX_ODD_NUMBERS = 100_000  # Different values with marks or signs, which are read one at a time.
READ_AGAIN = "Set how they are written under Reading options, on the Data tab."


class Unreadable(Problem):
    """Reading the file again, with options, may do what these values alone cannot."""


def of_kind(column: Column, kind: Kind, decimal: Decimal | None) -> Column:
    """What cannot be read as a number or a date becomes missing."""
    if kind == column.kind:
        return column
    if kind in ("category", "text"):
        words = _in_order(column) if (column.kind, kind) == ("text", "category") else factor(column)
        return replace(column, kind=kind, values=words.values, dictionary=words.dictionary, why_text="")
    if (column.kind, kind) == ("date", "number"):
        raise Problem(f"{column.name} holds dates.", f"For a number, use year({column.name}) or a trend.")
    words = factor(column)
    known = _numbers(words, decimal) if kind == "number" else _days(words)
    values = np.append(known, np.nan)[words.values]
    if 2 * np.count_nonzero(~np.isnan(values)) < np.count_nonzero(words.values >= 0):
        raise Unreadable(f"Most values of {column.name} cannot be read as {kind}s.", READ_AGAIN)
    return replace(column, kind=kind, values=values, dictionary=None, why_text="")


def _in_order(text: Column) -> Column:
    if len(text.dictionary or ()) > MAX_ABSORBED_LEVELS:
        raise too_many_levels(text.name, len(text.dictionary or ()))
    return regrouped(text, {}, sorted(text.levels, key=str.casefold))


def _numbers(words: Column, decimal: Decimal | None) -> Floats:
    """For each level."""
    plain = pc.match_substring_regex(words.dictionary, PLAIN_NUMBER).to_numpy(zero_copy_only=False)
    odd = np.flatnonzero(~plain)
    if len(odd) > MAX_ODD_NUMBERS:
        raise Unreadable(f"{words.name} has too many values that are not plain numbers.", READ_AGAIN)
    numerals = {at: found for at in odd.tolist() if (found := numeral(words.levels[at].strip()))}
    proven = {own.marks for own in numerals.values()} & {".", ","}
    if decimal is None and len(proven) == 1:
        decimal = "," if "," in proven else "."
    if decimal is None and (proven or any(own.ambiguous for own in numerals.values())):
        raise Unreadable(f"The commas and points in {words.name} can be read two ways.", READ_AGAIN)
    mark, values = decimal or ".", np.full(len(plain), np.nan)
    if mark == ".":
        values[plain] = pc.filter(words.dictionary, plain).cast("float64").to_numpy()
    else:
        numerals |= {
            at: found for at in np.flatnonzero(plain).tolist() if (found := numeral(words.levels[at]))
        }
    for at, own in numerals.items():
        values[at] = own.value(mark) if mark in own.marks else np.nan
    return np.where(np.isfinite(values), values, np.nan)


def _days(words: Column) -> Floats:
    """For each level. Only forms that start with the year, such as 2020-01-31, 20200131 and 2020."""
    moments = pd.to_datetime(pd.Series(words.levels), format="ISO8601", errors="coerce", utc=True)
    return np.array((moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1), np.float64)
