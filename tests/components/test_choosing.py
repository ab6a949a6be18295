"""The account, the jobs and the seal, through the page's own commands."""

import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from components import workbench
from components.choosing.jobs import LAST_SEARCH
from problems import FAULT
from tests.builders import random_model
from workspace.history import seal
from workspace.history.models_tried import models_tried
from workspace.jobs.runner import latest_job

SEED = 7
FRAME = random_model(1, 80).frame.dropna().reset_index(drop=True).round(4)
SEALED = seal.drawn_rows(seal.Seal(0.25, SEED), len(FRAME))


@pytest.fixture(autouse=True)
def fixed_seal(monkeypatch):
    monkeypatch.setattr(seal, "secrets", SimpleNamespace(randbits=lambda _: SEED))


def searched(page, method="subsets", offered=("a", "b", "c", "g")):
    assert page.send("StartSearch", method=method, offered=offered) is None
    page.finished("search")
    return LAST_SEARCH.of(page.store, page.workspace)


def sealed_pages(open_page, frame):
    """Every tab and dialog of a workspace that was worked on both before and after it was sealed."""
    page = open_page(frame, "y ~ a")
    page.send("AddTerms", terms="g")
    searched(page)
    assert page.send("SealCases", percent=25) is None
    assert LAST_SEARCH.of(page.store, page.workspace) is None
    page.send("AddTerms", terms="b")
    ids = f"{page.first.id}|{page.first.dataset_id}|{searched(page).made}"
    texts = {tab: page.text(tab=tab, **{"cases.open": True}) for tab in workbench.TABS}
    texts |= {dialog: page.text(dialog=dialog) for dialog in workbench.DIALOGS}
    assert not [name for name, text in texts.items() if FAULT.problem in text]
    return {name: re.sub(ids, "id", text) for name, text in texts.items()}


def differing(open_page, changed):
    one, other = sealed_pages(open_page, FRAME), sealed_pages(open_page, changed)
    return [name for name in one if one[name] != other[name]]


def test_sealed_values_change_nothing_on_the_page(open_page):
    changed = FRAME.copy()
    changed.loc[SEALED, ["a", "b", "c", "w", "y"]] *= -50
    changed.loc[SEALED[:3], "g"], changed.loc[SEALED[3], "c"] = "secret", np.nan
    assert differing(open_page, changed) == []


def test_what_the_reader_noted_of_sealed_cases_is_not_shown(open_page):
    changed = FRAME.astype({"c": object})
    changed.loc[SEALED[0], "c"] = "#DIV/0!"
    assert differing(open_page, changed) == []


def test_the_seal_is_spent_only_by_scoring(open_page):
    page = open_page(FRAME, None)
    page.send("SealCases", percent=25)
    assert not page.workspace.seal.fitted_before
    page.send("SetFormula", formula="y ~ a")
    assert page.send("OpenSeal", steps=[1]) and not page.workspace.seal.spent
    assert "RMS error" not in page.text(dialog="account")

    assert page.send("OpenSeal", steps=[2]) is None and page.workspace.seal.spent
    seen, held = FRAME.drop(index=SEALED), FRAME.loc[SEALED]
    errors = held.y - np.polyval(np.polyfit(seen.a, seen.y, 1), held.a)
    assert f'"{np.sqrt((errors**2).mean()):#.4g}"' in page.text(dialog="account")

    page.send("SealCases", percent=0)
    page.send("SealCases", percent=25)
    assert "Models had already been fitted" in page.text(dialog="account")


def test_models_are_counted_and_p_values_say_that_they_follow_a_search(open_page):
    page = open_page(FRAME, "y ~ c")
    page.send("AddTerms", terms="h")
    page.send("DropColumn", column="h")
    assert "follow a search" not in page.text()
    searched(page)
    page.send("UseFound", search=searched(page).made, index=2)
    assert "follow a search" in page.text()
    page.send("AddTerms", terms="h")
    assert "follow a search" in page.text() and "follow a search" in page.text(tab="Compare")
    account = models_tried(page.store, page.workspace)
    assert (account.by_hand, account.by_search) == (3, 2 * 2**4)
    page.send("GoToStep", step=2)
    assert "follow a search" not in page.text()


def test_a_check_against_noise_belongs_to_one_search(open_page):
    page = open_page(FRAME, "y ~ 1")
    page.send("CheckNoise", search=searched(page, "forward").made)
    assert len(page.finished("noise").result["shuffled"]) == 199
    assert "did as well in none (p = 0.005" in page.text(tab="Search")
    searched(page, "backward")
    assert "did as well" not in page.text(tab="Search")


def test_a_long_search_can_be_cancelled_or_run_out_of_time(open_page):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 91))).add_prefix("x")
    page = open_page(frame, "x0 ~ 1", search_seconds=1)
    page.send("StartSearch", method="subsets", more=" + ".join(frame.columns[1:]))
    assert "Cancel" in page.text(tab="Search")
    page.send("CancelJob", job=latest_job(page.store, page.workspace, "search").id)
    assert "was cancelled" in page.text(tab="Search")
    searched(page, offered=list(frame.columns[1:]))
    assert "Not exact" in page.text(tab="Search") and page.workspace.models_searched > 90


def test_gains_wait_for_the_second_pass(open_page):
    page = open_page(FRAME, "y ~ a")
    assert "Adding it would" not in page.text(second_pass=False)
    assert "Adding it would" in page.text() and "Dropping it would" in page.text()
