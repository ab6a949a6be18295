"""A bounded pool of worker processes, at low priority, so that heavy work never stalls the server."""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from problems import Problem
from worker import Watch, Worker
from workspace.refusals import Unavailable

Progress = Callable[[float, str], None]  # Takes the fraction done, and a few words.

LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15)
# A worker that was busy for longer may hold much memory, so it is not kept.
RETIRE_AFTER_SECONDS = 3


class WorkerPool:
    """`max_waiting` bounds the callers that wait for a worker; zero leaves that to them."""

    def __init__(self, size: int, max_waiting: int = 0) -> None:
        self.slots = threading.Semaphore(max(size, 1))
        self.places = threading.Semaphore(max(size, 1) + max_waiting if max_waiting else sys.maxsize)
        self.idle: list[Worker] = []
        self.closed = False

    def run(self, function: Callable[..., Any], *arguments: Any, watch: Watch) -> Any:
        """As `Worker.call`. While no worker is free, `watch` is given None."""
        if not self.places.acquire(blocking=False):
            raise Unavailable("The server is busy with other people’s files.", "Try again in a moment.")
        try:
            while not self.slots.acquire(timeout=1):
                watch(None)
            try:
                return self.call(function, *arguments, watch=watch)
            finally:
                self.slots.release()
        finally:
            self.places.release()

    def call(self, function: Callable[..., Any], *arguments: Any, watch: Watch) -> Any:
        worker, started = self.take_worker(), time.monotonic()
        try:
            return worker.call(function, *arguments, watch=watch)
        finally:
            if worker.ready and not self.closed and time.monotonic() < started + RETIRE_AFTER_SECONDS:
                self.idle.append(worker)
            else:
                worker.close()

    def take_worker(self) -> Worker:
        with suppress(IndexError):
            while not (worker := self.idle.pop()).ready:
                worker.close()
            return worker
        worker = Worker()
        with suppress(psutil.Error):  # The server's own priority is lower still.
            worker.process.nice(LOW_PRIORITY)
        return worker

    def close(self) -> None:
        self.closed = True
        while self.idle:
            self.idle.pop().close()


def time_limit(seconds: float, what: str) -> Watch:
    deadline = time.monotonic() + seconds

    def watch(_progress: object) -> None:
        if time.monotonic() > deadline:
            raise Problem(f"{what} took more than {seconds:g} seconds.", "Try again with less data.")

    return watch
