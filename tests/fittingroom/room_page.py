"""A room's page over HTTP, without a browser. It imports nothing of ours, so a kernel can use it."""

import secrets
from urllib.parse import urljoin, urlsplit

import requests


class RoomPage:
    def __init__(self, url):
        self.session = requests.Session()
        self.arrive(self.session.get(url))
        callbacks = self.session.get(urljoin(url, "/_dash-dependencies")).json()
        (self.redraw,) = [one for one in callbacks if "receipt.data" in one["output"]]

    def arrive(self, answer):
        assert answer.ok, answer.text
        self.url, self.window, self.sent = answer.url, secrets.token_hex(8), 0

    def send(self, name, /, **arguments):
        self.sent += 1
        queue = {"commands": [{"number": self.sent, "name": name, "arguments": arguments, "then": {}}]}
        outputs = [output.split(".") for output in self.redraw["output"].strip(".").split("...")]
        body = {
            part: [own | {"value": queue if own["id"] == "queue" else None} for own in self.redraw[part]]
            for part in ("inputs", "state")
        }
        body |= {"output": self.redraw["output"], "outputs": [{"id": id, "property": p} for id, p in outputs]}
        body["page"] = {"path": urlsplit(self.url).path, "window": self.window, "options": {}, "panels": {}}
        answer = self.session.post(urljoin(self.url, "/_dash-update-component"), json=body)
        assert answer.ok, answer.text
        assert not (problem := answer.json()["response"]["receipt"]["data"].get("problem")), problem
