"""New cases for a model to predict: what must be known of them, and a dataset from typed or read values."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from analysis.dataset import Column, Dataset, Ints, date_days, date_text, number_text, two_valued
from analysis.grammar.expression import Call, Name
from analysis.grammar.variables import category
from analysis.pipeline.result import Result, per_fit
from analysis.prediction.intervals import filter_columns, weight_columns
from analysis.wording.numerals import typed_number
from analysis.wording.phrases import listed
from problems import Problem, did_you_mean
from settings import MAX_LEVELS

TYPICAL_OF = 20_000  # Evenly spaced cases, from which a typical value is taken.


@dataclass(frozen=True, eq=False)
class Input:
    """A column that a prediction needs. Values are the column's own: numbers, days or level codes."""

    column: Column
    low: float
    high: float
    typical: float  # A middle value, or the commonest.
    choices: tuple[float, ...]  # Empty where any value will do.

    @property
    def name(self) -> str:
        return self.column.name

    def text(self, value: float) -> str:
        """As a person would type it."""
        if self.column.dictionary is not None:
            return self.column.levels[int(value)]
        return date_text(value) if self.column.kind == "date" else number_text(value)


@per_fit
def inputs_of(fit: Result) -> dict[str, Input]:
    """The predictors' columns, then any others that the weights need."""
    as_levels = {
        variable.arguments[0].column
        for variable in fit.encoding.levels
        if isinstance(variable, Call) and isinstance(variable.arguments[0], Name)
    }
    names = dict.fromkeys([*fit.spec.predictor_columns, *weight_columns(fit)])
    return {name: _input(fit.dataset.columns[name], fit.core, name in as_levels) for name in names}


def _input(column: Column, rows: Ints, as_levels: bool) -> Input:
    values = column.values if len(rows) == len(column.values) else column.values[rows]
    if column.missing is not None:
        values = values[~column.missing[rows]]
    if not len(values):
        raise Problem(f"{column.name} has no values among the cases in the fit.", "Drop it from the model.")
    low, high = float(values.min()), float(values.max())
    some = np.sort(values[:: len(values) // TYPICAL_OF + 1])
    indicator = (low, high) == (0, 1) and two_valued(values)
    if as_levels or column.dictionary is not None or indicator:
        distinct, counts = np.unique(values, return_counts=True)
        commonest = np.sort(np.argsort(-counts, kind="stable")[:MAX_LEVELS])
        return Input(column, low, high, float(distinct[counts.argmax()]), tuple(distinct[commonest].tolist()))
    middle = float(some[(len(some) - 1) // 2])
    if column.kind == "number" and high > low:
        middle = min(max(round(middle, 3 - math.floor(math.log10(high - low))), low), high)
    return Input(column, low, high, middle, ())


def typed_value(dataset: Dataset, name: str, text: str) -> float:
    """For one of its columns: a number, or a date in days."""
    column = dataset.columns[name]
    if column.kind == "date":
        if (days := date_days(text)) is None:
            raise Problem(f"{column.name} needs a date, not “{text[:40]}”.", "Write it as 2020-01-31.")
        return days
    return typed_number(text, name, dataset.provenance.decimal, column.values)


def typed_cases(fit: Result, cases: Sequence[Mapping[str, str]]) -> Dataset:
    """From each case's values by column. Of the data's other columns, only the filter's are looked at."""
    needed = fit.spec.predictor_columns
    for case in cases:
        for name in case:
            fit.dataset.column(name)
        if absent := [name for name in needed if not case.get(name, "").strip()]:
            raise Problem(
                f"A prediction needs a value of {', '.join(absent)}.", "Give one for each predictor."
            )
    columns = {}
    judged = [name for name in filter_columns(fit) if any(name in case for case in cases)]
    for name in dict.fromkeys([*needed, *weight_columns(fit), *judged]):
        own, texts = fit.dataset.columns[name], [case.get(name, "") for case in cases]
        if own.dictionary is None:
            values = np.array(
                [typed_value(fit.dataset, name, text) if text.strip() else np.nan for text in texts]
            )
            columns[name] = replace(own, values=values)
        else:
            levels = [text for text in dict.fromkeys(texts) if text]
            codes = np.array([levels.index(text) if text else -1 for text in texts])
            columns[name] = replace(category(name, codes, levels), kind=own.kind)
    return Dataset(columns, np.arange(1, len(cases) + 1, dtype=np.int32))


def conformed(fit: Result, table: Dataset) -> Dataset:
    """The columns of a table that a prediction needs, each of the kind that it has in the fit."""
    needed = fit.spec.predictor_columns
    if absent := [name for name in needed if name not in table.columns]:
        hint = did_you_mean(absent[0], table.columns, "It needs a column for each predictor, named as here.")
        raise Problem(f"The table has no column {listed(absent, 8)}.", hint)
    names = [name for name in (*needed, *weight_columns(fit)) if name in table.columns]
    for question in table.provenance.questions:
        if doubtful := [name for name in names if name in question.columns and table.columns[name].why_text]:
            hint = "Write numbers as 1250.5 and dates as 2020-01-31, and upload it again."
            raise Problem(f"In the table, {doubtful[0]} can be read two ways. {question.text}", hint)
    columns = {name: _like(fit.dataset.columns[name], table.columns[name]) for name in names}
    for name in filter_columns(fit):
        with suppress(Problem):  # It is only for a warning.
            columns[name] = _like(fit.dataset.columns[name], table.column(name))
    return Dataset(columns, table.cases)


def _like(own: Column, given: Column) -> Column:
    if given.missing is not None and given.missing.all():
        return replace(own, values=np.full(len(given.values), np.nan if own.dictionary is None else -1))
    if own.kind == "category" and given.dictionary is not None:
        return _respelt(own, given)
    if own.kind == given.kind or (own.dictionary is not None and given.dictionary is not None):
        return replace(given, kind=own.kind)
    wanted = f"{own.kind}s" if own.dictionary is None else "categories"
    raise Problem(
        f"In the table, {own.name} does not hold {wanted}.",
        given.why_text or f"Give it only {wanted} or empty cells, and upload it again.",
    )


def _respelt(own: Column, given: Column) -> Column:
    """1.0 and 01 stand for the level 1, unless several levels spell that number."""
    known, by_number = set(own.levels), defaultdict(list)
    for level in own.levels:
        with suppress(ValueError):
            by_number[float(level)].append(level)
    levels = list(given.levels)
    for index, level in enumerate(levels):
        with suppress(ValueError):
            if level not in known and len(same := by_number[float(level)]) == 1:
                levels[index] = same[0]
    return category(own.name, given.values, levels)
