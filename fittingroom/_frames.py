"""A pandas or Polars frame as an Arrow file, which data/frames.py reads.

A category is a dictionary of words, marked as ordered unless the frame gives its levels no order.
Columns from the index come first, and say so in their metadata.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa

from fittingroom._process import Problem

Named = tuple[str, Any, str]  # A column's name, its Arrow array, and what it was in the index if anything.


def index_of(frame: Any) -> "pd.Index[Any]":
    if isinstance(frame, pd.DataFrame):
        index = frame.index.copy()
    elif (polars := sys.modules.get("polars")) and isinstance(frame, polars.DataFrame):
        index = pd.RangeIndex(frame.height)
    else:
        hint = " Call its collect() first." if hasattr(frame, "collect") else ""
        raise TypeError(f"It must be a pandas or Polars DataFrame, not {type(frame).__name__}.{hint}")
    if not all(frame.shape):
        raise Problem(f"The frame has no {'columns' if len(index) else 'rows'}.", "Give one that holds data.")
    return index


@contextmanager
def written(frame: Any) -> Iterator[str]:
    """The path of a file that lasts for the block."""
    with TemporaryDirectory(prefix="fittingroom-", ignore_cleanup_errors=True) as scratch:
        write_frame(frame, path := Path(scratch, "frame.arrow"))
        yield str(path)


def write_frame(frame: Any, path: Path) -> None:
    columns = list(_of_pandas(frame) if isinstance(frame, pd.DataFrame) else _of_polars(frame))
    schema = pa.schema(pa.field(name, own.type, metadata={"index": role}) for name, own, role in columns)
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, schema) as writer:
        writer.write_table(pa.table([own for _, own, _ in columns], schema=schema).unify_dictionaries())


def _of_pandas(frame: pd.DataFrame) -> Iterator[Named]:
    index, names = frame.index, [*map(_name, frame.columns)]
    for level, given in enumerate(index.names):
        values = pd.Series(index.get_level_values(level))
        if given is not None:
            if _name(given) not in names:
                yield _name(given), _array(values), "level"
        elif index.nlevels > 1:
            yield _unused(f"level_{level}", names), _array(values), "level"
        elif not pd.api.types.is_integer_dtype(values):
            yield _unused("index", names), _array(values), "level"
        elif index.is_unique and not index.equals(pd.RangeIndex(len(index))):
            yield _unused("index", names), _array("Index " + values.astype(str)), "numbering"
    for place, name in enumerate(names):
        yield name, _array(frame.iloc[:, place]), ""


def _name(given: object) -> str:
    return " ".join(filter(None, map(str, given))) if isinstance(given, tuple) else str(given)


def _unused(name: str, taken: list[str]) -> str:
    return _unused(f"{name}_", taken) if name in taken else name


def _array(values: "pd.Series[Any]") -> Any:
    if isinstance(values.dtype, pd.SparseDtype):
        values = pd.Series(values.to_numpy())
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    if isinstance(values.dtype, pd.IntervalDtype):
        values = values.astype("category")
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = values.dtype.categories
        words = levels.astype(str)
        if pd.api.types.is_float_dtype(levels):
            words = words.str.removesuffix(".0")
        codes = values.cat.codes.to_numpy("int32")
        return pa.DictionaryArray.from_arrays(
            pa.array(codes, mask=codes < 0), pa.array(list(words), pa.string()), ordered=True
        )
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # Values of several types, or of one that Arrow lacks.
        return pa.array([*map(str, values)], pa.string(), mask=values.isna().to_numpy())


def _of_polars(frame: Any) -> Iterator[Named]:
    polars = sys.modules["polars"]
    for values in frame.get_columns():
        if values.dtype == polars.Enum:
            codes = values.to_physical().cast(polars.Int32).rechunk().to_arrow()
            levels = pa.array(values.dtype.categories.to_list(), pa.string())
            yield values.name, pa.DictionaryArray.from_arrays(codes, levels, ordered=True), ""
        elif values.dtype == polars.Categorical:
            yield values.name, values.cast(polars.String).rechunk().to_arrow().dictionary_encode(), ""
        elif values.dtype == polars.Object:
            yield values.name, _array(pd.Series(values.to_list(), dtype=object)), ""
        elif values.dtype == getattr(polars, "Int128", None):
            yield values.name, values.cast(polars.Decimal(38, 0)).rechunk().to_arrow(), ""
        else:
            yield values.name, values.rechunk().to_arrow(), ""
