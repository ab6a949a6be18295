"""Columns as CSV and xlsx, written a block of rows at a time. Users' text never becomes a formula."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np
import pyarrow as pa

from analysis.dataset import Column
from analysis.grammar.operands import category
from data.values.dates import SPREADSHEET_DAY_OF_1970
from problems import Problem

Advance = Callable[[float], None]  # Told what share of the work is done.

BLOCK_CELLS = 200_000
XLSX_ROWS, XLSX_COLUMNS = 1_048_575, 16_384  # Below the header row.
XLSX_DAYS = (-25_508, 2_932_897)  # It has no sound dates before March 1900.
# A plain signed number is no formula. Leading apostrophes count, so that distinct texts stay distinct.
FORMULA = re.compile(r"(?![-+][\d.,]+\Z)'*(\s*[-=+@＝＋－＠]|[\t\r])")


def unheeded(_fraction: float) -> None:
    """For callers that show no progress."""


def inert(text: str) -> str:
    """An apostrophe goes before text that a spreadsheet would run."""
    return "'" + text if FORMULA.match(text) else text


def column_of(name: str, values: Sequence[str | float | None]) -> Column:
    """Words if any value is a string, otherwise numbers. None is missing."""
    if not any(isinstance(value, str) for value in values):
        return Column(name, "number", np.array(values, np.float64))
    codes: dict[str, int] = {}
    places = [-1 if value is None else codes.setdefault(str(value), len(codes)) for value in values]
    return replace(category(name, np.array(places), list(codes)), kind="text")


def write_csv(
    columns: Sequence[Column], target: IO[bytes], advance: Advance = unheeded, for_excel: bool = True
) -> None:
    """In UTF-8, which Excel recognises only by a byte-order mark. Numbers keep every digit."""
    from pyarrow import csv

    arrays = [_array(column) for column in columns]
    names = [inert(column.name) for column in columns]
    target.write(b"\xef\xbb\xbf" if for_excel else b"")
    for block in _blocks(columns, advance):
        table = pa.table([array[block] for array in arrays], names)
        csv.write_csv(table, target, csv.WriteOptions(include_header=not block.start))


def require_xlsx_size(rows: int, columns: int) -> None:
    for count, most, what in ((rows, XLSX_ROWS, "rows"), (columns, XLSX_COLUMNS, "columns")):
        if count > most:
            raise Problem(
                f"An Excel sheet holds {most:,} {what} of data, and this has {count:,}.",
                "Download it as CSV instead.",
            )


def write_xlsx(columns: Sequence[Column], target: IO[bytes] | Path, advance: Advance = unheeded) -> None:
    """Words are stored as strings, which are never run, so they need no apostrophe."""
    from xlsxwriter import Workbook

    require_xlsx_size(len(columns[0].values), len(columns))
    # Beside the file and named after it, where whoever kills this process can find and remove it.
    prefix, folder = (f"{target.name}.", target.parent) if isinstance(target, Path) else (None, None)
    with (
        TemporaryDirectory(prefix=prefix, dir=folder) as scratch,
        Workbook(target, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
    ):
        sheet, bold = book.add_worksheet("Data"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        writers = []
        for place, column in enumerate(columns):
            sheet.set_column(
                place, place, min(max(len(column.name) + 2, 19 if _has_times(column) else 11), 40)
            )
            _write_words(sheet, 0, place, column.name, bold)
            writers.append(_cell_writer(book, sheet, column))
        for block in _blocks(columns, advance):
            rows = zip(*(column.values[block].tolist() for column in columns), strict=True)
            for line, row in enumerate(rows, block.start + 1):
                for place, value in enumerate(row):
                    if value == value:
                        writers[place](line, place, value)


def _blocks(columns: Sequence[Column], advance: Advance) -> Iterator[slice]:
    """There is always one, so that an empty table gets its header."""
    count, size = max(len(columns[0].values), 1), BLOCK_CELLS // len(columns) + 1
    for start in range(0, count, size):
        advance(start / count)
        yield slice(start, start + size)


def _has_times(column: Column) -> bool:
    return column.kind == "date" and bool((column.values % 1 > 0).any())


def _array(column: Column) -> pa.Array:
    if column.dictionary is not None:
        words = pa.array(map(inert, column.levels), pa.large_string())
        return pa.DictionaryArray.from_arrays(pa.array(column.values, mask=column.missing), words)
    if column.kind != "date":
        return pa.array(column.values, mask=column.missing)
    seconds = np.rint(np.nan_to_num(column.values) * 86_400).astype(np.int64)
    moments = pa.array(seconds, pa.timestamp("s"), mask=column.missing)
    return moments if _has_times(column) else moments.cast(pa.date32())


def _write_words(sheet: Any, line: int, place: int, text: str, style: Any = None) -> None:
    # XlsxWriter takes a string of the form <r>…</r> for its own markup, and would write it unescaped.
    sheet.write_string(
        line, place, text + (" " if text.startswith("<r>") and text.endswith("</r>") else ""), style
    )


def _cell_writer(book: Any, sheet: Any, column: Column) -> Callable[[int, int, Any], object]:
    def write_level(line: int, place: int, code: int) -> None:
        if code >= 0:
            _write_words(sheet, line, place, column.levels[code])

    def write_date(line: int, place: int, days: float) -> None:
        if XLSX_DAYS[0] <= days < XLSX_DAYS[1]:
            sheet.write_number(line, place, days + SPREADSHEET_DAY_OF_1970, style)
        else:
            sheet.write_string(line, place, column.texts(np.array([line - 1]))[0])

    if column.kind == "date":
        style = book.add_format({"num_format": "yyyy-mm-dd" + (" hh:mm:ss" if _has_times(column) else "")})
        return write_date
    return sheet.write_number if column.dictionary is None else write_level
