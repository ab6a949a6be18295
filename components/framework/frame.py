"""The nodes that a page is made of beside Dash's HTML, and how a tree of them is sent."""

import base64
import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from dash import html
from dash.development.base_component import Component

from components.framework.visit import Visit
from figures.figure import Coarse, Figure
from problems import Problem, explained
from workspace.refusals import Unavailable

# A Dash HTML component, Element, Panel, Figure, Dialog or text; a list of nodes; or None for nothing.
Node = Any
STALE = object()  # A waiting panel may return this to keep what it showed, dimmed, until its second pass.
NOT_PROPERTIES = {"children", "available_properties", "available_wildcard_properties"}


class Element:
    """An HTML element that dash.html lacks, such as a plain input, or whose attributes it refuses."""

    def __init__(self, tag: str, children: Node = None, **properties: Any) -> None:
        self.tag, self.children, self.properties = tag, children, properties


class Panel:
    """A part of the page that is sent only when it changes, and fails alone.

    `depends` spares drawing it at all while that value stays the same; such a panel holds no other panels.
    """

    def __init__(
        self, draw: Callable[..., Node], *arguments: Any, depends: Hashable = None, name: str = ""
    ) -> None:
        self.draw, self.arguments, self.depends = draw, arguments, depends
        self.name = name or draw.__name__  # Unique within the panel that holds it.


@dataclass(frozen=True)
class Dialog:
    """Shown as a modal for as long as it is drawn. Closing it clears the option "dialog"."""

    title: str
    children: Node
    wide: bool = False


def message(problem: Problem) -> Node:
    return html.Div([html.P(problem.problem), html.P(problem.hint, className="hint")], className="message")


def fingerprint(content: bytes) -> str:
    return hashlib.sha1(content, usedforsecurity=False).hexdigest()[:16]


def _typed(value: object) -> object:
    """An array of numbers as bytes, in no more of them than a plot can show."""
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        raise TypeError(f"{type(value)} cannot go in a figure")
    if value.ndim != 1 or value.dtype.kind not in "if":
        return value.tolist()
    packed: dict[str, object] = {}
    kind = "i4" if value.dtype.kind == "i" else "f8"
    if kind == "f8" and len(value) > 100:
        low, high = float(np.fmin.reduce(value)), float(np.fmax.reduce(value))
        if isinstance(value, Coarse) and high > low and not np.isnan(value).any():
            kind, step = "u2", (high - low) / 65_535
            packed, value = {"low": low, "step": step}, np.rint((value - low) / step)
        elif 1e-30 < (size := max(-low, high)) < 1e30 and high - low > size / 100:
            kind = "f4"  # Seven digits are plenty, unless the values are far from zero.
    return packed | {"dtype": kind, "bdata": base64.b64encode(value.astype(f"<{kind}").tobytes()).decode()}


class Drawing:
    """One panel's tree as JSON of [tag, properties, children], with the panels and figures found in it."""

    def __init__(self, path: str, tree: Node) -> None:
        self.path = path
        self.panels: list[Panel] = []
        self.figures: list[Figure] = []
        self.json = orjson.dumps(self._node(tree), option=orjson.OPT_SERIALIZE_NUMPY)

    def _node(self, node: Node) -> object:
        if node is None or isinstance(node, str | int | float):
            return node
        if isinstance(node, list | tuple):
            return ["", None, *map(self._node, node)]
        if isinstance(node, Element):
            return self._element(node.tag, node.properties, node.children)
        if isinstance(node, Panel):
            self.panels.append(node)
            return ["Panel", {"path": f"{self.path}/{node.name}", "key": node.name}]
        if isinstance(node, Dialog):
            return self._element("Dialog", {"title": node.title, "wide": node.wide}, node.children)
        if isinstance(node, Figure):
            return self._plot(node)
        if not isinstance(node, Component):
            raise TypeError(f"{type(node)} cannot go on a page")
        given = vars(node)
        properties = {name: given[name] for name in given if name[0] != "_" and name not in NOT_PROPERTIES}
        return self._element(type(node).__name__.lower(), properties, given.get("children"))

    def _element(self, tag: str, properties: dict[str, Any], children: Node) -> object:
        several = children if isinstance(children, list | tuple) else [] if children is None else [children]
        return [tag, properties or None, *map(self._node, several)]

    def _plot(self, figure: Figure) -> object:
        content = orjson.dumps({"data": figure.data, "layout": figure.layout}, default=_typed)
        self.figures.append(figure)
        properties = {"name": figure.name, "description": figure.description, "caption": figure.caption}
        properties |= {"panel": self.path, "stamp": fingerprint(content)}
        place = {"index": len(self.figures) - 1, "regions": bool(figure.clouds)}
        return ["Plot", properties | place | {"figure": orjson.Fragment(content)}]


def draw_page(visit: Visit, root: Panel) -> None:
    """Adds the panels that changed to the answer, and lists those that are present and those that wait."""
    have, only = visit.request.have, visit.request.only
    changed: dict[str, object] = {}
    present, later = [], []
    queue = [(root.name, root)]
    for path, panel in queue:
        if only is not None and not any(
            f"{path}/".startswith(f"{w}/") or w.startswith(f"{path}/") for w in only
        ):
            continue
        present.append(path)
        mark = None if panel.depends is None else fingerprint(repr(panel.depends).encode())
        if mark and mark == have.get(path):
            continue
        visit.waiting = False
        drawing = _drawing(path, panel)
        mark = mark or fingerprint(drawing.json if drawing else b"")
        if visit.waiting:
            later.append(path)
            mark = ""
        if not mark or mark != have.get(path):
            changed[path] = {
                "fingerprint": mark,
                "stale": not drawing,
                "tree": drawing and orjson.Fragment(drawing.json),
            }
        queue += [(f"{path}/{inner.name}", inner) for inner in (drawing.panels if drawing else [])]
    visit.answer |= {"panels": changed, "present": present, "later": later}


def _drawing(path: str, panel: Panel) -> Drawing | None:
    try:
        tree = panel.draw(*panel.arguments)
        return None if tree is STALE else Drawing(path, tree)
    except Unavailable:
        raise
    except Exception as error:
        return Drawing(path, message(explained(error, f"The panel {path}")))


def find_figure(root: Panel, path: str, index: int) -> Figure:
    """Draws a figure again, so as to select from all its cases."""
    drawing = _drawing(root.name, root)
    while drawing and drawing.path != path:
        inner = {f"{drawing.path}/{panel.name}": panel for panel in drawing.panels}
        on_the_way = [own for own in inner if f"{path}/".startswith(f"{own}/")]
        drawing = _drawing(on_the_way[0], inner[on_the_way[0]]) if on_the_way else None
    if not drawing or not 0 <= index < len(drawing.figures):
        raise Problem("That plot is no longer on the page.", "Select the cases again.")
    return drawing.figures[index]
