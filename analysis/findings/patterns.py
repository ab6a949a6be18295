"""Searches of the residuals for outliers, a bend, a thickening and groups that are not parallel.

Each search allows for how many things it tried, and ignores what is significant but too small to matter.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from scipy import special

from analysis.dataset import Floats, two_valued
from analysis.diagnostics.residuals import judged_rows, predictions_vary
from analysis.engine.fit import Fit
from analysis.engine.r_factor import lengths
from analysis.findings.study import MAX_OUTLIERS, Study, orthonormal
from analysis.grammar.expression import Expression
from analysis.model.spec import Term

LEVEL = 0.01  # Of each search.
GROUP_LEVEL = 0.05  # Bonferroni over every set of cases is far stricter than its level.
TRACE_LEVEL = 0.3  # For what is left of a thickening once its largest residuals are set aside.
MIN_SHARE = 0.01  # Of the residual sum of squares.
MIN_SPREAD_RATIO = 1.5
SPREAD_RATIOS = np.array([1.25, 1.6, 2.2, 3.2, 5, 9, 18, 40, 100])
MAX_GROUPS_TRIED, MAX_COLUMNS = 12, 120


@dataclass(frozen=True, eq=False)
class Pattern:
    kind: Literal["outlier", "bend", "thickening", "non-parallel"]
    # Twice the log likelihood gained by allowing for it, less a charge for the search. It ranks patterns.
    strength: float
    p: float
    # The share of the residual sum of squares; for a thickening, the ratio of the outer thirds' spreads.
    size: float
    allowed_for: Callable[[], Study]
    variables: tuple[Expression, ...] = ()
    rows: tuple[int, ...] = ()


def _gain(study: Study, share: float) -> float:
    return -study.df * math.log(max(1 - share, 1e-15))


def _chance(study: Study, share: float, df: int) -> float:
    """The p-value of the F-test for columns that take this share of the residual sum of squares."""
    return float(special.betainc((study.df - df) / 2, df / 2, max(1 - share, 0.0)))


def outliers(study: Study) -> Pattern | None:
    """Sets aside the worst case, then the worst of the rest, so that outliers cannot hide one another."""
    count, residual, slack = len(judged_rows(study.fit)), study.residual, study.slack
    places, rows = list[int](), study.rows
    indicators, taken, effect, best = np.empty((0, len(rows))), 0.0, 0.0, None
    for size in range(1, min(MAX_OUTLIERS, study.df // 4) + 1):
        place = int((residual * residual / slack).argmax())
        indicator = -(study.basis[:, place] @ study.basis) - indicators[:, place] @ indicators
        indicator[place] += 1
        indicator /= math.sqrt(slack[place])
        before, effect = effect, float(indicator @ residual)
        # A far milder case is no part of this group. It may be only the end of a bend.
        if abs(effect) < abs(before) / 2:
            break
        residual, slack = residual - effect * indicator, slack - indicator**2
        slack[slack < 1e-9] = np.inf
        places, indicators, taken = [*places, place], np.vstack([indicators, indicator]), taken + effect**2
        share, sets = taken / study.rss, math.comb(count, size)
        p, strength = sets * _chance(study, share, size), _gain(study, share) - 2 * math.log(sets)
        # A further case must earn its place: a group has to be ten times as unlikely as its first members.
        if p < (best.p / 10 if best else LEVEL if size == 1 else GROUP_LEVEL) or (
            best and not best.p and strength > best.strength + 5
        ):
            kept = np.ones(len(rows), bool)
            kept[places] = False
            own = tuple(rows[places].tolist())
            best = Pattern("outlier", strength, p, share, partial(study.keeping, kept), rows=own)
        if share > 1 - 1e-12:
            break
    return best


def _numbers(study: Study) -> dict[Expression, Floats]:
    """The numeric main effects."""
    fit = study.fit
    return {
        term.variables[0]: fit.matrix.values[term.variables[0]][study.rows]
        for term in fit.spec.terms[:MAX_COLUMNS]
        if len(term.variables) == 1 and fit.encoding.is_plain_number(term.variables[0])
    }


def _centred(fit: Fit, values: Floats) -> Floats:
    centred = values - values.mean() if fit.spec.intercept else values
    scaled: Floats = centred / (np.abs(centred).max() or 1.0)
    return scaled


Candidate = tuple[tuple[Expression, ...], Floats]  # What it is about, and the columns that it would add.


def _best_addition(
    study: Study, kind: Literal["bend", "non-parallel"], offered: Iterator[Candidate]
) -> Pattern | None:
    candidates, width = [], 0
    for candidate in offered:
        if (width := width + len(candidate[1])) > MAX_COLUMNS:
            break
        candidates.append(candidate)
    if not candidates:
        return None
    raw = np.vstack([columns for _, columns in candidates])
    left = study.unexplained(raw) / lengths(raw * study.root_weights).clip(1e-300)[:, None]
    tried, start = list[tuple[float, float, int, tuple[Expression, ...], Floats]](), 0
    for variables, columns in candidates:
        own = left[start : (start := start + len(columns))]
        if len(own) > 1:
            own = orthonormal(own)
        else:
            own = own / size if (size := math.sqrt(own[0] @ own[0])) > 1e-6 else own[:0]
        if 0 < len(own) <= study.df - 2:
            share = float(((own @ study.residual) ** 2).sum()) / study.rss
            tried.append((_chance(study, share, len(own)), -share, len(tried), variables, own))
    if not tried:
        return None
    p, minus_share, _, variables, own = min(tried)
    if p * len(tried) >= LEVEL or -minus_share < MIN_SHARE:
        return None
    strength = _gain(study, -minus_share) - 2 * math.log(len(tried)) - 2 * (len(own) - 1)
    return Pattern(kind, strength, p * len(tried), -minus_share, partial(study.adding, own), variables)


def bend(study: Study) -> Pattern | None:
    """Tries each predictor's square, its log if it spans a wide range, and the predicted value's square."""
    fit = study.fit

    def offered() -> Iterator[Candidate]:
        if len(fit.spec.predictors) > 1 and predictions_vary(fit):
            yield (), _centred(fit, fit.per_case.fitted[study.rows])[None] ** 2
        for variable, values in _numbers(study).items():
            if not two_valued(values):
                yield (variable,), _centred(fit, values)[None] ** 2
                if 0 < 10 * values.min() < values.max():
                    yield (variable,), _centred(fit, np.log(values))[None]

    return _best_addition(study, "bend", offered())


def non_parallel(study: Study) -> Pattern | None:
    """Tries a slope for each group of a category, or of a number that has two values."""
    fit, numbers = study.fit, _numbers(study)
    groups = {
        variable: fit.matrix.values[variable][study.rows] == np.arange(1, len(levels))[:, None]
        for variable, levels in fit.encoding.levels.items()
        if 1 < len(levels) <= MAX_GROUPS_TRIED and Term((variable,)) in fit.encoding.spans
    }
    groups |= {name: (values == values.max())[None] for name, values in numbers.items() if two_valued(values)}
    offered = (
        ((variable, group), members * _centred(fit, values))
        for group, members in groups.items()
        for variable, values in numbers.items()
        if variable not in groups and Term((variable, group)) not in fit.encoding.spans
    )
    return _best_addition(study, "non-parallel", offered)


def thickening(study: Study, alarm: float = LEVEL) -> Pattern | None:
    """Whether the log of the spread changes steadily from the lowest predicted value to the highest."""
    fit, count = study.fit, len(study.rows)
    if study.df < 8 or not predictions_vary(fit):
        return None
    # Rounding makes equal predictions tie, and ties share a rank.
    fitted = fit.per_case.fitted[study.rows]
    levels = np.round((fitted - fitted.min()) / (np.ptp(fitted) or 1.0), 9)
    _, places, ties = np.unique(levels, return_inverse=True, return_counts=True)
    level = (np.cumsum(ties) - ties / 2)[places] / count - 0.5
    sizes = np.abs(study.residual) / np.sqrt(study.slack * study.rss / study.df)

    # First a test that a few outliers cannot pass, since it caps their sizes.
    capped = np.minimum(sizes, 4 * np.median(sizes))
    capped -= capped.mean()
    lean = float(capped @ level) / (math.sqrt((capped @ capped) * (level @ level)) or 1.0)
    if special.betainc((count - 2) / 2, 0.5, max(1 - lean**2, 0.0)) >= 12 * alarm:
        return None
    # Then the restricted likelihood (Verbyla 1993), which is the more powerful.
    gain, roots = 0.0, np.ones(count)
    for slope in np.log(SPREAD_RATIOS) * np.sign(lean):
        trial = np.exp(-slope * level)
        basis, residual = study.basis * trial, study.residual * trial
        products, effects = basis @ basis.T, basis @ residual
        rss = float(residual @ residual - effects @ np.linalg.solve(products, effects))
        own = _gain(study, 1 - rss / study.rss) - float(np.linalg.slogdet(products)[1])
        if own < gain:
            break
        gain, roots = own, trial
    low, high = np.quantile(level, [1 / 3, 2 / 3])
    bottom, top = (math.sqrt(np.mean(sizes[part] ** 2)) for part in (level <= low, level >= high))
    p = float(special.chdtrc(1, gain))
    if p >= alarm or roots.max() / roots.min() < MIN_SPREAD_RATIO or not bottom * top:
        return None
    return Pattern("thickening", gain, p, top / bottom, partial(study.weighted, roots))


Search = Callable[[Study], Pattern | None]


SEARCHES: tuple[Search, ...] = (outliers, bend, thickening, non_parallel)


def distinct_patterns(study: Study, searches: tuple[Search, ...] = SEARCHES) -> list[Pattern]:
    """The strongest first. A weaker one is kept only if it is still there once those are allowed for."""
    first = {search: pattern for search in searches if study.testable and (pattern := search(study))}
    if thickening in first and len(first) > 1:
        first = _beside_thickening(first)
    found, now = list[Pattern](), first.copy()
    while now:
        strongest = max(now, key=lambda search: now[search].strength)
        latest = now.pop(strongest)
        if strongest is outliers and study.sampled and not found:
            # A sample holds the extreme cases out of all proportion, and they may have drowned the rest.
            return [first[strongest], *distinct_patterns(latest.allowed_for(), searches[1:])]
        # What is reported describes the model as it stands, less the outliers that a pattern explains.
        rows = tuple(row for row in first[strongest].rows if row in latest.rows)
        found.append(replace(first[strongest], rows=rows))
        if now:
            now = _still_there({search: first[search] for search in now}, latest.allowed_for())
    return found


def _still_there(patterns: dict[Search, Pattern], study: Study) -> dict[Search, Pattern]:
    return {
        search: again
        for search, pattern in patterns.items()
        if study.testable
        and (again := search(study))
        and again.variables == pattern.variables
        and set(pattern.rows[:1]) <= set(again.rows)
    }


def _beside_thickening(patterns: dict[Search, Pattern]) -> dict[Search, Pattern]:
    """A wide end is no set of outliers. A wrong mean that owes little to the spread is put right first."""
    spread, judged = patterns[thickening], dict(patterns)
    others = {search: pattern for search, pattern in patterns.items() if pattern is not spread}
    evened = _still_there(others, spread.allowed_for())
    for search, pattern in others.items():
        if search is outliers:
            rest = pattern.allowed_for()
            if search not in evened and rest.testable and thickening(rest, TRACE_LEVEL):
                del judged[search]
        elif search in evened and spread.strength > pattern.strength < 2 * evened[search].strength:
            judged[thickening] = replace(spread, strength=pattern.strength - 1)
    return judged
