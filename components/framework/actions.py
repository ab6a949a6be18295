"""What a control can ask of a workspace: an Edit, which adds a step, or any other Action."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from types import GenericAlias
from typing import Any

import flask
import orjson
from pydantic import ConfigDict, TypeAdapter, ValidationError

from analysis.dataset import Dataset
from analysis.model.edits import Edit
from analysis.model.spec import ModelSpec
from components.framework.view import View, current_view
from components.framework.visit import Visit
from problems import Problem, explained
from server.pages import opened
from workspace.access import Workspace, open_workspace
from workspace.history.step import BY_HAND, NO_FIGURES, Figures, Origin
from workspace.history.steps import add_step, visible_spec, whole_spec_of
from workspace.history.windows import Window, apply_once
from workspace.refusals import Unavailable


@dataclass(frozen=True)
class Action(ABC):
    """A subclass is all that a new action needs. It runs once, in one transaction with its receipt."""

    @abstractmethod
    def run(self, view: View) -> Window | None:
        """Returns the window if that changed. The store checks who may change a workspace."""


@dataclass(frozen=True)
class Command:
    """An edit or an action, as the browser queues it."""

    number: int
    name: str
    arguments: dict[str, Any]
    then: dict[str, Any]  # Options to set if it succeeds.


QUEUE = TypeAdapter(list[Command])
Sendable = Edit | Action | type[Edit] | type[Action]


def command_json(command: Sendable, then: dict[str, Any] | None = None, **arguments: Any) -> str:
    """A class stands for a command whose other fields a form or a control will fill in, by their names."""
    if not isinstance(command, type):
        command, arguments = type(command), dict(vars(command))
    described = {"name": command.__name__, "arguments": arguments, "then": then or {}}
    return orjson.dumps(described, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def take_step(
    view: View, edit: Callable[[ModelSpec, Dataset], ModelSpec], origin: Origin = BY_HAND
) -> Window:
    """Stores the edited model as a step from the current one. One that cannot be fitted leaves no step."""
    store, workspace = view.store, view.workspace
    workspace.require("edit")
    before = whole_spec_of(store, workspace, view.number)
    if (spec := edit(before, view.dataset)) == before:
        return view.window
    if spec.response is None and spec.terms:
        raise Problem("There is no response yet.", "First choose the variable to explain.")
    visible = visible_spec(store, workspace, spec)
    figures = Figures.of(view.fit_of(visible, apart=True).model) if spec.response else NO_FIGURES
    number = add_step(store, workspace, view.number, spec, figures, origin)
    return replace(view.window, step=number, tip=number)


def run_commands(visit: Visit, queue: object) -> View:
    """Applies the window's queue in order. A command that fails is reported, and does not block the rest."""
    store, workspace = visit.store, opened(Workspace)

    def run(command: Command, window: Window) -> Window:
        view, parsed = View(visit, workspace, window), _parsed(command)
        try:
            return (
                take_step(view, parsed.apply) if isinstance(parsed, Edit) else parsed.run(view) or view.window
            )
        finally:
            if visit.kept_waiting:  # Whatever the command made of that, it is undone and sent again.
                raise Unavailable(*visit.kept_waiting.args)

    def pass_over(window: Window) -> Window:
        return View(visit, workspace, window).window

    window = Window(visit.request.window, 0, 0, 0, b"")
    for command in QUEUE.validate_python(queue):
        try:
            window = apply_once(store, workspace, window, command.number, partial(run, command))
            visit.set_options(command.then)
        except Unavailable:
            raise
        except Exception as error:
            visit.report(explained(error, f"The command {command.name}"))
            window = apply_once(store, workspace, window, command.number, pass_over)
        workspace = open_workspace(store, visit.person, workspace.id)
        flask.g.view = View(visit, workspace, window)
    visit.receipt["step"] = current_view().number
    return current_view()


def _parsed(command: Command) -> Edit | Action:
    try:
        parsed: Edit | Action = _validator(command.name).validate_python((command.arguments,))[0]
        return parsed
    except ValidationError as error:
        fault = error.errors()[0]
        field = str(fault["loc"][1] if len(fault["loc"]) > 1 else "value").replace("_", " ")
        raise Problem(f"The {field} is not valid.", f"{fault['msg']}.") from None


@cache
def _validator(name: str) -> TypeAdapter[Any]:
    kinds: list[Any] = [Edit, Action]
    for kind in kinds:
        kinds += kind.__subclasses__()
        if kind.__name__ == name and not kind.__abstractmethods__:
            # Within a tuple, because pydantic takes no configuration for a bare dataclass.
            single: Any = GenericAlias(tuple, kind)
            return TypeAdapter(single, config=ConfigDict(allow_inf_nan=False))
    raise Problem("This page is from another version of Fitting Room.", "Reload it.")
