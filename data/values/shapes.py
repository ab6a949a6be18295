"""Cells grouped by how they are written, so that a million cost a few regular-expression matches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from analysis.dataset import Ints


@dataclass(frozen=True)
class Shape:
    """`$1,250.00` and `$7,300.95` both have the shape `$9,999.99`. A leading zero stays 0."""

    text: str
    cells: Ints
    starts: Ints
    characters: NDArray[np.uint8]

    def pick(self, positions: list[int]) -> NDArray[np.uint8]:
        """A row for each cell, of the ASCII characters at some positions of `text`."""
        offsets = np.array([len(self.text[:position].encode()) for position in positions], np.int32)
        return self.characters.take(self.starts[:, None] + offsets)

    def number(self, match: re.Match[str], group: str) -> NDArray[Any]:
        """The number in a group of a match on `text`; 0 if the group took no part."""
        if not match.groupdict().get(group):
            return np.zeros(len(self.cells))
        return parsed(self.pick([*range(*match.span(group))]))


def parsed(characters: NDArray[np.uint8]) -> NDArray[np.float64]:
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(characters).view(f"S{characters.shape[1]}")[:, 0].astype(np.float64)


def shapes_of(texts: pa.Array) -> Iterator[Shape]:
    offsets = np.frombuffer(texts.buffers()[1], np.int32)[texts.offset :][: len(texts) + 1]
    characters = np.frombuffer(texts.buffers()[2] or b"", np.uint8)[: offsets[-1]]
    digit = (characters >= ord("0")) & (characters <= ord("9"))
    follows = np.append(False, digit | (characters == ord(".")) | (characters == ord(",")))
    follows[offsets] = False
    masked = np.where(digit & (follows[:-1] | (characters != ord("0"))), np.uint8(ord("9")), characters)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(masked)]
    shapes = pa.Array.from_buffers(pa.string(), len(texts), buffers).dictionary_encode()
    codes = shapes.indices.to_numpy()
    order, ends = np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)).tolist()
    for text, start, end in zip(shapes.dictionary.to_pylist(), [0, *ends], ends, strict=False):
        yield Shape(text, order[start:end], offsets[order[start:end]], characters)
