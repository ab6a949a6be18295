"""Where following the first remedy ends: `python -m benchmarks.advice [RUNS]`.

A run is sound if it ends within six steps, with at most one good case flagged, and with 95% prediction
intervals that cover from 88% to 99.5% of new cases at the low end, middle and high end of each predictor.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from analysis.dataset import Column, Dataset, Floats
from analysis.findings.ranking import worth_a_look
from analysis.grammar.formula import parse_formula
from analysis.grammar.operands import category
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from analysis.prediction.intervals import on_original_scale

SIZES = (100, 300, 3_000)
FIRST_SEED = 3_000_000  # The rules were chosen on seeds below 1,000.
MAX_STEPS, NEW_CASES = 6, 4_000
LEAST, MOST = 0.88, 0.995
PLACES = (0.05, 0.5, 0.95)  # Quantiles of a predictor.
Random = np.random.Generator
Values = NDArray[Any]


@dataclass(frozen=True)
class Truth:
    """The first model is always y ~ x + z, with g where the response depends on it."""

    response: Callable[[Floats, Floats, Values, Floats], Floats]  # Of x, z, g and the error.
    errors: Callable[[Random, int], Floats] = lambda random, size: random.normal(size=size)
    x: Callable[[Random, int], Floats] = lambda random, size: random.uniform(1, 10, size)
    grouped: bool = False
    outliers: int = 0  # Cases whose error is 7 to 12 standard deviations.


def _skewed(random: Random, size: int) -> Floats:
    return random.lognormal(1, 0.8, size)


TRUTHS = {
    "well behaved": Truth(lambda x, z, g, e: 20 + 2 * x + 0.5 * z + 3 * g + 4 * e, grouped=True),
    "well behaved, skewed x": Truth(lambda x, z, g, e: 20 + 2 * x + 0.5 * z + 4 * e, x=_skewed),
    "square": Truth(lambda x, z, g, e: 20 + 0.9 * x**2 + 0.5 * z + 4 * e),
    "log of x": Truth(lambda x, z, g, e: 20 + 12 * np.log(x) + 0.5 * z + 2 * e, x=_skewed),
    "wave": Truth(lambda x, z, g, e: 40 + 8 * np.sin(x) + 0.5 * z + 2 * e),
    "hinge": Truth(lambda x, z, g, e: 10 + 8 * np.maximum(x - 6, 0) + 0.5 * z + 2 * e),
    "product": Truth(lambda x, z, g, e: 20 + 0.3 * x * z + 3 * e),
    "multiplicative": Truth(lambda x, z, g, e: np.exp(1 + 0.3 * x + 0.02 * z + 0.4 * e)),
    "power law": Truth(lambda x, z, g, e: 3 * x**1.5 * np.exp(0.01 * z + 0.3 * e), x=_skewed),
    "root": Truth(lambda x, z, g, e: (2 + x + 0.05 * z + 0.7 * e) ** 2),
    "spread by x": Truth(lambda x, z, g, e: 5 + 2 * x + 0.5 * z + 0.8 * x * e),
    "spread by z": Truth(lambda x, z, g, e: 50 + 4 * x + 0.1 * z + 3 * np.exp(0.05 * (z - 50)) * e),
    "spread by group": Truth(lambda x, z, g, e: 40 + 2 * x + 0.5 * z + 2 * g + 2.2**g * e, grouped=True),
    "spread by the mean": Truth(lambda x, z, g, e: (5 * x + z - 10) * (1 + 0.15 * e) - 60),
    "wide at both ends": Truth(lambda x, z, g, e: 30 + 2 * x + 0.5 * z + (1 + np.abs(x - 5.5)) * e),
    "outliers": Truth(lambda x, z, g, e: 20 + 2 * x + 0.5 * z + 3 * e, outliers=3),
    "heavy tails": Truth(lambda x, z, g, e: 50 + 2 * x + 0.5 * z + 2 * e, lambda r, n: r.standard_t(4, n)),
    "skewed errors": Truth(lambda x, z, g, e: 20 + 2 * x + 0.5 * z + 3 * e, lambda r, n: r.gamma(2, size=n)),
    "square, spread": Truth(lambda x, z, g, e: 20 + 2 * x + 0.9 * x**2 + 0.5 * z + (0.3 + 1.2 * x) * e),
    "arch, spread": Truth(lambda x, z, g, e: 5 - 4 * (x - 5.5) ** 2 + 0.5 * z + 1.5 * x * e),
    "cubic, spread": Truth(lambda x, z, g, e: 100 + 0.6 * (x - 4) ** 3 - 3 * x + 0.5 * z + (1 + 0.5 * x) * e),
    "slopes, spread": Truth(
        lambda x, z, g, e: 20 + (1 + 2 * g) * x + 0.5 * z + (6 - 0.5 * x) * e, grouped=True
    ),
    "square, spread, outliers": Truth(
        lambda x, z, g, e: 0.9 * x**2 + 0.5 * z + (1 + 0.6 * x) * e, outliers=2
    ),
    "two bends, two spreads": Truth(
        lambda x, z, g, e: 25 * np.log(x) + 0.03 * (z - 50) ** 2 + g + (1 + 0.3 * x) * 1.6**g * e,
        grouped=True,
    ),
    "a curve for each group": Truth(
        lambda x, z, g, e: 40 + 0.8 * (g - 1) * (x - 5) ** 2 + 2 * x + 0.5 * z + 3 * e, grouped=True
    ),
    "multiplicative, spread": Truth(lambda x, z, g, e: np.exp(1 + 0.3 * x + 0.02 * z + 0.05 * (1 + x) * e)),
    "reciprocal, spread": Truth(lambda x, z, g, e: 10 + 60 / x + 0.5 * z + (0.5 + 8 / x) * e),
    "mild spread": Truth(lambda x, z, g, e: 20 + 2 * x + 0.5 * z + (3 + 0.35 * x) * e),
    "wide in the middle": Truth(
        lambda x, z, g, e: 30 + 2 * x + 0.5 * z + (1 + 5 * np.exp(-((x - 5.5) ** 2) / 4)) * e
    ),
}


@dataclass(frozen=True, eq=False)
class Run:
    fit: Result  # The last.
    steps: list[str]
    found_at_first: bool
    good_flagged: int
    coverage: Floats

    @property
    def sound(self) -> bool:
        covered = self.coverage.min() >= LEAST and self.coverage.max() <= MOST
        return bool(len(self.steps) <= MAX_STEPS and self.good_flagged <= 1 and covered)


def _predictors(truth: Truth, random: Random, size: int) -> dict[str, Values]:
    return {"x": truth.x(random, size), "z": random.normal(50, 10, size), "g": random.integers(3, size=size)}


def _dataset(values: dict[str, Values]) -> Dataset:
    numbers = (Column(name, "number", own) for name, own in values.items() if name != "g")
    return Dataset.of([*numbers, category("g", values["g"], ["a", "b", "c"])])


def _coverage(truth: Truth, fit: Result, random: Random) -> Floats:
    """At each place the other predictors are at their middles."""
    drawn = _predictors(truth, random, NEW_CASES)
    middle = {name: np.quantile(own, 0.5, method="lower") for name, own in drawn.items()}
    points = [middle | {name: np.quantile(drawn[name], place)} for name in "xz" for place in PLACES]
    points += [middle | {"g": level} for level in range(3) if truth.grouped]
    new = {name: np.array([point[name] for point in points]) for name in middle}
    limits = on_original_scale(fit, fit.predict(_dataset(new)))
    errors = truth.errors(random, 5 * NEW_CASES)[:, None]
    responses = truth.response(new["x"], new["z"], new["g"], errors)
    covered: Floats = ((limits.pi_low <= responses) & (responses <= limits.pi_high)).mean(axis=0)
    return covered


def follow(truth: Truth, size: int, seed: int) -> Run:
    random = np.random.default_rng([seed, size])
    values, errors = _predictors(truth, random, size), truth.errors(random, size)
    errors[: truth.outliers] = random.uniform(7, 12, truth.outliers) * random.choice([-1, 1], truth.outliers)
    response = truth.response(values["x"], values["z"], values["g"], errors)
    order = random.permutation(size)
    dataset = _dataset({name: own[order] for name, own in (values | {"y": response}).items()})
    fit = fit_model(dataset, parse_formula("y ~ x + z + g" if truth.grouped else "y ~ x + z", dataset))
    steps, found_at_first = list[str](), bool(worth_a_look(fit))
    while len(steps) <= MAX_STEPS and (found := worth_a_look(fit)) and (remedy := found[0].remedy):
        steps.append(remedy.label)
        fit = fit_model(dataset, remedy.edit.apply(fit.spec, fit.dataset))
    good = int(np.count_nonzero(order[fit.sample.flagged] >= truth.outliers))
    return Run(fit, steps, found_at_first, good, _coverage(truth, fit, random))


def main(count: int) -> None:
    print(f"{count} runs for each figure, and half as many at the largest size.")
    print(f"{'Sound runs, and mean steps':<36}" + "".join(f"{size:>13,}" for size in SIZES))
    for name, truth in TRUTHS.items():
        runs = [
            [follow(truth, size, FIRST_SEED + seed) for seed in range(count // (1 + (size > 1_000)))]
            for size in SIZES
        ]
        cells = (
            f"{np.mean([run.sound for run in own]):>8.0%}{np.mean([len(run.steps) for run in own]):>5.1f}"
            for own in runs
        )
        print(f"{name:<36}" + "".join(cells), flush=True)
        if name.startswith("well behaved"):
            rates = (f"{np.mean([run.found_at_first for run in own]):>8.0%}     " for own in runs)
            print(f"{'  with any finding':<36}" + "".join(rates))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
