"""A cache that is bounded in entries and in bytes."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Value = TypeVar("Value")
SLOW_SECONDS = 1.0


@dataclass(eq=False)
class Entry(Generic[Value]):
    value: Value | None = None
    size: int = 0
    used: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)


class BoundedCache(Generic[Value]):
    """The least recently used go first. The newest two, a model and the one before it, always stay.

    So do the newest two that are larger than `large`, outside the bounds: small ones never evict them.
    """

    def __init__(
        self, max_entries: int, max_bytes: int, size_of: Callable[[Value], int], large: float = math.inf
    ) -> None:
        self.max_entries, self.max_bytes, self.size_of, self.large = max_entries, max_bytes, size_of, large
        self.entries: OrderedDict[Hashable, Entry[Value]] = OrderedDict()
        self.lock = threading.Lock()

    def get(
        self, key: Hashable, make: Callable[[], Value], if_slow: Callable[[], None] | None = None
    ) -> Value:
        """Threads that want one missing value wait for the first to make it, unless `if_slow` refuses."""
        with self.lock:
            entry = self.entries.setdefault(key, Entry())
            self.entries.move_to_end(key)
            entry.used = time.perf_counter()
        while not entry.lock.acquire(timeout=SLOW_SECONDS):
            if if_slow:
                if_slow()
        try:
            if entry.value is None:
                try:
                    entry.value = make()
                    entry.size = self.size_of(entry.value)
                finally:
                    self.trim()
            return entry.value
        finally:
            entry.lock.release()

    def trim(self) -> None:
        with self.lock:
            # The plain dict's values, since an OrderedDict would hash every key again to walk them.
            entries = list(dict.values(self.entries))
            spared = sorted((one for one in entries if one.size > self.large), key=lambda one: one.used)[-2:]
            total, passed = sum(one.size for one in entries if one not in spared), []
            while len(self.entries) > (2 if total > self.max_bytes else self.max_entries):
                key, oldest = self.entries.popitem(last=False)
                if oldest in spared:
                    passed.append((key, oldest))
                else:
                    total -= oldest.size
            for key, entry in reversed(passed):
                self.entries[key] = entry
                self.entries.move_to_end(key, last=False)

    def forget(self, unwanted: Callable[[Hashable], bool]) -> None:
        with self.lock:
            for key in list(filter(unwanted, self.entries)):
                del self.entries[key]
