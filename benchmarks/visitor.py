"""A browser that draws nothing: it makes the requests of assets/link.js, so hundreds fit in a process."""

import re
import time
import uuid
from typing import Any
from urllib.parse import urljoin, urlsplit

import orjson
import requests

PATIENCE_SECONDS = 120
SECOND_PASS_PAUSE = 0.03
# The server compresses for anyone but 127.0.0.1, and a class would cost it that.
HEADERS = {"X-Forwarded-For": "127.0.0.2", "Accept-Encoding": "gzip"}
SERVER_SETTINGS = {"FITTINGROOM_PROXIES": "1"}
PAGE_FILES = re.compile(r'<(?:script src|link [^>]*href|meta name="plotly" content)="(/[^"]+)"')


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

    def open(self, address: str, form: dict[str, str] | None = None) -> dict[str, Any]:
        """Loads a page with every script and style sheet that it has not seen, and draws it."""
        page = self.fetch(address, form)
        for file in {*PAGE_FILES.findall(page.text)} - self.cached:
            self.fetch(file, stream=True).raw.read()  # Left packed: that work is the student's computer's.
            self.cached.add(file)
        self.fetch("_dash-layout")
        self.fetch("_dash-dependencies")
        self.state = {"path": urlsplit(page.url).path, "window": uuid.uuid4().hex, "options": {}, "have": {}}
        self.numbered = 0
        return self.redraw()

    def send(self, name: str, **arguments: Any) -> dict[str, Any]:
        self.numbered += 1
        return self.redraw({"number": self.numbered, "name": name, "arguments": arguments, "then": {}})

    def look(self, options: dict[str, Any]) -> dict[str, Any]:
        self.state["options"] |= options
        return self.redraw()

    def redraw(self, *commands: dict[str, Any]) -> dict[str, Any]:
        """The main pass, and the second if a panel asks for it."""
        answer = self._ask("", commands=commands)
        self.state["step"] = answer.get("step")
        self.state["options"] |= answer["options"]
        self.state["have"] = {path: self.state["have"].get(path, "") for path in answer["present"]}
        if answer["later"]:
            time.sleep(SECOND_PASS_PAUSE)
            late = self._ask("late_", only=answer["later"])
            answer["panels"] |= late["panels"]
            answer["poll"] = answer.get("poll") or late.get("poll")
        return answer

    def _ask(self, channel: str, **more: Any) -> dict[str, Any]:
        call = {
            "output": f"screen.{channel}answer",
            "outputs": {"id": "screen", "property": f"{channel}answer"},
            "inputs": [{"id": "screen", "property": f"{channel}request", "value": self.state | more}],
            "changedPropIds": [f"screen.{channel}request"],
        }
        kind = {"Content-Type": "application/json"}
        content = self.fetch("_dash-update-component", orjson.dumps(call), headers=kind).content
        answer = orjson.loads(content)["response"]["screen"][f"{channel}answer"]
        if problem := answer.get("refusal") or answer.get("problem"):
            raise AssertionError(problem["problem"])
        self.state["have"] |= {path: panel["fingerprint"] for path, panel in answer["panels"].items()}
        return answer
