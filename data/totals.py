"""Tells a last row of totals from a last case by its numbers, since its name can mislead either way."""

import re

import numpy as np

from analysis.dataset import Column, Floats
from data.arrays import strings
from data.layout import AVERAGE, TOTAL, Pattern, first_cell
from data.notes import Notes
from data.numerals import read_numbers


def is_case_after_all(row: list[str], pattern: Pattern, numbers: dict[int, Floats], decimal: str) -> bool:
    """Whether a row with a name such as “Total” is complete, and its numbers summarise nothing."""
    at, name = first_cell(row)
    complete = all(column < len(row) and row[column] for column in [*pattern.words, *pattern.values])
    named = at in pattern.words and (TOTAL.fullmatch(name) or AVERAGE.fullmatch(name))
    if not named or not complete or pattern.fit(row)[1]:
        return False
    values = read_numbers(strings(row), decimal, None).values
    judged = [at for at in pattern.values if at in numbers and np.isfinite(numbers[at] + values[at]).any()]
    # A total may take in cases that are not listed, but it is then larger than any that are.
    if TOTAL.fullmatch(name) and any(abs(values[at]) > np.nanmax(np.abs(numbers[at])) for at in judged):
        return False
    return 2 * sum(summarises(row[at], values[at], numbers[at], decimal) for at in judged) < len(judged)


def summarises(cell: str, value: float, column: Floats, decimal: str) -> bool:
    """To the precision with which it is written."""
    places = len(re.sub(r"\D", "", cell.partition(decimal)[2]))
    summaries = [summary(column) for summary in (np.nansum, np.nanmean, np.nanmedian)]
    return bool(np.isclose(summaries, value, rtol=1e-3, atol=0.51 * 10.0**-places).any())


def without_unlabelled_total(columns: list[Column], notes: Notes) -> list[Column]:
    """A last row whose numbers are the sums of those above, and which has a gap or a name of its own."""
    numbers = [column.values for column in columns if column.kind == "number" and column.values[-1] > 0]
    sums = (np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-6, atol=0) for values in numbers)
    if not numbers or len(numbers[0]) < 5 or not all(sums):
        return columns
    gaps = (column.missing for column in columns)
    names = (column.values for column in columns if column.dictionary is not None)
    lacking = any(missing is not None and missing[-1] and missing.sum() == 1 for missing in gaps)
    if not lacking and not (len(numbers) > 1 and any(codes[-1] not in codes[:-1] for codes in names)):
        notes.add("The last case equals the sum of the others. If it is a row of totals, omit it.")
        return columns
    notes.add("Skipped the last row, whose numbers are the totals of the rows above.")
    return [column.take(np.arange(len(numbers[0]) - 1)) for column in columns]
