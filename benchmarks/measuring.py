"""What the benchmarks share: their data, the measuring of a process, and the table of results."""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

CLI = Path(__file__).parents[1] / "cli.py"
ROWS_AT_ONCE = 500_000
# A child's peak memory starts from its parent's, so a bare interpreter stands between us and it.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
unit = 1 if sys.platform == "darwin" else 1024
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit)
"""


@dataclass(frozen=True)
class Row:
    work: str
    size: str
    unit: str
    ours: float
    peer: float | None = None
    remark: str = ""  # The peer's name, or what went wrong.

    def __str__(self) -> str:
        line = f"{self.work:<44}{self.size:>24}{self._figure(self.ours)}"
        if self.peer is not None:
            line += f"{self._figure(self.peer)}{self.peer / self.ours:>7.1f}×"
        return f"{line}  {self.remark}".rstrip()

    def _figure(self, value: float) -> str:
        return f"{value:>11,.{2 if value < 10 else 0}f} {self.unit:<2}"


def print_rows(rows: Iterable[Row]) -> None:
    print(f"{'Work':<44}{'Size':>24}{'Ours':>14}{'Peer':>14}{'Ratio':>8}")
    for row in rows:
        print(row, flush=True)


def require_r(*packages: str) -> None:
    loading = "".join(f"invisible(find.package('{package}'));" for package in packages)
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", loading]).returncode:
        sys.exit(f"This benchmark needs R, with these packages: {', '.join(packages)}.")


def random_columns(cases: int, predictors: int, seed: int = 0) -> dict[str, np.ndarray]:
    """Predictors x1, x2, … correlated at 0.5, and y, to six decimals as a file would hold them."""
    random = np.random.default_rng([cases, seed])
    x = random.normal(size=(predictors, cases)) + random.normal(size=cases)
    y = np.random.default_rng(predictors).normal(size=predictors) @ x + 3 * random.normal(size=cases)
    return {f"x{number}": values.round(6) for number, values in enumerate(x, 1)} | {"y": y.round(6)}


def write_cases(path: Path, cases: int, predictors: int) -> Path:
    with csv.CSVWriter(path, pa.table(random_columns(1, predictors)).schema) as writer:
        for start in range(0, cases, ROWS_AT_ONCE):
            writer.write(pa.table(random_columns(min(ROWS_AT_ONCE, cases - start), predictors, start)))
    return path


def formula_of(predictors: int) -> str:
    return "y ~ " + " + ".join(f"x{number}" for number in range(1, predictors + 1))


def numbers_from(*command: object) -> list[float]:
    printed = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
    return [float(word) for word in printed.split()]


def time_and_peak(*command: object) -> tuple[float, float]:
    """A whole process's seconds and peak bytes: the medians of three runs."""
    runs = [numbers_from(sys.executable, "-S", "-c", MEASURE, *command) for _ in range(3)]
    seconds, peak = np.median(runs, axis=0).tolist()
    return seconds, peak
