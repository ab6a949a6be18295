"""The app's layout: the page that the address names, and the notices."""

from collections.abc import Callable

from dash import Input, Output, dcc, html
from flask import g

from components import downloads, header, notices, start, workbench
from components.classes import entrances, page, recovery, teaching
from components.framework import Component, Dashboard, Node, slot
from workspace.refusals import NotFound

# By the endpoint of each one's route, whose rule says who may open it.
PAGES: dict[str, Callable[[], list[Node]]] = {
    "/": start.layout,
    "pages.workbench": workbench.layout,
    "people.you": entrances.your_link_layout,
    "classes.teaching": teaching.layout,
    "classes.page": page.layout,
    "classes.link": recovery.layout,
}


def layout() -> Component:
    return html.Div([dcc.Location(id="url"), dcc.Store(id="options"), slot("page"), notices.layout()])


def register_callbacks(app: Dashboard) -> None:
    @app.callback(Output("page", "children"), Input("url", "pathname"))
    def show_page(_pathname: str) -> list[Node]:
        if g.page not in PAGES:
            raise NotFound("There is no such page.", "Check the address.")
        notices.show_messages()
        return PAGES[g.page]()

    for part in (header, downloads, start, teaching, page, recovery):
        part.register_callbacks(app)
