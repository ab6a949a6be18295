"""The case table: a drawer that lists a page of cases, sorted and searched on the server."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.dataset import Column, Floats, Ints
from analysis.describing.browsing import first_in_order, matching_rows, sort_key
from analysis.grammar.expression import columns_in
from analysis.influence.outliers import why_no_studentized
from analysis.preparation.parts import Correction
from analysis.wording.formats import DASH, number
from components.cases.case_card import opens_card
from components.cases.selection import SelectCases, combined
from components.cases.values import FIGURE_HEADINGS, case_figures, statuses_of, value_texts
from components.column_chooser import CASES, chooser_button, chosen_columns
from components.framework import Action, Node, View, dense
from components.framework.cards import note, tip
from components.framework.controls import checkbox, icon, icon_button, page_button, search_field, tick
from components.framework.tables import fitted_names, scrolling_table
from components.framework.wiring import attributes, binds, labelled, sends, sets
from components.paging import paged
from reports.table import Heading
from workspace.history.windows import Window

PAGE = 50
COLUMNS_A_PAGE, COLUMN_PAGE = 100, "cases.column_page"


@dataclass(frozen=True)
class SelectListed(Action):
    search: str

    def run(self, view: View) -> Window:
        return combined(view, matching_rows(view.dataset, np.arange(len(view.dataset)), self.search), "add")


def case_drawer(view: View) -> Node:
    option = view.visit.option
    if not option("cases.open", False):
        return None
    search = option("cases.search", "").strip()
    only = option("cases.only", False) and len(view.selected) > 0 and not search
    rows = view.selected if only else np.arange(len(view.dataset))
    rows = matching_rows(view.dataset, rows, search) if search else rows
    count, figures, columns = len(rows), case_figures(view), _columns(view)
    start = PAGE * min(max(option("cases.page", 0), 0), max(count - 1, 0) // PAGE)

    keys = {f"figure {name}": values for name, values in figures.items()}
    keys |= {name: sort_key(c) for c in columns if (name := f"column {c.name}") == option("cases.sort", "")}
    descending = option("cases.descending", False)
    if (key := keys.get(option("cases.sort", "case"))) is not None:
        rows = first_in_order(rows, key, start + PAGE, descending)
    elif descending:
        rows = rows[::-1]
    rows = rows[start : start + PAGE]

    first_page, typed = sets({"cases.page": None}), option("cases.search", "")
    page, fixed = start // PAGE, not len(view.selected) or bool(search)
    select_all = dbc.Button(f"Select these {count:,}", color="link", **sends(SelectListed(search)))
    columns, pager = _column_page(view, columns)
    tools = [
        search_field("cases.search", typed, "Search cases", **first_page),
        checkbox("Selected only", only, "selected-only", fixed, **binds("cases.only")),
        chooser_button(view, CASES),
        pager,
        select_all if search and count else None,
        html.Span(f"{start + 1:,}–{start + len(rows):,} of {count:,}" if count else "", className="range"),
        page_button("left", "Previous page", "cases.page", page - 1, not start),
        page_button("right", "Next page", "cases.page", page + 1, start + PAGE >= count),
        icon_button("x-lg", "Close the case table", **sets({"cases.open": False})),
    ]
    body = _table(view, rows, figures, columns, only) if count else note("No case matches.")
    return html.Section([html.Header(tools), body], className="drawer", **labelled("Case table"))


def _columns(view: View) -> list[Column]:
    """The label, and then those that were chosen, the model's first."""
    spec, dataset = view.spec, view.dataset
    used = [name for own in (spec.response, *spec.predictors) if own for name in columns_in(own)]
    corrected = (correction.column.column for correction in spec.corrections)
    chosen = dict.fromkeys(column.name for column in chosen_columns(view, CASES))
    names = (name for name in [*used, *corrected, *chosen] if name in chosen)
    return [*map(dataset.column, dict.fromkeys([*filter(None, [dataset.label]), *names]))]


def _column_page(view: View, columns: list[Column]) -> tuple[list[Column], Node]:
    """Those to show, with the label on every page, and the buttons that turn to the others."""
    label, others = (columns[:1], columns[1:]) if view.dataset.label else ([], columns)
    shown, pager = paged(view, COLUMN_PAGE, others, COLUMNS_A_PAGE, "columns", with_total=False)
    return [*label, *shown], html.Div(pager, className="column-pages") if pager else None


def _table(view: View, rows: Ints, figures: dict[str, Floats], columns: list[Column], only: bool) -> Node:
    def values(column: Column) -> tuple[str, Heading, list[str]]:
        heading = Heading(column.title, numeric=column.kind == "number")
        return f"column {column.name}", heading, value_texts(column, rows)

    cases, label = view.dataset.cases[rows].tolist(), 1 if view.dataset.label else 0
    statuses = statuses_of(view, rows)
    texts_of = {name: [number(value, 3) for value in figures[name][rows].tolist()] for name in figures}
    parts = [("case", Heading("Case"), list[str]()), *map(values, columns[:label])]
    if any(statuses):
        parts.append(("", Heading("Status", numeric=False), statuses))
    parts += [(f"figure {name}", FIGURE_HEADINGS[name], texts_of[name]) for name in figures]
    parts += map(values, columns[label:])
    lines, chosen, labels = [], np.isin(rows, view.selected).tolist(), view.dataset.labels(rows)
    made = {(f"column {own.column.column}", case): own for own in view.spec.corrections for case in own.case}
    for index, case in enumerate(cases):
        toggle = sends(SelectCases((case,), "toggle"), {"cases.only": only})
        box = tick(chosen[index], **toggle, **labelled(f"Select {labels[index]}"))
        cells = [
            _cell(view, rows[index], texts[index], heading, made.get((key, case)))
            for key, heading, texts in parts[1:]
        ]
        opening = opens_card(case) | labelled(f"{case}: details of {labels[index]}")
        card = dense.Td(dense.Button(case, className="btn btn-link", **opening), className="number")
        look = attributes(className="selected" if chosen[index] else "", key=case, data_case=case)
        lines.append(dense.Tr([dense.Td(box), card, *cells], **look))
    names = fitted_names([heading.text for _, heading, _ in parts], 20)
    corner = dense.Th(dense.Span("Selected", className="visually-hidden"), scope="col")
    headings = (_heading(view, *part[:2], name) for part, name in zip(parts, names, strict=True))
    return scrolling_table("Cases", [corner, *headings], lines, "cases")


def _cell(view: View, row: int, text: str, heading: Heading, correction: Correction | None) -> Node:
    look = "number" if heading.numeric else "words"
    if correction:
        both = [dense.Del(correction.old or "missing"), " ", dense.Ins(text or "missing")]
        return dense.Td(both, className=f"{look} corrected", **tip(f"Corrected. {correction.reason}".strip()))
    undefined = text == DASH and heading in FIGURE_HEADINGS.values()
    why = why_no_studentized(view.fit, row) if undefined else ""
    return dense.Td(text, className=look, **tip(why))


def _heading(view: View, key: str, heading: Heading, name: Node) -> Node:
    classes = "number" if heading.numeric else None
    if not key:
        return dense.Th(heading.text, scope="col")
    active = view.visit.option("cases.sort", "case") == key
    descending = view.visit.option("cases.descending", False)
    # The largest residual or leverage is what people look for, so figures start from the top.
    after = not descending if active else key.startswith("figure")
    order = sets({"cases.sort": key, "cases.descending": after, "cases.page": None})
    arrow = icon("caret-down-fill" if descending else "caret-up-fill") if active else None
    sorter = dense.Button([name, arrow], className="btn sort", **order, **tip(heading.explanation))
    direction = {"aria-sort": "descending" if descending else "ascending"} if active else {}
    correctable = (
        {"data-column": key.removeprefix("column ")} if key.startswith("column ") and view.can_edit else {}
    )
    return dense.Th(sorter, scope="col", className=classes, **direction, **correctable)
