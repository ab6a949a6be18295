"""The values of an expression over a dataset. A new function needs one entry in a table of functions/."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis.dataset import Column, Dataset, Floats, shared
from analysis.grammar.expression import (
    CASE_NUMBERS,
    LIST,
    Call,
    Constant,
    Expression,
    Name,
    cases_in,
    columns_in,
    display_name,
)
from analysis.grammar.functions.arithmetic import ARITHMETIC
from analysis.grammar.functions.categories import CATEGORIES
from analysis.grammar.functions.conditions import CONDITIONS
from analysis.grammar.functions.dates import DATES
from analysis.grammar.functions.shapes import SHAPES, with_indicator, without_indicator
from analysis.grammar.operands import Function, Learnt, Operand, coalesced, column_of, whole_number
from analysis.timeline import timeline_of
from problems import Problem

FUNCTIONS: dict[str, Function] = ARITHMETIC | CONDITIONS | CATEGORIES | SHAPES | DATES
MAX_LAG = 100_000


def evaluate(variable: Expression, dataset: Dataset, learnt_from: Dataset | None = None) -> Column:
    """Values that cannot be computed, such as the log of 0, come back as missing.

    For new cases, `learnt_from` is the model's own data, so that they are coded as the old ones were. They
    may give the value of a lag or a named variable outright, in a column of that name, or else what it is
    made from. A lag is looked up by their time, among themselves and then among the old cases.
    """

    def computed() -> Column:
        with np.errstate(all="ignore"):
            column = _operand(variable, dataset, None if learnt_from is dataset else learnt_from)
        if not isinstance(column, Column):
            raise Problem(f"{variable} does not involve any column.", "Build it from at least one column.")
        return column

    if not isinstance(variable, Call) or learnt_from not in (None, dataset):
        return computed()
    # The next step finds a spline or a lag ready, unless it changes a column that this rests on.
    order = (dataset.time, dataset.panel) if looks_back(variable) else ()
    columns = (name and dataset.column(name) for name in (*columns_in(variable), *order))
    return shared((variable, *columns, dataset if cases_in(variable) else None), computed)


def learnt(expression: Call, dataset: Dataset) -> Learnt:
    learn = FUNCTIONS[expression.function].learn
    if learn and expression not in dataset.memo:
        operands = (_operand(part, dataset, None) for part in expression.arguments)
        dataset.memo[expression] = learn(*map(without_indicator, operands))
    found: Learnt = dataset.memo.get(expression, ())
    return found


def is_condition(expression: Expression) -> bool:
    return isinstance(expression, Call) and FUNCTIONS[expression.function].condition


def inputs_in(expression: Expression) -> list[Expression]:
    """What must be known of one case to give its value: columns, and lags and differences as wholes."""
    if isinstance(expression, Constant) or (isinstance(expression, Call) and not expression.columns):
        return []
    if isinstance(expression, Name) or FUNCTIONS[expression.function].looks_back:
        return [expression]
    return list(dict.fromkeys(own for part in expression.arguments for own in inputs_in(part)))


def looks_back(expression: Expression) -> bool:
    return any(isinstance(own, Call) for own in inputs_in(expression))


def columns_at_same_case(expression: Expression) -> list[str]:
    if not (isinstance(expression, Call) and expression.columns):
        return list(columns_in(expression))
    parts = expression.arguments if FUNCTIONS[expression.function].same_case else ()
    return list(dict.fromkeys(name for part in parts for name in columns_at_same_case(part)))


def can_evaluate(expression: Expression, new: Dataset, old: Dataset) -> bool:
    """Whether new cases have the columns for it."""

    def known(own: Expression) -> bool:
        if display_name(own) in new.columns:
            return True
        if isinstance(own, Name):
            definition = old.column(own.column).definition
            return definition is not None and can_evaluate(definition, new, old)
        assert isinstance(own, Call)
        placed = all(known(Name(name)) for name in (old.time, old.panel) if name)
        return (
            placed
            and bool(old.time or new.cases.all())
            and all(map(known, map(Name, columns_at_same_case(own))))
        )

    return all(map(known, inputs_in(expression)))


def _operand(expression: Expression, dataset: Dataset, learnt_from: Dataset | None) -> Any:
    if isinstance(expression, Constant):
        return expression.value
    if isinstance(expression, Name):
        return _named(expression.column, dataset, learnt_from)
    if expression.function == LIST:
        return tuple(_operand(part, dataset, learnt_from) for part in expression.arguments)
    if learnt_from is not None and display_name(expression) in dataset.columns:
        return dataset.columns[display_name(expression)]
    function = FUNCTIONS[expression.function]
    if function.looks_back:
        own = [_operand(expression.arguments[0], dataset, learnt_from)] if function.same_case else []
        operands: list[Any] = [*own, _earlier(expression, dataset, learnt_from)]
    else:
        operands = [_operand(part, dataset, learnt_from) for part in expression.arguments]
    if expression.function == CASE_NUMBERS:
        operands.insert(0, Column("case", "number", dataset.cases))
    if function.learn:
        operands += learnt(expression, dataset if learnt_from is None else learnt_from)
    result = _as_operand(function.compute(*map(without_indicator, operands)), expression)
    filled = [own for own in operands if without_indicator(own) is not own]
    # A function of a filled number keeps its indicator, unless it makes groups.
    if filled and isinstance(result, Column) and result.dictionary is None and not function.condition:
        return with_indicator(result, filled)
    return result


def _as_operand(result: Column | Floats, expression: Call) -> Operand:
    name = display_name(expression)
    if isinstance(result, Column):
        return Column(
            name, result.kind, result.values, result.dictionary, unit=result.unit, parts=result.parts
        )
    if np.ndim(result) == 0:
        if not np.isfinite(result):
            raise Problem(f"{expression} is undefined.", "Check the arithmetic.")
        return float(result)
    return Column(name, "number", np.where(np.isfinite(result), result, np.nan))


def _named(name: str, dataset: Dataset, learnt_from: Dataset | None) -> Column:
    if (
        learnt_from is not None
        and name not in dataset.columns
        and (old := learnt_from.column(name)).definition
    ):
        return replace(evaluate(old.definition, dataset, learnt_from), name=name)
    return dataset.column(name)


def _earlier(expression: Call, dataset: Dataset, old: Dataset | None) -> Column:
    """The first argument's values, so many periods before."""
    variable, *rest = expression.arguments
    count: Operand = _operand(rest[0], dataset, old) if rest else 1.0
    periods = whole_number(count, "The number of periods", MAX_LAG)
    known = column_of(_operand(variable, dataset if old is None else old, None))
    if known.parts:
        raise Problem(f"{known.name} stands for several columns.", "Put the lag inside it: fill(lag(x, 1)).")
    if old is None:
        return known.at(timeline_of(dataset).earlier(periods))

    time, panel = (_named(name, dataset, old) if name else None for name in (old.time, old.panel))
    own, before = timeline_of(old).with_new(dataset, time, panel, periods)
    if not can_evaluate(variable, dataset, old):
        return known.at(before)
    return coalesced(evaluate(variable, dataset, old).at(own), known.at(before))
