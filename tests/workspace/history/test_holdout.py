"""Choosing a hold-out, and keeping its scores. Oracles: the cases that each test means, and statsmodels."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from analysis.building.standard_errors import SetErrors
from analysis.grammar.expression import Name
from analysis.grammar.formula import parse_condition
from analysis.model.edits import AddTerms
from analysis.preparation.edits import CorrectCell, DefineVariable, NameColumn, SetOrder
from analysis.preparation.prepared import prepared
from problems import Problem
from reports.documents.as_html import as_html
from reports.documents.report import choice_of, report_of
from tests.workspace.history.test_archive import save
from tests.workspace.history.test_replay import edited
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.classes import create_class
from workspace.classroom.people import host_person
from workspace.history.archive import open_archive
from workspace.history.fits import fit_of
from workspace.history.holdout import Holdout, Split, held_rows
from workspace.history.models_tried import change_holdout
from workspace.history.replay import replay_history
from workspace.history.scores import score_steps, scorings_of
from workspace.history.splits import split_as
from workspace.history.steps import spec_of
from workspace.storage.datasets import dataset_of, store_dataset, whole_dataset_of


def shops(months=20):
    """Ten shops, in shuffled order. The first months are the same however many there are."""
    frame = pd.DataFrame({"shop": np.resize(list("abcdefghij"), 10 * months)})
    frame["month"] = pd.date_range("2020-01-01", periods=months, freq="MS").repeat(10)
    frame[["x", "z", "error"]] = np.random.default_rng(0).normal(size=(len(frame), 3)).round(4)
    return frame.assign(y=(9 + frame.x + frame.pop("error")).round(4)).sample(frac=1, random_state=0)


SHOPS = shops()
SPLITS = {
    "last": Split("last", Name("month")),
    "clusters": Split("clusters", Name("shop")),
    "condition": Split("condition", parse_condition("z > 1")),
}


@pytest.fixture
def store(open_store):
    return open_store()


@pytest.fixture
def workspace(store):
    return make_workspace(store, host_person(store), csv=SHOPS.to_csv(index=False).encode())


def reopened(store, workspace):
    return open_workspace(store, workspace.person, workspace.id)


def holding(store, workspace, split):
    change_holdout(store, workspace, split and split_as(dataset_of(store, workspace), Holdout(0.2), split))
    return reopened(store, workspace)


def held(store, workspace, frame=SHOPS, holdout=None):
    return frame.iloc[held_rows(holdout or workspace.holdout, whole_dataset_of(store, workspace))]


def assert_split(kind, cases, frame):
    if kind == "clusters":
        assert cases.shop.nunique() == 2
    wanted = {
        "last": frame.month >= "2021-05-01",
        "clusters": frame.shop.isin(cases.shop),
        "condition": frame.z > 1,
    }
    assert cases.equals(frame[wanted[kind]])


@pytest.mark.parametrize("kind", SPLITS)
def test_each_kind_holds_in_a_saved_file_and_for_new_cases(store, workspace, kind, read, tmp_path):
    workspace = holding(store, workspace, SPLITS[kind])
    assert_split(kind, held(store, workspace), SHOPS)
    assert (
        open_archive(store, workspace.person, save(store, workspace, tmp_path / "saved")).holdout
        == workspace.holdout
    )
    longer = shops(23)
    dataset_id = store_dataset(store, workspace.person, read(longer.to_csv(index=False)))
    assert_split(kind, held(store, replay_history(store, workspace, dataset_id, "More"), longer), longer)


@pytest.mark.parametrize(
    ("kind", "edit", "by"),
    [
        ("clusters", NameColumn("shop", "store"), Name("store")),
        ("last", NameColumn("month", "when"), Name("when")),
        ("condition", DefineVariable("twice", "2 * z"), parse_condition("twice > 2")),
    ],
)
def test_a_split_by_a_prepared_column_takes_in_new_cases(store, workspace, kind, edit, by, read):
    workspace = edited(store, workspace, 1, edit)
    shown = prepared(dataset_of(store, workspace), spec_of(store, workspace, 2))
    change_holdout(store, workspace, split_as(shown, Holdout(0.2), Split(kind, by)))
    workspace, longer = edited(store, reopened(store, workspace), 1, AddTerms("z")), shops(23)
    dataset_id = store_dataset(store, workspace.person, read(longer.to_csv(index=False)))
    assert_split(kind, held(store, replay_history(store, workspace, dataset_id, "More"), longer), longer)


def test_the_end_of_a_file_and_what_cannot_be_split(store, workspace):
    dataset = dataset_of(store, workspace)
    assert list(split_as(dataset, Holdout(0.1), Split("last")).cases) == [*range(181, 201)]
    for split, said in [
        (Split("condition", parse_condition("z > -99")), "Every case"),
        (Split("last", Name("shop")), "not numbers"),
        (Split("clusters", parse_condition("z > -99")), "does not split"),
    ]:
        with pytest.raises(Problem, match=said):
            split_as(dataset, Holdout(0.1), split)


def test_scores_are_kept_and_reported_after_the_cases_come_back(store, workspace):
    wrong = int(np.flatnonzero(SHOPS.month >= "2021-05-01")[0])
    workspace = edited(store, workspace, 1, CorrectCell(wrong + 1, "x", "50"))
    workspace = holding(store, edited(store, workspace, 2, AddTerms("z")), SPLITS["last"])
    with pytest.raises(Problem, match="No step"):
        score_steps(store, workspace, [], partial(fit_of, store, workspace))
    for steps in ([1, 2], [1, 2], [3]):
        workspace = reopened(store, workspace)
        score_steps(store, workspace, steps, partial(fit_of, store, workspace))
    workspace = holding(store, reopened(store, workspace), None)
    first, second = scorings_of(store, workspace)
    assert (first.scored_before, second.scored_before, len(dataset_of(store, workspace))) == (
        False,
        True,
        200,
    )

    last, corrected = SHOPS.month >= "2021-05-01", SHOPS.copy()
    corrected.loc[SHOPS.index[wrong], "x"] = 50
    twin = smf.ols("y ~ x", SHOPS[~last]).fit()
    expected = [np.sqrt(((own.y - twin.predict(own))[last] ** 2).mean()) for own in (SHOPS, corrected)]
    assert [score.rmse for score in first.scores.scores] == approx(expected)
    report = as_html(report_of(dataset_of(store, workspace), choice_of(store, workspace, [3])))
    assert all(
        words in report for words in ("Hold-out of 40 cases at the end", f"{expected[1]:.3f}", "10-fold")
    )


@pytest.mark.parametrize(
    ("kind", "edit"), [("last", SetOrder("month", "shop")), ("clusters", SetErrors(cluster="shop"))]
)
def test_a_class_holds_out_what_suits_its_first_model(store, workspace, kind, edit):
    taught = create_class(store, edited(store, workspace, 1, edit), "Shops", "Explain y.", 0.2)
    assert_split(kind, held(store, workspace, holdout=taught.holdout), SHOPS)
