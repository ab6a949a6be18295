"""The workbench: where each part stands. A new tab, dialog or tool is one line in a list here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from dash import html

from components.cases.case_table import case_drawer
from components.cases.selection import Mode, combined, selection_bar
from components.choosing.compare import compare_tab
from components.choosing.models_tried import models_tried_button, models_tried_dialog
from components.choosing.search import search_tab
from components.choosing.trend import history_foot
from components.classes.assignment import class_banner, hand_in_dialog, task_dialog
from components.classes.teaching import new_class_dialog
from components.data.questions import question_banner
from components.data.replacing import replace_dialog, replay_account
from components.data.tab import data_tab
from components.diagnostics.collinearity import collinearity_tab
from components.diagnostics.colour import colour_chooser, colour_key
from components.diagnostics.findings import findings_line
from components.diagnostics.influence import influence_tab
from components.diagnostics.overview import overview
from components.diagnostics.residuals import residuals_tab
from components.diagnostics.without import without_button, without_dialog
from components.export import export_button, export_dialog, export_progress
from components.framework.actions import Action, run_commands
from components.framework.controls import labelled, one_of, tab_list
from components.framework.frame import Node, Panel, find_figure
from components.framework.view import View
from components.framework.visit import Visit
from components.header import workbench_header
from components.history import history, note_dialog
from components.model_bar import lost_cases_dialog, model_bar
from components.picker import many_levels_dialog, picker
from components.prediction.effects import effects_tab
from components.prediction.predict import predict_tab
from components.sharing import reader_banner, share_button, share_dialog
from components.terms.adding import add_term_button, add_term_dialog, indicator_button
from components.terms.inference import inference_tab
from components.terms.options import options_button, options_dialog, options_in_force
from components.terms.variable import variable_dialog
from figures.points import ALL_DRAWN_UP_TO
from figures.regions import Corner, rows_between, rows_in_region
from problems import Problem
from workspace.history.windows import Window

Part = Callable[[View], Node]

TABS: dict[str, Part] = {
    "Overview": overview,
    "Inference": inference_tab,
    "Residuals": residuals_tab,
    "Influence": influence_tab,
    "Collinearity": collinearity_tab,
    "Effects": effects_tab,
    "Predict": predict_tab,
    "Compare": compare_tab,
    "Search": search_tab,
    "Data": data_tab,
}
# Each is drawn while the option "dialog" names it.
DIALOGS: dict[str, Part] = {
    "add a term": add_term_dialog,
    "model options": options_dialog,
    "variable": variable_dialog,
    "account": models_tried_dialog,
    "export": export_dialog,
    "hand in": hand_in_dialog,
    "new class": new_class_dialog,
    "share": share_dialog,
    "task": task_dialog,
    "without": without_dialog,
    "lost cases": lost_cases_dialog,
    "many levels": many_levels_dialog,
    "note": note_dialog,
    "replace data": replace_dialog,
}
HEADER_TOOLS: list[Part] = [share_button, export_button]
ABOVE_THE_MODEL: list[Part] = [class_banner, reader_banner, replay_account, question_banner, export_progress]
BESIDE_THE_FORMULA: list[Part] = [options_button]
BESIDE_THE_FIGURES: list[Part] = [options_in_force, models_tried_button]
BELOW_THE_MODEL: list[Part] = [findings_line]
BESIDE_THE_TABS: list[Part] = [colour_chooser]
BELOW_THE_VARIABLES: list[Part] = [add_term_button]
BELOW_THE_HISTORY: list[Part] = [history_foot]
SELECTION_TOOLS: list[Part] = [indicator_button, without_button]


def workbench_page(visit: Visit, workspace_id: str) -> Panel:
    view = run_commands(visit, workspace_id)
    marked = view.selected
    if len(marked) > ALL_DRAWN_UP_TO:
        with suppress(Problem):
            drawn = view.drawn.rows
            marked = drawn[marked[np.searchsorted(marked, drawn).clip(max=len(marked) - 1)] == drawn]
    visit.answer |= {
        "title": view.workspace.name,
        "step": view.window.step,
        "selected": view.dataset.cases[marked].tolist(),
    }
    return Panel(workbench, view)


def workbench(view: View) -> Node:
    def panels(parts: list[Part]) -> list[Panel]:
        return [Panel(part, view) for part in parts]

    # A new upload opens on what was read; choosing a response moves on to the model.
    tabs = {name: tab for name, tab in TABS.items() if view.spec.family.offers(tab)}
    tab = one_of(view.visit, "tab", tabs, "Overview" if view.spec.response else "Data")
    dialog = DIALOGS.get(view.visit.option("dialog", ""))
    centre = [
        *panels(ABOVE_THE_MODEL),
        Panel(model_bar, view, panels(BESIDE_THE_FORMULA), panels(BESIDE_THE_FIGURES)),
        *panels(BELOW_THE_MODEL),
        html.Div([tab_list(tabs, tab), *panels(BESIDE_THE_TABS)], className="tabs"),
        Panel(colour_key, view, depends=(view.data_key, view.visit.option("colour", ""))),
        html.Div(Panel(TABS[tab], view), className="sheet", role="tabpanel", key=tab, **labelled(tab)),
        Panel(case_drawer, view),
        Panel(selection_bar, view, panels(SELECTION_TOOLS)),
    ]
    left = [Panel(picker, view), *panels(BELOW_THE_VARIABLES)]
    right = [Panel(history, view), *panels(BELOW_THE_HISTORY)]
    return html.Div(
        [
            Panel(workbench_header, view, panels(HEADER_TOOLS)),
            html.Aside(left, className="variables", **labelled("Variables")),
            html.Main(centre),
            html.Aside(right, className="history", **labelled("History")),
            dialog and Panel(dialog, view),
        ],
        className=f"workbench showing-{view.visit.option('sidebar', 'neither')}"
        + " with-cases" * view.visit.option("cases.open", False)
        + " projecting" * view.projected,
    )


@dataclass(frozen=True)
class SelectRegion(Action):
    """A box, a lasso or histogram bars. It draws the figure again, to reach cases that were not drawn."""

    panel: str
    index: int
    axes: str = ""
    corners: tuple[Corner, ...] = ()
    between: tuple[float, float] | None = None
    mode: Mode = "replace"

    def run(self, view: View) -> Window:
        second_pass = Visit(view.store, view.visit.person, replace(view.visit.request, only=()))
        figure = find_figure(Panel(workbench, replace(view, visit=second_pass)), self.panel, self.index)
        if self.between:
            return combined(view, rows_between(figure, *self.between), self.mode)
        return combined(view, rows_in_region(figure, self.axes, self.corners), self.mode)
