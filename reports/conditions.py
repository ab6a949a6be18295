"""The four conditions for regression: the diagnosis's verdict on each, beside its usual test."""

from dataclasses import dataclass
from typing import Literal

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
from analysis.findings.dependence import MIN_CORRELATION, time_of
from analysis.findings.diagnosis import diagnosis_of
from analysis.findings.finding import Condition
from analysis.findings.shape import MIN_SHARE
from analysis.grammar.expression import Expression, display_name
from analysis.lags import has_lagged_response
from analysis.model.spec import Term
from analysis.pipeline.fixed_effects import fixed_effects
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed, number
from analysis.wording.phrases import cases_text, p_phrase

Verdict = Literal["Doubtful", "Plausible", "Slight", "Borderline", "Unclear", "Allowed for", "Not tested"]
LEVEL = 0.05
PLAIN_LEVEL = 0.005  # A smaller p-value cannot be put down to the number of checks.
SEEN_BY_USUAL_TESTS = ("autocorrelation", "skew", "heavy tails")
MANY_CASES = 300  # With so many, a departure that the diagnosis passes over is a small one.
MIN_SPREAD_SHARE = 0.02  # Of the variation in the squared residuals.


@dataclass(frozen=True)
class Check:
    verdict: Verdict
    evidence: str
    advice: str


def _judged(
    fit: Result, condition: Condition, p: float | None, slight: bool, evidence: str, advice: str
) -> Check:
    """Doubtful just where there is a finding. Otherwise a small p-value is accounted for, never ticked."""
    diagnosis = diagnosis_of(fit)
    if doubts := diagnosis.doubts(condition):
        # The usual test looks for one kind of departure, and may well miss the one that was found.
        agrees = p is not None and p < LEVEL and doubts[0].kind in SEEN_BY_USUAL_TESTS
        grounds = evidence if agrees else doubts[0].evidence
        return Check("Doubtful", f"{doubts[0].headline} {grounds}", doubts[0].advice or advice)
    if p is None or p >= LEVEL:
        return Check("Not tested" if p is None else "Plausible", evidence, advice)
    if slight:
        return Check("Slight", evidence, "With this many cases it shows, but it is too small to matter.")
    if not diagnosis.searched:
        return Check("Unclear", evidence, "No remedies were tried for this model, so judge by the plot.")
    if causes := [own for own in diagnosis.findings if own.remedy and (own.condition or own.cases)]:
        return Check(
            "Unclear", evidence, f"Another finding may cause this, so settle it first. {causes[0].headline}"
        )
    if condition != "independent" and fit.spec.covariance.correlated:
        return Check(
            "Unclear", evidence, "This test takes the errors to be independent, so judge by the plot."
        )
    if p < PLAIN_LEVEL:
        return Check("Unclear", evidence, "No remedy that was tried is plainly better, so judge by the plot.")
    return Check(
        "Borderline", evidence, "No remedy is plainly better, and among many checks one may fail by chance."
    )


def _asked(p: float | None, slight: bool, evidence: str, advice: str) -> Check:
    """For a variable or an order that the user chose, which is no part of the diagnosis."""
    if p is None or p >= LEVEL:
        return Check("Not tested" if p is None else "Plausible", evidence, advice)
    return Check("Slight" if slight else "Doubtful", evidence, advice)


def _is_slight(fit: Result, test: Test | None) -> bool:
    return bool(test and test.statistic * test.df < MIN_SHARE * fit.model.df_residual)


def _f_text(test: Test) -> str:
    if test.statistic == float("inf"):
        return "makes the fit exact"
    return f"has F = {number(test.statistic, 3)}, {p_phrase(test.p)}"


def straightness(fit: Result, variable: Expression | None = None) -> Check:
    """Against the predicted values or a predictor. A variable that the model lacks is tested as a term."""
    advice = "If it bends, re-express a variable, or add a square or an interaction."
    name = "the predicted value" if variable is None else display_name(variable)
    if variable is not None and Term((variable,)) not in fit.encoding.spans:
        test = added_term_test(fit, variable)
        evidence = (
            f"Added to the model, {name} {_f_text(test)}." if test else f"{name} cannot be tested as a term."
        )
        advice = "If there is a trend, the model may be missing it."
        return _asked(test.p if test else None, _is_slight(fit, test), evidence, advice)
    if variable in fit.encoding.levels:
        evidence = "A category in the model fits each group’s mean."
        return _judged(fit, "straight", None, False, evidence, "Compare the groups’ spreads.")
    if variable is not None:
        test = curvature_test(fit, fit.sample.variables[variable].values)
    else:
        test = curvature_test(fit, fit.per_case.fitted) if predictions_vary(fit) else None
    evidence = f"The square of {name} {_f_text(test)}." if test else "There is no further bend to test."
    return _judged(fit, "straight", test.p if test else None, _is_slight(fit, test), evidence, advice)


def independence(fit: Result, by: Column | None = None) -> Check:
    """In the model's order, or in that of a column."""
    asked = by is not None
    by = by or (None if fit.spec.order else time_of(fit))
    covariance, series = fit.spec.covariance, residual_series(fit, by)
    advice = (
        "If it runs in waves and the order is time, add a trend, a season or a lag, or use Newey-West errors."
    )
    if fit.dataset.panel and by is None:
        advice = f"If a series' residuals go together, cluster the errors by {fit.dataset.panel}."
    if series is None:
        return _judged(fit, "independent", None, False, "Too few cases can be put in order.", advice)
    if not has_lagged_response(fit.spec):
        test = durbin_watson(fit, series)
        evidence = f"Durbin-Watson {fixed(test.statistic)}" + (f" by {by.name}" if by and not asked else "")
        p = test.p
        if not (by or fit.spec.order) and abs(test.statistic - 2) > 0.5:
            advice += " A sorted file makes waves too."
    elif fit.dataset.panel and fixed_effects(fit.spec, fit.encoding):
        evidence, p = "No test holds with both fixed effects and a lagged response", None
    else:
        lagged = breusch_godfrey(fit, series)
        evidence = f"Breusch-Godfrey {number(lagged.statistic if lagged else None, 3)}"
        p = lagged.p if lagged else None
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
        cautions = " ".join(covariance.cautions(fit))
        if p is None or p < LEVEL:
            return Check("Unclear" if cautions else "Allowed for", evidence, cautions or advice)
    slight = abs(series.correlation(1)) < MIN_CORRELATION and fit.model.n >= MANY_CASES
    if asked and by is not time_of(fit) and not diagnosis_of(fit).doubts("independent"):
        return _asked(p, slight, evidence, advice)
    return _judged(fit, "independent", p, slight, evidence, advice)


def equal_spread(fit: Result) -> Check:
    advice = "If it thickens, try the response’s log, weights or robust errors."
    level, columns = breusch_pagan(fit), breusch_pagan_on_predictors(fit)
    if level is None:
        evidence = "The predicted values, or the residuals’ sizes, are all alike."
        return _judged(fit, "spread", None, False, evidence, advice)
    evidence = f"Breusch-Pagan {number(level.statistic, 3)}, {p_phrase(level.p)}"
    if columns and columns.df > 1:
        evidence += (
            f"; on all predictors {number(columns.statistic, 3)} ({columns.df:,} df), {p_phrase(columns.p)}"
        )
    worst = min(filter(None, (level, columns)), key=lambda test: test.p)
    slight = worst.statistic - worst.df < MIN_SPREAD_SHARE * fit.model.n and fit.model.n >= MANY_CASES
    return _judged(fit, "spread", worst.p, slight, evidence + ".", advice)


def normality(fit: Result) -> Check:
    quantiles = normal_quantiles(fit)
    advice = "If it curves, re-express the response; if a few stray, look at them."
    outside = f"{cases_text(quantiles.outside)} outside" if quantiles.outside else "All inside"
    evidence = f"{outside} the envelope; skewness {fixed(quantiles.skewness)}."
    slight = fit.model.n >= MANY_CASES and not any(own.condition for own in diagnosis_of(fit).findings)
    return _judged(fit, "normal", LEVEL / 2 if quantiles.outside else 1.0, slight, evidence, advice)


def nothing_found(fit: Result) -> str:
    """It claims no more than was looked for."""
    if fit.model.why_untestable:
        return fit.model.why_untestable
    if diagnosis_of(fit).searched:
        return "Nothing stands out."
    return "Nothing stands out, but bends and spread were not searched."
