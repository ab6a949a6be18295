"""Models side by side, refitted on the cases they share. A figure that would mislead is withheld."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import pairwise

import numpy as np
from scipy.linalg import blas

from analysis.building.circularity import circular_notes
from analysis.building.family_choice import event_of
from analysis.building.reexpression import reexpression_of
from analysis.comparing.alike import OTHER_VALUES, named_alike, same_outcomes, why_other_data
from analysis.comparing.nesting import spans, wald_between
from analysis.dataset import Floats, Ints
from analysis.engine.fit import inside
from analysis.inference.wald import why_no_test
from analysis.pipeline.features import Feature
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.records import SATURATED
from analysis.pipeline.result import Result
from analysis.wording.phrases import cases_text
from problems import Problem

OTHER_RESPONSES = "The responses differ, and are not re-expressions of one column."
OTHER_SCALES = "The responses are on different scales, so this figure cannot be compared."
OTHER_WEIGHTS = "The models weight the cases differently, so this figure cannot be compared."
NO_INTERCEPT = "With no intercept its share is measured about zero, so it cannot be compared with the others."
OTHER_OFFSETS = "The offsets differ, so the models start from different amounts to explain."
OTHER_FAMILIES = "The families differ, so this figure cannot be compared."
NOT_IN_FAMILY = "Its family has no such figure."
NO_LIKELIHOOD = "It has no likelihood: its dispersion is estimated, or its response is not a count."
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
    deviance: Figure
    adj_d_squared: Figure


@dataclass(frozen=True)
class NestedTest:
    grows: bool  # The second model of the pair is the larger.
    f: float | None
    df1: int
    df2: float  # Infinite for a χ², which is df1 × f.
    p: float | None
    r_squared_change: Figure  # Or in D². From the first of the pair to the second.
    errors: str = ""  # Of Wald's test, which stands for the partial F-test where either model's are robust.


@dataclass(frozen=True)
class Comparison:
    models: list[Compared]
    tests: list[NestedTest | str]  # For each neighbouring pair, its test or why it has none.
    notes: list[str]

    @property
    def n(self) -> int:
        return self.models[0].fit.model.n

    @property
    def figures(self) -> list[str]:
        """The fields of `Compared` that suit its families."""
        kinds = {model.fit.supports(Feature.DEVIANCE) for model in self.models}
        if kinds == {False}:
            return ["r_squared", "adj_r_squared", "sigma", "aic", "bic", "left_out_error"]
        shown = ["deviance", "adj_d_squared"]
        if False in kinds:  # Of a mixture, only those that some models can be compared by.
            every = ["adj_r_squared", "sigma", *shown]
            shown = [
                key for key in every if not all(isinstance(getattr(own, key), str) for own in self.models)
            ]
        return [*shown, "aic", "bic"]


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
    if len({fit.spec.response for fit in fits}) == 1 or len(set(map(_explained, fits))) == 1:
        return ""
    columns = {way.column if way else None for way in map(reexpression_of, fits)}
    return columns.pop() if len(columns) == 1 else None


def _explained(fit: Result) -> object:
    """Its response, whichever of two values is the event."""
    event = event_of(fit.spec, fit.dataset) if fit.sample.yes_or_no else None
    return (event.subject, "either value") if event else fit.spec.response


def back_to_scale(fit: Result, scale: str) -> Callable[[Floats], Floats]:
    way = reexpression_of(fit) if scale else None
    return way.inverse if way else lambda values: values


def compare_models(own_fits: Sequence[Result]) -> Comparison:
    """The fits are of one dataset, each on its own cases."""
    fits = on_shared_cases(own_fits)
    scale = common_scale(fits)
    # What two models must share for their shares of variation to be compared, and for their likelihoods.
    kinds = [(fit.family.link, _explained(fit), fit.spec.weights, fit.spec.offsets) for fit in fits]
    likelihoods = [
        kind[:3] if fit.supports(Feature.DEVIANCE) else None for fit, kind in zip(fits, kinds, strict=True)
    ]
    errors, predicted = _left_out_errors(fits, scale, weighted=len({kind[1:3] for kind in kinds}) == 1)
    unequal = "" if scale is None or same_outcomes(fits) else OTHER_VALUES
    why = _why_unlike(fits, scale)
    models = []
    for place, (fit, own) in enumerate(zip(fits, own_fits, strict=True)):
        unlike, apart = (("" if _usual(place, keys) else why) for keys in (kinds, likelihoods))
        uncentred = not fit.spec.intercept and any(other.spec.intercept for other in fits)
        no_share, model = unlike or (NO_INTERCEPT if uncentred else ""), fit.model
        figures = dict.fromkeys(
            ["r_squared", "adj_r_squared", "sigma", "deviance", "adj_d_squared"], NOT_IN_FAMILY
        )
        whys = {"r_squared": no_share, "adj_r_squared": no_share, "sigma": unlike}
        if fit.supports(Feature.DEVIANCE):
            whys = {"deviance": unequal or apart, "adj_d_squared": no_share}
        known = {key: reason or _known(fit, getattr(model, key)) for key, reason in whys.items()}
        aic, bic = (unequal or apart or _criterion(fit, value, scale) for value in (model.aic, model.bic))
        error = unequal or errors[place]
        models.append(Compared(fit, own.model.n, aic=aic, bic=bic, left_out_error=error, **figures | known))
    tests = [nested_test(*pair) for pair in pairwise(fits)]
    return Comparison(models, tests, _notes(models, scale, predicted))


def _usual(place: int, keys: Sequence[object]) -> bool:
    """A figure is shown for the largest group of models that it can be compared within."""
    usual = max(keys, key=keys.count)
    return len(keys) == 1 or (keys[place] == usual and keys.count(usual) > 1)


def _why_unlike(fits: list[Result], scale: str | None) -> str:
    if scale is None:
        return OTHER_RESPONSES
    if len({fit.family.link for fit in fits}) > 1:
        return OTHER_FAMILIES
    if scale:
        return OTHER_SCALES
    return OTHER_WEIGHTS if len({fit.spec.weights for fit in fits}) > 1 else OTHER_OFFSETS


def _known(fit: Result, value: float | None) -> Figure:
    return (fit.model.why_untestable or SATURATED) if value is None else value


def _criterion(fit: Result, value: float | None, scale: str | None) -> Figure:
    if scale is None:
        return OTHER_RESPONSES
    if fit.supports(Feature.DEVIANCE):
        return NO_LIKELIHOOD if value is None else value
    way = reexpression_of(fit) if scale else None
    if value is None or way is None:
        return _known(fit, value)
    return NO_JACOBIAN if way.log_jacobian is None else value - 2 * way.log_jacobian


def _left_out_errors(fits: list[Result], scale: str | None, weighted: bool) -> tuple[list[Figure], int]:
    """Over the cases that every model can predict without them, and how many those are."""
    if scale is None:
        return [OTHER_RESPONSES] * len(fits), 0
    if any(fit.supports(Feature.DEVIANCE) for fit in fits):
        return [NOT_IN_FAMILY] * len(fits), 0
    sample = fits[0].sample
    rows = sample.rows
    actual = (fits[0].dataset.columns[scale].values if scale else sample.response)[rows]
    errors = np.empty((len(fits), len(rows)))
    for fit, own in zip(fits, errors, strict=True):
        own[:] = errors_when_left_out(fit, rows)
        if scale:
            own[:] = actual - back_to_scale(fit, scale)(fit.sample.response[rows] - own)
    if weighted:
        errors *= sample.root_weights(rows)
    errors = errors[:, ~np.isnan(errors).any(axis=0)]
    count = errors.shape[1]
    return [root_mean_square(own) if count else NONE_LEFT_OUT for own in errors], count


def errors_when_left_out(fit: Result, rows: Ints) -> Floats:
    """By least squares, each row's error when the others predict it. NaN at leverage 1."""
    slack = 1 - fit.per_case.leverage[rows]
    return fit.per_case.residual[rows] / np.where(slack > 0, slack, np.nan)


def root_mean_square(errors: Floats) -> float:
    """BLAS scales as it sums, so an error carried back from logs cannot overflow."""
    return float(blas.dnrm2(errors)) / math.sqrt(len(errors))


def nested_test(first: Result, second: Result) -> NestedTest | str:
    """The partial F-test or the likelihood-ratio test of two fits to the same cases, or why there is none."""
    if first.spec.response != second.spec.response:
        return "The responses differ, so there is no test."
    if first.spec.family != second.spec.family:
        return "The families differ, so there is no test."
    if first.spec.weights != second.spec.weights:
        return "The weights differ, so there is no test."
    if why := why_other_data(first, second):
        return why
    smaller, larger = sorted((first, second), key=lambda fit: fit.model.rank)
    if not spans(larger, smaller):
        return "Neither model is a special case of the other, so there is no test."
    df1, df2 = larger.model.rank - smaller.model.rank, inside(larger, compact=True).dispersion_df
    if not df1:
        return "On the shared cases these are the same model."
    gain = smaller.model.misfit - larger.model.misfit
    if gain < 1e-13 * smaller.model.misfit:
        gain = 0.0
    change: Figure = gain / (larger.model.null_misfit or math.inf) * (1 if larger is second else -1)
    if first.spec.intercept != second.spec.intercept:
        change = NO_INTERCEPT
    elif set(first.spec.offsets) != set(second.spec.offsets):
        change = OTHER_OFFSETS
    found = inside(larger, compact=True).fall_test(gain, df1)
    test = NestedTest(
        larger is second, found.f if found else None, df1, df2, found.p if found else None, change
    )
    return under_robust_errors(test, larger, smaller)


def under_robust_errors(test: NestedTest, larger: Result, smaller: Result) -> NestedTest | str:
    """Wald's test instead, with the larger model's errors or else the smaller's, where those are robust."""
    if test.p is None or not (larger.spec.covariance.robust or smaller.spec.covariance.robust):
        return test
    judge = inside(larger, compact=True)
    if not larger.spec.covariance.robust:
        judge = judge.refit(
            replace(larger.spec, covariance=smaller.spec.covariance, order=smaller.spec.order)
        )
    if (wald := wald_between(judge, smaller)) is None:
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
    deviances = any(fit.supports(Feature.DEVIANCE) for fit in fits)
    if scale is not None and deviances and _why_unlike(fits, scale) != OTHER_OFFSETS:
        notes.append(
            "Deviance, AIC and BIC compare only models of one family, response and weighting. "
            "Cross-validation or a hold-out can compare them all."
        )
    elif scale:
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
            "large residual flatters every figure of fit, and the test."
        )
    if 0 < predicted < n:
        notes.append(
            f"The leave-one-out error is over the {cases_text(predicted)} that every model can predict "
            "when they are left out. A case of leverage 1, such as a flagged one, is not among them"
            + (f"; nor is one whose prediction leads back to no value of {scale}." if scale else ".")
        )
    if any(fit.spec.covariance.correlated for fit in fits):
        figures = "AIC and BIC" if deviances else "AIC, BIC and the leave-one-out error"
        notes.append(f"{figures} take the cases to be independent, so they favour size.")
    return notes
