"""Host names, cross-site requests, headers, logs, the prefix, and how problems are told."""

import logging
import socket
import sqlite3

import pytest

from tests.components.window import upload
from tests.workspace.stores import CSV, make_workspace
from workspace.classroom.people import host_person

PAGE = {"Accept": "text/html"}


def test_the_server_answers_only_to_its_own_names(open_site):
    browser = open_site(hostnames="stats.example, lab.example", public_url="https://public.example").browser()
    ours = [
        "localhost:9999",
        "127.0.0.1",
        "192.0.2.7:8050",
        "[::1]:8050",
        socket.gethostname(),
        "LAB.example",
    ]
    for name in [*ours, "public.example"]:
        assert browser.get("/health", headers={"Host": name}).status_code == 200, name
    for name in ["other.example", "localhost.other.example", "127.0.0.1.other.example", "a@localhost", "["]:
        assert browser.get("/health", headers={"Host": name}).status_code == 400, name


def test_a_post_from_another_site_or_port_is_refused(site):
    host = site.host()
    foreign = [{"Origin": origin} for origin in ("http://other.example", "http://localhost:9", "null")]
    for headers in [*foreign, {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}]:
        assert host.post("/host/invite", headers=headers).status_code == 403
    for headers in [{"Origin": "http://localhost"}, {"Sec-Fetch-Site": "same-origin"}]:
        assert host.post("/host/invite", headers=headers).status_code == 303


def test_every_answer_carries_a_strict_policy(site):
    for path in ("/", "/join", "/absent"):
        headers = site.browser().get(path).headers
        policy = dict(part.split(" ", 1) for part in headers["Content-Security-Policy"].split("; "))
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert "unsafe" not in policy["script-src"] and headers["Cache-Control"] == "no-store"


def test_logs_hold_no_key_even_after_a_fault(site, caplog, monkeypatch):
    key = host_person(site.store).key
    caplog.set_level(logging.DEBUG, "fittingroom")
    monkeypatch.setattr("server.links.arrive", lambda person: 1 / 0)
    answer = site.browser().get(f"/enter?key={key}")
    assert answer.status_code == 500 and "ZeroDivision" not in answer.text
    assert "GET /enter 500" in caplog.text and "ZeroDivision" in caplog.text and key not in caplog.text


@pytest.mark.parametrize("received", ["/stats", ""], ids=["passed on", "stripped by the proxy"])
def test_everything_works_under_a_prefix(open_site, received):
    site = open_site(url_prefix="stats/", proxies=1)
    browser = site.flask.test_client(use_cookies=False)
    answer = browser.get(
        f"{received}/enter?key={host_person(site.store).key}", headers={"X-Forwarded-Proto": "https"}
    )
    cookie = answer.headers["Set-Cookie"]
    assert answer.location == "/stats/" and "Path=/stats/" in cookie and "Secure" in cookie
    answer = browser.post(f"{received}/examples/stackloss", headers={"Cookie": cookie.split(";")[0]})
    page = browser.get(
        received + answer.location.removeprefix("/stats"), headers={"Cookie": cookie.split(";")[0]}
    )
    assert answer.location.startswith("/stats/w/") and 'src="/stats/_dash-component-suites' in page.text


def test_an_upload_becomes_a_workspace_and_a_bad_one_leaves_nothing(open_site):
    site = open_site(most_file_mb=1)
    browser = site.browser()
    for body in (b"", bytes(2**20 + 1)):
        assert upload(browser, "bad.xlsx", body).endswith(".")
    assert not list(site.store.folder.iterdir())
    address = upload(browser, "../../sites.csv", CSV)
    assert [visitor.get(address).status_code for visitor in (browser, site.browser())] == [200, 404]
    browser.post(f"{address}/delete")
    assert not list(site.store.folder.iterdir())


def test_everyone_shares_one_copy_of_an_example(site):
    assert len({site.browser().post("/examples/engel").location for _ in range(3)}) == 3
    assert len(list(site.store.folder.iterdir())) == 2


def test_a_form_s_problem_goes_back_to_its_page_once(site):
    workspace = make_workspace(site.store)
    browser = site.browser(workspace.person)
    answer = browser.post(f"/w/{workspace.id}/rename", headers=PAGE | {"Referer": "http://localhost/join"})
    assert answer.location == "http://localhost/join"
    assert ["name is blank" in browser.get("/join").text for _ in range(2)] == [True, False]


def test_a_lost_database_is_a_503(site, monkeypatch):
    site.store.engine.dispose()
    monkeypatch.setattr(
        site.store.engine.pool, "_invoke_creator", lambda record: sqlite3.connect("/absent/x")
    )
    answer = site.browser().get("/health")
    assert answer.status_code == 503 and "database" in answer.json["problem"]
