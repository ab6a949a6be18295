"""The workbench without a browser: requests as the page would send them."""

import time

import orjson
import pytest

from app import create_app
from components.framework.frame import draw_page
from components.framework.visit import Command, Request, Visit
from components.workbench import workbench_page
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.jobs.runner import latest_job


class Page:
    def __init__(self, store, csv, formula):
        self.store, self.flask = store, create_app(store).server
        self.first = make_workspace(store, formula=formula, csv=csv)
        self.sent, self.window = 0, "first"

    def reload(self):
        self.sent, self.window = 0, f"{self.window} again"

    @property
    def workspace(self):
        return open_workspace(self.store, self.first.person, self.first.id)

    def answer(self, options=None, commands=(), only=None):
        request = Request(
            f"/w/{self.first.id}", self.window, commands=commands, options=options or {}, only=only
        )
        visit = Visit(self.store, self.first.person, request)
        with self.flask.test_request_context():
            draw_page(visit, workbench_page(visit, self.first.id))
        return visit.answer

    def send(self, name, **arguments):
        """The problem that the command met, if any."""
        self.sent += 1
        return self.answer(commands=(Command(self.sent, name, arguments),)).get("problem")

    def text(self, second_pass=True, **options):
        """Every panel as JSON; by default as it stands after the second pass."""
        panels = self.answer(options, only=("workbench",) if second_pass else None)["panels"]
        return orjson.dumps({path: panel["tree"] for path, panel in panels.items()}).decode()

    def finished(self, kind):
        deadline = time.monotonic() + 60
        while (job := latest_job(self.store, self.first, kind)).active and time.monotonic() < deadline:
            time.sleep(0.05)
        return job


@pytest.fixture
def open_page(open_store):
    def make(frame, formula, **settings):
        return Page(open_store(**settings), frame.to_csv(index=False).encode(), formula)

    return make
