"""The table of terms: sums of squares of the three types, and variance inflation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from analysis.dataset import Floats, Ints
from analysis.engine.fit import Fit, analysis
from analysis.engine.r_factor import Solution, householder, lengths
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result, per_fit

NOTABLE_VIF, SERIOUS_VIF = 5.0, 10.0


@dataclass(frozen=True)
class SumOfSquares:
    ss: float
    df: int


@dataclass(frozen=True)
class TermRow:
    """A sum of squares is None where the term adds nothing estimable in that position."""

    term: Term
    df: int
    type1: SumOfSquares | None  # After the terms above it; flagged cases' indicators come last.
    type2: SumOfSquares | None  # After every term that does not contain it.
    type3: SumOfSquares | None  # After all the other terms, under sum-to-zero coding.
    gvif: float | None


@per_fit
def containing_terms(fit: Result) -> dict[Term, list[Term]]:
    """For each term, the interactions that it is part of."""
    interactions = [term for term in fit.spec.terms if len(term.variables) > 1]
    return {
        term: [other for other in interactions if term.members < other.members] for term in fit.spec.terms
    }


@analysis(compact=True)
@per_fit
def variance_inflation(fit: Fit) -> dict[Term, float | None]:
    """The VIF, generalized (Fox and Monette 1992) for a term of several columns. It needs an intercept."""
    if not fit.spec.intercept:
        return dict.fromkeys(fit.spec.terms)
    # The determinant of a term's block of (X'X)⁻¹, times that of its block of the centred X'X.
    spread, precision = fit.whole.r_factor.r[1:, fit.solution.kept].T, fit.solution.inverse
    single = ((lengths(spread) * lengths(precision)) ** 2).tolist()
    factors: dict[Term, float | None] = {}
    for term, place in fit.places.items():
        if place.stop - place.start > 1:
            log_factor = 2 * (_log_volume(spread[place]) + _log_volume(precision[place]))
            factors[term] = max(float(np.exp(log_factor)), 1.0) if log_factor < 700 else None
        else:
            factors[term] = max(single[place.start], 1.0) if place.stop > place.start else None
    return factors


def _log_volume(vectors: Floats) -> float:
    return float(np.log(np.abs(householder(vectors.T).diagonal())).sum())


def added_last(fit: Fit, term: Term, without: Iterable[Term] = ()) -> SumOfSquares | None:
    """What a term adds to all the others, or to all but some."""
    absent = list(without)
    effects, df = _supplied_only_by(fit, [*absent, term])
    if absent:
        their_effects, their_df = _supplied_only_by(fit, absent)
        effects, df = effects - their_effects, df - their_df
    return _sum_of_squares(effects, df + fit.hidden_df(term), fit.solution)


def _supplied_only_by(fit: Fit, terms: list[Term]) -> tuple[Floats, int]:
    """The part of the effects that is lost when some terms are dropped, and its degrees of freedom."""
    if (key := (_supplied_only_by, frozenset(terms))) not in fit.memo:
        fit.memo[key] = _projected(fit, terms)
    supplied: tuple[Floats, int] = fit.memo[key]
    return supplied


def _projected(fit: Fit, terms: list[Term]) -> tuple[Floats, int]:
    solution, places = fit.solution, fit.places
    # These rows of R⁻¹ are at right angles to every other kept column.
    basis = np.vstack([solution.inverse[places[term]] for term in terms])
    basis = basis / lengths(basis) if len(basis) == 1 else np.linalg.qr(basis.T)[0].T
    own = basis @ solution.effects
    if not (solution.aliases and len(basis)):
        return own @ basis, len(basis)
    # Aliased columns of the remaining terms step in for whatever they can.
    aliased, columns = _aliased_columns(fit)
    remaining = np.ones(len(aliased), bool)
    for term in terms:
        span = fit.encoding.spans[term]
        remaining[(aliased >= span.start) & (aliased < span.stop)] = False
    covered, sizes, _ = np.linalg.svd((basis @ columns)[:, remaining], full_matrices=False)
    covered = covered[:, sizes > 1]
    return (own - covered @ (own @ covered)) @ basis, len(basis) - covered.shape[1]


@per_fit
def _aliased_columns(fit: Fit) -> tuple[Ints, Floats]:
    """Their numbers, and the columns in the coordinates of the effects and in units of their own noise."""
    combinations, noise = fit.solution.relations
    columns = fit.solution.r[:-1, :-1] @ combinations.T / np.where(noise > 0, noise, 1.0)
    return np.array(list(fit.solution.aliases)), columns


def _sequential(solution: Solution, span: range, hidden: int) -> SumOfSquares | None:
    start, stop = np.searchsorted(solution.kept, (span.start, span.stop)).tolist()
    return _sum_of_squares(solution.effects[start:stop], stop - start + hidden, solution)


def _sum_of_squares(effects: Floats, df: int, solution: Solution) -> SumOfSquares | None:
    ss = float(effects @ effects)
    return SumOfSquares(ss if ss > solution.negligible**2 else 0.0, df) if df > 0 else None


@analysis(Feature.SUMS_OF_SQUARES, compact=True)
@per_fit
def term_table(fit: Fit) -> list[TermRow]:
    interactions = [term for term in fit.spec.terms if len(term.variables) > 1]
    summed = fit
    crossed = any(term.members & fit.encoding.levels.keys() for term in interactions)
    if fit.spec.coding != "sum" and (crossed or (len(fit.encoding.levels) > 1 and not fit.spec.intercept)):
        summed = fit.refit(replace(fit.spec, coding="sum"))
    incomplete = {summed.encoding.columns[index].term for index in summed.solution.aliases}
    table = []
    for term, place in fit.places.items():
        containing = containing_terms(fit)[term]
        type2 = type3 = added_last(fit, term, containing)
        if containing or summed is not fit:
            # With an empty cell the Type III hypothesis depends on which column happened to be dropped.
            type3 = added_last(summed, term) if incomplete.isdisjoint(containing) else None
        type1 = _sequential(fit.whole, fit.encoding.spans[term], fit.hidden_df(term))
        df = place.stop - place.start + fit.hidden_df(term)
        table.append(TermRow(term, df, type1, type2, type3, variance_inflation(fit)[term]))
    return table
