"""The table of terms: sums of squares of the three types, and variance inflation."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from analysis.dataset import Floats
from analysis.fit import Fit, fit_model, per_fit
from analysis.spec import Term
from analysis.triangle import Solution, householder, lengths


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
def term_places(fit: Fit) -> dict[Term, slice]:
    """Where each term's estimable columns stand among the solution's kept columns."""
    edges = np.searchsorted(
        fit.solution.kept, [(span.start, span.stop) for span in fit.design.spans.values()]
    )
    return {term: slice(*edge) for term, edge in zip(fit.design.spans, edges.tolist(), strict=True)}


@per_fit
def variance_inflation(fit: Fit) -> dict[Term, float | None]:
    """The VIF, generalized (Fox and Monette 1992) for a term of several columns. It needs an intercept."""
    if not fit.spec.intercept:
        return dict.fromkeys(fit.spec.terms)
    # The determinant of a term's block of (X'X)⁻¹, times that of its block of the centred X'X.
    spread, precision = fit.whole.triangle.r[1:, fit.solution.kept].T, fit.solution.inverse
    single = ((lengths(spread) * lengths(precision)) ** 2).tolist()
    factors: dict[Term, float | None] = {}
    for term, place in term_places(fit).items():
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
    solution, spans, absent = fit.solution, fit.design.spans, {term, *without}
    if len(absent) == 1 and not solution.aliases:
        place = term_places(fit)[term]
        # b'V⁻¹b, as the length of the effects projected on the term's rows of R⁻¹.
        effects = householder(np.vstack([solution.inverse[place], solution.effects]).T)[:-1, -1]
        return _sum_of_squares(effects, solution)
    others = [index for index, column in enumerate(fit.design.columns) if column.term not in absent]
    return _sequential(solution.triangle.solve([*others, *spans[term]]), spans[term])


def _sequential(solution: Solution, span: range) -> SumOfSquares | None:
    own = (solution.kept >= span.start) & (solution.kept < span.stop)
    return _sum_of_squares(solution.effects[own], solution)


def _sum_of_squares(effects: Floats, solution: Solution) -> SumOfSquares | None:
    ss = float(effects @ effects)
    return SumOfSquares(ss if ss > solution.noise**2 else 0.0, len(effects)) if len(effects) else None


@per_fit
def term_table(fit: Fit) -> list[TermRow]:
    interactions = [term for term in fit.spec.terms if len(term.variables) > 1]
    summed = fit
    if fit.spec.coding != "sum" and any(term.members & fit.design.levels.keys() for term in interactions):
        summed = fit_model(fit.dataset, replace(fit.spec, coding="sum"), fit.sample.used)
    table = []
    for term, place in term_places(fit).items():
        containing = [other for other in interactions if term.members < other.members]
        type2 = type3 = added_last(fit, term, containing)
        if containing:
            # With an empty cell the Type III hypothesis depends on which column happened to be dropped.
            empty_cell = any(
                summed.design.columns[index].term in containing for index in summed.solution.aliases
            )
            type3 = None if empty_cell else added_last(summed, term)
        type1 = _sequential(fit.whole, fit.design.spans[term])
        table.append(
            TermRow(term, place.stop - place.start, type1, type2, type3, variance_inflation(fit)[term])
        )
    return table
