"""Average marginal effects: how a predictor goes with the response, in the response's own units."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from analysis.dataset import Dataset, Floats
from analysis.engine.coefficients import standard_errors, t_quantile, why_no_error
from analysis.engine.design import Values
from analysis.engine.fit import Fit, analysis
from analysis.engine.glm import GlmFit
from analysis.grammar.expression import Expression, display_name
from analysis.grammar.variables import evaluate
from analysis.inference.meaning import indicators
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result, per_fit
from analysis.prediction.inputs import inputs_behind

MAX_LEVELS = 25
STEP = 1e-4  # Of a predictor's spread, for a slope by central differences.
NOT_ESTIMABLE = "The model cannot predict every case with this predictor changed."


@dataclass(frozen=True)
class Margin:
    row: Coefficient  # Its test is two-sided.
    change: str  # What the effect is of.


@analysis(Feature.DEVIANCE)
@per_fit
def marginal_effects(fit: Fit) -> list[Margin]:
    """The mean over the unflagged cases, under their weights, with errors by the delta method.

    For a number it is the slope, through every term that the number takes part in. For a category it is the
    change from the baseline.
    """
    assert isinstance(fit, GlmFit)
    behind = {variable: inputs_behind(fit, variable) for variable in fit.spec.predictors}
    stepped = {*fit.encoding.levels, *indicators(fit)}
    margins, done = list[Margin](), set()
    for variable, inputs in behind.items():
        if variable in stepped:
            shared = [other for other in behind if other != variable and behind[other].keys() & inputs.keys()]
            margins += _tied(variable, shared[0]) if shared else _changes(fit, variable)
            continue
        for name, source in inputs.items():
            users = [other for other in behind if name in behind[other]]
            if name in done or stepped.intersection(users):
                continue
            done.add(name)
            in_offset = next((own for own in fit.spec.offsets if name in inputs_behind(fit, own)), None)
            if in_offset:
                margins += _tied(source, in_offset)
            elif evaluate(source, fit.dataset).dictionary is None:
                margins.append(_slope(fit, source, users))
    return margins


def left_out(fit: Result) -> list[str]:
    """The categories with too many levels to list."""
    return [display_name(own) for own, levels in fit.encoding.levels.items() if len(levels) > MAX_LEVELS]


def _tied(variable: Expression, other: Expression) -> list[Margin]:
    why = f"It cannot move apart from {display_name(other)}."
    return [Margin(_untested(display_name(variable), why), "")]


def _untested(name: str, why: str, estimate: float | None = None) -> Coefficient:
    return Coefficient(name, None, None, name, estimate, why_undefined=why)


def _changes(fit: GlmFit, variable: Expression) -> Iterator[Margin]:
    name, own = display_name(variable), fit.matrix.values[variable]

    def at(code: int) -> Values:
        return {**fit.matrix.values, variable: np.broadcast_to(own.dtype.type(code), len(own))}

    if variable not in fit.encoding.levels:
        yield Margin(_effect(fit, name, at(0), at(1), 1.0), "from 0 to 1")
    elif len(levels := fit.encoding.levels[variable]) <= MAX_LEVELS:
        baseline = fit.encoding.baselines[variable]
        for code, level in enumerate(levels):
            if level != baseline:
                row = _effect(fit, f"{name}[{level}]", at(levels.index(baseline)), at(code), 1.0)
                yield Margin(row, f"from {baseline} to {level}")


def _slope(fit: GlmFit, source: Expression, users: list[Expression]) -> Margin:
    column, name = evaluate(source, fit.dataset), display_name(source)
    used = column.values[fit.core]
    if np.isnan(used).all():
        return Margin(_untested(name, "No case in the fit has a value of it."), "")
    spread = float(np.nanstd(used)) or 1.0
    # Near zero a positive number takes smaller steps, since its log may be in the model.
    step = STEP * (column.values.clip(1e-5 * spread, spread) if np.nanmin(used) > 0 else spread)
    ends = column.values - step, column.values + step
    columns = {
        own: evaluate(variable, fit.dataset)
        for user in users
        for own, variable in inputs_behind(fit, user).items()
    }

    def at(values: Floats) -> Values:
        moved = Dataset(columns | {name: replace(column, values=values)}, fit.dataset.cases)
        changed = {user: evaluate(user, moved, fit.dataset) for user in users}
        return {**fit.matrix.values, **fit.matrix.design.values(changed)}

    with np.errstate(divide="ignore"):
        per_unit = np.nan_to_num(1 / (ends[1] - ends[0]))  # A value that was filled in does not move.
    row = _effect(fit, name, at(ends[0]), at(ends[1]), per_unit)
    return Margin(row, "per day" if column.kind == "date" else "per unit")


def _effect(fit: GlmFit, name: str, before: Values, after: Values, scale: Floats | float) -> Coefficient:
    solution, sample = fit.solution, fit.sample
    if fit.model.all_separated:
        return _untested(name, fit.model.why_untestable)
    weights = np.broadcast_to(scale * sample.root_weights(slice(None)) ** 2, len(fit.dataset))
    total, gradient = 0.0, np.zeros(len(fit.matrix.centre))
    passes = (replace(fit.matrix, values=own).blocks(fit.core, weighted=False) for own in (before, after))
    for (rows, first), (_, second) in zip(*passes, strict=True):
        known = [solution.estimable(block) for block in (first, second)]
        # A case that is separated either way keeps its response, and so shows no effect.
        certain = np.isnan(fit.per_case.leverage[rows]) & ~known[0] & ~known[1]
        if not (certain | (known[0] & known[1])).all():
            return _untested(name, NOT_ESTIMABLE)
        for sign, block in ((-1, first), (1, second)):
            own = np.where(certain, 0.0, sign * weights[rows])
            block[-1] = 0.0
            mean, slope = fit.family.moments(solution.slopes @ block[solution.kept] + sample.offsets(rows))
            total += float(mean @ own)
            gradient += block @ (slope * own)
    count = len(fit.core) if sample.weights is None else sample.weights[fit.core].sum()
    estimate = float(total / count)
    se = float(standard_errors(fit, solution.directions(gradient[:, None] / count).T)[0])
    if not se > 0:
        return _untested(name, why_no_error(fit), estimate)
    p, margin = 2 * float(special.stdtr(fit.df, -abs(estimate / se))), t_quantile(fit) * se
    low, high = estimate - margin, estimate + margin
    return Coefficient(name, None, None, name, estimate, se, estimate / se, p, low, high)
