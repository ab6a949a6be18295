"""The menu that colours every plot's cases by a category, and the key that the plots share."""

import numpy as np
from dash import html

from components.framework.controls import button, icon, labelled, menu, sets
from components.framework.frame import Node
from components.framework.view import View
from figures.names import short_name
from figures.points import colour_groups


def colour_chooser(view: View) -> Node:
    names = [name for name, column in view.dataset.columns.items() if column.kind == "category"]
    if not names or view.spec.response is None:
        return None
    chosen = view.colour_by.name if view.colour_by else None
    items = [
        button(
            [icon("check2"), html.Span(name or "No colour")],
            sets({"colour": name}),
            {"aria-pressed": name == chosen},
            look="plain",
        )
        for name in (None, *names)
    ]
    title = f"Coloured by {chosen}" if chosen else "Colour the cases by a category"
    heading = html.Div("Colour cases by", className="note")
    symbol = icon("palette-fill" if chosen else "palette")
    chooser = menu(symbol, [heading, *items], labelled("Colour by"), {"title": title}, look="plain")
    return html.Div(chooser, className="colour-by chosen" if chosen else "colour-by")


def colour_key(view: View) -> Node:
    column = view.colour_by
    if column is None:
        return None
    groups = colour_groups(column, np.arange(len(view.dataset)))
    levels = [html.Span([html.I(style={"background": colour}), name]) for name, colour, _ in groups]
    clear = button("Remove colours", sets({"colour": None}), look="link")
    return html.Div(
        [html.B(short_name(column.name, 30, view.dataset.columns)), *levels, clear], className="colour-key"
    )
