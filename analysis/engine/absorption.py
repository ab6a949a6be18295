"""A category of very many levels as a few columns, which give exactly the fit of its indicators.

The indicators matter to a fit only through the levels' means of the other columns and of the response. So
any columns that span those means stand for them all. The rest of their span is hidden: it explains nothing,
and adds only to the degrees of freedom and to each level's variance.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy import linalg

from analysis.dataset import Floats, Ints
from analysis.engine.design import Matrix, as_run
from analysis.engine.group_sums import binned
from analysis.model.spec import Term
from analysis.passes import each, pieces
from analysis.pipeline.encoding import DesignColumn, Encoding


@dataclass(frozen=True, eq=False)
class Absorption:
    term: Term
    encoding: Encoding  # With a column for each level.
    hidden: int  # The category's degrees of freedom that have no column.
    variances: Floats  # What the hidden part adds for each level, in units of σ²; then NaN, for code -1.


def absorbed(matrix: Matrix, encoding: Encoding, rows: Ints, flagged: Ints) -> Matrix:
    """Centred, with columns for `encoding.absorbed` that are exact on these rows and any of the flagged.

    A flagged case's level keeps an indicator, so that the case can join the fit or leave it.
    """
    term = encoding.absorbed
    assert term
    codes, count = matrix.values[term.variables[0]], len(encoding.levels[term.variables[0]])
    without = with_columns(matrix, term, np.empty((0, count))).centred(rows)
    weights, means = without.split.means(rows, codes, count)
    apart = np.unique(codes[flagged])
    ordinary = np.setdiff1d(np.flatnonzero(weights), apart, assume_unique=True)
    roots = np.sqrt(weights[ordinary])
    # The intercept comes first, so the others are centred. The last keeps the category from being one column.
    spanned = np.column_stack([means[ordinary], ordinary])
    basis = linalg.qr(roots[:, None] * spanned, mode="economic", check_finite=False)[0]
    shown = basis[:, 1:].T * (np.linalg.norm(roots) / roots)
    values = np.zeros((len(apart) + len(shown), count))
    values[np.arange(len(apart)), apart], values[len(apart) :, ordinary] = 1.0, shown
    if not len(ordinary):
        values = values[1:]
    variances = np.append(np.zeros(count), np.nan)
    variances[ordinary] = (1 - np.vecdot(basis, basis)).clip(0) / weights[ordinary]
    absorption = Absorption(term, encoding, len(ordinary) - basis.shape[1], variances)
    return replace(with_columns(without, term, values), absorption=absorption)


def on_rows(matrix: Matrix, rows: Ints) -> Matrix:
    """Ready to be factorised on other rows, or with another response."""
    if matrix.absorption is None:
        return matrix.centred(rows)
    return absorbed(matrix, matrix.absorption.encoding, rows, rows[:0])


def weighted_within(
    matrix: Matrix, rows: Ints, columns: Callable[[Ints | slice], Floats]
) -> Callable[[slice], Floats]:
    """Any columns beside the intercept, with the matrix's weights, and less their absorbed levels' means.

    `columns` makes a new array for some rows. What is returned takes places among `rows`, for `factorise`.
    """
    sample, absorption = matrix.sample, matrix.absorption

    def within(where: Ints | slice) -> Floats:
        own = columns(where)
        if absorption:
            own -= about.take(codes[where].astype(np.intp), axis=1)
        return own

    def summed(some: slice) -> Floats:
        where = as_run(rows[some])
        return binned(within(where), codes[where], count, sample.weights, where)

    def block(some: slice) -> Floats:
        where = as_run(rows[some])
        return within(where) if sample.weights is None else within(where) * sample.root_weights(where)

    if absorption:
        codes, count = matrix.values[absorption.term.variables[0]], len(absorption.variances)
        # About one of its own values, a level in which a column is constant has exactly nothing left.
        members = np.full(count, rows[0])
        members[codes[rows]] = rows
        about = columns(members)
        about[0] = 0.0
        sums = reduce(np.add, each(summed, pieces(len(rows), len(about), least=count)))
        about[1:] += sums[1:] / np.where(sums[0] > 0, sums[0], 1.0)
    return block


def with_columns(matrix: Matrix, term: Term, values: Floats) -> Matrix:
    """With other columns for a category's main effect. `values` is columns × levels."""
    design, old = matrix.design, matrix.design.encoding
    span = old.spans[term]
    shift, spans, passed = len(values) - len(span), {}, False
    for own, place in old.spans.items():
        spans[own] = range(place.start + shift * passed, place.stop + shift * (passed or own == term))
        passed = passed or own == term
    new = [DesignColumn(term.name, term, (f"\0{index}",)) for index in range(len(values))]
    encoding = replace(
        old, columns=(*old.columns[: span.start], *new, *old.columns[span.stop :]), spans=spans
    )
    contrast = np.column_stack([values, np.full(len(values), np.nan)])
    centre = np.concatenate([matrix.centre[: span.start], np.zeros(len(values)), matrix.centre[span.stop :]])
    design = replace(design, encoding=encoding, contrasts=design.contrasts | {term: (contrast,)})
    return replace(matrix, design=design, centre=centre)
