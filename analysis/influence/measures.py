"""What each case does to one coefficient: its partial regression residuals and its DFBETAS."""

import numpy as np

from analysis.dataset import Floats, Ints
from analysis.engine.coefficients import coefficient_directions
from analysis.engine.fit import Fit, of_column
from analysis.pipeline.features import Feature
from problems import Problem


def direction_of(fit: Fit, column: int) -> Floats:
    """The direction of a design column's coefficient among the effects."""
    if column in fit.solution.aliases or column in fit.infinite:
        row = fit.per_coefficient[column]
        raise Problem(f"{row.name} has no coefficient.", row.why_undefined)
    direction: Floats = coefficient_directions(fit)[np.searchsorted(fit.solution.kept, column)]
    return direction


@of_column
def partial_residuals(fit: Fit, column: int, rows: Ints) -> tuple[Floats, Floats]:
    """What the other columns leave of a design column and of the response (Mosteller and Tukey 1977).

    There is an entry for each row of the dataset, NaN but for `rows`, which ascend. A flagged case is
    at the origin; an omitted one is where the fit without it would put it.
    """
    solution, direction = fit.solution, direction_of(fit, column)
    combinations = np.zeros((2, len(fit.matrix.centre)))
    combinations[0, solution.kept] = solution.inverse @ direction / (direction @ direction)
    combinations[1, solution.kept], combinations[1, -1] = -solution.slopes, 1.0
    left = np.full((2, len(fit.dataset)), np.nan)
    for some, block in fit.matrix.blocks(rows, weighted=False):
        left[:, some] = np.where(solution.estimable(block), combinations @ block, np.nan)
    x, error = left
    if not fit.model.misfit:
        error[fit.sample.used] *= 0.0
    left[:, fit.indicated] *= 0.0
    return x, error + (fit.per_coefficient[column].estimate or 0.0) * x


@of_column
def added_variable(fit: Fit, column: int, rows: Ints) -> tuple[Floats, Floats]:
    """Partial residuals to plot. A generalized linear model's carry their working weights (Wang 1985)."""
    x, y = partial_residuals(fit, column, rows)
    if fit.supports(Feature.DEVIANCE):
        weights = fit.matrix.sample.root_weights(slice(None))
        return x * weights, y * weights
    return x, y


@of_column
def dfbetas(fit: Fit, column: int, rows: Ints) -> Floats:
    """How many standard errors each case moves a coefficient (Belsley, Kuh and Welsch 1980).

    In a generalized linear model it is what one Newton step without the case would give.
    There is an entry for each row of the dataset, NaN but for `rows`, which ascend.
    """
    table, values = fit.per_case, partial_residuals(fit, column, rows)[0]
    share = values[rows] * fit.matrix.sample.root_weights(rows) * np.linalg.norm(direction_of(fit, column))
    slack = 1 - table.leverage[rows]
    values[rows] = share * table.deletion_residual[rows] / np.sqrt(np.where(slack > 0, slack, np.nan))
    return values
