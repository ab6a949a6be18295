"""Reading a CSV file beside R's fread, in one run: `python -m benchmarks.reading [--large]`."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from math import isclose
from pathlib import Path

from benchmarks.measuring import Row, numbers_from, print_rows, require_r, time_and_peak, write_cases

SHAPES = ((100_000, 21), (1_000_000, 21), (1_000, 5_000))  # Cases and columns.
LARGE = (10_000_000, 21)
ROUNDS = 5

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
print(statistics.median(times), dataset.columns["y"].values.sum())
"""
FREAD = """
arguments <- commandArgs(TRUE)
if (length(arguments) > 2) data.table::setDTthreads(0)
times <- numeric()
for (round in seq_len(as.integer(arguments[2]))) {
  cases <- NULL
  times[round] <- system.time(cases <- data.table::fread(arguments[1], showProgress = FALSE))[["elapsed"]]
}
cat(median(times), format(sum(cases$y), digits = 15))
"""


def rows(shapes: Sequence[tuple[int, int]] = SHAPES) -> Iterator[Row]:
    require_r("data.table")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "fread.R")
        script.write_text(FREAD)
        for cases, columns in shapes:
            file, size = (
                write_cases(Path(folder, "cases.csv"), cases, columns - 1),
                f"{cases:,} × {columns:,}",
            )
            our_command, their_command = (sys.executable, "-c", OURS, file), ("Rscript", script, file)
            ours, our_sum = numbers_from(*our_command, ROUNDS)
            for peer, threads in (("fread", ()), ("fread on every core", ("all",))):
                theirs, their_sum = numbers_from(*their_command, ROUNDS, *threads)
                if not isclose(our_sum, their_sum, rel_tol=1e-9):
                    raise AssertionError(f"fread reads other numbers at {size}.")
                yield Row("Reading a CSV file", size, "ms", 1000 * ours, 1000 * theirs, peer)
            our_peak, their_peak = (time_and_peak(*command, 1)[1] for command in (our_command, their_command))
            yield Row("Its peak memory", size, "MB", our_peak / 1e6, their_peak / 1e6, "fread")


if __name__ == "__main__":
    print_rows(rows([*SHAPES, LARGE] if "--large" in sys.argv else SHAPES))
