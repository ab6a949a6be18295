"""Random awkward models on random awkward data."""

from contextlib import suppress

import numpy as np
import pandas as pd

from analysis.pipeline.covariance import COVARIANCES
from problems import Problem
from tests.builders import dataset_of, fit

RESPONSES = [
    *["y"] * 6,
    *["log(y)", "I(1/y)", "sqrt(y)", "I(y/x)", "I(y^2)", "log10(y + 1)", "exact", "almost", "coin"],
]
TERMS = [
    *["x", "z", "g", "k"] * 3,
    *["double", "same", "coin", "lone", "gappy", "when", "huge", "tiny", "near", "factor(z)", "log(x)"],
    *["I(x^2)", "I((x - 3)^2)", "x*g", "x:g", "g*k", "x*z", "x:z", "coin*x", "I(x > 4)", "I(x/z)"],
    *["cases(1, 2)", "cases(1, 2, 3, 4, 5, 6, 7)", "is.na(gappy)", "sqrt(z - 2)", "x*z*coin"],
    *[
        "ns(x, 3)",
        "poly(x, 2)*g",
        "fill(gappy)",
        "fill(gappy)*g",
        "fill(k)",
        "lump(k, 3)",
        "cut(x, 3)",
        "scale(z)",
    ],
    *["lag(x)", "diff(z)", "weekday(when)", 'trend(when, "month")', "ns(fill(gappy), 2)", "fill(coin)"],
]


def awkward_data(random):
    size = int(random.choice([4, 6, 9, 15, 40, 120]))
    x, z = random.uniform(0.5, 9, size).round(random.choice([0, 2])) + 1, random.integers(0, 6, size)
    y = np.abs(2 + x ** random.choice([1, 3]) + random.standard_t(1.5, size) * x ** random.choice([0, 1]))
    place = np.arange(size)
    table = {
        "y": y.round(random.choice([0, 3])),
        "x": x,
        "z": z,
        "g": random.choice(["a", "b"], size),
        "k": random.choice(["p", "q", "r", None], size, p=[0.6, 0.25, 0.1, 0.05]),
        "double": 2 * x,
        "near": x + 1e-3 * random.normal(size=size),
        "same": np.full(size, 3.0),
        "coin": random.integers(0, 2, size),
        "exact": 1 + 2 * x - z,
        "almost": x + 5.0 * (place == 3),
        "lone": np.where(place == 0, "one", "rest"),
        "gappy": np.where(random.random(size) < 0.3, np.nan, random.normal(size=size)),
        "huge": 1.7e9 + z,
        "tiny": 1e-12 * random.normal(size=size) ** 5,
        "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 99, size), "D"),
    }
    return dataset_of(table)


def _attempt(random, dataset):
    def sometimes(*choices):
        return choices[random.integers(len(choices))] if random.random() < 0.25 else None

    terms = [*random.choice(TERMS, random.integers(5)), sometimes("0") or "1"]
    cases = random.permutation(dataset.cases).tolist()
    fields = {
        "filter": sometimes("x > 3", 'g == "a"', "gappy > -1"),
        "weights": sometimes("z", "1/x^2"),
        "flagged": sometimes(cases[:1], cases[:2]),
        "omitted": sometimes(sorted(cases[2:4])),
        "coding": sometimes("sum"),
        "standard_errors": sometimes(*list(COVARIANCES)[1:]),
        "alternative": sometimes("less", "greater"),
    }
    formula = f"{random.choice(RESPONSES)} ~ {' + '.join(terms)}"
    return fit(dataset, formula, **{name: value for name, value in fields.items() if value})


def awkward_fit(random, dataset):
    while True:
        with suppress(Problem):
            return _attempt(random, dataset)
