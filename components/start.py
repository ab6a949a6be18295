"""The start page: a file, an example, or a recent workspace."""

import time

import dash_bootstrap_components as dbc
from dash import Input, Output, html
from flask import url_for

from analysis.wording.phrases import counted
from components import upload
from components.classes.entrances import people_tools, your_classes
from components.framework import Component, Dashboard, Node, dense
from components.framework.controls import icon_button
from components.framework.visit import current_visit
from components.framework.wiring import POST
from components.header import delete_form, header, main
from data.examples import EXAMPLES
from server.context import workspace_address
from workspace.access import Workspace
from workspace.workspaces import recent_workspaces

RECENT = 8
LEAD = "Tick a predictor, see every plot change, flag an odd case, go back. Each model you try is kept."


def layout() -> list[Node]:
    visit = current_visit()
    workspaces = recent_workspaces(visit.store, visit.person, RECENT + 1)
    recent = [
        html.H2("Your workspaces"),
        dbc.ListGroup([*map(_recent, workspaces[:RECENT])], id="recent", class_name="recent"),
        dbc.Button("Show all", id="show-all", color="link") if len(workspaces) > RECENT else None,
    ]
    body = [
        html.H1("Build a regression by looking at it"),
        html.P(LEAD, className="lead"),
        upload.layout(),
        html.Section(recent) if workspaces else None,
        html.Section([html.H2("Try an example"), html.Div([*map(_example, EXAMPLES)], className="examples")]),
        your_classes(visit),
    ]
    return [header("", *people_tools(visit)), main(body, "start")]


def register_callbacks(app: Dashboard) -> None:
    @app.callback(
        Output("recent", "children"),
        Output("show-all", "class_name"),
        Input("show-all", "n_clicks"),
        prevent_initial_call=True,
    )
    def show_all(_clicks: int) -> tuple[list[Node], str]:
        visit = current_visit()
        return [*map(_recent, recent_workspaces(visit.store, visit.person, None))], "d-none"


def _example(name: str) -> Component:
    example = EXAMPLES[name]
    words = [html.B(example.title), html.Span(example.teaches), html.Small(f"{name}. {example.credit}")]
    button = dbc.Button(words, color="light", class_name="example", type="submit")
    return dbc.Form(button, action=url_for("uploads.example", name=name), **POST)


def _recent(workspace: Workspace) -> Component:
    name, address = workspace.name, workspace_address(workspace.id)
    facts = filter(None, [workspace.student, counted(workspace.step_count, "step"), ago(workspace.changed)])
    link = dense.A([dense.B(name), dense.Span(" · ".join(facts))], href=address)
    delete = delete_form(address, name, icon_button("trash", f"Delete this workspace: {name}", type="submit"))
    return dbc.ListGroupItem([link, None if workspace.class_id else delete])


def ago(moment: float) -> str:
    for unit, seconds in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if (count := int((time.time() - moment) // seconds)) >= 1:
            return f"{counted(count, unit)} ago"
    return "just now"
