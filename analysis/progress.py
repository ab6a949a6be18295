"""Lets whoever starts a long fit follow its passes over the cases, and stop it."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

Block = TypeVar("Block")

# Called before each block with the share of the pass that is done. It stops the fit by raising.
WATCHER: ContextVar[Callable[[float], None] | None] = ContextVar("watcher", default=None)


def watched(blocks: Sequence[Block]) -> Iterator[Block]:
    watcher = WATCHER.get()
    for done, block in enumerate(blocks):
        if watcher:
            watcher(done / len(blocks))
        yield block
