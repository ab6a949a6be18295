"""The Dash app, and the one callback that applies a window's commands and redraws the workbench."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import orjson
from dash import Dash, Input, Output, no_update, set_props

from components.framework.actions import run_commands
from components.framework.unhurried import drawn_in_turn
from components.framework.view import View
from components.framework.visit import current_visit
from problems import explained
from server.statics import library_address
from workspace.jobs.turns import Waiting
from workspace.refusals import Forbidden, Unavailable

# No browser that runs this page needs it, and its stand-ins for string methods slow Plotly down.
POLYFILL = re.compile(r'<script src="[^"]*/deps/polyfill[^"]*"></script>')
Redraw = TypeVar("Redraw", bound=Callable[[View], Any])


class Dashboard(Dash):
    def __init__(self, root: str) -> None:
        """`root` is the path of the start page."""
        sheets = ("bootstrap.min.css", "font/bootstrap-icons.min.css")
        super().__init__(
            __name__,
            title="Fitting Room",
            update_title="",
            assets_folder=str(Path(__file__).parents[2] / "assets"),
            routes_pathname_prefix="/",
            requests_pathname_prefix=root,
            suppress_callback_exceptions=True,  # Each page has only its own components.
            on_error=show_problem,
            hooks={
                "request_pre": "fittingroom.link.sending",
                "callback_resolved": "fittingroom.link.resolved",
            },
            meta_tags=[{"name": "plotly", "content": library_address(root, "plotly", "plotly.min.js")}],
            external_stylesheets=[library_address(root, "bootstrap", sheet) for sheet in sheets],
        )
        self.redraws: dict[Callable[[View], Any], tuple[Output, ...]] = {}

    def interpolate_index(self, *arguments: Any, **parts: Any) -> str:
        parts["scripts"] = POLYFILL.sub("", parts["scripts"])
        parts["favicon"] = f'<link rel="icon" href="{self.get_asset_url("icon.svg")}">'
        page: str = Dash.interpolate_index(self, *arguments, **parts)
        return page.replace("<html>", '<html lang="en">', 1)

    def redraw(self, *outputs: Output) -> Callable[[Redraw], Redraw]:
        """Like `callback`, with the window's View as the only input. All redraws share one round trip."""

        def register(draw: Redraw) -> Redraw:
            self.redraws[draw] = outputs
            return draw

        return register

    def connect_redraws(self) -> None:
        """After the last `redraw`."""
        outputs = [output for some in self.redraws.values() for output in some]

        @self.callback(Output("receipt", "data"), *outputs, Input("queue", "data"), prevent_initial_call=True)
        def redraw_all(queue: dict[str, Any]) -> list[Any]:
            view = run_commands(current_visit(), queue["commands"])
            try:
                return drawn_in_turn(view, lambda: self._drawn(view))
            except Waiting as waiting:
                progress = {"problem": waiting.problem, "hint": waiting.hint}
                return [{"options": {}, "progress": progress}, *(no_update for _ in outputs)]

    def _drawn(self, view: View) -> list[Any]:
        """The receipt, then each redraw's outputs."""
        values: list[Any] = []
        for draw, own in self.redraws.items():
            if view.visit.begin(draw.__name__):
                values += map(_as_json, draw(view) if len(own) > 1 else [draw(view)])
            else:
                values += [no_update for _ in own]
        return [view.visit.receipt, *values]


def _as_json(value: Any) -> orjson.Fragment:
    """Several times quicker than Dash's own encoder."""
    return orjson.Fragment(orjson.dumps(value, default=lambda component: component.to_plotly_json()))


def show_problem(error: Exception) -> None:
    """What any callback raises becomes a notice. assets/link.js knows a refusal by its status."""
    if isinstance(error, Forbidden | Unavailable):
        raise error
    set_props("problem", {"children": str(explained(error, "A callback")), "is_open": True})
