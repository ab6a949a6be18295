"""A model's expressions as Python or R. Users' text appears only inside string literals."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import compress
from typing import ClassVar

import numpy as np

from analysis.dataset import Column, Dataset, date_days, level_text, number_text
from analysis.diagnostics.conditioning import estimate_noise, rounding_error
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
from analysis.grammar.functions.shapes import MISSING_PART
from analysis.grammar.spelling import Spelling
from analysis.grammar.variables import FUNCTIONS, evaluate, is_condition, learnt, looks_back
from analysis.pipeline.encoding import DesignColumn
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from analysis.pipeline.sample import needed_variables
from analysis.preparation.parts import Order, codes_in
from analysis.preparation.prepared import column_before_levels
from analysis.timeline import TICKS_IN_A_UNIT, timeline_of
from analysis.wording.phrases import listed
from reports.scripts.data_file import DATA_FILE, Source, level_in_file, new_name, source_of

LINE_WIDTH = 96
Literal = float | str
FIGURE_NAMES = {
    **{"df_model": "model df", "df_residual": "residual df", "sigma": "s"},
    **{"r_squared": "R-squared", "adj_r_squared": "adjusted R-squared", "f": "F"},
}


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


class Script(ABC):
    """What the two languages share. In both, a missing value makes a condition neither true nor false."""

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
        rows, design = fit.per_coefficient, fit.encoding.columns
        # An infinite coefficient stays in the model. The script drives it far out, and then hides it.
        self.infinite = [row for row in rows if row.infinite]
        self.aliased = [row for row in rows if row.estimate is None and not row.infinite]
        kept = [row.estimate is not None or row.infinite for row in rows]
        self.estimated = dict(compress(zip(design, rows, strict=False), kept))
        self.flags = list(compress(rows[len(design) :], kept[len(design) :]))
        self.rows = [*self.estimated.values(), *self.flags]
        self.tested = not fit.model.why_untestable  # Otherwise the errors are rounding noise.
        self.noise = dict(zip((row.identity for row in rows), estimate_noise(fit).tolist(), strict=True))
        self.tolerance = float(f"{max(1e-6, rounding_error(fit)):.0e}")

    @abstractmethod
    def text(self) -> str: ...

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
        if isinstance(expression, Constant) or _is_constant(expression):
            value = self._constant(expression)
            return literal(level_in_file(value) if isinstance(value, str) else value)
        if is_condition(expression):
            return self.PATTERNS["as number"].format(self.truth(expression))
        function, parts = expression.function, expression.arguments
        if (column := self._column(expression)).dictionary is not None and FUNCTIONS[function].regroups:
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
        if whole.function == "ifelse" and not _is_constant(part):
            column = self._column(part)
            if any(not isinstance(self.level(part, level), str) for level in column.levels[:1]):
                return self._relabelled(part, column)  # A factor of numbers, beside words.
        return self.value(part)

    def _relabelled(self, variable: Expression, regrouped: Column) -> str:
        """From the table of which level each of the variable's values has gone into."""
        before = self._column(call("factor", variable))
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
        if _is_constant(expression):
            return self.PATTERNS["always" if self._constant(expression) else "never"]
        if not (isinstance(expression, Call) and is_condition(expression)):
            return self.spelled("==", self.value(expression), "1")
        function, parts = expression.function, expression.arguments
        if function in ("and", "or", "not"):
            return self.spelled(function, *map(self.truth, parts))
        if function in ("in", CASE_NUMBERS):
            return self._among(expression)
        if function not in PRECEDENCE or not any(map(_is_constant, parts)):
            return self._applied(expression)
        subject = next(part for part in parts if not _is_constant(part))
        sides = (
            self.value(part) if part is subject else literal(self._beside(subject, part)) for part in parts
        )
        return self.spelled(function, *sides)

    def _among(self, expression: Call) -> str:
        subject, *choices = expression.arguments
        if expression.function == CASE_NUMBERS:
            return self.among_cases(cases_in(expression))
        if not all(map(_is_constant, choices)):
            equalities = (call("==", subject, choice) for choice in choices)
            return self.truth(reduce(lambda one, other: call("or", one, other), equalities))
        return self.spelled(
            "in", self.value(subject), rest=self.values(self._beside(subject, c) for c in choices)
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
        if isinstance(variable, Call) and variable.function in ("factor", "lag"):
            return self.level(variable.arguments[0], level)
        column = self._column(variable)
        if column.definition:
            return self.level(column.definition, level)
        if column.dictionary is not None:
            return level_in_file(level)
        if column.kind != "date":
            return float(level)
        factor = self._column(call("factor", variable))
        return float(column.values[np.argmax(factor.values == factor.levels.index(level))])

    def _loses_cases(self, expression: Call) -> bool:
        """Whether it is undefined where its operands are not, as the log of 0 is."""
        lost = None if FUNCTIONS[expression.function].looks_back else self._column(expression).missing
        for part in expression.arguments:
            if (
                lost is not None
                and not _is_constant(part)
                and (gaps := self._column(part).missing) is not None
            ):
                lost = lost & ~gaps
        return lost is not None and bool(lost.any())

    def product(self, column: DesignColumn) -> str:
        """One column of the design matrix, written out."""
        assert column.term
        factors = []
        for variable, level in column.settings:
            code = self.variable(variable)
            if variable in self.fit.encoding.parts:
                place = list(self.fit.sample.variables[variable].parts or ()).index(level)
                code = self.PATTERNS["part"].format(self.names[variable], place + 1)
            elif level is not None:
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
            f"# from {DATA_FILE}, and checks its figures against those that Fitting Room found.",
        ]
        for column, name in self.columns.items():
            days = ", in days since 1970-01-01" if self.sources[column][1] == "date" else ""
            if name != column or days:
                lines.append(f"# {name} is {string_literal(column)}{days}.")
        return lines

    def remarks(self) -> list[str]:
        lines = [f"# Not estimable, so left out: {string_literal(row.name)}" for row in self.aliased]
        return lines + [
            f"# Infinite, so without an estimate: {string_literal(row.name)}" for row in self.infinite
        ]

    def response(self) -> str:
        """As numbers. Least squares takes the offset from it, so that R² is that of what is left."""
        outcome = self.fit.sample.outcome
        code = self.variable(outcome) if outcome in self.names else self.value(outcome)
        if self.fit.supports(Feature.SUMS_OF_SQUARES):
            return " - ".join([code, *map(self.variable, self.spec.offsets)])
        return code

    def offsets(self) -> list[str]:
        return [] if self.fit.supports(Feature.SUMS_OF_SQUARES) else [*map(self.variable, self.spec.offsets)]

    def tests(self, pattern: str, untested: str) -> str:
        """The lines that fill the table from `covariance`."""
        return pattern.format(
            untested=untested if any(row.se is None for row in self.rows) else "",
            statistic="t" if math.isfinite(self.fit.df) else "z",
            tail=self.PATTERNS[self.spec.alternative],
            confidence=self.spec.confidence,
        )

    def covariance(self) -> list[str]:
        """The lines that set `covariance`."""
        covariance, order = self.spec.covariance, self.spec.order or Order()
        of_data = self.PATTERNS["of data"].format
        options: dict[str, object] = {"time": of_data("case"), "series": 1}
        for name, option in {
            "time": order.time,
            "series": order.panel,
            **covariance.options(self.fit),
        }.items():
            if option is not None:
                options[name] = of_data(self.names[option]) if isinstance(option, Expression) else option
        scores = [self.written(self.spec.family.scores)] if covariance.robust else []
        return [f"# {covariance.phrase}.", *scores, self.written(covariance.spelling).format(**options)]

    def figures(self) -> dict[str, tuple[str, float, str]]:
        """Each figure of the model that we have: its code, our value, and how far the two may differ."""
        found: dict[str, tuple[str, float, str]] = {}
        for key, spelling in self.spec.family.figures.items():
            value = getattr(self.fit.model, key)
            if isinstance(value, int):
                found[key] = self.written(spelling), value, "0"
            elif value is not None and self.tested:
                # An R² or an F of next to nothing is a difference of large sums; s is in the data's units.
                size = value if key == "sigma" else max(abs(value), 1)
                found[key] = self.written(spelling), float(value), f"{self.tolerance * size:.0e}"
        return {FIGURE_NAMES.get(key, key): figure for key, figure in found.items()}

    def expected(self, row: Coefficient) -> list[str]:
        """Our estimate and standard error, and how far the script's estimate may be from it."""
        slack = self.tolerance * (abs(row.estimate or 0.0) + (row.se or 0.0)) + self.noise[row.identity]
        figures = [self.PATTERNS["missing"] if own is None else repr(own) for own in (row.estimate, row.se)]
        return [*figures, f"{slack:.0e}"]

    def verdict(self) -> str:
        checked = [*(["the standard errors"] if self.tested else []), *self.figures()]
        verdict = f"The coefficients match those of Fitting Room, as do {listed(checked, len(checked))}."
        loose = f" These columns leave room for rounding errors of {self.tolerance:g} of each figure."
        return verdict + loose if self.tested and self.tolerance > 1e-4 else verdict

    def is_words(self, column: str) -> bool:
        return self.sources[column][1] in ("category", "text")

    def assigned(self, pattern: str) -> list[str]:
        """The lines that make the model's variables. They come before any case is left out."""
        lines = [line for column in self.columns for line in self._prepared(column, pattern)]
        placed = False
        # The time may itself be a named variable, so those that look back come last.
        for variable in sorted(self.derived, key=lambda own: looks_back(self.spec.expanded(own))):
            if not placed and (placed := looks_back(self.spec.expanded(variable))):
                lines += self._placing(pattern)
            column = self._column(variable)
            name, code = self.names[variable], self.value(column.definition or variable)
            if MISSING_PART in (column.parts or ()):
                gaps = self.spelled("is.na", self.value(self._filled_in(variable)))
                code = self.PATTERNS["beside"].format(code, gaps)
            lines.append((self.PATTERNS["parts"] if column.parts else pattern).format(name, code))
        if not placed and self.spec.filter and looks_back(self.spec.filter):
            lines += self._placing(pattern)
        return lines

    def _filled_in(self, variable: Expression) -> Expression:
        """What the variable's indicator is of."""
        assert isinstance(variable, Call)
        inner = (part for part in variable.arguments if not _is_constant(part) and self._column(part).parts)
        return self._filled_in(filled) if (filled := next(inner, None)) else variable.arguments[0]

    def _prepared(self, column: str, pattern: str) -> Iterator[str]:
        """The corrections, missing codes and levels of one of the file's columns."""
        name, recoding = self.columns[column], self.spec.recoding_of(column)
        corrections = [own for own in self.spec.corrections if own.column.column == column]
        if not (corrections or recoding.missing or recoding.levels):
            return
        corrected = column_before_levels(self.dataset, self.spec, column, missing=False)

        def held(value: float) -> Literal | None:
            if corrected.dictionary is None:
                return value if value == value else None
            return level_in_file(corrected.levels[int(value)]) if value >= 0 else None

        for own in corrections:
            for row in self.dataset.rows_of(own.case):
                value = held(float(corrected.values[row]))
                code = self.PATTERNS["missing"] if value is None else literal(value)
                line = self.PATTERNS["correct"].format(name, self.dataset.cases[row], code)
                yield f"{line}  # Corrected: {string_literal(own.reason or own.change)}"
        if codes := [code for code in map(held, codes_in(corrected, recoding.missing)) if code is not None]:
            yield self.PATTERNS["make missing"].format(name, self.values(codes))
        if recoding.levels:
            levels = column_before_levels(self.dataset, self.spec, column).levels
            scores = {member: level.score for level in recoding.levels for member in level.members}
            new = [
                scores.get(level) if recoding.scored else level_in_file(recoding.new_names.get(level, level))
                for level in levels
            ]
            table = f"{self.values(map(level_in_file, levels))},\n    {self.values(new)}"
            yield pattern.format(name, self.spelled("merge", self.variable(Name(column)), rest=table))

    def _placing(self, pattern: str) -> list[str]:
        """Each case's series and period, by which a lag finds the earlier case."""
        timeline, order = timeline_of(self.dataset), self.spec.order or Order()
        series = self.variable(order.panel) if order.panel else "1"
        if order.time is None:
            period = self.PATTERNS["place in series" if order.panel else "column"].format("case")
        elif timeline.period.tick == "month":
            year = self.spelled("year", self.variable(order.time))
            period = f"12 * ({year}) + {self.PATTERNS['month'].format(self.variable(order.time))}"
        elif (ticks := TICKS_IN_A_UNIT[timeline.period.tick]) == 1:
            period = self.variable(order.time)
        else:
            period = f"round({ticks} * {self.variable(order.time)})"
        if timeline.period.length > 1:
            period = self.PATTERNS["quotient"].format(bracketed(period), timeline.period.length)
        if order.panel:
            period = self.PATTERNS["only in series"].format(period)
        return [pattern.format(".series", series), pattern.format(".period", period)]


def bracketed(code: str) -> str:
    """In brackets, unless it is a name, a number or a call, which nothing beside it can take apart."""
    outline, changes = re.sub(r'"(\\.|[^"\\])*"', "", code), 1
    while changes:
        outline, changes = re.subn(r"[(\[][^()\[\]]*[)\]]", "", outline)
    return code if re.fullmatch(r"[\w.]*", outline) else f"({code})"


def _is_constant(expression: Expression) -> bool:
    if isinstance(expression, Call):
        return expression.function != CASE_NUMBERS and all(map(_is_constant, expression.arguments))
    return not columns_in(expression)
