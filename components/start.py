"""The start page: a file, an example, or a recent workspace."""

import dash_bootstrap_components as dbc
from dash import html
from flask import url_for

from components import upload, workspace_list
from components.classes.entrances import people_tools, your_classes
from components.framework import Component, Dashboard, Node
from components.framework.visit import current_visit
from components.framework.wiring import POST
from components.header import header, main
from data.examples import EXAMPLES
from server.context import start_address

LEAD = "Tick a predictor, see every plot change, flag an odd case, go back. Each model you try is kept."


def layout() -> list[Node]:
    visit = current_visit()
    body = [
        html.H1("Build a regression by looking at it"),
        html.P(LEAD, className="lead"),
        upload.layout(),
        workspace_list.layout(visit),
        html.Section([html.H2("Try an example"), html.Div([*map(_example, EXAMPLES)], className="examples")]),
        your_classes(visit),
    ]
    return [header("", *people_tools(visit)), main(body, "start")]


def register_callbacks(app: Dashboard) -> None:
    workspace_list.register_callbacks(app)


def _example(name: str) -> Component:
    """docs/pictures/examples.py draws the pictures."""
    example = EXAMPLES[name]
    picture = html.Img(src=f"{start_address()}assets/examples/{name}.svg", alt="")
    words = [
        picture,
        html.B(example.title),
        html.Span(example.teaches),
        html.Small(f"{name}. {example.credit}"),
    ]
    button = dbc.Button(words, color="light", class_name="example", type="submit")
    return dbc.Form(button, action=url_for("uploads.example", name=name), **POST)
