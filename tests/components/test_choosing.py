"""The account, the jobs and the hold-out, through the page's own commands."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from components.dialogs import DIALOGS
from components.sheet import VIEWS
from components.tabs.compare.jobs import LAST_SEARCH
from problems import FAULT
from reports.documents.as_html import as_html
from reports.documents.report import choice_of, report_of
from tests.builders import random_model
from workspace.history import holdout
from workspace.history.archive import open_archive, packing_of, write_archive
from workspace.history.models_tried import models_tried
from workspace.history.steps import spec_of
from workspace.jobs.runner import latest_job
from workspace.storage.datasets import dataset_of
from workspace.workspaces import fork_workspace

SEED = 7
FRAME = random_model(1, 80).frame.dropna().reset_index(drop=True).round(4)
HELD = holdout.drawn_rows(holdout.Holdout(0.25, SEED), len(FRAME))
OPEN = np.delete(np.arange(len(FRAME)), HELD)


@pytest.fixture(autouse=True)
def fixed_holdout(monkeypatch):
    monkeypatch.setattr(holdout, "secrets", SimpleNamespace(randbits=lambda _: SEED))


def searched(page, method="subsets", offered=("a", "b", "c", "g")):
    assert page.send("StartSearch", method=method, offered=offered) is None
    page.finished("search")
    return LAST_SEARCH.of(page.store, page.workspace)


def held_pages(open_page, frame):
    """Every tab and dialog of a workspace that was worked on both before and after it was held out."""
    page = open_page(frame, "y ~ a")
    page.send("AddTerms", terms="g")
    searched(page)
    assert page.send("HoldOutCases", percent=25) is None
    assert LAST_SEARCH.of(page.store, page.workspace) is None
    page.send("AddTerms", terms="b")
    ids = f"{page.first.id}|{page.first.dataset_id}|{searched(page).made}|dialog-due.data.:[0-9.]+"
    texts = {tab: page.text(tab=tab, **{"cases.open": True}) for tab in VIEWS}
    texts |= {dialog: page.text(dialog=dialog) for dialog in DIALOGS}
    assert not [name for name, text in texts.items() if FAULT.problem in text]
    return {name: re.sub(ids, "id", text) for name, text in texts.items()}


def differing(open_page, changed):
    one, other = held_pages(open_page, FRAME), held_pages(open_page, changed)
    return [name for name in one if one[name] != other[name]]


def test_held_out_values_change_nothing_on_the_page(open_page):
    changed = FRAME.copy()
    changed.loc[HELD, ["a", "b", "c", "w", "y"]] *= -50
    changed.loc[HELD[:3], "g"], changed.loc[HELD[3], "c"] = "secret", np.nan
    assert differing(open_page, changed) == []


def test_what_the_reader_noted_of_held_out_cases_is_not_shown(open_page):
    changed = FRAME.astype({"c": object})
    changed.loc[HELD[0], "c"] = "#DIV/0!"
    assert differing(open_page, changed) == []


def test_the_holdout_is_spent_only_by_scoring(open_page):
    page = open_page(FRAME, None)
    page.send("HoldOutCases", percent=25)
    assert not page.workspace.holdout.fitted_before
    page.send("SetFormula", formula="y ~ a")
    assert page.send("ScoreSteps", steps=[1]) and not page.workspace.holdout.spent
    assert "Hold-out of" not in page.text(tab="Validation")

    assert page.send("ScoreSteps", steps=[2]) is None and page.workspace.holdout.spent
    seen, held = FRAME.drop(index=HELD), FRAME.loc[HELD]
    errors = held.y - np.polyval(np.polyfit(seen.a, seen.y, 1), held.a)
    assert f'"{np.sqrt((errors**2).mean()):#.4g}"' in page.text(tab="Validation")

    page.send("BringBack")
    page.send("HoldOutCases", percent=25)
    assert "Models had already been fitted" in page.text(tab="Validation")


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


def test_a_check_against_noise_belongs_to_one_search_and_goes_with_it_into_copies(open_page, tmp_path):
    page = open_page(FRAME, "y ~ 1")
    page.send("CheckNoise", search=searched(page, "forward").made)
    assert len(page.finished("noise").result["shuffled"]) == 199
    assert "did as well in none (p = 0.005" in page.text(tab="Search")
    copies = [fork_workspace(page.store, page.workspace)]
    write_archive(lambda *_: None, packing_of(page.store, page.workspace), tmp_path / "saved")
    copies.append(open_archive(page.store, page.first.person, tmp_path / "saved"))
    assert [LAST_SEARCH.of(page.store, copy) for copy in copies] == [
        LAST_SEARCH.of(page.store, page.first)
    ] * 2
    searched(page, "backward")
    assert "did as well" not in page.text(tab="Search")


def test_a_long_search_can_be_cancelled_or_run_out_of_time(open_page):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 91))).add_prefix("x")
    page = open_page(frame, "x0 ~ 1", search_seconds=1)
    page.send("StartSearch", method="subsets", more=" + ".join(frame.columns[1:]))
    assert "Cancel" in page.text(tab="Search")
    page.send("CancelJob", job=latest_job(page.store, page.workspace, "search").id)
    assert "was cancelled" in page.text(tab="Search")
    last = searched(page, offered=list(frame.columns[1:]))
    assert "Not exact" in page.text(tab="Search") and page.workspace.models_searched > 90

    page.send("StartSearch", method="subsets", more=" + ".join(frame.columns[1:]))
    page.send("CancelJob", job=latest_job(page.store, page.workspace, "search").id)
    assert "was cancelled" in page.text(tab="Search") and "Not exact" in page.text(tab="Search")
    assert page.send("UseFound", search=last.made, index=1) is None


def test_using_a_found_model_changes_only_the_terms(open_page):
    page = open_page(FRAME, "y ~ c")
    search = searched(page, "backward", ("a", "b"))
    assert "current step differs" not in page.text(tab="Search")
    page.send("OmitCases", cases=[5], reason="A misprint")
    page.send("SetFilter", condition="a > 5")
    page.send("SetResponse", variable="w")
    assert "for step 1. The current step differs: Response w; Keep a > 5; Omit Case 5" in page.text(
        tab="Search"
    )
    assert page.send("UseFound", search=search.made, index=0) is None
    before, used = (spec_of(page.store, page.workspace, step) for step in (4, 5))
    assert (sorted(used.predictor_columns), replace(used, terms=before.terms)) == (["a", "b"], before)

    page.send("SetResponse", variable="log(a)")
    assert "cannot explain log(a)" in page.send("UseFound", search=search.made, index=0)["problem"]
    assert page.workspace.step_count == 6


def test_a_column_s_name_is_never_taken_for_a_search(open_page):
    page = open_page(FRAME.rename(columns={"y": "Search: flu"}), None)
    page.send("SetResponse", variable="`Search: flu`")
    page.send("AddTerms", terms="a")
    assert "follow a search" not in page.text()
    assert models_tried(page.store, page.workspace).by_hand == 2


def test_the_response_s_own_column_is_no_candidate(open_page):
    text = open_page(FRAME, "log(c) ~ a").text(tab="Search")
    assert "Offer b" in text and "Offer c" not in text


def test_a_case_that_was_marked_before_it_was_held_out_is_out_of_sight_until_it_returns(open_page):
    names = [f"Site-{row}-name" for row in range(len(FRAME))]
    page, (one, two), seen = open_page(FRAME.assign(name=names), "y ~ a"), HELD[:2] + 1, min(OPEN) + 1
    page.send("FlagCases", cases=[int(one), int(seen)], reason="Odd")
    page.send("OmitCases", cases=[int(two)], reason="Its secret")
    page.send("HoldOutCases", percent=25)
    page.send("RestoreCases", cases=[int(two)])
    page.send("AddTerms", terms="b")
    store, workspace = page.store, page.workspace
    texts = [page.text(tab=tab) for tab in ("Overview", "Compare", "Validation")]
    texts += [page.text(dialog=dialog, step=2) for dialog in ("note", "models tried", "export")]
    texts.append(as_html(report_of(dataset_of(store, workspace), choice_of(store, workspace, [4]))))
    texts.append(repr(packing_of(store, replace(workspace, role="reader")).manifest))
    for text in texts:
        assert not re.search(
            f"{names[one - 1]}|{names[two - 1]}|Its secret|2 flagged|but not in this fit", text
        )
    assert "◆ 1 flagged" in texts[0] and f"Flag {names[seen - 1]}" in texts[0] and "1 omitted" not in texts[0]

    page.send("BringBack")
    spec = spec_of(store, page.workspace, 4)
    assert (list(spec.flagged), list(spec.omitted)) == ([one, seen], [two])
    assert f"Omit {names[two - 1]}" in page.text()


def test_gains_wait_for_the_second_pass(open_page):
    page = open_page(FRAME, "y ~ a")
    assert "Adding it would" not in page.text(second_pass=False)
    assert "Adding it would" in page.text() and "Dropping it would" in page.text()
