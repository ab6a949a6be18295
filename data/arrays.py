"""Moves between Arrow and NumPy by their buffers, because pyarrow's own conversions import pandas."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike, NDArray

from analysis.dataset import Mask


def to_arrow(values: NDArray[Any], present: Mask | None = None) -> pa.Array:
    values = np.ascontiguousarray(values)
    validity = None if present is None else pa.py_buffer(np.packbits(present, bitorder="little"))
    stored = np.packbits(values, bitorder="little") if values.dtype == bool else values
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [validity, pa.py_buffer(stored)])


def strings(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.zeros(len(encoded) + 1, np.int32)
    offsets[1:] = np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(encoded), buffers)


def to_numpy(array: pa.Array, dtype: DTypeLike, null: float | None = None) -> NDArray[Any]:
    """A view of the array's values, or a copy where `null` has to be filled in."""
    if not len(array):
        return np.empty(0, dtype)
    values = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]
    return np.where(bits(array, 0), values, null) if array.null_count and null is not None else values


def to_mask(array: pa.Array) -> Mask:
    """Booleans, false where null."""
    return bits(array, 1) & bits(array, 0) if array.null_count else bits(array, 1)


def bits(array: pa.Array, buffer: int) -> Mask:
    if not len(array):
        return np.empty(0, bool)
    packed = np.frombuffer(array.buffers()[buffer], np.uint8)[array.offset // 8 :]
    skipped = array.offset % 8
    return np.unpackbits(packed, count=skipped + len(array), bitorder="little")[skipped:].view(bool)
