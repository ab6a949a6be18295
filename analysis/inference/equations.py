"""The fitted equation, whole and with the categories and indicators put in for each group."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.dataset import Floats
from analysis.engine.absorbed import combination_of
from analysis.engine.coefficients import coefficient_directions
from analysis.engine.fit import Fit, inside
from analysis.engine.r_factor import lengths
from analysis.grammar.expression import Expression
from analysis.inference.meaning import estimable, indicators
from analysis.pipeline.encoding import Setting
from analysis.pipeline.result import Result, per_fit

MAX_GROUPS = 24


@dataclass(frozen=True)
class Equation:
    """It leaves out flagged cases' indicators, and counts an aliased coefficient as 0.

    An absorbed category is never written out, so its first level stands for it.
    """

    group: dict[Expression, str]
    cases: int
    parts: dict[tuple[Setting, ...], float]  # The multiplier of each product; () for the constant.
    unique: bool  # False where other equations would fit these cases just as well.


def fitted_equation(result: Result) -> Equation:
    return _equation(result, {}, len(result.core))


@per_fit
def group_equations(result: Result) -> list[Equation]:
    """For each group that has cases. A variable that would make too many groups stays in the equations."""
    fit = inside(result, compact=True)
    candidates = fit.encoding.levels | {
        variable: ["0", "1"] for variable in indicators(fit) if variable not in fit.encoding.parts
    }
    crossed = {variable for term in fit.spec.terms if len(term.variables) > 1 for variable in term.variables}
    chosen: dict[Expression, list[str]] = {}
    codes = np.zeros(len(fit.core), np.int32)
    for variable in sorted(candidates, key=lambda variable: variable not in crossed):
        levels = candidates[variable]
        if len(levels) > 1 and math.prod(map(len, [levels, *chosen.values()])) <= MAX_GROUPS:
            chosen[variable] = levels
            codes = codes * len(levels) + fit.matrix.values[variable][fit.core].astype(np.int32)
    equations = []
    for code, cases in enumerate(np.bincount(codes).tolist() if chosen else []):
        if cases:
            places = np.unravel_index(code, [len(levels) for levels in chosen.values()])
            group = {variable: chosen[variable][at] for variable, at in zip(chosen, places, strict=True)}
            equations.append(_equation(result, group, cases))
    return equations


def _equation(result: Result, group: dict[Expression, str], cases: int) -> Equation:
    fit = inside(result, compact=True)
    columns, solution = fit.encoding.columns, fit.solution
    products: dict[frozenset[Setting], tuple[tuple[Setting, ...], Floats]] = {}
    for index, column in enumerate(columns):
        settings = column.settings
        rest = tuple(setting for setting in settings if setting[0] not in group)
        if value := math.prod(
            _value(fit, index, at, group) for at, s in enumerate(settings) if s not in rest
        ):
            products.setdefault(frozenset(rest), (rest, np.zeros(len(columns))))[1][index] = value
    if fit.absorbed:
        products[frozenset()][1][:] += combination_of(result, 0) - np.eye(1, len(columns))[0]
    combinations = np.array([weights for _, weights in products.values()]).reshape(-1, len(columns))
    multipliers = combinations @ [row.estimate or 0.0 for row in fit.per_coefficient[: len(columns)]]
    if group:
        sizes = lengths(combinations[:, solution.kept] @ coefficient_directions(fit))
        multipliers[np.abs(multipliers) < solution.negligible * sizes] = 0.0
    parts = [
        (rest, multiplier)
        for (rest, weights), multiplier in zip(products.values(), multipliers.tolist(), strict=True)
        if weights[solution.kept].any()
    ]
    if fit.absorbed:
        first = result.encoding.spans[fit.absorbed].start
        level = tuple(result.encoding.columns[first].settings), result.per_coefficient[first].estimate or 0.0
        own = [at for at, (rest, _) in enumerate(parts) if rest and rest[0][0] in fit.absorbed.members]
        parts[own[0] : own[-1] + 1] = [level]
    parts.sort(key=lambda part: len(part[0]))
    return Equation(group, cases, dict(parts), bool(estimable(fit, combinations).all()))


def _value(fit: Fit, index: int, at: int, group: dict[Expression, str]) -> float:
    """What one factor of a design column equals within a group."""
    column = fit.encoding.columns[index]
    assert column.term
    variable, contrast = column.term.variables[at], fit.matrix.design.contrasts[column.term][at]
    if contrast is None:
        return float(group[variable])
    levels = fit.encoding.levels[variable]
    own = contrast[:, levels.index(column.levels[at] or "")].argmax()
    return float(contrast[own, levels.index(group[variable])])
