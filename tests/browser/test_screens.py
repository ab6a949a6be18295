"""Every tab and dialog at the sizes people use: nothing fails, spills over or shuts anyone out."""

import numpy as np
import pandas as pd
import pytest

from components.workbench import TABS
from tests.browser.driver import ROOT

AXE = ROOT / "build" / "axe.min.js"
SIZES = {"desktop": (1440, 900), "projector": (1280, 720), "tablet": (820, 1180), "phone": (390, 800)}
LONG = "Annual household expenditure on {} (thousands of dollars)"


def unsettled(user):
    user.page.wait_for_function("!document.querySelector('.panel.stale')")
    user.page.wait_for_timeout(250)  # For panels that are drawn in a second pass.
    found = user.page.get_by_text("fault of its own").all_inner_texts()
    spill = "[document.documentElement, ...document.querySelectorAll('.sheet, .top, .selection, dialog')]"
    return found + user.page.evaluate(
        f"{spill}.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => `${{e.className}} spills over`)"
    )


def violations(user):
    if not user.page.evaluate("'axe' in window"):
        user.page.evaluate(AXE.read_text(encoding="utf-8"))
    found = user.page.evaluate("axe.run({resultTypes: ['violations']}).then(result => result.violations)")
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    return [f"{one['id']}: {one['nodes'][0]['html'][:200]}" for one in serious]


def on_every_tab(user, check, picture):
    found = {}
    for tab in TABS:
        found[tab] = unsettled(user.tab(tab)) + check(user)
        user.screenshot(f"{picture}-{tab.lower()}")
    return {tab: faults for tab, faults in found.items() if faults}


@pytest.mark.parametrize(
    ("size", "predictors"), [("desktop", 25), ("projector", 1), ("projector", 0), ("tablet", 3), ("phone", 3)]
)
def test_nothing_spills_over(new_user, server, tmp_path, size, predictors):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({LONG.format(f"item {i}"): random.gamma(9, size=90).round(2) for i in range(26)})
    frame.insert(
        2, "Region of residence", random.choice(["Northern highlands", "Southern coast", "Islands"], 90)
    )
    frame.insert(0, "Household", [f"Household number {i} of the survey" for i in range(90)])
    frame.to_csv(tmp_path / "A survey of household spending with a long name.csv", index=False)
    user = new_user(width=SIZES[size][0], height=SIZES[size][1]).upload(server, next(tmp_path.iterdir()))
    response, *others = (f"`{name}`" for name in frame.columns[1:])
    user.enter("Formula", f"{response} ~ {' + '.join(others[:predictors]) or 1}")
    assert on_every_tab(user, lambda _: [], f"{size}-{predictors}") == {}


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(new_user, server, need, theme):
    need(AXE.exists(), "axe-core, which `make test` fetches,")
    user = new_user(color_scheme=theme).open(server.address)
    assert violations(user) == []
    user.example(server, "gapminder").enter("Filter", 'continent != "Oceania"').tick("pop").click(
        "Case table"
    )
    user.click("Select Albania", "checkbox").click("Flag").click("Select Angola", "checkbox")
    assert violations(user.screenshot(f"{theme}-cases")) == []
    assert on_every_tab(user.click("Case table"), violations, theme) == {}

    openers, found = user.page.locator("button[data-options*='\"dialog\"']:visible:enabled"), {}
    for index in range(openers.count()):
        openers.nth(index).click()
        title = user.settle().page.locator("dialog").get_attribute("aria-label")
        found[title] = unsettled(user) + violations(user)
        user.screenshot(f"{theme}-dialog-{index}").click("Close")
    assert len(found) > 5
    assert {title: faults for title, faults in found.items() if faults} == {}
