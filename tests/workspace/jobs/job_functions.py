"""What the tests ask workers to do."""

import os
import time
from pathlib import Path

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
