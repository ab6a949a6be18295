"""Reading a CSV file beside R's fread, in one run: `python -m benchmarks.reading [--large]`."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.fitting import _numbers_from, _process

SHAPES = [(100_000, 21), (1_000_000, 21), (1_000, 5_000)]
LARGE = (10_000_000, 21)
ROUNDS = 5
ROWS_AT_ONCE = 500_000

# Each prints the median time of its rounds and a checksum. By default, fread uses half of the cores.
OURS = f"""
import sys, time, statistics, pathlib
sys.path.insert(0, {str(Path(__file__).parents[1])!r})
from data.options import ReadOptions
from data.read import read_dataset
from settings import Settings
times = []
for _ in range(int(sys.argv[2])):
    dataset, start = None, time.perf_counter()
    dataset = read_dataset(pathlib.Path(sys.argv[1]), "cases.csv", ReadOptions(), Settings())
    times.append(time.perf_counter() - start)
print(statistics.median(times), dataset.columns["x0"].values.sum())
"""
FREAD = """
arguments <- commandArgs(TRUE)
if (length(arguments) > 2) data.table::setDTthreads(0)
times <- numeric()
for (round in seq_len(as.integer(arguments[2]))) {
  cases <- NULL
  times[round] <- system.time(cases <- data.table::fread(arguments[1], showProgress = FALSE))[["elapsed"]]
}
cat(median(times), format(sum(cases$x0), digits = 15))
"""


def write_cases(path: Path, rows: int, columns: int) -> None:
    random, names = np.random.default_rng(rows), [f"x{column}" for column in range(columns)]
    with csv.CSVWriter(path, pa.schema(dict.fromkeys(names, pa.float64()))) as writer:
        for start in range(0, rows, ROWS_AT_ONCE):
            values = random.normal(size=(columns, min(ROWS_AT_ONCE, rows - start))).round(6)
            writer.write(pa.table(list(values), names))


def main() -> None:
    if not shutil.which("Rscript"):
        sys.exit("This benchmark needs R, with the package data.table.")
    headings = ["Ours", "fread", "Ratio", "All cores", "Ratio", "Our peak", "R’s peak", "Data"]
    print(f"{'Size':>18}" + "".join(f"{heading:>11}" for heading in headings))
    with tempfile.TemporaryDirectory() as folder:
        file, script = Path(folder, "cases.csv"), Path(folder, "fread.R")
        script.write_text(FREAD)
        for rows, columns in SHAPES + [LARGE] * ("--large" in sys.argv):
            write_cases(file, rows, columns)
            commands = [(sys.executable, "-c", OURS, file), ("Rscript", script, file)]
            (ours, our_sum), (peer, their_sum) = (_numbers_from(*command, ROUNDS) for command in commands)
            if not np.isclose(our_sum, their_sum, rtol=1e-9):
                raise AssertionError("fread reads other numbers.")
            sizes = [*(_process(*command, 1)[1] for command in commands), 8 * rows * columns]
            quickest, _ = _numbers_from(*commands[1], ROUNDS, "all cores")
            peers = "".join(f"{seconds:>9.3f} s{seconds / ours:>10.2f}×" for seconds in (peer, quickest))
            times, memory = f"{ours:>9.3f} s{peers}", "".join(f"{size / 1e6:>8,.0f} MB" for size in sizes)
            print(f"{f'{rows:,} × {columns:,}':>18}{times}{memory}", flush=True)


if __name__ == "__main__":
    main()
