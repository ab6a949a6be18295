"""The exports' tests use stores and the real routes."""

from tests.server.conftest import open_site, site  # noqa: F401
from tests.workspace.stores import open_store  # noqa: F401
