"""Fixtures for every test."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.data.reading", "tests.server.site", "tests.workspace.stores"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def need():
    """`need(present, what)` skips the test where something it needs is absent, and fails it in CI."""

    def check(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is absent")

    return check


@pytest.fixture(scope="session")
def shared_data(need):
    folder = Path(__file__).parents[2] / "shared" / "data"
    need(folder.is_dir(), "The checking data, ../shared/data,")
    return folder
