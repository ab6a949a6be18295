"""A crowd is served by several processes on one port."""

import socket
import sys
from contextlib import ExitStack

import psutil
import pytest
import requests

from benchmarks.visitor import Visitor
from server.processes import CROWD
from tests.browser.driver import Server
from tests.workspace.jobs.test_jobs import eventually


def listeners(server):
    """The first process's children that hold its port."""
    children = psutil.Process(server.process.pid).children()
    return [own for own in children if any(one.laddr.port == server.port for one in own.net_connections())]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has one process.")
def test_a_crowd_starts_another_process_which_serves_the_same_work_and_ends_with_the_first(tmp_path):
    (file := tmp_path / "cases.csv").write_text("y,x,z\n1,1,4\n3,2,1\n4,3,5\n4,4,2\n7,5,9\n")
    server = Server(tmp_path / "home", file, "--model", "y ~ x", environment={"FITTINGROOM_PROCESSES": "2"})
    with ExitStack() as cleanup:
        cleanup.callback(server.kill)
        visitor = Visitor(server.address)
        visitor.open(server.host_link)
        assert listeners(server) == []
        for _ in range(CROWD):
            cleanup.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        eventually(lambda: listeners(server))
        (other,) = listeners(server)

        psutil.Process(server.process.pid).suspend()
        visitor.session.close()
        visitor.send("AddTerms", terms="z")
        assert "y ~ x + z" in visitor.window.text
        assert requests.get(f"{server.address}health", timeout=20).ok
    eventually(lambda: not other.is_running() or other.status() == psutil.STATUS_ZOMBIE)
    assert "Traceback" not in server.log.read_text()
