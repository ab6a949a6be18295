"""Reads a file as another was read: a corrected copy of it, or a table of new cases."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from analysis.dataset import Dataset
from data.limits import check_bytes
from data.notes import Notes
from data.options import Precedent, ReadOptions, UnclearTable
from data.read import AS_TEXT, as_text, format_of, read_dataset, reading_faults, sheets_in
from data.rows.grid import grid_of
from data.rows.landmarks import Landmarks, header_row_in
from data.text.dialects import detect_encoding
from data.text.header import top_of_table
from data.text.table import TextTable
from data.values.kinds import ColumnTyper
from problems import Problem
from settings import Settings


def read_like(path: Path, name: str, precedent: Precedent, settings: Settings) -> tuple[Dataset, ReadOptions]:
    """Each option carries over, unless the file shows that it was saved another way. They are given back."""
    options = suited(path, name, precedent.options, settings)
    if options.separator or not options.quotes:
        with suppress(UnclearTable):
            dataset, used = read_with(path, name, options, precedent, settings)
            if len(dataset.columns) > 1 or len(precedent.names) == 1:
                return dataset, used
    return read_with(path, name, replace(options, separator=None, quotes=True), precedent, settings)


def suited(path: Path, name: str, options: ReadOptions, settings: Settings) -> ReadOptions:
    """Without a sheet that the file lacks, or an encoding that it plainly does not have."""
    with reading_faults(name):
        check_bytes(path.stat().st_size, settings)
        sheet = options.sheet if options.sheet and options.sheet in sheets_in(path, name) else None
        encoding = options.encoding
        if encoding and format_of(path, name) == "text":
            with path.open("rb") as file, suppress(Problem):
                found = detect_encoding(file)
                if found.startswith("utf") or encoding.lower().startswith(("utf-16", "utf-32")):
                    encoding = None
    return replace(options, sheet=sheet, encoding=encoding, inherited=True)


def read_with(
    path: Path, name: str, options: ReadOptions, precedent: Precedent, settings: Settings
) -> tuple[Dataset, ReadOptions]:
    notes = Notes()
    with reading_faults(name):
        options = with_rows_placed(path, name, options, precedent, notes, settings)
    dataset = read_dataset(path, name, options, settings)
    if (settled := with_conventions(options, dataset, precedent)) != options:
        dataset, options = read_dataset(path, name, settled, settings), settled
    provenance = replace(dataset.provenance, questions=(*notes.questions(), *dataset.provenance.questions))
    return replace(dataset, notes=(*notes.written(), *dataset.notes), provenance=provenance), options


def with_conventions(options: ReadOptions, dataset: Dataset, precedent: Precedent) -> ReadOptions:
    """What the old file proved settles what this one leaves open, as 2.500 and 01/02/2024 do."""
    old, new = precedent.provenance, dataset.provenance
    asked = {answer.option for question in new.questions for answer in question.answers}
    if new.decimal and new.decimal != old.decimal and options.decimal not in (None, new.decimal):
        options = replace(options, decimal=None)
    elif not options.decimal and ((old.decimal == "," and not new.decimal) or "decimal" in asked):
        options = replace(options, decimal=old.decimal)
    return replace(options, date_order=old.date_order) if "date_order" in asked else options


def with_rows_placed(
    path: Path, name: str, options: ReadOptions, precedent: Precedent, notes: Notes, settings: Settings
) -> ReadOptions:
    chosen = options.last_row or options.keep_rows or options.skip_rows
    if not precedent.provenance.rows or not (chosen or options.header_row):
        return options
    whole, format = replace(options, last_row=None, skip_rows=(), totals="keep"), format_of(path, name)
    if format not in AS_TEXT:
        columns = read_dataset(path, name, whole, settings).columns
        return Landmarks(grid_of([*columns.values()]), [*columns], precedent, notes).placed(options)
    with ExitStack() as scratch:
        text = as_text(path, name, format, ColumnTyper(whole), settings, scratch)
        options = replace(options, header_row=header_row_in(text, precedent, notes))
        if not chosen:
            return options
        whole = replace(whole, header_row=options.header_row, keep_rows=())
        if options.keep_rows:
            # One of them may pass for a second header, which would leave it out of the grid.
            described = [
                row.number for row, role in top_of_table(text, whole, settings).above if role == "description"
            ]
            before = sum(row.role == "description" for row in precedent.provenance.rows)
            whole = replace(whole, keep_rows=tuple(described[before:]))
        table = TextTable(text, ColumnTyper(whole), settings)
    return Landmarks(table.grid, table.names, precedent, notes).placed(options)
