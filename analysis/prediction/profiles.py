"""Predictions along a line or over a grid, and the cases as they would be with the other predictors held."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from analysis.dataset import Dataset, Floats, Ints
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Predictions
from analysis.pipeline.result import Result
from analysis.prediction.inputs import inputs_behind, varied_variables
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import Input, held_inputs, inputs_of

Held = Mapping[str, float]  # A value for each input.
CURVE_POINTS, SURFACE_POINTS = 61, 25


@dataclass(frozen=True, eq=False)
class Profile:
    along: Input
    values: Floats
    predictions: Predictions


def predictor_inputs(fit: Result) -> list[Input]:
    return [held_inputs(fit)[name] for name in varied_variables(fit)]


def drawn_inputs(fit: Result) -> list[Input]:
    """Not an exposure: its effect is known, and would dwarf the others."""
    in_offsets, in_terms = (
        {name for variable in variables for name in inputs_behind(fit, variable)}
        for variables in (fit.spec.offsets, fit.spec.predictors)
    )
    return [own for own in predictor_inputs(fit) if own.name not in in_offsets - in_terms]


def predict_at(fit: Result, held: Held, varied: Mapping[str, Floats]) -> Predictions:
    """On the model's scale, with some inputs given a value for each new case and the rest held."""
    size = max(map(len, varied.values()), default=1)
    typical = {name: own.typical for name, own in inputs_of(fit).items()}
    given: dict[str, float | Floats] = {**typical, **held, **varied}
    columns = {
        name: replace(own.column, values=np.broadcast_to(given[name], size).astype(own.column.values.dtype))
        for name, own in (inputs_of(fit) | held_inputs(fit)).items()
        if name in given
    }
    return fit.predict(Dataset(columns, np.zeros(size, np.int32)))


def grid(along: Input, points: int = CURVE_POINTS) -> Floats:
    return np.array(along.choices, float) if along.choices else np.linspace(along.low, along.high, points)


def profile(fit: Result, held: Held, along: Input) -> Profile:
    """On the original scale. Every term that the column takes part in moves with it."""
    values = grid(along)
    if not along.choices:
        values = np.union1d(values, [held[along.name]])
    return Profile(along, values, on_original_scale(fit, predict_at(fit, held, {along.name: values})))


def group_line(fit: Result, held: Held, along: Input, group: Input, level: float) -> Profile:
    """On the model's scale, where lines can be parallel, and over the range of that group's own cases."""
    own = along.column.values[fit.core[group.column.values[fit.core] == level]]
    values = np.linspace(np.fmin.reduce(own), np.fmax.reduce(own), CURVE_POINTS)
    return Profile(along, values, predict_at(fit, {**held, group.name: level}, {along.name: values}))


def surface(fit: Result, held: Held, first: Input, second: Input) -> tuple[Floats, Floats, Floats]:
    """Two grids, and the predictions on the model's scale with a row for each value of the second."""
    x, y = grid(first, SURFACE_POINTS), grid(second, SURFACE_POINTS)
    varied = {first.name: np.tile(x, len(y)), second.name: np.repeat(y, len(x))}
    return x, y, predict_at(fit, held, varied).fit.reshape(len(y), len(x))


def at_three_values(fit: Result, number: Input) -> Input:
    """A number as groups: its 10th, 50th and 90th percentiles, with each case at the nearest."""
    values = number.column.values
    levels = np.quantile(values[fit.core], [0.1, 0.5, 0.9], method="inverted_cdf")
    if levels[0] == levels[-1]:
        levels = np.array([number.low, levels[0], number.high])
    levels = np.unique(levels)
    nearest = levels[np.searchsorted(levels[:-1] / 2 + levels[1:] / 2, values)]
    column = replace(number.column, values=np.where(np.isnan(values), np.nan, nearest))
    return replace(number, column=column, choices=tuple(levels.tolist()))


def moves_cases(fit: Result, shown: tuple[Input, ...]) -> bool:
    """Whether a picture of these inputs holds any predictor at other than the cases' own values."""
    as_they_are = {own.name for own in shown if own.column is held_inputs(fit)[own.name].column}
    return any(own.name not in as_they_are for own in predictor_inputs(fit))


def adjusted_response(fit: Result, held: Held, shown: tuple[Input, ...], rows: Ints) -> Floats:
    """The response of some rows, moved by what the model gives for holding all inputs but those shown.

    Each case keeps its residual, so it lies as far from the line or surface as from its own prediction.
    There is an entry for each row of the dataset, NaN but for `rows`. A count or a yes cannot be moved.
    """
    adjusted = np.full(len(fit.dataset), np.nan)
    adjusted[rows] = fit.sample.response[rows]
    own = {each.name: each.column.values[rows] for each in predictor_inputs(fit)}
    if moves_cases(fit, shown) and not fit.supports(Feature.LINEAR_MEAN):
        adjusted[rows] = np.nan
    elif moves_cases(fit, shown):
        kept = {each.name: each.column.values[rows] for each in shown}
        adjusted[rows] += predict_at(fit, held, kept).fit - predict_at(fit, held, own).fit
    return adjusted


def slider_step(along: Input) -> float:
    """A round step that crosses the range in 100 to 1,000 moves; never part of a day or of a count."""
    step = 10.0 ** math.floor(math.log10((along.high - along.low) or 1) - 2)
    some = along.column.values[:1000]
    return max(step, 1.0) if not (some % 1 > 0).any() else step
