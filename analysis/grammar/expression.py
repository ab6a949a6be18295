"""Expressions of columns, as frozen trees that print as formula text."""

import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from propcache import cached_property

from analysis.dataset import number_text

# How tightly each operator binds, as in R. "negative" is the unary minus.
PRECEDENCE = {
    **{"or": 1, "and": 2, "not": 3},
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">=", "in"], 4),
    **{"+": 5, "-": 5, "*": 6, "/": 6, "negative": 7, "^": 8},
}
KEYWORDS = {"and", "or", "not", "in"}
CASE_NUMBERS = "cases"  # cases(3, 5, 9) is 1 for those cases and 0 for the rest.
LIST = "c"  # c(0, 10, 20), which stands only for the breaks of cut().
OFFSET = "offset"  # Marks a term whose coefficient is 1. It is no function of values.
MAX_NAMED_CASES = 6
PLAIN_NAME = re.compile(r"[^\W\d][\w.]*")


@dataclass(frozen=True)
class Name:
    column: str

    def __str__(self) -> str:
        if PLAIN_NAME.fullmatch(self.column) and self.column not in KEYWORDS:
            return self.column
        return "`" + self.column.replace("\\", "\\\\").replace("`", "\\`") + "`"


@dataclass(frozen=True)
class Constant:
    value: float | str

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return '"' + self.value.replace("\\", "\\\\").replace('"', '\\"') + '"'
        return number_text(self.value)


class _Words(Constant):
    """What stands for the tail of a long list."""

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Call:
    """A function or an operator applied to its arguments. It may list thousands, so its facts are cached."""

    function: str
    arguments: tuple["Expression", ...]

    def __str__(self) -> str:
        return self._text

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """Without the cache: a string's hash differs from one process to the next."""
        return Call, (self.function, self.arguments)

    @cached_property
    def _hash(self) -> int:
        return hash((self.function, self.arguments))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for part in self.arguments for name in columns_in(part)))

    @cached_property
    def _text(self) -> str:
        function, arguments = self.function, self.arguments
        if function not in PRECEDENCE:
            return f"{function}({', '.join(map(str, arguments))})"
        binding = PRECEDENCE[function]
        if function in ("not", "negative"):
            return ("not " if function == "not" else "-") + _bracketed(arguments[0], binding)
        if function == "in":
            return f"{_bracketed(arguments[0], binding + 1)} in ({', '.join(map(str, arguments[1:]))})"
        if function == "^":
            return f"{_bracketed(arguments[0], binding + 1)}^{_bracketed(arguments[1], binding - 1)}"
        left = _bracketed(arguments[0], binding + (binding == PRECEDENCE["=="]))
        joint = function if function in "*/" else f" {function} "
        return left + joint + _bracketed(arguments[1], binding + 1)


Expression = Name | Constant | Call


def call(function: str, *arguments: Expression | float | str) -> Call:
    """Builds a call; bare numbers and strings are constants."""
    return Call(function, tuple(a if isinstance(a, Expression) else Constant(a) for a in arguments))


def negated(operand: Expression) -> Expression:
    """A negative number is a constant, so that -2 has only one tree."""
    if isinstance(operand, Constant) and not isinstance(operand.value, str):
        return Constant(-operand.value)
    return Call("negative", (operand,))


def _bracketed(expression: Expression, binding: int) -> str:
    text = str(expression)
    if isinstance(expression, Call):
        loose = PRECEDENCE.get(expression.function, binding) < binding
    else:
        loose = text.startswith("-") and PRECEDENCE["negative"] < binding
    return f"({text})" if loose else text


def formula_text(variable: Expression) -> str:
    """A variable as it is typed in a formula, where arithmetic needs I()."""
    bare = isinstance(variable, Name) or (isinstance(variable, Call) and variable.function not in PRECEDENCE)
    return str(variable) if bare else f"I({variable})"


def display_name(variable: Expression) -> str:
    """A variable as tables and plots name it: a column as the file does, anything else much as typed."""
    return variable.column if isinstance(variable, Name) else formula_text(abbreviated(variable))


def abbreviated(expression: Expression) -> Expression:
    """For showing only. A checksum tells apart long lists of cases that begin alike."""

    def short(group: Call) -> Call:
        if (count := len(group.arguments)) <= MAX_NAMED_CASES:
            return group
        tail = _Words(f"… {count:,} in all #{zlib.crc32(str(group).encode()) >> 8:06x}")
        return Call(CASE_NUMBERS, (*group.arguments[:2], tail))

    return with_case_groups(expression, short)


def with_case_groups(expression: Expression, change: Callable[[Call], Call]) -> Expression:
    """The expression with each cases(…) in it changed."""
    if not isinstance(expression, Call):
        return expression
    if expression.function == CASE_NUMBERS:
        return change(expression)
    return Call(expression.function, tuple(with_case_groups(part, change) for part in expression.arguments))


def with_names(expression: Expression, changes: Mapping[str, Expression]) -> Expression:
    """With something else in the place of some columns."""
    if changes.keys().isdisjoint(columns_in(expression)):
        return expression
    if isinstance(expression, Call):
        return Call(expression.function, tuple(with_names(part, changes) for part in expression.arguments))
    return changes[columns_in(expression)[0]]


def calls_in(expression: Expression) -> Iterator[Call]:
    """Outermost first."""
    if isinstance(expression, Call):
        yield expression
        for part in expression.arguments:
            yield from calls_in(part)


def cases_in(expression: Expression | None) -> list[int]:
    """The cases that it names by number."""
    if not isinstance(expression, Call):
        return []
    if expression.function == CASE_NUMBERS:
        return [int(part.value) for part in expression.arguments if isinstance(part, Constant)]
    return [case for part in expression.arguments for case in cases_in(part)]


def columns_in(expression: Expression) -> tuple[str, ...]:
    if isinstance(expression, Call):
        return expression.columns
    return (expression.column,) if isinstance(expression, Name) else ()
