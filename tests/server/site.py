"""The real app behind Flask's test client, which stands for one browser."""

import time

import pytest

from app import create_app
from workspace.classroom.people import host_person


def started_download(browser, address, **form):
    """The id of the job that a download button starts."""
    answer = browser.post(address, data=form)
    assert answer.status_code == 200, answer.text
    (option,) = answer.json["options"]
    return option.removeprefix("download.")


def downloaded(browser, address, **form):
    """The answer that holds the file."""
    job_id, deadline = started_download(browser, address, **form), time.monotonic() + 60
    while (answer := browser.get(f"/downloads/{job_id}", buffered=True)).status_code != 200:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return answer


class Site:
    def __init__(self, store):
        self.store, self.dash = store, create_app(store)
        self.flask = self.dash.server

    def browser(self, person=None):
        client = self.flask.test_client()
        if person:
            assert client.get(f"{self.store.settings.root}enter?key={person.key}").status_code == 303
        return client

    def host(self):
        return self.browser(host_person(self.store))


@pytest.fixture
def open_site(open_store):
    return lambda **settings: Site(open_store(**settings))


@pytest.fixture
def site(open_site):
    return open_site()
