"""Runs a native reader in a process of its own, where a damaged file can crash nothing else."""

import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from data.limits import MEGABYTE
from problems import DISK_FULL, Problem, shortage_behind
from worker import Crashed, Worker

Result = TypeVar("Result")

BASE_MEMORY = 1_024 * MEGABYTE
BASE_SECONDS = 60
SECONDS_PER_MEGABYTE = 5
# Thread pools and arenas reserve memory that they never use, which would count against the cap.
FRUGAL = {"OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


def isolated(failure: Problem, read: Callable[..., Result], path: Path, *arguments: Any) -> Result:
    """`read(path, *arguments)`, or `failure` if that crashes, hangs or passes its cap on memory."""
    deadline = time.monotonic() + BASE_SECONDS + SECONDS_PER_MEGABYTE * path.stat().st_size / MEGABYTE

    def watch(_progress: object) -> None:
        if time.monotonic() > deadline:
            raise failure

    # Quiet, because native readers print their complaints.
    with suppress(Crashed), closing(Worker(FRUGAL, quiet=True)) as worker:
        result: Result = worker.call(_capped, failure, read, path, *arguments, watch=watch)
        return result
    raise failure


def _capped(_progress: object, failure: Problem, read: Callable[..., Result], *arguments: Any) -> Result:
    allow_memory(0)
    try:
        return read(*arguments)
    except Exception as error:
        if isinstance(error, Problem) or shortage_behind(error) is DISK_FULL:
            raise
    raise failure


def allow_memory(size: int) -> None:
    """Caps this process at what a reader needs for itself plus `size`, on systems that can."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # A lower cap is in force already.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (BASE_MEMORY + size, hard))
