"""Logistic fits beside glum and R's glm, on the same data in one run: `python -m benchmarks.logistic`."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from threadpoolctl import threadpool_limits

from analysis.dataset import Column, Dataset
from analysis.inference.terms import variance_inflation
from analysis.model.edits import SetFormula
from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from benchmarks.measuring import Row, formula_of, numbers_from, print_rows, random_columns, require_r
from benchmarks.stopwatch import click_rows

SHAPES = ((200, 6), (10_000, 10), (100_000, 20), (1_000_000, 20))  # Cases and predictors.
ROUNDS = 5
R_FIT = """
arguments <- commandArgs(TRUE)
cases <- data.table::fread(arguments[1], data.table = FALSE)
repeats <- as.integer(arguments[2])
times <- replicate(as.integer(arguments[3]), {
  start <- Sys.time()
  for (i in seq_len(repeats)) fit <<- glm(y ~ ., binomial, cases)
  as.numeric(Sys.time() - start, units = "secs") / repeats
})
cat(median(times), format(coef(fit)[[2]], digits = 15))
"""


def rows(shapes: Sequence[tuple[int, int]] = SHAPES) -> Iterator[Row]:
    """Both have every core. glum finds only the coefficients, and we add their standard errors."""
    require_r("data.table")
    if not find_spec("glum"):
        sys.exit("This benchmark needs glum: pip install glum.")
    with tempfile.TemporaryDirectory() as folder:
        file, script = Path(folder, "cases.csv"), Path(folder, "fit.R")
        script.write_text(R_FIT)
        for cases, predictors in shapes:
            columns, size = yes_or_no_columns(cases, predictors), f"{cases:,} × {predictors}"
            csv.write_csv(pa.table(columns), file)
            dataset = Dataset.of(Column(name, "number", values) for name, values in columns.items())
            repeats = max(1, 10_000 // cases)
            glum = Path(__file__).with_name("glum_peer.py")
            for work, ours, peer, command in (
                ("Logistic fit", _coefficients, "glum", (sys.executable, glum)),
                ("Logistic fit and diagnostics", _diagnostics, "glm alone", ("Rscript", script)),
            ):
                theirs, slope = numbers_from(*command, file, repeats, ROUNDS)
                if not np.isclose(ours(dataset), slope, rtol=1e-2):  # glum stops at about three digits.
                    raise AssertionError(f"{peer} finds another slope at {size}.")
                row = Row(work, size, "ms", 1000 * _seconds(ours, dataset, repeats), 1000 * theirs, peer)
                yield row
            model = ("--model", formula_of(predictors), "--family", "binomial")
            yield from click_rows(row, ["x1", "x2", "x3", "x4", "x5"], file, *model)


def yes_or_no_columns(cases: int, predictors: int) -> dict[str, np.ndarray]:
    columns = random_columns(cases, predictors)
    odds = np.exp(columns["y"] / columns["y"].std() * 1.5 - 0.5)
    return columns | {"y": np.random.default_rng(1).binomial(1, odds / (1 + odds)).astype(float)}


def _coefficients(dataset: Dataset) -> float | None:
    return fit_model(dataset, SetFormula("y ~ .").apply(ModelSpec(), dataset)).per_coefficient[1].estimate


def _diagnostics(dataset: Dataset) -> float | None:
    fit = fit_model(dataset, SetFormula("y ~ .").apply(ModelSpec(), dataset))
    assert fit.headline and variance_inflation(fit) and fit.per_case.cook.max()
    return fit.per_coefficient[1].estimate


def _seconds(work: Callable[[Dataset], object], dataset: Dataset, repeats: int) -> float:
    times = []
    with threadpool_limits(1):  # For BLAS, as the command and the server run.
        for _ in range(ROUNDS):
            start = time.perf_counter()
            for _ in range(repeats):
                work(dataset)
            times.append((time.perf_counter() - start) / repeats)
    return statistics.median(times)


if __name__ == "__main__":
    print_rows(rows())
