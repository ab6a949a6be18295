"""Delimited text to named, typed columns."""

import re
from dataclasses import replace
from itertools import chain, filterfalse, islice, zip_longest

import numpy as np

from analysis.dataset import Column, Floats, Ints
from analysis.provenance import FileRow
from analysis.wording.phrases import counted
from data.column_names import column_names
from data.notes import Notes, one_line, quoted
from data.options import ReadOptions
from data.rows.cases import CaseChooser, file_row, selection
from data.rows.grid import Grid
from data.rows.pattern import JUDGED_COLUMNS, Line
from data.text.body import Body
from data.text.files import Text
from data.text.form import FormJudge
from data.text.header import Top, as_one_column, top_of_table
from data.text.widths import check_widths, has_row_names
from data.values.kinds import ColumnTyper
from data.values.numerals import (
    DECIMAL_COMMAS,
    PLAIN,
    PLAIN_WITH_COMMA,
    decimal_mark,
    is_missing_mark,
    read_numbers,
)
from data.values.words import Cells
from settings import Settings


class TextTable:
    """Making one finds the header and parses the rows under it."""

    def __init__(self, text: Text, typer: ColumnTyper, settings: Settings) -> None:
        options = typer.options
        self.text = text = text if options.separator else as_one_column(text) or text
        self.typer, self.notes = typer, typer.notes
        self.top = top = top_of_table(text, options, settings)
        note_top(top, options, self.notes)
        used = [row.cells for row in top.head if any(row.cells)]
        sample = [*filter(top.pattern.mostly_fits, used)] or used
        self.shift = [""] if has_row_names(text, top, sample) else []
        self.header = header = self.shift + top.names
        width = max(len(header), top.pattern.length) if header else max(map(len, sample))
        self.width = len(header) or width  # Any further cells are surplus.
        self.names = column_names([*header, *[""] * (width + 1 - len(header))], self.notes)
        self.samples = [*map(set, islice(zip_longest(*sample, [""] * width, fillvalue=""), self.width))]
        typer.decimal = decimal_mark(chain(*sample))
        decimal = options.decimal or typer.decimal or "."
        self.marks = [not_plain(cells, decimal) for cells in self.samples]
        plain = tuple(
            at
            for at, marks in enumerate(self.marks)
            if all(map(is_missing_mark, marks))
            and options.kinds.get(self.names[at]) not in ("text", "category")
        )
        needed = max((at + 1 for at, name in enumerate(header) if name), default=width)
        nulls = tuple({"", "NA"}.union(*(self.marks[at] for at in plain)))
        self.body = Body(text, top.head[0], options.last_row, width, needed, plain, nulls, decimal)
        self.grid = self.body.read(settings)

    def read(self) -> tuple[list[Column], list[FileRow]]:
        grid, options = self.grid, self.typer.options
        chooser, values = (
            CaseChooser(grid, options, self.notes),
            numbers_in(grid, self.top, self.body.decimal),
        )
        FormJudge(grid, self.top, values, chooser.roles, options, self.notes).judge()
        cases = chooser.choose(values, [row.number for row, _ in self.top.above])
        del values  # So that each column's memory is freed as it is typed.
        check_widths(grid, cases, self.top, self.width, self.text, bool(self.shift), self.notes)
        kept = [
            at for at in range(grid.width) if any(self.header[at : at + 1]) or has_entries(grid, at, cases)
        ]
        if self.is_unnamed_first(kept[0]) and 0 in grid.numbers and counts_rows(grid.numbers[0][cases]):
            self.notes.add("Left out the first column, which has no name and only numbers the rows.")
            del kept[0]
        rows = [*rows_above(self.top, self.shift, kept), *chooser.excerpt(kept)]
        self.settle_strays(cases)
        return [self.column(at, cases) for at in kept], rows

    def is_unnamed_first(self, at: int) -> bool:
        unnamed = at == 0 and not any(self.header[:1]) and any(self.header[1:2])
        return unnamed and self.names[0] not in self.typer.options.kinds

    def settle_strays(self, cases: Ints) -> None:
        """Where a case has words among plain numbers, the column is read again as it was spelt."""
        grid = self.grid
        strays = grid.strays[np.isin(grid.strays.row, cases)].drop_duplicates(["column", "text"])
        for at, text in zip(strays.column, strays.text, strict=True):
            self.marks[at].append(text)
        if again := [at for at in grid.numbers if not all(map(is_missing_mark, self.marks[at]))]:
            grid.numbers = {at: values for at, values in grid.numbers.items() if at not in again}
            grid.words |= self.body.read_as_words(again, len(grid))

    def column(self, at: int, cases: Ints) -> Column:
        grid, typer, name = self.grid, self.typer, self.names[at]
        if at in grid.numbers:
            note_plain_numbers(name, self.samples[at], self.marks[at], self.text, typer)
            column = typer.from_numbers(name, grid.numbers.pop(at)[selection(cases)])
        else:
            cells = grid.words.pop(at)
            cells = cells if len(cases) == len(grid) else cells.take(cases)
            na = cells.among(["NA"])
            if na.any() and at < self.width and only_na_is_bare(self.text, name, self.samples[at]):
                cells = cells.without(na)
            column = typer.from_cells(name, cells)
            note_odd_words(column, self.width, self.text, self.notes)
        if self.is_unnamed_first(at) and is_distinct_and_whole(column):
            self.notes.about(
                name, "has no name and a different whole number on each row, so it was read as text."
            )
            column = ColumnTyper(ReadOptions(kinds={name: "text"})).from_numbers(name, column.values)
        descriptions = self.shift + self.top.descriptions
        return replace(column, description=one_line([column.description, *descriptions[at : at + 1]]))


def note_top(top: Top, options: ReadOptions, notes: Notes) -> None:
    if options.header_row is None and not top.header:
        notes.add("No row of column names was found, so the columns are numbered.")
    if options.header_row is None and top.header and top.pattern.is_case(top.header.cells):
        notes.add(f"Row {top.header.number} was read as names. If it is a case, set the header row to 0.")
    titles = [row for row, role in top.above if role == "title"]
    headers = [row for row, role in top.above if role == "header"]
    if titles and not options.header_row:
        skipped = f"Skipped {counted(len(titles), 'row')} above it, from {quoted(one_line(titles[0].cells))}."
        notes.add(f"The table starts at row {(headers or top.head)[0].number}. {skipped}")
    if len(headers) > 1:
        notes.add(
            f"The columns’ names were put together from rows {headers[0].number} to {headers[-1].number}."
        )
    for row, role in top.above:
        if role == "description":
            notes.add(
                f"Row {row.number} describes the columns and is not a case: {quoted(one_line(row.cells))}."
            )


def rows_above(top: Top, shift: Line, kept: list[int]) -> list[FileRow]:
    def cells(line: Line) -> Line:
        return [line[at] if at < len(line) else "" for at in kept[:JUDGED_COLUMNS]]

    shown = top.above if len(top.above) <= 12 else [*top.above[:4], *top.above[-8:]]
    return [file_row(row.number, role, cells(shift + row.cells), row.cells) for row, role in shown]


def numbers_in(grid: Grid, top: Top, decimal: str) -> dict[int, Floats]:
    """However they are written, as far as they can be read before the rows are sorted out."""
    values = {at: column for at, column in grid.numbers.items() if at < JUDGED_COLUMNS}
    for at, cells in grid.words.items():
        if top.pattern.values.get(at) == "number" and len(cells.texts):
            values[at] = cells.for_rows(read_numbers(cells.texts, None, decimal).values, np.nan)
    return dict(sorted(values.items()))


def has_entries(grid: Grid, column: int, cases: Ints) -> bool:
    return not grid.holding(column, "")[cases].all()


def only_na_is_bare(text: Text, name: str, sample: set[str]) -> bool:
    """R quotes every word, the region NA included, and leaves NA bare where a value is missing."""
    words = [name, *(word for word in sample - {"", "NA"} if word in text.head)]
    return all(f'"{word}"' in text.head for word in words) and not text.has_quoted_na


def not_plain(cells: set[str], decimal: str) -> list[str]:
    return sorted(filterfalse((PLAIN if decimal == "." else PLAIN_WITH_COMMA).fullmatch, cells))


def note_plain_numbers(name: str, sample: set[str], marks: list[str], text: Text, typer: ColumnTyper) -> None:
    typer.gap_marks.update(marks)
    for mark in sorted(set(marks) - {"", "NA"}):
        typer.note_missing(name, mark)
    written = " ".join(sample.difference(marks))
    if name not in typer.options.kinds and re.search(r"(?:^| )0\d", written):
        typer.notes.about(name, "leading zeros were dropped. If these are codes, set the kind to text.")
    if "," in written:
        typer.notes.about(name, DECIMAL_COMMAS)
    elif "." in written and text.separator == ";" and not (typer.options.decimal or typer.decimal):
        advice = "If so, choose the decimal mark on the Data tab, or with --decimal."
        typer.notes.about(name, f"points were read as decimals, but could mark thousands. {advice}")


def note_odd_words(column: Column, width: int, text: Text, notes: Notes) -> None:
    if column.dictionary is None:
        return
    cells = Cells(column.dictionary, column.values)
    odd = cells.listed(cells.matching("[\ufffd\r\n]"))
    if any("\ufffd" in entry for entry in odd):
        notes.about(column.name, "some letters could not be decoded and show as �. Choose another encoding.")
    for entry in [entry for entry in odd if entry.count(text.separator) >= max(width - 1, 1)][:5]:
        if "\ufffd" not in entry:
            notes.about(
                column.name, f"{quoted(entry)} may be several rows, joined by a stray quotation mark."
            )


def counts_rows(values: Floats) -> bool:
    """As the row names do that R and pandas write."""
    return values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def is_distinct_and_whole(column: Column) -> bool:
    whole = column.kind == "number" and (column.values % 1 == 0).all()
    return bool(whole and np.diff(np.sort(column.values)).all())
