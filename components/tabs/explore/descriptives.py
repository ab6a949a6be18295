"""Descriptives: the usual summaries of each variable, in all the cases and by group."""

from dataclasses import replace

import numpy as np
from dash import NoUpdate, html, no_update

from analysis.building.circularity import outcome_columns
from analysis.dataset import Column, Ints
from analysis.describing.descriptives import ALL, Rows
from analysis.describing.grouping import Ordered, grouped, level_name, split
from components.column_chooser import DESCRIBED, chooser_button, chosen_columns
from components.framework import Children, Node, View, panel
from components.framework.cards import card, note
from components.framework.controls import captioned, select, switch
from components.framework.tables import html_table
from components.framework.wiring import binds, one_of
from components.paging import paged
from components.tabs.explore.variables import passing_rows
from reports.descriptives import first_table, levels_table, numbers_table

LAYOUT, BY, CASES, PAGE = (f"described.{name}" for name in ("layout", "by", "cases", "page"))
LAYOUTS = ("In full", "For a paper")
MAX_GROUPS = 10
# A page has as many variables as can be worked out in a second or two, within these.
PAGE_CELLS, PAGE_VARIABLES, AT_ONCE_UP_TO = 25_000_000, (10, 100), 500_000
EXPLANATION = "Without weights. The clipboard copies a table for Word, Excel, Markdown or LaTeX."


def descriptives_tab(view: View) -> Node:
    visit, dataset, spec = view.visit, view.dataset, view.spec
    groupings = {"": "None"} | {c.name: c.name for c in dataset.columns.values() if c.kind != "text"}
    scopes = {"passing": "Not filtered or omitted"} if spec.filter or spec.omitted else {}
    scopes |= {"all": "All"} | ({"model": "Those in the model"} if spec.response else {})
    layout, by, scope = (
        one_of(visit, LAYOUT, LAYOUTS),
        one_of(visit, BY, groupings),
        one_of(visit, CASES, scopes),
    )
    names = [own.name for own in chosen_columns(view, DESCRIBED) if own.kind != "text" and own.name != by]
    outcomes, modelled = outcome_columns(spec), spec.columns_used
    names.sort(key=lambda name: (name not in outcomes, name not in modelled))
    size = min(max(PAGE_CELLS // len(dataset), PAGE_VARIABLES[0]), PAGE_VARIABLES[1])
    shown, pager = paged(view, PAGE, names, size, "variables")
    controls = [
        switch("Layout", LAYOUT, LAYOUTS, layout),
        captioned("By", select(groupings, by, 24, **binds(BY)), True),
        captioned("Cases", select(scopes, scope, **binds(CASES)), True) if len(scopes) > 1 else None,
        chooser_button(view, DESCRIBED, "Variables"),
        html.Div(pager, className="pager") if pager else None,
    ]
    tables = panel(_tables, view, shown, by, scope, layout)
    return html.Div([html.Div(controls, className="row-of"), tables], className="described")


def _tables(view: View, names: list[str], by: str, scope: str, layout: str) -> Children | NoUpdate:
    dataset = view.dataset
    if not names:
        return note("There is no number, date or category to describe.")
    if len(dataset) * len(names) > AT_ONCE_UP_TO and not view.visit.second_pass():
        return no_update
    columns, groups = [*map(dataset.column, names)], _groups(view, by, scope)
    if layout == LAYOUTS[1]:
        table = first_table(columns, groups, len(dataset))
        table = replace(table, title=f"{table.title}, by {by}") if by else table
        return card(table.title, html_table(table), EXPLANATION, className="first-table")
    kinds = ([own for own in columns if own.kind == kind] for kind in ("number", "date", "category"))
    tables = (
        levels_table(own, groups) if own[0].kind == "category" else numbers_table(own, groups, by)
        for own in kinds
        if own
    )
    return [card(table.title, html_table(table), EXPLANATION) for table in tables]


def _groups(view: View, by: str, scope: str) -> dict[str, Rows]:
    rows: Ints = np.arange(len(view.dataset))
    if scope != "all":
        rows = view.fit.sample.rows if scope == "model" else passing_rows(view)[0]
    groups: dict[str, Rows] = {"All": rows if len(rows) < len(view.dataset) else ALL}
    if by:
        column = grouped(view.dataset.column(by), MAX_GROUPS)
        groups |= {_group_name(column, code): own for code, own in split(rows, column).items()}
    return groups


def _group_name(column: Column, code: int) -> str:
    name = level_name(column, code)
    unclear = isinstance(column, Ordered) or code < 0 or name == "All"
    return f"{column.name} {name}" if unclear else name
