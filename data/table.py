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
from analysis.wording.phrases import counted, listed
from data.body import Block, Body
from data.edges import as_one_column, end_of_table, no_cases, require_one_separator, shown, top_of_table
from data.kinds import ColumnTyper
from data.layout import TOTAL, Pattern
from data.notes import Notes, quoted
from data.numerals import (
    ASK_DECIMAL,
    DECIMAL_COMMAS,
    PLAIN,
    PLAIN_WITH_COMMA,
    are_long_codes,
    decimal_mark,
    is_missing_mark,
)
from data.options import ReadOptions
from data.text_files import Row, Text
from data.totals import is_case_after_all, without_unlabelled_total
from data.words import Cells
from settings import Settings


def read_table(text: Text, typer: ColumnTyper, settings: Settings) -> list[Column]:
    options, notes = typer.options, typer.notes
    if not options.separator:
        text = as_one_column(text) or text
    header, units, head, pattern = top_of_table(text, options, notes, settings)
    end, footer = end_of_table(text, header, head, pattern, options, notes)
    sample = [row.cells for row in head if row.end <= end and any(row.cells) and row.cells != header]
    if not sample:
        raise no_cases()
    if not options.separator:
        require_one_separator(text, header, sample)
    usual = Counter(map(len, sample)).most_common(1)[0][0]
    if header and len(header) == usual - 1 and all(row[-1] for row in sample):
        header, units = ["", *header], ["", *units]  # R writes no name above its row names.
    width = max(len(header), usual) if header else max(map(len, sample))
    samples = [set(cells) for cells in islice(zip_longest(*sample, [""] * width, fillvalue=""), width)]
    typer.decimal = decimal_mark(chain(*sample))
    decimal = options.decimal or typer.decimal or "."
    names = column_names([*header, *[""] * (width - len(header))], notes)
    others = [not_plain(cells, decimal) for cells in samples]
    plain = frozenset(
        at
        for at, name in enumerate(names)
        if all(map(is_missing_mark, others[at]))
        and options.kinds.get(name) != "text"
        and not are_long_codes(samples[at].difference(others[at]))
    )
    marks = {"NA"}.union(*(others[at] for at in plain), [""])
    body = Body(text, head[0].start, end, width, plain, tuple(marks), decimal, header)
    block = read_cases(body, footer, pattern, notes, settings)

    columns = []
    for at, name in enumerate(names):
        named = at < len(header) and bool(header[at])
        if not named and is_blank(block, at):
            continue
        if at in block.numbers:
            note_plain_numbers(name, samples[at], others[at], text, typer)
            column = typer.from_numbers(name, block.numbers.pop(at))
        else:
            cells = Cells.of(pa.chunked_array(block.texts.pop(at)))
            if (na := cells.among(["NA"])).any() and only_na_is_unquoted(text, name, samples[at]):
                cells = cells.without(na)
            column = typer.from_cells(name, cells)
            note_odd_words(column, width, text, notes)
        row_names = at == 0 and not named and any(header[1:2])
        if row_names and name not in options.kinds and is_distinct_and_whole(column):
            if column.values[0] in (0, 1) and (np.diff(column.values) == 1).all():
                notes.add("Left out the first column, which has no name and only numbers the rows.")
                continue
            notes.about(name, "has no name and a different whole number on each row, so it was read as text.")
            column = ColumnTyper(ReadOptions(kinds={name: "text"})).from_numbers(name, column.values)
        columns.append(replace(column, description=units[at]) if at < len(units) else column)
    return columns if options.last_row else without_unlabelled_total(columns, notes)


def read_cases(body: Body, footer: list[Row], pattern: Pattern, notes: Notes, settings: Settings) -> Block:
    block = body.read(settings)
    adjoins = footer and footer[0].start == body.end
    if adjoins and is_case_after_all(footer[0].cells, pattern, block.numbers, body.decimal):
        case, *footer = footer
        notes.add(f"The numbers of {shown(case.cells)} do not summarise the rows above, so it is a case.")
        block = replace(body, end=case.end).read(settings)
    if not block.rows:
        raise no_cases()
    if footer:
        rows = counted(len(footer), "row")
        notes.add(f"Skipped {rows} of totals or notes at the end, from {shown(footer[0].cells)}.")
    if block.headers:
        notes.add(f"Skipped {counted(block.headers, 'row')} where the column names are repeated.")
    if block.short_rows:
        rows = counted(block.short_rows, "row has", "rows have")
        notes.add(f"{rows} too few cells, as {block.first_short_row}. The last cells were read as missing.")
    return block


def only_na_is_unquoted(text: Text, name: str, sample: set[str]) -> bool:
    """R quotes every word, the region NA included, and leaves NA bare where a value is missing."""
    words = [name, *(word for word in sample - {"", "NA"} if word in text.head)]
    return all(f'"{word}"' in text.head for word in words) and not text.has_quoted_na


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


def note_plain_numbers(name: str, sample: set[str], marks: list[str], text: Text, typer: ColumnTyper) -> None:
    for mark in marks:
        if mark not in ("", "NA"):
            typer.note_missing(name, mark)
    written = " ".join(sample.difference(marks))
    if name not in typer.options.kinds and re.search(r"(?:^| )0\d", written):
        typer.notes.about(name, "leading zeros were dropped. If these are codes, set the kind to text.")
    if "," in written:
        typer.notes.about(name, DECIMAL_COMMAS)
    elif "." in written and text.separator == ";" and not (typer.options.decimal or typer.decimal):
        typer.notes.about(name, f"points were read as decimals, but could mark thousands. {ASK_DECIMAL}")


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
