"""One column on its own: its range, its gaps, and how its values are spread."""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Column, Floats
from analysis.describing.descriptives import level_counts
from analysis.wording.formats import short_number
from analysis.wording.phrases import counted

BARS = 20


def missing_count(column: Column) -> int:
    return 0 if column.missing is None else int(column.missing.sum())


def present_values(column: Column) -> Floats:
    return column.values if column.missing is None else column.values[~column.missing]


def extent(column: Column) -> str:
    """The range of numbers or dates, or how many different words there are."""
    values = present_values(column)
    if not len(values):
        return "no values"
    if column.dictionary is not None:
        return counted(len(column.dictionary), "level" if column.kind == "category" else "different value")
    ends = [float(values.min()), float(values.max())]
    return " to ".join(dict.fromkeys(map(column.write_date if column.kind == "date" else short_number, ends)))


@dataclass(frozen=True)
class Bars:
    counts: list[int]
    levels: list[str]  # Empty for a histogram.


def bars_of(column: Column) -> Bars:
    """A histogram of numbers or dates, or the commonest levels of a category. Text has no bars."""
    values = present_values(column)
    if column.kind == "text" or not len(values):
        return Bars([], [])
    if column.kind == "category":
        counts, _ = level_counts(column)
        shown = np.sort(np.argsort(-counts, kind="stable")[:BARS]).tolist()
        return Bars(counts[shown].tolist(), [column.levels[level] for level in shown])
    low, high = values.min() / 2, values.max() / 2
    if low == high:
        return Bars([len(values)], [])
    # Whole numbers in a short range get a bar each, or the bars would show a comb that is not there.
    whole = 2 * (high - low) < min(BARS, len(values)) and (values == np.round(values)).all()
    bins = int(2 * (high - low)) + 1 if whole else min(BARS, max(5, int(len(values) ** 0.5)))
    places = ((values / 2 - low) / (high - low) * bins).astype(np.intp).clip(max=bins - 1)
    return Bars(np.bincount(places, minlength=bins).tolist(), [])
