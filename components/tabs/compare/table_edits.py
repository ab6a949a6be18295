"""The commands that change the workspace's table of models."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Literal

from analysis.comparing.by_group import fit_by_group
from components.framework import Action, View
from problems import Problem
from reports.journal.design import (
    MAX_COLUMNS,
    MAX_DECIMALS,
    TABLE_OF_MODELS,
    Beneath,
    RowChoice,
    TableColumn,
    TableDesign,
    with_columns,
)
from reports.journal.lineup import Lineup, lineup_of

MAX_NAME_CHARACTERS, MAX_ROW_CHOICES = 200, 2_000
FOLDS = {"usual": None, "folded": True, "listed": False}


def design_of(view: View) -> TableDesign:
    return with_columns(TABLE_OF_MODELS.of(view.store, view.workspace), view.steps, view.number)


def fitted_lineup(view: View, design: TableDesign) -> Lineup:
    return lineup_of(design, lambda step: view.fit_of(view.spec_at(step)))


def checked_name(name: str) -> str:
    if len(name) > MAX_NAME_CHARACTERS:
        raise Problem("That name is too long.", f"Keep it to {MAX_NAME_CHARACTERS} characters.")
    return " ".join(name.split())


@dataclass(frozen=True)
class TableEdit(Action):
    @abstractmethod
    def changed(self, design: TableDesign, view: View) -> TableDesign: ...

    def run(self, view: View) -> None:
        TABLE_OF_MODELS.put(view.store, view.workspace, self.changed(design_of(view), view))


@dataclass(frozen=True)
class AddTableColumn(TableEdit):
    step: int

    def changed(self, design: TableDesign, view: View) -> TableDesign:
        view.fit_of(view.spec_at(self.step))
        if len(design.columns) >= MAX_COLUMNS:
            raise Problem(f"A table has at most {MAX_COLUMNS} columns.", "Remove one first.")
        return replace(design, columns=(*design.columns, TableColumn(self.step)))


@dataclass(frozen=True)
class ChangeTableColumn(TableEdit):
    """`step` guards against a table that another window has changed."""

    place: int
    step: int
    name: str | None = None
    by: str | None = None
    move: Literal["up", "down", "out"] | None = None

    def changed(self, design: TableDesign, view: View) -> TableDesign:
        columns = list(design.columns)
        if not (0 <= self.place < len(columns) and columns[self.place].step == self.step):
            raise Problem("The table's columns have changed meanwhile.", "Try again.")
        column = columns.pop(self.place)
        if self.name is not None:
            column = replace(column, name=checked_name(self.name))
        if self.by:
            fit_by_group(view.fit_of(view.spec_at(column.step)), self.by)
        if self.by is not None:
            column = replace(column, by=self.by)
        if self.move != "out":
            columns.insert(max(self.place + {"up": -1, "down": 1, None: 0}[self.move], 0), column)
        return replace(design, columns=tuple(columns))


@dataclass(frozen=True)
class SetTableOption(TableEdit):
    title: str | None = None
    shared_cases: bool | None = None
    beneath: Beneath | None = None
    stars: bool | None = None
    ratios: bool | None = None
    decimals: int | Literal[""] | None = None  # Empty for the usual number.

    def changed(self, design: TableDesign, view: View) -> TableDesign:
        given = {name: value for name, value in vars(self).items() if value is not None}
        if self.title is not None:
            given["title"] = checked_name(self.title)
        if self.decimals is not None:
            given["decimals"] = None if self.decimals == "" else min(max(self.decimals, 0), MAX_DECIMALS)
        return replace(design, **given)


@dataclass(frozen=True)
class SetTableRows(TableEdit):
    """Choices for variables that are not among these are kept, for when they come back."""

    variables: tuple[str, ...]
    names: tuple[str, ...]
    folds: tuple[Literal["usual", "folded", "listed"], ...]

    def changed(self, design: TableDesign, view: View) -> TableDesign:
        given = zip(self.variables, map(checked_name, self.names), map(FOLDS.get, self.folds), strict=False)
        rows = {own.variable: own for own in (*design.rows, *(RowChoice(*choice) for choice in given))}
        kept = [own for own in rows.values() if own != RowChoice(own.variable)]
        return replace(design, rows=tuple(kept[-MAX_ROW_CHOICES:]))
