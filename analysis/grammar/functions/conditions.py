"""Comparisons, logic, and the choice between two values."""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from analysis.dataset import (
    Column,
    Floats,
    Mask,
    date_days,
    level_text,
)
from analysis.grammar.expression import CASE_NUMBERS
from analysis.grammar.functions.arithmetic import infix
from analysis.grammar.operands import (
    MANY,
    Function,
    Operand,
    category,
    coalesced,
    column_of,
    level_of,
    numbers_of,
    recode,
)
from analysis.grammar.spelling import Spelling
from problems import Problem


def _decided(truth: Mask, *operands: Operand) -> Floats:
    answer = np.array(truth, np.float64)
    for operand in operands:
        if isinstance(operand, Column) and operand.missing is not None:
            answer[operand.missing] = np.nan
    return answer


def _has_levels(operand: Operand) -> bool:
    return isinstance(operand, Column) and operand.dictionary is not None


def _number_like(operand: Operand, other: Operand) -> Any:
    """Beside a date, a constant must be a date: 2020 would be read as days since 1970."""
    if isinstance(operand, Column) or not (isinstance(other, Column) and other.kind == "date"):
        return numbers_of(operand)
    if (days := date_days(operand) if isinstance(operand, str) else None) is None:
        raise Problem(f"{other.name} holds dates.", 'Compare it with a date in quotes: "2020-01-31".')
    return days


def _ordering(compare: Callable[[Any, Any], Mask]) -> Callable[..., Floats]:
    def compute(left: Operand, right: Operand) -> Floats:
        return _decided(compare(_number_like(left, right), _number_like(right, left)), left, right)

    return compute


def _among(subject: Operand, *values: Operand) -> Floats:
    if isinstance(subject, Column) and _has_levels(subject):
        wanted = set(map(level_of, values))
        return _decided(
            np.array([level in wanted for level in subject.levels] + [False])[subject.values], subject
        )
    if any(isinstance(value, Column) for value in values):
        return reduce(_either, (_equal(subject, value) for value in values))
    return _decided(np.isin(numbers_of(subject), [_number_like(value, subject) for value in values]), subject)


def _equal(left: Operand, right: Operand) -> Floats:
    if not isinstance(left, Column) or not isinstance(right, Column):
        return _among(right, left) if isinstance(right, Column) else _among(left, right)
    if _has_levels(left) and _has_levels(right):
        return _decided(left.values == recode(right, left.levels), left, right)
    return _decided(numbers_of(left) == numbers_of(right), left, right)


def _truth(operand: Operand) -> Any:
    values = numbers_of(operand)
    if np.any((values != 0) & (values != 1) & ~np.isnan(values)):
        raise Problem("Each side of and, or and not must be a condition.", "Write x == 1 or x == 2 in full.")
    return values


def _either(left: Floats, right: Floats) -> Floats:
    return np.where((left == 1) | (right == 1), 1.0, left + right)


def _both(left: Floats, right: Floats) -> Floats:
    return np.where((left == 0) | (right == 0), 0.0, left * right)


def _is_listed(cases: Column, *numbers: float) -> Floats:
    return np.isin(cases.values, numbers).astype(np.float64)


def _is_missing(operand: Operand) -> Floats:
    column = column_of(operand)
    return np.zeros(len(column.values)) if column.missing is None else column.missing.astype(np.float64)


def _if_else(condition: Operand, yes: Operand, no: Operand) -> Column | Floats:
    truth = numbers_of(column_of(condition))
    if np.any((truth != 0) & (truth != 1) & ~np.isnan(truth)):
        raise Problem("ifelse() starts with a condition.", "Write it like ifelse(x > 5, 5, x).")
    in_words = [isinstance(branch, str) or _has_levels(branch) for branch in (yes, no)]
    if not any(in_words):
        return np.where(truth == 1, numbers_of(yes), np.where(truth == 0, numbers_of(no), np.nan))
    if not all(in_words):
        raise Problem(
            "ifelse() gives words on one side and numbers on the other.", "Put both in quotes, or neither."
        )
    # The level for “no” comes first, so that it is the baseline.
    return coalesced(_words_where(truth == 0, no), _words_where(truth == 1, yes))


def _words_where(chosen: Mask, words: Operand) -> Column:
    if isinstance(words, Column):
        return category(words.name, np.where(chosen, words.values, -1), words.levels)
    return category("", np.where(chosen, 0, -1), [level_text(words)])


def _joining(word: str, sign: str, join: Callable[[Floats, Floats], Floats]) -> Function:
    function = infix(sign, lambda left, right: join(_truth(left), _truth(right)), condition=True)
    return replace(function, example=f"x > 1 {word} z > 1")


CONDITIONS = {
    "<": infix("<", _ordering(operator.lt), condition=True),
    "<=": infix("<=", _ordering(operator.le), condition=True),
    ">": infix(">", _ordering(operator.gt), condition=True),
    ">=": infix(">=", _ordering(operator.ge), condition=True),
    "==": infix("==", _equal, condition=True),
    "!=": infix("!=", lambda left, right: 1 - _equal(left, right), condition=True),
    "in": Function(
        _among,
        Spelling("among({0}, {rest})", "among({0}, {rest})"),
        'g in ("a", "b")',
        MANY,
        condition=True,
        definition=Spelling(
            "among <- function(values, choices) replace(values %in% choices, is.na(values), NA)",
            "def among(values, choices):\n"
            '    return values.isin(choices).astype("boolean").mask(values.isna())',
        ),
    ),
    "and": _joining("and", "&", _both),
    "or": _joining("or", "|", _either),
    "not": Function(
        lambda operand: 1 - _truth(operand), Spelling("!{0}", "~{0}"), "not x > 1", condition=True
    ),
    CASE_NUMBERS: Function(
        _is_listed,
        Spelling("case %in% {rest}", 'data["case"].isin({rest})'),
        "cases(3, 5, 9)",
        range(1, MANY.stop),
        condition=True,
    ),
    "is.na": Function(_is_missing, Spelling("is.na({0})", "{0}.isna()"), "is.na(x)", condition=True),
    "ifelse": Function(
        _if_else,
        Spelling("ifelse({0}, {1}, {2})", "ifelse({0}, {1}, {2})"),
        "ifelse(x > 1, z, 0)",
        range(3, 4),
        definition=Spelling(
            "",
            "def ifelse(condition, yes, no):\n"
            "    yes, no = (pd.Series(branch, condition.index).astype(object) for branch in (yes, no))\n"
            "    chosen = yes.where(condition.fillna(0) == 1, no).mask(condition.isna(), None)\n"
            '    return chosen.astype("string[python]" if chosen.map(type).eq(str).any() else "Float64")',
        ),
    ),
}
