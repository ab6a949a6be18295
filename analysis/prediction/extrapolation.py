"""Whether a new case lies outside the cases that a fit rests on, in one value or in their combination."""

import numpy as np
from scipy import linalg

from analysis.dataset import Column, Floats, Mask
from analysis.engine.fit import Fit
from analysis.engine.r_factor import lengths
from analysis.grammar.expression import Expression
from analysis.grammar.variables import evaluate
from analysis.pipeline.result import per_fit
from analysis.prediction.inputs import varied_variables

HIDDEN = "Each value is in range, but no case in the fit has so unusual a combination."


@per_fit
def column_ranges(fit: Fit) -> dict[str, tuple[float, float]]:
    """Of each number or date that the predictors are made from."""
    ranges = {}
    for name, variable in varied_variables(fit).items():
        column = evaluate(variable, fit.dataset)
        if column.dictionary is None:
            values = column.values if len(fit.core) == len(fit.dataset) else column.values[fit.core]
            ranges[name] = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return ranges


def range_text(column: Column, low: float, high: float) -> str:
    if column.kind == "date":
        return f"{column.write_date(low)} to {column.write_date(high)}"
    # Enough digits for the two ends to differ in the fifth.
    digits = 5 + int(np.log10(max(abs(low), abs(high), high - low) / (high - low))) if high > low else 6
    return " to ".join(f"{float(f'{end:.{digits}g}'):.15g}".replace("-", "−") for end in (low, high))


def beyond_the_cases(fit: Fit, directions: Floats, hidden: Floats | float) -> Mask:
    """Whether a new case's leverage would pass that of every case (Cook 1979, JASA 74).

    The cases of a rare level have so much leverage that they would hide everything else, so the same is
    also asked of the leverage that is left after allowing for the groups.
    """
    most, groups, most_within = _reach(fit)
    leverage = lengths(directions.T) ** 2
    within, rounding = leverage - lengths(directions.T @ groups) ** 2, 1e-9 * leverage
    beyond: Mask = (leverage + hidden > most + rounding) | (within > most_within + rounding)
    return beyond


@per_fit
def _reach(fit: Fit) -> tuple[float, Floats, float]:
    """The greatest unweighted leverage, a basis for the groups' effects, and the greatest within groups."""
    solution, leverage, working = fit.solution, fit.per_case.leverage, fit.matrix.sample
    judged = np.setdiff1d(fit.core, fit.separated, assume_unique=True) if len(fit.separated) else fit.core
    most = float((leverage[judged] / working.root_weights(judged) ** 2).max(initial=0))
    grouping = {variable for variable in fit.spec.predictors if _makes_groups(fit, variable)}
    terms = [fit.encoding.columns[column].term for column in solution.kept]
    columns = solution.r[:-1, :-1].T[np.array([not term or term.members <= grouping for term in terms], bool)]
    # A case of leverage 1 is a group of its own.
    forced = solution.directions(fit.matrix.block(fit.core[leverage[fit.core] == 1])).T
    spanning = np.vstack([columns, forced])
    if len(spanning) <= fit.spec.intercept:
        return most, np.empty((solution.rank, 0)), most
    # LAPACK's SVD may not converge on a thousand nearly equal singular values. QR always ends.
    basis, r, _ = linalg.qr((spanning / lengths(spanning)[:, None]).T, mode="economic", pivoting=True)
    groups = basis[:, np.abs(r.diagonal()) > 1e-7].astype(np.float64)
    onto_groups, within = (solution.inverse @ groups).T, 0.0
    for rows, block in fit.matrix.blocks(judged, weighted=False):
        between = lengths((onto_groups @ block[solution.kept]).T) ** 2 + fit.hidden_variances(rows)
        within = max(within, float((leverage[rows] / working.root_weights(rows) ** 2 - between).max()))
    return most, groups, within


def _makes_groups(fit: Fit, variable: Expression) -> bool:
    values = fit.sample.variables[variable].values
    indicator = all(np.isin(values[rows], (0, 1)).all() for rows in (fit.core[:100], fit.core))
    return indicator or variable in fit.encoding.levels
