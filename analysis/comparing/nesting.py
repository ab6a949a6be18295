"""Whether one model is a special case of another, judged by the space that their columns span."""

from dataclasses import replace

import numpy as np

from analysis.dataset import Floats, Ints
from analysis.engine.absorption import weighted_within
from analysis.engine.coefficients import joint_test
from analysis.engine.fit import Fit, inside
from analysis.engine.r_factor import factorise
from analysis.pipeline.encoding import DesignColumn
from analysis.pipeline.records import FTest
from analysis.pipeline.result import Result


def spans(wider: Result, narrower: Result) -> bool:
    """Whether every column of `narrower`, its flags' indicators too, is a combination of `wider`'s.

    So must the difference between their offsets be. The two are fitted to the same cases.
    Names do not decide it: y ~ I(a + b) lies within y ~ a + b.
    """
    compact = narrower.encoding.absorbed is None or _same_absorption(wider, narrower)
    larger, smaller = inside(wider, compact=compact), inside(narrower, compact=compact)
    unflagged = np.setdiff1d(smaller.indicated, larger.indicated)
    if len(unflagged) and (larger.per_case.leverage[unflagged] != 1).any():
        return False
    known = {_identity(larger, column) for column in larger.encoding.columns}
    columns = ((j, smaller.encoding.columns[j]) for j in smaller.structure.kept)
    others = [
        j
        for j, own in columns
        if _identity(smaller, own) not in known and not (own.term and own.term == smaller.absorbed)
    ]
    shifted = set(larger.spec.offsets) != set(smaller.spec.offsets)
    if not others and not shifted:
        return True
    # Centring is harmless only where the larger model has an intercept to take it up.
    matrix = smaller.matrix
    if not larger.spec.intercept:
        matrix = replace(matrix, centre=np.zeros_like(matrix.centre))

    def side_by_side(rows: Ints | slice) -> Floats:
        block = larger.matrix.block(rows, weighted=False)
        shift = np.zeros((2, block.shape[1]))  # Its second row stands for the response.
        shift[0] = smaller.sample.offsets(rows) - larger.sample.offsets(rows)
        return np.vstack([block[:-1], matrix.block(rows, weighted=False)[others], shift])

    centre = np.concatenate([larger.matrix.centre[:-1], matrix.centre[others], [0.0, 0.0]])
    both = weighted_within(replace(larger.matrix, sample=larger.sample), larger.core, side_by_side)
    kept = factorise(both, len(larger.core), centre).solve().kept
    return not (kept >= len(larger.encoding.columns)).any()


def _same_absorption(one: Result, other: Result) -> bool:
    term = one.encoding.absorbed
    if term is None or term != other.encoding.absorbed:
        return False
    first, second = (fit.sample.variables[term.variables[0]].values for fit in (one, other))
    return np.array_equal(first, second)


def wald_between(wider: Result, narrower: Result) -> FTest | None:
    """Wald's test that the larger model's fit lies in the smaller's span, whatever their terms' names."""
    if set(wider.indicated.tolist()) != set(narrower.indicated.tolist()):
        return None
    if wider.infinite or set(wider.spec.offsets) != set(narrower.spec.offsets):
        return None
    compact = _same_absorption(wider, narrower)
    if not compact and (absorbed := wider.encoding.absorbed):
        fewer = narrower.model.rank < len(wider.encoding.levels[absorbed.variables[0]])
        if fewer and absorbed in wider.spec.covariance.unjudged(wider):
            return None
        added = [term for term in wider.spec.terms if term not in narrower.spec.terms]
        gained = len(wider.estimated) - len(narrower.estimated)
        within = narrower.spec.intercept and set(narrower.spec.terms) < set(wider.spec.terms)
        if within and gained == len(wider.encoding.columns_of(added)):
            return wider.test(added)
    larger, smaller = inside(wider, compact=compact), inside(narrower, compact=compact)
    kept = smaller.solution.kept
    matrix = replace(smaller.matrix, sample=larger.matrix.sample)  # With the larger one's working weights.
    columns = np.zeros((larger.solution.rank, len(kept)))
    for rows, block in larger.matrix.blocks(larger.core):
        columns += larger.solution.directions(block) @ matrix.block(rows)[kept].T
    if larger.absorbed and smaller.absorbed:  # The two have different columns for it.
        columns = np.delete(columns, smaller.places[smaller.absorbed], axis=1)
        columns = np.hstack([columns, larger.solution.r[:-1, larger.places[larger.absorbed]]])
    beyond, solution = np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :].T, larger.solution
    # The smaller one may have no intercept to take up the response's centre.
    return joint_test(
        larger, beyond, beyond @ (solution.effects + larger.matrix.centre[-1] * solution.r[:-1, 0])
    )


def _identity(fit: Fit, column: DesignColumn) -> object:
    """Equal for columns that are sure to hold the same values. A sum contrast depends on its baseline."""
    if fit.spec.coding == "sum" and any(level is not None for level in column.levels):
        return fit, column
    return column.identity, frozenset(fit.sample.variables[variable] for variable, _ in column.settings)
