"""Scoring models on cases that they were not fitted to."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analysis.building.family_choice import event_of
from analysis.building.reexpression import Reexpression, reexpression, reexpression_of
from analysis.comparing.alike import held_out, named_alike
from analysis.comparing.comparison import OTHER_RESPONSES, back_to_scale, common_scale, root_mean_square
from analysis.dataset import Dataset, Floats, Ints
from analysis.diagnostics.classification import roc_curve
from analysis.grammar.expression import Expression, Name, columns_in
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import can_evaluate, evaluate
from analysis.lags import has_lagged_response, undifferenced
from analysis.pipeline.glm_families import Binomial, GeneralizedLinear
from analysis.pipeline.outcome import outcome_of
from analysis.pipeline.result import Result
from problems import Problem


@dataclass(frozen=True)
class Score:
    """Errors are unweighted, and over the shared cases. They are None for a model that predicts none."""

    predicted: int  # The cases that this model can predict.
    # Over every case with a response, taking the mean of the training cases where the model has no
    # prediction. It does not depend on which other models are scored, so it suits a ranking.
    overall_rmse: float
    why: str = ""  # The commonest reason why it cannot predict a case.
    rmse: float | None = None
    mae: float | None = None
    relative_rmse: float | None = None  # Over the mean response, if no response is negative.
    mape: float | None = None  # If every response is positive.
    r_squared: float | None = None  # Against the mean of the training cases that the models use.
    deviance: float | None = None  # The mean, for counts and probabilities.
    auc: float | None = None


@dataclass(frozen=True)
class Scores:
    response: str  # The scale of the errors.
    cases: int  # Held out, and with a response.
    shared: int  # Of those, the ones that are predicted by every model that predicts any.
    scores: list[Score]
    one_step: bool = False  # Some model is given the true earlier values of the response.
    kind: Literal["amounts", "counts", "probabilities"] = "amounts"


@dataclass(frozen=True, eq=False)
class Trial:
    """Some models' predictions of held-out cases, all on one scale."""

    actual: Floats
    predicted: Floats  # Models × cases; NaN where there is none.
    whys: list[Counter[str]]
    # For each case, the mean response of the training cases: of all, and of those that every model uses.
    mean: Floats
    used_mean: Floats


def scoring_scale(fits: Sequence[Result]) -> str:
    """The column that the responses are, re-express or difference; "" for one that is no such thing."""
    if any(map(_way_from_difference, fits)):
        found = (_way_from_difference(fit) or reexpression_of(fit) for fit in fits)
        if len(columns := {way and way.column for way in found}) == 1:
            return str(columns.pop())
    scale = common_scale(fits)
    if scale is None:
        raise Problem(OTHER_RESPONSES, "Score models of one response together.")
    ways = [reexpression_of(fit) for fit in fits]
    return scale or (ways[0].column if ways[0] and all(way and way.links for way in ways) else "")


def _way_from_difference(fit: Result) -> Reexpression | None:
    """For a response such as diff(log(y)): from log(y) back to y."""
    assert fit.spec.response
    level = undifferenced(fit.spec.response)
    return None if level == fit.spec.response else reexpression(level, fit.dataset, fit.sample.rows)


def _before_the_change(fit: Result, held: Dataset) -> Floats:
    """What the earlier values contribute to the level of a differenced response."""
    assert fit.spec.response
    level, change = (
        numbers_of(evaluate(own, held, fit.dataset))
        for own in (undifferenced(fit.spec.response), fit.spec.response)
    )
    earlier: Floats = level - change
    return earlier


def score_models(fits: Sequence[Result], whole: Dataset, rows: Ints, scale: str | None = None) -> Scores:
    """Scores fits of one dataset on some rows (ascending) of the whole from which it was taken.

    Errors are in the response's own units, whatever re-expression a model has.
    `scale` names their column outright; a model of any other response then predicts no case.
    """
    fits = named_alike(fits)
    scale = scale or scoring_scale(fits)
    return scores_of(fits, scale, [trial_of(fits, whole, rows, scale)])


def trial_of(fits: Sequence[Result], whole: Dataset, rows: Ints, scale: str) -> Trial:
    target, training = _target(fits[0], scale), fits[0].dataset
    held = {fit: held_out(fit, whole, rows) for fit in fits}
    actual, seen = _actual(target, held, whole, rows), numbers_of(evaluate(target, training))
    predicted, whys = np.full((len(fits), len(rows)), np.nan), [Counter[str]() for _ in fits]
    for fit, own, why in zip(fits, predicted, whys, strict=True):
        if (way := _way_from_difference(fit)) and way.column == scale:
            own[:] = way.inverse(_before_the_change(fit, held[fit]) + _predict(fit, held[fit], why))
        elif back := _way_back(fit, target, scale):
            own[:] = back(_predict(fit, held[fit], why))
    # Beside the mean of all the cases, a filter alone would seem to explain something.
    used = np.logical_and.reduce([fit.sample.used for fit in fits]) & ~np.isnan(seen)
    means = (np.full(len(rows), np.nanmean(own)) for own in (seen, seen[used] if used.any() else seen))
    return Trial(actual, predicted, whys, *means)


def _target(fit: Result, scale: str) -> Expression:
    return outcome_of(Name(scale), fit.dataset) if scale else fit.sample.outcome


def _way_back(fit: Result, target: Expression, scale: str) -> Callable[[Floats], Floats] | None:
    """From a model's predictions to the target's. Its event may be the target's other value."""
    event = event_of(fit.spec, fit.dataset) if fit.sample.yes_or_no else None
    if event and columns_in(event.subject) == columns_in(target) and target != fit.sample.outcome:
        values, response = (
            numbers_of(evaluate(target, fit.dataset))[fit.sample.rows],
            fit.sample.used_response,
        )
        no, yes = values[response.argmin()], values[response.argmax()]
        return (lambda chance: no + chance * (yes - no)) if no != yes else None
    if not scale or ((way := reexpression_of(fit)) and way.column == scale):
        return back_to_scale(fit, scale)
    return None


def _actual(target: Expression, held: dict[Result, Dataset], whole: Dataset, rows: Ints) -> Floats:
    """Where the models have prepared the response in different ways, the file's own values judge them."""
    versions: list[Floats] = [
        numbers_of(evaluate(target, cases, fit.dataset))
        for fit, cases in held.items()
        if can_evaluate(target, cases, fit.dataset)
    ]
    if versions and all(np.array_equal(versions[0], other, equal_nan=True) for other in versions):
        return versions[0]
    try:
        values: Floats = numbers_of(evaluate(target, whole.as_read))[rows]
    except Problem:
        raise Problem("The models prepare the response differently.", "Score them apart.") from None
    return values


def _predict(fit: Result, held: Dataset, why: Counter[str]) -> Floats:
    """NaN for a case with a missing value or a new level, or one that the model leaves out."""
    predictions = fit.predict(held, numbered=True)
    predicted = predictions.fit
    why.update(predictions.why[np.isnan(predicted)].tolist())
    if fit.spec.filter:
        predicted[evaluate(fit.spec.filter, held, fit.dataset).values != 1] = np.nan
    predicted[held.rows_of(fit.spec.omitted)] = np.nan
    return predicted


def scores_of(fits: Sequence[Result], scale: str, trials: Sequence[Trial]) -> Scores:
    """Over all the trials' cases together."""
    name = scale or fits[0].scale
    known = ~np.isnan(np.concatenate([trial.actual for trial in trials]))
    if not known.any():
        raise Problem(f"No held-out case has a value of {name}.", "There is nothing to score.")
    actual, predicted, mean, used_mean = (
        np.concatenate([getattr(trial, part) for trial in trials], axis=-1)[..., known]
        for part in ("actual", "predicted", "mean", "used_mean")
    )
    unknown = np.isnan(predicted)
    able = ~unknown.all(axis=1)
    shared = ~unknown[able].any(axis=0) & able.any()
    yes_or_no = all(fit.sample.yes_or_no for fit in fits) and bool(np.isin(actual, (0, 1)).all())
    families = (fit.family for fit in fits if isinstance(fit.family, GeneralizedLinear))
    family = Binomial() if yes_or_no else next(families, None)
    scores = []
    for place, own in enumerate(predicted):
        whys = sum((trial.whys[place] for trial in trials), Counter[str]())
        overall = root_mean_square(actual - np.where(unknown[place], mean, own))
        score = Score(int((~unknown[place]).sum()), overall, max(whys, key=whys.__getitem__, default=""))
        if able[place] and shared.any():
            score = _with_errors(score, actual[shared], own[shared], used_mean[shared])
            score = _with_deviance(score, family, actual[shared], own[shared]) if family else score
        scores.append(score)
    one_step = any(has_lagged_response(fit.spec) or (scale and _way_from_difference(fit)) for fit in fits)
    found = Scores(name, len(actual), int(shared.sum()), scores, one_step)
    return replace(found, kind="probabilities" if yes_or_no else "counts") if family else found


def _with_deviance(score: Score, family: GeneralizedLinear, actual: Floats, predicted: Floats) -> Score:
    roc = roc_curve(actual, predicted) if family.bounded else None
    both = np.append(actual, predicted)
    possible = both.min() >= 0 and (both.max() <= 1 or not family.bounded)
    deviance = float(family.losses(actual, predicted).mean()) if possible else None
    return replace(score, deviance=deviance, auc=roc.area if roc else None)


def _with_errors(score: Score, actual: Floats, predicted: Floats, mean: Floats) -> Score:
    misses = np.abs(actual - predicted)
    rmse, naive = root_mean_square(misses), root_mean_square(actual - mean)
    return replace(
        score,
        rmse=rmse,
        mae=float(misses.mean()),
        relative_rmse=rmse / float(actual.mean()) if actual.min() >= 0 and actual.any() else None,
        mape=float((misses / actual).mean()) if actual.min() > 0 else None,
        r_squared=1 - (rmse / naive) * (rmse / naive) if naive else None,
    )
