"""Each predictor alone and after the others: slopes, correlations and shares of R²."""

import math
from dataclasses import dataclass

from analysis.engine.fit import Fit, analysis
from analysis.engine.r_factor import Solution, lengths
from analysis.inference.anova import flags_sum
from analysis.inference.terms import containing_terms, term_table
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import per_fit


@dataclass(frozen=True)
class Slopes:
    partial: Coefficient
    simple: float | None
    standardized: float | None


@dataclass(frozen=True)
class Share:
    """A correlation is None for a term of several columns, which has no sign."""

    term: Term
    unique: float  # The Type II sum of squares over the total.
    partial_r_squared: float | None
    simple: float | None
    partial: float | None
    semipartial: float | None


@dataclass(frozen=True)
class Shares:
    """The terms' unique shares, the flags' share and the shared rest add up to R²."""

    terms: list[Share]
    flags: float | None
    shared: float


@per_fit
def _alone(fit: Fit) -> dict[Term, Solution]:
    """The response on each main effect, with the model's own intercept, weights and cases."""
    encoding, intercept = fit.encoding, [0] if fit.spec.intercept else []
    return {
        term: fit.solution.r_factor.solve([*intercept, *span])
        for term, span in encoding.spans.items()
        # Without an intercept, a category's differences from its baseline cannot stand alone.
        if len(term.variables) == 1
        and (intercept or len(span) >= len(encoding.levels.get(term.variables[0], ())))
    }


@analysis(Feature.SUMS_OF_SQUARES, compact=True)
@per_fit
def slope_table(fit: Fit) -> list[Slopes]:
    """A row for each column of each main effect, but for an absorbed category."""
    spreads = lengths(fit.solution.r_factor.r[1:].T).tolist()
    varies = fit.spec.intercept and spreads[-1] > fit.solution.r_factor.noise[-1]
    simple = {
        column: slope if abs(slope) > alone.negligible * size else 0.0
        for alone in _alone(fit).values()
        for column, slope, size in zip(
            alone.kept.tolist(), alone.slopes.tolist(), lengths(alone.inverse).tolist(), strict=True
        )
    }
    return [
        Slopes(
            row,
            simple.get(column),
            row.estimate * spreads[column] / spreads[-1] if varies and row.estimate is not None else None,
        )
        for column, row in enumerate(fit.per_coefficient)
        if row.term and len(row.term.variables) == 1 and row.term != fit.absorbed
    ]


@analysis(Feature.SUMS_OF_SQUARES, compact=True)
@per_fit
def shares_of(fit: Fit) -> Shares:
    model, coefficients, shares = fit.model, fit.per_coefficient, []
    for row in term_table(fit):
        span, ss = fit.encoding.spans[row.term], row.type2.ss if row.type2 else 0.0
        last = row.type2 is not None and not containing_terms(fit)[row.term]
        partial = ss / (ss + model.rss) if last and ss + model.rss else None
        estimate = coefficients[span.start].estimate if last and len(span) == 1 else None
        simple = _simple_correlation(fit, row.term) if len(span) == 1 else None
        unique = ss / model.tss
        shares.append(
            Share(row.term, unique, partial, simple, _root(partial, estimate), _root(unique, estimate))
        )
    flags = flags_sum(fit)
    flags_share = flags.ss / model.tss if flags else None
    shared = model.r_squared - sum(share.unique for share in shares) - (flags_share or 0.0)
    return Shares(shares, flags_share, shared if abs(shared) > 1e-10 else 0.0)


def _simple_correlation(fit: Fit, term: Term) -> float | None:
    alone = _alone(fit).get(term)
    if alone is None or alone.rank == fit.spec.intercept:
        return None
    ss = float(alone.effects[-1]) ** 2 if abs(alone.effects[-1]) > alone.negligible else 0.0
    return _root(ss / (ss + alone.rss), float(alone.slopes[-1])) if ss + alone.rss else None


def _root(square: float | None, slope: float | None) -> float | None:
    return None if square is None or slope is None else math.copysign(math.sqrt(square), slope)
