"""A browser that draws nothing: it makes the page's requests, so hundreds fit in a process."""

import re
import time
import uuid
from typing import Any
from urllib.parse import urljoin, urlsplit

import orjson
import requests

from tests.components.window import Window

PATIENCE_SECONDS = 120
SECOND_PASS_PAUSE = 0.03
# The server compresses for anyone but 127.0.0.1, and a class would cost it that.
HEADERS = {"X-Forwarded-For": "127.0.0.2", "Accept-Encoding": "gzip"}
SERVER_SETTINGS = {"FITTINGROOM_PROXIES": "1"}
PAGE_FILES = re.compile(r'<(?:script src|link [^>]*href|meta name="plotly" content)="(/[^"]+)"')


class RemoteWindow(Window):
    def fetch(self, address: str, body: Any = None) -> Any:
        if body and body["page"]["second_pass"]:
            time.sleep(SECOND_PASS_PAUSE)
        kind = {"Content-Type": "application/json"}
        return orjson.loads(
            self.browser.fetch(address[1:], body and orjson.dumps(body), headers=kind).content
        )


class Visitor:
    def __init__(self, address: str) -> None:
        self.address, self.session = address, requests.Session()
        self.session.trust_env = False
        self.session.headers.update(HEADERS)
        self.cached: set[str] = set()

    def fetch(self, address: str, body: Any = None, **options: Any) -> requests.Response:
        method, address = "GET" if body is None else "POST", urljoin(self.address, address)
        response = self.session.request(method, address, data=body, timeout=PATIENCE_SECONDS, **options)
        response.raise_for_status()
        return response

    def open(self, address: str, form: dict[str, str] | None = None) -> None:
        """Loads a page with every script and style sheet that it has not seen, and draws it."""
        page = self.fetch(address, form)
        for file in {*PAGE_FILES.findall(page.text)} - self.cached:
            self.fetch(file, stream=True).raw.read()  # Left packed: that work is the student's computer's.
            self.cached.add(file)
        self.fetch("_dash-layout")
        self.window = RemoteWindow(self, urlsplit(page.url).path, uuid.uuid4().hex).open()

    def send(self, name: str, **arguments: Any) -> None:
        if problem := self.window.send(name, **arguments).receipt.get("problem"):
            raise AssertionError(problem["problem"])
