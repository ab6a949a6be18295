"""Findings about single cases: outliers, and cases that steer the fit."""

from dataclasses import replace

import numpy as np
from scipy import special

from analysis.dataset import Floats, Ints, largest, sampled_rows, two_valued
from analysis.diagnostics.residuals import judged_rows
from analysis.findings.curves import plain
from analysis.findings.finding import Finding, Remedy
from analysis.findings.plan import Plan
from analysis.findings.tails import FEW_CASES, LEVEL, beyond_a_gap
from analysis.grammar.expression import Name
from analysis.grammar.variables import evaluate
from analysis.influence.outliers import mean_leverage, outlier_limit, outlier_p
from analysis.influence.without import fit_without
from analysis.model.edits import FlagCases
from analysis.pipeline.features import Feature
from analysis.pipeline.fixed_effects import many_effects
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed, number, percent
from analysis.wording.phrases import listed, p_phrase
from problems import Problem

MIN_LEVERAGE, LEVERAGE_LEVEL, LEVERAGE_GAP = 0.2, 1e-4, 5.0
# Cook's distance, and how far it must stand above the third largest.
INFLUENTIAL, INFLUENTIAL_IN_GLM, GAP = 1.0, 0.5, 3.0
# Studentized residuals. A far case that the others predict so well only adds precision.
MIN_MISS, MIN_MISS_IN_GLM = 1.5, 2.5
MAX_NAMED, MAX_REFITTED_COLUMNS = 5, 1_000
REFITTED_UP_TO = 3_000_000  # Cells of the design, unless the case is influential.


def outlier_rows(fit: Result, plan: Plan | None) -> Ints:
    """Those that stay outliers with the shape and spread mended. Where those were sampled, among all."""
    if not fit.supports(Feature.NORMAL_ERRORS):
        return np.empty(0, np.intp)
    if plan and not plan.end.study.sampled:
        return plan.end.study.rows[~plan.end.kept]
    rows = judged_rows(fit)
    residuals = fit.per_case.standardized[rows]
    if len(rows) < FEW_CASES or not max(residuals.max(), -residuals.min()) > outlier_limit(fit):
        return rows[:0]
    rows = rows[beyond_a_gap(residuals)]
    if effects := many_effects(fit):  # An outlier pulls the rest of its level out with it.
        levels = fit.sample.variables[effects.variables[0]].values[rows]
        rows = rows[np.sort(np.unique(levels, return_index=True)[1])]
    return rows


def share_held(fit: Result, rows: Ints) -> float:
    """Of the residual sum of squares, with each case's leverage allowed for."""
    return min(float((fit.per_case.standardized[rows] ** 2).sum()) / fit.model.df_residual, 1.0)


def _without(fit: Result, rows: Ints) -> Result | None:
    if len(fit.encoding.columns) > MAX_REFITTED_COLUMNS:
        return None
    steering = np.nansum(fit.per_case.cook[rows]) >= INFLUENTIAL_IN_GLM
    if fit.model.n * fit.encoding.width > REFITTED_UP_TO * (10 if steering else 1):
        return None
    try:
        return fit_without(fit, rows)
    except Problem:
        return None


def _pull(fit: Result, rest: Result | None) -> str:
    """The coefficient that moves most, in standard errors. A change of sign counts double."""
    if rest is None:
        return ""
    after = {row.identity: row.estimate for row in rest.per_coefficient}
    moves = [
        (
            row.term is not None,
            abs(new - row.estimate) / row.se * (2 if new * row.estimate < 0 else 1),
            row.name,
            row.estimate,
            new,
        )
        for row in fit.per_coefficient
        if not row.case
        and row.se
        and row.estimate is not None
        and (new := after.get(row.identity)) is not None
    ]
    if not moves:
        return ""
    _, _, name, old, new = max(moves)
    if number(old, 3) == number(new, 3):
        return "the coefficients hardly move."
    return f"the coefficient of {name} goes from {number(old, 3)} to {number(new, 3)}."


def outlier_finding(fit: Result, rows: Ints) -> Finding:
    table, rest = fit.per_case, _without(fit, rows)
    cases, pull = tuple(fit.dataset.cases[rows].tolist()), _pull(fit, rest)
    if len(rows) > 1:
        share = 1 - rest.model.rss / fit.model.rss if rest else share_held(fit, rows)
        names = (
            listed(fit.dataset.labels(rows)) if fit.dataset.label else f"Cases {listed([*map(str, cases)])}"
        )
        headline = f"{names if len(rows) <= MAX_NAMED else f'{len(rows)} cases'} are outliers."
        evidence = f"Together they hold {percent(share, 0 if share > 0.1 else 2)} of the residual variation."
        return Finding(
            "outlier", headline, evidence, Remedy("Flag them", FlagCases(cases, "Outlier"), pull), cases
        )
    studentized, steering = table.studentized[rows[0]], table.cook[rows[0]] >= INFLUENTIAL_IN_GLM
    headline = f"{fit.dataset.labels(rows)[0]} is {'an influential' if steering else 'an'} outlier."
    evidence = (
        f"Studentized residual {fixed(studentized)} (Bonferroni {p_phrase(outlier_p(fit, studentized))})."
    )
    if np.isnan(studentized):
        evidence = "The other cases fit exactly."
    elif outlier_p(fit, studentized) > 0.05:
        evidence = "It stands out once the rest of the model is mended."
    elif steering and pull:
        evidence, pull = f"Studentized residual {fixed(studentized)}; without it, {pull}", ""
    return Finding("outlier", headline, evidence, Remedy("Flag it", FlagCases(cases, "Outlier"), pull), cases)


def influential_row(fit: Result) -> int | None:
    """A case that moves the coefficients far more than the others do."""
    table, least = fit.per_case, INFLUENTIAL
    if fit.supports(Feature.DEVIANCE):
        allowed = max(fit.model.dispersion or 1.0, 1.0) if fit.family.fixes_dispersion else 1.0
        least = allowed * INFLUENTIAL_IN_GLM
    rows = largest(table.cook, 3, above=least / GAP)
    if not len(rows) or (own := table.cook[rows[0]]) < least:
        return None
    if fit.model.df_residual < 5 or (len(rows) > 2 and own < GAP * table.cook[rows[2]]):
        return None
    return (
        None
        if abs(table.studentized[rows[0]]) < (MIN_MISS_IN_GLM if fit.supports(Feature.DEVIANCE) else MIN_MISS)
        else int(rows[0])
    )


def influence_finding(fit: Result, plan: Plan | None) -> Finding | None:
    """Unless the plan's changes would bring the case into line."""
    if (row := influential_row(fit)) is None:
        return None
    rows, own = np.array([row]), fit.per_case.cook[row]
    if plan and (plan.lacks or plan.reweighted or plan.end.spec.response != fit.spec.response):
        end, here = plan.end, plan.end.study.rows == row
        if (end.standardized[here] ** 2 * (1 / end.slack[here] - 1) < end.rank * INFLUENTIAL / 2).any():
            return None
    cases, pull = (int(fit.dataset.cases[rows[0]]),), _pull(fit, _without(fit, rows[:1]))
    evidence = f"Cook’s distance {fixed(own)}" + (f"; without it, {pull}" if pull else ".")
    finding = Finding("influence", f"{fit.dataset.labels(rows)[0]} is influential.", evidence, cases=cases)
    if _ends_a_curve(fit, row) and outlier_p(fit, fit.per_case.studentized[row]) > LEVEL:
        trust = "It ends a curve, so flagging it would only bring the next. Distrust predictions near it."
        return replace(finding, trust=trust)
    return replace(finding, remedy=Remedy("Flag it", FlagCases(cases, "Influential")))


def _ends_a_curve(fit: Result, row: int) -> bool:
    curved = {plain(variable) for variable in fit.spec.predictors if plain(variable) != variable}
    numbers = (evaluate(number, fit.dataset).values for number in curved)
    return any(values[row] in (values[fit.core].min(), values[fit.core].max()) for values in numbers)


def lone_case_finding(fit: Result) -> Finding | None:
    """One case that differs from all the others in a measured number. An indicator is meant to do that."""
    alone = fit.core[fit.per_case.leverage[fit.core] == 1][:MAX_NAMED]
    for variable in fit.spec.predictors if len(alone) else ():
        column = fit.sample.variables[variable]
        if not isinstance(variable, Name) or column.kind != "number":
            continue
        values = column.values[fit.core]
        for row in alone:
            others = values[fit.core != row]
            if not np.ptp(others) and {others[0], column.values[row]} != {0, 1}:
                return Finding(
                    "leverage",
                    f"{fit.dataset.labels(np.array([row]))[0]} alone sets the slope of {variable.column}.",
                    "Every other case has the same value, so nothing can check it.",
                    cases=(int(fit.dataset.cases[row]),),
                    trust="Only predictions at that value hold.",
                )
    return None


def leverage_finding(fit: Result) -> Finding | None:
    """A case that is far out by any standard, and stands well apart from the other unusual ones."""
    leverage, count = fit.per_case.leverage, len(judged_rows(fit))
    rows = np.flatnonzero((leverage > MIN_LEVERAGE / (2 * LEVERAGE_GAP)) & (leverage < 1))
    if leverage[rows].max(initial=0) >= MIN_LEVERAGE:
        rows = rows[leverage[rows] > 2 / _smallest_groups(fit, rows)]
    rows = rows[largest(leverage[rows], 3)]
    df, slopes = fit.model.df_residual, count - fit.model.df_residual - 1
    if not len(rows) or slopes < 1 or (own := leverage[rows[0]]) < MIN_LEVERAGE:
        return None
    # With Normal predictors, leverage has a beta distribution (Belsley, Kuh and Welsch 1980).
    chance = count * special.betainc(df / 2, slopes / 2, min((1 - own) / (1 - 1 / count), 1.0))
    third = leverage[rows[2]] if len(rows) > 2 else 0.0
    if chance >= LEVERAGE_LEVEL or own / (1 - own) < LEVERAGE_GAP * third / (1 - third):
        return None
    if _in_a_long_tail(fit, int(rows[0])):
        return None
    cases = (int(fit.dataset.cases[rows[0]]),)
    return Finding(
        "leverage",
        f"{fit.dataset.labels(rows[:1])[0]} has high leverage.",
        f"It is {number(own, 2) if own < 0.99 else 'over 0.99'}, where the mean is "
        f"{number(mean_leverage(fit), 2)}, so this one case can steer the fit.",
        cases=cases,
        trust="Check its values.",
    )


def _in_a_long_tail(fit: Result, row: int) -> bool:
    """Whether its most extreme predictor is a skewed one, whose log would make the case ordinary."""
    others = sampled_rows(fit.core[fit.core != row], 5_000)

    def distance(values: Floats) -> float:
        return float(abs(values[0] - values[1:].mean()) / (values[1:].std() or np.inf))

    columns = (column for column in fit.sample.variables.values() if column.dictionary is None)
    values = max((column.values[np.append(row, others)] for column in columns), key=distance, default=None)
    if values is None or values.min() <= 0 or len(others) < FEW_CASES:
        return False
    return bool(distance(np.log(values)) < -special.ndtri(0.005 / len(fit.core)) < distance(values))


def _smallest_groups(fit: Result, rows: Ints) -> Floats:
    """The size of each row's smallest group. A group of m gives every member a leverage of 1/m or more."""
    sizes = np.full(len(rows), np.inf)
    for variable, column in fit.sample.variables.items():
        values, own = column.values, column.values[fit.core]
        if variable in fit.encoding.levels:
            sizes = np.minimum(sizes, np.bincount(own)[values[rows]])
        elif two_valued(own):
            high = np.count_nonzero(own == own.max())
            sizes = np.minimum(sizes, np.where(values[rows] == own.max(), high, len(own) - high))
    return sizes
