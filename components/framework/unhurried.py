"""The second pass over a heavy model is drawn outside its request, with progress, while the window asks."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from components.framework.view import View
from server.context import current_store

Drawing = TypeVar("Drawing")


def drawn_in_turn(view: View, draw: Callable[[], Drawing]) -> Drawing:
    """Raises Waiting until it is done. The window's next first pass cancels it."""
    turns, request = current_store().turns, view.visit.request
    if not request.second_pass:
        if turns.going:
            turns.cancel(_mark(view))
        return draw()
    # Asking for the fit takes a turn, which a drawing that has begun is holding.
    if not (turns.going and _key(view) in turns.going) and not view.heavy:
        return draw()
    return turns.apart(view.visit.person.id, _key(view), _mark(view), draw, "analysed")


def _key(view: View) -> str:
    """All that a drawing depends on."""
    states = [view.state_of(name) for name in ("window", "selection", "history")]
    return repr([view.visit.person.id, view.visit.request, states])


def _mark(view: View) -> Path:
    window = f"{view.visit.person.id} {view.visit.request.window}"
    return current_store().spool / f"drawing.{zlib.crc32(window.encode())}"
