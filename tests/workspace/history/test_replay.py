"""Replacing the data. Oracle: the cases that each test moved, and NumPy's least squares."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.datasets import statecrime

from analysis.building.family_edits import SetExposure, SetFamily
from analysis.case_list import CaseList
from analysis.grammar.expression import Name
from analysis.model.edits import FlagCases, OmitCases, SetFilter, SetFormula
from analysis.pipeline.fitting import fit_model
from analysis.prediction.new_cases import conformed
from analysis.preparation.edits import CorrectCell, DefineVariable, NameColumn, SetLabel, SetOrder
from analysis.preparation.levels import SetLevels
from analysis.preparation.words import preparation_list
from data.matching import match_cases
from problems import Problem
from reports.history import (
    change_texts,
    lapse_text,
    latest_lapses,
    remarks_on,
    replay_doubt,
    replay_sentences,
)
from tests import builders
from tests.random_glms import counts
from tests.workspace.stores import make_workspace
from workspace.history.documents import Document
from workspace.history.holdout import Holdout
from workspace.history.models_tried import change_holdout
from workspace.history.replay import REPLAY, Losses, Recount, Replayer, replay_history
from workspace.history.steps import add_step, annotate, spec_of, steps_of, whole_specs_of
from workspace.storage.datasets import dataset_of, store_dataset, whole_dataset_of
from workspace.workspaces import figures_of, fork_workspace, set_holdout, update_workspace

SITES = pd.DataFrame(builders.EDGE_CASES | {"name": [f"Site {number}" for number in range(1, 9)]})
CRIME = statecrime.load_pandas().data.reset_index()


@pytest.fixture
def store(open_store, request):
    postgresql = getattr(request, "param", None) == "postgresql"
    return open_store(database_url=request.getfixturevalue("new_database")() if postgresql else "")


@pytest.fixture
def replaced(store, read):
    def replay(workspace, frame):
        dataset_id = store_dataset(store, workspace.person, read(frame.to_csv(index=False)))
        return replay_history(store, workspace, dataset_id, "Corrected")

    return replay


def started(store, frame, formula):
    return make_workspace(store, formula=formula, csv=frame.to_csv(index=False).encode())


def edited(store, workspace, parent, edit):
    dataset = dataset_of(store, workspace)
    spec = edit.apply(spec_of(store, workspace, parent), dataset)
    number = add_step(store, workspace, parent, spec, figures_of(dataset, spec))
    return update_workspace(store, workspace, step=number)


def account_of(store, workspace):
    account, steps = REPLAY.of(store, workspace), steps_of(store, workspace)
    return replay_doubt(account, steps), " ".join(replay_sentences(account, steps[workspace.step - 1]))


def held_values(store, workspace, name):
    whole, visible = whole_dataset_of(store, workspace), dataset_of(store, workspace)
    return set(whole.column(name).texts(np.flatnonzero(~np.isin(whole.cases, visible.cases))))


def test_history_is_replayed_and_what_lapsed_is_listed(store, replaced):
    old = started(store, SITES, "y ~ x + z")
    for parent, edit in [(1, SetFilter("z < 9")), (1, FlagCases((8,), "A misprint")), (3, OmitCases((2,)))]:
        old = edited(store, old, parent, edit)
    annotate(store, old, 4, "With the new data: my own words", starred=True)
    before = whole_specs_of(store, old)
    done = replaced(old, SITES.iloc[[7, 0, 2, 3, 4, 5, 6]].drop(columns="z"))

    steps, specs = steps_of(store, done), whole_specs_of(store, done)
    assert ([step.parent for step in steps], done.step) == ([None, 1, 1, 3], 4)
    assert specs[3] == builders.spec_of(
        dataset_of(store, done), "y ~ x", flagged=[1], reasons=[(1, "A misprint")]
    )
    rest = SITES.drop(index=[1, 7])
    residual_ss = np.polyfit(rest.x, rest.y, 1, full=True)[1][0]
    assert (steps[3].n, steps[3].figures.sigma) == (7, pytest.approx(np.sqrt(residual_ss / 4)))
    assert latest_lapses(steps) == [
        "Step 1: The term “z” no longer applies. There is no column “z”.",
        "Step 2: The filter “z < 9” no longer applies. There is no column “z”.",
        "Step 4: No longer omitted, for want of one matching case in the new data: “Site 2”.",
    ]
    assert (steps[3].note, steps[3].starred) == ("With the new data: my own words", True)
    assert change_texts(store, done, steps)[3] == "Flag Site 8"
    assert whole_specs_of(store, old) == before

    again = steps_of(store, replaced(done, SITES.drop(index=1)))
    assert not latest_lapses(again)
    assert remarks_on(again[0]).startswith("With earlier data: The term “z”")


@pytest.mark.parametrize(
    ("frame", "doubt", "words"),
    [
        (SITES.assign(y=SITES.y.replace(25, 15)), "", "8 cases, as before. n is still 8 at step 2"),
        (SITES.assign(y=SITES.y.replace(25, None)), "not the same", "At step 2, n went from 8 to 7."),
        (pd.concat([SITES, SITES[:1].assign(name="All", x=36)]), "not the same", "9 cases, where they had 8"),
        (SITES.assign(z=None), "Not everything", "n is still 8"),
    ],
    ids=["corrected", "blanked", "a total row", "no longer fits"],
)
def test_the_account_says_how_n_changed(store, replaced, frame, doubt, words):
    old = edited(store, started(store, SITES, "y ~ z"), 1, SetFormula("y ~ x"))
    verdict, sentences = account_of(store, replaced(old, frame))
    assert doubt in verdict and bool(doubt) == bool(verdict) and words in sentences


@pytest.mark.parametrize("columns", [CRIME.columns, CRIME.columns[1:]], ids=["labelled", "unlabelled"])
@pytest.mark.parametrize("seed", range(4))
def test_held_out_cases_stay_held_out_wherever_they_move(store, replaced, columns, seed):
    old = set_holdout(store, started(store, CRIME[columns], "murder ~ poverty"), Holdout(0.2, seed))
    held = held_values(store, old, "violent")
    new = CRIME[columns][1:].sample(frac=1, random_state=seed) if seed % 2 else CRIME[columns][1:]
    done = replaced(old, new)
    assert held_values(store, done, "violent") == held - {str(CRIME.violent[0])}
    assert not (done.holdout.spent or done.holdout.fitted_before)
    assert held_values(store, replaced(done, new[::-1]), "violent") == held - {str(CRIME.violent[0])}
    assert (
        f"Still held out, wherever they now stand: {len(held - {str(CRIME.violent[0])})} of 10"
        in account_of(store, done)[1]
    )


def test_a_new_case_is_held_out_only_if_it_may_be_a_held_out_one(store, replaced):
    holdout, stranger = (
        Holdout(0.25, cases=CaseList([2, 9])),
        CRIME[:1].assign(state="Guam", violent=7.5, white=9.5),
    )
    named = set_holdout(store, started(store, CRIME, "murder ~ poverty"), holdout)
    done = replaced(named, pd.concat([stranger, CRIME.drop(index=1)]))
    assert held_values(store, done, "state") == {"District of Columbia"}
    assert "1 of 2. Not held out: 1 new case" in account_of(store, done)[1]

    unnamed = set_holdout(store, started(store, CRIME.iloc[:, 1:], "murder ~ poverty"), holdout)
    moved = pd.concat([CRIME.drop(index=1), CRIME[1:2].assign(murder=99)]).iloc[:, 1:]
    done = replaced(unnamed, moved)
    assert (held_values(store, done, "murder"), done.holdout.fitted_before) == ({"24.2", "99"}, False)
    assert "may be among them: 1 case" in account_of(store, done)[1]
    assert replaced(unnamed, moved.drop(index=20)).holdout.fitted_before  # It may as well be that open one.
    with pytest.raises(Problem, match="cannot be told from the others"):
        replaced(unnamed, CRIME.iloc[:, 1:] * 2)


def test_a_flag_on_a_held_out_case_is_carried_but_never_named(store, replaced):
    old = edited(store, started(store, SITES, "y ~ x"), 1, FlagCases((2, 3)))
    done = replaced(set_holdout(store, old, Holdout(0.4, cases=CaseList([2, 3, 4]))), SITES.drop(index=1))
    assert (latest_lapses(steps_of(store, done)), list(spec_of(store, done, 2).flagged)) == ([], [])
    assert list(spec_of(store, set_holdout(store, done, None), 2).flagged) == [2]


@pytest.mark.parametrize("store", ["sqlite", "postgresql"], indirect=True)
def test_a_document_lasts_as_long_as_what_it_rests_on(store, replaced):
    documents = [Document(basis, Recount, basis) for basis in ("cases", "data", "steps")]
    workspace = started(store, SITES, "y ~ x")
    for document in documents:
        document.put(store, workspace, Recount(0, 0, 0))
        document.put(store, workspace, Recount(1, 2, 3))

    def kept(own):
        return [document.name for document in documents if document.of(store, own) == Recount(1, 2, 3)]

    assert kept(fork_workspace(store, workspace)) == ["cases", "data", "steps"]
    assert kept(replaced(workspace, SITES)) == ["steps"]
    change_holdout(store, workspace, Holdout(0.25))
    assert kept(workspace) == ["data", "steps"]


def carried(spec, frame):
    old, new = builders.dataset_of(SITES, "name"), builders.dataset_of(frame, "name")
    replayer = Replayer(match_cases(old, new), old, new)
    spec, lost = replayer.model(spec)
    return spec, " ".join(map(lapse_text, replayer.lapses(lost, Losses())))


def model(formula, **fields):
    return builders.spec_of(builders.dataset_of(SITES, "name"), formula, **fields)


def test_listed_cases_follow_their_rows_in_every_part_of_a_model():
    parts = {"filter": "x > 0 and not cases(3)", "weights": "1 + cases(4)"}
    spec, lapsed = carried(model("I(y - cases(1)) ~ x * cases(1, 2)", **parts), SITES[::-1])
    assert spec.formula == "I(y - cases(8)) ~ x + cases(7, 8) + x:cases(7, 8)"
    assert (str(spec.filter), str(spec.weights), lapsed) == ("x > 0 and not cases(6)", "1 + cases(5)", "")


def test_a_case_that_is_gone_leaves_its_group_and_an_empty_group_lapses():
    spec, lapsed = carried(
        model("y ~ x + cases(1, 2) + cases(2, 8)", filter="x < 9 and not cases(1)"), SITES[2:]
    )
    assert (spec.formula, str(spec.filter)) == ("y ~ x + cases(6)", "x < 9 and not cases(0)")
    assert "“Site 1” and “Site 2”" in lapsed and "None of its cases is left." in lapsed


def test_a_baseline_lapses_with_its_level():
    spec, lapsed = carried(
        model("y ~ g + k", baselines=[(Name("g"), "b"), (Name("k"), "r")]), SITES[SITES.k < "r"]
    )
    assert spec.baseline_levels == {Name("g"): "b"}
    assert lapsed == "The baseline “k: r” no longer applies. k is never “r”."


PREPARING = [
    NameColumn("y", "Yield"),
    NameColumn("name", "Site"),
    *(CorrectCell(case, "Yield", "9") for case in (1, 2, 8)),
    CorrectCell(3, "x", "30"),
    SetLevels("g", ("b",), ("B",)),
    *(DefineVariable(f"{name}2", f"{name}^2") for name in "xz"),
    SetOrder("x"),
    SetLabel("Site"),
    SetFormula("Yield ~ x2 + z2 + g"),
]


def test_a_preparation_carries_over_but_for_cells_that_the_new_file_has_changed():
    spec = builders.edited(builders.dataset_of(SITES, text=["name"]), *PREPARING)
    assert carried(spec, SITES) == (spec, "")
    # The file has lost its first case and z, and has mended case 2.
    new = SITES.assign(y=SITES.y.mask(SITES.x == 2, 4.0))[:0:-1].drop(columns="z")
    moved, lapsed = carried(spec, new)
    assert (moved.formula, moved.order, moved.label) == ("Yield ~ x2 + g", spec.order, spec.label)
    assert [(*own.case, str(own)) for own in moved.corrections] == [(1, "Yield: 25 → 9"), (6, "x: 3 → 30")]
    assert "The correction “Yield: 3.9 → 9” no longer applies. The file now has 4 there." in lapsed
    assert "No longer corrected" in lapsed and "The variable “z2 = z^2” no longer applies" in lapsed


def test_a_new_level_of_a_scored_column_is_named():
    spec = builders.edited(
        builders.dataset_of(SITES, "name"),
        SetLevels("g", ("a", "b"), scores=("1", "2")),
        SetFormula("y ~ fill(g)"),
    )
    assert carried(spec, SITES) == (spec, "")
    new = SITES.assign(g=SITES.g.mask(SITES.x > 6, "c"))
    said = "There is no score for “c”, so g is missing in 2 cases more."
    assert carried(spec, new) == (spec, said)
    assert ("g", said) in preparation_list(spec, builders.dataset_of(new, "name"))
    model = fit_model(builders.dataset_of(SITES, "name"), spec)
    with pytest.raises(Problem, match="“c”, with no score"):
        conformed(model, builders.dataset_of(new, "name"))


def test_a_family_is_replayed_and_its_offset_lapses_with_its_column(store, replaced):
    workspace = edited(store, started(store, counts(), "y ~ x"), 1, SetFamily("poisson"))
    workspace = edited(store, workspace, 2, SetExposure("t"))
    same = replaced(workspace, counts())
    assert steps_of(store, same)[2].figures == steps_of(store, workspace)[2].figures
    without = replaced(workspace, counts().drop(columns="t"))
    assert spec_of(store, without, 3) == spec_of(store, workspace, 2)
    assert "The offset “log(t)” no longer applies" in remarks_on(steps_of(store, without)[2])
