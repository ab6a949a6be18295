"""Standard errors and tests of what rests on the effects of an absorbed category's own levels.

Such an estimate has a part among the levels, whose coordinates are the levels' means times the roots of their
weights, and a part within the levels, which is a direction among the fit's effects.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from analysis.dataset import Floats, Ints
from analysis.engine.fit import Fit
from analysis.engine.r_factor import householder, lengths
from analysis.pipeline.result import per_fit


@dataclass(frozen=True, eq=False)
class Levels:
    codes: Ints  # For each row of the dataset.
    roots: Floats  # Of their weights.
    directions: Floats  # Levels × effects: those of each one's mean case.

    def within(self, fit: Fit, rows: Ints) -> Floats:
        """The part of some cases' weighted directions that is within their levels, as effects × cases."""
        own = fit.solution.directions(fit.matrix.block(rows, weighted=False))
        return np.asarray((own - self.directions[self.codes[rows]].T) * fit.sample.root_weights(rows))

    def among(self, fit: Fit, rows: Ints) -> Any:
        """The other part, as a sparse table of cases × levels."""
        codes = self.codes[rows]
        sizes = fit.sample.root_weights(rows) / self.roots[codes]
        return sparse.csr_array((sizes, codes, np.arange(len(rows) + 1)), (len(rows), len(self.roots)))


@per_fit
def levels_of(fit: Fit) -> Levels:
    assert fit.absorbed
    variable = fit.absorbed.variables[0]
    codes = fit.matrix.values[variable]
    weights, means = fit.matrix.split.means(fit.core, codes, len(fit.encoding.levels[variable]))
    return Levels(codes, np.sqrt(weights), fit.solution.directions(means.T).T)


def hidden_squares(fit: Fit, weighted: Floats) -> float:
    """Of a weighted vector, with an entry for each core row, the sum of squares that no column shows."""
    if not fit.absorbed:
        return 0.0
    every = levels_of(fit)
    among = np.bincount(every.codes[fit.core], weighted * fit.sample.root_weights(fit.core)) / every.roots
    shown = (among * every.roots) @ every.directions
    return float(among @ among - shown @ shown)


def level_errors(fit: Fit, directions: Floats, levels: Ints | None, shared: Floats | None = None) -> Floats:
    """Of estimates, one to a row of `directions`, that each hold one level's effect; NaN where undefined.

    They all hold these `shared` multiples of the levels' effects too.
    """
    if fit.model.why_untestable or fit.absorbed in fit.spec.covariance.unjudged(fit):
        return np.full(len(directions), 0.0 if fit.dispersion == 0 else np.nan)
    every = levels_of(fit)
    shared = np.zeros(len(every.roots)) if shared is None else shared
    held = np.full(len(directions), float(levels is not None))
    levels = np.zeros(len(directions), np.intp) if levels is None else levels
    within = directions - held[:, None] * every.directions[levels] - shared @ every.directions
    own, common = held / every.roots[levels], shared / every.roots
    size = np.sqrt(lengths(within) ** 2 + own * (own + 2 * common[levels]) + common @ common)
    if not fit.spec.covariance.robust:
        return np.asarray(size * fit.dispersion**0.5)

    covariance, scores, cross = _sandwich(fit)
    alone, together = scores.power(2).sum(axis=0), scores @ common
    variances = own * (own * alone[levels] + 2 * (together @ scores)[levels]) + together @ together
    variances += np.vecdot(within @ covariance + 2 * (own[:, None] * cross[levels] + common @ cross), within)
    errors = np.sqrt(variances.clip(0))
    undefined = errors < 1e-6 * size * np.sqrt(max(alone.max(), covariance.diagonal().max()))

    # No residual speaks of a case of leverage 1. Most such cases are the only ones of their levels.
    forced = fit.core[fit.per_case.leverage[fit.core] == 1]
    single = np.bincount(every.codes[fit.core]) == 1
    mine, others = common[levels] * single[levels], float(common[single] @ common[single])
    rests = others - mine**2 + (mine + own * single[levels]) ** 2
    for row in forced[~single[every.codes[forced]], None]:
        level, share = every.codes[row[0]], every.among(fit, row).sum()
        rests += (
            within @ every.within(fit, row)[:, 0] + share * (own * (levels == level) + common[level])
        ) ** 2
    return np.where(undefined | (rests > 1e-14 * size**2), np.nan, errors)


@per_fit
def _sandwich(fit: Fit) -> tuple[Floats, Any, Floats]:
    """The effects' covariance; a sparse root of the levels'; and that of the levels with the effects."""
    every, covariance = levels_of(fit), fit.spec.covariance
    scores = np.zeros(len(fit.dataset))
    scores[fit.core] = fit.working_residuals(fit.core) * fit.sample.root_weights(fit.core)
    units, scale = covariance.units(fit)
    scores[fit.core] *= scale
    table = sparse.csr_array(
        (scores[fit.core] / every.roots[every.codes[fit.core]], (units, every.codes[fit.core])),
        (units.max() + 1, len(every.roots)),
    )
    split = fit.matrix.split
    if not covariance.correlated:
        sums = split.sums(fit.core, every.codes, len(every.roots), scores**2) / every.roots[:, None]
    else:
        groups = np.zeros(len(fit.dataset), np.intp)
        groups[fit.core] = units
        sums = np.asarray(table.T @ split.sums(fit.core, groups, table.shape[0], scores))
    return covariance.matrix(fit), table, fit.solution.directions(sums.T).T


def robust_wald(fit: Fit, untested: Ints) -> float | None:
    """χ² for dropping the category and every kept column but some, where no score spans two levels.

    It is the least distance from the fit to the span of those columns, in the metric of the covariance.
    """
    every, solution, (covariance, scores, cross) = levels_of(fit), fit.solution, _sandwich(fit)
    alone = scores.power(2).sum(axis=0)
    if (fit.per_case.leverage[fit.core] == 1).any() or alone.min() < 1e-12 * alone.max():
        return None
    among = every.directions * every.roots[:, None]
    sizes, basis = np.linalg.eigh(among.T @ among)
    basis = basis[:, sizes <= 1e-6 * sizes.max(initial=0)]  # Of the effects that are within the levels.
    vectors = solution.r[:-1, [*untested, -1]]
    cross, outer = cross @ basis / np.sqrt(alone)[:, None], among @ vectors / np.sqrt(alone)[:, None]
    variances, axes = np.linalg.eigh(basis.T @ covariance @ basis - cross.T @ cross)
    if (variances < 1e-12 * alone.max()).any():
        return None
    inner = axes.T @ (basis.T @ vectors - cross.T @ outer) / np.sqrt(variances)[:, None]
    return float(householder(np.vstack([outer, inner]))[-1, -1] ** 2)
