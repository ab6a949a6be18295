"""A sheet of an Excel or OpenDocument workbook to comma-separated text. Runs in isolation."""

import csv
import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotLoaded,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
)
from python_calamine import SheetVisibleEnum as Visibility

from analysis.wording.phrases import counted
from data.formats.sheet_markup import Markup, Place, markup_of
from data.isolation import allow_memory
from data.limits import MEGABYTE, check_shape, check_unpacked
from data.notes import quoted
from problems import Problem, did_you_mean
from settings import Settings

LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
NUMERAL = re.compile(r"\W*\d[\d\W]*")
MEMORY_PER_BYTE = 20


def open_workbook(path: Path, settings: Settings) -> CalamineWorkbook:
    size = path.stat().st_size
    with path.open("rb") as file:
        zipped = file.read(2) == b"PK"
    if zipped:
        with ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            if not any(name.lower().startswith(("xl/", "content.xml")) for name in archive.namelist()):
                raise Problem(
                    "This is a zip archive or a document, not a workbook.", "Open the data file itself."
                )
    check_unpacked(size, settings)
    allow_memory(min(MEMORY_PER_BYTE * size, settings.most_unpacked_mb * MEGABYTE))
    try:
        with path.open("rb") as file:
            return CalamineWorkbook.from_filelike(file)
    except PasswordError:
        raise Problem("The workbook is protected by a password.", "Save a copy without one.") from None


def worksheets(workbook: CalamineWorkbook) -> list[str]:
    """Hidden sheets come last."""
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return [sheet.name for sheet in sorted(sheets, key=lambda sheet: sheet.visible != Visibility.Visible)]


def sheet_names(path: Path, settings: Settings) -> list[str]:
    return worksheets(open_workbook(path, settings))


def write_sheet(path: Path, wanted: str | None, target: Path, settings: Settings) -> list[str]:
    """Keeps each cell's row and column. Returns notes."""
    workbook = open_workbook(path, settings)
    names = worksheets(workbook)
    if wanted is not None and wanted not in names:
        otherwise = f"The sheets are {', '.join(names)}."
        raise Problem(f"There is no sheet {quoted(wanted)}.", did_you_mean(wanted, names, otherwise))
    sheet = first_table(workbook, names) if wanted is None else sheet_named(workbook, wanted)
    if sheet is None or sheet.start is None:
        what = "The workbook" if wanted is None else f"The sheet {quoted(wanted)}"
        raise Problem(f"{what} is empty.", "Choose one that holds a table.")
    check_shape(0, sheet.width, settings)
    markup = Markup()
    if is_zipfile(path):
        with ZipFile(path) as archive:
            markup = markup_of(archive, sheet.name)
    with target.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer, size = csv.writer(file), 0
        for row in rows_of(sheet, markup):
            size += writer.writerow(row)
            check_unpacked(size, settings)  # One shared string can fill a million cells.
    notes = []
    if markup.unsaved:
        formulas, first = counted(len(markup.unsaved), "formula has", "formulas have"), markup.unsaved[0]
        notes.append(
            f"{formulas} no saved value, from row {first[0] + 1:,} of column {first[1] + 1}. Such cells are "
            "missing. To have them calculated, open the workbook in a spreadsheet and save it."
        )
    if wanted is None and len(names) > 1:
        notes.append(f"Read the sheet {quoted(sheet.name)}, one of {len(names)}.")
    return notes


def sheet_named(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def first_table(workbook: CalamineWorkbook, names: list[str]) -> CalamineSheet | None:
    """The first sheet with several rows of numbers; failing that, the first that is not empty."""
    fallback = None
    for name in names:
        sheet = sheet_named(workbook, name)
        if sheet.start is not None:
            rows = [[cell for cell in row if cell] for row in islice(rows_of(sheet, Markup()), 300)]
            if sum(len(row) > 1 and any(map(NUMERAL.fullmatch, row)) for row in rows) >= 3:
                return sheet
            fallback = fallback or sheet
    return fallback


def rows_of(sheet: CalamineSheet, markup: Markup) -> Iterator[list[str]]:
    assert sheet.end is not None
    width = sheet.end[1] + 1
    merged_down: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in [*merged_ranges(sheet), *markup.merged]:
        if left < width:
            merged_down.setdefault(top, []).append((left, bottom))
    unsaved: dict[int, list[int]] = {}
    for number, column in markup.unsaved:
        unsaved.setdefault(number, []).append(column)
    carried: dict[int, tuple[str, int]] = {}
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, cells in enumerate(rows):
        if cells.count("") == len(cells):
            yield []
            continue
        row = [""] * (width - len(cells)) + [*map(cell_text, cells)]
        for column in unsaved.get(number, ()):
            row[column : column + 1] = [""]
        # A cell merged down several rows belongs to each of them.
        carried |= {column: (row[column], bottom) for column, bottom in merged_down.get(number, ())}
        for column, (text, bottom) in carried.items():
            if number <= bottom:
                row[column] = text
        yield row


def merged_ranges(sheet: CalamineSheet) -> list[tuple[Place, Place]]:
    try:
        return sheet.merged_cell_ranges
    except (MergedCellsNotLoaded, MergedCellsNotSupported):
        return []


def cell_text(cell: Any) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal keeps a true number from being taken for text such as 1.234 (a thousand and more).
        return text + "0" if text[-4:-3] == "." and LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        sign = "-" if cell < timedelta(0) else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return cell.value if isinstance(cell, CellError) else str(cell)
