"""Weights as short expressions of a predictor, so that a new case has one too."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import special

from analysis.building.forms import centred
from analysis.dataset import Floats, Ints
from analysis.findings.study import rounded, rounded_within
from analysis.findings.tails import FEW_CASES
from analysis.findings.trial import Trial
from analysis.grammar.expression import Constant, Expression, call, columns_in
from problems import Problem

EDGES = special.ndtr(np.linspace(-3.2, 3.2, 65))  # Of the bins, as quantiles. They narrow towards the ends.
SLOPES = np.concatenate([-np.geomspace(0.2, 12, 50), np.geomspace(0.2, 12, 50)])
MAX_LOG_RATIO = 16.0  # From the least weight to the greatest.
# An interval that is too narrow is the worse error, and likeliest at an end, so that is charged for.
CAUTION, AMPLE_CASES = 4.0, 300
MAX_WRITTEN = 8  # Coefficients in a written prediction.
UNWRITABLE = "The weights cannot be written out.", "Use robust errors."


@dataclass(frozen=True, eq=False)
class Form:
    """Weights of one shape, for each of some settings."""

    settings: list[tuple[float, ...]]
    log_weights: Callable[..., Floats]  # Of the values, then the settings.
    written: Callable[..., Expression]  # Of the settings.
    charge: float | Floats = 0.0  # Simple weights are likelier to hold at the ends, where cases are few.


def _forms(x: Expression, values: Floats, low: float, high: float) -> Iterator[Form]:
    span = float(np.ptp(np.quantile(values, [0.02, 0.98]))) or high - low
    middle = rounded_within(float(np.median(values)), 10 * span)
    if low > 0:
        powers = np.delete(np.arange(-50, 51) / 10, 50)
        yield Form(
            [(float(power),) for power in powers],
            lambda v, k: k * np.log(v),
            lambda k: call("^", x, k),
            np.select([powers == -2, powers == 2, powers == -1], [-3.0, -1.5, -1.0], 0.0),
        )
    distances = span * np.geomspace(0.01, 4, 30)
    below = {rounded_within(low - distance, distance) for distance in distances}
    above = {rounded_within(high + distance, distance) for distance in distances}
    yield Form(
        [(c,) for c in sorted(below)],
        lambda v, c: -2 * np.log(v - c),
        lambda c: call("^", centred(x, c), -2.0),
        np.where((np.array(sorted(below)) > 0) & (low < span), 3.0, -0.5),
    )
    yield Form(
        [(c,) for c in sorted(above)],
        lambda v, c: -2 * np.log(c - v),
        lambda c: call("^", call("-", c, x), -2.0),
    )
    yield Form(
        [(rounded(slope / span),) for slope in SLOPES],
        lambda v, k: k * (v - middle),
        lambda k: call("exp", call("*", k, centred(x, middle))),
        0.5,
    )
    if len(values) < FEW_CASES or len(columns_in(x)) > 1:
        return
    places = sorted(
        {rounded_within(own, span / 2) for own in np.quantile(values, np.linspace(0.05, 0.95, 31))}
    )
    yield Form(
        list(product(places, (rounded(own) for own in span * np.geomspace(0.01, 1, 14)))),
        lambda v, c, d: -2 * np.log(np.abs(v - c) + d),
        lambda c, d: call("^", call("+", call("abs", centred(x, c)), d), -2.0),
        6.0,
    )
    yield Form(
        list(product(places, (rounded(2 * slope / span / span) for slope in SLOPES[::3]))),
        lambda v, c, k: k * (v - c) ** 2,
        lambda c, k: call("exp", call("*", k, call("^", centred(x, c), 2.0))),
        8.0,
    )
    yield Form(
        list(product(places, (rounded(np.exp(slope)) for slope in SLOPES[::2] / 2))),
        lambda v, c, w: (v > c) * np.log(w),
        lambda c, w: call("ifelse", call(">", x, c), w, 1.0),
        9.0,
    )
    yield Form(  # A hump in a spread that is level on either side.
        list(
            product(
                places[::2],
                (rounded(own / span**2) for own in (8, 13, 20, 32, 50)),
                (1.0, 2.0, 3.0, 5.0, 8.0),
            )
        ),
        lambda v, c, k, h: -2 * np.log1p(h * np.exp(-k * (v - c) ** 2)),
        lambda c, k, h: call("^", call("+", 1.0, call("*", h, _bell(x, c, k))), -2.0),
        10.0,
    )


def _bell(x: Expression, centre: float, narrowness: float) -> Expression:
    return call("exp", call("*", -narrowness, call("^", centred(x, centre), 2.0)))


@dataclass(frozen=True, eq=False)
class Grid:
    """Every setting of every form, worked out once for the bins of a predictor."""

    bins: Ints  # Of each judged case.
    choices: list[tuple[Form, tuple[float, ...]]]
    weights: Floats  # Choices × bins.
    costs: Floats  # Of each choice: its part of the misfit that is the same for any errors.
    charges: Floats
    narrowest: Floats  # The log of the weight near whichever end has the greater.


def _grid(trial: Trial, variable: Expression) -> Grid:
    study = trial.study
    values = study.column(variable).values[trial.judged]
    if len(columns_in(variable)) == 1 or not study.sampled:
        low, high = study.limits(variable)
    else:  # The cases outside the sample reach further.
        low, high = values.min() - np.ptp(values) / 4, values.max() + np.ptp(values) / 4
    if not low < high:
        raise Problem(*UNWRITABLE)
    bins = np.unique(np.searchsorted(np.quantile(values, EDGES), values), return_inverse=True)[1]
    counts = np.bincount(bins)
    at = np.append(np.bincount(bins, values) / counts, [low, high])
    forms = list(_forms(variable, values, low, high))
    logs = np.vstack([form.log_weights(at, *np.array(form.settings).T[..., None]) for form in forms])
    charges = np.concatenate([np.broadcast_to(form.charge, len(form.settings)) for form in forms])
    strictness = min(max(len(values) / 600, 1.0), 4.0)  # With many cases a gain must also matter.
    charges = np.where(
        np.ptp(logs, axis=1) < MAX_LOG_RATIO, np.maximum(charges, charges * strictness), np.inf
    )
    logs = (logs - logs.max(axis=1, keepdims=True))[:, :-2].clip(-MAX_LOG_RATIO)
    ends = np.searchsorted(np.cumsum(counts) / len(values), [0.04, 0.96])
    choices = [(form, setting) for form in forms for setting in form.settings]
    return Grid(bins, choices, np.exp(logs), -logs @ counts, charges, logs[:, ends].max(axis=1))


def weights_along(trial: Trial, variable: Expression, squares: Floats) -> tuple[Expression, int]:
    """Those under which the squared errors are likeliest, and how many settings they have."""
    memo, squares = trial.study.memo, squares[trial.judged]
    if not squares.any():
        raise Problem(*UNWRITABLE)
    if (key := ("grid", variable, np.packbits(trial.judged).tobytes())) not in memo:
        memo[key] = _grid(trial, variable)
    grid: Grid = memo[key]
    scales = np.log(grid.weights @ np.bincount(grid.bins, squares))
    misfits = (len(squares) * scales + grid.costs) / trial.tail_weight + grid.charges
    caution = CAUTION * min(len(squares) / AMPLE_CASES, 1.0) ** 2  # With few cases it would flatten them.
    form, chosen = grid.choices[np.argmin(misfits + caution * (grid.narrowest - scales))]
    return form.written(*chosen), 2 * len(chosen) - 1


def weights_by_group(trial: Trial, group: Expression, squares: Floats) -> tuple[Expression, int]:
    """The largest group has weight 1. A small one's variance is drawn towards that of all the cases."""
    column = trial.study.column(group)
    levels, codes = np.unique(column.values, return_inverse=True)
    counts = np.bincount(codes, trial.judged)
    typical = np.exp(
        np.log((np.bincount(codes, squares) / counts.clip(1)).clip(squares.mean() / 1e4))
        @ counts
        / counts.sum()
    )
    variances = (np.bincount(codes, squares) + typical * (counts < 15)) / (counts + (counts < 15))
    variances = variances.clip(variances.max() / 1e4)
    written: Expression = Constant(1.0)
    for level, variance in reversed(list(zip(levels.tolist(), variances.tolist(), strict=True))):
        if (weight := rounded(variances[counts.argmax()] / variance)) != 1:
            value = level if column.dictionary is None else column.levels[level]
            written = call("ifelse", call("==", group, value), weight, written)
    if isinstance(written, Constant):
        raise Problem(*UNWRITABLE)
    return written, len(levels) - 1


def prediction_as_variable(trial: Trial) -> Expression:
    """The fitted equation with rounded coefficients, where that is short."""
    study, pieces = trial.study, list[Expression]()
    for term in trial.spec.terms:
        choices = list[list[Expression]]()
        for variable in term.variables:
            column = study.column(variable)
            if column.parts or column.kind == "date":
                raise Problem(*UNWRITABLE)
            levels: Ints = np.unique(column.values)[1 : 0 if column.dictionary is None else MAX_WRITTEN + 2]
            choices.append([call("==", variable, column.levels[code]) for code in levels] or [variable])
        for first, *rest in product(*choices):
            pieces.append(call("*", first, rest[0]) if rest else first)
        if len(pieces) > MAX_WRITTEN or len(choices) > 2:
            raise Problem(*UNWRITABLE)
    columns = np.array([np.ones(len(study.rows)), *(study.column(piece).values for piece in pieces)])
    intercept, *slopes = (rounded(own, 3) for own in np.linalg.lstsq(columns.T, trial.fitted)[0])
    if np.std(np.array([intercept, *slopes]) @ columns - trial.fitted) > 0.05 * trial.fitted.std():
        raise Problem(*UNWRITABLE)
    written: Expression = Constant(intercept)
    for slope, piece in zip(slopes, pieces, strict=True):
        written = call("-" if slope < 0 else "+", written, call("*", abs(slope), piece))
    return written
