"""Replacing the data. Oracle: the cases that each test moved, and NumPy's least squares."""

import io
from dataclasses import replace

import numpy as np
import pytest

from analysis.model.edits import FlagCases, OmitCases, SetFilter
from tests.workspace.stores import make_workspace
from workspace.history.replay import LAPSE, lapses_in, replay_history
from workspace.history.seal import Seal
from workspace.history.steps import add_step, annotate, spec_of, specs_of, steps_of
from workspace.storage.datasets import dataset_of, store_dataset, store_upload
from workspace.workspaces import set_seal, update_workspace

ROWS = [
    "Ash,1,2,3.1",
    "Box,2,1,3.9",
    "Elm,3,5,6.2",
    "Fir,4,3,7.8",
    "Oak,5,8,10.1",
    "Yew,6,4,11.7",
    "Bay,7,9,20",
]


def csv(rows, columns=(0, 1, 2, 3)):
    return "".join(",".join(row.split(",")[at] for at in columns) + "\n" for row in ["tree,x,z,y", *rows])


@pytest.mark.parametrize(("rows", "seen"), [(ROWS, False), (ROWS[::-1], True)])
def test_a_seal_is_kept_and_says_if_its_cases_were_seen(rows, seen, open_store, read):
    store = open_store()
    old = set_seal(store, make_workspace(store, csv=csv(ROWS).encode()), Seal(0.3))
    add_step(store, old, 1, "Again", spec_of(store, old, 1))
    old = update_workspace(store, old, step=2)
    done = replay_history(store, old, store_dataset(store, old.person, read(csv(rows))), "Corrected")
    assert done.seal == replace(old.seal, fitted_before=seen)
    assert steps_of(store, done)[1].n == 5


def test_history_is_replayed_and_what_lapsed_is_listed(open_store, read):
    store = open_store()
    old = make_workspace(store, formula="y ~ x + z", csv=csv(ROWS).encode())
    dataset, spec = dataset_of(store, old), spec_of(store, old, 1)
    flagged = FlagCases((7,), "A misprint").apply(spec, dataset)
    add_step(store, old, 1, "Flag Bay", flagged)
    add_step(store, old, 2, "Omit Box", OmitCases((2,)).apply(flagged, dataset))
    add_step(store, old, 1, "Filter", SetFilter("z < 9").apply(spec, dataset))
    annotate(store, old, 3, "Best so far", starred=True)
    old, before = update_workspace(store, old, step=3), specs_of(store, old)

    corrected = csv([ROWS[6], ROWS[0], *ROWS[2:6]], (0, 1, 3))
    upload = store_upload(store, old.person, io.BytesIO(corrected.encode()), "corrected.csv")
    done = replay_history(store, old, store_dataset(store, old.person, read(corrected), upload), upload.name)

    steps, specs = steps_of(store, done), specs_of(store, done)
    assert [step.parent for step in steps] == [None, 1, 2, 1]
    lapsed = [lapse for _, lapse in lapses_in(steps)]
    assert done.step == 3
    assert specs[2] == FlagCases((1,), "A misprint").apply(replace(spec, terms=spec.terms[:1]), dataset)
    assert specs[3].filter is None
    residual_ss = np.polyfit([1, 3, 4, 5, 6], [3.1, 6.2, 7.8, 10.1, 11.7], 1, full=True)[1][0]
    assert (steps[2].n, steps[2].sigma) == (6, pytest.approx(np.sqrt(residual_ss / 3)))
    assert [word in line for word, line in zip(["“z”", "“Box”", "z < 9"], lapsed, strict=True)] == [True] * 3
    assert (steps[2].note, steps[2].starred) == (f"Best so far\n{LAPSE}{lapsed[1]}", True)
    assert specs_of(store, old) == before
