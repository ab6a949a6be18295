"""The notices at the foot of every page. assets/notices.js shows those that arise in the browser."""

import dash_bootstrap_components as dbc
from dash import html, set_props

from components import downloads
from components.framework import Component
from server.messages import take_messages


def layout() -> Component:
    def alert(name: str, color: str, dismissable: bool = False) -> Component:
        return dbc.Alert(id=name, color=color, dismissable=dismissable, is_open=False, fade=False)

    passing = [alert("offline", "warning"), alert("uploading", "light"), downloads.layout()]
    lasting = [alert("done", "light", True), alert("problem", "danger", True)]
    return html.Div([*passing, *lasting], className="notices")


def show_messages() -> None:
    """Those that a form's route left for the next page."""
    if messages := take_messages():
        set_props("problem", {"children": " ".join(messages), "is_open": True})
