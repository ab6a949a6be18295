"""New cases for a model to predict: what must be known of them, and a dataset from typed or read values."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from analysis.dataset import Column, Dataset, Ints, number_text, two_valued
from analysis.grammar.expression import Call, calls_in, columns_in, display_name
from analysis.grammar.formula import parse_variable
from analysis.grammar.functions.categories import factor, regrouped
from analysis.grammar.operands import category
from analysis.grammar.variables import can_evaluate, evaluate, inputs_in
from analysis.pipeline.result import Result, per_fit
from analysis.prediction.inputs import (
    Named,
    predictor_variables,
    useful_variables,
    varied_variables,
    weight_variables,
)
from analysis.preparation.kinds import of_kind
from analysis.preparation.parts import Recoding
from analysis.preparation.prepared import column_before_levels
from analysis.wording.numerals import typed_in_column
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
        return self.column.write_date(value) if self.column.kind == "date" else number_text(value)


@per_fit
def inputs_of(fit: Result) -> dict[str, Input]:
    """The predictors' columns, then any others that the weights need."""
    return _inputs(fit, predictor_variables(fit) | weight_variables(fit))


@per_fit
def held_inputs(fit: Result) -> dict[str, Input]:
    """The same for pictures of effects, in which a season moves apart from its date."""
    named = varied_variables(fit) | weight_variables(fit)
    return {name: inputs_of(fit).get(name) or _inputs(fit, {name: named[name]})[name] for name in named}


def _inputs(fit: Result, named: Named) -> dict[str, Input]:
    as_levels = {
        variable.arguments[0]
        for variable in fit.encoding.levels
        if isinstance(variable, Call) and variable.function in ("factor", "merge", "lump")
    }
    return {
        name: _input(evaluate(variable, fit.dataset), fit.core, variable in as_levels)
        for name, variable in named.items()
    }


def _input(column: Column, rows: Ints, as_levels: bool) -> Input:
    values = column.values if len(rows) == len(column.values) else column.values[rows]
    if column.missing is not None:
        values = values[~column.missing[rows]]
        values = values if len(values) else column.values[~column.missing]  # Every case is filled.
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
    """For one of its columns, or a lag of one: a number, or a date in days."""
    column = dataset.columns.get(name) or evaluate(parse_variable(name), dataset)
    return typed_in_column(text, column, dataset.provenance.decimal)


def typed_cases(fit: Result, cases: Sequence[Mapping[str, str]]) -> Dataset:
    """From each case's values by name. The data's other columns are allowed, and ignored."""
    useful, columns = useful_variables(fit), {}
    given = dict.fromkeys(name for case in cases for name in case)
    for name in given:
        if name not in useful:
            fit.dataset.column(name)
    for name in (name for name in useful if name in given):
        own, texts = evaluate(useful[name], fit.dataset), [case.get(name, "") for case in cases]
        texts = [_as_prepared(text, own, fit.spec.recoding_of(name)) for text in texts]
        if own.dictionary is None:
            values = [typed_value(fit.dataset, name, text) if text.strip() else np.nan for text in texts]
            columns[name] = replace(own, values=np.array(values))
        else:
            levels = [text for text in dict.fromkeys(texts) if text]
            codes = np.array([levels.index(text) if text else -1 for text in texts])
            columns[name] = replace(category(name, codes, levels), kind=own.kind)
    filled = filled_inputs(fit)
    for case in cases:
        stated = {name: column for name, column in columns.items() if case.get(name, "").strip()}
        if absent := _absent(fit, stated | {name: columns[name] for name in filled if name in case}):
            raise Problem(
                f"A prediction needs a value of {', '.join(absent)}.", "Give one for each predictor."
            )
    return Dataset(columns, np.arange(1, len(cases) + 1, dtype=np.int32))


def _as_prepared(text: str, own: Column, recoding: Recoding) -> str:
    """The file's own word for a level or for a missing value will do too. A number is already a score."""
    if own.dictionary is not None and text in own.levels:
        return text
    if recoding.scored and re.fullmatch(r"[-\d.,]+", text):
        return text
    return "" if text.strip() in recoding.missing else recoding.shown(text)


def _absent(fit: Result, columns: dict[str, Column]) -> list[str]:
    new = Dataset(columns, np.zeros(1, np.int32))
    return [name for name, own in predictor_variables(fit).items() if not can_evaluate(own, new, fit.dataset)]


def filled_inputs(fit: Result) -> list[str]:
    """The inputs that may be left empty."""
    filled = (own for variable in fit.spec.predictors for own in calls_in(variable) if own.function == "fill")
    return [display_name(part) for own in filled for part in inputs_in(own)]


def conformed(fit: Result, table: Dataset) -> Dataset:
    """The columns of a table that a prediction can use, each of the kind that it has in the fit."""
    needed, columns = predictor_variables(fit) | weight_variables(fit), {}
    for name, variable in useful_variables(fit).items():
        own = evaluate(variable, fit.dataset)
        if heading := next((given for given in (name, own.original) if given in table.columns), None):
            try:
                columns[name] = replace(_prepared_like(fit, own, _unambiguous(table, heading)), name=name)
            except Problem:
                if name in needed or not fit.spec.filter or name not in columns_in(fit.spec.filter):
                    raise  # The filter's columns are only for a warning.
    if absent := _absent(fit, columns):
        hint = did_you_mean(absent[0], table.columns, "It needs a column for each predictor, named as here.")
        raise Problem(f"The table has no column {listed(absent, 8)}.", hint)
    return Dataset(columns, table.cases)


def _unambiguous(table: Dataset, name: str) -> Column:
    for question in table.provenance.questions:
        if name in question.columns and table.columns[name].why_text:
            hint = "Write numbers as 1250.5 and dates as 2020-01-31, and upload it again."
            raise Problem(f"In the table, {name} can be read two ways. {question.text}", hint)
    return table.columns[name]


def _prepared_like(fit: Result, own: Column, given: Column) -> Column:
    """It may hold values as the model's file does, or as its step has recoded them."""
    recoding = fit.spec.recoding_of(own.name)
    if recoding not in fit.spec.recodings:
        return _like(own, given)
    decimal = fit.dataset.provenance.decimal
    if recoding.scored and set(factor(given).levels).isdisjoint(recoding.new_names):
        return of_kind(given, "number", decimal)
    given = _in_file_words(fit, recoding, given)
    if recoding.scored and own.name in filled_inputs(fit):  # Otherwise the row is withheld.
        words = factor(replace(recoding, levels=()).recoded(given, decimal)).without_unused_levels()
        if unscored := [f"“{level}”" for level in words.levels if level not in recoding.new_names]:
            raise Problem(
                f"In the table, {own.name} has {listed(unscored, 5)}, with no score.",
                "Give a level that has one, or leave the cell empty to have it filled.",
            )
    if own.kind == "category" and given.dictionary is not None:
        given = _respelt(category(own.name, given.values[:0], list(recoding.new_names) or own.levels), given)
    return _like(own, recoding.recoded(given, decimal))


def _in_file_words(fit: Result, recoding: Recoding, given: Column) -> Column:
    """A table is taken to use the file's levels, unless it has a name or a score that only the step gives."""
    if not recoding.levels:
        return given
    shown, words = recoding.file_levels, factor(given).without_unused_levels()
    before = column_before_levels(fit.dataset, fit.spec, str(recoding))
    used, in_file = set(words.levels), {*factor(before).levels, *recoding.new_names}
    if not (used & shown.keys()) - in_file:
        return given
    doubled = sorted(word for word in used & in_file & shown.keys() if word not in shown[word])
    if doubled and (used & recoding.new_names.keys()) - shown.keys():
        raise Problem(
            f"In the table, {recoding} has the file's levels and yours. “{doubled[0]}” could be either.",
            "Use only one kind, and upload it again.",
        )
    return regrouped(words, {word: members[0] for word, members in shown.items()})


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
