"""Work on heavy models takes turns, so that it can hold neither every core nor every thread."""

import os
import sys
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from analysis.passes import WATCHER
from analysis.wording.phrases import counted
from problems import Problem

Value = TypeVar("Value")

# Someone who waits asks again every second or two. By not asking, they lose their place or stop their work.
PLACE_KEPT_SECONDS = 6.0
PATIENCE_SECONDS = 1.0  # For which a request waits on such work before it answers with the progress.
NICENESS = 10  # Short of the lowest priority, since the thread sometimes holds the GIL.


class Waiting(Problem):
    """Ask again."""


class Abandoned(BaseException):
    """Nobody asks for this work any more. No analysis may take that for a fault and go on."""


@dataclass(eq=False)
class Work:
    """A fit, or the drawing of its analyses, in a thread of its own."""

    mark: Path  # Touched by whoever asks for it, since they may be asking another process.
    outcome: Future[Any] = field(default_factory=Future)
    collected: threading.Event = field(default_factory=threading.Event)
    asked: float = field(default_factory=time.monotonic)
    passes: int = 0
    share: float = 0.0
    cancelled: bool = False

    @property
    def wanted(self) -> bool:
        if self.cancelled:
            return False
        with suppress(OSError):
            if time.time() - self.mark.stat().st_mtime < PLACE_KEPT_SECONDS:
                return True
        return time.monotonic() - self.asked < PLACE_KEPT_SECONDS

    def watch(self, share: float) -> None:
        if not self.wanted:
            raise Abandoned
        if share == 0:
            self.passes += 1
        self.share = share


class Turns:
    """Nobody blocks. A turn belongs to a thread until that calls `end`, or to Work until it is collected."""

    def __init__(self, at_once: int) -> None:
        self.at_once, self.lock = at_once, threading.RLock()
        self.holders: dict[int | Work, Hashable] = {}  # For whom each has its turn.
        self.line: dict[Hashable, float] = {}  # When each last asked, in order of arrival.
        self.going: dict[Hashable, Work] = {}

    def take(self, who: Hashable) -> None:
        with self.lock:
            if threading.get_ident() in self.holders or WATCHER.get():  # Work apart has one.
                return
            now = time.monotonic()
            self.line = {one: asked for one, asked in self.line.items() if now - asked < PLACE_KEPT_SECONDS}
            self.line[who] = now
            ahead = len(self.holders) + list(self.line).index(who)
            if ahead >= self.at_once:
                if who in self.holders.values():
                    raise Waiting(
                        "Your earlier work on a large model is not over.", "This will show when it is."
                    )
                problem = f"This model is large, and waits for its turn behind {counted(ahead, 'other')}."
                raise Waiting(problem, "It will be fitted by itself.")
            del self.line[who]
            self.holders[threading.get_ident()] = who

    def end(self) -> None:
        with self.lock:
            self.holders.pop(threading.get_ident(), None)

    def apart(self, who: Hashable, key: Hashable, mark: Path, make: Callable[[], Value], doing: str) -> Value:
        """Starts `make` in a turn, or looks in on it. Whoever collects its outcome has its turn."""
        with suppress(OSError):
            mark.touch()
        with self.lock:
            if key not in self.going:
                self.take(who)
                self.going[key] = Work(mark)
                self._hand_over(threading.get_ident(), self.going[key])
                # A drawing needs the context of the request that started it.
                threading.Thread(target=copy_context().run, args=[self._run, key, make], daemon=True).start()
            work = self.going[key]
            work.asked = time.monotonic()
        if not wait([work.outcome], PATIENCE_SECONDS).done:
            progress = f"Pass {work.passes} over the cases is {work.share:.0%} done."
            raise Waiting(f"This large model is being {doing}.", progress if work.passes else "")
        self._hand_over(work, threading.get_ident())
        outcome: Value = work.outcome.result()  # A refusal stays, for each panel that asks.
        work.collected.set()
        return outcome

    def cancel(self, mark: Path) -> None:
        with self.lock:
            for work in self.going.values():
                work.cancelled |= work.mark == mark

    def _hand_over(self, giver: int | Work, taker: int | Work) -> None:
        with self.lock:
            if giver in self.holders:
                self.holders[taker] = self.holders.pop(giver)

    def _run(self, key: Hashable, make: Callable[[], object]) -> None:
        work = self.going[key]
        WATCHER.set(work.watch)
        try:
            if sys.platform == "linux":  # Elsewhere it would slow the whole process.
                os.nice(NICENESS)
            work.outcome.set_result(make())
        except Abandoned:
            pass
        except Exception as error:
            work.outcome.set_exception(error)
        while work.outcome.done() and work.wanted and not work.collected.wait(0.2):
            pass
        with self.lock:
            self.holders.pop(self.going.pop(key), None)
