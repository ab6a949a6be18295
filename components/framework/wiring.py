"""What a control does, as attributes that assets/controls.js acts on.

Dash merges changes that come close together, and cannot tell a user's change from the server's. So a control
that edits is no callback's Input: its own browser event puts its command in the queue.
"""

from collections.abc import Collection, Mapping
from typing import Any

import dash_bootstrap_components as dbc
import orjson

from components.framework.actions import Sendable, command_json
from components.framework.visit import Visit

Attributes = dict[str, Any]
POST: Attributes = {"method": "POST", "prevent_default_on_submit": False}  # For a dbc.Form with an action.
STAYS: Attributes = {"data-stay": ""}  # For a part of a dialog whose commands leave it open.
REPEATS: Attributes = {"data-repeats": ""}  # For a button on which a double click is meant twice.

# These pass HTML attributes on to their elements, as dash.html does, but only if Python lets them by.
WILDCARDS: Any = property(lambda _: ("data-", "aria-", "role", "title"), lambda *_: None)
for kind in (
    dbc.Button,
    dbc.ButtonGroup,
    dbc.DropdownMenuItem,
    dbc.Form,
    dbc.Input,
    dbc.Nav,
    dbc.Select,
    dbc.Textarea,
):
    kind._valid_wildcard_attributes = WILDCARDS


def sends(command: Sendable, then: dict[str, Any] | None = None, **arguments: Any) -> Attributes:
    """For a button (on click), a form (on submit, with its named fields) or a named field (on change).

    Fields named `x[]` give a list. The options in `then` are set once the command has succeeded.
    """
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


def asks(question: str) -> Attributes:
    """For a button or a form that needs confirming."""
    return {"data-confirm": question}


def attributes(**named: Any) -> Attributes:
    """`aria_pressed=True` is "aria-pressed", which cannot be a keyword."""
    return {name.replace("_", "-"): value for name, value in named.items()}


def labelled(name: str) -> Attributes:
    return {"aria-label": name}


def one_of(visit: Visit, option: str, choices: Collection[str], default: str | None = None) -> str:
    """The option while it is among the choices; otherwise the default, or the first choice."""
    value = visit.given(option)
    if isinstance(value, str) and value in choices:
        return value
    return next(iter(choices)) if default is None else default
