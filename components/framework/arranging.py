"""The controls of a list whose items are named, moved and removed."""

from collections.abc import Callable
from typing import Any

import dash_bootstrap_components as dbc

from components.framework.controls import icon_button
from components.framework.dense import Node
from components.framework.wiring import Attributes, attributes, labelled


def text_field(value: str, name: str, label: str, placeholder: str, **more: Any) -> Node:
    """With `sends`, it sends its command on Enter, or when the focus leaves."""
    more |= labelled(label)
    return dbc.Input(value=value, name=name, placeholder=placeholder, autocomplete="off", **more)


def move_buttons(
    which: str, identity: str, place: int, count: int, change: Callable[..., Attributes]
) -> list[Node]:
    """By the item's `identity`, assets/arranging.js finds it in its new place."""

    def button(way: str, word: str, stuck: bool) -> Node:
        following = attributes(data_moves=identity, data_way=way)
        return icon_button(
            f"arrow-{way}", f"Move {which} {word}", disabled=stuck, **change(move=way), **following
        )

    return [button("up", "earlier", not place), button("down", "later", place == count - 1)]
