"""Conditions built by pointing, as filters or indicators."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

from analysis.dataset import Column, Dataset
from analysis.grammar.expression import Call, Expression, Name, call, formula_text
from analysis.grammar.formula import parse_condition
from analysis.model.edits import AddTerms, Edit
from analysis.model.spec import ModelSpec
from analysis.provenance import Decimal
from analysis.wording.numerals import typed_number
from problems import Problem

Comparison = Literal["<", "<=", ">", ">=", "==", "!=", "in", "not in", "missing", "present"]


def clauses_of(condition: Expression | None) -> list[Expression]:
    """The parts that "and" joins."""
    if isinstance(condition, Call) and condition.function == "and":
        return [clause for side in condition.arguments for clause in clauses_of(side)]
    return [condition] if condition else []


def all_of(clauses: list[Expression]) -> Expression | None:
    return reduce(lambda left, right: call("and", left, right), clauses) if clauses else None


def among(name: Name, levels: tuple[str, ...]) -> Expression:
    return call("==" if len(levels) == 1 else "in", name, *levels)


@dataclass(frozen=True)
class AddCondition(Edit):
    column: str
    comparison: Comparison
    value: str = ""
    levels: tuple[str, ...] = ()
    use: Literal["and", "or", "indicator"] = "and"  # The first two join it to the filter.

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        written = self._condition(dataset.column(self.column), dataset.provenance.decimal)
        condition = parse_condition(str(written), dataset)
        if self.use == "indicator":
            return AddTerms(formula_text(condition)).apply(spec, dataset)
        joined = call(self.use, spec.filter, condition) if spec.filter else condition
        return replace(spec, filter=parse_condition(str(joined)))

    def _condition(self, column: Column, decimal: Decimal | None) -> Expression:
        name = Name(column.name)
        if self.comparison in ("missing", "present"):
            return call("is.na", name) if self.comparison == "missing" else call("not", call("is.na", name))
        if self.comparison in ("in", "not in"):
            if not self.levels:
                raise Problem("No level is ticked.", "Tick at least one.")
            if self.comparison == "not in" and len(self.levels) == 1:
                return call("!=", name, *self.levels)
            return (
                among(name, self.levels) if self.comparison == "in" else call("not", among(name, self.levels))
            )
        if column.kind != "number":
            return call(self.comparison, name, self.value)
        return call(self.comparison, name, typed_number(self.value, column.name, decimal, column.values))


@dataclass(frozen=True)
class DropCondition(Edit):
    clause: str

    def apply(self, spec: ModelSpec, dataset: Dataset) -> ModelSpec:
        return replace(
            spec, filter=all_of([own for own in clauses_of(spec.filter) if str(own) != self.clause])
        )
