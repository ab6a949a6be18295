"""The process that `fittingroom.explore` starts. fittingroom/_process.py asks, and `Rooms` answers."""

import os
import pickle
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from analysis.dataset import Ints
from analysis.pipeline.result import Result
from cli import imported
from data.frames import read_frame
from problems import explained
from settings import load_settings
from worker import end_with, send
from workspace.access import Workspace
from workspace.frames import last_changed, open_frame, positions_in_frame, upload_id_of
from workspace.history.fits import fit_of
from workspace.history.steps import spec_of
from workspace.storage.store import Store
from workspace.workspaces import set_label

# Whatever the environment sets for an ordinary server, this one is for this machine alone.
PRIVATE = {"host": "127.0.0.1", "port": 0, "url_prefix": "", "public_url": "", "hostnames": "", "proxies": 0}
IMPORTING = threading.Lock()  # Two threads that import the same modules can deadlock, or see half of one.


@dataclass
class Opened:
    upload_id: str | None  # Of the frame.
    rows: int
    workspaces: list[str]  # The first, and those that the page has made from it by forking or replaying.


class Rooms:
    """Its public methods are the questions. They answer in the types of Python, NumPy and pandas alone."""

    def __init__(self, home: str | None) -> None:
        self.store = Store(load_settings(home=home, **PRIVATE))
        self.listener = socket.create_server((self.store.settings.host, 0))
        self.ticket = secrets.token_urlsafe(24)
        self.opened: dict[str, Opened] = {}  # By the workspace that `open` gave.
        self.serving = threading.Thread(target=self._serve, daemon=True)

    def open(
        self, path: str, formula: str | None, label: str | None, name: str | None, fresh: bool, browser: bool
    ) -> dict[str, str]:
        frame = read_frame(Path(path), label, self.store.settings)
        workspace = open_frame(self.store, frame, formula, name, fresh)
        if label is not None and workspace.label != frame.dataset.label:
            workspace = set_label(self.store, workspace, frame.dataset.label)
        opened = Opened(upload_id_of(self.store, workspace), len(frame.dataset), [workspace.id])
        self.opened.setdefault(workspace.id, opened)
        host, port = self.listener.getsockname()
        url = f"http://{host}:{port}/notebook?key={self.ticket}&to=w/{workspace.id}"
        if self.serving.ident is None:
            self.serving.start()
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        return {"workspace": workspace.id, "url": url}

    def _serve(self) -> None:
        """Dash loads after `explore` has returned. Until then a browser's request waits at the listener."""
        with IMPORTING:
            app = imported("app").create_app(self.store)
            from server.notebook import admit_notebook, report_copies
            from server.serve import begin_serving, http_server

        admit_notebook(app.server, self.ticket, app.csp_hashes)
        report_copies(app.server, self._follow)
        server = http_server(app.server, self.store.settings, self.listener)
        begin_serving(self.store, "")
        server.run()

    def _follow(self, old: str, new: str) -> None:
        for opened in list(self.opened.values()):
            if old in opened.workspaces:
                opened.workspaces.append(new)

    def formula(self, workspace_id: str) -> str:
        workspace = self._workspace(workspace_id)
        return spec_of(self.store, workspace, workspace.step).formula

    def coefficients(self, workspace_id: str) -> pd.DataFrame:
        from reports.frames import coefficients_frame

        return coefficients_frame(self._fit(self._workspace(workspace_id)))

    def cases(self, workspace_id: str) -> pd.DataFrame:
        from reports.frames import cases_frame

        workspace, opened = self._workspace(workspace_id), self.opened[workspace_id]
        return cases_frame(self._fit(workspace), self._positions(workspace, opened), opened.rows)

    def predictions(self, workspace_id: str, path: str) -> pd.DataFrame:
        from reports.frames import predictions_frame

        new = read_frame(Path(path), None, self.store.settings).dataset
        return predictions_frame(self._fit(self._workspace(workspace_id)), new)

    def history(self, workspace_id: str) -> pd.DataFrame:
        from reports.frames import history_frame

        return history_frame(self.store, self._workspace(workspace_id))

    def design(self, workspace_id: str) -> dict[str, Any]:
        from analysis.inference.written_out import written_out

        workspace = self._workspace(workspace_id)
        fit = self._fit(workspace)
        positions = self._positions(workspace, self.opened[workspace_id])
        return vars(written_out(fit)) | {"positions": positions[fit.dataset.cases[fit.sample.rows] - 1]}

    def _workspace(self, workspace_id: str) -> Workspace:
        return last_changed(self.store, self.opened[workspace_id].workspaces)

    def _fit(self, workspace: Workspace) -> Result:
        return fit_of(self.store, workspace, spec_of(self.store, workspace, workspace.step))

    def _positions(self, workspace: Workspace, opened: Opened) -> Ints:
        return positions_in_frame(self.store, workspace, opened.upload_id, opened.rows)


def answer_questions(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        threading.Thread(target=end_with, args=[psutil.Process(parent)], daemon=True).start()
    # No library, worker or browser may read a question, or print among the answers.
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    rooms = None
    with suppress(EOFError, BrokenPipeError):
        while asked := pickle.load(questions):
            number, question, arguments = asked
            home, value, problem = arguments.pop("home", None), None, None
            try:
                with IMPORTING:
                    rooms = rooms or Rooms(home)
                    value = getattr(rooms, question)(**arguments)
            except Exception as error:
                problem = explained(error, question).args
            send(answers, (number, value, problem))
    if rooms:
        rooms.store.close()
    os._exit(0)
