"""A few arrangements of Bootstrap's controls that the page repeats."""

from collections.abc import Iterable, Mapping
from typing import Any

import dash_bootstrap_components as dbc
from dash import html
from dash.development.base_component import Component

from components.framework import dense
from components.framework.dense import Children, Node
from components.framework.wiring import POST, REPEATS, Attributes, attributes, binds, labelled, sets
from figures.names import short_names

BLANK = "\u2060"  # Stands for "" in a dbc.Select, which keeps that value for its placeholder.


def icon(name: str) -> Component:
    """A Bootstrap icon."""
    return dense.I(className=f"bi bi-{name}", **{"aria-hidden": "true"})


def icon_button(name: str, label: str, **more: Any) -> Component:
    return dbc.Button(color="plain", class_name=f"bi bi-{name}", title=label, **labelled(label), **more)


def page_button(side: str, label: str, option: str, page: int, disabled: bool) -> Component:
    """It keeps the keyboard's focus at the last page, which a `disabled` button would lose."""
    turning = {} if disabled else sets({option: page})
    return icon_button(f"chevron-{side}", label, **attributes(aria_disabled=disabled), **turning, **REPEATS)


def link_button(symbol: str, label: str, address: str, color: str = "light", **more: Any) -> Component:
    return html.A([icon(symbol), label], href=address, className=f"btn btn-{color}", **more)


def post_button(
    label: Children, address: str, question: str = "", color: str = "light", **sent: str
) -> Component:
    """A form of one button, for a route that leads to a page."""
    parts = [hidden(**sent), dbc.Button(label, color=color, type="submit")]
    return dbc.Form(parts, action=address, **POST, **attributes(data_confirm=question))


def hidden(**fields: object) -> Component:
    return dense.Fragment([dense.Input(type="hidden", name=name, value=v) for name, v in fields.items()])


def tab_list(tabs: Mapping[str, Attributes], chosen: str) -> Component:
    """Each name with what it sets. The tabs of `dbc.Tabs` cannot be reached by keyboard."""
    links = []
    for name, choosing in tabs.items():
        state = attributes(role="tab", aria_selected=name == chosen, **choosing)
        look = "nav-link active" if name == chosen else "nav-link"
        links.append(html.Button(name, className=look, **state))
    return dbc.Nav(links, class_name="nav-underline", role="tablist", **labelled("Views"))


def switch(label: str, option: str, names: Iterable[str], chosen: str) -> Component:
    """A row of buttons, of which one is pressed."""
    buttons = [
        dbc.Button(name, color="light", **sets({option: name}), **attributes(aria_pressed=name == chosen))
        for name in names
    ]
    return dbc.ButtonGroup(buttons, **labelled(label))


def select(
    choices: Mapping[Any, str] | Iterable[str], value: object, most: int = 0, **more: Any
) -> Component:
    """`choices` maps each value to what the user reads. A narrow one cuts that to `most` characters."""
    named = choices if isinstance(choices, Mapping) else {choice: choice for choice in choices}
    texts = short_names(list(named.values()), most) if most else named.values()
    pairs = zip(named, texts, strict=True)
    options: Any = [{"label": text, "value": str(own) or BLANK} for own, text in pairs]
    return dbc.Select(options, str(value) or BLANK, **more)


def checkbox(label: Children, checked: bool, name: str, disabled: bool = False, **more: Any) -> Component:
    box = dbc.Checkbox(f"check-{name}", value=bool(checked), label=label, name=name, disabled=disabled)
    return html.Div(box, **more)


def tick(checked: bool, **more: Any) -> Component:
    """A bare checkbox, for a dense list."""
    return dense.Input(type="checkbox", className="form-check-input", checked=bool(checked), **more)


def captioned(caption: Children, control: Component, inline: bool = False) -> Component:
    return dbc.Label([html.Span(caption), control], class_name="captioned inline" if inline else "captioned")


def search_field(option: str, value: str, label: str, placeholder: str = "", **more: Any) -> Component:
    more |= binds(option) | labelled(label)
    return dbc.Input(value=value, type="search", placeholder=placeholder or label, autocomplete="off", **more)


def number_field(value: str, **more: Any) -> Component:
    """Text, since the server reads a typed number as the workspace's file writes them."""
    return dbc.Input(value=value, required=True, **attributes(inputmode="decimal"), **more)


def row(*controls: Node) -> Component:
    return html.Div([*controls], className="row-of")
