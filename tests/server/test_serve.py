"""Listening, and the settings."""

import mimetypes
import re
import socket
import threading
import time
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

import pytest
import requests
from flask import Flask, Response, send_file

from problems import Problem
from server import origin
from server.serve import host_link, http_server, listen
from settings import Settings, load_settings
from tests.workspace.jobs.test_jobs import eventually


def test_it_listens_on_loopback_and_says_when_the_port_is_taken():
    with listen(Settings(port=0)) as first:
        address, port = first.getsockname()
        assert address == "127.0.0.1"
        with pytest.raises(Problem, match=f"port {port}.*in use.*--port"):
            listen(Settings(port=port))


def test_clients_that_stop_reading_hold_no_thread_and_are_dropped(tmp_path):
    app, size = Flask(__name__), 24 << 20  # More than the sockets and Waitress's own limit hold.
    with (tmp_path / "large").open("wb") as file:
        file.truncate(size)
    app.add_url_rule("/file", "file", lambda: send_file(tmp_path / "large"))
    app.add_url_rule("/stream", "stream", lambda: Response(bytes(1 << 20) for _ in range(size >> 20)))
    app.add_url_rule("/health", "health", lambda: "ok")
    listener = listen(settings := Settings(port=0, threads=1))
    server, (host, port) = http_server(app, settings, listener), listener.getsockname()
    (serving := threading.Thread(target=server.run, daemon=True)).start()
    with ExitStack() as stalled:
        for paths in (["file"], ["stream"], ["file", "file"]):
            client = stalled.enter_context(socket.create_connection((host, port), timeout=20))
            client.sendall(
                "".join(f"GET /{path} HTTP/1.1\r\nHost: {host}\r\n\r\n" for path in paths).encode()
            )
            assert client.recv(12) == b"HTTP/1.1 200"
        assert requests.get(f"http://{host}:{port}/health", timeout=20).text == "ok"
        server.maintenance(time.time() + 3_600)
        eventually(lambda: not server.active_channels)
    server.trigger.pull_trigger(server.close)
    serving.join(20)


def test_scripts_are_served_as_scripts_whatever_the_registry_says(open_site):
    mimetypes.add_type("text/plain", ".js")
    browser = open_site().browser()
    scripts = re.findall(r'<script src="([^"]+)"', browser.get("/").text)
    assert {browser.get(script).mimetype for script in scripts} == {"text/javascript"}


def test_a_container_s_link_names_localhost(open_site):
    link = host_link(open_site(host="0.0.0.0").store, 8050, "w/abc")
    assert re.fullmatch(r"http://localhost:8050/enter\?key=[0-9a-f]{32}&to=w/abc", link)


def test_links_for_others_name_the_machine_rather_than_localhost(monkeypatch):
    monkeypatch.setattr(origin, "outside_name", lambda: "192.0.2.7")
    cases = [
        (Settings(host="0.0.0.0"), "http://localhost:8050/", "http://192.0.2.7:8050"),
        (Settings(host="0.0.0.0"), "http://lab.example:81/", "http://lab.example:81"),
        (Settings(), "http://localhost:8050/", "http://localhost:8050"),
        (Settings(public_url="https://stats.example/"), "http://localhost:8050/", "https://stats.example"),
    ]
    for settings, asked, expected in cases:
        assert origin.origin_for_others(settings, asked) == expected


def test_the_environment_overrides_defaults_and_options_override_both(monkeypatch):
    monkeypatch.setenv("FITTINGROOM_PORT", "9000")
    assert (load_settings(port=None).port, load_settings(port=1).port) == (9000, 1)
    monkeypatch.setenv("FITTINGROOM_PORT", "many")
    with pytest.raises(Problem, match="whole number"):
        load_settings()


def test_the_guide_lists_exactly_the_settings_with_their_defaults():
    guide = (Path(__file__).parents[2] / "docs" / "deployment.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `FITTINGROOM_(\w+)` \| (.*?) \|", guide, re.MULTILINE))
    assert set(listed) == {setting.name.upper() for setting in fields(Settings)}
    for setting in fields(Settings):
        if setting.type is int:
            assert listed[setting.name.upper()] == str(setting.default)
