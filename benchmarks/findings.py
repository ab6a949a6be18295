"""How often "Worth a look" cries wolf, and is right: `python -m benchmarks.findings [MODELS]`."""

import sys
import time
from collections.abc import Callable, Iterable

import numpy as np
from threadpoolctl import threadpool_limits

from analysis.dataset import Column, Dataset, Floats
from analysis.findings.ranking import worth_a_look
from analysis.grammar.formula import parse_variable
from analysis.grammar.operands import category
from analysis.model.edits import SetFormula
from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result

SIZES = (30, 300, 30_000)
PROBLEMS = ("outlier", "leverage", "bend", "thickening", "non-parallel", "collinearity", "lost cases")
FIRST_SEED = 1_000_000  # The thresholds were chosen on seeds below 1,000.

# The sizes that matter. A few cases can show only a large departure.
OUTLIER = 8.0  # In error standard deviations.
LEFT_OUT = {30: 1.25, 300: 0.4, 30_000: 0.2}  # The SD of a missing square or interaction, in those units.
SPREAD_RATIO = {30: 20.0, 300: 3.0, 30_000: 2.0}  # From the lowest mean response to the highest.
DISTANCE = {30: 12.0, 300: 15.0, 30_000: 125.0}  # Of a high-leverage case, in its predictor's SDs.
VIF = 30.0
LOST_SHARE = 0.1


def _predictor(random: np.random.Generator, size: int) -> Floats:
    """Normal, uniform, mildly skewed or on five set values, with mean 0 and SD 1."""
    draws: list[Callable[[], Floats]] = [
        lambda: random.normal(size=size),
        lambda: random.uniform(size=size),
        lambda: random.gamma(6, size=size),
        lambda: random.permutation(np.arange(size) % 5).astype(float),
    ]
    values = draws[random.integers(4)]()
    return (values - float(values.mean())) / float(values.std())


def simulate(seed: int, size: int, problem: str = "", scale: float = 1.0) -> tuple[Result, Result | None]:
    """A fit and the one before it. The model is right but for `problem`, at `scale` times its size."""
    random = np.random.default_rng([seed, size])
    count = int(random.integers(1 + (problem == "collinearity"), 5 if size < 100 else 9))
    shared, common = random.choice([0, 0.3, 0.5]), random.normal(size=size)
    x = np.array(
        [shared**0.5 * common + (1 - shared) ** 0.5 * _predictor(random, size) for _ in range(count)]
    )
    if problem == "leverage":
        x[0, 0] = DISTANCE[size] * scale
    if problem == "collinearity":
        x[1] = x[0] + _predictor(random, size) / (VIF * scale - 1) ** 0.5
    terms, design = [f"x{j}" for j in range(count)], list(x)
    levels = int(random.integers(2, 4 if size < 100 else 6))
    codes = random.permutation(np.arange(size) % levels)
    if problem == "non-parallel" or random.random() < 0.5:
        terms, design = [*terms, "g"], [*design, *(1.0 * (codes == level) for level in range(1, levels))]
    extra = random.random()
    if extra < 0.15 and count > 1:
        terms, design = [*terms, "I(x1^2)"], [*design, x[1] ** 2]
    elif extra < 0.3 and count > 2:
        terms, design = [*terms, "x1:x2"], [*design, x[1] * x[2]]
    weights = random.uniform(0.5, 2, size) if random.random() < 0.2 else None
    slopes = random.choice([-1, 1], len(design)) * random.uniform(0.5, 2, len(design))
    mean, errors = slopes @ np.array(design), random.normal(size=size)

    if problem == "outlier":
        errors[0] = OUTLIER * scale * random.choice([-1, 1])
    if problem == "thickening":
        # The predicted values must be able to tell the levels apart, though the errors are large at one end.
        errors *= (SPREAD_RATIO[size] ** scale) ** (mean.argsort().argsort() / (size - 1) - 0.5)
        mean *= 3 * errors.std() / mean.std()
    if problem in ("bend", "non-parallel"):
        missing = x[0] ** 2 if problem == "bend" else x[0] * (codes == 1)
        columns = np.array([np.ones(size), *design]).T
        own = missing - columns @ np.linalg.lstsq(columns, missing)[0]
        mean += missing * LEFT_OUT[size] * scale / own.std()
    y = 50 + mean + errors / (1 if weights is None else np.sqrt(weights))

    gappy = np.where(np.arange(size) < LOST_SHARE * scale * size, np.nan, random.normal(size=size))
    numbers = {"y": y, "gappy": gappy, "w": np.ones(size) if weights is None else weights}
    numbers |= {f"x{j}": values + random.choice([0, 10]) for j, values in enumerate(x)}
    groups = category("g", codes, list("pqrst")[:levels])
    dataset = Dataset.of([*(Column(name, "number", values) for name, values in numbers.items()), groups])

    def fitted(terms: list[str]) -> Result:
        spec = ModelSpec(weights=None if weights is None else parse_variable("w"))
        return fit_model(dataset, SetFormula(f"y ~ {' + '.join(terms)}").apply(spec, dataset))

    # An interaction of shifted predictors spans the same space, since its main effects are in the model.
    return (fitted([*terms, "gappy"]), fitted(terms)) if problem == "lost cases" else (fitted(terms), None)


def first_findings(seeds: Iterable[int], size: int, problem: str = "", scale: float = 1.0) -> list[str]:
    """The kind of each model's first finding; blank where it has none."""
    found = (worth_a_look(*simulate(seed, size, problem, scale)) for seed in seeds)
    kinds = (findings[0].kind if findings else "" for findings in found)
    # A far case is called influential where its error happens to be large too.
    return ["leverage" if kind == "influence" and problem == "leverage" else kind for kind in kinds]


def milliseconds(size: int, width: int = 20) -> float:
    """Of CPU time, for a model whose table of cases the page has already computed."""
    random = np.random.default_rng(0)
    x = random.normal(size=(width, size))
    numbers = {f"x{j}": values for j, values in enumerate(x)} | {
        "y": x.sum(axis=0) + random.normal(size=size)
    }
    dataset, times = Dataset.of(Column(name, "number", values) for name, values in numbers.items()), []
    for _ in range(3):
        fit = fit_model(dataset, SetFormula("y ~ .").apply(ModelSpec(), dataset))
        assert fit.per_case
        start = time.process_time()
        worth_a_look(fit)
        times.append(1000 * (time.process_time() - start))
    return min(times)


def main(models: int) -> None:
    def row(title: str, problem: str, scale: float = 1.0) -> None:
        rates = []
        for size in SIZES:
            seeds = range(FIRST_SEED, FIRST_SEED + (models if size < 1_000 else models // 5))
            kinds = first_findings(seeds, size, problem, scale)
            rates.append((kinds.count(problem) if problem else len(kinds) - kinds.count("")) / len(kinds))
        print(f"{title:<44}" + "".join(f"{rate:>10.1%}" for rate in rates), flush=True)

    print(
        f"{f'{models:,} models ({models // 5:,} at the largest n)':<44}" + "".join(f"{n:>10,}" for n in SIZES)
    )
    row("Well behaved: any finding (10% at most)", "")
    for problem in PROBLEMS:
        row(f"Ranked first (90% at least): {problem}", problem)
    for problem in PROBLEMS[:5]:
        row(f"At half the size (no target): {problem}", problem, 0.5)
    for size in (1_000, 1_000_000):
        print(f"Findings for {size:,} × 20: {milliseconds(size):.1f} ms")


if __name__ == "__main__":
    with threadpool_limits(1):
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000)
