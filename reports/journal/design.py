"""What the user has chosen for a table of models. The workspace keeps one, and a report may keep others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from analysis.grammar.expression import Name, call
from analysis.model.spec import Term
from workspace.history.documents import Document
from workspace.history.step import Step

MAX_COLUMNS, MAX_DECIMALS = 16, 6
Beneath = Literal["errors", "intervals", "p-values"]


@dataclass(frozen=True)
class TableColumn:
    step: int
    name: str = ""
    by: str = ""  # A column of the data. The step is then fitted apart to each of its levels.


@dataclass(frozen=True)
class RowChoice:
    """For a term or a response, by its name in formulas."""

    variable: str
    name: str = ""
    folded: bool | None = None  # None leaves it to the term's size.


@dataclass(frozen=True)
class TableDesign:
    columns: tuple[TableColumn, ...] = ()
    title: str = ""
    shared_cases: bool = False
    beneath: Beneath = "errors"
    stars: bool = False
    decimals: int | None = None  # None suits them to the standard errors.
    ratios: bool = True
    rows: tuple[RowChoice, ...] = ()

    @property
    def steps(self) -> list[int]:
        return list(dict.fromkeys(column.step for column in self.columns))

    def choice_for(self, variable: str) -> RowChoice:
        return next((own for own in self.rows if own.variable == variable), RowChoice(variable))

    def name_for(self, column: str) -> str:
        """The name that was given to a column, or else to its category. Empty if there is none."""
        return (
            self.choice_for(column).name or self.choice_for(Term((call("factor", Name(column)),)).name).name
        )


TABLE_OF_MODELS = Document("table of models", TableDesign, "steps")


def with_columns(design: TableDesign | None, steps: Sequence[Step], current: int) -> TableDesign:
    """Until columns are chosen, they are the starred steps, or else the current one or the latest model."""
    design = design or TableDesign()
    if 0 < current <= len(steps) and not steps[current - 1].n:
        current = max((step.number for step in steps if step.n), default=current)
    starred = [step.number for step in steps if step.starred and step.n][:MAX_COLUMNS]
    return (
        design if design.columns else replace(design, columns=tuple(map(TableColumn, starred or [current])))
    )
