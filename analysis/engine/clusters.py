"""The sandwich for cases that come in clusters, and the terms that it cannot judge."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.dataset import Column, Floats, Ints, per_column
from analysis.engine.fit import Fit, analysis
from analysis.grammar.expression import Expression
from analysis.grammar.variables import evaluate
from analysis.model.spec import Term
from analysis.passes import BLOCK_ROWS
from analysis.pipeline.features import Feature


@dataclass(frozen=True, eq=False)
class Clusters:
    count: int  # Among the cases in the fit, flagged ones included.
    codes: Ints  # For each row of the dataset, from 0; -1 outside the fit.
    # Terms whose columns amount to some that are zero outside one cluster; None is the intercept. Their
    # scores add up to nothing in every cluster, so the sandwich sees none of their own error.
    nested: list[Term | None]
    scale: float


def group_codes(column: Column, rows: Ints) -> Ints:
    """For each row of the dataset, a number from 0 for its value; -1 outside `rows`."""
    if len(rows) == len(column.values):
        return _every_code(column)
    codes = np.full(len(column.values), -1)
    codes[rows] = pd.factorize(column.values[rows])[0]
    return codes


@per_column
def _every_code(column: Column) -> Ints:
    codes: Ints = pd.factorize(column.values)[0]
    codes.flags.writeable = False
    return codes


@analysis(compact=True)
def clusters_of(fit: Fit, by: Expression) -> Clusters:
    if (key := (clusters_of, by)) not in fit.memo:
        codes = group_codes(evaluate(by, fit.dataset), fit.sample.rows)
        count, nested = int(codes.max()) + 1, _nested_terms(fit, codes)
        scale = count / (count - 1)
        if fit.supports(Feature.SUMS_OF_SQUARES) and fit.model.df_residual:
            scale *= (fit.model.n - 1) / (fit.model.df_residual + _uncounted(fit, nested))
        fit.memo[key] = Clusters(count, codes, nested, scale)
    clusters: Clusters = fit.memo[key]
    return clusters


def clustered_covariance(fit: Fit, clusters: Clusters) -> Floats:
    """Liang and Zeger (1986)."""
    every = slice(None)
    scores = fit.working_residuals(every) * fit.matrix.sample.root_weights(every)
    sums = fit.solution.directions(fit.matrix.split.sums(fit.core, clusters.codes, clusters.count, scores).T)
    covariance: Floats = sums @ sums.T * clusters.scale
    return covariance


def _nested_terms(fit: Fit, codes: Ints) -> list[Term | None]:
    rows = slice(None) if len(fit.core) == len(codes) else fit.core
    clusters = codes[rows]
    levels, nested = fit.encoding.levels, dict[Term | None, None]()
    for term in fit.spec.terms:
        if not (categories := [variable for variable in term.variables if variable in levels]):
            continue
        cells = fit.matrix.values[categories[0]][rows]
        for category in categories[1:]:
            cells = cells.astype(np.intp) * len(levels[category]) + fit.matrix.values[category][rows]
        if _within(cells[:BLOCK_ROWS], clusters[:BLOCK_ROWS]) and _within(cells, clusters):
            # The terms within it hold its baseline's cell.
            numbers = term.members - set(categories)
            nested |= dict.fromkeys(own for own in fit.spec.terms if numbers <= own.members <= term.members)
            if fit.spec.intercept and not numbers:
                nested[None] = None
    return list(nested)


def _within(cells: Ints, clusters: Ints) -> bool:
    """Whether each cell lies in one cluster."""
    cells, cluster_of = cells.astype(np.intp, copy=False), np.empty(cells.max() + 1, clusters.dtype)
    cluster_of[cells] = clusters
    return np.array_equal(cluster_of.take(cells), clusters)


def _uncounted(fit: Fit, nested: list[Term | None]) -> int:
    """As in fixest, categories nested in the clusters count as one coefficient, with the intercept."""
    categories = [term for term in nested if term is None or term.members <= fit.encoding.levels.keys()]
    if not categories:
        return 0
    columns, hidden = fit.encoding.columns_of(categories), fit.hidden_df(*categories)
    if fit.solution.aliases.keys().isdisjoint(columns):
        return len(columns) + hidden - 1
    return fit.solution.r_factor.solve(columns).rank + hidden - 1
