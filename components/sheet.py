"""The tabs, and the sheet that shows one of their views. A new tab or view is one line in TABS."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

import numpy as np
from dash import NoUpdate, Output, html, no_update

from components.cases.selection import Mode, combined
from components.colour import colour_chooser, colour_key
from components.framework import Action, Children, Dashboard, Node, View, panel, slot
from components.framework.cards import waiting
from components.framework.controls import switch, tab_list
from components.framework.panels import find_figure
from components.framework.wiring import one_of, sets
from components.tabs.compare.compare import compare_tab
from components.tabs.compare.search import search_tab
from components.tabs.compare.table import table_tab
from components.tabs.compare.validation import validation_tab
from components.tabs.contrasts import contrasts_tab
from components.tabs.data.tab import data_tab
from components.tabs.diagnostics.collinearity import collinearity_tab
from components.tabs.diagnostics.influence import influence_tab
from components.tabs.diagnostics.residuals import residuals_tab
from components.tabs.diagnostics.time import time_tab
from components.tabs.explore.descriptives import descriptives_tab
from components.tabs.explore.plot import plot_tab
from components.tabs.inference import inference_tab
from components.tabs.overview.tab import overview
from components.tabs.predict.classify import classify_tab
from components.tabs.predict.effects import effects_tab
from components.tabs.predict.forecast import forecast_tab
from components.tabs.predict.predict import predict_tab
from figures.points import ALL_DRAWN_UP_TO
from figures.regions import Corner, rows_between, rows_in_region
from problems import Problem
from workspace.history.windows import Window

# The option "tab" names the view. A view that `needs` what the model's family lacks is left out.
TABS: dict[str, dict[str, Callable[[View], Children]]] = {
    "Overview": {"Overview": overview},
    "Explore": {"Plot": plot_tab, "Descriptives": descriptives_tab},
    "Inference": {"Inference": inference_tab, "Contrasts": contrasts_tab},
    "Diagnostics": {
        "Residuals": residuals_tab,
        "Influence": influence_tab,
        "Collinearity": collinearity_tab,
        "Time": time_tab,
    },
    "Predict": {
        "Effects": effects_tab,
        "Predict": predict_tab,
        "Forecast": forecast_tab,
        "Classify": classify_tab,
    },
    "Compare": {
        "Compare": compare_tab,
        "Table": table_tab,
        "Search": search_tab,
        "Validation": validation_tab,
    },
    "Data": {"Data": data_tab},
}
VIEWS = {name: draw for views in TABS.values() for name, draw in views.items()}
# The views whose cost grows with the model's.
ANALYSES = (*TABS["Inference"], *TABS["Diagnostics"], *TABS["Predict"], "Compare", "Table")


def layout() -> list[Node]:
    tabs = html.Div([slot("tabs"), slot("colour-menu")], className="tabs")
    return [tabs, slot("colour-key"), html.Div(id="sheet", className="sheet", role="tabpanel")]


def register_callbacks(app: Dashboard) -> None:
    @app.redraw(Output("tabs", "children"), Output("sheet", "children"), Output("sheet", "aria-label"))
    def sheet(view: View) -> tuple[Node, Node, str]:
        offered, shown = _views(view)
        view.visit.receipt["selected"] = _marked_cases(view)
        return panel(tabs, view, offered, shown), panel(_drawing(shown), view), shown

    @app.redraw(Output("colour-menu", "children"), Output("colour-key", "children"))
    def colours(view: View) -> tuple[Node, Node]:
        return panel(colour_chooser, view) if view.spec.response else None, panel(colour_key, view)


def _drawing(name: str) -> Callable[[View], Children | NoUpdate]:
    """A heavy model's analyses can take as long as its fit. In the second pass, they hold up no click."""
    draw = VIEWS[name]

    @wraps(draw)
    def unhurried(view: View) -> Children | NoUpdate:
        visit = view.visit
        if view.heavy and not visit.second_pass():
            shown = visit.path in visit.request.panels
            return no_update if shown else waiting("Working through this large model")
        return VIEWS[name](view)

    return unhurried if name in ANALYSES else draw


def _views(view: View) -> tuple[list[str], str]:
    """Those on offer, and the one that is shown. A new upload opens on what was read."""
    offered = [name for name, draw in VIEWS.items() if view.family.offers(draw)]
    return offered, one_of(view.visit, "tab", offered, "Overview" if view.spec.response else "Data")


def _marked_cases(view: View) -> list[int]:
    """The selected cases that the plots draw. The browser marks them, so that no plot is sent again."""
    marked = view.selected
    if len(marked) > ALL_DRAWN_UP_TO:
        try:
            drawn = view.drawn.rows
            marked = drawn[marked[np.searchsorted(marked, drawn).clip(max=len(marked) - 1)] == drawn]
        except Problem:
            return []  # Only Explore can be drawing them, and it marks so many itself.
    cases: list[int] = view.dataset.cases[marked].tolist()
    return cases


def tabs(view: View, offered: list[str], shown: str) -> list[Node]:
    """Each tab opens on the view at which it was left."""
    views = {tab: own for tab in TABS if (own := [name for name in TABS[tab] if name in offered])}
    current = next(tab for tab in views if shown in views[tab])
    opening = {tab: one_of(view.visit, f"tab.{tab}", views[tab]) for tab in views} | {current: shown}
    row = tab_list({tab: sets({"tab": opening[tab], f"tab.{current}": shown}) for tab in views}, current)
    return [row, switch(f"Views of {current}", "tab", views[current], shown) if views[current][1:] else None]


@dataclass(frozen=True)
class SelectRegion(Action):
    """A box, a lasso or histogram bars. It draws the figure again, to reach cases that were not drawn."""

    panel: str
    figure: str
    axes: str = ""
    corners: tuple[Corner, ...] = ()
    between: tuple[float, float] | None = None
    mode: Mode = "replace"

    def run(self, view: View) -> Window:
        figure = find_figure(lambda: panel(VIEWS[_views(view)[1]], view), self.panel, self.figure)
        if self.between:
            return combined(view, rows_between(figure, *self.between, self.axes), self.mode)
        return combined(view, rows_in_region(figure, self.axes, self.corners), self.mode)
