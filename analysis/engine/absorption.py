"""A category of very many levels as a few columns, which give exactly the fit of its indicators.

The indicators matter to a fit only through the levels' means of the other columns and of the response. So
any columns that span those means stand for them all. The rest of their span is hidden: it explains nothing,
and adds only to the degrees of freedom and to each level's variance.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from analysis.dataset import Floats, Ints
from analysis.engine.design import Matrix
from analysis.engine.group_sums import binned
from analysis.model.spec import Term
from analysis.pipeline.encoding import DesignColumn, Encoding

Blocks = Callable[[], Iterator[tuple[Ints | slice, Floats]]]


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


def weighted_within(matrix: Matrix, blocks: Blocks) -> Callable[[], Iterator[Floats]]:
    """Any columns beside the intercept, with the matrix's weights, and less their absorbed levels' means."""
    sample = matrix.sample
    if matrix.absorption is None:
        return lambda: (
            block if sample.weights is None else block * sample.root_weights(rows) for rows, block in blocks()
        )
    codes, count = matrix.values[matrix.absorption.term.variables[0]], len(matrix.absorption.variances)
    about, sums, seen = np.empty(0), np.empty(0), np.zeros(count, bool)
    for rows, block in blocks():
        if not seen.any():
            about, sums = np.zeros((2, len(block), count))
        # About one of its own values, a level in which a column is constant has exactly nothing left.
        new = ~seen[codes[rows]]
        about[1:, codes[rows][new]], seen[codes[rows]] = block[1:, new], True
        sums += binned(block - about[:, codes[rows]], codes[rows], count, sample.weights, rows)
    about[1:] += sums[1:] / np.where(seen, sums[:1], 1.0)
    return lambda: ((block - about[:, codes[rows]]) * sample.root_weights(rows) for rows, block in blocks())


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
