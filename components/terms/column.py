"""A column's own settings, and the form that names a variable."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.dataset import Column, Dataset
from analysis.describing.column_profile import extent, missing_count
from analysis.grammar.expression import Name, columns_in
from analysis.grammar.formula import parse_variable
from analysis.grammar.variables import evaluate
from analysis.model.spec import ModelSpec
from analysis.preparation.edits import DefineVariable, NameColumn, RemoveVariable, SetMissingCodes
from analysis.wording.formats import number
from components.framework import Action, Children, Node, View, panel
from components.framework.actions import take_step
from components.framework.cards import dialog, note
from components.framework.controls import captioned, row, select
from components.framework.tables import html_table
from components.framework.wiring import attributes, binds, labelled, sends
from components.tabs.data.columns import KINDS, little_chart
from components.tabs.data.reading import SetColumnKind
from components.terms.fields import submit
from problems import Problem
from reports.table import Cell, Heading, Table
from workspace.history.windows import Window

PREVIEWED_CASES, PREVIEWED_SOURCES = 5, 3
OPERATIONS = {" + ": "plus", " - ": "minus", " * ": "times", " / ": "divided by", "^": "to the power"}
EXAMPLES = ["log(x)", "sqrt(x)", "abs(x)", "scale(x)", "year(date)", "lag(x, 1)", "diff(x)", "is.na(x)"]
EXAMPLES.append("ifelse(x > 5, 1, 0)")
PIECES = OPERATIONS | {own[: own.index("(") + 1]: own for own in EXAMPLES} | {")": "close the bracket"}


@dataclass(frozen=True)
class EditColumn(Action):
    """All that was typed about a column, as one step."""

    column: str
    name: str = ""
    unit: str = ""
    codes: tuple[str, ...] = ()

    def run(self, view: View) -> Window:
        def edit(spec: ModelSpec, dataset: Dataset) -> ModelSpec:
            spec = SetMissingCodes(self.column, self.codes).apply(spec, dataset)
            return NameColumn(self.column, self.name, self.unit).apply(spec, dataset)

        return take_step(view, edit)


def column_page(view: View, column: Column) -> Children:
    if column.definition:
        return definition_form(view, column)
    original = column.original or column.name
    name = dbc.Input(value=column.name, name="name", placeholder=original, autocomplete="off")
    kind = select(KINDS, column.kind, name="kind", **sends(SetColumnKind, column=column.name))
    codes = [("Missing code", own, "Removed") for own in view.spec.recoding_of(column.name).missing]
    fields = [
        captioned(caption, dbc.Input(value=code, name="codes[]", autocomplete="off", placeholder=hint))
        for caption, code, hint in [*codes, ("A value that means missing", "", "Such as 999")]
    ]
    parts = [
        row(captioned("Name", name), _unit_field(column.unit)),
        note(f"For every table, plot and formula. The file goes on calling it “{original}”."),
        row(*fields),
        row(submit("Save", "primary")),
    ]
    return [
        row(captioned("Kind", kind)),
        note(column.why_text, warning=True) if column.why_text else None,
        dbc.Form(parts, class_name="defining", **sends(EditColumn, column=column.name)),
    ]


def _unit_field(unit: str) -> Node:
    return captioned("Unit", dbc.Input(value=unit, name="unit", placeholder="Optional", autocomplete="off"))


def _option(replacing: str) -> str:
    return f"define {replacing}"


@dataclass(frozen=True)
class InsertPiece(Action):
    """At the end of the expression that is being typed."""

    replacing: str
    piece: str

    def run(self, view: View) -> None:
        view.visit.set_options({_option(self.replacing): _typed(view, self.replacing) + self.piece})


def _typed(view: View, replacing: str) -> str:
    typed = view.visit.given(_option(replacing))
    column = view.dataset.columns.get(replacing)
    return str(column.definition if typed is None and column else typed or "")


def definition_form(view: View, column: Column | None = None) -> Node:
    """For a new variable, or to change this one."""
    name, typed = column.name if column else "", _typed(view, column.name if column else "")
    naming = dbc.Input(value=name, name="name", required=True, placeholder="Such as Age", autocomplete="off")
    typing = attributes(
        name="expression", placeholder="Such as `Yr Sold` - `Year Built`", **binds(_option(name))
    )
    expression = dbc.Input(
        value=typed, required=True, autocomplete="off", class_name="font-monospace", **typing
    )

    def inserter(label: str, pieces: dict[str, str]) -> Node:
        return select(
            {"": f"{label}…"} | pieces,
            "",
            30,
            name="piece",
            **sends(InsertPiece, replacing=name),
            **labelled(label),
        )

    names = {str(Name(own)): own for own in view.dataset.columns if own != name}
    if column:
        removing = sends(RemoveVariable(name), {_option(name): None})
        buttons = [
            submit("Save", "primary"),
            dbc.Button("Remove it", color="outline-danger", type="button", **removing),
        ]
    elif view.spec.response:
        buttons = [
            submit("Define and add to the model", "primary", name="add", value="true"),
            submit("Define only"),
        ]
    else:
        buttons = [submit("Define", "primary")]
    parts = [
        row(captioned("Name", naming), _unit_field(column.unit if column else "")),
        captioned("Expression", expression),
        row(inserter("Insert a column", names), inserter("Insert an operation", PIECES)),
        html.Div(panel(_preview, view, typed), className="values-preview"),
        row(*buttons),
    ]
    return dbc.Form(
        parts, class_name="defining", **sends(DefineVariable, {_option(name): None}, replacing=name)
    )


def _preview(view: View, typed: str) -> Children:
    if not typed.strip():
        return note("Its values appear here as you type.")
    try:
        expression = parse_variable(typed, view.dataset)
        values = evaluate(expression, view.dataset)
    except Problem as problem:
        return note(str(problem), warning=True)
    rows = np.arange(min(len(view.dataset), PREVIEWED_CASES))
    columns = [*map(view.dataset.column, columns_in(expression)[:PREVIEWED_SOURCES]), values]
    headings = [Heading(own.name, numeric=own.kind == "number") for own in columns[:-1]]
    headings = [Heading("Case", numeric=False), *headings, Heading("Value", numeric=values.kind == "number")]
    texts = [view.dataset.labels(rows), *([_short(own, text) for text in own.texts(rows)] for own in columns)]
    lines = [[*line[:-1], Cell(line[-1], tone="strong")] for line in zip(*texts, strict=True)]
    summary = html.Span([html.B(extent(values)), f"; {missing_count(values):,} missing"])
    return [
        html.Div([summary, little_chart(values)], className="foot"),
        html_table(Table("Preview", headings, lines)),
    ]


def _short(column: Column, text: str) -> str:
    return number(float(text), 5) if column.kind == "number" and len(text) > 8 else text or "–"


def define_dialog(view: View) -> Node:
    return dialog("Name a variable", html.Div(definition_form(view), className="building"))
