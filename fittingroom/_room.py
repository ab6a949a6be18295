"""`explore`, and the room that it returns. Libraries are imported at first use."""

import os
import sys
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakSet

from fittingroom._process import Problem, Process

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Server:
    """All the rooms of one home share it. It stops when the last is closed."""

    process: Process = field(default_factory=Process)
    rooms: "WeakSet[Room]" = field(default_factory=WeakSet)
    # By workspace. A page stays open when its room is not kept, but running a cell again adds no room.
    newest: "dict[str, Room]" = field(default_factory=dict)

    def stop_if_unused(self) -> None:
        if not self.rooms:
            self.process.stop()


_servers: dict[str | None, Server] = {}


def explore(
    frame: Any,
    formula: str | None = None,
    label: str | None = None,
    home: str | os.PathLike[str] | None = None,
    browser: bool = True,
    *,
    name: str | None = None,
    fresh: bool = False,
) -> "Room":
    """Opens a pandas or Polars DataFrame in Fitting Room, which runs beside this program until it ends.

    The same frame and formula lead back to the same workspace, at the step where you left it.

    formula: the first model, such as "murder ~ poverty".
    label: the column that names the cases. By default it is the index, where that names them.
    home: the folder that holds the workspaces. By default it is that of the `fittingroom` command.
    browser: whether to open the page in a browser. A notebook shows it in the cell instead.
    name: of a new workspace, on the start page and in exports.
    fresh: start a new workspace, even if there is one to go back to.
    """
    from fittingroom._frames import index_of, written

    index = index_of(frame)
    for argument, value in {"formula": formula, "name": name}.items():
        if not isinstance(value, str | None):
            raise TypeError(f"The {argument} must be text, not {type(value).__name__}.")
    home = os.environ.get("FITTINGROOM_HOME") if home is None else home
    folder = str(Path(home).expanduser().resolve()) if home else None
    if folder not in _servers or not _servers[folder].process.running:
        _servers[folder] = Server()
    server = _servers[folder]
    try:
        with written(frame) as path:
            opened = server.process.ask(
                "open",
                home=folder,
                path=path,
                formula=formula,
                label=None if label is None else str(label),
                name=name,
                fresh=bool(fresh),
                browser=bool(browser) and not _in_a_notebook(),
            )
    except BaseException:
        server.stop_if_unused()
        raise
    return Room(server, index, **opened)


def _in_a_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return "marimo" in sys.modules or hasattr(ipython and ipython.get_ipython(), "kernel")


class Room:
    """A workspace that is open on the page. What it gives is of the step that is on the screen now."""

    def __init__(self, server: Server, index: "pd.Index[Any]", workspace: str, url: str) -> None:
        self.url = url
        self._server, self._index, self._workspace = server, index, workspace
        server.rooms.add(self)
        server.newest[workspace] = self

    @property
    def formula(self) -> str:
        """Empty until there is a model."""
        return str(self._ask("formula"))

    def fit(self) -> Any:
        """The model as statsmodels results, with its preparation, flags, weights, family and errors."""
        from fittingroom._results import results_of

        design = self._ask("design")
        if design["separated"]:
            warnings.warn(design["separated"], stacklevel=2)
        return results_of(design, self._index[design["positions"]])

    def coefficients(self) -> "pd.DataFrame":
        """A row for each coefficient, with NaN where the page has a dash."""
        table: pd.DataFrame = self._ask("coefficients")
        return table

    def cases(self) -> "pd.DataFrame":
        """A row for each of the frame's, under its index. A case outside the fit has NaN for its figures."""
        table: pd.DataFrame = self._ask("cases")
        return table.set_axis(self._index.copy())

    def predict(self, frame: Any) -> "pd.DataFrame":
        """A row for each new case, under its index, in the response's own units."""
        from fittingroom._frames import index_of, written

        index = index_of(frame)
        with written(frame) as path:
            table: pd.DataFrame = self._ask("predictions", path=path)
        return table.set_axis(index)

    def history(self) -> "pd.DataFrame":
        """A row for each step."""
        table: pd.DataFrame = self._ask("history")
        return table

    def close(self) -> None:
        """The workspace is kept. The server stops with the last room that is open."""
        self._server.rooms.discard(self)
        if self._server.newest.get(self._workspace) is self:
            del self._server.newest[self._workspace]
        self._server.stop_if_unused()

    def _ask(self, question: str, **arguments: Any) -> Any:
        if self not in self._server.rooms:
            raise Problem("This room is closed.", "Your work is kept: call explore again.")
        return self._server.process.ask(question, workspace_id=self._workspace, **arguments)

    @property
    def _is_open(self) -> bool:
        return self in self._server.rooms and self._server.process.running

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Fitting Room at {self.url}>" if self._is_open else "<Fitting Room, closed>"

    def _repr_html_(self) -> str | None:
        from fittingroom._cell import cell_html

        return cell_html(self.url) if self._is_open else None
