"""Whether one model is a special case of another, judged by the space that their columns span."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from analysis.dataset import Floats
from analysis.engine.coefficients import joint_test
from analysis.engine.fit import Fit
from analysis.engine.r_factor import factorise
from analysis.pipeline.encoding import DesignColumn
from analysis.pipeline.records import FTest


def spans(larger: Fit, smaller: Fit) -> bool:
    """Whether every column of `smaller`, its flags' indicators too, is a combination of `larger`'s.

    So must the difference between their offsets be. The two are fitted to the same cases.
    Names do not decide it: y ~ I(a + b) lies within y ~ a + b.
    """
    unflagged = np.setdiff1d(smaller.indicated, larger.indicated)
    if len(unflagged) and (larger.per_case.leverage[unflagged] != 1).any():
        return False
    known = {_identity(larger, column) for column in larger.encoding.columns}
    others = [
        j for j in smaller.structure.kept if _identity(smaller, smaller.encoding.columns[j]) not in known
    ]
    shifted = set(larger.spec.offsets) != set(smaller.spec.offsets)
    if not others and not shifted:
        return True
    # Centring is harmless only where the larger model has an intercept to take it up.
    matrix = smaller.matrix
    if not larger.spec.intercept:
        matrix = replace(matrix, centre=np.zeros_like(matrix.centre))

    def blocks() -> Iterator[Floats]:
        for rows, block in larger.matrix.blocks(larger.core, weighted=False):
            shift = np.zeros((2, block.shape[1]))  # Its second row stands for the response.
            shift[0] = smaller.sample.offsets(rows) - larger.sample.offsets(rows)
            both = np.vstack([block[:-1], matrix.block(rows, weighted=False)[others], shift])
            yield both * larger.sample.root_weights(rows)

    centre = np.concatenate([larger.matrix.centre[:-1], matrix.centre[others], [0.0, 0.0]])
    return factorise(blocks, len(larger.core), centre).solve().rank == larger.structure.rank


def wald_between(larger: Fit, smaller: Fit) -> FTest | None:
    """Wald's test that the larger model's fit lies in the smaller's span, whatever their terms' names."""
    if set(larger.indicated.tolist()) != set(smaller.indicated.tolist()):
        return None
    if larger.infinite or set(larger.spec.offsets) != set(smaller.spec.offsets):
        return None
    kept = smaller.solution.kept
    matrix = replace(smaller.matrix, sample=larger.matrix.sample)  # With the larger one's working weights.
    columns = np.zeros((larger.solution.rank, len(kept)))
    for rows, block in larger.matrix.blocks(larger.core):
        columns += larger.solution.directions(block) @ matrix.block(rows)[kept].T
    beyond, solution = np.linalg.qr(columns, mode="complete")[0][:, len(kept) :].T, larger.solution
    # The smaller one may have no intercept to take up the response's centre.
    return joint_test(
        larger, beyond, beyond @ (solution.effects + larger.matrix.centre[-1] * solution.r[:-1, 0])
    )


def _identity(fit: Fit, column: DesignColumn) -> object:
    """Equal for columns that are sure to hold the same values. A sum contrast depends on its baseline."""
    if fit.spec.coding == "sum" and any(level is not None for level in column.levels):
        return fit, column
    return column.identity, frozenset(fit.sample.variables[variable] for variable, _ in column.settings)
