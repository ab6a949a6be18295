"""Files that store their columns' types: SPSS, Stata, SAS and Parquet. Runs in isolation."""

import struct
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from analysis.dataset import Column, Floats
from analysis.provenance import FileRow
from data.column_names import column_names
from data.formats.package_dates import MICROSECONDS, clock_of
from data.formats.value_labels import labelled_numbers, stored_levels
from data.isolation import allow_memory
from data.limits import MEGABYTE, check_shape, check_unpacked, no_cases
from data.notes import Notes, quoted
from data.rows.cases import choose_cases, excerpt
from data.rows.grid import grid_of
from data.storage import DAYS
from data.values.kinds import ColumnTyper
from data.values.numerals import EXACT_BELOW
from data.values.words import Cells, strings
from settings import Settings

MEMORY_PER_CELL = 100
CLOCK_TIMES = "Its entries may be times of day. To use them as hours, set its kind to number."


@dataclass(frozen=True)
class Stored:
    """A column as its file has it. Packages' dates and times are given Arrow's types."""

    values: pa.ChunkedArray
    labels: dict[Any, str] = field(default_factory=dict)
    description: str = ""


def read_typed_file(
    path: Path, format: str, typer: ColumnTyper, settings: Settings
) -> tuple[list[Column], list[FileRow], ColumnTyper]:
    """The typer comes back with its notes."""
    if format == "parquet":
        table = read_parquet(path, typer.notes, settings)
    else:
        table = read_package(path, format, typer, settings)
    if not table or not len(next(iter(table.values())).values):
        raise no_cases()
    columns = [typed_column(name, stored, typer) for name, stored in table.items()]
    grid = grid_of(columns)
    wanted, cases = choose_cases(grid, typer.options, typer.notes), grid.having("case")
    if len(cases) < len(grid):
        typer.notes.forget_columns()
        some = {name: replace(stored, values=stored.values.take(cases)) for name, stored in table.items()}
        columns = [typed_column(name, stored, typer) for name, stored in some.items()]
    return columns, excerpt(grid, wanted, [*range(len(columns))]), typer


def allow_table(rows: int, columns: int, size: int, settings: Settings) -> None:
    check_shape(rows, columns, settings)
    allow_memory(min(MEMORY_PER_CELL * rows * columns + size, 2 * settings.most_unpacked_mb * MEGABYTE))


def read_parquet(path: Path, notes: Notes, settings: Settings) -> dict[str, Stored]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        about = file.metadata
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_unpacked(size, settings)
        allow_table(about.num_rows, about.num_columns, 4 * size, settings)
        table = file.read(use_threads=False)
    table.validate(full=True)
    stored = {}
    for name, values in zip(column_names(table.column_names, notes), table.columns, strict=True):
        if name.startswith("__index_level_") and pa.types.is_integer(values.type):
            notes.add("Left out the row numbers that pandas stored.")
        elif is_usable(values):
            stored[name] = Stored(values)
        else:
            notes.add(f"{quoted(name)}: left out, because lists and binary values cannot be modelled.")
    return stored


def is_usable(values: pa.ChunkedArray) -> bool:
    try:
        if not pa.types.is_primitive(values.type):
            values.cast(pa.string())
    except pa.ArrowException:
        return False
    return True


def read_package(path: Path, format: str, typer: ColumnTyper, settings: Settings) -> dict[str, Stored]:
    import pyreadstat

    read = getattr(pyreadstat, f"read_{format}")
    encoding = {"encoding": typer.options.encoding} if typer.options.encoding and format != "por" else {}
    _, about = read(str(path), metadataonly=True, output_format="dict", **encoding)
    allow_table(about.number_rows or 0, about.number_columns, 20 * path.stat().st_size, settings)
    table, about = read(str(path), output_format="dict", disable_datetime_conversion=True, **encoding)
    stored = {}
    for name, own in zip(column_names([*map(str, table)], typer.notes), list(table), strict=True):
        cells, storage = table.pop(own), about.readstat_variable_types[own]
        check_shape(len(cells), about.number_columns, settings)
        if storage == "string":
            values = pa.array(cells, pa.string(), from_pandas=True)
        elif clock := clock_of(format, about.original_variable_types.get(own)):
            values = clock.typed(np.array(cells, float))
        else:
            values = pa.array(np.array(cells, np.float32 if storage == "float" else float))
        labels, description = about.variable_value_labels.get(own, {}), about.column_names_to_labels.get(own)
        stored[name] = Stored(pa.chunked_array([values]), labels, description or "")
    if format == "sav" and (weight := declared_weight(path, about.variable_storage_width)) is not None:
        name = quoted([*stored][weight])
        typer.notes.add(f"The file weights its cases by {name}. No model is weighted until you choose that.")
    return stored


def declared_weight(path: Path, widths: dict[str, int]) -> int | None:
    """Its position among the variables. The header of an SPSS file gives it in slots of eight bytes."""
    with path.open("rb") as file:
        header = file.read(80)
    (wanted,) = struct.unpack_from("<i" if header[64] else ">i", header, 76)
    slot = 1
    for at, width in enumerate(widths.values()):
        if slot == wanted:
            return at
        segments = (width - 1) // 252 if width > 256 else 0  # Long texts are stored 252 bytes to 32 slots.
        slot += 32 * segments + -(-(width - 252 * segments) // 8)
    return None


def typed_column(name: str, stored: Stored, typer: ColumnTyper) -> Column:
    column = column_of(name, stored.values, stored.labels, typer)
    return replace(column, description=", ".join(filter(None, [column.description, stored.description])))


def column_of(name: str, values: pa.ChunkedArray, labels: dict[Any, str], typer: ColumnTyper) -> Column:
    kind, types = values.type, pa.types
    if types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind):
        numbers = numbers_of(values)
        if types.is_floating(kind) or not (np.abs(numbers) >= EXACT_BELOW).any():
            return labelled_numbers(name, numbers, labels, typer)
    elif types.is_date(kind) or types.is_timestamp(kind):
        return moments(name, days_in(values.cast(pa.timestamp("us"), safe=False)), typer)
    elif types.is_duration(kind) or types.is_time(kind):
        unit = pa.duration("us") if types.is_duration(kind) else pa.time64("us")
        if types.is_duration(kind) or typer.options.kinds.get(name) == "number":
            hours = values.cast(unit, safe=False).cast(pa.int64()).to_numpy() / (MICROSECONDS // 24)
            return replace(typer.from_numbers(name, hours), description="hours")
        cells = Cells.of(values.cast(pa.time32("s"), safe=False).cast(pa.string()))
        if name not in typer.options.kinds:
            return Column(name, "text", cells.codes, cells.texts, why_text=CLOCK_TIMES)
        return typer.from_cells(name, cells)
    elif types.is_boolean(kind):
        values = pa.chunked_array([strings(["FALSE", "TRUE"]).take(values.cast(pa.int8()).combine_chunks())])
    cells = Cells.of(values.cast(pa.string()))
    if labels:
        cells = cells.respelled(strings(labels.get(code, code).strip() for code in cells.texts.to_pylist()))
        return stored_levels(name, cells, [labels[code].strip() for code in sorted(labels)], typer)
    if types.is_dictionary(kind):
        return stored_levels(name, cells, values.chunk(0).dictionary.cast(pa.string()).to_pylist(), typer)
    return typer.from_cells(name, cells)


def numbers_of(values: pa.ChunkedArray) -> Floats:
    """The number that was written: single-precision 0.2 is 0.2, not 0.20000000298."""
    if pa.types.is_decimal(values.type):
        values = values.cast(pa.string())  # Through text, to round correctly.
    numbers: Floats = values.cast(pa.float64(), safe=False).to_numpy()
    if values.type == pa.float32():
        shortest = values.cast(pa.string()).cast(pa.float64()).to_numpy()
        return np.where(numbers == np.floor(numbers), numbers, shortest)
    return values.to_numpy().astype(str).astype(float) if values.type == pa.float16() else numbers


def days_in(stamps: pa.ChunkedArray) -> Floats:
    days: Floats = stamps.cast(pa.int64()).to_numpy() / MICROSECONDS
    return days


def moments(name: str, days: Floats, typer: ColumnTyper) -> Column:
    if (outside := (days < DAYS[0]) | (days > DAYS[1])).any():
        typer.notes.about(name, "dates outside the years 1 to 9999 were read as missing.")
    column = Column(name, "date", np.where(outside, np.nan, days))
    kind = typer.options.kinds.get(name, "date")
    if kind in ("date", "number"):
        return replace(column, kind=kind)
    return typer.from_cells(name, Cells.of(pa.chunked_array([strings(column.texts(np.arange(len(days))))])))
