"""A DataFrame, as fittingroom/_frames.py sends it. Its types are kept, and each of its rows is a case."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from analysis.dataset import Dataset, Ints, Kind
from data.column_names import column_names
from data.formats.typed_files import stored_columns, typed_table
from data.limits import check_shape
from data.notes import Notes
from data.options import ReadOptions
from data.read import dataset_from
from data.values.kinds import ColumnTyper
from data.values.words import Cells, groups_cases, in_sorted_order
from settings import MAX_LEVELS, Settings


@dataclass(frozen=True)
class Frame:
    dataset: Dataset
    file: bytes  # Parquet, from which the options read the same dataset.
    options: ReadOptions


def read_frame(path: Path, label: str | None, settings: Settings) -> Frame:
    with pa.OSFile(str(path)) as file:
        sent = pa.ipc.open_file(file).read_all()
    check_shape(sent.num_rows, sent.num_columns, settings)
    names = column_names(sent.column_names, Notes())
    roles = [field.metadata[b"index"] for field in sent.schema]
    arrays = [_settled(values) for values in sent.columns]
    kinds: dict[str, Kind] = {
        name: "text" for name, own in zip(names, arrays, strict=True) if pa.types.is_string(own.type)
    }
    table = pa.table(arrays, sent.column_names)
    if roles[0] == b"numbering" and label != names[0] and (label or kinds.keys() - {names[0]}):
        table = table.remove_column(0)  # Row numbers name the cases only where nothing else does.
        kinds.pop(names[0], None)
    elif roles[0] and not any(roles[1:]) and label is None and _is_unique(arrays[0]):
        label = names[0]
    typer = ColumnTyper(ReadOptions(totals="keep", kinds=kinds, label=label))
    dataset = dataset_from(*typed_table(stored_columns(table, typer.notes), typer), typer)
    parquet.write_table(table, sink := pa.BufferOutputStream())
    return Frame(dataset, sink.getvalue().to_pybytes(), typer.options)


def _settled(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Words become a dictionary if they group the cases, so that none is taken for a number or respelled."""
    kind, types = values.type, pa.types
    if types.is_timestamp(kind) and kind.tz:
        return pc.local_timestamp(values)
    if types.is_dictionary(kind) or types.is_string(kind) or types.is_large_string(kind):
        cells = Cells.of(values.cast(pa.string()))
        category = types.is_dictionary(kind) or groups_cases(
            len(cells.texts), len(values) - values.null_count
        )
        if not category or not 0 < len(cells.texts) <= MAX_LEVELS:
            return values.cast(pa.string())
        if types.is_dictionary(kind) and kind.ordered:
            return values
        cells = in_sorted_order(cells)
        codes = pa.array(cells.codes, pa.int32(), mask=cells.codes < 0)
        return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, cells.texts)])
    return _settled(values.cast(pa.string())) if types.is_string_view(kind) else values


def _is_unique(values: pa.ChunkedArray) -> bool:
    return not pa.types.is_nested(values.type) and len(values.unique()) == len(values)


def positions_read(rows: int, options: ReadOptions) -> Ints:
    """Where each case stands in the frame, once the user has had it read again without some rows."""
    numbers = np.arange(1, rows + 1)
    wanted = (numbers <= (options.last_row or rows)) | np.isin(numbers, options.keep_rows)
    return np.flatnonzero(wanted & ~np.isin(numbers, options.skip_rows))
