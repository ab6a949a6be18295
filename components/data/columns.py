"""The columns as they were read, a page at a time, with their rows."""

import numpy as np
from dash import html

from analysis.dataset import Column
from analysis.describing.column_profile import bars_of, extent, missing_count
from analysis.wording.phrases import counted
from components.data.reading import SetColumnKind, chosen_options, why_fixed
from components.data.rows import rows_card
from components.framework.cards import card, note
from components.framework.controls import binds, field, icon_button, labelled, select, sends, sets
from components.framework.frame import Element, Node
from components.framework.view import View

PAGE_COLUMNS = 25
QUICK_CASES = 100_000
SEARCH, PAGE = "data.search", "data.page"
KINDS = {"number": "Number", "category": "Category", "date": "Date", "text": "Text"}
KINDS_EXPLAINED = (
    "Numbers and dates enter a model as they are, a category as one term. Text only names cases."
)


def column_cards(view: View) -> Node:
    wanted = view.visit.option(SEARCH, "").strip().casefold()
    columns = view.dataset.columns.values()
    found = [column for column in columns if wanted in f"{column.name} {column.description}".casefold()]
    page = max(0, min(view.visit.option(PAGE, 0), (len(found) - 1) // PAGE_COLUMNS))
    shown = found[page * PAGE_COLUMNS :][:PAGE_COLUMNS]
    finding = (binds(SEARCH), sets({PAGE: None}), labelled("Find a column"))
    search = field(view.visit.option(SEARCH, ""), *finding, type="search", placeholder="Find a column")
    tools = [search if len(columns) > 12 else None, pager(page, len(found))]
    body = columns_table(view, shown) if shown else note("No column has that in its name or its description.")
    return [
        rows_card(view, shown) if shown else None,
        card("Columns", body, KINDS_EXPLAINED, tools, className="data-columns"),
    ]


def pager(page: int, count: int) -> Node:
    if count <= PAGE_COLUMNS:
        return None
    end = min((page + 1) * PAGE_COLUMNS, count)
    return [
        icon_button("chevron-left", "Earlier columns", sets({PAGE: page - 1}), disabled=page == 0),
        html.Span(f"{page * PAGE_COLUMNS + 1:,}–{end:,} of {count:,}"),
        icon_button("chevron-right", "Later columns", sets({PAGE: page + 1}), disabled=end == count),
    ]


def columns_table(view: View, columns: list[Column]) -> Node:
    kinds, fixed = chosen_options(view).kinds, bool(why_fixed(view))
    counted_now = len(view.dataset) <= QUICK_CASES or view.visit.second_pass()
    first = np.arange(min(len(view.dataset), 4))

    def row(column: Column) -> Node:
        choosing = (sends(SetColumnKind, column=column.name), labelled(f"Kind of {column.name}"))
        kind = select(KINDS, kinds.get(column.name, column.kind), *choosing, name="kind", disabled=fixed)
        description = html.Small(column.description, title=column.description) if column.description else None
        values = " · ".join(text or "–" for text in column.texts(first))
        cells = [
            Element("th", [html.Div(column.name, title=column.name), description], scope="row"),
            html.Td(kind),
            *(profile_cells(column) if counted_now else [html.Td("…", className="muted") for _ in range(3)]),
            html.Td(values[:200], className="words muted"),
        ]
        return html.Tr(cells, key=column.name)

    titles = ["Column", "Kind", "Distribution", "Values", "Missing", "First values"]
    headings = [
        Element("th", title, scope="col", className="number" if title == "Missing" else "")
        for title in titles
    ]
    parts = [html.Thead(html.Tr(headings)), html.Tbody([*map(row, columns)])]
    return html.Table(parts, className="numbers", **labelled("Columns"))


def profile_cells(column: Column) -> list[Node]:
    missing, values = missing_count(column), extent(column)
    doubt = Element("span", "Left as text", tabIndex=0, className="doubt", **{"data-tip": column.why_text})
    return [
        html.Td(doubt if column.why_text and len(column.dictionary or ()) else little_chart(column)),
        html.Td(values, className="words"),
        html.Td(f"{missing:,}", className="number " + ("strong" if missing else "muted")),
    ]


def little_chart(column: Column) -> Node:
    bars = bars_of(column)
    if not bars.counts:
        return None
    tips = [
        f"{level}: {counted(count, 'case')}" for level, count in zip(bars.levels, bars.counts, strict=False)
    ]
    # A bar of one case in a million must still show, since it is the one to look at.
    heights = [max(100 * count / max(bars.counts), 7) if count else 0 for count in bars.counts]
    drawn = [
        Element("i", style={"height": f"{height:.0f}%"}, **{"data-tip": tips[at] if tips else None})
        for at, height in enumerate(heights)
    ]
    description = "; ".join(tips) or f"Histogram, with counts {', '.join(map(str, bars.counts))}"
    return html.Div(drawn, className="bars levels" if tips else "bars", role="img", **labelled(description))
