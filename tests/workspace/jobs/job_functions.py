"""What the tests ask workers to do."""

import os
import re
import sys
import threading
import time
from pathlib import Path

from data.isolation import isolated
from problems import Problem


def total(dataset, progress, column):
    print("A library's chatter")
    return {"total": dataset.column(column).values.sum(), "nice": os.nice(0)}


def for_ever(dataset, progress, pid_file):
    Path(pid_file).write_text(str(os.getpid()))
    while True:
        progress(0.5, "Half way")
        time.sleep(0.02)


def refuse(dataset, progress):
    raise Problem("Too few cases.", "Add some.")


def crash(dataset, progress):
    os._exit(9)


def input_is_free(dataset, progress):
    """Windows makes whatever touches standard input wait for a pending read, as Python's buffer does here."""
    os.set_blocking(0, False)
    (peeker := threading.Thread(target=sys.stdin.buffer.peek, daemon=True)).start()
    peeker.join(5)
    os.set_blocking(0, True)
    return not peeker.is_alive()


def hang_in_a_reader(dataset, progress, pid_file):
    isolated(Problem("Damaged.", ""), _hang, Path(__file__), pid_file)


def _hang(_path, pid_file):
    Path(pid_file).write_text(str(os.getpid()))
    re.fullmatch("(a+)+b", "a" * 50)  # It keeps the interpreter, so no other thread runs.


def exhaust_memory(dataset, progress):
    bytearray(2**60)
