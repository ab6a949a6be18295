"""Fitted equations as text."""

import math
from collections import Counter

from analysis.diagnostics.residuals import response_spread
from analysis.grammar.expression import PRECEDENCE, Call, Expression, Name, abbreviated
from analysis.grammar.variables import is_condition
from analysis.inference.equations import Equation, fitted_equation, group_equations
from analysis.inference.meaning import ranges
from analysis.model.spec import Term
from analysis.pipeline.fixed_effects import many_effects
from analysis.pipeline.result import Result
from analysis.wording.formats import number
from reports.table import Heading, Table

# Past the first, a term of several coefficients is named as a whole. Past the second there is no equation.
FOLDED_FROM, MAX_PARTS, SEVERAL = 25, 300, 6
EFFECT = "effect\u00a0of"


def spoken_name(variable: Expression) -> str:
    """A variable as a sentence or an equation names it: without I(), and with no long list of cases."""
    variable = abbreviated(variable)
    match variable:
        case Name(column) | Call("factor", (Name(column),)):
            return column
        case Call("merge" | "lump" | "cut" | "fill", (inner, *_)):
            return spoken_name(inner)
        case Call("^", (_, degree)) if str(degree) in ("2", "3"):
            return str(variable)[:-2] + "²³"[int(str(degree)) - 2]
        case Call(function) if function in PRECEDENCE:
            return f"({variable})"
    return str(variable)


def setting_text(variable: Expression, value: str) -> str:
    if is_condition(variable):
        return f"{spoken_name(variable)} is {'true' if value == '1' else 'false'}"
    return f"{spoken_name(variable)} is {value}"


def equation_text(fit: Result, equation: Equation) -> str:
    assert fit.spec.response
    words, digits = [], _digits(fit, equation)
    terms = {product: Term(tuple(own for own, _ in product)) for product in equation.parts}
    sizes, effects = Counter(terms.values()), many_effects(fit)
    long = len(fit.encoding.columns) - (len(fit.encoding.spans[effects]) if effects else 0) > FOLDED_FROM
    folded = [term for term, size in sizes.items() if long and size >= SEVERAL and term != effects]
    folded += [effects] if effects else []
    parts = [part for part in equation.parts.items() if terms[part[0]] not in folded]
    if len(parts) > MAX_PARTS:
        return (
            f"It is too long to write out. The coefficient table has all {len(fit.estimated):,} coefficients."
        )
    for product, multiplier in parts:
        names = [
            spoken_name(variable) + ("" if level is None else f"[{level}]") for variable, level in product
        ]
        # A part is never split across lines.
        part = f"{'−' if multiplier < 0 else '+'} {_rounded(abs(multiplier), digits)} {' × '.join(names)}"
        words.append(part.strip().replace(" ", "\u00a0"))
    for term in folded:
        words.append(f"+ {EFFECT} {' × '.join(map(spoken_name, term.variables))}".replace(" ", "\u00a0"))
    right = " ".join(words) or "+\u00a00"
    sign = "−" if right.startswith("−") else ""
    offsets = "".join(f" +\u00a0{spoken_name(offset)}" for offset in fit.spec.offsets)
    left = fit.scale if fit.sample.yes_or_no else spoken_name(fit.spec.response)
    left = f"predicted {left}" if fit.family.link == "identity" else f"{fit.family.link}(predicted {left})"
    if fit.family.link == "logit" and fit.sample.yes_or_no:
        left = f"logit {fit.scale}"
    return f"{left} = {sign}{right[2:]}{offsets}"


def _rounded(size: float, digits: int) -> str:
    """With an exponent, the usual four digits become three, which may be too few."""
    text = number(size, max(digits, 4))
    return number(size, 5) if "e" in text and digits == 4 else text


def _digits(fit: Result, equation: Equation) -> int:
    """Enough that rounding moves no prediction by much, where large parts cancel, as with years squared."""
    plain = (own for own in ranges(fit).items() if fit.sample.variables[own[0]].is_one_number)
    reach = {variable: max(map(abs, ends)) for variable, ends in plain}
    parts = (
        abs(multiplier) * math.prod(reach.get(variable, 1.0) for variable, _ in product)
        for product, multiplier in equation.parts.items()
    )
    spread = response_spread(fit) if fit.family.link == "identity" else 1.0
    return len(str(int(min(max(parts, default=0.0) / spread, 1e12)))) + 2


def equations_table(fit: Result) -> Table:
    """The fitted equation, then one for each group."""
    headings = [
        Heading("Group", numeric=False),
        Heading("Cases"),
        Heading("Equation", "The model with its coefficients put in.", numeric=False),
    ]
    if fit.infinite:
        none = "It has none, since separation leaves some coefficients without an estimate."
        return Table("Equations", headings, [["All", f"{len(fit.core):,}", none]])
    equations = [fitted_equation(fit), *group_equations(fit)]
    rows = [
        [
            ", ".join(setting_text(*setting) for setting in equation.group.items()) or "All",
            f"{equation.cases:,}",
            equation_text(fit, equation) + ("" if equation.unique else " †"),
        ]
        for equation in equations
    ]
    notes = []
    if fit.family.link == "logit":
        notes.append("The logit is the log-odds, log(P / (1 − P)), so P = 1 / (1 + exp(−logit)).")
    if any(EFFECT in row[2] for row in rows):
        notes.append(
            "An “effect of” stands for a term's many coefficients, which are in the coefficient table."
        )
    if any("[" in row[2] for row in rows) and fit.encoding.levels:
        last = "−1 for the level that has no coefficient, " if fit.spec.coding == "sum" else ""
        notes.append(f"A name with a level in square brackets is 1 for that level, {last}and 0 otherwise.")
    if fit.encoding.parts:
        notes.append("[1], [2], … are the parts of a curve; [missing] is 1 where a median stands in.")
    if not all(equation.unique for equation in equations):
        notes.append(
            "† Some coefficients are not estimable, so other equations fit these cases just as well."
        )
    if len(fit.indicated):
        notes.append("These are for the cases that are not flagged.")
    return Table("Equations", headings, rows, notes)
