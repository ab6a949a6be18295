"""The ways in from a clone. tests/browser/deployment tries the wheel."""

import os
import subprocess
import sys

import requests

from tests.browser.deployment.ports import free_port, wait_for_port
from tests.browser.driver import ROOT
from tests.fittingroom.package import assert_the_package_keeps_to_its_name


def test_the_package_works_from_a_clone(tmp_path):
    assert_the_package_keeps_to_its_name(ROOT, tmp_path)


def test_app_py_needs_no_installed_package(tmp_path):
    # -S hides everything that is installed.
    command = [sys.executable, "-S", ROOT / "app.py", "--version"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "fittingroom 0.2.1\n"


def test_another_wsgi_server_serves_the_application(tmp_path):
    port = free_port()
    settings = {"FITTINGROOM_HOME": str(tmp_path), "FITTINGROOM_PORT": str(port), "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "waitress", f"--listen=127.0.0.1:{port}", "fittingroom.wsgi:application"]
    options = {"cwd": tmp_path, "env": os.environ | settings, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as server, requests.Session() as host:
        try:
            link = server.stdout.readline().split()[-1]
            wait_for_port(port)
            assert host.get(link).ok
            opened = host.post(f"http://127.0.0.1:{port}/upload?name=a.csv", data=b"x,y\n1,2\n2,3\n3,5\n")
            read = {"id": "uploaded", "property": "data", "value": opened.json()["upload"]}
            call = {"output": "url.href", "outputs": {"id": "url", "property": "href"}, "inputs": [read]}
            answer = host.post(
                f"http://127.0.0.1:{port}/_dash-update-component", json=call | {"page": {"path": "/"}}
            )
            assert answer.json()["response"]["url"]["href"].startswith("/w/")
        finally:
            server.kill()
