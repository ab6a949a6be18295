"""The parts of a model that prepare its data. Each copies no more than its own column."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from analysis.case_list import CaseList
from analysis.dataset import Column, Dataset, Kind, date_days, number_text, shared
from analysis.grammar.expression import Call, Expression, Name, abbreviated
from analysis.grammar.functions.categories import factor, regrouped
from analysis.grammar.variables import evaluate
from analysis.model.parts import AppliesToData
from analysis.preparation.kinds import of_kind
from analysis.provenance import Decimal
from problems import Problem
from settings import MAX_FORMULA_NESTING

MAX_DEFINITION_PARTS = 5000


@dataclass(frozen=True)
class Naming(AppliesToData):
    """What a column of the file is called, and its unit. Every later part uses this name."""

    original: str
    name: str
    unit: str = ""

    def __str__(self) -> str:
        return self.name

    def applied_to(self, dataset: Dataset) -> Dataset:
        old = dataset.column(self.original)
        if self.name != self.original and self.name in dataset.columns:
            raise name_taken(self.name)
        new = shared((self, old), lambda: replace(old, name=self.name, unit=self.unit, original=old.name))
        columns = (new if column is old else column for column in dataset.columns.values())
        label = self.name if dataset.label == self.original else dataset.label
        return replace(dataset, columns={column.name: column for column in columns}, label=label)


@dataclass(frozen=True)
class Correction(AppliesToData):
    """One cell. Both values are as `Column.texts` writes the file's own column, so empty is missing."""

    column: Name
    case: CaseList
    old: str
    new: str
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.column.column}: {self.change}"

    @property
    def change(self) -> str:
        return f"{self.old or 'missing'} → {self.new or 'missing'}"

    def applied_to(self, dataset: Dataset) -> Dataset:
        """It only checks that the cell is still the one that was wrong; `Corrections` does the rest."""
        for found in dataset.column(self.column.column).texts(dataset.rows_of(self.case)):
            if found != self.old:
                raise Problem(f"The file now has {found or 'nothing'} there.", "Correct it again if need be.")
        return dataset


@dataclass(frozen=True)
class Corrections(AppliesToData):
    """All those of one column, so that it is copied once. They are stored singly."""

    cells: tuple[Correction, ...]

    def applied_to(self, dataset: Dataset) -> Dataset:
        return _with_column(dataset, self, self.cells[0].column, lambda old: self.corrected(old, dataset))

    def corrected(self, column: Column, dataset: Dataset) -> Column:
        values, dictionary = column.values.copy(), column.dictionary
        for cell in self.cells:
            if column.texts(rows := dataset.rows_of(cell.case)) != [cell.old]:
                continue  # The case is held out, or was while the data were replaced.
            if dictionary is None:
                values[rows] = number_in(column, cell.new) if cell.new else np.nan
                continue
            if cell.new and dictionary.index(cell.new).as_py() < 0:
                dictionary = pa.concat_arrays([dictionary, pa.array([cell.new], dictionary.type)])
            values[rows] = dictionary.index(cell.new).as_py() if cell.new else -1
        corrected = replace(column, values=values, dictionary=dictionary)
        return corrected.without_unused_levels() if column.kind == "category" else corrected


def by_column(corrections: Sequence[Correction]) -> list[Corrections]:
    cells: dict[Name, list[Correction]] = defaultdict(list)
    for correction in corrections:
        cells[correction.column].append(correction)
    return [Corrections(tuple(own)) for own in cells.values()]


@dataclass(frozen=True)
class Level:
    """What one or more of a category's own levels become."""

    name: str
    members: tuple[str, ...]
    score: float | None = None

    @property
    def shown(self) -> str:
        """As the recoded column writes it."""
        return self.name if self.score is None else number_text(self.score)


@dataclass(frozen=True)
class Recoding(AppliesToData):
    """A column's kind, then its codes for a missing value, then its levels."""

    column: Name
    kind: Kind | None = None
    missing: tuple[str, ...] = ()
    levels: tuple[Level, ...] = ()  # In order. Any other level stays as it is, after these.

    def __str__(self) -> str:
        return self.column.column

    @property
    def scored(self) -> bool:
        """Then the column holds numbers, and a level that has no score is missing."""
        return any(level.score is not None for level in self.levels)

    @property
    def new_names(self) -> dict[str, str]:
        return {member: level.name for level in self.levels for member in level.members}

    @property
    def file_levels(self) -> dict[str, list[str]]:
        """The file's levels that each new name or score stands for. A word that is both is a score."""
        by_shown: dict[str, list[str]] = defaultdict(list)
        for level in self.levels:
            by_shown[level.shown] += level.members
        return {level.name: list(level.members) for level in self.levels} | by_shown

    def shown(self, word: str) -> str:
        """As the recoded column writes one of the file's levels, or the name of a scored one."""
        for level in self.levels:
            if word in level.members or (level.score is not None and word == level.name):
                return level.shown
        return word

    def applied_to(self, dataset: Dataset) -> Dataset:
        return _with_column(
            dataset, self, self.column, lambda old: self.recoded(old, dataset.provenance.decimal)
        )

    def recoded(self, column: Column, decimal: Decimal | None) -> Column:
        if self.kind:
            column = of_kind(column, self.kind, decimal)
        if self.missing:
            gone = np.isin(column.values, codes_in(column, self.missing))
            values = np.where(gone, np.nan if column.dictionary is None else -1, column.values)
            column = replace(column, values=values).without_unused_levels()
        if not self.levels:
            return column
        words = factor(column)
        if not self.scored:
            words = regrouped(words, self.new_names, [level.name for level in self.levels])
            return replace(column, kind="category", values=words.values, dictionary=words.dictionary)
        scores = {member: level.score for level in self.levels for member in level.members}
        numbers = np.array([*map(scores.get, words.levels), None], np.float64)
        return replace(column, kind="number", values=numbers[words.values], dictionary=None)


@dataclass(frozen=True)
class Definition(AppliesToData):
    """A variable that the user has named, which then stands among the columns."""

    name: str
    expression: Expression
    unit: str = ""

    def __str__(self) -> str:
        return f"{self.name} = {abbreviated(self.expression)}"

    def applied_to(self, dataset: Dataset) -> Dataset:
        if self.name in dataset.columns:
            raise name_taken(self.name)
        values = evaluate(self.expression, dataset)
        if values.parts:
            raise Problem(
                f"{values.name} stands for several columns, so it cannot have one name.",
                "Add it to the model as a term. To put a value in a gap, write ifelse(is.na(x), 0, x).",
            )
        facts: dict[str, Any] = {"name": self.name, "unit": self.unit, "definition": self.expression}
        facts |= {"description": f"= {abbreviated(self.expression)}", "original": ""}
        column = shared((self, values), lambda: replace(values, made_from=values, **facts))
        return replace(dataset, columns=dataset.columns | {self.name: column})


def are_modest(definitions: Sequence[Definition]) -> bool:
    """Written out in full. Variables that are made of each other could double in size with every one."""
    known: dict[str, tuple[int, int]] = {}

    def size_and_depth(expression: Expression) -> tuple[int, int]:
        if not isinstance(expression, Call):
            return known.get(expression.column, (1, 0)) if isinstance(expression, Name) else (1, 0)
        sizes, depths = zip(*map(size_and_depth, expression.arguments), strict=True)
        return 1 + sum(sizes), 1 + max(depths)

    for definition in definitions:
        known[definition.name] = size, depth = size_and_depth(definition.expression)
        if size > MAX_DEFINITION_PARTS or depth > MAX_FORMULA_NESTING:
            return False
    return True


@dataclass(frozen=True)
class Order(AppliesToData):
    """What orders the cases, and what separates one series from another."""

    time: Name | None = None
    panel: Name | None = None

    def __str__(self) -> str:
        by = self.time.column if self.time else "case"
        return f"{by} within {self.panel.column}" if self.panel else by

    def applied_to(self, dataset: Dataset) -> Dataset:
        time, panel = (name.column if name else None for name in (self.time, self.panel))
        return replace(dataset, time=time, panel=panel)


@dataclass(frozen=True)
class Label(AppliesToData):
    """What names the cases, in place of the workspace's own choice."""

    column: Name | None = None  # None for their numbers.

    def __str__(self) -> str:
        return self.column.column if self.column else "number"

    def applied_to(self, dataset: Dataset) -> Dataset:
        return replace(dataset, label=dataset.column(self.column.column).name if self.column else None)


def name_taken(name: str) -> Problem:
    return Problem(f"There is a column “{name}” already.", "Choose another name.")


def number_in(column: Column, text: str) -> float:
    """The value of a column of numbers or dates that `Column.texts` writes so."""
    with suppress(ValueError):
        value = date_days(text) if column.kind == "date" else float(text)
        if value is not None and np.isfinite(value):
            return value
    raise Problem(
        f"{column.name} holds {column.kind}s, and “{text[:40]}” is not one.", "Change its kind first."
    )


def codes_in(column: Column, texts: Sequence[str]) -> list[float]:
    """The column's own values for those of the texts that it could hold."""
    codes: list[float] = []
    for text in texts:
        if column.dictionary is not None:
            codes.append(column.dictionary.index(text).as_py())
        else:
            with suppress(Problem):
                codes.append(number_in(column, text))
    return codes


def _with_column(dataset: Dataset, part: object, name: Name, change: Callable[[Column], Column]) -> Dataset:
    """A step that leaves this part and its column alone finds the result ready."""
    old = dataset.column(name.column)
    new = shared((part, old), lambda: replace(change(old), made_from=old))
    return replace(dataset, columns=dataset.columns | {name.column: new})
