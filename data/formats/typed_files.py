"""Files that store their columns' types: SPSS, Stata, SAS and Parquet. Runs in isolation."""

import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from analysis.dataset import Column
from analysis.provenance import FileRow
from data.column_names import column_names
from data.formats.package_dates import clock_of
from data.formats.stored_columns import Stored, typed_column
from data.isolation import allow_memory
from data.limits import MEGABYTE, check_shape, check_unpacked, no_cases
from data.notes import Notes, quoted
from data.rows.cases import choose_cases, excerpt
from data.rows.grid import grid_of
from data.values.kinds import ColumnTyper
from settings import Settings

MEMORY_PER_CELL = 100


def read_typed_file(
    path: Path, format: str, typer: ColumnTyper, settings: Settings
) -> tuple[list[Column], list[FileRow], ColumnTyper]:
    """The typer comes back with its notes."""
    if format == "parquet":
        table = read_parquet(path, typer.notes, settings)
    else:
        table = read_package(path, format, typer, settings)
    return *typed_table(table, typer), typer


def typed_table(table: dict[str, Stored], typer: ColumnTyper) -> tuple[list[Column], list[FileRow]]:
    if not table or not len(next(iter(table.values())).values):
        raise no_cases()
    columns = [typed_column(name, stored, typer) for name, stored in table.items()]
    grid = grid_of(columns)
    wanted, cases = choose_cases(grid, typer.options, typer.notes), grid.having("case")
    if len(cases) < len(grid):
        typer.notes.forget_columns()
        some = {name: replace(stored, values=stored.values.take(cases)) for name, stored in table.items()}
        columns = [typed_column(name, stored, typer) for name, stored in some.items()]
    return columns, excerpt(grid, wanted, [*range(len(columns))])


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
    return stored_columns(table, notes)


def stored_columns(table: pa.Table, notes: Notes) -> dict[str, Stored]:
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
