"""Panels: parts of the page that fail alone, and are drawn again only when something they read changes.

A panel's mark is a digest of its arguments and of all that it read from the View, then the names of those
reads. The page sends the marks back, and assets/panels.js keeps the content of each that still holds.
"""

import hashlib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from types import FunctionType
from typing import Any, ParamSpec

import orjson
from dash import NoUpdate, html
from dash.development.base_component import Component

from components.framework.dense import Children, Element, Plot
from components.framework.view import View, current_view
from components.framework.visit import LIVE, current_visit
from figures.figure import Figure
from problems import Problem, explained
from workspace.jobs.turns import Waiting
from workspace.refusals import Unavailable

Arguments = ParamSpec("Arguments")
Content = Children | Figure | NoUpdate
MAX_READS, MAX_DEPTH = 40, 12


def message(problem: Problem) -> Component:
    # A wait may have been taken for a fault of the model, with advice to match.
    if isinstance(problem.__context__, Waiting):
        problem = problem.__context__
    return html.Div([html.P(problem.problem), html.P(problem.hint, className="hint")], className="message")


def slot(name: str) -> Component:
    """A place in a layout for a callback's output. It has no box of its own."""
    return html.Div(id=name, className="contents", disable_n_clicks=True)


class Deferred(Element):
    """A panel that is drawn only if it is asked for, as when a report wants one card of a tab."""

    def __init__(self, draw: Callable[[], Content]) -> None:
        super().__init__("div")
        self.drawn = cache(lambda: Plot(content) if isinstance(content := draw(), Figure) else content)


class Holder(Component):
    """A panel's `html.Div`, without the checks that Dash would make of forty of them at each click."""

    _namespace, _type = "dash_html_components", "Div"
    _prop_names = _valid_wildcard_attributes = []  # noqa: RUF012

    def __init__(self, path: str, mark: list[str], content: Children | NoUpdate) -> None:
        self.path, self.mark = path, mark
        self.children = None if isinstance(content, NoUpdate) else [] if content is None else content

    def to_plotly_json(self) -> dict[str, Any]:
        look = "panel stale" if self.children is None and not self.mark else "panel"
        about = {"data-panel": self.path, "data-mark": orjson.dumps(self.mark).decode()}
        props = {"children": self.children, "className": look, "key": self.path, **about}
        return {"namespace": self._namespace, "type": self._type, "props": props}


def panel(
    draw: Callable[Arguments, Content], *arguments: Arguments.args, **named: Arguments.kwargs
) -> Component:
    """Holds what `draw` returns, or the Problem that it raises.

    While it waits for its second pass, `draw` may return `no_update` to keep its old content, dimmed.
    """
    visit = current_visit()
    if visit.deferring:
        return Deferred(lambda: draw(*arguments, **named))
    path = f"{visit.path}/{draw.__name__}"
    while path in visit.paths:
        path += "+"
    visit.paths.add(path)
    given = _plain([draw, arguments, named])
    mark = visit.request.panels.get(path, [])
    if visit.sought and not f"{visit.sought}/".startswith(f"{path}/"):
        return Holder(path, [], NoUpdate())
    if mark and LIVE not in mark and not visit.sought and mark == _mark(given, set(mark[1:])):
        visit.reads.update(mark[1:])
        return Holder(path, mark, NoUpdate())
    outer, waiting = visit.path, visit.waiting
    visit.path, visit.waiting = path, False
    with visit.recording() as reads:
        try:
            content = draw(*arguments, **named)
            content = Plot(content) if isinstance(content, Figure) else content
        except Unavailable:
            raise
        except Exception as error:
            content = message(explained(error, f"The panel {path}"))
    mark = [] if visit.waiting or visit.sought else _mark(given, reads)
    visit.path, visit.waiting = outer, waiting or visit.waiting
    return Holder(path, mark, content)


def _mark(given: object, reads: set[str]) -> list[str]:
    if given is None or LIVE in reads or len(reads) > MAX_READS:
        return [LIVE]
    names = sorted(reads)
    state = repr([given, [current_view().state_of(name) for name in names]])
    return [hashlib.sha1(state.encode(), usedforsecurity=False).hexdigest()[:16], *names]


def _plain(value: object, depth: int = 0) -> object:
    """All that the value is, or that a function closes over. None where that cannot be told, as of a fit."""
    if value is None or isinstance(value, str | int | float | Enum):
        return repr(value)
    if isinstance(value, View):
        return "view"
    parts: list[object]
    if isinstance(value, list | tuple | dict):
        parts = list(value.items() if isinstance(value, dict) else value)
    elif isinstance(value, FunctionType):
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = [value.__module__, value.__code__.co_firstlineno, value.__defaults__, *held]
    elif is_dataclass(value):
        parts = [type(value).__name__, *(getattr(value, own.name) for own in fields(value))]
    else:
        return None
    known = []
    for part in parts:
        known.append(_plain(part, depth + 1) if depth < MAX_DEPTH else None)
        if known[-1] is None:
            return None
    return known


def find_figure(draw: Callable[[], Component], path: str, name: str) -> Figure:
    """Draws a figure again, and no other panel, so as to select from all its cases."""
    visit = current_visit()
    visit.path, visit.sought = path.partition("/")[0], path
    try:
        nodes: list[Any] = [draw()]
    finally:
        visit.sought, visit.paths, visit.waiting = "", set(), False
    for node in nodes:
        if isinstance(node, Plot) and node.figure.name == name:
            return node.figure
        if isinstance(node, Component):
            nodes.append(getattr(node, "children", None))
        elif isinstance(node, list):
            nodes += node
    raise Problem("That plot is no longer on the page.", "Select the cases again.")
