"""The controls of the table of models: its columns, its options, and the dialog for its rows."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from analysis.comparing.by_group import grouping_columns
from analysis.grammar.expression import display_name
from analysis.pipeline.covariance import Clustered
from components.framework import Node, View, dense
from components.framework.arranging import move_buttons, text_field
from components.framework.cards import dialog, note
from components.framework.controls import captioned, checkbox, hidden, icon_button, row, select
from components.framework.wiring import labelled, opens, sends
from components.tabs.compare.steps import MAX_LISTED
from components.tabs.compare.table_edits import (
    FOLDS,
    AddTableColumn,
    ChangeTableColumn,
    SetTableOption,
    SetTableRows,
    design_of,
    fitted_lineup,
)
from figures.names import cut
from problems import Problem
from reports.journal.design import MAX_DECIMALS, TableColumn, TableDesign
from reports.journal.rows import term_label, term_widths, variable_label
from reports.journal.table import TITLE

BENEATH = {"errors": "Std. errors", "intervals": "Intervals", "p-values": "p-values"}
DECIMALS = {"": "Automatic"} | {str(count): str(count) for count in range(MAX_DECIMALS + 1)}
MAX_NAMED_TERMS = 150


def columns_form(view: View, design: TableDesign) -> Node:
    columns = [_column(view, design, place, own) for place, own in enumerate(design.columns)]
    earliest = len(view.steps) - MAX_LISTED
    steps = [step for step in reversed(view.steps) if step.n and (step.number > earliest or step.starred)]
    changes = view.changes(steps)
    choices = {
        step.number: f"{step.number}{' ★' if step.starred else ''}: {cut(changes[step.number], 60)}"
        for step in steps
    }
    adding = select(
        {"": "Add a step…"} | choices, "", name="step", **labelled("Add a column"), **sends(AddTableColumn)
    )
    return html.Fieldset([html.Ol(columns, className="arranged"), adding], disabled=not view.can_edit)


def _column(view: View, design: TableDesign, place: int, column: TableColumn) -> Node:
    which, count = f"column {place + 1}", len(design.columns)

    def change(**given: Any) -> dict[str, Any]:
        return sends(ChangeTableColumn, place=place, step=column.step, **given)

    spec = view.spec_at(column.step)
    try:
        groups = grouping_columns(view.fit_of(spec).dataset, spec)
    except Problem:
        groups = []
    choices = {"": "All cases"} | {name: f"By {name}" for name in [*groups, column.by] if name}
    by = select(
        choices,
        column.by,
        24,
        name="by",
        title="Fit by group",
        **labelled(f"Fit {which} by group"),
        **change(),
    )
    buttons = [
        *move_buttons(which, f"{column.step} {column.name} {column.by}", place, count, change),
        icon_button("x-lg", f"Remove {which}", disabled=count == 1, **change(move="out")),
    ]
    step = dense.Span(f"Step {column.step}", className="hint", title=spec.short_formula)
    name = text_field(column.name, "name", f"Name of {which}", "Name", **change())
    return html.Li([row(name, *buttons), row(step, by)], key=f"{place} {column.step}")


def options_form(view: View, design: TableDesign) -> Node:
    setting = sends(SetTableOption)
    decimals = "" if design.decimals is None else design.decimals
    ratios = any(view.spec_at(step).family.link != "identity" for step in design.steps)
    fields = [
        text_field(design.title, "title", "Title of the table", TITLE, **setting),
        captioned("Beneath", select(BENEATH, design.beneath, name="beneath", **setting), inline=True),
        captioned("Decimals", select(DECIMALS, decimals, name="decimals", **setting), inline=True),
        checkbox("Stars", design.stars, "stars", **setting),
        checkbox("Odds and rate ratios", design.ratios, "ratios", **setting) if ratios else None,
        checkbox("Only the cases that all share", design.shared_cases, "shared_cases", **setting),
        dbc.Button("Name and fold rows…", color="light", **opens("table rows")),
    ]
    return html.Fieldset(fields, className="stack", disabled=not view.can_edit)


def rows_dialog(view: View) -> Node:
    design = design_of(view)
    fits = fitted_lineup(view, design).fits
    plain = TableDesign(rows=design.rows)
    responses = {display_name(own): own for fit in fits if (own := fit.spec.response)}
    lines = {key: (variable_label(plain, own), 1) for key, own in responses.items()}
    lines |= {term.name: (term_label(plain, term), width) for term, width in term_widths(fits).items()}
    errors = [fit.spec.covariance for fit in fits]
    clusters = [display_name(own.by) for own in errors if isinstance(own, Clustered)]
    for grouping in (*(column.by for column in design.columns if column.by), *clusters):
        lines.setdefault(grouping, (design.name_for(grouping) or grouping, 1))
    rows = []
    for variable, (label, width) in list(lines.items())[:MAX_NAMED_TERMS]:
        chosen = design.choice_for(variable)
        name = text_field(chosen.name, "names[]", f"Name for {variable}", label)
        fold: Node = hidden(**{"folds[]": "usual"})
        if width > 1:
            ways = {
                "usual": "Automatic",
                "folded": "One row: Yes or No",
                "listed": f"All {width:,} coefficients",
            }
            way = next(key for key, value in FOLDS.items() if value is chosen.folded)
            fold = select(ways, way, name="folds[]", **labelled(f"Rows of {variable}"))
        rows.append(html.Div([html.Span(variable), hidden(**{"variables[]": variable}), name, fold]))
    body = [note("These names are for the table alone."), html.Div(rows, className="row-names")]
    return dialog(
        "Name and fold rows", body, [dbc.Button("Save", type="submit")], "lg", **sends(SetTableRows)
    )
