"""How often intervals cover a known slope, beside those of sandwich on the same simulated data."""

import shutil
import subprocess

import numpy as np
import pandas as pd
from pytest import approx
from scipy.signal import lfilter

from tests.builders import dataset_of
from tests.random_panels import ordered_fit

RUNS, SIZE = 400, 300
ORACLE = """for (data in split(all <- read.csv(commandArgs(TRUE)), all$run)) {
    grouped <- lm(y ~ x, data)
    serial <- lm(v ~ u, data)
    covers <- function(model, V, df) abs(coef(model)[2] - 1) <= qt(0.975, df) * sqrt(V[2, 2])
    V <- sandwich::NeweyWest(serial, lag = 8, prewhite = FALSE, adjust = TRUE)
    cat(1 * c(covers(grouped, sandwich::vcovCL(grouped, data$g), 49), covers(serial, V, 298)), "\\n")
}"""


def simulated(random):
    """Fifty clusters that share half of x and of the error; two series with a lag-1 correlation of 0.6."""
    g = np.arange(SIZE) % 50
    x, error = (random.normal(size=SIZE) + random.normal(size=50)[g] for _ in range(2))
    u, wave = lfilter([1], [1, -0.6], random.normal(size=(2, SIZE + 50)))[:, 50:]
    return pd.DataFrame({"g": g, "x": x, "y": x + error, "u": u, "v": u + wave}).round(5)


def test_intervals_cover_as_those_of_sandwich_do(need, tmp_path):
    need(shutil.which("Rscript"), "R")
    random = np.random.default_rng(0)
    frames = [simulated(random) for _ in range(RUNS)]
    pd.concat(frames, keys=range(RUNS), names=["run", "case"]).to_csv(path := tmp_path / "runs.csv")
    ran = subprocess.run(["Rscript", "-e", ORACLE, path], capture_output=True, text=True, check=True)

    def covers(dataset, formula, **errors):
        slope = ordered_fit(dataset, formula, **errors).per_coefficient[1]
        return slope.ci_low <= 1 <= slope.ci_high

    models = [("y ~ x", {"cluster": "g"}), ("v ~ u", {"lags": 8}), ("y ~ x", {}), ("v ~ u", {})]
    ours = np.array(
        [[covers(own, formula, **errors) for formula, errors in models] for own in map(dataset_of, frames)]
    )
    assert np.array_equal(ours[:, :2], np.loadtxt(ran.stdout.splitlines()))
    clustered, newey_west, *classical = ours.mean(axis=0)
    assert (clustered, newey_west) == approx((0.94, 0.92), abs=0.035) and max(classical) < 0.87
