"""The columns as they were read, a page at a time, with their rows."""

from collections.abc import Mapping
from itertools import zip_longest

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.dataset import Column
from analysis.describing.column_profile import bars_of, extent, missing_count
from analysis.grammar.expression import Name
from analysis.preparation.words import preparation_list
from analysis.wording.phrases import counted
from components.framework import Children, Node, View, dense, panel
from components.framework.cards import card, note, tip
from components.framework.controls import icon, search_field, select
from components.framework.tables import html_table
from components.framework.wiring import labelled, opens, sends, sets
from components.paging import paged
from components.tabs.data.reading import PENDING, SetColumnKind, chosen_options
from components.tabs.data.rows import rows_card
from components.terms.fields import page_option
from reports.table import Heading, Table

PAGE_COLUMNS = 25
QUICK_CASES = 100_000
SEARCH, PAGE = "data.search", "data.page"
KINDS = {"number": "Number", "category": "Category", "date": "Date", "text": "Text"}
KINDS_EXPLAINED = "Numbers and dates enter a model as they are, a category as one term. Text names cases."


def column_cards(view: View) -> Children:
    wanted = view.visit.option(SEARCH, "").strip().casefold()
    columns = view.dataset.columns.values()
    found = [column for column in columns if wanted in f"{column.name} {column.description}".casefold()]
    shown, pager = paged(view, PAGE, found, PAGE_COLUMNS, "columns")
    search = search_field(SEARCH, view.visit.option(SEARCH, ""), "Find a column", **sets({PAGE: None}))
    naming = dbc.Button([icon("plus-lg"), "Name a variable"], color="light", **opens("define"))
    order = dbc.Button([icon("sort-numeric-down"), "Order the cases"], color="light", **opens("order"))
    tools = [*([naming, order] if view.can_edit else []), search if len(columns) > 12 else None, *pager]
    waiting = chosen_options(view).kinds if view.visit.option(PENDING, "") else {}
    body = panel(columns_table, view, [column.name for column in shown], waiting)
    described = card("Columns", body, KINDS_EXPLAINED, tools, className="data-columns")
    return [rows_card(view, shown) if shown else None, preparation_card(view), described]


def preparation_card(view: View) -> Node:
    if not (done := preparation_list(view.spec, view.dataset)):
        return None
    table = Table(
        "Preparation", [Heading("Column", numeric=False), Heading("What was done", numeric=False)], done
    )
    return card(
        "Prepared at this step",
        html_table(table),
        "The uploaded file itself never changes.",
        className="data-prepared",
    )


def columns_table(view: View, names: list[str], waiting: Mapping[str, str]) -> Node:
    if not names:
        return note("No column has that in its name or its description.")
    counted_now = len(view.dataset) <= QUICK_CASES or view.visit.second_pass()
    first = np.arange(min(len(view.dataset), 4))

    def row(column: Column) -> Node:
        choosing = sends(SetColumnKind, column=column.name) | labelled(f"Kind of {column.name}")
        chosen = waiting.get(column.original or column.name, column.kind)
        kind = select(
            KINDS, chosen, name="kind", disabled=bool(column.definition) or not view.can_edit, **choosing
        )
        description = html.Small(column.description, title=column.description) if column.description else None
        values = " · ".join(text or "–" for text in column.shown(first))
        cells = [
            dense.Th([html.Div(column.title, title=column.name), description], scope="row"),
            html.Td(kind),
            *(profile_cells(column) if counted_now else [dense.Td("…", className="muted") for _ in range(3)]),
            dense.Td(values[:200], className="words muted"),
            dense.Td(_settings_button(column) if view.can_edit else None),
        ]
        return html.Tr(cells, key=column.name)

    titles = ["Column", "Kind", "Distribution", "Values", "Missing", "First values"]
    headings = [
        dense.Th(name, scope="col", className="number" if name == "Missing" else "") for name in titles
    ]
    parts = [
        html.Thead(html.Tr([*headings, dense.Td()])),
        html.Tbody([row(view.dataset.column(name)) for name in names]),
    ]
    return html.Table(parts, className="numbers", **labelled("Columns"))


def _settings_button(column: Column) -> Node:
    name = Name(column.name)
    opening = opens(
        "variable", variable=str(name), **{page_option(name): "Definition" if column.definition else "Column"}
    )
    return dense.Button(
        className="btn btn-plain bi bi-pencil",
        title="Name, unit, missing codes",
        **opening,
        **labelled(f"Edit {column.name}"),
    )


def profile_cells(column: Column) -> list[Node]:
    missing, values = missing_count(column), extent(column)
    doubt = dense.Span("Left as text", tabIndex=0, className="doubt", **{"data-tip": column.why_text})
    return [
        dense.Td(doubt if column.why_text and len(column.dictionary or ()) else little_chart(column)),
        dense.Td(values, className="words"),
        dense.Td(f"{missing:,}", className="number " + ("strong" if missing else "muted")),
    ]


def little_chart(column: Column) -> Node:
    bars = bars_of(column)
    if not bars.counts:
        return None
    tips = [f"{level}: {counted(n, 'case')}" for level, n in zip(bars.levels, bars.counts, strict=False)]
    # A bar of one case in a million is the one to look at, so a mark stands below it.
    heights = [100 * count / max(bars.counts) for count in bars.counts]
    drawn = [
        dense.I(style={"height": f"{up:.0f}%"}, className="thin" if 0 < up < 5 else None, **tip(words))
        for up, words in zip_longest(heights, tips)
    ]
    description = "; ".join(tips) or f"Histogram, with counts {', '.join(map(str, bars.counts))}"
    return html.Div(drawn, className="bars levels" if tips else "bars", role="img", **labelled(description))
