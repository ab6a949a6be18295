"""The lines of a script that take the data as read to the variables of its model."""

from collections.abc import Iterator
from typing import ClassVar

from analysis.grammar.expression import Call, Expression, Name
from analysis.grammar.functions.shapes import MISSING_PART
from analysis.grammar.variables import looks_back
from analysis.preparation.parts import Order, codes_in
from analysis.preparation.prepared import column_before_levels
from analysis.timeline import TICKS_IN_A_UNIT, timeline_of
from reports.scripts.data_file import level_in_file
from reports.scripts.translation import Literal, Translator, bracketed, is_constant, literal, string_literal


class Preparer(Translator):
    PARTS: ClassVar[str] = ""  # The definition that a variable of several columns needs, if any.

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
            column = self.column(variable)
            name, code = self.names[variable], self.value(column.definition or variable)
            if MISSING_PART in (column.parts or ()):
                gaps = self.spelled("is.na", self.value(self._filled_in(variable)))
                code = self.PATTERNS["beside"].format(code, gaps)
            if column.parts and self.PARTS:
                self.definitions[self.PARTS] = None
            lines.append((self.PATTERNS["parts"] if column.parts else pattern).format(name, code))
        if not placed and self.spec.filter and looks_back(self.spec.filter):
            lines += self._placing(pattern)
        return lines

    def _filled_in(self, variable: Expression) -> Expression:
        """What the variable's indicator is of."""
        assert isinstance(variable, Call)
        inner = (part for part in variable.arguments if not is_constant(part) and self.column(part).parts)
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
                why = own.reason or f"it was {own.old or 'missing'}"
                value = held(float(corrected.values[row]))
                code = self.PATTERNS["missing"] if value is None else literal(value)
                line = self.PATTERNS["correct"].format(name, self.dataset.cases[row], code)
                yield f"{line}  # Corrected: {string_literal(why)}"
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
