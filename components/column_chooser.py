"""A dialog that chooses which columns a table shows."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.dataset import Column
from components.framework import Node, View, dense
from components.framework.cards import dialog, note
from components.framework.controls import icon, search_field, tick
from components.framework.tables import fitted_names
from components.framework.wiring import binds, one_of, opens, sets

OF, SEARCH = "columns.of", "columns.search"
# The option of each table, which lists the chosen columns. Until it is set, all are shown.
CASES, DESCRIBED = "cases.columns", "described.columns"
TITLES = {CASES: "Columns of the case table", DESCRIBED: "Variables to describe"}
MAX_LISTED = 900


def chosen_columns(view: View, option: str) -> list[Column]:
    """In the file's order. One that has since been renamed is still among them."""
    columns, chosen = list(view.dataset.columns.values()), set(view.visit.chosen(option))
    return [column for column in columns if (column.original or column.name) in chosen] or columns


def chooser_button(view: View, option: str, label: str = "Columns") -> Node:
    count, total = len(chosen_columns(view, option)), len(view.dataset.columns)
    words = label if count == total else f"{label}: {count:,} of {total:,}"
    opening = opens("columns", **{OF: option, SEARCH: None})
    return dbc.Button([icon("layout-three-columns"), words], color="light", **opening)


def columns_dialog(view: View) -> Node:
    option, typed = one_of(view.visit, OF, TITLES), view.visit.option(SEARCH, "")
    keys = {column.name: column.original or column.name for column in view.dataset.columns.values()}
    chosen = set(view.visit.chosen(option)) & set(keys.values())
    found = [name for name in keys if typed.strip().casefold() in name.casefold()]
    listed = found[:MAX_LISTED]
    boxes = [
        dense.Label(
            [tick(keys[name] in chosen, value=keys[name], **binds(option)), shown],
            className="check",
            key=name,
        )
        for name, shown in zip(listed, fitted_names(listed, 24), strict=True)
    ]

    def preset(label: str, names: list[str]) -> Node:
        return dbc.Button(label, color="light", **sets({option: [keys[name] for name in names]}))

    modelled = [name for name in view.spec.columns_used if name in keys]
    tools = [
        search_field(SEARCH, typed, "Find a column"),
        preset("The model's", modelled) if modelled else None,
        preset("Those found", found) if typed.strip() and found else None,
        preset("Clear", []),
    ]
    state = f"{len(chosen):,} of {len(keys):,} are shown." if chosen else "With none ticked, all are shown."
    if len(found) > len(listed):
        state += f" Search to find the other {len(found) - len(listed):,}."
    body = [html.Div(tools, className="column-tools"), dense.Div(boxes, className="column-list"), note(state)]
    return dialog(TITLES[option], body, [dbc.Button("Done", **sets({"dialog": None}))], "lg")
