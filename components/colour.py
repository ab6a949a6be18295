"""The menu that colours every plot's cases by a category, and the key that the plots share."""

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.dataset import Column, two_valued
from components.framework import Node, View, dense
from components.framework.wiring import labelled, sets
from figures.names import short_name
from figures.points import colour_groups


def colour_chooser(view: View) -> Node:
    """It lists the columns that are groups already. Explore offers the others too."""
    chosen = view.colour_by.name if view.colour_by else None
    names = [name for name, column in view.dataset.columns.items() if name == chosen or _is_groups(column)]
    if not names:
        return None
    items = [
        dbc.DropdownMenuItem(name or "No colour", active=name == chosen, **sets({"colour": name}))
        for name in (None, *names)
    ]
    label = dense.I(
        className="bi bi-palette-fill" if chosen else "bi bi-palette", role="img", **labelled("Colour by")
    )
    heading = dbc.DropdownMenuItem("Colour cases by", header=True)
    menu = dbc.DropdownMenu([heading, *items], label=label, color="link", caret=False, align_end=True)
    title = f"Coloured by {chosen}" if chosen else "Colour the cases by a category"
    return html.Div(menu, className="colour-by", title=title)


def _is_groups(column: Column) -> bool:
    """A category, or a number that looks like an indicator."""
    return column.kind == "category" or (column.kind == "number" and two_valued(column.values[:200]))


def colour_key(view: View) -> Node:
    column = view.colour_by
    if column is None:
        return None
    groups = colour_groups(column, np.arange(len(view.dataset)))
    levels = [dense.Span([dense.I(style={"background": colour}), name]) for name, colour, _ in groups]
    clear = dbc.Button("Remove colours", color="link", **sets({"colour": None}))
    name = html.B(short_name(column.name, 30, view.dataset.columns))
    return html.Div([name, *levels, clear], className="colour-key")
