"""A bounded pool of worker processes, so that heavy or crashing work never stalls or ends the server."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from problems import Problem
from workspace.jobs.worker import relay, send
from workspace.refusals import Unavailable

Progress = Callable[[float, str], None]

TICK_SECONDS = 0.2
# A worker that was busy for longer may hold much memory, so it is not kept.
RETIRE_AFTER_SECONDS = 3


class Worker:
    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        environment["TMPDIR"] = tempfile.gettempdir()
        self.process = subprocess.Popen(
            # -P: the current folder may hold the user's own data.py or settings.py.
            [sys.executable, "-P", "-m", "workspace.jobs.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            process_group=0,  # A group of its own, so that a reader that it starts ends with it.
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        self.answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        assert self.process.stdout
        with self.process.stdout as pipe:
            relay(pipe, self.answers)
        self.answers.put(b"")

    def call(self, call: tuple[Any, ...], watch: Callable[..., None]) -> tuple[str, Any]:
        assert self.process.stdin
        with suppress(OSError):  # A dead worker shows as the end of its answers.
            send(self.process.stdin, call)
        progress = (0.0, "")
        while True:
            with suppress(queue.Empty):
                if not (answer := self.answers.get(timeout=TICK_SECONDS)):
                    hint = "The data may be damaged, or too large for this server’s memory."
                    raise Problem("The work stopped unexpectedly.", hint)
                kind, value = pickle.loads(answer)
                if kind != "progress":
                    return kind, value
                progress = value
            watch(progress)

    def stop(self) -> None:
        assert self.process.stdin
        if sys.platform != "win32" and self.process.returncode is None:
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


class WorkerPool:
    """`most_waiting` bounds the callers that wait for a worker; zero leaves that to them."""

    def __init__(self, size: int, most_waiting: int) -> None:
        self.slots = threading.Semaphore(max(size, 1))
        self.places = threading.Semaphore(max(size, 1) + most_waiting if most_waiting else sys.maxsize)
        self.idle: list[Worker] = []
        self.closed = False

    def run(self, function: Callable[..., Any], *arguments: Any, watch: Callable[..., None]) -> Any:
        """Calls `function(progress, *arguments)` in a worker.

        `watch` is called several times a second with the latest (fraction, text), or with None while no
        worker is free. It stops the work by raising.
        """
        if not self.places.acquire(blocking=False):
            raise Unavailable("The server is busy with other people’s files.", "Try again in a moment.")
        try:
            while not self.slots.acquire(timeout=5 * TICK_SECONDS):
                watch(None)
            try:
                return self.call((function, arguments), watch)
            finally:
                self.slots.release()
        finally:
            self.places.release()

    def call(self, call: tuple[Any, ...], watch: Callable[..., None]) -> Any:
        worker, started = self.take_worker(), time.monotonic()
        try:
            kind, value = worker.call(call, watch)
        except BaseException:
            worker.stop()
            raise
        if self.closed or time.monotonic() > started + RETIRE_AFTER_SECONDS:
            worker.stop()
        else:
            self.idle.append(worker)
        if kind == "error":
            raise value
        return value

    def take_worker(self) -> Worker:
        with suppress(IndexError):
            while (worker := self.idle.pop()).process.poll() is not None:
                worker.stop()
            return worker
        return Worker()

    def close(self) -> None:
        self.closed = True
        while self.idle:
            self.idle.pop().stop()


def time_limit(seconds: float, what: str) -> Callable[..., None]:
    """A `watch` for `WorkerPool.run`."""
    deadline = time.monotonic() + seconds

    def watch(_progress: object) -> None:
        if time.monotonic() > deadline:
            raise Problem(f"{what} took more than {seconds:g} seconds.", "Try again with less data.")

    return watch
