"""A cache that is bounded in entries and in bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Value = TypeVar("Value")


@dataclass
class Entry(Generic[Value]):
    value: Value | None = None
    size: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)


class BoundedCache(Generic[Value]):
    """The least recently used go first. The newest two, a model and the one before it, always stay."""

    def __init__(self, max_entries: int, max_bytes: int, size_of: Callable[[Value], int]) -> None:
        self.max_entries, self.max_bytes, self.size_of = max_entries, max_bytes, size_of
        self.entries: OrderedDict[Hashable, Entry[Value]] = OrderedDict()
        self.lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        """Threads that want the same missing value wait for one of them to make it."""
        with self.lock:
            entry = self.entries.setdefault(key, Entry())
            self.entries.move_to_end(key)
        with entry.lock:
            if entry.value is None:
                try:
                    entry.value = make()
                    entry.size = self.size_of(entry.value)
                finally:
                    self.trim()
            return entry.value

    def trim(self) -> None:
        with self.lock:
            # The plain dict's values, since an OrderedDict would hash every key again to walk them.
            total = sum(entry.size for entry in dict.values(self.entries))
            while len(self.entries) > (2 if total > self.max_bytes else self.max_entries):
                total -= self.entries.popitem(last=False)[1].size

    def forget(self, unwanted: Callable[[Hashable], bool]) -> None:
        with self.lock:
            for key in list(filter(unwanted, self.entries)):
                del self.entries[key]
