"""Below the sheet: the case table, and the bar that acts on the selected cases."""

import dash_bootstrap_components as dbc
import numpy as np
from dash import Output, html

from analysis.wording.phrases import cases_text
from components.cases.case_card import card_button
from components.cases.case_table import case_drawer
from components.cases.selection import EditSelection, SelectCases, SelectMarked
from components.cases.without import without_button
from components.framework import Dashboard, Node, View, dense, panel, slot
from components.framework.controls import icon
from components.framework.wiring import attributes, labelled, sends, sets
from components.terms.adding import indicator_button

MAX_NAMED = 3
TOOLS = [card_button, indicator_button, without_button]


def layout() -> list[Node]:
    return [slot("case-table"), slot("selection")]


def register_callbacks(app: Dashboard) -> None:
    @app.redraw(Output("case-table", "children"), Output("selection", "children"))
    def cases(view: View) -> tuple[Node, Node]:
        return panel(case_drawer, view), panel(selection_bar, view)


def selection_bar(view: View) -> Node:
    shown, rows = view.visit.option("cases.open", False), view.selected
    toggle = attributes(aria_expanded=shown, **sets({"cases.open": not shown}))
    drawer = dbc.Button([icon("table"), "Case table"], color="light", **toggle)
    if not len(rows):
        hint = dense.Span("Click or drag in a plot to select cases. Shift adds to them.", className="hint")
        status = dense.Span(hint, role="status", className="chosen")
        return html.Div([drawer, status, *_marked(view)], className="selection")
    names = view.dataset.labels(rows[:MAX_NAMED])
    if len(rows) > MAX_NAMED:
        names.append("…")
    chosen = [dense.B(f"{cases_text(len(rows))} selected"), f": {', '.join(names)}"]
    clearing = attributes(title="Clear (Esc)", data_keys="escape", **sends(SelectCases()))
    tools = [_edits(view), *(tool(view) for tool in TOOLS), dbc.Button("Clear", color="plain", **clearing)]
    status = dense.Span(chosen, role="status", className="chosen")
    return html.Div([drawer, status, *tools], className="selection active")


def _edits(view: View) -> Node:
    if not view.can_edit:
        return None
    marked = np.isin(view.selected, view.dataset.rows_of(view.spec.flagged | view.spec.omitted)).any()

    def choice(label: str, title: str, color: str = "light") -> Node:
        return dbc.Button(label, color=color, type="submit", name="how", value=label.lower(), title=title)

    reason = attributes(name="reason", placeholder="Reason (optional)", **labelled("Reason"))
    fields = [
        dbc.Input(value="", maxlength=500, autocomplete="off", **reason),
        choice("Flag", "Keep each case in the fit, with an indicator of its own.", "primary"),
        choice("Omit", "Leave the cases out of the fit. They are still drawn, hollow."),
        choice("Correct", "Change one of its values.") if len(view.selected) == 1 else None,
        choice("Restore", "Make flagged or omitted cases ordinary again.") if marked else None,
    ]
    return dbc.Form(fields, **sends(EditSelection))


def _marked(view: View) -> list[Node]:
    """The way to reach flagged and omitted cases without hunting for them in a plot."""
    marks = [("◆", "flagged", view.spec.flagged), ("○", "omitted", view.spec.omitted)]
    counts = {kind: f"{mark} {len(cases):,} {kind}" for mark, kind, cases in marks if cases}
    return [dbc.Button(counts[kind], color="plain", **sends(SelectMarked(kind))) for kind in counts]
