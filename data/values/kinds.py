"""Decides whether a column holds numbers, dates, a category or text, and converts it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from propcache import cached_property

from analysis.dataset import Column, Floats, Ints, Kind, number_text
from analysis.provenance import Answer, DateOrder, Decimal, Question
from analysis.wording.numerals import LONGEST, numeral
from analysis.wording.phrases import listed
from data.notes import Notes, in_words, quoted
from data.options import ReadOptions
from data.values.dates import date_match, dates_from_numbers, only_look_like_periods, read_dates
from data.values.missing import ERRORS, MISSING_MARKS, is_a_level, is_missing_mark
from data.values.numerals import BOUND, ELAPSED, PLAIN, Reading, read_numbers
from data.values.words import Cells, strings, word_column
from problems import Problem

SAMPLE_CASES = 200
NO_VALUES = "It has no values. Fill it in the file, or leave it out."
CLOCK = r"^([01]?\d|2[0-3]):\d\d(:\d\d(\.\d+)?)?$"


def few_strays(strays: int, cases: int) -> bool:
    return strays <= cases / 50 or strays <= min(2, cases / 5)


@dataclass
class ColumnTyper:
    """Types the columns of one table."""

    options: ReadOptions
    notes: Notes = field(default_factory=Notes)
    decimal: Decimal | None = None  # What the table as a whole is seen to use.
    doubts_points: bool = False  # Whether 1.234 is in doubt, as 1,234 always is, if nothing settles it.
    date_order: DateOrder | None = None
    gap_marks: set[str] = field(default_factory=set)  # What stands for a missing number or date in it.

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
        distinct = np.unique(values[~np.isnan(values)]) + 0.0
        cells = Cells.of_numbers(values, distinct)
        if kind == "date":
            return self.converted(name, cells, dates_from_numbers(distinct), "date")
        return word_column(name, cells, kind, self.notes, ordered=True)

    def from_cells(self, name: str, cells: Cells) -> Column:
        coded = cells.among([*ERRORS, *(code.strip() for code in self.options.missing)])
        for mark in filter(None, cells.listed(coded)):
            self.note_missing(name, mark)
        cells = cells.without(coded | cells.among([""]))
        if not len(cells.texts):
            return self.empty(name, len(cells.codes))
        chosen = self.options.kinds.get(name)
        marks = cells.among(MISSING_MARKS, any_case=True)
        filled = cells.without(marks)
        sample = even_sample(filled)
        kind = chosen or likely_kind(sample)
        if chosen == "category" and sample and all(map(numeral, sample)):
            return self.numbered_levels(name, filled, cells)
        if not chosen and kind == "number" and are_long_codes(filled):
            self.notes.about(name, "read as words, since a number cannot keep so many digits.")
            return word_column(name, filled, None, self.notes)
        if kind not in ("number", "date"):
            logical = sample and filled.among(["true", "false"], any_case=True).all()
            return word_column(name, filled if logical else cells, chosen, self.notes)
        # A few times that repeat, such as 08:00 and 14:00, are shifts or sittings.
        if (
            not chosen
            and len(filled.texts) <= min(24, len(filled.codes) / 3)
            and filled.matching(CLOCK).all()
        ):
            return word_column(name, filled, "category", self.notes)
        if kind == "number":
            reading = read_numbers(filled.texts, self.options.decimal, self.decimal, self.doubts_points)
        else:
            reading, order = read_dates(filled.texts, self.options.date_order, self.options.first_year)
            self.date_order = self.date_order or order
        counts = filled.counts()
        if chosen:
            reading.keep_usual_unit(counts)
        unread = np.isnan(reading.values)
        strays, cases = int(counts[unread].sum()), int(counts.sum())
        # Cases below a limit of detection are not missing at random, so losing them would bias the fit.
        if not chosen and (not few_strays(strays, cases) or any(map(BOUND.match, filled.listed(unread)))):
            has = f"has {not_of_kind(strays, kind)}: {stray_list(filled, reading.values)}."
            # Answers such as 1, 2, 3 and “4 or more” are levels, not faulty numbers.
            if 2 * strays > cases or (len(counts) <= 12 and cases >= 3 * len(counts)):
                self.notes.about(name, f"read as words, since it {has}")
                return word_column(name, cells, None, self.notes)
            fix = f"Correct them, add them to the missing codes, or set its kind to {kind}"
            reading.doubt = Question(f"It {has} {fix} to read them as missing.", ())
        if reading.doubt:
            return self.in_doubt(name, cells, reading.doubt)
        for mark in cells.listed(marks):
            self.note_missing(name, mark)
            self.gap_marks.add(mark)
        return self.converted(name, filled, reading, kind)

    def numbered_levels(self, name: str, filled: Cells, cells: Cells) -> Column:
        """1.0 is the level 1, but codes such as 007, 1E2, or 1.1 beside 1.10, keep their spelling."""
        values = read_numbers(filled.texts, self.options.decimal, self.decimal).values
        if np.isnan(values).any():
            return word_column(name, cells, "category", self.notes)
        fractions = values[values % 1 != 0]
        if filled.matching(r"^0\d|e|\d{16}").any() or len(np.unique(fractions)) < len(fractions):
            coded = np.isin(values, self.missing_numbers)
            filled = filled.without(coded).in_order(np.argsort(values[~coded], kind="stable"))
            return word_column(name, filled, "category", self.notes, ordered=True)
        return self.from_numbers(name, filled.for_rows(values, np.nan))

    def in_doubt(self, name: str, cells: Cells, doubt: Question) -> Column:
        """Text, which no model takes, until the doubt is settled."""
        if doubt.answers:
            self.notes.ask(doubt, name)
        else:
            self.notes.about(name, f"left as text. {doubt.text}")
        why = in_words(doubt) if doubt.answers else doubt.text
        return Column(name, "text", cells.codes, cells.texts, why_text=why)

    def converted(self, name: str, cells: Cells, reading: Reading, kind: Kind) -> Column:
        unread = np.isnan(reading.values)
        if unread.all() and not self.options.inherited:
            raise Problem(
                f"{quoted(name)} has no entry that reads as a {kind}.", "Choose another kind for it."
            )
        for note in reading.notes:
            self.notes.about(name, note)
        if strays := int(cells.counts()[unread].sum()):
            named = stray_list(cells, reading.values)
            self.notes.lost(name, f"read as missing {not_of_kind(strays, kind)}: {named}.")
        values = self.without_missing_codes(name, reading.values) if kind == "number" else reading.values
        return Column(name, kind, cells.for_rows(values, np.nan), description=reading.unit)

    def empty(self, name: str, cases: int) -> Column:
        self.notes.about(name, "no values.")
        return Column(name, "text", np.full(cases, -1, np.int32), strings([]), why_text=NO_VALUES)

    def without_gap_marks(self, column: Column) -> Column:
        """Among words, N/A is missing if it marks the table's other gaps. Call it once all are typed."""
        if column.dictionary is None or column.why_text:
            return column
        cells, gaps = Cells(column.dictionary, column.values), []
        for mark in cells.listed(cells.among(MISSING_MARKS, any_case=True)):
            if mark in self.options.not_missing:
                continue
            level = mark not in self.gap_marks or column.missing is not None or is_a_level(mark, cells)
            if level is None:
                answers = (
                    Answer("It is a level", "not_missing", mark),
                    Answer("It means missing", "missing", mark),
                )
                text = f"{quoted(mark)} could be a level, but among this file's numbers it means missing."
                return self.in_doubt(column.name, cells, Question(text, answers))
            if not level:
                self.notes.about(column.name, f"{quoted(mark)} was read as missing, as among the numbers.")
                gaps.append(mark)
            elif column.kind == "category":
                advice = "If it means missing, add it to the missing codes."
                self.notes.about(column.name, f"kept {quoted(mark)} as a level. {advice}")
        cells = cells.without(cells.among(gaps)) if gaps else cells
        if not len(cells.texts):
            return replace(self.empty(column.name, len(cells.codes)), description=column.description)
        return replace(column, values=cells.codes, dictionary=cells.texts)


def are_long_codes(cells: Cells) -> bool:
    """Whole numbers with more digits than a float keeps, which would make different ones equal."""
    long = cells.listed(cells.matching(r"^-?\d{16,99}$"))
    if not any(int(float(text)) != int(text) for text in long):
        return False
    return not cells.matching(r"^-?\d*[.,]\d+$").any()


def not_of_kind(count: int, kind: Kind) -> str:
    return f"1 entry that is not a {kind}" if count == 1 else f"{count:,} entries that are not {kind}s"


def even_sample(cells: Cells) -> list[str]:
    present: Ints = cells.codes[cells.codes >= 0]
    spots = np.linspace(0, len(present) - 1, min(len(present), SAMPLE_CASES)).astype(np.int64)
    return list(cells.texts.take(present[spots]).to_pylist())


def likely_kind(sample: list[str]) -> Kind | None:
    """What half or more of the cells look like."""
    kinds = [*map(cell_kind, sample)]
    if kinds and 2 * kinds.count("number") >= len(kinds):
        return "number"
    if kinds and 2 * kinds.count("date") >= len(kinds) and not only_look_like_periods(sample):
        return "date"
    return None


def cell_kind(text: str) -> Kind | None:
    """None for a blank or a mark that means missing."""
    return _written_kind(text) if len(text) <= LONGEST else "text"


@lru_cache(maxsize=8_192)
def _written_kind(text: str) -> Kind | None:
    if PLAIN.fullmatch(text):
        return "number"
    if is_missing_mark(text) and text != "Na":  # Sodium can name a column.
        return None
    return "number" if numeral(text) or ELAPSED.fullmatch(text) else "date" if date_match(text) else "text"


def stray_list(cells: Cells, values: Floats) -> str:
    rows = np.flatnonzero(cells.for_rows(np.isnan(values), False))
    codes, firsts = np.unique(cells.codes[rows], return_index=True)
    shown = rows[np.sort(firsts)[:5]].tolist()
    named = [f"{quoted(cells.texts[int(cells.codes[row])].as_py(), 30)} (case {row + 1})" for row in shown]
    return listed(named, total=len(codes))
