"""A dataset on disk: an uncompressed Arrow file, mapped into memory rather than read."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pyarrow as pa
from pydantic import TypeAdapter

from analysis.dataset import Column, Dataset, Kind
from analysis.provenance import Provenance
from data.isolation import allow_memory, isolated
from problems import Problem

VERSION = 1
PROVENANCE = TypeAdapter(Provenance)
KEY = b"fittingroom"
DAYS = (-719_162, 2_932_897)  # The years 1 to 9999.


def save_dataset(dataset: Dataset, path: Path) -> None:
    """The file appears whole or not at all."""
    columns = dataset.columns.values()
    about = {
        "version": VERSION,
        "label": dataset.label,
        "notes": dataset.notes,
        "provenance": asdict(dataset.provenance),
        "columns": [[column.name, column.kind, column.description, column.why_text] for column in columns],
    }
    arrays = [pa.array(dataset.cases, pa.int32()), *map(stored_array, columns)]
    batch = pa.RecordBatch.from_arrays(arrays, ["case", *dataset.columns], metadata={KEY: json.dumps(about)})
    partial = path.with_name(f"{path.name}.{os.urandom(6).hex()}.partial")
    try:
        with partial.open("wb") as file:
            with pa.ipc.new_file(file, batch.schema) as writer:
                writer.write_batch(batch)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def stored_array(column: Column) -> pa.Array:
    if column.dictionary is None:
        return pa.array(column.values, pa.float64())
    # The -1 of a missing value stays beneath its null, so that loading copies nothing.
    codes = pa.array(column.values, pa.int32(), mask=column.values < 0)
    return pa.DictionaryArray.from_arrays(codes, column.dictionary, safe=False)


def load_dataset(path: Path, validate: bool = False) -> Dataset:
    """`validate` first checks every value, in isolation, for a file that came from somewhere else."""
    damaged = Problem("The stored data are damaged.", "Open the original data file again.")
    try:
        if validate:
            isolated(damaged, check_file, path)
        return dataset_in(*mapped(path))
    except Problem:
        raise
    except (pa.ArrowException, OSError, LookupError, TypeError, ValueError):
        raise damaged from None


def mapped(path: Path) -> tuple[pa.RecordBatch, dict[str, Any]]:
    reader = pa.ipc.open_file(pa.memory_map(str(path)))
    about = json.loads(reader.schema.metadata[KEY])
    if about["version"] > VERSION:
        raise Problem("These data were stored by a later Fitting Room.", "Upgrade this one to open them.")
    return reader.get_batch(0), about


def dataset_in(batch: pa.RecordBatch, about: dict[str, Any]) -> Dataset:
    cases, *arrays = batch.columns
    columns = [loaded_column(array, *facts) for array, facts in zip(arrays, about["columns"], strict=True)]
    named = {column.name: column for column in columns}
    provenance = PROVENANCE.validate_python(about.get("provenance", {}))
    return Dataset(named, cases.to_numpy(), about["label"], tuple(about["notes"]), provenance)


def check_file(path: Path) -> None:
    allow_memory(4 * path.stat().st_size)
    batch, about = mapped(path)
    require(batch.nbytes <= path.stat().st_size)  # Nothing is compressed or stored once for many columns.
    check_types(batch, about)
    dataset = dataset_in(batch, about)
    require(len(dataset.columns) == len(about["columns"]))
    check_values(dataset)


def loaded_column(array: pa.Array, name: str, kind: Kind, description: str, why_text: str) -> Column:
    if kind in ("number", "date"):
        return Column(name, kind, array.to_numpy(), None, description, why_text)
    codes = np.frombuffer(array.indices.buffers()[1], np.int32, len(array))
    return Column(name, kind, codes, array.dictionary, description, why_text)


def require(condition: Any) -> None:
    if not condition:
        raise ValueError("Not a dataset")


def check_types(batch: pa.RecordBatch, about: dict[str, Any]) -> None:
    batch.validate(full=True)
    require(batch.num_rows and batch.num_columns > 1 and batch.column(0).type == pa.int32())
    require(all(isinstance(note, str) for note in about["notes"]))
    words = [pa.dictionary(pa.int32(), text) for text in (pa.string(), pa.large_string())]
    for array, facts in zip(batch.columns[1:], about["columns"], strict=True):
        require(all(isinstance(fact, str) for fact in facts) and facts[0] and facts[1] in get_args(Kind))
        require(array.type in ([pa.float64()] if facts[1] in ("number", "date") else words))


def check_values(dataset: Dataset) -> None:
    require(dataset.cases[0] > 0 and (dataset.cases[1:] > dataset.cases[:-1]).all())
    require(dataset.label is None or dataset.label in dataset.columns)
    for column in dataset.columns.values():
        if column.dictionary is not None:
            require(column.values.min() >= -1 and column.values.max() < len(column.dictionary))
            require(not column.dictionary.null_count)
            require(len(column.dictionary.unique()) == len(column.dictionary))
        elif column.kind == "date":
            require(not ((column.values < DAYS[0]) | (column.values > DAYS[1])).any())
        else:
            require(not np.isinf(column.values).any())
