"""Scoring models on cases that they were not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.building.reexpression import reexpression_of
from analysis.comparing.alike import held_out, named_alike
from analysis.comparing.comparison import OTHER_RESPONSES, back_to_scale, common_scale, root_mean_square
from analysis.dataset import Dataset, Floats, Ints, Mask
from analysis.grammar.expression import Expression, Name, display_name
from analysis.grammar.operands import numbers_of
from analysis.grammar.variables import can_evaluate, evaluate
from analysis.pipeline.result import Result
from problems import Problem


@dataclass(frozen=True)
class Score:
    """Errors are unweighted. The first three are over the shared cases, and None if there are none."""

    rmse: float | None
    mae: float | None
    r_squared: float | None  # Against the mean of the unsealed cases that the models use; it can be negative.
    predicted: int  # The cases that this model can predict.
    # Over every case with a response, taking the mean of all the unsealed ones where the model has no
    # prediction. It does not depend on which other models are scored, so it suits a ranking.
    overall_rmse: float


@dataclass(frozen=True)
class Scores:
    response: str  # The scale of the errors.
    cases: int  # Held out, and with a response.
    shared: int  # Of those, the ones that every model can predict.
    scores: list[Score]


def predict_held_out(fit: Result, held: Dataset) -> Floats:
    """On the response's scale; NaN for a case with a missing value or a new level, or outside the filter."""
    predicted = fit.predict(held, numbered=True).fit
    if fit.spec.filter:
        predicted[evaluate(fit.spec.filter, held, fit.dataset).values != 1] = np.nan
    return predicted


def score_models(fits: Sequence[Result], whole: Dataset, rows: Ints, scale: str | None = None) -> Scores:
    """Scores fits of one dataset on some rows (ascending) of the whole from which it was taken.

    Errors are on the scale of the models' response or, if they re-express it differently, of its column.
    `scale` names that column outright; a model of any other response then predicts no case.
    """
    fits = named_alike(fits)
    named, scale = scale, scale or common_scale(fits)
    if scale is None:
        raise Problem(OTHER_RESPONSES, "Score models of one response together.")
    target = Name(scale) if scale else fits[0].spec.response
    assert target
    actual, *others = (_actual(target, fit, whole, rows) for fit in {f.dataset: f for f in fits}.values())
    if not all(np.array_equal(actual, other, equal_nan=True) for other in others):
        actual = _as_read(target, whole, rows)
    known = ~np.isnan(actual)
    if not known.any():
        raise Problem(
            f"No case set aside has a value of {display_name(target)}.", "There is nothing to score."
        )
    errors = np.full((len(fits), len(rows)), np.nan)
    for fit, own in zip(fits, errors, strict=True):
        if not named or ((way := reexpression_of(fit)) and way.column == named):
            own[:] = actual - back_to_scale(fit, scale)(predict_held_out(fit, held_out(fit, whole, rows)))
    errors = errors[:, known]
    actual, seen = actual[known], numbers_of(evaluate(target, fits[0].dataset))
    shared = ~np.isnan(errors).any(axis=0)
    # Beside the mean of all the cases, a filter alone would seem to explain something.
    used = np.logical_and.reduce([fit.sample.used for fit in fits]) & ~np.isnan(seen)
    baseline = actual - np.nanmean(seen[used] if used.any() else seen)
    scores = [_score(own, actual - np.nanmean(seen), baseline, shared) for own in errors]
    return Scores(display_name(target), len(actual), int(shared.sum()), scores)


def _actual(target: Expression, fit: Result, whole: Dataset, rows: Ints) -> Floats:
    held = held_out(fit, whole, rows)
    if not can_evaluate(target, held, fit.dataset):
        return _as_read(target, whole, rows)
    values: Floats = numbers_of(evaluate(target, held, fit.dataset))
    return values


def _as_read(target: Expression, whole: Dataset, rows: Ints) -> Floats:
    """Where the models have prepared the response in different ways, the file's own values judge them."""
    try:
        values: Floats = numbers_of(evaluate(target, whole.as_read))[rows]
    except Problem:
        raise Problem("The models prepare the response differently.", "Score them apart.") from None
    return values


def _score(errors: Floats, fallback: Floats, baseline: Floats, shared: Mask) -> Score:
    unknown = np.isnan(errors)
    predicted, overall = int((~unknown).sum()), root_mean_square(np.where(unknown, fallback, errors))
    if not shared.any():
        return Score(None, None, None, predicted, overall)
    rmse, naive = root_mean_square(errors[shared]), root_mean_square(baseline[shared])
    r_squared = 1 - (rmse / naive) * (rmse / naive) if naive else None
    return Score(rmse, float(np.abs(errors[shared]).mean()), r_squared, predicted, overall)
