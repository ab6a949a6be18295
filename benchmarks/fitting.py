"""Fitting beside R's lm and car, on the same data in one run: `python -m benchmarks.fitting`."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from threadpoolctl import threadpool_limits

from analysis.cases import case_table
from analysis.coefficients import coefficient_table
from analysis.dataset import Column, Dataset
from analysis.fit import fit_model
from analysis.formula import parse_formula
from analysis.terms import variance_inflation

SHAPES = ((200, 6), (10_000, 10), (100_000, 20), (1_000_000, 20))  # Cases and predictors.
WHOLE_PROCESS_CASES = (200, 10_000, 1_000_000)
ROUNDS = 5
CLI = Path(__file__).parents[1] / "cli.py"

# R gets its quickest fair route: one pass of lm.influence serves all three diagnostics.
R_WORK = """
arguments <- commandArgs(TRUE)
cases <- data.table::fread(arguments[1], data.table = FALSE)
work <- function() {
  fit <- lm(y ~ ., cases)
  influence <- lm.influence(fit, do.coef = FALSE)
  list(summary(fit), car::vif(fit), influence$hat, rstudent(fit, influence), cooks.distance(fit, influence))
}
"""
R_FIT = """
invisible(work())
repeats <- as.integer(arguments[2])
times <- replicate(as.integer(arguments[3]), {
  start <- Sys.time()
  for (i in seq_len(repeats)) work()
  as.numeric(Sys.time() - start, units = "secs") / repeats
})
cat(median(times), format(max(work()[[5]]), digits = 15))
"""
R_PRINT = "print(work()[1:2])"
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
    peer: float

    @property
    def ratio(self) -> float:
        """Above 1, we are ahead."""
        return self.peer / self.ours


def rows(shapes: Sequence[tuple[int, int]] = SHAPES) -> Iterator[Row]:
    """Each figure is the median of several rounds."""
    with tempfile.TemporaryDirectory() as folder:
        file, timed, printed = (Path(folder, name) for name in ("cases.csv", "timed.R", "printed.R"))
        timed.write_text(R_WORK + R_FIT)
        printed.write_text(R_WORK + R_PRINT)
        for cases, predictors in shapes:
            dataset, size = _random_dataset(cases, predictors), f"{cases:,} × {predictors}"
            csv.write_csv(pa.table({name: column.values for name, column in dataset.columns.items()}), file)
            repeats = max(1, 40_000 // cases)
            peer, their_cook = _numbers_from("Rscript", timed, file, repeats, ROUNDS)
            if not np.isclose(_fit(dataset), their_cook, rtol=1e-8, atol=0):
                raise AssertionError(f"R finds another largest Cook's distance at {size}.")
            yield Row("Fit and diagnostics", size, "ms", 1000 * _fit_seconds(dataset, repeats), 1000 * peer)
            if cases in WHOLE_PROCESS_CASES:
                our_time, our_peak = _process(sys.executable, CLI, "fit", file, "y ~ .")
                their_time, their_peak = _process("Rscript", printed, file)
                yield Row("CSV to printed fit", size, "ms", 1000 * our_time, 1000 * their_time)
                yield Row("Its peak memory", size, "MB", our_peak / 1e6, their_peak / 1e6)


def _random_dataset(cases: int, predictors: int) -> Dataset:
    """Predictors correlated at 0.5, to six decimals as a file would hold them."""
    random = np.random.default_rng(cases)
    x = random.normal(size=(predictors, cases)) + random.normal(size=cases)
    y = random.normal(size=predictors) @ x + 3 * random.normal(size=cases)
    named = {f"x{number}": values for number, values in enumerate(x, 1)} | {"y": y}
    return Dataset.of(Column(name, "number", values.round(6)) for name, values in named.items())


def _fit(dataset: Dataset) -> float:
    """Does all the timed work, and returns the largest Cook's distance."""
    fit = fit_model(dataset, parse_formula("y ~ .", dataset))
    coefficient_table(fit)
    variance_inflation(fit)
    return float(case_table(fit).cook.max())


def _fit_seconds(dataset: Dataset, repeats: int) -> float:
    times = []
    with threadpool_limits(1):  # As the command and the server run.
        for _ in range(ROUNDS):
            start = time.perf_counter()
            for _ in range(repeats):
                _fit(dataset)
            times.append((time.perf_counter() - start) / repeats)
    return statistics.median(times)


def _process(*command: object) -> tuple[float, float]:
    """Seconds and peak bytes."""
    runs = [_numbers_from(sys.executable, "-S", "-c", MEASURE, *command) for _ in range(3)]
    seconds, peak = np.median(runs, axis=0).tolist()
    return seconds, peak


def _numbers_from(*command: object) -> list[float]:
    printed = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
    return [float(word) for word in printed.split()]


def main() -> None:
    if not shutil.which("Rscript"):
        sys.exit("This benchmark needs R, with the packages car and data.table.")
    print(f"{'Work':<22}{'Size':>16}{'Ours':>14}{'R':>14}{'Ratio':>8}")
    for row in rows():
        figures = "".join(f"{value:>11,.2f} {row.unit}" for value in (row.ours, row.peer))
        print(f"{row.work:<22}{row.size:>16}{figures}{row.ratio:>7.1f}×", flush=True)


if __name__ == "__main__":
    main()
