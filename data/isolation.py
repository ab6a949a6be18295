"""Runs a native reader in a process of its own, where a damaged file can crash nothing else."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar

from data.limits import MEGABYTE
from problems import Problem

Result = TypeVar("Result")

BASE_MEMORY = 1_024 * MEGABYTE
BASE_SECONDS = 60
SECONDS_PER_MEGABYTE = 5
# Thread pools and arenas reserve memory that they never use, which would count against the cap.
FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


def isolated(failure: Problem, read: Callable[..., Result], path: Path, *arguments: Any) -> Result:
    """`read(path, *arguments)`, or `failure` if that crashes, hangs or runs out of memory."""
    root = str(Path(__file__).resolve().parents[1])
    program = f"import sys; sys.path.insert(0, {root!a}); from data.isolation import answer; answer()"
    with TemporaryFile() as reply:
        try:
            subprocess.run(
                [sys.executable, "-P", "-c", program],
                input=pickle.dumps((read, path, *arguments)),
                stdout=reply,
                stderr=subprocess.DEVNULL,
                env=os.environ | FRUGAL,
                timeout=BASE_SECONDS + SECONDS_PER_MEGABYTE * path.stat().st_size / MEGABYTE,
                check=True,
            )
        except subprocess.SubprocessError:
            raise failure from None
        reply.seek(0)
        result: Result | Problem = pickle.load(reply)
    if isinstance(result, Problem):
        raise result
    return result


def answer() -> None:
    with os.fdopen(os.dup(1), "wb") as reply:
        os.dup2(2, 1)  # Native readers print their complaints.
        read, *arguments = pickle.load(sys.stdin.buffer)
        allow_memory(0)
        try:
            result = read(*arguments)
        except Problem as problem:
            result = problem
        pickle.dump(result, reply, pickle.HIGHEST_PROTOCOL)


def allow_memory(size: int) -> None:
    """Caps this process at what a reader needs for itself plus `size`, on systems that can."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # A lower cap is in force already.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (BASE_MEMORY + size, hard))
