"""Buttons, fields and menus. Each sends a command or sets an option, through assets/controls.js."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import orjson
from dash import html

from components.framework.actions import Sendable, command_json
from components.framework.frame import Element, Node
from components.framework.visit import Visit
from figures.names import short_names

Attributes = dict[str, Any]


def sends(command: Sendable, then: dict[str, Any] | None = None, **arguments: Any) -> Attributes:
    """For a button (on click), a form (on submit, with its named fields) or a named field (on change)."""
    return {"data-command": command_json(command, then, **arguments)}


def toggles(on: Sendable, off: Sendable) -> Attributes:
    """For a checkbox."""
    return sends(on) | {"data-command-off": command_json(off)}


def sets(options: Mapping[str, Any]) -> Attributes:
    """For a button that sets options. None clears one."""
    return {"data-options": orjson.dumps(options).decode()}


def binds(option: str) -> Attributes:
    """For a field whose value is an option. Checkboxes that have a `value` share a list."""
    return {"data-option": option}


def opens(dialog: str, **options: Any) -> Attributes:
    return sets({"dialog": dialog, **options})


def one_of(visit: Visit, option: str, choices: Collection[str], default: str | None = None) -> str:
    """The option while it is among the choices; otherwise the default, or the first choice."""
    value = visit.options.get(option)
    if isinstance(value, str) and value in choices:
        return value
    return next(iter(choices)) if default is None else default


def labelled(name: str) -> Attributes:
    return {"aria-label": name}


def icon(name: str) -> Node:
    """A Bootstrap icon."""
    return Element("i", className=f"bi bi-{name}", **{"aria-hidden": "true"})


def button(label: Node, *attributes: Attributes, look: str = "quiet", **more: Any) -> Node:
    """The looks are primary, quiet, plain, link and danger. `type="submit"` submits its form."""
    properties = {"type": "button", "className": f"button {look}"} | _merged(attributes, more)
    return Element("button", label, **properties)


def icon_button(name: str, label: str, *attributes: Attributes, **more: Any) -> Node:
    return button(icon(name), labelled(label), *attributes, look="plain", **{"title": label} | more)


def tab_list(names: Iterable[str], chosen: str) -> Node:
    tabs = [
        button(name, sets({"tab": name}), {"aria-selected": name == chosen}, look="tab", role="tab")
        for name in names
    ]
    return html.Div(tabs, role="tablist", **labelled("Views"))


def switch(label: str, option: str, names: Iterable[str], chosen: str) -> Node:
    """A row of buttons, of which one is pressed."""
    buttons = [button(name, sets({option: name}), {"aria-pressed": name == chosen}) for name in names]
    return html.Div(buttons, className="switch", role="group", **labelled(label))


def field(value: object, *attributes: Attributes, **more: Any) -> Node:
    """A text input, or another `type`. What the user has typed stays until the server's value changes."""
    classes = "form-range" if more.get("type") == "range" else "form-control form-control-sm"
    plain = {"type": "text", "className": classes, "autoComplete": "off", "spellCheck": False}
    return Element("input", **plain | {"value": str(value)} | _merged(attributes, more))


def text_area(value: str, *attributes: Attributes, **more: Any) -> Node:
    plain = {"className": "form-control form-control-sm", "rows": 3, "value": value}
    return Element("textarea", **plain | _merged(attributes, more))


def select(
    choices: Mapping[Any, str] | Iterable[str],
    value: object,
    *attributes: Attributes,
    most: int = 0,
    **more: Any,
) -> Node:
    """`choices` maps each value to what the user reads. A narrow one cuts that to `most` characters."""
    named = choices if isinstance(choices, Mapping) else {choice: choice for choice in choices}
    texts = short_names(list(named.values()), most) if most else named.values()
    options = [Element("option", text, value=str(choice)) for choice, text in zip(named, texts, strict=True)]
    plain = {"className": "form-select form-select-sm", "value": str(value)}
    return Element("select", options, **plain | _merged(attributes, more))


def tick(checked: bool, *attributes: Attributes, **more: Any) -> Node:
    """A bare checkbox, or with `type="radio"` a radio button."""
    plain = {"type": "checkbox", "className": "form-check-input", "checked": bool(checked)}
    return Element("input", **plain | _merged(attributes, more))


def checkbox(label: Node, checked: bool, *attributes: Attributes, **more: Any) -> Node:
    return Element("label", [tick(checked, *attributes, **more), Element("span", label)], className="check")


def captioned(caption: Node, control: Node, inline: bool = False) -> Node:
    return html.Label([html.Span(caption), control], className="captioned inline" if inline else "captioned")


def form(children: Node, *attributes: Attributes, **more: Any) -> Node:
    """With `sends`, fields named `x[]` give a list. With `action`, it is an ordinary POST to a route."""
    return Element(
        "form", children, **({"method": "post"} if "action" in more else {}) | _merged(attributes, more)
    )


def menu(label: Node, items: Node, *attributes: Attributes, look: str = "quiet") -> Node:
    """A drop-down of buttons or links, which closes after a choice."""
    summary = Element("summary", label, className=f"button {look}", **_merged(attributes, {}))
    return html.Details([summary, html.Div(items, className="menu-items")], className="menu")


def file_input(label: Node, address: str, look: str = "quiet", **more: Any) -> Node:
    """Streams a file to a route with progress. The route answers {"address": …} or {"options": …}."""
    chooser = Element("input", type="file", className="visually-hidden", **{"data-upload": address} | more)
    return html.Label([chooser, label], className=f"button {look}")


def _merged(attributes: Iterable[Attributes], more: Attributes) -> Attributes:
    return {name: value for some in (*attributes, more) for name, value in some.items()}
