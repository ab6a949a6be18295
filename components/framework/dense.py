"""The one custom Dash component, for dense tables, long lists and linked plots.

`dense.Td` is written like `html.Td`, and there is one for any HTML or SVG tag. Dash subscribes each of its
components to its store, which costs 100 ms for 2,000 cells; a whole tree of these is one component, drawn by
assets/dense.js. So nothing inside one can have a callback, and its only fields are checkboxes.
"""

import base64
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import orjson
from dash.development.base_component import Component

from figures.figure import Coarse, Figure

Node = Component | str | float | None
Children = Node | Sequence[Node]


class Element(Component):
    _namespace, _type = "fittingroom", "Dense"
    _prop_names = _valid_wildcard_attributes = []  # noqa: RUF012

    def __init__(self, tag: str, children: Children = None, **attributes: Any) -> None:
        self.tag, self.children, self.attributes = tag, children, attributes

    def to_plotly_json(self) -> dict[str, Any]:
        tree = orjson.dumps(self, _as_list, orjson.OPT_SERIALIZE_NUMPY).decode()
        return {"namespace": self._namespace, "type": self._type, "props": {"tree": tree}}


def __getattr__(tag: str) -> Callable[..., Element]:
    """`dense.Fragment` has no element of its own."""
    if not tag.istitle():
        raise AttributeError(tag)
    globals()[tag] = make = partial(Element, tag.lower())
    return make


class Plot(Element):
    """A figure whose cases share the window's selection. Four `dcc.Graph`s take three times as long."""

    def __init__(self, figure: Figure) -> None:
        content = orjson.dumps({"data": figure.data, "layout": figure.layout}, default=_typed)
        words = {"name": figure.name, "description": figure.description, "caption": figure.caption}
        stamp = f"{zlib.crc32(content)} {len(content)}"
        drawing = {"figure": orjson.Fragment(content), "stamp": stamp, "regions": bool(figure.clouds)}
        super().__init__("fittingroom.Plot", None, **words, **drawing)
        self.figure = figure


def _as_list(node: Component) -> list[object]:
    """[tag, attributes, *children]"""
    if isinstance(node, Element):
        tag, attributes, children = node.tag, node.attributes, node.children
    else:
        attributes = node.to_plotly_json()["props"]
        if "id" in attributes or "data-panel" in attributes:
            raise TypeError("Dash cannot reach a panel or an id inside a dense element.")
        plain = node._namespace == "dash_html_components"
        tag = node._type.lower() if plain else f"{node._namespace}.{node._type}"
        children = attributes.pop("children", None)
    if children is None:
        return [tag, attributes]
    return [tag, attributes, *children] if isinstance(children, list | tuple) else [tag, attributes, children]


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
