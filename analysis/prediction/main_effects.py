"""How the prediction moves with each predictor, while the others stay at typical values."""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Floats, sampled_rows
from analysis.model.spec import Term
from analysis.pipeline.records import FTest, Predictions
from analysis.pipeline.result import Result, per_fit
from analysis.prediction.inputs import varied_variables
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import Input
from analysis.prediction.profiles import drawn_inputs, predict_at, predictor_inputs

MAX_LEVELS = 60  # A category with more is there to be allowed for.
MAX_INPUTS, MAX_TRIED = 200, 100
SAMPLED, POINTS = 20_000, 41
# Evenly spaced shares of the cases. Their ends are the 5th and 95th percentiles, and they hold the quartiles.
SHARES = np.linspace(0.05, 0.95, 19)
LOWER, UPPER = 4, 14


@dataclass(frozen=True, eq=False)
class MainEffect:
    along: Input
    # A number's quartiles, or further out if those are equal; or the levels of lowest and highest prediction.
    ends: tuple[float, float]
    predicted: Predictions  # At the two ends, on the original scale.
    spread: float  # The standard deviation of the prediction, as this predictor varies in the data.
    turns: bool  # Between the 5th and 95th percentiles it both rises and falls.
    partners: list[str]  # The predictors that it interacts with.
    terms: list[Term]


@per_fit
def main_effects(fit: Result) -> list[MainEffect]:
    """Largest first. One that the model cannot vary by itself is left out."""
    inputs = [own for own in drawn_inputs(fit) if len(own.choices) <= MAX_LEVELS][:MAX_INPUTS]
    effects = (_effect(fit, own) for own in inputs if own.low < own.high)
    return sorted(filter(None, effects), key=lambda effect: -effect.spread)


@per_fit
def held_values(fit: Result) -> dict[str, float]:
    """Typical ones; or, where terms overlap so that those cannot occur together, a middling case's own."""
    inputs = predictor_inputs(fit)
    typical = {own.name: own.typical for own in inputs}
    if np.isfinite(predict_at(fit, typical, {}).fit[0]):
        return typical
    rows = sampled_rows(fit.core, SAMPLED)
    fitted = fit.per_case.fitted[rows]
    for row in rows[np.argsort(np.abs(fitted - np.nanmedian(fitted)))[:MAX_TRIED]]:
        own = {each.name: float(each.column.values[row]) for each in inputs}
        if all(each.column.missing is None or not each.column.missing[row] for each in inputs):
            return own
    return typical


def effect_test(fit: Result, effect: MainEffect) -> FTest | None:
    """That every term with the predictor in it is 0."""
    unjudged = fit.spec.covariance.unjudged(fit)
    return None if any(term in unjudged for term in effect.terms) else fit.test(effect.terms)


def effect_curve(fit: Result, along: Input) -> tuple[Floats, Predictions]:
    """At each level, or from the 1st percentile to the 99th."""
    low, high = (0, 0) if along.choices else np.quantile(_values(fit, along), [0.01, 0.99])
    low, high = (low, high) if low < high else (along.low, along.high)
    values = np.array(along.choices, float) if along.choices else np.linspace(low, high, POINTS)
    return values, _predicted(fit, along, values)


@per_fit
def _inputs(fit: Result) -> dict[Term, list[str]]:
    return {term: list(varied_variables(fit, term.variables)) for term in fit.spec.terms}


def _values(fit: Result, along: Input) -> Floats:
    values: Floats = along.column.values[sampled_rows(fit.core, SAMPLED)]
    known = values[~np.isnan(values) if along.column.dictionary is None else values >= 0]
    return known if len(known) else np.array([along.typical])


def _predicted(fit: Result, along: Input, values: Floats) -> Predictions:
    return on_original_scale(fit, predict_at(fit, held_values(fit), {along.name: values}))


def _effect(fit: Result, along: Input) -> MainEffect | None:
    values = _values(fit, along)
    if along.choices:
        at = np.array(along.choices, float)
        counts = np.array([np.count_nonzero(values == level) for level in at]) + 1e-9
    else:
        at, counts = np.quantile(values, SHARES, method="inverted_cdf"), np.ones(len(SHARES))
    heights = _predicted(fit, along, at).fit
    if (known := np.isfinite(heights)).sum() < 2:
        return None
    if len(along.choices) > 2:
        ends = at[[np.nanargmin(heights), np.nanargmax(heights)]]
    elif along.choices:
        ends = at
    else:
        pairs = at[[LOWER, UPPER]], at[[0, -1]]
        ends = next((own for own in pairs if own[0] < own[1]), np.array([along.low, along.high]))
    predicted = _predicted(fit, along, ends)
    if ends[0] == ends[1] or not np.isfinite(predicted.fit).all():
        return None
    heights, counts = heights[known], counts[known]
    spread = np.sqrt(np.average((heights - np.average(heights, weights=counts)) ** 2, weights=counts))
    steps, least = np.diff(heights), 0.05 * np.ptp(heights)
    turns = not along.choices and steps[steps > 0].sum() > least and -steps[steps < 0].sum() > least
    terms = [term for term, names in _inputs(fit).items() if along.name in names]
    partners = dict.fromkeys(name for term in terms for name in _inputs(fit)[term] if name != along.name)
    low, high = ends.tolist()
    return MainEffect(along, (low, high), predicted, float(spread), bool(turns), list(partners), terms)
