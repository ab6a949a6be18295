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
from data.rows.cases import choose_cases, excerpt, file_row, selection
from data.rows.pattern import JUDGED_COLUMNS, Line
from data.text.body import Body
from data.text.files import Text
from data.text.form import FormJudge
from data.text.header import Top, as_one_column, top_of_table
from data.text.widths import check_widths, has_row_names
from data.values.kinds import ColumnTyper
from data.values.missing import is_missing_mark
from data.values.numerals import DECIMAL_COMMAS, PLAIN, PLAIN_WITH_COMMA, decimal_mark, read_numbers
from data.values.words import Cells
from settings import Settings

WHOLE = re.compile(r"[-+]?[0-9]+")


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
        # Semicolons go with decimal commas, so there 1.234 is no plain number.
        typer.doubts_points = text.separator == ";" and not (options.decimal or typer.decimal)
        pattern = WHOLE if typer.doubts_points else PLAIN_WITH_COMMA if decimal == "," else PLAIN
        self.marks = [sorted(filterfalse(pattern.fullmatch, cells)) for cells in self.samples]
        plain = tuple(
            at
            for at, marks in enumerate(self.marks)
            if all(map(is_missing_mark, marks))
            and options.kinds.get(self.names[at]) not in ("text", "category")
        )
        needed = max((at + 1 for at, name in enumerate(header) if name), default=width)
        nulls = tuple({"", "NA"}.union(*(self.marks[at] for at in plain)))
        self.body = Body(text, top.head[0], options.last_row, width, needed, plain, nulls, decimal)
        self.settings, self.grid = settings, self.body.read(settings)
        self.plain = set(plain)

    def read(self) -> tuple[list[Column], list[FileRow]]:
        grid, options = self.grid, self.typer.options
        for at, cells in grid.words.items():  # However they are written, numbers help to sort the rows out.
            if at not in self.plain and self.top.pattern.values.get(at) == "number" and len(cells.texts):
                values = read_numbers(cells.texts, None, self.body.decimal).values
                grid.numbers[at] = cells.for_rows(values, np.nan)
        FormJudge(grid, self.top, options, self.notes).judge()
        wanted, cases = choose_cases(grid, options, self.notes), grid.having("case")
        check_widths(grid, cases, self.top, self.width, self.text, bool(self.shift), self.notes)
        kept = [
            at for at in range(grid.width) if any(self.header[at : at + 1]) or grid.has_entries(at, cases)
        ]
        if self.is_unnamed_first(kept[0]) and 0 in self.plain and counts_rows(grid.numbers[0][cases]):
            self.notes.add("Left out the first column, which has no name and only numbers the rows.")
            del kept[0]
        rows = [*rows_above(self.top, self.shift, kept), *excerpt(grid, wanted, kept)]
        self.settle_strays(cases)
        return [self.column(at, cases) for at in kept], rows

    def is_unnamed_first(self, at: int) -> bool:
        unnamed = at == 0 and not any(self.header[:1]) and any(self.header[1:2])
        return unnamed and self.names[0] not in self.typer.options.kinds

    def settle_strays(self, cases: Ints) -> None:
        """Where a case has words among plain numbers, the column is read again as it was spelt."""
        grid = self.grid
        for at in self.plain & grid.words.keys():
            self.marks[at] += grid.words.pop(at).take(cases).texts.to_pylist()
        if again := {at for at in self.plain if not all(map(is_missing_mark, self.marks[at]))}:
            self.plain -= again
            words = replace(self.body, plain=tuple(sorted(self.plain))).read(self.settings).words
            grid.words |= {at: words[at] for at in again}

    def column(self, at: int, cases: Ints) -> Column:
        grid, typer, name = self.grid, self.typer, self.names[at]
        if at in self.plain:
            note_plain_numbers(name, self.samples[at], self.marks[at], typer)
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


def only_na_is_bare(text: Text, name: str, sample: set[str]) -> bool:
    """R quotes every word, the region NA included, and leaves NA bare where a value is missing."""
    words = [name, *(word for word in sample - {"", "NA"} if word in text.head)]
    return all(f'"{word}"' in text.head for word in words) and not text.has_quoted_na


def note_plain_numbers(name: str, sample: set[str], marks: list[str], typer: ColumnTyper) -> None:
    typer.gap_marks.update(marks)
    for mark in sorted(set(marks) - {"", "NA"}):
        typer.note_missing(name, mark)
    written = " ".join(sample.difference(marks))
    if name not in typer.options.kinds and re.search(r"(?:^| )0\d", written):
        typer.notes.about(name, "leading zeros were dropped. If these are codes, set the kind to text.")
    if "," in written:
        typer.notes.about(name, DECIMAL_COMMAS)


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
