"""Fitting beside R's lm and car, on the same data in one run: `python -m benchmarks.fitting`."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from threadpoolctl import threadpool_limits

from analysis.dataset import Column, Dataset
from analysis.grammar.formula import parse_formula
from analysis.inference.terms import variance_inflation
from analysis.pipeline.fitting import fit_model
from benchmarks.measuring import CLI, Row, numbers_from, print_rows, random_columns, require_r, time_and_peak

SHAPES = ((200, 6), (10_000, 10), (100_000, 20), (1_000_000, 20))  # Cases and predictors.
WHOLE_PROCESS_CASES = (200, 10_000, 1_000_000)
WHOLE_PEER = "fread, lm and car"
ROUNDS = 5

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


def rows(shapes: Sequence[tuple[int, int]] = SHAPES) -> Iterator[Row]:
    """Each figure is the median of several rounds."""
    require_r("car", "data.table")
    with tempfile.TemporaryDirectory() as folder:
        file, timed, printed = (Path(folder, name) for name in ("cases.csv", "timed.R", "printed.R"))
        timed.write_text(R_WORK + R_FIT)
        printed.write_text(R_WORK + R_PRINT)
        for cases, predictors in shapes:
            columns, size = random_columns(cases, predictors), f"{cases:,} × {predictors}"
            dataset = Dataset.of(Column(name, "number", values) for name, values in columns.items())
            csv.write_csv(pa.table(columns), file)
            repeats = max(1, 40_000 // cases)
            peer, their_cook = numbers_from("Rscript", timed, file, repeats, ROUNDS)
            if not np.isclose(_fit(dataset), their_cook, rtol=1e-8, atol=0):
                raise AssertionError(f"R finds another largest Cook's distance at {size}.")
            ours = _fit_seconds(dataset, repeats)
            yield Row("Fit and diagnostics", size, "ms", 1000 * ours, 1000 * peer, "lm and car")
            if cases in WHOLE_PROCESS_CASES:
                our_time, our_peak = time_and_peak(sys.executable, CLI, "fit", file, "y ~ .")
                their_time, their_peak = time_and_peak("Rscript", printed, file)
                yield Row("CSV to printed fit", size, "ms", 1000 * our_time, 1000 * their_time, WHOLE_PEER)
                yield Row("Its peak memory", size, "MB", our_peak / 1e6, their_peak / 1e6, WHOLE_PEER)


def _fit(dataset: Dataset) -> float:
    """Does all the timed work, and returns the largest Cook's distance."""
    fit = fit_model(dataset, parse_formula("y ~ .", dataset))
    assert fit.per_coefficient
    variance_inflation(fit)
    return float(fit.per_case.cook.max())


def _fit_seconds(dataset: Dataset, repeats: int) -> float:
    times = []
    with threadpool_limits(1):  # As the command and the server run.
        for _ in range(ROUNDS):
            start = time.perf_counter()
            for _ in range(repeats):
                _fit(dataset)
            times.append((time.perf_counter() - start) / repeats)
    return statistics.median(times)


if __name__ == "__main__":
    print_rows(rows())
