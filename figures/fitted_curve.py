"""The fitted curve of a logistic or Poisson model, over the cases and the means of their bins."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from analysis.building.family_edits import exposure_of
from analysis.dataset import Column, Floats, Ints
from analysis.diagnostics.binned import FEW_BINS, Bins, binned, bins_by_prediction, linear_predictor
from analysis.diagnostics.separation import separation_of
from analysis.grammar.expression import Name, display_name
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.result import Result
from analysis.prediction.inputs import inputs_behind
from analysis.prediction.new_cases import Input
from analysis.prediction.profiles import CURVE_POINTS, drawn_inputs, predictor_inputs, profile
from figures.diagnostics.binned import bin_marks
from figures.effects import input_axis, levels_in_fit
from figures.figure import ALERT, UP, Cloud, Figure, Trace, axis, line
from figures.intervals import FAR_OPACITY, band, strokes
from figures.points import Drawn, case_traces, jitter, positions_of, variable_axis
from problems import Problem

NAME = "Fitted curve"
JITTER = 0.07  # How far a yes or no may be drawn outside 0 and 1.
Positions = Callable[[Ints], Floats]


@needs(Feature.DEVIANCE)
def fitted_curve_figure(drawn: Drawn, colour_by: Column | None = None) -> Figure:
    """Along the predictor if there is only one, and otherwise along the linear predictor."""
    fit = drawn.fit
    if fit.model.all_separated:
        return _separated(drawn, colour_by)
    names = {name for variable in fit.spec.predictors for name in inputs_behind(fit, variable)}
    exposure = exposure_of(fit.spec) if fit.family.link == "log" else None
    simple = not fit.spec.offsets or (isinstance(exposure, Name) and exposure.column not in names)
    if len(names) == 1 and simple and len(inputs := drawn_inputs(fit)) == 1:
        return _along_input(drawn, inputs[0], colour_by)
    linear, bins = linear_predictor(fit), bins_by_prediction(fit)
    grid = np.linspace(np.nanmin(linear[drawn.rows]), np.nanmax(linear[drawn.rows]), CURVE_POINTS)
    scale = "log-odds" if fit.family.link == "logit" else "log count"
    left_out = f"Without the {len(fit.separated):,} separated." if len(fit.separated) else ""
    over = [line(grid, fit.family.mean(grid), ALERT, 2.2), *_means(fit, bins)]
    remarks = [_key(fit, bins), left_out]
    return _figure(drawn, linear.__getitem__, axis(f"Predicted {scale}"), over, remarks, colour_by)


def _along_input(drawn: Drawn, along: Input, colour_by: Column | None) -> Figure:
    fit, exposure = drawn.fit, exposure_of(drawn.fit.spec)
    held = {own.name: own.typical for own in predictor_inputs(fit)}
    if exposure:
        held[display_name(exposure)] = 1.0
    curve, values = profile(fit, held, along), along.column.values
    predictions, remarks = curve.predictions, [f"{fit.spec.level} interval."]
    if along.choices:
        places = np.arange(len(along.choices), dtype=float)
        over = [
            strokes(places, predictions.ci_low, predictions.ci_high, ALERT, 2),
            line(places, predictions.fit, ALERT, mode="markers", marker={"color": ALERT, "size": 9}),
        ]
        across = partial(positions_of, levels_in_fit(along))
        return _figure(drawn, across, input_axis(fit, along), over, [f"Bars: {remarks[0]}"], colour_by, True)
    over = [
        band(curve.values, predictions.ci_low, predictions.ci_high, ALERT, FAR_OPACITY),
        line(curve.values, predictions.fit, ALERT, 2.2),
    ]
    remarks = [f"Band: {remarks[0]}"]
    if not exposure:
        bins = binned(fit, values, FEW_BINS)
        over, remarks = [*over, *_means(fit, bins)], [_key(fit, bins), *remarks]
    return _figure(drawn, values.__getitem__, input_axis(fit, along), over, remarks, colour_by, True)


def _separated(drawn: Drawn, colour_by: Column | None) -> Figure:
    """There is no curve, but the cases show why."""
    separation = separation_of(drawn.fit)
    assert separation
    variables = [variable for term in separation.terms for variable in term.variables]
    if len(variables) != 1:
        raise Problem(separation.headline, "So there is no fitted curve.")
    column = drawn.fit.sample.variables[variables[0]]
    remarks = [f"{separation.headline} So there is no curve."]
    return _figure(drawn, partial(positions_of, column), variable_axis(column), [], remarks, colour_by)


def _needs_bins(fit: Result, bins: Bins) -> bool:
    """Counts speak for themselves, unless they are small and many."""
    return len(bins.cases) > 1 and (fit.sample.yes_or_no or int(bins.cases.sum()) >= 100)


def _means(fit: Result, bins: Bins) -> list[Trace]:
    return [bin_marks(bins, bins.place, bins.observed)] if _needs_bins(fit, bins) else []


def _key(fit: Result, bins: Bins) -> str:
    mean = "share" if fit.family.link == "logit" else "mean"
    return f"■ the observed {mean} in a bin." if _needs_bins(fit, bins) else ""


def _figure(
    drawn: Drawn,
    across: Positions,
    x_axis: dict[str, Any],
    over: list[Trace],
    remarks: list[str],
    colour_by: Column | None,
    as_rates: bool = False,
) -> Figure:
    fit, sample = drawn.fit, drawn.fit.sample
    exposure = exposure_of(fit.spec) if as_rates else None

    def positions(rows: Ints) -> tuple[Floats, Floats]:
        x, y = np.full((2, len(fit.dataset)), np.nan)
        x[rows], y[rows] = across(rows), sample.response[rows]
        if exposure:
            y[rows] /= np.exp(sample.offsets(rows))
        elif sample.yes_or_no:
            y[rows] += (2 * y[rows] - 1) * JITTER * jitter(rows, fit.scale)
        return x, y

    name = f"{fit.scale} per {display_name(exposure)}" if exposure else fit.scale
    y_axis = axis(name, UP, fit.dataset.columns)
    cases = case_traces(drawn, *positions(drawn.rows), colour_by=colour_by)
    if sample.yes_or_no and not exposure:
        y_axis |= {"tickvals": [0, 0.5, 1]}
        cases = [trace | {"hovertemplate": "<b>%{text}</b><br>%{x:.4~g}<extra></extra>"} for trace in cases]
    return Figure(
        NAME,
        [*cases, *over],
        {"xaxis": x_axis, "yaxis": y_axis},
        f"The cases, and the fitted {name}.",
        " ".join(filter(None, [*remarks, drawn.caption])),
        [Cloud(lambda: [positions(np.append(sample.rows, sample.omitted))])],
    )
