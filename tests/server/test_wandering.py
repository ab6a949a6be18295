"""After any run of clicks, a page that was updated panel by panel equals one drawn afresh."""

import random

import numpy as np
import orjson
import pandas as pd
import pytest

from components.framework.controls import BLANK
from components.sheet import VIEWS
from tests.components.window import Window, as_text, nodes
from tests.workspace.stores import make_workspace

# These start jobs, whose progress depends on the clock, or lead to another page.
LEFT_ALONE = ("Start", "Read", "Shuffle", "Noise")
VALUES = {"formula": "log(y) ~ x * g", "condition": "x < 11", "note": "seen", "reason": "odd"}


def table():
    draws = np.random.default_rng(5)
    frame = pd.DataFrame(draws.gamma(9, size=(40, 4)).round(2), columns=["y", "x", "z", "w"])
    frame.loc[[3, 17], "z"] = np.nan
    return frame.assign(g=draws.choice(["a", "b", "c"], 40), k=draws.choice(["p", "q"], 40))


class Wanderer(Window):
    """Works the controls that it finds on the page, as assets/controls.js would."""

    def __init__(self, site, seed):
        csv = table().to_csv(index=False).encode()
        workspace = make_workspace(site.store, formula="y ~ x + z + g", csv=csv)
        super().__init__(site.browser(workspace.person), f"/w/{workspace.id}")
        self.random = random.Random(seed)

    def value_of(self, kind, given):
        if kind == "select":
            return self.random.choice([own["value"] for own in given["options"]] or [""]).replace(BLANK, "")
        if kind == "checkbox" or given.get("type") == "checkbox":
            return not given.get("checked", given.get("value"))
        return VALUES.get(given.get("name"), given.get("value", ""))

    def click(self):
        keys = {"data-command", "data-options", "data-option"}
        places = [panel["children"] for panel in self.panels.values()] + [self.shown["page.children"]]
        controls = [[one for one in nodes(tree) if keys & one[1].keys()] for tree in places]
        kind, given, children = self.random.choice(self.random.choice([some for some in controls if some]))
        fields = [(kind, given), *((inner, own) for inner, own, _ in nodes(children))]
        self.options |= orjson.loads(given.get("data-options", "{}"))
        if option := given.get("data-option"):
            grouped = given.get("type") == "checkbox" and "value" in given
            field = fields[1] if kind == "div" else fields[0]
            self.options[option] = [given["value"]] if grouped else self.value_of(*field)
        described = given.get("data-command-off" if given.get("checked") else "", given.get("data-command"))
        if described and not any(word in (sent := orjson.loads(described))["name"] for word in LEFT_ALONE):
            values = {own["name"]: self.value_of(inner, own) for inner, own in fields if "name" in own}
            self.send(sent["name"], sent["then"], **sent["arguments"] | values)
        else:
            self.redraw()
        if self.random.random() < 0.5:
            self.options["dialog"] = None


@pytest.mark.parametrize("seed", range(4))
def test_no_panel_goes_stale_or_fails(site, seed):
    page = Wanderer(site, seed).open()
    for tab in VIEWS:
        page.options["tab"] = tab
        page.send("SelectCases", cases=page.random.sample(range(1, 41), 2))
        for _ in range(10):
            page.click()
            page.options["tab"] = tab
            kept, fresh = page.redraw().panels, Window(page.browser, page.path, options=page.options).redraw()
            stale = [path for path, panel in fresh.panels.items() if as_text(kept[path]) != as_text(panel)]
            assert stale == [], page.options
