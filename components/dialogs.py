"""The workbench's dialogs. Each is shown while the option "dialog" names it, by a callback of its own."""

import time
from collections.abc import Callable

from dash import ClientsideFunction, Input, Output, dcc, html

from components.cases.case_card import case_dialog
from components.cases.correcting import correct_dialog
from components.cases.without import without_dialog
from components.classes.assignment import hand_in_dialog, task_dialog
from components.classes.teaching import new_class_dialog
from components.column_chooser import columns_dialog
from components.export import export_dialog
from components.framework import Component, Dashboard, Node, View, panel
from components.framework.cards import dialog
from components.framework.view import current_view
from components.history import note_dialog
from components.models_tried import models_tried_dialog
from components.picker import many_levels_dialog
from components.report.composer import report_dialog
from components.sharing import share_dialog
from components.tabs.compare.table_form import rows_dialog
from components.tabs.data.replacing import replace_dialog
from components.terms.adding import add_term_dialog
from components.terms.column import define_dialog
from components.terms.dates import order_dialog
from components.terms.missing import lost_cases_dialog
from components.terms.options import options_dialog
from components.terms.variable import variable_dialog
from problems import Problem

DIALOGS: dict[str, Callable[[View], Node]] = {
    "add a term": add_term_dialog,
    "correct": correct_dialog,
    "define": define_dialog,
    "case": case_dialog,
    "columns": columns_dialog,
    "export": export_dialog,
    "hand in": hand_in_dialog,
    "lost cases": lost_cases_dialog,
    "many levels": many_levels_dialog,
    "model options": options_dialog,
    "models tried": models_tried_dialog,
    "new class": new_class_dialog,
    "note": note_dialog,
    "order": order_dialog,
    "replace data": replace_dialog,
    "report": report_dialog,
    "share": share_dialog,
    "table rows": rows_dialog,
    "task": task_dialog,
    "variable": variable_dialog,
    "without": without_dialog,
}


def layout() -> Component:
    return html.Div([dcc.Store(id="dialog-due"), html.Div(id="dialog")])


def register_callbacks(app: Dashboard) -> None:
    @app.redraw(Output("dialog-due", "data"))
    def dialog_due(view: View) -> float | None:
        """An open dialog follows each redraw. With none open, a click makes no second request."""
        return time.time() if view.visit.option("dialog", "") else None

    @app.callback(Output("dialog", "children"), Input("dialog-due", "data"), prevent_initial_call=True)
    def show_dialog(due: float | None) -> Node:
        view = current_view()
        name = view.visit.option("dialog", "")
        return panel(_dialog, view, name) if due and name in DIALOGS else None

    app.clientside_callback(ClientsideFunction("dialogs", "closed"), Input("modal", "is_open"))


def _dialog(view: View, name: str) -> Node:
    try:
        return DIALOGS[name](view)
    except Problem as problem:
        return dialog(problem.problem, problem.hint)
