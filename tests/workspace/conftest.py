"""The store's tests run on both databases."""

import pytest

from tests.workspace.stores import make_workspace


@pytest.fixture
def store(open_store, database_url):
    return open_store(database_url=database_url)


@pytest.fixture
def workspace(store):
    return make_workspace(store)
