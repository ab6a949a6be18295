"""Fixed effects and clustered errors beside fixest, on the same data: `python -m benchmarks.panel`."""

import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy.special import expit
from threadpoolctl import threadpool_limits

from analysis.dataset import Column, Dataset
from analysis.grammar.expression import Name
from analysis.grammar.operands import category
from analysis.model.edits import SetFormula
from analysis.model.spec import ModelSpec
from analysis.pipeline.covariance import Clustered
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.glm_families import FAMILIES
from benchmarks.measuring import Row, formula_of, numbers_from, print_rows, random_columns, require_r
from benchmarks.stopwatch import click_rows

SHAPES = ((10_000, 500), (100_000, 1_000), (1_000_000, 1_000), (1_000_000, 100_000))  # Cases and firms.
LOGISTIC_SHAPES = ((100_000, 100), (1_000_000, 1_000))
YEARS, NUMBERS, ROUNDS = 20, 5, 5
R_FIT = """
arguments <- commandArgs(TRUE)
cases <- data.table::fread(arguments[1], data.table = FALSE)
fixest::setFixest_nthreads(0)
numbers <- paste(setdiff(names(cases), c("y", "firm", "year")), collapse = " + ")
formula <- as.formula(paste("y ~", numbers, "| firm + year"))
logistic <- function(...) fixest::feglm(..., family = "logit")
estimate <- if (arguments[3] == "binomial") logistic else fixest::feols
times <- replicate(as.integer(arguments[2]), {
  start <- Sys.time()
  fit <<- estimate(formula, cases, cluster = ~firm, fixef.rm = "none", notes = FALSE)
  as.numeric(Sys.time() - start, units = "secs")
})
cat(median(times), format(fixest::se(fit)[[1]], digits = 15))
"""


def rows(
    shapes: Sequence[tuple[int, int]] = SHAPES, logistic: Sequence[tuple[int, int]] = LOGISTIC_SHAPES
) -> Iterator[Row]:
    """Both have every core. We also find every case's leverage."""
    require_r("data.table", "fixest")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cases.csv")
        for cases, firms in shapes:
            yield (row := _beside_fixest(panel_columns(cases, firms), file, "gaussian"))
            model = f"{formula_of(NUMBERS)} + factor(firm) + factor(year)"
            yield from click_rows(row, ["x1", "x2", "x3", "x4"], file, "--model", model, "--cluster", "firm")
        for cases, firms in logistic:
            columns = panel_columns(cases, firms)
            chances = expit(columns["y"] / columns["y"].std())
            columns["y"] = np.random.default_rng(1).binomial(1, chances).astype(float)
            yield _beside_fixest(columns, file, "binomial")


def _beside_fixest(columns: dict[str, np.ndarray], file: Path, family: str) -> Row:
    size, script = f"{len(columns['y']):,}, {columns['firm'].max() + 1:,} firms", file.with_name("fit.R")
    script.write_text(R_FIT)
    csv.write_csv(pa.table(columns), file)
    theirs, error = numbers_from("Rscript", script, file, ROUNDS, family)
    dataset, times = panel_dataset(columns), []
    with threadpool_limits(1):  # For BLAS, as the command and the server run.
        for _ in range(ROUNDS):
            start = time.perf_counter()
            ours = first_error(dataset, family)
            times.append(time.perf_counter() - start)
    # In a logistic model, fixest alone allows for the number of coefficients.
    work, tolerance = ("Logistic panel", 1e-3) if family == "binomial" else ("Panel", 1e-5)
    if not (ours and np.isclose(ours, error, rtol=tolerance)):
        raise AssertionError(f"fixest finds another standard error at {size}.")
    return Row(f"{work}, clustered", size, "ms", 1000 * statistics.median(times), 1000 * theirs, "fixest")


def panel_columns(cases: int, firms: int) -> dict[str, np.ndarray]:
    """Unbalanced and unsorted, with effects that go with the first predictor."""
    columns, random = random_columns(cases, NUMBERS), np.random.default_rng(2)
    firm, year = random.integers(firms, size=cases), random.integers(YEARS, size=cases)
    effects = random.normal(size=firms)[firm] + random.normal(size=YEARS)[year]
    first = next(name for name in columns if name != "y")
    return columns | {
        "y": columns["y"] + effects,
        first: columns[first] + effects,
        "firm": firm,
        "year": year,
    }


def panel_dataset(columns: dict[str, np.ndarray]) -> Dataset:
    return Dataset.of(
        category(name, values, [f"{name} {code}" for code in range(values.max() + 1)])
        if name in ("firm", "year")
        else Column(name, "number", values)
        for name, values in columns.items()
    )


def first_error(dataset: Dataset, family: str) -> float | None:
    spec = replace(SetFormula("y ~ .").apply(ModelSpec(), dataset), covariance=Clustered(Name("firm")))
    return fit_model(dataset, replace(spec, family=FAMILIES[family])).per_coefficient[1].se


if __name__ == "__main__":
    print_rows(rows())
