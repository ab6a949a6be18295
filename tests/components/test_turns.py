"""A heavy model is one person's wait."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from analysis.pipeline import fitting
from workspace.jobs import turns
from workspace.jobs.turns import Turns, Waiting

WAITS = "waits for its turn"


@pytest.fixture
def page(open_page, monkeypatch):
    """Here a model with the category is heavy."""
    monkeypatch.setattr(fitting, "HEAVY", 10_000)
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(90, 3)), columns=[*"yxz"]).assign(g=[*"abcdefghi"] * 10)
    page = open_page(frame, "y ~ x", workers=1)
    with ThreadPoolExecutor(1) as other:
        page.hold = lambda: other.submit(page.store.turns.take, "someone").result()
        page.release = lambda: other.submit(page.store.turns.end).result()
        yield page


def test_a_heavy_click_is_put_off_whole_and_a_light_one_is_not(page):
    page.hold()
    assert page.send("AddTerms", terms="z") is None
    command = {"number": 2, "name": "AddTerms", "arguments": {"terms": "g"}, "then": {}}
    steps = page.workspace.step_count
    with pytest.raises(AssertionError, match=WAITS):
        page.opened().redraw(command)
    assert page.workspace.step_count == steps
    page.release()
    assert WAITS not in page.opened().redraw(command).text
    assert (page.workspace.step_count, page.store.turns.holders) == (steps + 1, set())


def test_a_workspace_opens_on_a_heavy_step_without_a_turn_and_can_leave_it(page):
    page.send("AddTerms", terms="g")
    page.hold()
    shown = page.opened().redraw()
    assert (WAITS in shown.text, shown.receipt["poll"]) == (True, 1)
    assert page.send("Undo") is None
    assert WAITS not in page.text()


def test_turns_go_in_order_to_those_who_still_ask(monkeypatch):
    line = Turns(1)
    line.holders.add(0)
    for ahead, who in enumerate("abc", 1):
        with pytest.raises(Waiting, match=f"behind {ahead} other"):
            line.take(who)
    line.holders.clear()
    with pytest.raises(Waiting, match="behind 1 other"):
        line.take("b")
    line.take("a")
    assert line.holders == {threading.get_ident()}
    line.end()
    monkeypatch.setattr(turns, "PLACE_KEPT_SECONDS", 0)
    line.take("c")
    assert line.line == {}
