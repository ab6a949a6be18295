"""One request from a page: who asks, with which options, and what goes back beside the panels."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from problems import Problem
from workspace.classroom.people import Person
from workspace.storage.store import Store

Choice = TypeVar("Choice", str, int, float, bool)


@dataclass(frozen=True)
class Command:
    """An edit or an action, as the browser queues it."""

    number: int
    name: str
    arguments: dict[str, Any]
    then: dict[str, Any] = field(default_factory=dict)  # Options to set if it succeeds.


@dataclass(frozen=True)
class Request:
    path: str  # The page's address.
    window: str = "window"
    step: int | None = None  # The step that the window shows.
    commands: tuple[Command, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    have: dict[str, str] = field(default_factory=dict)  # The fingerprint of each panel on the page.
    only: tuple[str, ...] | None = None  # In a second pass, the panels that asked for it.


class Visit:
    def __init__(self, store: Store, person: Person, request: Request) -> None:
        self.store, self.person, self.request = store, person, request
        self.options = dict(request.options)
        self.answer: dict[str, Any] = {"options": {}}
        self.waiting = False

    def option(self, name: str, default: Choice) -> Choice:
        """How this window looks at things: the tab, a search, a colour. The default gives the type."""
        try:
            value = self.options.get(name)
            chosen = default if value is None or (value == "" and default != "") else type(default)(value)
        except (TypeError, ValueError, OverflowError):
            return default
        return chosen if chosen == chosen else default

    def chosen(self, name: str) -> list[str]:
        """An option that a group of checkboxes shares."""
        values = self.options.get(name)
        return [str(value) for value in values] if isinstance(values, list) else []

    def set_options(self, options: dict[str, Any]) -> None:
        """None clears an option."""
        self.options |= options
        self.answer["options"] |= options

    def second_pass(self) -> bool:
        """False in the main redraw, which must not wait. Asking gets the panel drawn again just after it."""
        self.waiting = self.request.only is None
        return not self.waiting

    def poll(self, seconds: float) -> None:
        """Has the page ask again, for progress or other people's work."""
        self.answer["poll"] = min(seconds, self.answer.get("poll", seconds))

    def report(self, problem: Problem) -> None:
        self.answer["problem"] = {"problem": problem.problem, "hint": problem.hint}

    def go_to(self, address: str) -> None:
        self.answer["address"] = address
