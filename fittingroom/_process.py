"""The application's process, as the user's sees it. commands/notebook.py is the other end.

Questions and answers are pickles on its standard input and output. They hold nothing of a class that the
application defines, since reading that would import its module here.
"""

import atexit
import itertools
import os
import pickle
import queue
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

# -P keeps the user's folder off its path. It is given this very package, however the user came by it.
START = """\
import sys
sys.path.insert(0, sys.argv[1])
from fittingroom.__main__ import put_application_on_path
del sys.path[0]
put_application_on_path()
from cli import imported
imported("commands.notebook").answer_questions(int(sys.argv[2]))
"""
CLOSING_SECONDS = 5


class Problem(ValueError):
    """What went wrong, and what to do about it."""

    def __init__(self, problem: str, hint: str) -> None:
        super().__init__(problem, hint)
        self.problem, self.hint = problem, hint

    def __str__(self) -> str:
        return f"{self.problem} {self.hint}"


class Process:
    """It ends when it is told to, or within a second of this process, however that ends."""

    def __init__(self) -> None:
        self.owner = os.getpid()
        # In a group of its own, so that interrupting a cell does not stop it.
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-c", START, str(Path(__file__).parents[1]), str(self.owner)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.turn, self.numbers = threading.Lock(), itertools.count()
        self.answers: queue.SimpleQueue[tuple[int, Any, Any] | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        atexit.register(self.stop)

    def _listen(self) -> None:
        """In a thread, so that an interrupt never leaves half an answer in the pipe."""
        assert self.child.stdout
        with suppress(Exception), self.child.stdout as pipe:
            while True:
                self.answers.put(pickle.load(pipe))
        self.answers.put(None)

    @property
    def running(self) -> bool:
        return os.getpid() == self.owner and self.child.poll() is None

    def ask(self, question: str, **arguments: Any) -> Any:
        with self.turn:
            number = next(self.numbers)
            self._send((number, question, arguments))
            # An earlier number answers a question that was interrupted.
            while (answer := self.answers.get()) and answer[0] != number:
                pass
            if answer is None:
                self.answers.put(None)
                raise Problem("Fitting Room has stopped.", "Your work is kept: call explore again.")
        _, value, problem = answer
        if problem:
            raise Problem(*problem)
        return value

    def _send(self, message: object) -> None:
        assert self.child.stdin
        with suppress(OSError, ValueError):  # Its end shows as the end of its answers.
            self.child.stdin.write(pickle.dumps(message))
            self.child.stdin.flush()

    def stop(self) -> None:
        atexit.unregister(self.stop)
        if os.getpid() != self.owner:  # A fork must not stop its parent's.
            return
        self._send(None)
        try:
            self.child.wait(CLOSING_SECONDS)
        except subprocess.TimeoutExpired:
            self.child.kill()
            self.child.wait()
        assert self.child.stdin
        with suppress(OSError):
            self.child.stdin.close()
