"""Home folders as releases stored them, which every later release must open. Never remake one; add another.

Each holds statsmodels' statecrime set (Statistical Abstract of the United States, data for 2009).
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
import statsmodels.formula.api as smf
from statsmodels.datasets import statecrime

from analysis.pipeline.fitting import fit_model
from data.read import read_dataset
from workspace.access import open_workspace
from workspace.classroom.classes import taught_by
from workspace.classroom.people import host_person
from workspace.classroom.students import students_of
from workspace.history.steps import steps_of, whole_specs_of
from workspace.storage.datasets import dataset_of, source_of
from workspace.workspaces import recent_workspaces

HOMES = sorted(Path(__file__).with_name("homes").iterdir())
CRIME = statecrime.load_pandas().data


@pytest.fixture(params=HOMES, ids=lambda home: home.name)
def stored(request, tmp_path, open_store):
    shutil.copytree(request.param, tmp_path / "home")
    return open_store()


def test_the_host_s_workspace_opens_whole(stored):
    (workspace,) = recent_workspaces(stored, host_person(stored))
    steps, (_, busy, _) = steps_of(stored, workspace), whole_specs_of(stored, workspace)
    assert (workspace.name, workspace.step, workspace.label, workspace.shared) == ("Crime", 3, "state", True)
    assert [(step.parent, step.starred) for step in steps] == [(None, False), (1, False), (1, True)]
    assert (steps[2].note, busy.reasons_for(np.arange(52)), busy.covariance.key) == (
        "Simplest that works",
        {9: "A city"},
        "hc3",
    )
    # Oracle: statsmodels. Case 2 is Alaska, omitted, and case 9 the District of Columbia, flagged.
    used = CRIME.assign(flag=np.arange(51) == 8).drop("Alaska").query("white > 30")
    twin = smf.wls("np.log(murder) ~ poverty * hs_grad + I(urban**2) + flag", used, weights=used.single).fit()
    model = fit_model(dataset_of(stored, workspace), busy).model
    assert (model.n, model.rss) == (twin.nobs, pytest.approx(twin.ssr))
    upload, options = source_of(stored, workspace)
    assert len(read_dataset(upload.path, upload.name, options, stored.settings)) == 51


def test_the_class_opens_with_the_same_cases_held_out(stored):
    (taught,) = taught_by(stored, host_person(stored))
    (student,) = students_of(stored, taught, handed_in=True)
    assert (taught.task, student.name, student.hand_in.note) == (
        "Explain the murder rate.",
        "Student 1",
        "One is enough.",
    )
    seen = dataset_of(stored, open_workspace(stored, taught.instructor, student.workspace_id))
    # The stored figure came from the cases that were in view then.
    twin = smf.ols(student.spec.formula, CRIME.iloc[seen.cases - 1]).fit()
    assert (student.figures.n, student.figures.adj_r_squared) == (41, pytest.approx(twin.rsquared_adj))
