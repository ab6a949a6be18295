"""Searches beside R's leaps and step, on the same data in one run: `python -m benchmarks.searching`."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from threadpoolctl import threadpool_limits

from analysis.dataset import Column, Dataset
from analysis.grammar.formula import parse_formula
from analysis.search.candidates import make_pool
from analysis.search.run import Rule, search
from benchmarks.measuring import CLI, Row, numbers_from, print_rows, random_columns, require_r

READ = "d <- data.table::fread(commandArgs(TRUE)[1], data.table = FALSE);"
R_SUBSETS = READ + "cat(format(summary(leaps::regsubsets(y ~ ., d, nvmax = ncol(d) - 1))$rss, digits = 15))"
R_STEP = (
    READ + "start <- Sys.time();"
    "s <- step(lm(y ~ 1, d), reformulate(setdiff(names(d), 'y')), direction = 'both', trace = 0);"
    "cat(as.numeric(Sys.time() - start, units = 'secs'), format(deviance(s), digits = 15))"
)


def rows() -> Iterator[Row]:
    require_r("leaps", "data.table")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cases.csv")
        # Bounds cut least where few predictors matter, so the time depends on how many do.
        for real in (0, 5):
            csv.write_csv(pa.table(_columns(1_000, 38, real)), file)
            ours, our_rss = _whole_process(file, "subsets")
            start = time.perf_counter()
            _require_same(our_rss, numbers_from("Rscript", "-e", R_SUBSETS, file))
            peer, size = time.perf_counter() - start, f"1,000 × 38, {real} real"
            yield Row("Best subsets, CSV to result", size, "ms", 1000 * ours, 1000 * peer, "leaps")

        columns, size = _columns(100_000, 30, 15), "100,000 × 30"
        csv.write_csv(pa.table(columns), file)
        start = time.perf_counter()
        searching, their_rss = numbers_from("Rscript", "-e", R_STEP, file)
        peer = time.perf_counter() - start
        dataset = Dataset.of(Column(name, "number", values) for name, values in columns.items())
        with threadpool_limits(1):  # As the command and the server run.
            start = time.perf_counter()
            findings = search(make_pool(dataset, parse_formula("y ~ .", dataset)), Rule("stepwise"))
            ours = time.perf_counter() - start
        _require_same([findings.models[-1].model.rss], [their_rss])
        yield Row("Stepwise by AIC", size, "ms", 1000 * ours, 1000 * searching, "step")
        ours = _whole_process(file, "stepwise")[0]
        yield Row("Stepwise by AIC, CSV to result", size, "ms", 1000 * ours, 1000 * peer, "fread and step")


def _columns(cases: int, predictors: int, real: int) -> dict[str, np.ndarray]:
    columns = random_columns(cases, predictors)
    signal = sum(0.3 * columns[f"x{number}"] for number in range(1, real + 1))
    return columns | {"y": (signal + np.random.default_rng(1).normal(size=cases)).round(6)}


def _whole_process(file: Path, method: str) -> tuple[float, list[float]]:
    """Its seconds, and the residual sum of squares of each model."""
    command = [sys.executable, str(CLI), "search", str(file), "y ~ .", "--method", method, "--json"]
    start = time.perf_counter()
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - start, [model["rss"] for model in json.loads(printed)["models"]]


def _require_same(ours: list[float], theirs: list[float]) -> None:
    if not np.allclose(ours, theirs, rtol=1e-8, atol=0):
        raise AssertionError("R finds other models.")


if __name__ == "__main__":
    print_rows(rows())
