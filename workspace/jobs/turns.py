"""Work on heavy models takes turns, so that it can hold neither every core nor every thread."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass, field
from pathlib import Path

from analysis.passes import WATCHER
from analysis.pipeline.result import Result
from analysis.wording.phrases import counted
from problems import Problem

# Someone who waits asks again every second or two. By not asking, they lose their place or stop their fit.
PLACE_KEPT_SECONDS = 6.0
PATIENCE_SECONDS = 1.0  # For which a request waits on a fit before it answers with the progress.


class Waiting(Problem):
    """Ask again."""


class Abandoned(BaseException):
    """Nobody asks for this fit any more. No analysis may take that for a fault and go on."""


@dataclass(eq=False)
class Fitting:
    """A fit in a thread of its own."""

    mark: Path  # Touched by whoever asks for it, since they may be asking another process.
    outcome: Future[Result] = field(default_factory=Future)
    collected: threading.Event = field(default_factory=threading.Event)
    asked: float = field(default_factory=time.monotonic)
    passes: int = 0
    share: float = 0.0

    @property
    def wanted(self) -> bool:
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
    """Nobody blocks. A turn belongs to a thread until that calls `end`, or to a fit until it is collected."""

    def __init__(self, at_once: int) -> None:
        self.at_once, self.lock = at_once, threading.RLock()
        self.holders: set[int | Fitting] = set()
        self.takers: dict[int | Fitting, Hashable] = {}  # For whom each thread last took a turn.
        self.line: dict[Hashable, float] = {}  # When each last asked, in order of arrival.
        self.fittings: dict[Hashable, Fitting] = {}

    def take(self, who: Hashable) -> None:
        with self.lock:
            if threading.get_ident() in self.holders:
                return
            now = time.monotonic()
            self.line = {one: asked for one, asked in self.line.items() if now - asked < PLACE_KEPT_SECONDS}
            self.line[who] = now
            ahead = len(self.holders) + list(self.line).index(who)
            if ahead >= self.at_once:
                if any(self.takers.get(holder) == who for holder in self.holders):
                    raise Waiting(
                        "This large model is still being worked through.", "It will show by itself."
                    )
                problem = f"This model is large, and waits for its turn behind {counted(ahead, 'other')}."
                raise Waiting(problem, "It will be fitted by itself.")
            self.takers[threading.get_ident()] = who
            del self.line[who]
            self.holders.add(threading.get_ident())

    def end(self) -> None:
        with self.lock:
            self.holders.discard(threading.get_ident())

    def fit_apart(self, who: Hashable, key: Hashable, mark: Path, make: Callable[[], Result]) -> Result:
        """Starts `make` in a turn, or looks in on it. Whoever collects the fit has its turn."""
        with suppress(OSError):
            mark.touch()
        with self.lock:
            if key not in self.fittings:
                self.take(who)
                self.fittings[key] = Fitting(mark)
                self._hand_over(threading.get_ident(), self.fittings[key])
                threading.Thread(target=Context().run, args=[self._run, key, make], daemon=True).start()
            fitting = self.fittings[key]
            fitting.asked = time.monotonic()
        if not wait([fitting.outcome], PATIENCE_SECONDS).done:
            progress = f"Pass {fitting.passes} over the cases is {fitting.share:.0%} done."
            raise Waiting("This large model is being fitted.", progress if fitting.passes else "")
        self._hand_over(fitting, threading.get_ident())
        fit = fitting.outcome.result()  # A refusal stays, for each panel that asks.
        fitting.collected.set()
        return fit

    def _hand_over(self, giver: int | Fitting, taker: int | Fitting) -> None:
        with self.lock:
            if giver in self.holders:
                self.holders = self.holders - {giver} | {taker}

    def _run(self, key: Hashable, make: Callable[[], Result]) -> None:
        fitting = self.fittings[key]
        WATCHER.set(fitting.watch)
        try:
            fitting.outcome.set_result(make())
        except Abandoned:
            pass
        except Exception as error:
            fitting.outcome.set_exception(error)
        while fitting.outcome.done() and fitting.wanted and not fitting.collected.wait(0.2):
            pass
        with self.lock:
            self.holders.discard(self.fittings.pop(key))
