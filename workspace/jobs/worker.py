"""A worker process: runs the calls that its server sends, at low priority, and ends when the server does."""

import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from typing import IO, Any

from problems import Problem

PROGRESS_SECONDS = 0.1


def relay(source: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    """Queues each message until the other process closes the pipe or dies."""
    while len(header := source.read(8)) == 8:
        size = int.from_bytes(header)
        if len(message := source.read(size)) < size:
            return
        messages.put(message)


def send(sink: IO[bytes], message: object) -> None:
    packed = pickle.dumps(message)
    sink.write(len(packed).to_bytes(8) + packed)
    sink.flush()


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(15)
    # Whatever a library prints must not land among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    reported = 0.0

    def listen() -> None:
        relay(sys.stdin.buffer, calls)
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(0)

    def progress(fraction: float, text: str = "") -> None:
        nonlocal reported
        if time.monotonic() > reported + PROGRESS_SECONDS:
            reported = time.monotonic()
            send(answers, ("progress", (float(fraction), text)))

    threading.Thread(target=listen, daemon=True).start()
    while True:
        call = calls.get()
        try:
            function, arguments = pickle.loads(call)
            send(answers, ("result", function(progress, *arguments)))
        except (Problem, OSError) as error:
            send(answers, ("error", error))
        except MemoryError:
            send(answers, ("error", Problem("The server ran out of memory.", "Try with less data.")))
        except Exception:
            send(answers, ("error", RuntimeError(traceback.format_exc())))


if __name__ == "__main__":
    main()
