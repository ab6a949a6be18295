"""What both sidebars have: a button that folds them, and an edge to drag. See assets/sidebars.js."""

from dash import html

from components.framework import Component
from components.framework.controls import icon
from components.framework.wiring import attributes, labelled


def folder(name: str, towards: str) -> Component:
    about = attributes(data_folds=name.lower(), title="Fold or unfold", **labelled(f"{name} sidebar"))
    return html.Button(icon(f"chevron-bar-{towards}"), className="btn btn-plain folder", **about)


def edge(name: str) -> Component:
    width = attributes(aria_valuemin=180, aria_valuemax=440, aria_valuenow=232, aria_orientation="vertical")
    about = attributes(data_resizes=name.lower(), **width, **labelled(f"Width of the {name.lower()} sidebar"))
    return html.Div(className="edge", role="separator", tabIndex=0, **about)
