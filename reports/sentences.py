"""Each coefficient in a plain sentence, or the reason why no simple one is true."""

import math
from collections.abc import Callable

from analysis.building.family_edits import exposure_of
from analysis.building.forms import base_of, centre_of, power_parts, uncentred
from analysis.building.reexpression import LOG_BASES
from analysis.dataset import date_text
from analysis.grammar.expression import Call, Constant, Expression, calls_in
from analysis.grammar.functions.shapes import MISSING_PART
from analysis.grammar.variables import evaluate
from analysis.inference.meaning import (
    Meaning,
    Parabola,
    indicators,
    meaning_of,
    parabolas,
    ranges,
    spline_rises,
)
from analysis.model.spec import Term
from analysis.pipeline.encoding import Setting
from analysis.pipeline.fixed_effects import many_effects
from analysis.pipeline.glm_families import GeneralizedLinear
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from analysis.wording.formats import number, short_number
from reports.equations import setting_text, spoken_name
from reports.response_words import difference, level_text, linear_name, logged, ratio_text, size_text
from reports.table import Cell, Heading, Table

MAX_SENTENCES = 100
MAX_PARTNERS_NAMED = 4
ALLOWING = ", after allowing for the other predictors"
NONE_TRUE = "No simple sentence is true"
# For the log of a predictor: the change to speak of, as a ratio and in words.
RATIOS = {"log": (1.1, "10% higher"), "log2": (2.0, "twice as high"), "log10": (10.0, "ten times as high")}


def sentences_table(fit: Result) -> Table:
    table, effects = fit.per_coefficient, many_effects(fit)
    named: dict[object, tuple[int, str]] = {}
    for index, row in enumerate(table):
        whole = row.term if _spline_in(fit, row) or row.term == effects else None  # It has one sentence.
        named.setdefault(whole or index, (index, whole.name if whole else row.name))
    rows = [
        [Cell(name, tone="flagged" if table[index].case else ""), Cell(coefficient_sentence(fit, index))]
        for index, name in list(named.values())[:MAX_SENTENCES]
    ]
    notes = [
        "These describe association in these cases. They do not say what changing a predictor would cause."
    ]
    if logged(fit.spec.response) and fit.family.link == "identity":
        notes.append("A prediction taken back from logs is a geometric mean, roughly a median.")
    if len(named) > len(rows):
        notes.append(f"The first {len(rows)} of {len(named):,} coefficients.")
    headings = [Heading("Coefficient", numeric=False), Heading("Meaning", numeric=False)]
    return Table("Coefficients in words", headings, rows, notes)


def coefficient_sentence(fit: Result, index: int) -> str:
    """`index` is a row of the coefficient table."""
    row = fit.per_coefficient[index]
    if row.term and row.term == many_effects(fit):
        name = spoken_name(row.term.variables[0])
        return (
            f"Fixed effects: each {name} has a level of its own, so the other coefficients describe "
            f"differences within one {name}."
        )
    if row.term and (spline := _spline_in(fit, row)):
        return _spline(fit, row.term, spline)
    if row.estimate is None:
        return row.why_undefined
    if row.case:
        return f"This case's {difference(fit, row.estimate).stated} than the other cases would predict."
    meaning = meaning_of(fit, index)
    if not meaning.separable:
        return f"{NONE_TRUE}: the data cannot separate this coefficient from others that it also stands for."
    if gaps := [own for own, part in meaning.changed if own in fit.encoding.parts and part == MISSING_PART]:
        return _gap(fit, gaps[0], meaning, row.estimate)
    if row.term in parabolas(fit):
        return _curve(fit, row, parabolas(fit)[row.term])
    if meaning.tied:
        one, other = map(spoken_name, meaning.tied)
        if not meaning.changed:
            return (
                f"{NONE_TRUE}: it is the prediction with both {one} and {other} at rest, but they are tied."
            )
        return f"{NONE_TRUE}: {one} and {other} cannot move apart, so read their terms together."
    if len(meaning.changed) > 2:
        return f"{NONE_TRUE}: it tells how an interaction itself varies with another variable."
    where = _where(fit, meaning)
    if not meaning.changed:
        sentence = level_text(fit, row.estimate)
    elif len(meaning.changed) == 1:
        sentence = _effect(fit, meaning, row.estimate)
    else:
        sentence = _interaction(fit, meaning, row.estimate)
    text = f"{where}, {sentence}" if where else sentence
    return f"{text[0].upper()}{text[1:]}{_allowing(fit, meaning)}.{_beyond(fit, meaning)}"


def _spline_in(fit: Result, row: Coefficient) -> Call | None:
    variables = row.term.variables if row.term else ()
    splines = (own for own in variables if own in fit.encoding.parts and isinstance(own, Call))
    return next((own for own in splines if not fit.sample.variables[own].is_one_number), None)


def _spline(fit: Result, term: Term, spline: Call) -> str:
    inner, count = spline.arguments[0], len(fit.encoding.spans[term])
    if len(term.variables) > 1:
        others = " and ".join(spoken_name(own) for own in term.variables if own != spline)
        return f"Together these let the curve in {spoken_name(inner)} differ with {others}. Effects draws it."
    text = f"Its {count} coefficients together draw a curve in {spoken_name(inner)}, which Effects shows."
    if not (rise := spline_rises(fit).get(term)):
        return text
    base = base_of(inner)
    values = evaluate(base, fit.dataset).values
    low, high = sorted([rise.from_row, rise.to_row], key=values.__getitem__)
    change = difference(fit, rise.change if low == rise.from_row else -rise.change)
    upper, lower = (_value(fit, spline, values[row]) for row in (high, low))
    allowing = ALLOWING if len(fit.spec.predictors) > 1 else ""
    return (
        f"{text} The predicted {change.stated} where {spoken_name(base)} is {upper}, its upper quartile, "
        f"than at {lower}, its lower{allowing}."
    )


def _gap(fit: Result, variable: Expression, meaning: Meaning, estimate: float) -> str:
    filled = next(own for own in calls_in(variable) if own.function == "fill")
    if len(meaning.changed) > 1 or meaning.partners:
        return f"It sets apart the cases where {spoken_name(filled)} is missing, within an interaction."
    return (
        f"The predicted {difference(fit, estimate).stated} where {spoken_name(filled)} is missing than where "
        f"it is at its median{_allowing(fit, meaning)}."
    )


def _contrast(fit: Result, setting: Setting) -> tuple[str, str] | None:
    """The two groups that a category or an indicator compares."""
    variable, level = setting
    if level is None and variable not in indicators(fit):
        return None
    if level is not None and fit.spec.coding == "sum":
        return f"where {setting_text(variable, level)}", "on average over its levels"
    other = setting_text(variable, fit.encoding.baselines.get(variable, "0"))
    return f"where {setting_text(variable, '1' if level is None else level)}", f"where {other}"


def _each(fit: Result, variable: Expression) -> str:
    """Such as “each extra year of date”."""
    inner = uncentred(variable)
    match inner:
        case Call("trend", (date, Constant(unit))):
            return f"each extra {unit} of {spoken_name(date)}"
        case Call("scale", (scaled,)):
            return f"each extra standard deviation of {spoken_name(scaled)}"
    column = evaluate(inner, fit.dataset)
    return f"each extra {column.unit or ('day' if column.kind == 'date' else 'unit')} of {spoken_name(inner)}"


def _at_rest(fit: Result, variable: Expression) -> str:
    """Where it is 0."""
    match variable:
        case Call("trend", (date, _)):
            return f"{spoken_name(date)} is at its earliest"
        case Call("scale", (scaled,)):
            return f"{spoken_name(scaled)} is at its mean"
        case Call("ns" | "poly", _):
            return f"every part of {spoken_name(variable)} is 0"
    inner = uncentred(variable)
    return setting_text(inner, _value(fit, inner, centre_of(variable)))


def _value(
    fit: Result, variable: Expression, value: float, write: Callable[[float], str] = short_number
) -> str:
    return date_text(round(value)) if evaluate(variable, fit.dataset).kind == "date" else write(value)


def _effect(fit: Result, meaning: Meaning, estimate: float) -> str:
    variable = meaning.changed[0][0]
    if groups := _contrast(fit, meaning.changed[0]):
        return f"the predicted {difference(fit, estimate).stated} {groups[0]} than {groups[1]}"
    if log := logged(variable):
        ratio, words = RATIOS[log[1]]
        change = difference(fit, estimate * math.log(ratio, LOG_BASES[log[1]]))
        return f"cases with {spoken_name(log[0])} {words} have {change.had}"
    return f"{_each(fit, variable)} goes with {difference(fit, estimate).had}"


def _interaction(fit: Result, meaning: Meaning, estimate: float) -> str:
    first, second = sorted(meaning.changed, key=lambda setting: _contrast(fit, setting) is not None)
    subject = f"the slope of {linear_name(fit)} on {spoken_name(uncentred(first[0]))}"
    if groups := _contrast(fit, first):
        subject = f"the gap in predicted {linear_name(fit)} ({groups[0]}, less {groups[1]})"
    size = size_text(estimate)
    if isinstance(fit.family, GeneralizedLinear) and estimate and -5 < estimate < 30:
        of = f"({groups[0]}, against {groups[1]})" if groups else f"for {_each(fit, first[0])}"
        subject, size = f"the {fit.family.ratio} {of}", ratio_text(estimate)
    if groups := _contrast(fit, second):
        return f"{subject} is {size} {groups[0]} than {groups[1]}"
    return f"{subject} is {size} for {_each(fit, second[0])}"


def _where(fit: Result, meaning: Meaning) -> str:
    levels, averaged = fit.encoding.baselines, fit.spec.coding == "sum"
    numbers = [variable for variable in meaning.partners if variable not in levels]
    categories = [variable for variable in meaning.partners if variable in levels]
    settings = [setting_text(variable, level or "") for variable, level in meaning.within]
    whose = "that it interacts with" if meaning.changed else "in the model"
    if len(numbers) > MAX_PARTNERS_NAMED:
        settings.append(f"every number {whose} is 0")
    else:
        settings += [_at_rest(fit, variable) for variable in numbers]
    if not averaged and len(categories) > MAX_PARTNERS_NAMED:
        settings.append(f"every category {whose} is at its baseline")
    elif not averaged:
        settings += [setting_text(variable, levels[variable]) for variable in categories]
    if fit.spec.offsets and not meaning.changed:
        exposure = exposure_of(fit.spec)
        settings.append(setting_text(exposure, "1") if exposure else "the offset is 0")
    parts = [f"where {' and '.join(settings)}"] if settings else []
    if averaged and categories:
        parts.append(f"averaging over the levels of {' and '.join(map(spoken_name, categories))}")
    return ", ".join(parts)


def _allowing(fit: Result, meaning: Meaning) -> str:
    named = {*meaning.partners, *(variable for variable, _ in meaning.changed + meaning.within)}
    unnamed = [variable for variable in fit.spec.predictors if variable not in named]
    others = any(
        not (power := power_parts(other)) or power.base not in map(uncentred, named) for other in unnamed
    )
    return ALLOWING if others else ""


def _beyond(fit: Result, meaning: Meaning) -> str:
    ends = ranges(fit)
    numbers = (one for one in meaning.partners if fit.sample.variables[one].is_one_number)
    far = [one for one in numbers if not ends[one][0] <= 0 <= ends[one][1]]
    if not far:
        return ""
    return f" That is outside the data: {spoken_name(far[0])} is never {_value(fit, far[0], 0)}."


def _curve(fit: Result, row: Coefficient, curve: Parabola) -> str:
    name, (low, high) = spoken_name(curve.variable), ranges(fit)[curve.variable]
    allowing = ALLOWING if len(fit.spec.predictors) > 2 else ""
    if row.term and row.term.variables[0] == curve.variable:
        outside = "" if low <= curve.centre <= high else ", outside the data"
        return (
            f"The slope of {linear_name(fit)} on {name} changes with {name}. It is {number(curve.slope)} "
            f"where {name} is {_value(fit, curve.variable, curve.centre)}{outside}{allowing}."
        )
    if curve.turning_point is None:
        return f"The fitted curve in {name} does not bend."
    bend, extreme = ("upward", "lowest") if curve.curvature > 0 else ("downward", "highest")
    turn = "It does not turn within the data."
    if low <= curve.turning_point <= high:
        turn = f"It is {extreme} where {name} is {_value(fit, curve.variable, curve.turning_point, number)}."
    curve_name = "The curve" if fit.family.link == "identity" else f"The curve of the {linear_name(fit)}"
    return (
        f"{curve_name} bends {bend}: its slope is {size_text(2 * curve.curvature)} for "
        f"{_each(fit, curve.variable)}{allowing}. {turn}"
    )
