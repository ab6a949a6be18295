"""A file to a dataset."""

import csv
import gzip
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

import pyarrow as pa

from analysis.dataset import Column, Dataset
from analysis.provenance import FileRow, Provenance
from data.isolation import isolated
from data.limits import MEGABYTE, check_bytes, check_unpacked, no_cases
from data.notes import quoted
from data.options import ReadOptions
from data.text.dialects import open_text
from data.text.files import Text
from data.text.table import TextTable
from data.values.kinds import ColumnTyper
from problems import Problem
from settings import Settings, load_settings

SIGNATURES = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"$FL2": "sav",
    b"$FL3": "sav",
    b"<stata_dta>": "dta",
    bytes(12) + b"\xc2\xea\x81\x60": "sas7bdat",
    b"HEADER RECORD*******LIB": "xport",
    b"PAR1\x15": "parquet",
    b"\x1f\x8b": "gzip",
}
AS_TEXT = ("text", "gzip", "workbook")  # The others store the types of their columns.
# Older Stata files and SPSS portable files have no signature.
SUFFIXES = {".dta": "dta", ".por": "por", ".sav": "sav", ".sas7bdat": "sas7bdat", ".parquet": "parquet"}


def read_dataset(path: Path, name: str, options: ReadOptions, settings: Settings) -> Dataset:
    """`name` is what the user calls the file."""
    if not 0 < (options.first_year or 1) <= 9_900:
        raise Problem(f"Two-digit years cannot start from {options.first_year}.", "Give a year such as 1930.")
    if options.inherited and options.sheet is not None and options.sheet not in sheets_in(path, name):
        options = replace(options, sheet=None)
    typer = ColumnTyper(options)
    with reading_faults(name):
        format = format_of(path, name)
        check_bytes(path.stat().st_size, settings)
        if options.sheet is not None and format != "workbook":
            raise Problem(f"{quoted(name)} has no sheets.", "Only a workbook has; leave the sheet out.")
        if format in AS_TEXT:
            with ExitStack() as scratch:
                text = as_text(path, name, format, typer, settings, scratch)
                columns, rows = TextTable(text, typer, settings).read()
        else:
            from data.formats.typed_files import read_typed_file

            columns, rows, typer = isolated(damaged(name), read_typed_file, path, format, typer, settings)
    return dataset_from(columns, rows, typer)


def dataset_from(columns: list[Column], rows: list[FileRow], typer: ColumnTyper) -> Dataset:
    if not columns:
        raise no_cases()
    options = typer.options
    columns = [*map(typer.without_gap_marks, columns)]
    label = guess_label(columns) if options.label is None else options.label or None
    shown = typer.decimal or options.decimal, typer.date_order
    provenance = Provenance(tuple(rows), tuple(typer.notes.questions()), *shown)
    dataset = replace(Dataset.of(columns, label, typer.notes.written()), provenance=provenance)
    for named in [] if options.inherited else [*options.kinds, *([label] if label else [])]:
        dataset.column(named)
    return dataset


@contextmanager
def reading_faults(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise Problem(f"There is not enough memory to read {quoted(name)}.", "Use a part of it.") from None
    except (csv.Error, EOFError, zlib.error, gzip.BadGzipFile, UnicodeError, pa.ArrowException):
        raise damaged(name) from None
    except OSError as error:
        raise Problem(
            f"{quoted(name)} could not be read: {error.strerror}.", "Check its name and folder."
        ) from None


def sheets_in(path: Path, name: str) -> list[str]:
    """Empty unless the file is a workbook."""
    if format_of(path, name) != "workbook":
        return []
    from data.formats.workbooks import sheet_names

    return isolated(damaged(name), sheet_names, path, load_settings())


def format_of(path: Path, name: str) -> str:
    """By content where it tells, since exports often carry the wrong extension."""
    with path.open("rb") as file:
        start = file.read(32)
    if not start:
        raise Problem(f"{quoted(name)} is empty.", "Save or export it again.")
    signed = (format for signature, format in SIGNATURES.items() if start.startswith(signature))
    return next(signed, SUFFIXES.get(Path(name).suffix.lower(), "text"))


def damaged(name: str) -> Problem:
    hint = "Check that it opens in the program that made it, and save it again."
    return Problem(f"{quoted(name)} could not be read. It may be damaged or incomplete.", hint)


def as_text(
    path: Path, name: str, format: str, typer: ColumnTyper, settings: Settings, scratch: ExitStack
) -> Text:
    if format == "workbook":
        from data.formats.workbooks import write_sheet

        cells = Path(scratch.enter_context(TemporaryDirectory())) / "sheet.csv"
        failure = Problem(
            f"{quoted(name)} could not be read. It may be damaged, or have a stray cell far from the table.",
            "Open it and press Ctrl+End to find such a cell, or copy the table to a new workbook.",
        )
        for note in isolated(failure, write_sheet, path, typer.options.sheet, cells, settings):
            typer.notes.add(note)
        return Text(scratch.enter_context(cells.open("rb")))
    file: IO[bytes] = scratch.enter_context(path.open("rb"))
    if format == "gzip":
        packed, file = gzip.GzipFile(fileobj=file), scratch.enter_context(TemporaryFile())  # noqa: SIM115
        while block := packed.read(MEGABYTE):
            file.write(block)
            check_unpacked(file.tell(), settings)
    return open_text(file, typer.options, typer.notes, scratch)


def guess_label(columns: list[Column]) -> str | None:
    """The first column of short texts that names nearly every case, or else most of them."""
    shares = {
        column.name: len(column.dictionary) / len(column.values)
        for column in columns
        if column.kind == "text" and not column.why_text and column.dictionary is not None
        if column.dictionary.nbytes < 80 * len(column.dictionary)
    }
    return next((name for least in (0.75, 0.5) for name, share in shares.items() if share >= least), None)
