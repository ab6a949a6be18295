"""A browser, a server and users, for the tests of the page."""

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import Server, User, launch


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared by the tests, each of whose users is a new person."""
    running = Server(tmp_path_factory.mktemp("server") / "home")
    yield running
    running.kill()


@pytest.fixture
def own_server(tmp_path):
    """For a test that kills it."""
    running = Server(tmp_path / "home")
    yield running
    running.kill()


@pytest.fixture
def new_user(browser, server):
    users, logged = [], len(server.log.read_text())

    def make(**options):
        users.append(User(browser, **options))
        return users[-1]

    yield make
    for user in users:
        user.context.close()
    assert [fault for user in users for fault in user.faults] == []
    assert "Traceback" not in server.log.read_text()[logged:]


@pytest.fixture
def user(new_user):
    return new_user()
