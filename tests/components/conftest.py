"""The workbench without a browser: requests as the page would send them."""

import time

import pytest

from tests.components.window import Window
from tests.server.site import Site
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.jobs.runner import latest_job


class Page:
    def __init__(self, store, csv, formula):
        self.store, self.site = store, Site(store)
        self.first = make_workspace(store, formula=formula, csv=csv)
        self.browser, self.sent, self.window = self.site.browser(self.first.person), 0, "first"

    def reload(self):
        self.sent, self.window = 0, f"{self.window} again"

    @property
    def workspace(self):
        return open_workspace(self.store, self.first.person, self.first.id)

    def opened(self, **options):
        return Window(self.browser, f"/w/{self.first.id}", self.window, options=options)

    def send(self, name, /, **arguments):
        """The problem that the command met, if any."""
        self.sent += 1
        command = {"number": self.sent, "name": name, "arguments": arguments, "then": {}}
        return self.opened().redraw(command, second_pass=False).receipt.get("problem")

    def text(self, second_pass=True, **options):
        """The whole page as JSON; by default as it stands after the second pass."""
        return self.opened(**options).redraw(second_pass=second_pass).text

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
