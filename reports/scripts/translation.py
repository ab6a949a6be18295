"""A model's expressions as Python or R. Users' text appears only inside string literals."""

import math
import re
from collections.abc import Iterable
from functools import reduce
from typing import ClassVar

import numpy as np

from analysis.dataset import Column, Dataset, date_days, level_text, number_text
from analysis.grammar.expression import (
    CASE_NUMBERS,
    LIST,
    PRECEDENCE,
    Call,
    Constant,
    Expression,
    Name,
    call,
    cases_in,
    columns_in,
)
from analysis.grammar.spelling import Spelling
from analysis.grammar.variables import FUNCTIONS, evaluate, is_condition, learnt
from analysis.pipeline.result import Result
from analysis.pipeline.sample import needed_variables
from reports.scripts.data_file import Source, level_in_file, new_name, source_of

LINE_WIDTH = 96
Literal = float | str


def string_literal(text: str) -> str:
    """A string literal in ASCII, which Python and R read alike in any locale. It is safe in a comment too."""

    def written(character: str) -> str:
        if " " <= character <= "~":
            return "\\" + character if character in '\\"' else character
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


class Translator:
    """In both languages, a missing value makes a condition neither true nor false."""

    LANGUAGE: ClassVar[str]  # Which of a Spelling.
    PATTERNS: ClassVar[dict[str, str]]  # For what is no function of formulas.
    FINITE: ClassVar[str]  # The definition of finite().

    def __init__(self, fit: Result, names: dict[Source, str]) -> None:
        self.fit, self.spec = fit, fit.spec
        self.definitions: dict[str, None] = {}  # Those that the script has come to need.
        self.dataset: Dataset = fit.dataset
        used = fit.spec.columns_used
        named = [Name(own.name) for own in fit.spec.definitions if own.name in used]
        self.sources = {
            column: source_of(self.dataset, self.spec, column) for column in used if Name(column) not in named
        }
        self.columns = {column: names[source] for column, source in self.sources.items()}
        self.names: dict[Expression, str] = {Name(column): name for column, name in self.columns.items()}
        self.variables = needed_variables(fit.spec)
        self.derived = [*named, *(variable for variable in self.variables if not isinstance(variable, Name))]
        for variable in self.derived:
            stem = "group" if str(variable).startswith(CASE_NUMBERS + "(") else str(variable)
            self.names[variable] = new_name(stem, [*names.values(), *self.names.values()])

    def written(self, spelling: Spelling) -> str:
        pattern: str = getattr(spelling, self.LANGUAGE)
        return pattern

    def spelled(self, name: str, *parts: str, rest: str = "") -> str:
        """A function of formulas, on arguments that are code already."""
        function = FUNCTIONS[name]
        if function.definition and self.written(function.definition):
            self.definitions[self.written(function.definition)] = None
        pattern = self.written(function.spelling)
        one_call = re.fullmatch(r"[\w.:]+\(\{0\}(, [^()]*)?\)", pattern)
        codes = parts if one_call else map(bracketed, parts)
        return pattern.format(*codes, rest=rest)

    def variable(self, variable: Expression) -> str:
        return self.PATTERNS["column"].format(self.names[variable])

    def values(self, values: Iterable[Literal | None]) -> str:
        special: dict[object, str] = {None: "missing", math.inf: "infinity", -math.inf: "minus infinity"}
        codes = (
            self.PATTERNS[special[own]] if own is None or own in special else literal(own) for own in values
        )
        return self.PATTERNS["list"].format(wrapped(codes))

    def among_cases(self, cases: Iterable[int]) -> str:
        return self.spelled(CASE_NUMBERS, rest=self.values(cases))

    def value(self, expression: Expression) -> str:
        """Numbers, or a category's words."""
        if isinstance(expression, Name):
            return self.variable(expression)
        if isinstance(expression, Constant) or is_constant(expression):
            value = self._constant(expression)
            return literal(level_in_file(value) if isinstance(value, str) else value)
        if is_condition(expression):
            return self.PATTERNS["as number"].format(self.truth(expression))
        function, parts = expression.function, expression.arguments
        if (column := self.column(expression)).dictionary is not None and FUNCTIONS[function].regroups:
            return self._relabelled(parts[0], column)
        code = self._applied(expression)
        if function == "^" and not (isinstance(parts[1], Constant) and parts[1].value):
            # Both languages would call a missing x^0 one.
            code += f" + 0 * {self.spelled('*', *map(self.value, parts))}"
        if "1" in (column.parts or ()) or column.dictionary is not None or not self._loses_cases(expression):
            return code
        self.definitions[self.FINITE] = None
        return f"finite({code})"

    def _applied(self, expression: Call) -> str:
        """Any function on the values of all its arguments, and on what it learnt from the data."""
        function = FUNCTIONS[expression.function]
        pattern = self.written(function.spelling)
        codes = [self._argument(expression, part) for part in expression.arguments]
        if function.looks_back and len(codes) == 1:
            codes.append("1")
        codes += [
            self.values(own) if isinstance(own, Iterable) else literal(own)
            for own in learnt(expression, self.dataset)
        ]
        rest = [code for place, code in enumerate(codes) if f"{{{place}}}" not in pattern]
        return self.spelled(expression.function, *codes, rest=self.PATTERNS["list"].format(wrapped(rest)))

    def _argument(self, whole: Call, part: Expression) -> str:
        if isinstance(part, Call) and part.function == LIST:
            return ""  # It comes again, sorted, among what is learnt.
        if whole.function == "ifelse" and not is_constant(part):
            column = self.column(part)
            if any(not isinstance(self.level(part, level), str) for level in column.levels[:1]):
                return self._relabelled(part, column)  # A factor of numbers, beside words.
        return self.value(part)

    def _relabelled(self, variable: Expression, regrouped: Column) -> str:
        """From the table of which level each of the variable's values has gone into."""
        before = self.column(call("factor", variable))
        codes, rows = np.unique(before.values, return_index=True)
        table = {
            None if code < 0 else self.level(variable, before.levels[code]): level_in_file(level)
            for code, level in zip(codes.tolist(), regrouped.texts(rows), strict=True)
            if level
        }
        return self.spelled(
            "merge", self.value(variable), rest=f"{self.values(table)},\n    {self.values(table.values())}"
        )

    def truth(self, expression: Expression) -> str:
        if is_constant(expression):
            return self.PATTERNS["always" if self._constant(expression) else "never"]
        if not (isinstance(expression, Call) and is_condition(expression)):
            return self.spelled("==", self.value(expression), "1")
        function, parts = expression.function, expression.arguments
        if function in ("and", "or", "not"):
            return self.spelled(function, *map(self.truth, parts))
        if function in ("in", CASE_NUMBERS):
            return self._among(expression)
        if function not in PRECEDENCE or not any(map(is_constant, parts)):
            return self._applied(expression)
        subject = next(part for part in parts if not is_constant(part))
        sides = (
            self.value(part) if part is subject else literal(self._beside(subject, part)) for part in parts
        )
        return self.spelled(function, *sides)

    def _among(self, expression: Call) -> str:
        subject, *choices = expression.arguments
        if expression.function == CASE_NUMBERS:
            return self.among_cases(cases_in(expression))
        if not all(map(is_constant, choices)):
            equalities = (call("==", subject, choice) for choice in choices)
            return self.truth(reduce(lambda one, other: call("or", one, other), equalities))
        return self.spelled(
            "in", self.value(subject), rest=self.values(self._beside(subject, c) for c in choices)
        )

    def column(self, expression: Expression) -> Column:
        return evaluate(expression, self.dataset)

    def _constant(self, expression: Expression) -> Literal:
        if isinstance(expression, Constant):
            return expression.value
        # Only what involves a column can be evaluated; no case is numbered 0, so this adds nothing.
        return float(self.column(call("+", expression, call(CASE_NUMBERS, 0.0))).values[0])

    def _beside(self, subject: Expression, constant: Expression) -> Literal:
        """A constant as the script must write it to compare it with the subject."""
        column, value = self.column(subject), self._constant(constant)
        if column.dictionary is not None:
            return self.level(subject, level_text(value))
        days = date_days(value) if isinstance(value, str) else None
        return value if days is None else days

    def level(self, variable: Expression, level: str) -> Literal:
        """What the script's variable holds where ours has this level."""
        if isinstance(variable, Call) and variable.function in ("factor", "lag"):
            return self.level(variable.arguments[0], level)
        column = self.column(variable)
        if column.definition:
            return self.level(column.definition, level)
        if column.dictionary is not None:
            return level_in_file(level)
        if column.kind != "date":
            return float(level)
        factor = self.column(call("factor", variable))
        return float(column.values[np.argmax(factor.values == factor.levels.index(level))])

    def _loses_cases(self, expression: Call) -> bool:
        """Whether it is undefined where its operands are not, as the log of 0 is."""
        lost = None if FUNCTIONS[expression.function].looks_back else self.column(expression).missing
        for part in expression.arguments:
            if lost is not None and not is_constant(part) and (gaps := self.column(part).missing) is not None:
                lost = lost & ~gaps
        return lost is not None and bool(lost.any())


def bracketed(code: str) -> str:
    """In brackets, unless it is a name, a number or a call, which nothing beside it can take apart."""
    outline, changes = re.sub(r'"(\\.|[^"\\])*"', "", code), 1
    while changes:
        outline, changes = re.subn(r"[(\[][^()\[\]]*[)\]]", "", outline)
    return code if re.fullmatch(r"[\w.]*", outline) else f"({code})"


def is_constant(expression: Expression) -> bool:
    if isinstance(expression, Call):
        return expression.function != CASE_NUMBERS and all(map(is_constant, expression.arguments))
    return not columns_in(expression)
