"""The residuals that count as evidence, and the tests of their straightness and spread."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from analysis.dataset import Column, Floats, Ints
from analysis.engine.absorption import on_rows
from analysis.engine.fit import Fit, analysis
from analysis.grammar.expression import Expression, Name
from analysis.inference.anova import added_test
from analysis.inference.terms import added_last
from analysis.model.spec import Term
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.result import Result, per_fit
from problems import Problem

SPARE_NAME = "\0added"  # No file gives a column this name.


@dataclass(frozen=True)
class Test:
    statistic: float
    df: int
    p: float


@needs(Feature.NORMAL_ERRORS)
def require_residuals(fit: Result) -> None:
    if fit.model.why_untestable:
        raise Problem(fit.model.why_untestable, "So there are no residuals to check.")
    if fit.model.df_residual < 2:
        raise Problem("Checking residuals needs two more cases than coefficients.", "Drop a term.")


@per_fit
def judged_rows(fit: Result) -> Ints:
    """The fit is forced through a flagged case, or any of leverage 1, so its zero residual is no evidence."""
    return np.flatnonzero(fit.per_case.leverage < 1)


@per_fit
def weighted_residuals(fit: Result) -> Floats:
    """Each times the root of its weight, so that all should spread alike; NaN where not judged."""
    rows, residuals = judged_rows(fit), np.full(len(fit.dataset), np.nan)
    residuals[rows] = fit.per_case.residual[rows] * fit.sample.root_weights(rows)
    return residuals


@per_fit
def shown_residuals(fit: Result) -> Floats:
    """As plots show them: zero where the fit is forced, and an omitted case's prediction error."""
    shown, omitted = weighted_residuals(fit).copy(), fit.sample.omitted
    shown[fit.per_case.leverage == 1] = 0.0
    shown[omitted] = fit.prediction_errors(omitted).error * fit.sample.root_weights(omitted)
    return shown


@per_fit
def response_spread(fit: Result) -> float:
    """In the response's own units, which sums of squares are not where there are weights."""
    response = fit.sample.response[fit.core]
    return float(response.std()) or float(abs(response[0])) or 1.0


def predictions_vary(fit: Result) -> bool:
    fitted = fit.per_case.fitted[judged_rows(fit)]
    return bool(len(fitted) and np.ptp(fitted) > 1e-9 * response_spread(fit))


@analysis(Feature.SUMS_OF_SQUARES, compact=True)
def added_term_test(fit: Fit, *variables: Expression) -> Test | None:
    """The F-test for one more term, on the cases that have it. None where it adds nothing estimable."""
    term = Term(variables)
    try:
        wider = fit.refit(replace(fit.spec, terms=(*fit.spec.terms, term)))
    except Problem:
        return None
    added = added_last(wider, term)
    if added is None:
        return None
    if not wider.model.rss and wider.model.df_residual and added.ss:
        return Test(np.inf, added.df, 0.0)
    test = added_test(wider, term, added)
    return Test(test.f, test.df, test.p) if test else None


@analysis(Feature.SUMS_OF_SQUARES, compact=True)
def curvature_test(fit: Fit, values: Floats) -> Test | None:
    """The F-test for the square of a predictor, or of the predicted values (Tukey 1949)."""
    centre = values[judged_rows(fit)].mean() if fit.spec.intercept else 0.0
    square = Column(SPARE_NAME, "number", (values - centre) ** 2)
    dataset = replace(fit.dataset, columns=fit.dataset.columns | {SPARE_NAME: square})
    return added_term_test(replace(fit, dataset=dataset), Name(SPARE_NAME))


def _koenker(count: int, r_squared: float, df: int) -> Test:
    # Koenker (1981): this form of the Breusch-Pagan test does not assume Normal errors.
    return Test(count * r_squared, df, float(special.chdtrc(df, count * r_squared)))


def _squares(fit: Fit) -> Floats | None:
    """The squared residuals, in units of s²; None where they are all alike."""
    squares: Floats = weighted_residuals(fit) ** 2 * (fit.model.df_residual / fit.model.rss)
    return squares if np.ptp(squares[judged_rows(fit)]) > 1e-9 else None


@analysis(Feature.NORMAL_ERRORS, compact=True)
@per_fit
def breusch_pagan(fit: Fit) -> Test | None:
    """Whether the spread changes with the predicted value."""
    rows, squares = judged_rows(fit), _squares(fit)
    if squares is None or not predictions_vary(fit):
        return None
    return _koenker(len(rows), float(np.corrcoef(squares[rows], fit.per_case.fitted[rows])[0, 1] ** 2), 1)


@analysis(Feature.NORMAL_ERRORS, compact=True)
@per_fit
def breusch_pagan_on_predictors(fit: Fit) -> Test | None:
    """Whether the spread changes with any column of the model. It needs an intercept."""
    rows, squares = judged_rows(fit), _squares(fit)
    if squares is None or not fit.spec.intercept:
        return None
    matrix = replace(fit.matrix, sample=replace(fit.sample, response=squares, weights=None))
    matrix = on_rows(matrix, rows)
    solution, hidden = matrix.factor(rows).solve(), matrix.absorption.hidden if matrix.absorption else 0
    if solution.rank < 2:
        return None
    explained = float(solution.effects[1:] @ solution.effects[1:])
    return _koenker(len(rows), explained / (explained + solution.rss), solution.rank + hidden - 1)
