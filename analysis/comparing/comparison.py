"""Models side by side, refitted on the cases they share. A figure that would mislead is withheld."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import numpy as np
from scipy.linalg import blas

from analysis.building.circularity import circular_notes
from analysis.building.reexpression import reexpression_of
from analysis.comparing.alike import OTHER_VALUES, named_alike, same_outcomes, why_other_data
from analysis.comparing.nesting import spans, wald_between
from analysis.dataset import Floats
from analysis.engine.fit import inside
from analysis.engine.summary import f_test
from analysis.inference.wald import why_no_test
from analysis.pipeline.features import Feature
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from analysis.wording.phrases import cases_text
from problems import Problem

OTHER_RESPONSES = "The responses differ, and are not re-expressions of one column."
OTHER_SCALES = "The responses are on different scales, so this figure cannot be compared."
OTHER_WEIGHTS = "The models weight the cases differently, so this figure cannot be compared."
NO_INTERCEPT = "With no intercept R² is measured about zero, so it cannot be compared with the others."
NO_JACOBIAN = "The re-expression is infinitely steep or flat at some case, so it has no such figure."
NONE_LEFT_OUT = "No case can be predicted by every model when it is left out."

# A number, or the reason why there is none.
Figure = float | str


@dataclass(frozen=True)
class Compared:
    fit: Result  # On the shared cases.
    own_n: int  # On its own.
    r_squared: Figure
    adj_r_squared: Figure
    sigma: Figure
    aic: Figure
    bic: Figure
    left_out_error: Figure  # The root mean square.


@dataclass(frozen=True)
class NestedTest:
    grows: bool  # The second model of the pair is the larger.
    f: float | None
    df1: int
    df2: float
    p: float | None
    r_squared_change: Figure  # From the first of the pair to the second.
    errors: str = ""  # Of Wald's test, which stands for the partial F-test where either model's are robust.


@dataclass(frozen=True)
class Comparison:
    models: list[Compared]
    tests: list[NestedTest | str]  # For each neighbouring pair, its test or why it has none.
    notes: list[str]

    @property
    def n(self) -> int:
        return self.models[0].fit.model.n


def on_shared_cases(fits: Sequence[Result]) -> list[Result]:
    fits = named_alike(fits)
    shared = reduce(np.logical_and, (fit.sample.used for fit in fits))
    count = np.count_nonzero(shared)
    if count < 2:
        raise Problem(
            f"These models have {'only one case' if count else 'no cases'} in common.",
            "Compare models whose filters and missing values leave them more.",
        )
    return [fit if fit.model.n == count else fit_model(fit.dataset, fit.spec, shared) for fit in fits]


def common_scale(fits: Sequence[Result]) -> str | None:
    """The column that different responses re-express; "" if they are one response; None if unrelated."""
    if len({fit.spec.response for fit in fits}) == 1:
        return ""
    columns = {way.column if way else None for way in map(reexpression_of, fits)}
    return columns.pop() if len(columns) == 1 else None


def back_to_scale(fit: Result, scale: str) -> Callable[[Floats], Floats]:
    way = reexpression_of(fit) if scale else None
    return way.inverse if way else lambda values: values


def compare_models(own_fits: Sequence[Result]) -> Comparison:
    """The fits are of one dataset, each on its own cases."""
    for fit in own_fits:
        fit.spec.family.require(Feature.SUMS_OF_SQUARES)
    fits = on_shared_cases(own_fits)
    scale, kinds = common_scale(fits), [(fit.spec.response, fit.spec.weights) for fit in fits]
    errors, predicted = _left_out_errors(fits, scale, weighted=len(set(kinds)) == 1)
    unequal = "" if scale is None or same_outcomes(fits) else OTHER_VALUES
    # R² and s are shown for the largest group of models that they can be compared within.
    usual = max(kinds, key=kinds.count)
    why = OTHER_RESPONSES if scale is None else OTHER_SCALES if scale else OTHER_WEIGHTS
    models = []
    for fit, own, error, kind in zip(fits, own_fits, errors, kinds, strict=True):
        unlike = "" if (kind == usual and kinds.count(usual) > 1) or len(fits) == 1 else why
        model = fit.model
        uncentred = not fit.spec.intercept and any(other.spec.intercept for other in fits)
        no_share = unlike or (NO_INTERCEPT if uncentred else "")
        shares = [no_share or _known(fit, r) for r in (model.r_squared, model.adj_r_squared)]
        error = unequal or error
        aic, bic = (unequal or _criterion(fit, value, scale) for value in (model.aic, model.bic))
        models.append(
            Compared(
                fit, own.model.n, shares[0], shares[1], unlike or _known(fit, model.sigma), aic, bic, error
            )
        )
    tests = [nested_test(*pair) for pair in pairwise(fits)]
    return Comparison(models, tests, _notes(models, scale, predicted))


def _known(fit: Result, value: float | None) -> Figure:
    return fit.model.why_untestable if value is None else value


def _criterion(fit: Result, value: float | None, scale: str | None) -> Figure:
    if scale is None:
        return OTHER_RESPONSES
    way = reexpression_of(fit) if scale else None
    if value is None or way is None:
        return _known(fit, value)
    return NO_JACOBIAN if way.log_jacobian is None else value - 2 * way.log_jacobian


def _left_out_errors(fits: list[Result], scale: str | None, weighted: bool) -> tuple[list[Figure], int]:
    """Over the cases that every model can predict without them, and how many those are."""
    if scale is None:
        return [OTHER_RESPONSES] * len(fits), 0
    sample = fits[0].sample
    rows = sample.rows
    actual = (fits[0].dataset.columns[scale].values if scale else sample.response)[rows]
    errors = np.empty((len(fits), len(rows)))
    for fit, own in zip(fits, errors, strict=True):
        table = fit.per_case
        slack = 1 - table.leverage[rows]
        own[:] = table.residual[rows] / np.where(slack > 0, slack, np.nan)
        if scale:
            own[:] = actual - back_to_scale(fit, scale)(fit.sample.response[rows] - own)
    if weighted:
        errors *= sample.root_weights(rows)
    errors = errors[:, ~np.isnan(errors).any(axis=0)]
    count = errors.shape[1]
    return [root_mean_square(own) if count else NONE_LEFT_OUT for own in errors], count


def root_mean_square(errors: Floats) -> float:
    """BLAS scales as it sums, so an error carried back from logs cannot overflow."""
    return float(blas.dnrm2(errors)) / math.sqrt(len(errors))


def nested_test(first: Result, second: Result) -> NestedTest | str:
    """The partial F-test of two fits to the same cases, or why there is none."""
    if first.spec.response != second.spec.response:
        return "The responses differ, so there is no F-test."
    if first.spec.weights != second.spec.weights:
        return "The weights differ, so there is no F-test."
    if why := why_other_data(first, second):
        return why
    smaller, larger = sorted((first, second), key=lambda fit: fit.model.rank)
    if not spans(inside(larger), inside(smaller)):
        return "Neither model is a special case of the other, so there is no F-test."
    df1, df2 = larger.model.rank - smaller.model.rank, larger.model.df_residual
    if not df1:
        return "On the shared cases these are the same model."
    gain = smaller.model.rss - larger.model.rss
    if gain < 1e-13 * smaller.model.rss:
        gain = 0.0
    change = gain / larger.model.tss * (1 if larger is second else -1)
    alike = first.spec.intercept == second.spec.intercept
    f, p = f_test(gain, df1, larger.model.rss, df2)
    test = NestedTest(larger is second, f, df1, df2, p, change if alike else NO_INTERCEPT)
    return under_robust_errors(test, larger, smaller)


def under_robust_errors(test: NestedTest, larger: Result, smaller: Result) -> NestedTest | str:
    """Wald's test instead, with the larger model's errors or else the smaller's, where those are robust."""
    if test.p is None or not (larger.spec.covariance.robust or smaller.spec.covariance.robust):
        return test
    judge = inside(larger)
    if not larger.spec.covariance.robust:
        judge = judge.refit(
            replace(larger.spec, covariance=smaller.spec.covariance, order=smaller.spec.order)
        )
    if (wald := wald_between(judge, inside(smaller))) is None:
        return why_no_test(judge)
    return replace(test, f=wald.f, df2=judge.df, p=wald.p, errors=judge.spec.covariance.description(judge))


def _notes(models: list[Compared], scale: str | None, predicted: int) -> list[str]:
    fits, n = [model.fit for model in models], models[0].fit.model.n
    if all(model.own_n == n for model in models):
        notes = [f"All the models use the same {cases_text(n)}."]
    else:
        own = ", ".join(f"{model.own_n:,}" for model in models)
        notes = [f"Refitted on the {cases_text(n)} that the models share; on their own they use {own}."]
    notes += dict.fromkeys(note for fit in fits for note in circular_notes(fit.spec))
    if len({(fit.spec.omitted, fit.spec.filter) for fit in fits}) > 1:
        notes.append("A case that any of the models omits or filters out is left out of them all.")
    if scale:
        notes.append(
            f"AIC, BIC and the leave-one-out error are on the scale of {scale}. "
            "R² and s are not comparable across scales."
        )
    elif scale is None:
        notes.append(f"{OTHER_RESPONSES} No figure of fit is comparable across them.")
    elif len({fit.spec.weights for fit in fits}) > 1:
        notes.append("The weights differ: compare AIC, BIC, or the leave-one-out error, which is unweighted.")
    if len({frozenset(fit.indicated.tolist()) for fit in fits}) > 1:
        notes.append(
            "The models flag different cases. Each flag counts as a coefficient, but a case flagged for its "
            "large residual flatters R², AIC, BIC and F."
        )
    if 0 < predicted < n:
        notes.append(
            f"The leave-one-out error is over the {cases_text(predicted)} that every model can predict "
            "when they are left out. A case of leverage 1, such as a flagged one, is not among them"
            + (f"; nor is one whose prediction leads back to no value of {scale}." if scale else ".")
        )
    if any(fit.spec.covariance.correlated for fit in fits):
        notes.append(
            "AIC, BIC and the leave-one-out error take the cases to be independent, so they favour size."
        )
    return notes
