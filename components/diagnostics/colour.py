"""The menu that colours every plot's cases by a category."""

from dash import html

from components.controls import button, icon, labelled, menu, sets
from components.frame import Node
from components.view import View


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
    return html.Div(chooser, className="colour-by" + " chosen" * bool(chosen))
