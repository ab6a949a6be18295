"""What a function of formulas is, and what it may ask of its arguments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from analysis.dataset import Column, Floats, Ints, level_text
from analysis.grammar.spelling import Spelling
from problems import Problem
from settings import MAX_ABSORBED_LEVELS, MAX_LEVELS

Operand = Column | float | str
Learnt = Sequence[float | Sequence[float] | Sequence[str]]
PAIR, MANY = range(2, 3), range(2, 10**6)


@dataclass(frozen=True)
class Function:
    """In a spelling, {0}, {1}, … are the arguments and then what was learnt; {rest} lists all the others."""

    compute: Callable[..., Column | Floats]
    spelling: Spelling
    example: str  # Of numbers x and z, a category g and a date d. The tests run it through both scripts.
    arguments: range = range(1, 2)
    condition: bool = False  # Its value is 1, 0, or NaN where it cannot be told.
    definition: Spelling | None = None  # Of a function that the spelling calls and the language lacks.
    # From the arguments, such things as knots or a median, which `compute` gets as further arguments.
    learn: Callable[..., Learnt] | None = None
    keyword: str = ""  # What R calls the second argument, which may be written df = 4.
    regroups: bool = False  # Each level of a category goes into one level, so a script needs only the table.
    looks_back: bool = False  # In place of the number of periods, `compute` gets the earlier values.
    same_case: bool = True  # False where it reads only other cases' values, as a lag does.

    def __post_init__(self) -> None:
        for pattern in (self.spelling.r, self.spelling.python):
            given = next(place for place in count() if f"{{{place}}}" not in pattern)
            if given < self.arguments[-1] and "{rest}" not in pattern and not self.learn:
                raise ValueError(f"The spelling {pattern} leaves out an argument of {self.example}.")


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
    if operand.parts:
        raise Problem(
            f"{operand.name} stands for several columns, so it can only be a predictor as it is.",
            "Put a spline or a polynomial outermost, as in ns(log(x), 4).",
        )
    return operand.values


def category(name: str, codes: Ints, levels: list[str]) -> Column:
    return Column(name, "category", codes.astype(np.int32, copy=False), pa.array(levels, pa.string()))


def recode(column: Column, levels: list[str]) -> Ints:
    """A category's positions in other levels: -1 where it is missing or has a level not among them."""
    if column.levels == levels:
        return column.values
    position = {level: code for code, level in enumerate(levels)}
    codes: Ints = np.array([position.get(level, -1) for level in column.levels] + [-1], np.int32)[
        column.values
    ]
    return codes


def too_many_levels(name: str, levels: int) -> Problem:
    return Problem(
        f"{name} has {levels:,} levels; the limit is {MAX_LEVELS:,}.",
        "Use it as a number, or group its values first. In least squares with an intercept, one category "
        f"that is in no interaction may have {MAX_ABSORBED_LEVELS:,}.",
    )


def column_of(operand: Operand) -> Column:
    if not isinstance(operand, Column):
        raise Problem(f"“{operand}” is a constant, not a column.", "A column's name goes in backticks.")
    return operand


def level_of(operand: Operand) -> str:
    if isinstance(operand, Column):
        raise Problem(f"{operand.name} is a column where a value was expected.", "Put words in quotes.")
    return level_text(operand)


def whole_number(operand: Operand, what: str, most: int) -> int:
    if not (isinstance(operand, float) and operand.is_integer() and 1 <= operand <= most):
        raise Problem(f"{what} must be a whole number from 1 to {most:,}.", "Write it as a plain number.")
    return int(operand)


def coalesced(first: Column, second: Column) -> Column:
    """The first's values, and the second's where the first has none. Both are numbers, or both words."""
    if first.missing is None:
        return first
    if first.dictionary is None:
        return replace(first, values=np.where(first.missing, second.values, first.values))
    levels = list(dict.fromkeys([*first.levels, *second.levels]))
    return category(first.name, np.where(first.missing, recode(second, levels), first.values), levels)
