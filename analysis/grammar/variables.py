"""The values of an expression over a dataset. A new function needs one entry in FUNCTIONS."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from analysis.dataset import (
    Column,
    Dataset,
    Floats,
    Ints,
    Mask,
    date_days,
    date_text,
    level_text,
    number_text,
)
from analysis.grammar.expression import CASE_NUMBERS, Call, Constant, Expression, Name, display_name
from analysis.grammar.spelling import Spelling
from problems import Problem
from settings import MAX_LEVELS

Operand = Column | float | str


@dataclass(frozen=True)
class Function:
    """In a spelling, {0}, {1}, … are the arguments and then what was learnt; {rest} lists all the others."""

    compute: Callable[..., Column | Floats]
    spelling: Spelling
    example: str  # Of numbers x and z and a category g. The tests run it through both scripts.
    arguments: range = range(1, 2)
    condition: bool = False  # Its value is 1, 0, or NaN where it cannot be told.
    definition: Spelling | None = None  # Of a function that the spelling calls and the language lacks.
    # From the arguments, numbers such as knots or a median, which `compute` gets as further arguments.
    learn: Callable[..., Sequence[float | Sequence[float]]] | None = None
    same_case: bool = True  # False where it reads only other cases' values, as a lag does.

    def __post_init__(self) -> None:
        for pattern in (self.spelling.r, self.spelling.python):
            given = next(place for place in count() if f"{{{place}}}" not in pattern)
            if given < self.arguments[-1] and "{rest}" not in pattern:
                raise ValueError(f"The spelling {pattern} leaves out an argument of {self.example}.")


def evaluate(variable: Expression, dataset: Dataset, learnt_from: Dataset | None = None) -> Column:
    """Values that cannot be computed, such as the log of 0, come back as missing.

    For new cases, `learnt_from` is the model's own data, so that they are coded as the old ones were.
    """
    if isinstance(variable, Name):
        return dataset.column(variable.column)
    with np.errstate(all="ignore"):
        column = _operand(variable, dataset, learnt_from)
    if not isinstance(column, Column):
        raise Problem(f"{variable} does not involve any column.", "Build it from at least one column.")
    return column


def learnt(expression: Call, dataset: Dataset) -> Sequence[float | Sequence[float]]:
    learn = FUNCTIONS[expression.function].learn
    return learn(*(_operand(part, dataset, None) for part in expression.arguments)) if learn else ()


def is_condition(expression: Expression) -> bool:
    return isinstance(expression, Call) and FUNCTIONS[expression.function].condition


def numbers_of(operand: Operand) -> Any:
    """The operand as a number or an array of them, or else the reason why it is not one."""
    if isinstance(operand, str):
        raise Problem(
            f"“{operand}” is in quotes, so it is not a number.", "A column's name goes in backticks."
        )
    if not isinstance(operand, Column):
        return np.float64(operand)
    if operand.dictionary is not None:
        raise Problem(
            f"{operand.name} holds {'words' if operand.kind == 'text' else 'categories'}, not numbers.",
            operand.why_text or "Choose a column of numbers, or change this column's kind.",
        )
    return operand.values


def category(name: str, codes: Ints, levels: list[str]) -> Column:
    return Column(name, "category", codes.astype(np.int32, copy=False), pa.array(levels, pa.string()))


def _operand(expression: Expression, dataset: Dataset, learnt_from: Dataset | None) -> Operand:
    if isinstance(expression, Constant):
        return expression.value
    if isinstance(expression, Name):
        return dataset.column(expression.column)
    function = FUNCTIONS[expression.function]
    operands: list[Any] = [_operand(part, dataset, learnt_from) for part in expression.arguments]
    if expression.function == CASE_NUMBERS:
        operands.insert(0, Column("case", "number", dataset.cases))
    if function.learn:
        operands += function.learn(*operands) if learnt_from is None else learnt(expression, learnt_from)
    result = function.compute(*operands)
    if isinstance(result, Column):
        return replace(result, name=display_name(expression), description="", why_text="")
    if np.ndim(result) == 0:
        if not np.isfinite(result):
            raise Problem(f"{expression} is undefined.", "Check the arithmetic.")
        return float(result)
    return Column(display_name(expression), "number", np.where(np.isfinite(result), result, np.nan))


def _arithmetic(compute: Callable[..., Floats]) -> Callable[..., Floats]:
    return lambda *operands: compute(*map(numbers_of, operands))


def _power(base: Floats, exponent: Floats) -> Floats:
    # IEEE arithmetic calls NaN^0 and 1^NaN one; a missing value must stay missing.
    return np.where(np.isnan(base) | np.isnan(exponent), np.nan, base**exponent)


def _decided(truth: Mask, *operands: Operand) -> Floats:
    answer = np.array(truth, np.float64)
    for operand in operands:
        if isinstance(operand, Column) and operand.missing is not None:
            answer[operand.missing] = np.nan
    return answer


def _level(operand: Operand) -> str:
    if isinstance(operand, Column):
        raise Problem(f"{operand.name} is a column where a value was expected.", "Put words in quotes.")
    return level_text(operand)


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
        wanted = set(map(_level, values))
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


def recode(column: Column, levels: list[str]) -> Ints:
    """A category's positions in other levels: -1 where it is missing or has a level not among them."""
    if column.levels == levels:
        return column.values
    position = {level: code for code, level in enumerate(levels)}
    codes: Ints = np.array([position.get(level, -1) for level in column.levels] + [-1], np.int32)[
        column.values
    ]
    return codes


def _truth(operand: Operand) -> Any:
    values = numbers_of(operand)
    if np.any((values != 0) & (values != 1) & ~np.isnan(values)):
        raise Problem("Each side of and, or and not must be a condition.", "Write x == 1 or x == 2 in full.")
    return values


def _either(left: Floats, right: Floats) -> Floats:
    return np.where((left == 1) | (right == 1), 1.0, left + right)


def _both(left: Floats, right: Floats) -> Floats:
    return np.where((left == 0) | (right == 0), 0.0, left * right)


def _column(operand: Operand) -> Column:
    if not isinstance(operand, Column):
        raise Problem(f"“{operand}” is a constant, not a column.", "A column's name goes in backticks.")
    return operand


def _factor(operand: Operand) -> Column:
    column = _column(operand)
    if column.dictionary is not None:
        return replace(column, kind="category")
    distinct = np.unique(column.values[~np.isnan(column.values)])
    if len(distinct) > 50 * MAX_LEVELS:  # A filter may still bring fewer than this within the limit.
        raise too_many_levels(column.name, len(distinct))
    codes = np.where(np.isnan(column.values), -1, np.searchsorted(distinct, column.values))
    write = date_text if column.kind == "date" else number_text
    return category(column.name, codes, [write(value + 0.0) for value in distinct.tolist()])


def too_many_levels(name: str, levels: int) -> Problem:
    return Problem(
        f"{name} has {levels:,} levels; the limit is {MAX_LEVELS:,}.",
        "Use it as a number, or group its values first.",
    )


def _merge(operand: Operand, *merged: Operand) -> Column:
    """The merged levels become one, named "a + b", in the place of the first."""
    column, members = _factor(operand), dict.fromkeys(map(_level, merged))
    renamed = [" + ".join(members) if level in members else level for level in column.levels]
    levels = list(dict.fromkeys(renamed))
    return category(column.name, recode(category(column.name, column.values, renamed), levels), levels)


def _is_listed(cases: Column, *numbers: float) -> Floats:
    return np.isin(cases.values, numbers).astype(np.float64)


def _is_missing(operand: Operand) -> Floats:
    column = _column(operand)
    return np.zeros(len(column.values)) if column.missing is None else column.missing.astype(np.float64)


def _operator(sign: str, compute: Callable[..., Floats], condition: bool = False) -> Function:
    """One that R and Python write as formulas do."""
    pattern = f"{{0}} {sign} {{1}}"
    return Function(compute, Spelling(pattern, pattern), f"x {sign} z", PAIR, condition)


def _from_numpy(name: str) -> Function:
    return Function(
        _arithmetic(getattr(np, name)), Spelling(f"{name}({{0}})", f"np.{name}({{0}})"), f"{name}(x)"
    )


def _joining(word: str, sign: str, join: Callable[[Floats, Floats], Floats]) -> Function:
    function = _operator(sign, lambda left, right: join(_truth(left), _truth(right)), condition=True)
    return replace(function, example=f"x > 1 {word} z > 1")


PAIR, MANY = range(2, 3), range(2, 10**6)
FUNCTIONS: dict[str, Function] = {
    "+": _operator("+", _arithmetic(np.add)),
    "-": _operator("-", _arithmetic(np.subtract)),
    "*": _operator("*", _arithmetic(np.multiply)),
    "/": _operator("/", _arithmetic(np.divide)),
    "^": Function(_arithmetic(_power), Spelling("{0}^{1}", "{0} ** {1}"), "x^z", PAIR),
    "negative": Function(_arithmetic(np.negative), Spelling("-{0}", "-{0}"), "-x"),
    **{name: _from_numpy(name) for name in ("log", "log10", "log2", "exp", "sqrt", "abs")},
    "<": _operator("<", _ordering(operator.lt), condition=True),
    "<=": _operator("<=", _ordering(operator.le), condition=True),
    ">": _operator(">", _ordering(operator.gt), condition=True),
    ">=": _operator(">=", _ordering(operator.ge), condition=True),
    "==": _operator("==", _equal, condition=True),
    "!=": _operator("!=", lambda left, right: 1 - _equal(left, right), condition=True),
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
    "factor": Function(_factor, Spelling("{0}", "{0}"), "factor(x)"),
    "merge": Function(
        _merge,
        Spelling("merged({0}, {rest})", "merged({0}, {rest})"),
        'merge(g, "a", "b")',
        range(3, MANY.stop),
        definition=Spelling(
            "# The levels become one, under the name of the first.\n"
            "merged <- function(values, levels) replace(values, values %in% levels, levels[1])",
            "def merged(values, levels):\n"
            '    """The levels become one, under the name of the first."""\n'
            "    return values.mask(values.isin(levels), levels[0])",
        ),
    ),
    CASE_NUMBERS: Function(
        _is_listed,
        Spelling("case %in% {rest}", 'data["case"].isin({rest})'),
        "cases(3, 5, 9)",
        range(1, MANY.stop),
        condition=True,
    ),
    "is.na": Function(_is_missing, Spelling("is.na({0})", "{0}.isna()"), "is.na(x)", condition=True),
}
