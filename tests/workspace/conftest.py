"""The store's tests run on both databases."""

import pytest

from tests.workspace.stores import database_url, make_workspace, new_database, open_store  # noqa: F401


@pytest.fixture
def store(open_store, database_url):  # noqa: F811
    return open_store(database_url=database_url)


@pytest.fixture
def workspace(store):
    return make_workspace(store)
