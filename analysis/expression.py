"""Expressions of columns, as frozen trees that print as formula text."""

import re
from dataclasses import dataclass

from analysis.dataset import number_text

# How tightly each operator binds, as in R. "negative" is the unary minus.
PRECEDENCE = {
    **{"or": 1, "and": 2, "not": 3},
    **dict.fromkeys(["==", "!=", "<", "<=", ">", ">=", "in"], 4),
    **{"+": 5, "-": 5, "*": 6, "/": 6, "negative": 7, "^": 8},
}
KEYWORDS = {"and", "or", "not", "in"}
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


@dataclass(frozen=True)
class Call:
    """A function or an operator applied to its arguments."""

    function: str
    arguments: tuple["Expression", ...]

    def __str__(self) -> str:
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
    """A variable as tables and plots name it: a column as the file does, anything else as typed."""
    return variable.column if isinstance(variable, Name) else formula_text(variable)


def columns_in(expression: Expression) -> tuple[str, ...]:
    if isinstance(expression, Call):
        return tuple(dict.fromkeys(name for part in expression.arguments for name in columns_in(part)))
    return (expression.column,) if isinstance(expression, Name) else ()
