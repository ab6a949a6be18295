"""Where the spread of the residuals changes, and weights that follow it."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from analysis.building.forms import is_filled
from analysis.building.shapes import trend_in
from analysis.dataset import Floats, Ints
from analysis.findings.curves import numbers_in, plain
from analysis.findings.shape import MAX_NUMBERS, groups_in, ranks_of
from analysis.findings.study import rounded
from analysis.findings.tails import FEW_CASES, without_outliers
from analysis.findings.trial import Trial
from analysis.findings.weights import prediction_as_variable, weights_along, weights_by_group
from analysis.grammar.expression import Call, Expression, Name, call, columns_in
from analysis.model.spec import ModelSpec
from problems import Problem

LEVEL, FURTHER_LEVEL = 0.02, 0.04
MAX_FACTORS = 3
MANY_GROUPS, CASES_FOR_EACH_GROUP = 6, 20  # A weight for each of many small groups is mostly chance.
MIN_DF = 18  # Fewer residuals cannot say what the weights should be.
# A 95% interval covers 90% where the spread is this many times what the model says.
MIN_RATIO = 1.19
MAX_SQUARE = 12.0  # Of a standardized residual, so that a few cases cannot set the weights.
PREDICTION_CHARGE = 8.0  # Weights by one predictor are easier to read.


@dataclass(frozen=True)
class Unevenness:
    """Along a predictor or, for None, the predicted values."""

    along: Expression | None
    p: float  # Of the test of this one alone.
    tried: int
    grouped: bool


def _ranks(trial: Trial, along: Expression | None) -> Floats:
    if along is None:
        fitted = trial.fitted  # Rounding makes equal predictions tie.
        return ranks_of(np.round((fitted - fitted.min()) / (np.ptp(fitted) or 1.0), 9))
    if (key := ("ranks", along)) not in trial.study.memo:
        trial.study.memo[key] = ranks_of(trial.study.column(along).values)
    ranks: Floats = trial.study.memo[key]
    return ranks


def parts_of(trial: Trial, found: Unevenness) -> Ints:
    """Each case's group, or else its third or fifth of the way along, from 0."""
    if found.grouped:
        assert found.along
        return np.unique(trial.study.column(found.along).values, return_inverse=True)[1]
    return (_ranks(trial, found.along) * (3 if trial.count < 100 else 5)).astype(int)


def spreads_in(trial: Trial, parts: Ints) -> Floats:
    """The standard deviation in each part, as a multiple of the model's; NaN where it has too few cases."""
    counts = np.bincount(parts, trial.judged)
    spreads: Floats = np.sqrt(
        np.bincount(parts, trial.standardized**2) / np.where(counts > 2, counts, np.nan)
    )
    return spreads


def _measure(trial: Trial, base: Expression, form: Expression) -> Expression:
    """What weights are written in: the column itself rather than its log, and a date's years or months."""
    column = trial.study.column(base)
    if is_filled(form):  # Weights cannot hold fill(), which stands for two columns.
        middle = rounded(float(np.nanmedian(column.values)), 3)
        return base if column.missing is None else call("ifelse", call("is.na", base), middle, base)
    if not isinstance(base, Name):
        return plain(form)
    return trend_in(column) if column.kind == "date" else base


def unevenness_in(trial: Trial) -> list[Unevenness]:
    """The plainest first. The sizes of the residuals are capped, so that a few outliers cannot pass."""
    study, spec, judged = trial.study, trial.spec, trial.judged
    if not trial.testable or trial.df < 8:
        return []
    sizes = np.abs(trial.standardized)
    sizes = np.minimum(sizes, 4 * np.median(sizes[judged]))
    sizes = (sizes - sizes[judged].mean()) * judged
    total, count = float(sizes @ sizes), int(judged.sum())
    if total < 1e-12:
        return []

    def chance(fitted: Floats, df: int) -> float:
        explained = float(fitted @ fitted)
        if not df or count - df < 4 or explained < 1e-12:
            return 1.0
        f = explained / df / max(total - explained, 1e-12) * (count - df - 1)
        return float(special.fdtrc(df, count - df - 1, f / study.inflation(fitted, sizes - fitted)))

    def along_ranks(ranks: Floats) -> float:
        line = (ranks - ranks[judged].mean()) * judged
        bowl = (line * line - (line @ line) / count) * judged
        bowl -= line * (bowl @ line) / (line @ line or 1.0)
        slope, bend = (own * (own @ sizes) / max(own @ own, 1e-9) for own in (line, bowl))
        return min(1.25 * chance(slope, 1), 5 * chance(slope + bend, 2))

    numbers = [_measure(trial, *own) for own in numbers_in(study, spec).items()][:MAX_NUMBERS]
    tests: list[tuple[Expression | None, float, bool]] = [
        (along, along_ranks(_ranks(trial, along)), False) for along in numbers
    ]
    if len(spec.predictor_columns) > 1 or (spec.terms and study.absorbed):
        tests.append((None, along_ranks(_ranks(trial, None)), False))
    for group in groups_in(study, spec)[:MAX_NUMBERS]:
        if MANY_GROUPS < study.distinct(group) > count / CASES_FOR_EACH_GROUP:
            continue
        codes = np.unique(study.column(group).values, return_inverse=True)[1]
        means = np.bincount(codes, sizes) / np.bincount(codes, judged).clip(1)
        tests.append((group, chance(means[codes] * judged, int(codes.max())), True))
    found = (Unevenness(along, p, len(tests), grouped) for along, p, grouped in tests)
    return sorted(found, key=lambda own: own.p)


def given_weights(spec: ModelSpec) -> Expression | None:
    """The part of the weights that is no function of the predictors, such as a count. It is always kept."""

    def factors(weights: Expression) -> list[Expression]:
        if isinstance(weights, Call) and weights.function == "*":
            return [own for part in weights.arguments for own in factors(part)]
        return [weights]

    predictors = set(spec.predictor_columns)
    own = factors(spec.weights) if spec.weights else []
    return _product(*(f for f in own if not (isinstance(f, Call) and predictors >= set(columns_in(f)))))


def _product(*factors: Expression | None) -> Expression | None:
    present = [factor for factor in factors if factor]
    return reduce(lambda left, right: call("*", left, right), present) if present else None


def evened(trial: Trial) -> Trial:
    """With weights that follow the spread, where those are plainly better than the model's own."""
    own = trial.study.fit.spec
    given = given_weights(own)
    bare = trial.weighted(given)
    suspects = _suspects(bare)
    options = [_weighted(bare, given, [found for found in suspects if found.along])]
    if by_prediction := [found for found in suspects if not found.along]:
        options.append(_weighted(bare, given, by_prediction))
    kept = np.logical_and.reduce([tried.kept for tried, _ in options])
    best, charge = min(options, key=lambda o: o[0].keeping(kept).restricted_misfit + o[1])
    if own.weights in (given, best.spec.weights):
        return best
    present = best.weighted(own.weights)
    return best if _gain(present, best) > 6 + charge and _matters(present, best) else present


def _suspects(trial: Trial, level: float = 2 * LEVEL) -> list[Unevenness]:
    if trial.df < MIN_DF:
        return []
    few = trial.count < FEW_CASES
    # With few cases the capped test is weak, and the likelihood must decide.
    return [own for own in unevenness_in(trial) if (own.p < 0.1 if few else own.p * own.tried < level)]


def _weighted(trial: Trial, given: Expression | None, suspects: list[Unevenness]) -> tuple[Trial, float]:
    """Follows the first suspect, then any predictor that is still suspect. With a charge for each."""
    factors, charge, seen = dict[Unevenness, Expression](), 0.0, list[Expression | None]()
    while suspects and len(factors) < MAX_FACTORS and len(seen) <= MAX_FACTORS:
        found, *suspects = suspects
        seen.append(found.along)
        try:
            tried, more, df = _followed(trial, given, factors, found)
            # An outlier at the narrow end shows only now.
            if tried.tail_weight > 1.3 and (rest := without_outliers(tried)).count < tried.count:
                tried, more, df = _followed(rest, given, more, found)
        except Problem:
            continue
        before = trial.keeping(tried.kept)
        p = float(special.chdtrc(df, max(_gain(before, tried), 0.0)))
        p = min(p, 20 * found.p)  # Long tails weaken the likelihood's test, but not the capped one.
        # Where weights are needed anyway, a further factor raises no alarm, so it needs less evidence.
        if p * found.tried < (FURTHER_LEVEL if factors else LEVEL) and _matters(before, tried):
            trial, factors = tried, more
            charge += 2.0 * df + (2.0 if found.along else PREDICTION_CHARGE)
            suspects = [own for own in _suspects(trial, 0.1) if own.along and own.along not in seen]
    return trial, charge


def _followed(
    trial: Trial, given: Expression | None, factors: dict[Unevenness, Expression], new: Unevenness
) -> tuple[Trial, dict[Unevenness, Expression], int]:
    """Fits the new factor and the mean in turn, and the earlier factors again. The last is its df."""
    study, factors, df = trial.study, dict(factors), 1
    steady = None  # The factor that came out as it was, if nothing has changed since.
    for found in (new, new, *factors, new):
        if found == steady:
            continue
        earlier = factors.get(found)
        others = _product(given, *(factor for own, factor in factors.items() if own != found))
        squares = np.minimum(trial.standardized**2, MAX_SQUARE) / trial.weights
        squares *= study.column(others).values if others else 1.0
        if found.grouped:
            assert found.along
            factors[found], df = weights_by_group(trial, found.along, squares)
        else:
            factors[found], df = weights_along(trial, found.along or prediction_as_variable(trial), squares)
        steady = found if factors[found] == earlier else None
        trial = trial.weighted(_product(given, *factors.values()))
    return trial, factors, df


def _gain(before: Trial, after: Trial) -> float:
    change = np.log(after.weights / before.weights)
    inflation = before.study.inflation(change - change.mean(), (after.standardized**2 - 1) * after.judged)
    return (before.restricted_misfit - after.restricted_misfit) / after.tail_weight / inflation


def widths(before: Trial, after: Trial) -> tuple[float, float]:
    """The least and the most that prediction intervals are multiplied by, but for the extreme cases."""
    low, high = np.quantile(before.weights / after.weights * (after.rss / before.rss), [0.03, 0.97]) ** 0.5
    return float(low), float(high)


def _matters(before: Trial, after: Trial) -> bool:
    low, high = widths(before, after)
    return high > MIN_RATIO or low < MIN_RATIO**-1.3
