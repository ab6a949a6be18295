"""Delimited text to named, typed columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, filterfalse, islice, zip_longest

import numpy as np
import pyarrow as pa

from analysis.dataset import Column
from analysis.phrases import counted, listed
from data.body import Block, Body
from data.kinds import Typist
from data.layout import TOTAL, Pattern, filled, find_footer, find_header, find_next_table, is_units
from data.limits import check_shape
from data.notes import Notes, quoted
from data.numerals import ASK_DECIMAL, DECIMAL_COMMAS, PLAIN, PLAIN_WITH_COMMA, decimal_mark, is_missing_mark
from data.options import NO_HEADER, ReadOptions
from data.text_files import SAMPLE_BYTES, Row, Text
from data.words import Cells
from problems import Problem
from settings import Settings

HEAD_ROWS = 200
HEAD_CELLS = 50_000
TAIL_ROWS = 100


def no_cases() -> Problem:
    return Problem("The file has no rows of data.", "Check that it holds a table, with a case on each row.")


def read_table(text: Text, typist: Typist, settings: Settings) -> list[Column]:
    options, notes = typist.options, typist.notes
    header, units, head, pattern = top_of_table(text, options, notes, settings)
    end = end_of_table(text, header, head, pattern, options, notes)
    sample = [row.cells for row in head if row.end <= end and any(row.cells) and row.cells != header]
    if not sample:
        raise no_cases()
    usual = Counter(map(len, sample)).most_common(1)[0][0]
    if header and len(header) == usual - 1 and all(row[-1] for row in sample):
        header, units = ["", *header], ["", *units]  # R writes no name above its row names.
    width = max(len(header), usual) if header else max(map(len, sample))
    samples = [set(cells) for cells in islice(zip_longest(*sample, [""] * width, fillvalue=""), width)]
    typist.decimal = decimal_mark(chain(*sample))
    decimal = options.decimal or typist.decimal or "."
    names = column_names([*header, *[""] * (width - len(header))], notes)
    others = [not_plain(cells, decimal) for cells in samples]
    plain = frozenset(
        at
        for at, name in enumerate(names)
        if all(map(is_missing_mark, others[at])) and options.kinds.get(name) != "text"
    )
    marks = {"NA"}.union(*(others[at] for at in plain), [""])
    block = Body(text, head[0].start, end, width, plain, tuple(marks), decimal, header).read(settings)
    if block.headers:
        notes.add(f"Skipped {counted(block.headers, 'row')} where the column names are repeated.")
    if not block.rows:
        raise no_cases()
    if block.short_rows:
        rows = counted(block.short_rows, "row has", "rows have")
        notes.add(f"{rows} too few cells, as {block.first_short_row}. The last cells were read as missing.")

    columns = []
    for at, name in enumerate(names):
        named = at < len(header) and bool(header[at])
        if not named and is_blank(block, at):
            continue
        if at in block.numbers:
            note_plain_numbers(name, samples[at], others[at], text, typist)
            column = typist.from_numbers(name, block.numbers.pop(at))
        else:
            column = typist.from_cells(name, Cells.of(pa.chunked_array(block.texts.pop(at))))
            note_odd_words(column, width, text, notes)
        row_names = at == 0 and not named and any(header[1:2])
        if row_names and name not in options.kinds and is_distinct_and_whole(column):
            if column.values[0] in (0, 1) and (np.diff(column.values) == 1).all():
                notes.add("Left out the first column, which has no name and only numbers the rows.")
                continue
            notes.about(name, "has no name and a different whole number on each row, so it was read as text.")
            column = Typist(ReadOptions(kinds={name: "text"})).from_numbers(name, column.values)
        columns.append(replace(column, description=units[at]) if at < len(units) else column)
    return columns if options.last_row else without_unlabelled_total(columns, notes)


def top_of_table(
    text: Text, options: ReadOptions, notes: Notes, settings: Settings
) -> tuple[list[str], list[str], list[Row], Pattern]:
    """The header, the units, the first rows under them, and what a case looks like."""
    first = max((options.header_row or 1) - 1, 0)
    rows: list[Row] = []
    used = cells = 0
    for row in islice(text.rows(), first, options.last_row and max(options.last_row, 0)):
        if not rows and not any(row.cells):
            first += 1
        elif any(row.cells) or len(rows) < 10 * HEAD_ROWS:
            check_shape(0, len(row.cells), settings)
            rows.append(row)
            used, cells = used + any(row.cells), cells + len(row.cells)
            if used >= HEAD_ROWS or (used >= 20 and cells > HEAD_CELLS):
                break
    if not rows and (options.header_row or options.last_row):
        raise Problem("No rows of data are left.", "Check the header row and last row.")
    if not rows:
        raise no_cases()
    table = [row.cells for row in rows]
    pattern = Pattern.of(table)
    at = find_header(table, pattern) if options.header_row is None else 0 if options.header_row else None
    header = [] if at is None else table[at]
    units: list[str] = []
    if at is None:
        titles = (n for n, row in enumerate(table) if filled(row) > 1 or any(pattern.fit(row)[:1]))
        skipped = start = 0 if options.header_row == NO_HEADER else next(titles, 0)
        if options.header_row is None:
            notes.add("No row of column names was found, so the columns are numbered.")
    else:
        skipped, start = at, at + 1
    if above := [row for row in table[:skipped] if any(row)]:
        where = f"The table starts at row {first + skipped + 1}."
        notes.add(f"{where} Skipped {counted(len(above), 'row')} above it, from {shown(above[0])}.")
    if header:
        while start < len(table) - 1 and is_units(table[start], header, pattern):
            notes.add(
                f"Row {first + start + 1} describes the columns and is not a case: {shown(table[start])}."
            )
            units, start = units or table[start], start + 1
    if not any(map(any, table[start:])):
        raise no_cases()
    return header, units, rows[start:], pattern


def end_of_table(
    text: Text, header: list[str], head: list[Row], pattern: Pattern, options: ReadOptions, notes: Notes
) -> int:
    if options.last_row:
        return max(row.end for row in islice(text.rows(), options.last_row))
    if gap := find_next_table([row.cells for row in head], header, pattern):
        other = shown(next(row.cells for row in head[gap:] if any(row.cells)))
        notes.add(f"Skipped another table further down, from {other}. To read it, choose its header row.")
        rows = head[:gap]
    else:
        rows = text.last_rows(head[0].start, max(SAMPLE_BYTES // 2, 8 * (head[0].end - head[0].start)))
    used = [at for at, row in enumerate(rows) if any(row.cells)][-TAIL_ROWS:]
    if not used:
        return text.size
    rows = rows[used[0] : used[-1] + 1]
    end = find_footer([row.cells for row in rows], pattern)
    if end == 1 and rows[0].start > head[-1].start:
        return text.size  # No case is in sight, so these rows are no footer.
    if below := [row.cells for row in rows[end:] if any(row.cells)]:
        notes.add(
            f"Skipped {counted(len(below), 'row')} of totals or notes at the end, from {shown(below[0])}."
        )
    return rows[end - 1].end


def shown(row: list[str]) -> str:
    return quoted(", ".join(filter(None, row)))


def column_names(header: Sequence[str], notes: Notes) -> list[str]:
    written = [
        re.sub(r"\s*[\x00-\x1f]\s*|\xa0", " ", unicodedata.normalize("NFC", name)).strip() for name in header
    ]
    taken, names, renamed = set(written), dict[str, None](), []
    copies: Counter[str] = Counter()
    for position, name in enumerate(written, 1):
        if not name or name in names:
            stem = name = name or f"Column {position}"
            while name in taken:
                copies[stem] += 1
                name = f"{stem} ({copies[stem] + 1})"
            taken.add(name)
            if written[position - 1]:
                renamed.append(quoted(name))
        names[name] = None
    if renamed:
        notes.add(f"Numbered the columns whose names repeat: {listed(renamed)}.")
    return list(names)


def not_plain(cells: set[str], decimal: str) -> list[str]:
    return sorted(filterfalse((PLAIN if decimal == "." else PLAIN_WITH_COMMA).fullmatch, cells))


def is_blank(block: Block, column: int) -> bool:
    if column in block.numbers:
        return bool(np.isnan(block.numbers[column]).all())
    return not any(cell.strip() for chunk in block.texts[column] for cell in chunk.unique().to_pylist())


def note_plain_numbers(name: str, sample: set[str], marks: list[str], text: Text, typist: Typist) -> None:
    for mark in marks:
        if mark not in ("", "NA"):
            typist.note_missing(name, mark)
    written = "".join(sample.difference(marks))
    if "," in written:
        typist.notes.about(name, DECIMAL_COMMAS)
    elif "." in written and text.separator == ";" and not (typist.options.decimal or typist.decimal):
        typist.notes.about(name, f"points were read as decimals, but could mark thousands. {ASK_DECIMAL}")


def note_odd_words(column: Column, width: int, text: Text, notes: Notes) -> None:
    if column.dictionary is None:
        return
    import pyarrow.compute as pc

    def matching(pattern: str) -> list[str]:
        found = pc.match_substring_regex(column.dictionary, pattern, ignore_case=True)
        return list(pc.filter(column.dictionary, found)[:5].to_pylist())

    if matching("\ufffd"):
        notes.about(column.name, "some letters could not be decoded and show as �. Choose another encoding.")
    if totals := matching(f"^({TOTAL.pattern})$"):
        notes.about(column.name, f"{quoted(totals[0])} was kept as a case. If it sums other cases, omit it.")
    for entry in matching(r"[\r\n]"):
        if entry.count(text.separator) >= max(width - 1, 1):
            notes.about(
                column.name, f"{quoted(entry)} may be several rows, joined by a stray quotation mark."
            )


def is_distinct_and_whole(column: Column) -> bool:
    """As the row names are that R and pandas write."""
    whole = column.kind == "number" and (column.values % 1 == 0).all()
    return bool(whole and np.diff(np.sort(column.values)).all())


def without_unlabelled_total(columns: list[Column], notes: Notes) -> list[Column]:
    """A last row whose numbers are the sums of those above, and which lacks something that every case has."""
    numbers = [column.values for column in columns if column.kind == "number" and column.values[-1] > 0]
    sums = (np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-6, atol=0) for values in numbers)
    if not numbers or len(numbers[0]) < 5 or not all(sums):
        return columns
    gaps = (column.missing for column in columns)
    if not any(missing is not None and missing[-1] and missing.sum() == 1 for missing in gaps):
        notes.add("The last case equals the sum of the others. If it is a row of totals, omit it.")
        return columns
    notes.add("Skipped the last row, whose numbers are the totals of the rows above.")
    return [column.take(np.arange(len(numbers[0]) - 1)) for column in columns]
