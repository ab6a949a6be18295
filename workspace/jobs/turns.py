"""Requests on heavy models take turns, so that they can hold neither every core nor every thread."""

import threading
import time
from collections.abc import Hashable

from analysis.wording.phrases import counted
from problems import Problem

# Someone who waits asks again every second or two, and loses the place by not asking.
PLACE_KEPT_SECONDS = 6.0


class Waiting(Problem):
    def __init__(self, ahead: int) -> None:
        super().__init__(
            f"This model is large, and waits for its turn behind {counted(ahead, 'other')}.",
            "It will be fitted by itself.",
        )


class Turns:
    """Nobody blocks. A turn belongs to a thread until that calls `end`."""

    def __init__(self, at_once: int) -> None:
        self.at_once, self.lock = at_once, threading.Lock()
        self.holders: set[int] = set()
        self.line: dict[Hashable, float] = {}  # When each last asked, in order of arrival.

    def take(self, who: Hashable) -> None:
        with self.lock:
            if threading.get_ident() in self.holders:
                return
            now = time.monotonic()
            self.line = {one: asked for one, asked in self.line.items() if now - asked < PLACE_KEPT_SECONDS}
            self.line[who] = now
            ahead = len(self.holders) + list(self.line).index(who)
            if ahead >= self.at_once:
                raise Waiting(ahead)
            del self.line[who]
            self.holders.add(threading.get_ident())

    def end(self) -> None:
        with self.lock:
            self.holders.discard(threading.get_ident())
