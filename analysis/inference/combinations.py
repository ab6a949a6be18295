"""Tests of linear combinations of coefficients, which are typed as equations: `a = 2 * b; g[x] = g[y]`."""

import re
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.dataset import Floats
from analysis.engine.absorbed import combination_of
from analysis.engine.coefficients import (
    coefficient_directions,
    joint_test,
    standard_errors,
    t_quantile,
    why_no_error,
)
from analysis.engine.fit import inside
from analysis.grammar.expression import Call, Constant, Expression, Name, display_name
from analysis.grammar.syntax import parse_tree
from analysis.pipeline.records import Coefficient, FTest
from analysis.pipeline.result import Result
from problems import Problem, did_you_mean

MAX_CHARACTERS, MAX_OPERATORS = 5_000, 200


@dataclass(frozen=True)
class Hypothesis:
    rows: list[Coefficient]  # For each equation, its left side less its right.
    joint: FTest | None  # Of them all, where there are several.


def example_for(fit: Result) -> str:
    names = [row.name for row in fit.per_coefficient if row.term and row.se is not None]
    return f"{names[0]} = {names[1] if len(names) > 1 else 1}" if names else "Intercept = 1"


def linear_hypothesis(result: Result, text: str) -> Hypothesis:
    """An expression with no equals sign is tested against 0. Each test is two-sided."""
    equations = _equations(result, text)
    forms = np.array(list(equations.values()))
    named = np.flatnonzero(forms[:, :-1].any(axis=0)).tolist()
    compact = all(result.compact_column(column) is not None for column in named)
    fit = inside(result, compact=compact)
    if compact:
        multiples = forms[:, named] @ [combination_of(result, column) for column in named]
        forms = np.column_stack([multiples, forms[:, -1]])
    estimates = [row.estimate or 0.0 for row in fit.per_coefficient[: len(fit.encoding.columns)]]
    estimate = forms[:, :-1] @ estimates + forms[:, -1]
    directions = forms[:, fit.solution.kept] @ coefficient_directions(fit)
    se = standard_errors(fit, directions)
    t, margin = estimate / np.where(se > 0, se, np.nan), t_quantile(fit) * se
    figures = np.array(
        [estimate, se, t, 2 * special.stdtr(fit.df, -np.abs(t)), estimate - margin, estimate + margin]
    )
    rows = []
    for name, row in zip(equations, figures.T.tolist(), strict=True):
        b, error, ratio, p, low, high = (value if value == value else None for value in row)
        why = why_no_error(fit) if ratio is None else ""
        rows.append(Coefficient(name, None, None, name, b, error, ratio, p, low, high, why))
    if len(rows) == 1:
        return Hypothesis(rows, None)
    if np.linalg.matrix_rank(forms[:, :-1] / np.abs(forms[:, :-1]).max(axis=1, keepdims=True)) < len(rows):
        raise Problem("One of these equations follows from the others, or contradicts them.", "Leave it out.")
    return Hypothesis(rows, joint_test(fit, directions, estimate))


def _equations(fit: Result, text: str) -> dict[str, Floats]:
    """Each as it was typed, with the multiple of every column's coefficient and then a constant."""
    if len(text) > MAX_CHARACTERS:
        raise Problem(f"That is longer than the limit of {MAX_CHARACTERS:,} characters.", "Shorten it.")
    names = [column.name for column in fit.encoding.columns]
    # A name may hold any sign, so the names are found first, the longest before the others.
    either = (
        "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True) if name in text) or "(?!)"
    )
    pieces = re.split(rf"`({either})`|(?<![\w.`])({either})(?![\w.\[(`])|(;|\n)", text)
    typed, coded = [""], [""]
    pieces += [""] * 3
    for start in range(0, len(pieces), 4):
        between, quoted, bare, separator = pieces[start : start + 4]
        name = quoted or bare or ""
        typed[-1] += between + name
        coded[-1] += between + (f" {Name(name)} " if name else "")
        if separator:
            typed.append("")
            coded.append("")
    equations = {own.strip(): _form(fit, code) for own, code in zip(typed, coded, strict=True) if own.strip()}
    if not equations:
        raise Problem("Nothing was typed.", f"Write it like {example_for(fit)}.")
    return equations


def _form(fit: Result, code: str) -> Floats:
    places = {column.name: place for place, column in enumerate(fit.encoding.columns)}
    if unknown := re.search(r"[^\W\d][\w.]*(\([^)]*\))?\[[^\]]*\]", re.sub(r"`(\\.|[^`\\])*`", " ", code)):
        raise _unknown(fit, unknown[0])

    with np.errstate(all="ignore"):
        form = _linear(fit, places, parse_tree(code, example_for(fit)), 0)
    if not (np.abs(form) < 1e100).all():
        raise Problem(
            "That divides by 0, or has a number too large to compute with.", "Check the arithmetic."
        )
    if not form[:-1].any():
        raise Problem("That equation says nothing of any coefficient.", f"Write it like {example_for(fit)}.")
    return form


def _linear(fit: Result, places: dict[str, int], tree: Expression, depth: int) -> Floats:
    form = np.zeros(len(fit.encoding.columns) + 1)
    if depth > MAX_OPERATORS:
        raise Problem(f"An equation can have at most {MAX_OPERATORS} parts.", "Shorten it.")
    match tree:
        case Constant(float(value)):
            form[-1] = value
            return form
        case Name(name) if name in places:
            row = fit.per_coefficient[places[name]]
            if row.estimate is None:
                raise Problem(f"{name} has no estimate to test.", row.why_undefined)
            form[places[name]] = 1.0
            return form
        case Call("negative", (operand,)):
            return -_linear(fit, places, operand, depth + 1)
        case Call("+" | "-" | "*" | "/" | "==" as sign, sides) if sign != "==" or not depth:
            left, right = (_linear(fit, places, side, depth + 1) for side in sides)
            if sign in ("+", "-", "=="):
                return left + right if sign == "+" else left - right
            if sign == "*" and not left[:-1].any():
                left, right = right, left
            if not right[:-1].any():
                return np.asarray(left * right[-1] if sign == "*" else left / right[-1])
        case Name(name):
            raise _unknown(fit, name)
    raise Problem(
        "Coefficients can only be added, subtracted, and multiplied or divided by numbers.",
        f"Write it like {example_for(fit)}, with the names that the table of coefficients has.",
    )


def _unknown(fit: Result, name: str) -> Problem:
    names = [column.name for column in fit.encoding.columns]
    hint = "Use the names in the table of coefficients. A baseline level has none, since it stands at 0."
    baselines = (f"{display_name(variable)}[{level}]" for variable, level in fit.encoding.baselines.items())
    return Problem(
        f"There is no coefficient “{name}”.", hint if name in baselines else did_you_mean(name, names, hint)
    )
