"""Decides whether a column holds numbers, dates, a category or text, and converts it."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from analysis.dataset import Column, Floats, Ints, Kind, number_text
from analysis.wording.phrases import listed
from data.arrays import strings, to_arrow
from data.dates import date_match, dates_from_numbers, read_dates
from data.notes import Notes, quoted
from data.numerals import (
    BOUND,
    ERRORS,
    MISSING_MARKS,
    PLAIN,
    Reading,
    are_long_codes,
    is_missing_mark,
    numeral,
    read_numbers,
)
from data.options import ReadOptions
from data.words import Cells, word_column
from problems import Problem

SAMPLE_CASES = 200
NO_VALUES = "It has no values. Fill it in the file, or leave it out."


def few_strays(strays: int, cases: int) -> bool:
    return strays <= cases / 50 or strays <= min(2, cases / 5)


@dataclass
class ColumnTyper:
    """Types the columns of one table."""

    options: ReadOptions
    notes: Notes = field(default_factory=Notes)
    decimal: str | None = None  # The mark that the table as a whole is seen to use.

    @cached_property
    def missing_numbers(self) -> list[float]:
        numbers = []
        for code in self.options.missing:
            with suppress(ValueError):
                numbers.append(float(code.replace("−", "-").replace(",", ".")))
        return numbers

    def without_missing_codes(self, name: str, values: Floats) -> Floats:
        for code in self.missing_numbers:
            if (found := values == code).any():
                values = np.where(found, np.nan, values)
                self.note_missing(name, number_text(code))
        return values

    def note_missing(self, name: str, mark: str) -> None:
        self.notes.about(name, f"{quoted(mark)} was read as missing.")

    def from_numbers(self, name: str, values: Floats) -> Column:
        values = self.without_missing_codes(name, values)
        kind = self.options.kinds.get(name, "number")
        if np.isnan(values[0]) and np.isnan(values).all():
            return self.empty(name, len(values))
        if kind == "number":
            return Column(name, "number", values)
        present = ~np.isnan(values)
        distinct = np.unique(values[present]) + 0.0
        codes = np.where(present, np.searchsorted(distinct, values), -1).astype(np.int32)
        cells = Cells(strings(map(number_text, distinct.tolist())), codes)
        if kind == "date":
            return self.converted(name, cells, dates_from_numbers(distinct), "date")
        return word_column(name, cells, kind, self.notes, ordered=True)

    def from_cells(self, name: str, cells: Cells) -> Column:
        coded = cells.among([*ERRORS, *(code.strip() for code in self.options.missing)])
        for mark in filter(None, cells.texts.filter(to_arrow(coded)).to_pylist()):
            self.note_missing(name, mark)
        cells = cells.without(coded | cells.among([""]))
        if not len(cells.texts):
            return self.empty(name, len(cells.codes))
        chosen = self.options.kinds.get(name)
        marks = cells.among([*MISSING_MARKS], any_case=True)
        filled = cells.without(marks)
        sample = even_sample(filled)
        kind = chosen or likely_kind(sample)
        if not chosen and are_long_codes(sample):
            self.notes.about(name, "read as words, since a number cannot keep so many digits.")
            return word_column(name, filled, None, self.notes)
        if kind not in ("number", "date"):
            logical = sample and filled.among(["true", "false"], any_case=True).all()
            return word_column(name, filled if logical else cells, chosen, self.notes)
        if kind == "number":
            reading = read_numbers(filled.texts, self.options.decimal, self.decimal)
        else:
            reading = read_dates(filled.texts, self.options.date_order)
        counts = filled.counts()
        unread = np.isnan(reading.values)
        strays, cases = int(counts[unread].sum()), int(counts.sum())
        # Cases below a limit of detection are not missing at random, so losing them would bias the fit.
        if not chosen and (
            not few_strays(strays, cases)
            or any(map(BOUND.match, filled.texts.filter(to_arrow(unread)).to_pylist()))
        ):
            named = stray_list(filled, reading.values)
            # Answers such as 1, 2, 3 and “4 or more” are levels, not faulty numbers.
            if 2 * strays > cases or (len(counts) <= 12 and cases >= 3 * len(counts)):
                self.notes.about(name, f"read as words, since it has {not_of_kind(strays, kind)}: {named}.")
                return word_column(name, cells, None, self.notes)
            reading.doubt = (
                f"It has {not_of_kind(strays, kind)}: {named}. Correct "
                f"them, add them to the missing codes, or set its kind to {kind} to read them as missing."
            )
        if reading.doubt:
            self.notes.about(name, f"left as text. {reading.doubt}")
            return Column(name, "text", cells.codes, cells.texts, why_text=reading.doubt)
        for mark in cells.texts.filter(to_arrow(marks)).to_pylist():
            self.note_missing(name, mark)
        return self.converted(name, filled, reading, kind)

    def converted(self, name: str, cells: Cells, reading: Reading, kind: Kind) -> Column:
        unread = np.isnan(reading.values)
        if unread.all():
            raise Problem(
                f"{quoted(name)} has no entry that reads as a {kind}.", "Choose another kind for it."
            )
        for note in reading.notes:
            self.notes.about(name, note)
        if strays := int(cells.counts()[unread].sum()):
            named = stray_list(cells, reading.values)
            self.notes.lost(name, f"read as missing {not_of_kind(strays, kind)}: {named}.")
        values = self.without_missing_codes(name, reading.values) if kind == "number" else reading.values
        return Column(name, kind, np.append(values, np.nan)[cells.codes])

    def empty(self, name: str, cases: int) -> Column:
        self.notes.about(name, "no values.")
        return Column(name, "text", np.full(cases, -1, np.int32), strings([]), why_text=NO_VALUES)


def not_of_kind(count: int, kind: Kind) -> str:
    return f"1 entry that is not a {kind}" if count == 1 else f"{count:,} entries that are not {kind}s"


def even_sample(cells: Cells) -> list[str]:
    present: Ints = cells.codes[cells.codes >= 0]
    spots = np.linspace(0, len(present) - 1, min(len(present), SAMPLE_CASES)).astype(np.int64)
    return list(cells.texts.take(to_arrow(present[spots])).to_pylist())


def likely_kind(sample: list[str]) -> Kind | None:
    """What half or more of the cells look like."""
    kinds = [*map(cell_kind, sample)]
    likely: tuple[Kind, Kind] = ("number", "date")
    return next((kind for kind in likely if kinds and 2 * kinds.count(kind) >= len(kinds)), None)


def cell_kind(text: str) -> Kind | None:
    """None for a blank or a mark that means missing."""
    if is_missing_mark(text):
        return None
    return "number" if PLAIN.fullmatch(text) or numeral(text) else "date" if date_match(text) else "text"


def stray_list(cells: Cells, values: Floats) -> str:
    rows = np.flatnonzero(np.append(np.isnan(values), False)[cells.codes])
    codes, firsts = np.unique(cells.codes[rows], return_index=True)
    shown = rows[np.sort(firsts)[:5]].tolist()
    named = [f"{quoted(cells.texts[int(cells.codes[row])].as_py(), 30)} (case {row + 1})" for row in shown]
    return listed(named, total=len(codes))
