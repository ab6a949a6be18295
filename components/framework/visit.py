"""One callback's request: who asks, from which page, with which options."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import flask
from pydantic import TypeAdapter

from analysis.model.spec import ModelSpec
from problems import Problem
from server.context import current_store
from server.identity import current_person
from workspace.jobs.turns import Waiting
from workspace.storage.store import Store

Choice = TypeVar("Choice", str, int, float, bool)
LIVE = "live"  # A read of something that may change at any time.


@dataclass(frozen=True)
class Request:
    """assets/link.js sends this with every callback."""

    path: str  # The page's address.
    window: str = "window"
    step: int | None = None  # The step that the window shows.
    options: dict[str, Any] = field(default_factory=dict)
    panels: dict[str, list[str]] = field(default_factory=dict)  # The mark of each panel on the page.
    second_pass: bool = False


REQUEST = TypeAdapter(Request)


class Visit:
    def __init__(self, request: Request) -> None:
        self.request, self.person, self._store = request, current_person(), current_store()
        self.options = dict(request.options)
        self.receipt: dict[str, Any] = {"options": {}}  # What a redraw tells assets/link.js.
        # For panels.py: where it is drawing and has drawn, what was read there, and whether it must wait.
        self.path, self.waiting = "", False
        self.paths: set[str] = set()
        self.reads: set[str] = set()
        self.sought = ""  # The only panel that is wanted, if one is.
        self.deferring = False  # No panel is drawn until it is asked for.
        self.kept_waiting: Waiting | None = None  # A heavy model had no turn, or is still being fitted.
        self.awaited: set[ModelSpec] = set()  # Such models, which no later panel need wait for again.

    @property
    def store(self) -> Store:
        self.reads.add(LIVE)
        return self._store

    def given(self, name: str) -> Any:
        """An option as the browser sent it, or None."""
        self.reads.add(f"option {name}")
        return self.options.get(name)

    def option(self, name: str, default: Choice) -> Choice:
        """How this window looks at things: the tab, a search, a colour. The default gives the type."""
        try:
            value = self.given(name)
            chosen = default if value is None or (value == "" and default != "") else type(default)(value)
        except (TypeError, ValueError, OverflowError):
            return default
        return chosen if chosen == chosen else default

    def chosen(self, name: str) -> list[str]:
        """An option that a group of checkboxes shares."""
        values = self.given(name)
        return [str(value) for value in values] if isinstance(values, list) else []

    def set_options(self, options: dict[str, Any]) -> None:
        """None clears an option."""
        self.reads.add(LIVE)
        self.options |= options
        self.receipt["options"] |= options

    def second_pass(self) -> bool:
        """False in the first pass, which must not wait. Asking gets the panel drawn again just after it."""
        self.waiting = not (self.request.second_pass or self.sought)
        return not self.waiting

    def poll(self, seconds: float) -> None:
        """Has the workbench redrawn again, for progress or other people's work."""
        self.reads.add(LIVE)
        self.receipt["poll"] = min(seconds, self.receipt.get("poll", seconds))

    def wait(self, waiting: Waiting) -> None:
        self.kept_waiting = waiting
        self.poll(1)

    def report(self, problem: Problem) -> None:
        self.receipt["problem"] = {"problem": problem.problem, "hint": problem.hint}

    def begin(self, name: str) -> bool:
        """Starts a redraw, unless this is a second pass that none of its panels waits for."""
        self.path = name
        marks = [mark for path, mark in self.request.panels.items() if path.startswith(f"{name}/")]
        return not (self.request.second_pass and marks and all(marks))

    @contextmanager
    def recording(self) -> Iterator[set[str]]:
        """The reads within it, which count for whatever is around it too."""
        outer, self.reads = self.reads, set()
        try:
            yield self.reads
        finally:
            outer.update(self.reads)
            self.reads = outer


def current_visit() -> Visit:
    """For any callback. server/pages.py has already checked that this person may open the page."""
    if "visit" not in flask.g:
        flask.g.visit = Visit(REQUEST.validate_python(flask.request.get_json()["page"]))
    visit: Visit = flask.g.visit
    return visit
