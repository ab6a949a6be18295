"""Categories that are in a model to hold each firm, person or place constant."""

import numpy as np

from analysis.grammar.expression import Expression, columns_in
from analysis.model.parts import named_in
from analysis.model.spec import ModelSpec, Term
from analysis.pipeline.encoding import Encoding
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.result import Result

MANY_LEVELS = 30


def fixed_effects(spec: ModelSpec, encoding: Encoding) -> Term | None:
    """The largest category among those that have many levels, or that name the clusters or the series."""
    grouping = named_in((spec.covariance, spec.order and spec.order.panel))
    columns = {columns_in(named) for named in grouping if isinstance(named, Expression)}
    sizes = {
        Term((variable,)): len(levels)
        for variable, levels in encoding.levels.items()
        if Term((variable,)) in encoding.spans
        and (len(levels) >= MANY_LEVELS or (len(levels) > 1 and columns_in(variable) in columns))
    }
    return max(sizes, key=sizes.__getitem__, default=None)


def many_effects(fit: Result) -> Term | None:
    """Its fixed effects, where they are too many to write out."""
    effects = fixed_effects(fit.spec, fit.encoding)
    return effects if effects and len(fit.encoding.levels[effects.variables[0]]) >= MANY_LEVELS else None


@needs(Feature.SUMS_OF_SQUARES)
def within_r_squared(fit: Result, category: Term) -> float | None:
    """Of the response's variation within a category's levels, the share that the other terms account for.

    Flagged cases are left out. None where nothing varies within a level.
    """
    if (key := (_squares_within, category)) not in fit.memo:
        fit.memo[key] = _squares_within(fit, category)
    within: float = fit.memo[key]
    return max(1 - fit.model.rss / within, 0.0) if within > 1e-20 * fit.model.tss else None


def _squares_within(fit: Result, category: Term) -> float:
    sample = fit.sample
    rows = slice(None) if len(fit.core) == len(fit.dataset) else fit.core
    levels = sample.variables[category.variables[0]].values[rows].astype(np.intp)
    response, weights = sample.response[rows] - sample.offsets(rows), sample.weights_of(rows)
    response -= response.mean()
    totals = np.bincount(levels, weights)
    sums = np.bincount(levels, response if weights is None else weights * response)
    response -= (sums / np.where(totals > 0, totals, 1))[levels]
    return float(response @ (response if weights is None else weights * response))
