"""A cluster of its own for each test."""

from contextlib import ExitStack

import pytest

from tests.browser.deployment.cluster import NGINX, Cluster


@pytest.fixture
def cluster(need, new_database, tmp_path):
    need(NGINX, "nginx")
    with ExitStack() as cleanup:
        running = Cluster(tmp_path, new_database(), cleanup)
        yield running
    assert "Traceback" not in running.replicas[0].log.read_text()
