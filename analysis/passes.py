"""Passes over the cases: a block at a time, on several cores, and in view of whoever waits for a long fit."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from typing import TypeVar

Piece = TypeVar("Piece")
Value = TypeVar("Value")

BLOCK_ROWS = 4096
# In smaller blocks threads wait longer for the GIL, and under 4 MB NumPy asks for no huge pages of memory.
BLOCK_VALUES = 600_000
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MAX_THREADS = 4  # More would only wait for memory.

# Called before each block with the share of the pass that is done. It stops the fit by raising.
WATCHER: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)


def pieces(count: int, width: int, least: int = 0) -> list[slice]:
    """Of so many cases, for blocks of so many columns. They are the same on any machine, and so is a sum."""
    size = max(BLOCK_ROWS, least, BLOCK_VALUES // max(width, 6))
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def watched(parts: Sequence[Piece]) -> Iterator[Piece]:
    watcher = WATCHER.get()
    for done, part in enumerate(parts):
        if watcher:
            watcher(done / len(parts))
        yield part


def each(work: Callable[[Piece], Value], parts: Sequence[Piece]) -> Iterator[Value]:
    """In order. A watched fit is a heavy one, which leaves the other cores to other people.

    `work` gains only where it lets go of the GIL. `np.dot` does; `@` and SciPy's BLAS do not always.
    """
    if len(parts) == 1 or CORES == 1 or WATCHER.get():
        yield from map(work, watched(parts))
        return
    context = copy_context()  # It holds NumPy's `errstate`.
    with ThreadPoolExecutor(min(CORES, MAX_THREADS)) as threads:
        yield from threads.map(lambda part: context.copy().run(work, part), parts)
