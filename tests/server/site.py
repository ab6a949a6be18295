"""The real app behind Flask's test client, which stands for one browser."""

import pytest

from app import create_app
from workspace.classroom.people import host_person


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
