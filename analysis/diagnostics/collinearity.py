"""How far each term can be predicted from the others, by which of them, and through which cases.

Everything here is on the cases that the coefficients rest on, so a flagged case counts as absent.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from analysis.dataset import Floats, largest
from analysis.engine.fit import Fit, analysis, inside
from analysis.engine.r_factor import householder, lengths
from analysis.engine.summary import f_test
from analysis.inference.anova import classical_test
from analysis.inference.terms import NOTABLE_VIF, SERIOUS_VIF, added_last
from analysis.model.spec import Term
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.result import Result, per_fit

MAX_PARTNERS = 6
DECISIVE_RATIO = 2.5


@dataclass(frozen=True)
class Overlap:
    term: Term
    df: int
    # For several columns, the two describe the combination of them that the others predict best.
    inflation: float
    r_squared: float
    gvif: float
    partners: tuple[Term, ...]  # Those that account for most of a notable overlap, the closest first.


@dataclass(frozen=True)
class DecisiveCase:
    row: int
    term: Term
    vif_with: float
    vif_without: float


def with_intercept(fit: Result) -> Result:
    """Overlap is measured about the means, which takes an intercept."""
    return fit if fit.spec.intercept else _given_an_intercept(inside(fit))


@per_fit
def _given_an_intercept(fit: Fit) -> Fit:
    return fit.refit(replace(fit.spec, intercept=True))


@analysis(compact=True)
def overlaps(fit: Fit, terms: list[Term] | None = None) -> list[Overlap]:
    """Of each estimable term with the rest, or of some terms among themselves. `fit` has an intercept."""
    places = fit.places
    spans = {term: range(places[term].start, places[term].stop) for term in terms or fit.spec.terms}
    owners = [term for term, span in spans.items() for _ in span]
    if not owners:
        return []
    centred = fit.solution.r[1:-1, [place for span in spans.values() for place in span]]
    r = householder(centred / lengths(centred.T))
    inverse, found, start = np.linalg.inv(r).astype(np.float64), [], 0
    single = (lengths(inverse) ** 2).clip(1).tolist()
    for term, span in spans.items():
        own = slice(start, start := start + len(span))
        if len(span) == 1:
            factors, target = [single[own.start]], r[:, own.start]
        elif len(span):
            # Each factor is 1 / (1 - a squared canonical correlation); their product is the GVIF.
            basis, r_factor = np.linalg.qr(r[:, own])
            turn, sizes, _ = np.linalg.svd(r_factor @ inverse[own], full_matrices=False)
            factors, target = (sizes**2).clip(1).tolist(), basis @ turn[:, 0]
        else:
            continue
        worst = factors[0]
        columns = _closest_columns(r, own, target, worst) if worst >= NOTABLE_VIF else []
        partners = tuple(dict.fromkeys(owners[column] for column in columns))
        with np.errstate(over="ignore"):
            gvif = float(np.prod(factors))
        found.append(Overlap(term, len(span) + fit.hidden_df(term), worst, 1 - 1 / worst, gvif, partners))
    return found


def _closest_columns(r: Floats, own: slice, target: Floats, inflation: float) -> list[int]:
    """Forward selection, until the chosen columns reach 95% of the R² that all the others do."""
    others, chosen = r.copy(), list[int]()
    others[:, own] = 0.0
    while len(chosen) < MAX_PARTNERS and 1 - target @ target < 0.95 * (1 - 1 / inflation):
        sizes = lengths(others.T)
        best = int((np.abs(target @ others) / np.where(sizes > 1e-12, sizes, np.inf)).argmax())
        direction = others[:, best] / (sizes[best] or 1.0)
        target = target - direction * (direction @ target)
        others -= np.outer(direction, direction @ others)
        chosen.append(best)
    return chosen


@per_fit
def term_overlaps(fit: Result) -> list[Overlap]:
    return overlaps(with_intercept(fit))


def unrelated_overlaps(fit: Result, terms: Iterable[Term]) -> list[Overlap]:
    """Among main effects made of different columns: a power or a product is bound to overlap its parts."""
    unrelated, seen = list[Term](), set[str]()
    for term in terms:
        if len(term.variables) == 1 and not (term.columns and seen.issuperset(term.columns)):
            unrelated.append(term)
            seen.update(term.columns)
    return overlaps(with_intercept(fit), unrelated) if len(unrelated) > 1 else []


def entangled(found: list[Overlap]) -> list[list[Term]]:
    """The sets of terms that are linked, directly or through one another; the worst set first."""
    groups: list[list[Term]] = []
    for overlap in sorted(found, key=lambda overlap: -overlap.inflation):
        if members := overlap.partners and [overlap.term, *overlap.partners]:
            touching = [group for group in groups if not set(group).isdisjoint(members)]
            place = groups.index(touching[0]) if touching else len(groups)
            groups = [group for group in groups if group not in touching]
            groups.insert(place, list(dict.fromkeys([*(t for group in touching for t in group), *members])))
    return groups


@needs(Feature.SUMS_OF_SQUARES)
def only_jointly_significant(result: Result) -> float | None:
    """The p-value of the predictors' F, if it is significant and no two-sided t, nor any term's F, is."""
    fit = inside(result, compact=True)
    level, effects = 1 - fit.spec.confidence, fit.solution.effects[int(fit.spec.intercept) :]
    _, p = f_test(
        float(effects @ effects),
        len(effects) + fit.hidden_df(fit.absorbed),
        fit.model.rss,
        fit.model.df_residual,
    )
    ratios = [abs(row.t) for row in result.per_coefficient if row.term and row.t is not None]
    if p is None or p >= level or len(fit.spec.terms) < 2 or not ratios:
        return None
    if 2 * special.stdtr(fit.df, -max(ratios)) < level:
        return None
    # A category can matter although no level differs from the baseline.
    tests = (
        classical_test(fit, added_last(fit, term))
        for term, span in fit.encoding.spans.items()
        if len(span) > 1
    )
    return None if any(test and test.p < level for test in tests) else p


@analysis(compact=True)
def single_columns(fit: Fit) -> dict[Term, int]:
    """The terms that have one estimable column, and its place among the kept columns."""
    return {term: place.start for term, place in fit.places.items() if place.stop - place.start == 1}


@per_fit
def decisive_cases(fit: Result) -> list[DecisiveCase]:
    """Cases that alone create or hide a one-column term's collinearity, each with the term it moves most."""
    fit = inside(with_intercept(fit), compact=True)
    solution, leverage, columns = fit.solution, fit.per_case.leverage, single_columns(fit)
    # Leaving a case out changes a VIF by a factor of at most 1 / (1 - leverage).
    rows = largest(np.where(leverage < 1, leverage, np.nan), 100, above=1 - 1 / DECISIVE_RATIO)
    if not (len(rows) and columns):
        return []
    places = list(columns.values())
    centred, precision = solution.r[1:-1, places].T, solution.inverse[places]
    spread, variance = lengths(centred)[:, None] ** 2, lengths(precision)[:, None] ** 2
    directions = solution.directions(fit.matrix.block(rows))
    # Sherman-Morrison, on the column's sum of squares and on its entry of (X'X)⁻¹.
    without = (spread - (centred @ directions[1:]) ** 2 / (1 - directions[0] ** 2)) * (
        variance + (precision @ directions) ** 2 / (1 - leverage[rows])
    )
    without, with_it = without.clip(1), (spread * variance).clip(1)
    low, high = np.minimum(without, with_it), np.maximum(without, with_it)
    ratios = np.where((high >= NOTABLE_VIF) & (low < SERIOUS_VIF), high / low, 0.0)
    # Two predictors always tie. The first is taken, whatever rounding says.
    terms, worst = list(columns), (ratios >= (1 - 1e-9) * ratios.max(axis=0)).argmax(axis=0)
    return [
        DecisiveCase(int(rows[i]), terms[worst[i]], float(with_it[worst[i], 0]), float(without[worst[i], i]))
        for i in largest(ratios.max(axis=0), len(rows), above=DECISIVE_RATIO)
    ]


def predicted_by_others(fit: Result, term: Term) -> tuple[Floats, Floats]:
    """For each row: what the other columns predict for a one-column term, and its value."""
    fit = inside(with_intercept(fit), compact=True)
    solution, place = fit.solution, single_columns(fit)[term]
    combination, column = solution.inverse @ solution.inverse[place], solution.kept[place]
    predicted, values = np.full((2, len(fit.dataset)), np.nan)
    for some in (fit.sample.rows, fit.sample.omitted):
        for rows, block in fit.matrix.blocks(some, weighted=False):
            values[rows] = block[column] + fit.matrix.centre[column]
            predicted[rows] = values[rows] - combination @ block[solution.kept] / combination[place]
    return predicted, values
