"""The four conditions for regression: what the evidence says of each, and what to try."""

from dataclasses import dataclass

from analysis.dataset import Column
from analysis.diagnostics.normality import normal_quantiles
from analysis.diagnostics.residuals import (
    Test,
    added_term_test,
    breusch_pagan,
    breusch_pagan_on_predictors,
    curvature_test,
    predictions_vary,
)
from analysis.diagnostics.serial import breusch_godfrey, durbin_watson, residual_series
from analysis.grammar.expression import Expression, display_name
from analysis.lags import has_lagged_response
from analysis.model.spec import Term
from analysis.pipeline.fixed_effects import fixed_effects
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed, number
from analysis.wording.phrases import cases_text, p_phrase

DOUBT_LEVEL = 0.05
MANY_CASES = 1_000
SLIGHT = " With this many cases even a slight departure is significant, so judge by the plot."


@dataclass(frozen=True)
class Check:
    doubtful: bool | None  # None where nothing could be tested.
    evidence: str
    advice: str


def _check(fit: Result, p: float | None, evidence: str, advice: str) -> Check:
    doubtful = None if p is None else p < DOUBT_LEVEL
    return Check(doubtful, evidence, advice + (SLIGHT if doubtful and fit.model.n > MANY_CASES else ""))


def _f_text(test: Test) -> str:
    return (
        "makes the fit exact"
        if test.statistic == float("inf")
        else f"has F = {number(test.statistic, 3)}, {p_phrase(test.p)}"
    )


def straightness(fit: Result, variable: Expression | None = None) -> Check:
    """Against the predicted values or a predictor. A variable that the model lacks is tested as a term."""
    advice = "If it bends, re-express a variable, or add a square or an interaction."
    name = "the predicted value" if variable is None else display_name(variable)
    if variable is not None and Term((variable,)) not in fit.encoding.spans:
        test = added_term_test(fit, variable)
        evidence = (
            f"Added to the model, {name} {_f_text(test)}." if test else f"{name} cannot be tested as a term."
        )
        return _check(
            fit, test.p if test else None, evidence, "If there is a trend, the model may be missing it."
        )
    if variable in fit.encoding.levels:
        return Check(None, "A category in the model fits each group’s mean.", "Compare the groups’ spreads.")
    if variable is not None:
        test = curvature_test(fit, fit.sample.variables[variable].values)
    else:
        test = curvature_test(fit, fit.per_case.fitted) if predictions_vary(fit) else None
    evidence = f"The square of {name} {_f_text(test)}." if test else "There is no further bend to test."
    return _check(fit, test.p if test else None, evidence, advice)


def independence(fit: Result, by: Column | None = None) -> Check:
    """In the model's order, or in that of a column."""
    covariance, series = fit.spec.covariance, residual_series(fit, by)
    advice = (
        "If it runs in waves and the order is time, add a trend, a season or a lag, or use Newey-West errors."
    )
    if fit.dataset.panel and by is None:
        advice = f"If a series' residuals go together, cluster the errors by {fit.dataset.panel}."
    if series is None:
        return Check(None, "Too few cases can be put in order.", advice)
    if not has_lagged_response(fit.spec):
        test = durbin_watson(fit, series)
        evidence, p = f"Durbin-Watson {fixed(test.statistic)}", test.p
        if not (by or fit.spec.order) and abs(test.statistic - 2) > 0.5:
            advice += " A sorted file makes waves too."
    elif fit.dataset.panel and fixed_effects(fit.spec, fit.encoding):
        evidence, p = "No test holds with both fixed effects and a lagged response", None
    else:
        lagged = breusch_godfrey(fit, series)
        evidence, p = (
            f"Breusch-Godfrey {number(lagged.statistic if lagged else None, 3)}",
            lagged.p if lagged else None,
        )
        advice = (
            "With a lagged response, correlated errors bias the coefficients: add a longer lag or a season."
        )
    evidence += ("" if p is None else f", {p_phrase(p)}") + f"; lag-1 r {fixed(series.correlation(1))}."
    if series.unplaced:
        evidence += f" No p-value: {cases_text(series.unplaced)} cannot be put in order."
    if series.tied:
        evidence += " Ties stand in case order."
    if covariance.correlated and not has_lagged_response(fit.spec):
        advice = f"The standard errors are {covariance.description(fit)}, so they do not assume independence."
        advice = " ".join(covariance.cautions(fit)) or advice
        return Check(None if p is None else p < DOUBT_LEVEL, evidence, advice)
    return _check(fit, p, evidence, advice)


def equal_spread(fit: Result) -> Check:
    advice = "If it thickens, try the response’s log, weights or robust errors."
    level, columns = breusch_pagan(fit), breusch_pagan_on_predictors(fit)
    if level is None:
        return Check(None, "The predicted values, or the residuals’ sizes, are all alike.", advice)
    evidence = f"Breusch-Pagan {number(level.statistic, 3)}, {p_phrase(level.p)}"
    if columns and columns.df > 1:
        evidence += (
            f"; on all predictors {number(columns.statistic, 3)} ({columns.df:,} df), {p_phrase(columns.p)}"
        )
    return _check(fit, level.p, evidence + ".", advice)


def normality(fit: Result) -> Check:
    quantiles = normal_quantiles(fit)
    advice = "If it curves, re-express the response; if a few stray, look at them."
    if quantiles.outside and fit.model.df_residual > 100:
        advice += " With so many cases, mainly prediction intervals suffer."
    outside = f"{cases_text(quantiles.outside)} outside" if quantiles.outside else "All inside"
    return Check(
        quantiles.outside > 0, f"{outside} the envelope; skewness {fixed(quantiles.skewness)}.", advice
    )
