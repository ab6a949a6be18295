"""After any run of clicks, a page that was updated panel by panel equals one drawn afresh."""

import random

import numpy as np
import orjson
import pandas as pd
import pytest

from components.framework.frame import draw_page
from components.framework.visit import Command, Request, Visit
from components.workbench import TABS, workbench_page
from problems import FAULT
from tests.workspace.stores import make_workspace

# These start jobs, whose progress depends on the clock, or lead to another page.
LEFT_ALONE = ("Start", "Read", "Shuffle", "Noise")
VALUES = {"formula": "log(y) ~ x * g", "condition": "x < 11", "note": "seen", "reason": "odd"}


def table():
    draws = np.random.default_rng(5)
    frame = pd.DataFrame(draws.gamma(9, size=(40, 4)).round(2), columns=["y", "x", "z", "w"])
    frame.loc[[3, 17], "z"] = np.nan
    return frame.assign(g=draws.choice(["a", "b", "c"], 40), k=draws.choice(["p", "q"], 40))


def elements(node):
    if isinstance(node, list):
        if node[1]:
            yield node[0], node[1], node[2:]
        for child in node[2:]:
            yield from elements(child)


class Wanderer:
    """Keeps panels and options as assets/link.js does, and works the controls that it finds in them."""

    def __init__(self, site, seed):
        self.site, self.random = site, random.Random(seed)
        self.workspace = make_workspace(
            site.store, formula="y ~ x + z + g", csv=table().to_csv(index=False).encode()
        )
        self.panels, self.options, self.sent = {}, {}, 0

    def ask(self, panels, commands=(), only=None):
        have = {path: panel["fingerprint"] for path, panel in panels.items()}
        request = Request(
            f"/w/{self.workspace.id}", commands=commands, options=self.options, have=have, only=only
        )
        visit = Visit(self.site.store, self.workspace.person, request)
        with self.site.flask.test_request_context():
            draw_page(visit, workbench_page(visit, self.workspace.id))
        answer = orjson.loads(orjson.dumps(visit.answer))
        assert FAULT.problem not in str(answer), (commands, self.options)
        panels |= answer["panels"]
        return answer

    def drawn(self, panels, commands=()):
        answer = self.ask(panels, commands)
        self.options |= answer["options"]
        if answer["later"]:
            self.ask(panels, only=tuple(answer["later"]))
        return {path: panels[path] for path in answer["present"]}

    def value_of(self, tag, given, children):
        if tag == "select":
            return self.random.choice([own["value"] for _, own, _ in elements(["", None, *children])] or [""])
        if given.get("type") == "checkbox":
            return not given["checked"]
        return VALUES.get(given.get("name"), given.get("value", ""))

    def click(self):
        keys = {"data-command", "data-options", "data-option"}
        controls = [
            [one for one in elements(panel["tree"]) if keys & one[1].keys() and not one[1].get("disabled")]
            for panel in self.panels.values()
        ]
        tag, given, children = self.random.choice(self.random.choice([some for some in controls if some]))
        self.options |= orjson.loads(given.get("data-options", "{}"))
        if option := given.get("data-option"):
            grouped = given.get("type") == "checkbox" and "value" in given
            self.options[option] = [given["value"]] if grouped else self.value_of(tag, given, children)
        commands = ()
        described = given.get("data-command-off" if given.get("checked") else "", given.get("data-command"))
        if described and not any(word in (sent := orjson.loads(described))["name"] for word in LEFT_ALONE):
            fields = elements(["", None, [tag, given, *children]])
            values = {
                own["name"]: self.value_of(kind, own, inner) for kind, own, inner in fields if "name" in own
            }
            self.sent += 1
            commands = (Command(self.sent, sent["name"], sent["arguments"] | values, sent["then"]),)
        self.panels = self.drawn(self.panels, commands)
        if self.random.random() < 0.5:
            self.options["dialog"] = None


@pytest.mark.parametrize("seed", range(6))
def test_no_panel_goes_stale_or_fails(site, seed):
    page = Wanderer(site, seed)
    for tab in TABS:
        page.options["tab"] = tab
        page.sent += 1
        select = Command(page.sent, "SelectCases", {"cases": page.random.sample(range(1, 41), 2)})
        page.panels = page.drawn(page.panels, (select,))
        for _ in range(12):
            page.click()
            page.options["tab"] = tab
            page.panels, fresh = page.drawn(page.panels), page.drawn({})
            stale = [path for path in fresh if page.panels[path]["tree"] != fresh[path]["tree"]]
            assert stale == [], page.options
