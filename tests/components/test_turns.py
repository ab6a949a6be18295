"""A heavy model is one person's wait."""

import math
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from analysis.passes import watched
from analysis.pipeline import fitting
from analysis.pipeline.fitting import fit_model
from components import sheet
from problems import NO_MEMORY
from tests.components.window import Window, as_text
from tests.server.site import Site
from tests.workspace.jobs.test_jobs import eventually
from workspace.history import fits
from workspace.jobs import turns
from workspace.jobs.turns import Turns, Waiting
from workspace.storage.store import Store

WAITS = "waits for its turn"


@pytest.fixture
def page(open_page, monkeypatch):
    """Here a model with the category is heavy."""
    monkeypatch.setattr(fitting, "HEAVY", 10_000)
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 30)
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
    assert (page.workspace.step_count, page.store.turns.holders) == (steps + 1, {})


def test_a_workspace_opens_on_a_heavy_step_without_a_turn_and_can_leave_it(page):
    page.send("AddTerms", terms="g")
    page.hold()
    shown = page.opened().redraw()
    assert (WAITS in shown.text, shown.receipt["poll"]) == (True, 1)
    assert page.send("Undo") is None
    assert WAITS not in page.text()


def test_predictions_and_scores_of_a_heavy_model_wait_for_a_turn(page):
    assert page.send("HoldOutCases", kind="random", percent=20) is None
    page.send("AddTerms", terms="g")
    address = f"/w/{page.first.id}/predictions.csv?step={page.workspace.step_count}&at.x=1&at.g=a"
    score = {
        "number": page.sent + 1,
        "name": "ScoreSteps",
        "arguments": {"steps": [page.workspace.step_count]},
        "then": {},
    }
    page.hold()
    assert page.browser.get(address).status_code == 503
    with pytest.raises(AssertionError, match=WAITS):
        page.opened().redraw(score)
    assert not page.workspace.holdout.spent
    page.release()
    page.opened().redraw(score)
    assert page.workspace.holdout.spent
    assert page.browser.get(address).status_code == 200


def test_a_heavy_models_analyses_wait_for_the_second_pass(page):
    assert "Working through" not in page.text(second_pass=False, tab="Inference")
    page.send("AddTerms", terms="g")
    assert "Working through" in page.text(second_pass=False, tab="Inference")
    assert "Sum of squares" in page.text(tab="Inference")


@pytest.fixture
def slow_tab(page, monkeypatch):
    """A window whose Inference tab passes over the cases again and again until `window.gate` is set."""
    draw, gate = sheet.VIEWS["Inference"], threading.Event()

    def slowly(view):
        while not gate.wait(0.01):
            list(watched([1]))
        return draw(view)

    page.send("AddTerms", terms="g")
    monkeypatch.setitem(sheet.VIEWS, "Inference", slowly)
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0.01)
    window = page.opened(tab="Inference").redraw(second_pass=False)
    window.gate = gate
    yield window
    gate.set()


def ask_again(window):
    window.call("receipt.data", True, queue={"commands": []})
    return window.receipt.get("progress")


def test_a_heavy_models_analyses_go_on_outside_their_request_and_show_progress(page, slow_tab):
    assert ask_again(slow_tab)["problem"] == "This large model is being analysed."
    eventually(lambda: "over the cases" in ask_again(slow_tab)["hint"])
    assert (len(page.store.turns.going), len(page.store.turns.holders)) == (1, 1)
    slow_tab.gate.set()
    eventually(lambda: not ask_again(slow_tab))
    assert ("Sum of squares" in slow_tab.text, page.store.turns.holders) == (True, {})


def test_leaving_a_tab_cancels_its_analyses_but_another_window_does_not(page, slow_tab, monkeypatch):
    monkeypatch.setattr(turns, "PLACE_KEPT_SECONDS", 600)
    assert ask_again(slow_tab)
    page.reload()
    assert "Your earlier work" in page.text()
    assert [work.wanted for work in page.store.turns.going.values()] == [True]
    slow_tab.options["tab"] = "Overview"
    slow_tab.redraw(second_pass=False)
    eventually(lambda: not (page.store.turns.going or page.store.turns.holders))
    assert "Your earlier work" not in slow_tab.redraw().text


def test_analyses_drawn_apart_are_not_given_to_a_later_step(page, slow_tab, monkeypatch):
    assert ask_again(slow_tab)
    slow_tab.gate.set()
    eventually(lambda: all(work.outcome.done() for work in page.store.turns.going.values()))
    monkeypatch.setattr(fitting, "HEAVY", 1e12)
    assert page.send("DropColumn", column="g") is None
    fresh = page.opened(tab="Inference").redraw()
    assert as_text(slow_tab.redraw().shown["sheet.children"]) == as_text(fresh.shown["sheet.children"])


def test_a_step_that_only_waits_is_not_to_be_unticked(page):
    page.send("AddTerms", terms="g")
    page.send("DropColumn", column="g")
    page.hold()
    text = page.text(tab="Compare")
    assert (WAITS in text, "Untick" in text) == (True, False)


def test_a_model_past_the_memory_limit_is_refused_before_it_is_fitted(open_page, monkeypatch):
    monkeypatch.setattr(fits, "_fit_whole", Mock(side_effect=AssertionError))
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(60, size=(9_000, 3)), columns=[*"ygh"])
    page = open_page(
        frame.assign(g="g" + frame.g.astype(str), h="h" + frame.h.astype(str)), "y ~ g", heavy_fit_mb=500
    )
    assert "the server allows 500 MB" in page.send("SetFormula", formula="y ~ g * h")["problem"]
    assert (page.workspace.step_count, page.store.turns.holders) == (1, {})


@pytest.fixture
def gate(page, monkeypatch):
    """A heavy fit passes over its cases again and again until this is set."""
    gate = threading.Event()

    def slowly(dataset, spec):
        while not gate.wait(0.01):
            fit_model(dataset, spec)
        return fit_model(dataset, spec)

    monkeypatch.setattr(fits, "_fit_whole", slowly)
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 0.01)
    yield gate
    gate.set()


ADD_G = {"number": 1, "name": "AddTerms", "arguments": {"terms": "g"}, "then": {}}


def test_a_heavy_fit_goes_on_outside_its_request_and_shows_its_progress(page, gate):
    steps = page.workspace.step_count
    with pytest.raises(AssertionError, match="being fitted"):
        page.opened().redraw(ADD_G)
    eventually(lambda: all(own.passes for own in page.store.turns.going.values()))
    with pytest.raises(AssertionError, match=r"Pass \d+ over the cases is 0% done"):
        page.opened().redraw(ADD_G)
    assert (page.workspace.step_count, len(page.store.turns.holders)) == (steps, 1)
    gate.set()
    eventually(lambda: all(own.outcome.done() for own in page.store.turns.going.values()))
    assert "y ~ x + g" in page.opened().redraw(ADD_G).text
    assert (page.workspace.step_count, page.store.turns.holders) == (steps + 1, {})


def test_a_cancelled_fit_stops_and_leaves_no_step(page, gate, monkeypatch):
    steps = page.workspace.step_count
    with pytest.raises(AssertionError, match="being fitted"):
        page.opened().redraw(ADD_G)
    monkeypatch.setattr(turns, "PLACE_KEPT_SECONDS", 0.1)
    eventually(lambda: not (page.store.turns.going or page.store.turns.holders))
    assert "being fitted" not in page.text()
    assert page.workspace.step_count == steps


def test_a_fit_goes_on_while_another_process_is_asked_for_it(page, gate):
    with pytest.raises(AssertionError, match="being fitted"):
        page.opened().redraw(ADD_G)
    (going,) = page.store.turns.going.values()
    elsewhere = Store(page.store.settings)
    elsewhere.turns.holders[0] = "someone"
    os.utime(going.mark, (0, 0))
    window = Window(Site(elsewhere).browser(page.first.person), f"/w/{page.first.id}")
    with closing(elsewhere), pytest.raises(AssertionError, match=WAITS):
        window.redraw(ADD_G)
    going.asked = -math.inf
    assert going.wanted
    os.utime(going.mark, (0, 0))
    eventually(lambda: not page.store.turns.going)


def test_a_workspace_opens_while_its_step_is_being_fitted(page, gate, monkeypatch):
    with monkeypatch.context() as meanwhile:
        meanwhile.setattr(fitting, "HEAVY", 1e12)
        page.send("AddTerms", terms="g")
    page.store.fits.forget(lambda _: True)
    shown = page.opened().redraw()
    assert ("being fitted" in shown.text, shown.receipt["poll"]) == (True, 1)
    assert page.send("Undo") is None


def test_a_heavy_model_that_cannot_be_fitted_says_why_and_frees_its_turn(page, monkeypatch):
    monkeypatch.setattr(fits, "_fit_whole", Mock(side_effect=MemoryError))
    assert page.send("AddTerms", terms="g")["problem"] == NO_MEMORY.problem
    assert page.store.turns.holders == {}


def test_nobody_is_told_that_their_own_work_is_someone_elses():
    line = Turns(1)
    with ThreadPoolExecutor(1) as other:
        other.submit(line.take, "a").result()
        with pytest.raises(Waiting, match="Your earlier work"):
            line.take("a")
        with pytest.raises(Waiting, match="behind"):
            line.take("b")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a priority for each thread.")
def test_heavy_work_gives_way_to_requests(tmp_path, monkeypatch):
    monkeypatch.setattr(turns, "PATIENCE_SECONDS", 30)
    before = os.nice(0)
    assert Turns(1).apart("a", "key", tmp_path / "mark", lambda: os.nice(0), "done") == min(before + 10, 19)
    assert os.nice(0) == before


def test_turns_go_in_order_to_those_who_still_ask(monkeypatch):
    line = Turns(1)
    line.holders[0] = "someone"
    for ahead, who in enumerate("abc", 1):
        with pytest.raises(Waiting, match=f"behind {ahead} other"):
            line.take(who)
    line.holders.clear()
    with pytest.raises(Waiting, match="behind 1 other"):
        line.take("b")
    line.take("a")
    assert line.holders == {threading.get_ident(): "a"}
    line.end()
    monkeypatch.setattr(turns, "PLACE_KEPT_SECONDS", 0)
    line.take("c")
    assert line.line == {}
