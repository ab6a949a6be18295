"""Functions that make a category, or regroup one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from analysis.dataset import Column, date_text, number_text
from analysis.describing.descriptives import level_counts
from analysis.grammar.operands import (
    MANY,
    PAIR,
    Function,
    Learnt,
    Operand,
    category,
    column_of,
    level_of,
    numbers_of,
    recode,
    too_many_levels,
    whole_number,
)
from analysis.grammar.spelling import Spelling
from problems import Problem
from settings import MAX_ABSORBED_LEVELS, MAX_LEVELS

OTHER = "Other"
RELABELLED = Spelling("relabelled({0}, {rest})", "relabelled({0}, {rest})")
RELABELLING = Spelling(
    "relabelled <- function(values, old, new) new[match(values, old)]",
    "def relabelled(values, old, new):\n"
    "    table = dict(zip(old, new))\n"
    "    labels = values.astype(object).map(table).mask(values.isna(), table.get(None))\n"
    '    return labels.astype("string[python]" if str in map(type, new) else "Float64")',
)


def factor(operand: Operand) -> Column:
    column = column_of(operand)
    if column.dictionary is not None:
        return replace(column, kind="category")
    distinct = np.unique(numbers_of(column)[~np.isnan(column.values)])
    if len(distinct) > MAX_ABSORBED_LEVELS:
        raise too_many_levels(column.name, len(distinct))
    codes = np.where(np.isnan(column.values), -1, np.searchsorted(distinct, column.values))
    write = date_text if column.kind == "date" else number_text
    return category(column.name, codes, [write(value + 0.0) for value in distinct.tolist()])


def regrouped(column: Column, names: Mapping[str, str], first: Sequence[str] = ()) -> Column:
    """A category with some levels renamed. Those of one name become one, in the place of the first."""
    renamed = [names.get(level, level) for level in column.levels]
    present = set(renamed)
    levels = list(dict.fromkeys([*(level for level in first if level in present), *renamed]))
    codes = recode(category(column.name, column.values, renamed), levels)
    return replace(column, kind="category", values=codes, dictionary=pa.array(levels, pa.string()))


def _merge(operand: Operand, *merged: Operand) -> Column:
    members = dict.fromkeys(map(level_of, merged))
    return regrouped(factor(operand), dict.fromkeys(members, " + ".join(members)))


def _common_levels(operand: Operand, fewest: Operand) -> Learnt:
    column, least = factor(operand), whole_number(fewest, "The count in lump()", 10**9)
    counts, _ = level_counts(column)
    return [[column.levels[code] for code in np.flatnonzero(counts >= least)]]


def _lump(operand: Operand, _: Operand, common: Sequence[str]) -> Column:
    """Other comes last. A level that only new cases have is rare too."""
    column = factor(operand)
    return regrouped(column, dict.fromkeys(set(column.levels).difference(common), OTHER), common)


def _breaks(operand: Operand, breaks: Operand | tuple[float, ...]) -> Learnt:
    """With their labels. As in R, a single number asks for that many bins of equal width."""
    column = column_of(operand)
    values = numbers_of(column)
    if isinstance(breaks, tuple):
        edges = sorted(breaks)
        texts = [number_text(edge) for edge in edges]
    else:
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        inner = np.linspace(low, high, whole_number(breaks, "The number of bins", MAX_LEVELS) + 1)[1:-1]
        edges = [low - (high - low) / 1000, *inner, high + (high - low) / 1000]
        written = ([number_text(float(f"{edge:.{digits}g}")) for edge in edges] for digits in range(3, 18))
        texts = next((own for own in written if len(set(own)) == len(own)), [])
    if not (len(edges) - 1 <= MAX_LEVELS and 2 <= len(set(texts)) == len(edges)):
        raise Problem(
            f"The bins of {column.name} need from 2 to {MAX_LEVELS:,} breaks, all different.",
            "Write it like cut(x, c(0, 10, 20)).",
        )
    return edges, [f"({low},{high}]" for low, high in pairwise(texts)]


def _cut(operand: Operand, _: object, edges: Sequence[float], labels: list[str]) -> Column:
    """A bin holds its upper break and not its lower. A value outside them all is missing."""
    codes = np.searchsorted(edges, numbers_of(operand)) - 1
    return category("", np.where(codes < len(labels), codes, -1), labels)


CATEGORIES = {
    "factor": Function(factor, Spelling("{0}", "{0}"), "factor(x)"),
    "merge": Function(
        _merge, RELABELLED, 'merge(g, "a", "b")', range(3, MANY.stop), definition=RELABELLING, regroups=True
    ),
    "lump": Function(
        _lump, RELABELLED, "lump(g, 12)", PAIR, definition=RELABELLING, learn=_common_levels, regroups=True
    ),
    "cut": Function(
        _cut,
        Spelling(
            "as.character(cut({0}, {2}, {3}))",
            'pd.cut({0}.astype(float), {2}, labels={3}).astype("string[python]")',
        ),
        "cut(x, c(0, 2, Inf))",
        PAIR,
        learn=_breaks,
        keyword="breaks",
    ),
}
