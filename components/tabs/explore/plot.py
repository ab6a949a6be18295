"""Any variable against any other, in the plot that suits their kinds."""

from typing import Any

import dash_bootstrap_components as dbc
import numpy as np
from dash import NoUpdate, html, no_update

from analysis.dataset import Column
from analysis.describing.grouping import few_values, grouped
from components.framework import Node, View, panel
from components.framework.cards import card
from components.framework.controls import captioned, checkbox, icon_button, select
from components.framework.wiring import binds, one_of, sets
from components.tabs.explore.modelling import model_buttons
from components.tabs.explore.related import related_card
from components.tabs.explore.variables import (
    ACROSS,
    UP,
    first_variables,
    offered_variables,
    passing_rows,
    variable_named,
)
from figures.explore.bars import counts_figure, histogram_figure, shares_figure
from figures.explore.boxes import boxes_figure
from figures.explore.scatter import scatter_figure
from figures.explore.scene import MAX_FACETS, Scene
from figures.figure import Figure
from figures.points import ALL_DRAWN_UP_TO, NO_ROWS

FACET, SORTED = "explore.facet", "explore.sorted"
AT_ONCE_UP_TO = 100_000  # Cases.
TRENDS = {"smoother": "Smoother", "line": "Straight line", "joined": "Joined", "none": "Points alone"}
# Each kind of plot, with its title and the ways of showing it, the usual one first.
KINDS: dict[str, tuple[str, dict[str, str]]] = {
    "histogram": ("Histogram", {}),
    "counts": ("Counts", {}),
    "scatter": ("Scatterplot", TRENDS),
    "series": ("Over time", {"joined": ""} | TRENDS),
    "boxes": ("Boxplots", {"both": "Boxes and points", "boxes": "Boxes", "points": "Points and means"}),
    "shares": ("Shares", {}),
}
EXPLANATION = "Of the cases that pass the filter, without weights. Click or drag to select some."


def plot_tab(view: View) -> Node:
    visit, offered = view.visit, offered_variables(view)
    first_up, first_across = first_variables(view, offered)
    up = one_of(visit, UP, offered, first_up)
    across = one_of(visit, ACROSS, ["", *offered], first_across if first_across != up else "")
    columns = {"": "None"} | {c.name: c.name for c in view.dataset.columns.values() if c.kind != "text"}
    colour, facet = one_of(visit, "colour", columns), one_of(visit, FACET, columns)
    kind = _kind(view, up, across)
    title, looks = KINDS[kind]
    look, ordered = one_of(visit, f"explore.{kind}", looks or [""]), visit.option(SORTED, False)

    def chooser(caption: str, choices: dict[str, str], chosen: str, option: str) -> Node:
        return captioned(caption, select(choices, chosen, 34, **binds(option)))

    swapping = sets({UP: across, ACROSS: up})
    controls = [
        chooser("Y", offered, up, UP),
        icon_button("arrow-left-right", "Swap X and Y", disabled=not across, **swapping),
        chooser("X", {"": "None: Y alone"} | offered, across, ACROSS),
        chooser("Colour", columns, colour, "colour"),
        chooser("Facets", columns, facet, FACET),
    ]
    sorter = checkbox("Sort", ordered, "sorted", **binds(SORTED))
    tools = [
        sorter if kind in ("boxes", "counts", "shares") else None,
        captioned("Show", select(looks, look, **binds(f"explore.{kind}")), True) if looks else None,
    ]
    plot = panel(_figure, view, kind, up, across, facet, look, ordered)
    buttons = model_buttons(view, up, across)
    shown = card(title, plot, EXPLANATION, [*tools, dbc.Stack(buttons, direction="horizontal", gap=1)])
    parts = [html.Div(controls, className="axes"), shown, related_card(view, up, across)]
    return html.Div(parts, className="explore")


def _as_shown(column: Column) -> Column:
    """Across, a number with two values stands for two groups."""
    return grouped(column, 2) if column.kind == "number" and few_values(column, 2) is not None else column


def _kind(view: View, up: str, across: str) -> str:
    y = variable_named(view, up)
    if not across:
        return "counts" if y.kind == "category" else "histogram"
    return pair_kind(view, y, variable_named(view, across))


def pair_kind(view: View, y: Column, x: Column) -> str:
    x = _as_shown(x)
    if x.kind == "category":
        return "shares" if _as_shown(y).kind == "category" else "boxes"
    if y.kind == "category" and len(y.levels) != 2:
        return "boxes"
    return "series" if x.kind == "date" or x.name == view.dataset.time else "scatter"


def _figure(
    view: View, kind: str, up: str, across: str, facet: str, look: Any, ordered: bool
) -> Figure | NoUpdate:
    if len(view.dataset) > AT_ONCE_UP_TO and not view.visit.second_pass():
        return no_update
    scene, y = scene_of(view, kind, facet), variable_named(view, up)
    if not across:
        return counts_figure(scene, y, ordered) if kind == "counts" else histogram_figure(scene, y)
    return pair_figure(scene, kind, y, variable_named(view, across), look, ordered)


def scene_of(view: View, kind: str, facet: str = "") -> Scene:
    dataset = view.dataset
    counted, omitted = passing_rows(view)
    flagged = np.intersect1d(dataset.rows_of(view.spec.flagged), counted, assume_unique=True)
    # The browser marks selected points itself, but not bars, nor cases that a sample leaves out.
    marks_itself = kind in ("scatter", "series", "boxes") and len(dataset) <= ALL_DRAWN_UP_TO
    facets = grouped(dataset.column(facet), MAX_FACETS - 1) if facet else None
    return Scene(
        dataset, counted, flagged, omitted, NO_ROWS if marks_itself else view.selected, view.colour_by, facets
    )


def pair_figure(scene: Scene, kind: str, y: Column, x: Column, look: Any, ordered: bool = False) -> Figure:
    x = _as_shown(x)
    if kind == "shares":
        return shares_figure(scene, x, _as_shown(y), ordered)
    if kind == "boxes":
        lying = y.kind == "category"
        return boxes_figure(scene, *((y, x) if lying else (x, y)), look, ordered, lying)
    return scatter_figure(scene, x, y, look)
