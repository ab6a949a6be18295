"""A model's expressions as Python or R. Users' text appears only inside string literals."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import ClassVar

import numpy as np

from analysis.dataset import Column, Dataset, date_days, level_text, number_text
from analysis.grammar.expression import (
    CASE_NUMBERS,
    PRECEDENCE,
    Call,
    Constant,
    Expression,
    Name,
    call,
    cases_in,
    columns_in,
)
from analysis.grammar.variables import evaluate, is_condition
from analysis.pipeline.encoding import DesignColumn
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from reports.scripts.data_file import DATA_FILE, columns_used, level_in_file, new_name

LINE_WIDTH = 96
Literal = float | str


def string_literal(text: str) -> str:
    """A string literal in ASCII, which Python and R read alike in any locale. It is safe in a comment too."""

    def written(character: str) -> str:
        if " " <= character <= "~":
            return "\\" * (character in '\\"') + character
        code = ord(character) or 0x2400  # An R string cannot hold NUL.
        return f"\\u{code:04x}" if code < 0x10000 else f"\\U{code:08x}"

    return f'"{"".join(map(written, text))}"'


def literal(value: Literal) -> str:
    return string_literal(value) if isinstance(value, str) else number_text(value)


def wrapped(items: Iterable[str], indent: str = "    ", joint: str = ",") -> str:
    """Over several lines if they are many."""
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > LINE_WIDTH - 16:
            lines.append("")
        lines[-1] += f"{item}{joint} "
    return f"\n{indent}".join(line.rstrip() for line in lines).removesuffix(joint)


class Script(ABC):
    """What the two languages share. In both, a missing value makes a condition neither true nor false."""

    SPELLINGS: ClassVar[dict[str, str]]  # A pattern for each function that is not written as ours is.
    HELPERS: ClassVar[dict[str, str]]  # Definitions, each included only if it is used.

    def __init__(self, fit: Result, names: dict[str, str]) -> None:
        self.fit, self.spec, self.helpers = fit, fit.spec, set[str]()
        self.dataset: Dataset = fit.dataset
        self.columns = {column: names[column] for column in columns_used(fit.spec)}
        self.names: dict[Expression, str] = {Name(column): name for column, name in self.columns.items()}
        self.variables = list(filter(None, (fit.spec.response, *fit.spec.predictors, fit.spec.weights)))
        self.derived = [variable for variable in dict.fromkeys(self.variables) if variable not in self.names]
        for variable in self.derived:
            stem = "group" if str(variable).startswith(CASE_NUMBERS + "(") else str(variable)
            self.names[variable] = new_name(stem, [*names.values(), *self.names.values()])
        rows, design = fit.per_coefficient, fit.encoding.columns
        self.estimated = {c: row for c, row in zip(design, rows, strict=False) if row.estimate is not None}
        self.flags = [row for row in rows[len(design) :] if row.estimate is not None]
        self.aliased = [row for row in rows if row.estimate is None]

    @abstractmethod
    def text(self) -> str: ...

    def spelled(self, function: str, *parts: str) -> str:
        if function in self.HELPERS:
            self.helpers.add(function)
        if function in self.SPELLINGS:
            return self.SPELLINGS[function].format(*parts)
        return f" {function} ".join(parts) if function in PRECEDENCE else f"{function}({', '.join(parts)})"

    def variable(self, variable: Expression) -> str:
        return self.spelled("column", self.names[variable])

    def values(self, values: Iterable[Literal]) -> str:
        return self.spelled("list", wrapped(map(literal, values)))

    def among_cases(self, cases: Iterable[int]) -> str:
        return self.spelled(CASE_NUMBERS, self.values(cases))

    def value(self, expression: Expression) -> str:
        """Numbers, or a category's words."""
        if isinstance(expression, Name):
            return self.variable(expression)
        if isinstance(expression, Constant):
            return literal(expression.value)
        if _is_constant(expression):
            return literal(self._constant(expression))
        if is_condition(expression):
            return self.spelled("as number", self.truth(expression))
        function, parts = expression.function, expression.arguments
        if function == "factor":
            return self.value(parts[0])
        if function == "merge":
            members = self._members(expression)
            return self.spelled("merged", self.value(parts[0]), self.values(members))
        operands = (
            [self._operand(part) for part in parts] if function in PRECEDENCE else [self.value(parts[0])]
        )
        code = self.spelled(function, *operands)
        if function == "^" and not (isinstance(parts[1], Constant) and parts[1].value):
            code += f" + 0 * {operands[0]} * {operands[1]}"  # Both languages would call a missing x^0 one.
        return self.spelled("finite", code) if self._loses_cases(expression) else code

    def _operand(self, expression: Expression) -> str:
        code = self.value(expression)
        while isinstance(expression, Call) and expression.function == "factor":
            expression = expression.arguments[0]
        arithmetic = isinstance(expression, Call) and expression.function in PRECEDENCE
        return f"({code})" if (arithmetic and not is_condition(expression)) or code[0] == "-" else code

    def truth(self, expression: Expression) -> str:
        if _is_constant(expression):
            return self.spelled("always" if self._constant(expression) else "never")
        if not (isinstance(expression, Call) and is_condition(expression)):
            return f"{self._operand(expression)} == 1"
        function, parts = expression.function, expression.arguments
        if function in ("and", "or", "not"):
            return self.spelled(function, *(f"({self.truth(part)})" for part in parts))
        if function == "is.na":
            return self.spelled(function, self._operand(parts[0]))
        if function in ("in", CASE_NUMBERS):
            return self._among(expression)
        subject, other = parts[::-1] if _is_constant(parts[0]) else parts
        if not _is_constant(other):
            return self.spelled(function, *map(self._operand, parts))
        sides = [self._operand(subject), literal(self._beside(subject, other))]
        return self.spelled(function, *(sides[::-1] if _is_constant(parts[0]) else sides))

    def _among(self, expression: Call) -> str:
        subject, *choices = expression.arguments
        if expression.function == CASE_NUMBERS:
            return self.among_cases(cases_in(expression))
        if not all(map(_is_constant, choices)):
            equalities = (call("==", subject, choice) for choice in choices)
            return self.truth(reduce(lambda one, other: call("or", one, other), equalities))
        return self.spelled(
            "among", self.value(subject), self.values(self._beside(subject, c) for c in choices)
        )

    def _column(self, expression: Expression) -> Column:
        return evaluate(expression, self.dataset)

    def _constant(self, expression: Expression) -> Literal:
        if isinstance(expression, Constant):
            return expression.value
        # Only what involves a column can be evaluated; no case is numbered 0, so this adds nothing.
        return float(self._column(call("+", expression, call(CASE_NUMBERS, 0.0))).values[0])

    def _beside(self, subject: Expression, constant: Expression) -> Literal:
        """A constant as the script must write it to compare it with the subject."""
        column, value = self._column(subject), self._constant(constant)
        if column.dictionary is not None:
            return self.level(subject, level_text(value))
        days = date_days(value) if isinstance(value, str) else None
        return value if days is None else days

    def level(self, variable: Expression, level: str) -> Literal:
        """What the script's variable holds where ours has this level."""
        if isinstance(variable, Call) and variable.function == "merge" and level == _merged_name(variable):
            return self._members(variable)[0]
        if isinstance(variable, Call) and variable.function in ("factor", "merge"):
            return self.level(variable.arguments[0], level)
        column = self._column(variable)
        if column.dictionary is not None:
            return level_in_file(level)
        if column.kind != "date":
            return float(level)
        factor = self._column(call("factor", variable))
        return float(column.values[np.argmax(factor.values == factor.levels.index(level))])

    def _members(self, merge: Call) -> list[Literal]:
        """The script gives them all the value of the first."""
        inner = merge.arguments[0]
        wanted = {*_level_texts(merge), _merged_name(merge)}
        levels = self._column(call("factor", inner)).levels
        return [self.level(inner, level) for level in levels if level in wanted]

    def _loses_cases(self, expression: Call) -> bool:
        """Whether it is undefined where its operands are not, as the log of 0 is."""
        lost = np.isnan(self._column(expression).values)
        for part in expression.arguments:
            if lost.any() and not _is_constant(part):
                lost &= ~np.isnan(self._column(part).values)
        return bool(lost.any())

    def product(self, column: DesignColumn) -> str:
        """One column of the design matrix, written out."""
        assert column.term
        factors = []
        for variable, level in column.settings:
            code = self.variable(variable)
            if level is not None:
                own, baseline = (
                    f"({code} == {literal(self.level(variable, name))})"
                    for name in (level, self.fit.encoding.baselines[variable])
                )
                summed = self.spec.coding == "sum" and self.fit.encoding.contrasted(column.term, variable)
                code = f"(1 * {own} - {baseline})" if summed else own
            factors.append(code)
        return " * ".join(factors)

    def preamble(self) -> list[str]:
        lines = [
            f"# Refits {string_literal(self.spec.short_formula)}",
            f"# from {DATA_FILE}, and checks the coefficients against those that Fitting Room found.",
        ]
        for column, name in self.columns.items():
            dated = self.dataset.columns[column].kind == "date"
            if name != column or dated:
                lines.append(f"# {name} is {string_literal(column)}{', in days since 1970-01-01' * dated}.")
        return lines

    def definitions(self) -> list[str]:
        return [definition for name, definition in self.HELPERS.items() if name in self.helpers]

    def remarks(self) -> list[str]:
        lines = [f"# Not estimable, so left out: {string_literal(row.name)}" for row in self.aliased]
        if self.spec.alternative != "two-sided":
            lines.append("# The p-values printed here are two-sided; Fitting Room's were one-sided.")
        return lines

    def is_words(self, column: str) -> bool:
        return self.dataset.columns[column].dictionary is not None

    def assigned(self, pattern: str) -> list[str]:
        return [pattern.format(self.names[v], self.value(v)) for v in self.derived]


def rounding(rows: Sequence[Coefficient]) -> str:
    """How far an estimate of nothing may stray: a millionth of the least standard error, if there is one."""
    errors = [1e-6 * row.se for row in rows if row.se]
    return f"{min(errors, default=1e-10 * max((abs(row.estimate or 0) for row in rows), default=0)):.0e}"


def _is_constant(expression: Expression) -> bool:
    if isinstance(expression, Call):
        return expression.function != CASE_NUMBERS and all(map(_is_constant, expression.arguments))
    return not columns_in(expression)


def _level_texts(merge: Call) -> list[str]:
    values = [part.value for part in merge.arguments[1:] if isinstance(part, Constant)]
    return list(dict.fromkeys(map(level_text, values)))


def _merged_name(merge: Call) -> str:
    return " + ".join(_level_texts(merge))
