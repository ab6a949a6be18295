"""Files that store their columns' types: SPSS, Stata, SAS and Parquet. Runs in isolation."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from analysis.dataset import Column, Floats, number_text
from analysis.wording.phrases import listed
from data.arrays import strings, to_numpy
from data.edges import no_cases
from data.isolation import allow_memory
from data.kinds import ColumnTyper
from data.limits import MEGABYTE, check_shape, check_unpacked
from data.notes import quoted
from data.storage import DAYS
from data.table import column_names
from data.words import Cells, word_column
from settings import MAX_LEVELS, Settings

MEMORY_PER_CELL = 100


def read_typed_file(
    path: Path, format: str, typer: ColumnTyper, settings: Settings
) -> tuple[list[Column], ColumnTyper]:
    """The typer comes back with its notes."""
    if format == "parquet":
        return read_parquet(path, typer, settings), typer
    import pyreadstat

    read = getattr(pyreadstat, f"read_{format}")
    encoding = {"encoding": typer.options.encoding} if typer.options.encoding and format != "por" else {}
    _, about = read(str(path), metadataonly=True, output_format="dict", **encoding)
    allow_table(about.number_rows or 0, about.number_columns, 20 * path.stat().st_size, settings)
    table, about = read(str(path), output_format="dict", **encoding)
    columns = []
    for name, stored in zip(column_names([*map(str, table)], typer.notes), list(table), strict=True):
        values = table.pop(stored)
        check_shape(len(values), about.number_columns, settings)
        if not len(values):
            raise no_cases()
        column = package_column(name, values, about.variable_value_labels.get(stored, {}), typer)
        columns.append(replace(column, description=about.column_names_to_labels.get(stored) or ""))
    return columns, typer


def allow_table(rows: int, columns: int, size: int, settings: Settings) -> None:
    check_shape(rows, columns, settings)
    allow_memory(min(MEMORY_PER_CELL * rows * columns + size, 2 * settings.most_unpacked_mb * MEGABYTE))


def package_column(name: str, values: Any, labels: dict[Any, str], typer: ColumnTyper) -> Column:
    first = next((value for value in values if value is not None and value == value), 0.0)
    if isinstance(first, int | float | np.number):
        return labelled_numbers(name, np.array(values, float), labels, typer)
    present = [value if value == value else None for value in values]
    if isinstance(first, date):
        return moments(name, np.array(present, "datetime64[us]"), typer)
    texts = strings("" if value is None else str(labels.get(value, value)) for value in present)
    cells = Cells.of(pa.chunked_array([texts]))
    if not labels:
        return typer.from_cells(name, cells)
    return stored_levels(name, cells, [labels[code].strip() for code in sorted(labels)], typer)


def stored_levels(name: str, cells: Cells, order: list[str], typer: ColumnTyper) -> Column:
    if typer.options.kinds.get(name, "category") != "category" or len(cells.texts) > MAX_LEVELS:
        return typer.from_cells(name, cells)
    cells = cells.without(cells.among(["", *typer.options.missing]))
    found = dict.fromkeys(cells.texts.to_pylist())
    if not found:
        return typer.empty(name, len(cells.codes))
    levels = {
        level: at for at, level in enumerate({level: None for level in order if level in found} | found)
    }
    cells = cells.recoded(strings(levels), np.array([levels[level] for level in found]))
    return word_column(name, cells, "category", typer.notes, ordered=True)


def labelled_numbers(name: str, values: Floats, labels: dict[Any, str], typer: ColumnTyper) -> Column:
    """A category if its values are labelled; a quantity if only the odd one is, as 0 for “none”."""
    if (infinite := np.isinf(values)).any():
        values = np.where(infinite, np.nan, values)
        typer.note_missing(name, "Inf")
    if not labels:
        return typer.from_numbers(name, values)
    values = typer.without_missing_codes(name, values)
    codes = np.unique(values[~np.isnan(values)]).tolist()
    worded = [code for code in codes if labels.get(code, "").strip() not in ("", number_text(code))]
    grouping = 0 < len(codes) <= MAX_LEVELS and len(worded) >= 0.75 * len(codes)
    if typer.options.kinds.get(name, "category" if grouping else "number") != "category":
        if worded and not grouping:
            meanings = listed([f"{number_text(code)} ({quoted(labels[code])})" for code in worded])
            typer.notes.about(name, f"read as numbers, including the labelled {meanings}.")
        return typer.from_numbers(name, values)
    levels: dict[str, None] = {}
    for code in codes:
        level = labels.get(code, "").strip() or number_text(code)
        levels[f"{level} ({number_text(code)})" if level in levels else level] = None
    positions = np.where(np.isnan(values), -1, np.searchsorted(codes, values)).astype(np.int32)
    return stored_levels(name, Cells(strings(levels), positions), [*levels], typer)


def moments(name: str, values: Any, typer: ColumnTyper) -> Column:
    days = (values - np.datetime64(0, "D")) / np.timedelta64(1, "D")
    if (outside := (days < DAYS[0]) | (days > DAYS[1])).any():
        typer.notes.about(name, "dates outside the years 1 to 9999 were read as missing.")
    column = Column(name, "date", np.where(outside, np.nan, days))
    kind = typer.options.kinds.get(name, "date")
    if kind in ("date", "number"):
        return replace(column, kind=kind)
    return typer.from_cells(name, Cells.of(pa.chunked_array([strings(column.texts(np.arange(len(days))))])))


def read_parquet(path: Path, typer: ColumnTyper, settings: Settings) -> list[Column]:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        about = file.metadata
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_unpacked(size, settings)
        allow_table(about.num_rows, about.num_columns, 4 * size, settings)
        table = file.read(use_threads=False)
    if not table.num_rows:
        raise no_cases()
    table.validate(full=True)
    stored = dict(zip(column_names(table.column_names, typer.notes), table.columns, strict=True))
    del table
    columns = [parquet_column(name, stored.pop(name), typer) for name in list(stored)]
    return [column for column in columns if column is not None]


def parquet_column(name: str, values: pa.ChunkedArray, typer: ColumnTyper) -> Column | None:
    kind, types = values.type, pa.types
    if types.is_decimal(kind):
        values, kind = values.cast(pa.string()), pa.float64()  # Through text, to round correctly.
    if types.is_integer(kind) or types.is_floating(kind):
        numbers = to_numpy(values.cast(pa.float64(), safe=False).combine_chunks(), np.float64, np.nan)
        if name.startswith("__index_level_") and (numbers % 1 == 0).all():
            typer.notes.add("Left out the row numbers that pandas stored.")
            return None
        return labelled_numbers(name, numbers, {}, typer)
    if types.is_date(kind) or types.is_timestamp(kind):
        ticks = values.cast(pa.timestamp("us"), safe=False).cast(pa.int64()).combine_chunks()
        return moments(name, to_numpy(ticks, np.int64, np.iinfo(np.int64).min).view("datetime64[us]"), typer)
    if types.is_boolean(kind):
        values = pa.chunked_array([strings(["FALSE", "TRUE"]).take(values.cast(pa.int8()).combine_chunks())])
    try:
        cells = Cells.of(values.cast(pa.string()))
    except pa.ArrowException:
        typer.notes.about(name, "left out, because lists and binary values cannot be modelled.")
        return None
    if types.is_dictionary(kind):
        return stored_levels(name, cells, values.chunk(0).dictionary.cast(pa.string()).to_pylist(), typer)
    return typer.from_cells(name, cells)
