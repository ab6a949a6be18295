"""A column whose type its file stores, to a column of a dataset."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from analysis.dataset import Column, Floats
from data.formats.package_dates import MICROSECONDS
from data.formats.value_labels import labelled_numbers, stored_levels
from data.storage import DAYS
from data.values.kinds import ColumnTyper
from data.values.numerals import EXACT_BELOW
from data.values.words import Cells, strings

CLOCK_TIMES = "Its entries may be times of day. To use them as hours, set its kind to number."


@dataclass(frozen=True)
class Stored:
    """A column as its file has it. Packages' dates and times are given Arrow's types."""

    values: pa.ChunkedArray
    labels: dict[Any, str] = field(default_factory=dict)
    description: str = ""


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
        days = values.cast(pa.timestamp("us"), safe=False).cast(pa.int64()).to_numpy() / MICROSECONDS
        return moments(name, days, typer)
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
        order = Cells.of(pa.chunked_array([values.chunk(0).dictionary.cast(pa.string())]))
        return stored_levels(name, cells, order.texts.to_pylist(), typer)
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


def moments(name: str, days: Floats, typer: ColumnTyper) -> Column:
    if (outside := (days < DAYS[0]) | (days > DAYS[1])).any():
        typer.notes.about(name, "dates outside the years 1 to 9999 were read as missing.")
    column = Column(name, "date", np.where(outside, np.nan, days))
    kind = typer.options.kinds.get(name, "date")
    if kind in ("date", "number"):
        return replace(column, kind=kind)
    return typer.from_cells(name, Cells.of(pa.chunked_array([strings(column.texts(np.arange(len(days))))])))
