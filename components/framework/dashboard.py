"""The Dash app's own page: the HTML that loads the scripts, and the one component in it."""

import re
from pathlib import Path
from typing import Any

from dash import Dash
from dash.development.base_component import Component

from server.statics import library_address

ASSETS = Path(__file__).parents[2] / "assets"
# Panels are drawn by assets/screen.js, so Dash's own component bundles would be loaded for nothing.
UNUSED_SCRIPTS = re.compile(r'<script src="[^"]*/dash/(dcc/|html/|dash_table/|deps/polyfill)[^"]*"></script>')


class Screen(Component):
    """Holds every panel. Its requests are the callbacks' inputs, and its answers their outputs."""

    _namespace, _type = "fittingroom", "Screen"

    def __init__(self) -> None:
        self._prop_names = ["id", "request", "answer", "late_request", "late_answer"]
        self._valid_wildcard_attributes = []
        self.id = "screen"


class Dashboard(Dash):
    def __init__(self, root: str) -> None:
        """`root` is the path of the start page."""
        sheets = ("bootstrap.min.css", "font/bootstrap-icons.min.css")
        super().__init__(
            __name__,
            title="Fitting Room",
            update_title="",
            assets_folder=str(ASSETS),
            routes_pathname_prefix="/",
            requests_pathname_prefix=root,
            hooks={"callback_resolved": "(callback, result) => fittingroom.link.resolved(callback, result)"},
            meta_tags=[{"name": "plotly", "content": library_address(root, "plotly", "plotly.min.js")}],
            external_stylesheets=[library_address(root, "bootstrap", sheet) for sheet in sheets],
        )
        self.layout = Screen()

    def interpolate_index(self, *arguments: Any, **parts: Any) -> str:
        parts["scripts"] = UNUSED_SCRIPTS.sub("", parts["scripts"])
        parts["favicon"] = f'<link rel="icon" href="{self.get_asset_url("icon.svg")}">'
        page: str = Dash.interpolate_index(self, *arguments, **parts)
        return page.replace("<html>", '<html lang="en">', 1)
