"""A process that runs calls for the one that started it, so that heavy or crashing work harms nothing else.

Calls go to its standard input and answers come from its standard output, each as one pickle.
`multiprocessing` is not used because it imports the parent's main script again in every child.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

import psutil

from problems import DISK_FULL, NO_MEMORY, Problem, explained

# Called several times a second with the latest (fraction, text). It stops the work by raising.
Watch = Callable[[tuple[float, str] | None], None]

TICK_SECONDS = 0.2
PROGRESS_SECONDS = 0.1


class Crashed(Problem):
    """The worker ended without an answer."""


class Worker:
    def __init__(
        self, environment: Mapping[str, str] = {}, quiet: bool = False, descriptors: Sequence[int] = ()
    ) -> None:
        inherited = os.environ | {"OPENBLAS_NUM_THREADS": "1", "TMPDIR": tempfile.gettempdir()}
        self.process = psutil.Popen(
            # As a script, it has the application's folder on its path, and not the user's current one.
            [sys.executable, __file__, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else None,
            pass_fds=descriptors,
            env=inherited | dict(environment),
        )
        self.sound = True
        self.answers: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        """In a thread, because Windows cannot wait on a pipe with a time limit."""
        with suppress(Exception), self.process.stdout as pipe:
            while True:
                self.answers.put(pickle.load(pipe))
        self.answers.put(("ended", None))

    def call(self, function: Callable[..., Any], *arguments: Any, watch: Watch) -> Any:
        """The result of the module-level `function(progress, *arguments)`, or else a Problem is raised."""
        self.sound = False
        with suppress(OSError):  # A dead worker shows as the end of its answers.
            send(self.process.stdin, (function, arguments))
        kind = "progress"
        value: Any = (0.0, "")
        while True:
            with suppress(queue.Empty):
                kind, value = self.answers.get(timeout=TICK_SECONDS)
            if kind != "progress":
                break
            watch(value)
        if kind == "ended":
            hint = "The data may be damaged, or too large for the memory where Fitting Room runs."
            raise Crashed("The work stopped unexpectedly.", hint)
        # After a shortage, what a library failed to release may be part of it.
        self.sound = kind == "result" or value.args not in (DISK_FULL.args, NO_MEMORY.args)
        if kind == "problem":
            raise value
        return value

    @property
    def ready(self) -> bool:
        """For another call."""
        return self.sound and self.process.poll() is None

    def close(self) -> None:
        """Ends it, and any worker that it has started."""
        family = []
        with suppress(psutil.NoSuchProcess):
            family = [self.process, *self.process.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


def send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def end_with(parent: psutil.Process) -> None:
    """It never touches standard input: on Windows, NumPy cannot load while a thread waits there."""
    with suppress(psutil.NoSuchProcess):
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(0)


def answer_calls(parent: psutil.Process) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    threading.Thread(target=end_with, args=[parent], daemon=True).start()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the answers.
    reported = 0.0

    def progress(fraction: float, text: str = "") -> None:
        nonlocal reported
        if time.monotonic() > reported + PROGRESS_SECONDS:
            reported = time.monotonic()
            send(answers, ("progress", (float(fraction), text)))

    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = "result", function(progress, *arguments)
        except BrokenPipeError:
            raise
        except Exception as error:
            answer = "problem", explained(error, function.__name__)
        send(answers, answer)
        del answer, arguments  # An idle worker should hold nothing large.


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, psutil.NoSuchProcess):  # The parent has gone.
        answer_calls(psutil.Process(int(sys.argv[1])))
    os._exit(0)
