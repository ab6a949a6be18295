"""A class that models a yes or no, each student in their own way. Oracle: statsmodels."""

import csv

import numpy as np
import pytest
import statsmodels.formula.api as smf

from analysis.wording.formats import DASH, fixed, number
from reports.class_tables import by_response, compared_tables, scored_tables
from reports.hand_ins import Register, write_table
from tests.builders import spec_of
from tests.components.window import Window
from tests.random_glms import counts
from tests.server.test_class_results import column
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.classes import create_class
from workspace.classroom.joining import join_class
from workspace.classroom.people import host_person, new_person
from workspace.classroom.students import hand_in, students_of
from workspace.history.holdout import drawn_rows
from workspace.history.steps import add_step
from workspace.storage.datasets import dataset_of
from workspace.workspaces import figures_of

MODELS = {
    "Plain": ("answer ~ x", "binomial"),
    "Other event": ('I(answer == "no") ~ x + z', "binomial"),
    "Linear": ("answer ~ x", "gaussian"),
}


def test_every_way_is_shown_compared_and_scored(site, tmp_path):
    store, frame = site.store, counts()
    prepared = make_workspace(store, host_person(store), "answer ~ 1", frame.to_csv(index=False).encode())
    taught = create_class(store, prepared, "Regression 1", "", 0.25)
    for name, (formula, family) in MODELS.items():
        person = new_person(store)
        workspace = open_workspace(store, person, join_class(store, person, taught.key, name))
        spec = spec_of(dataset := dataset_of(store, workspace), formula, family=family)
        hand_in(store, workspace, add_step(store, workspace, 1, spec, figures_of(dataset, spec)), "")
    students = students_of(store, taught, handed_in=True)
    group = next(iter(by_response(students).values()))

    frame["y"] = 1 * (frame.answer == "yes")
    held = frame.iloc[drawn_rows(taught.holdout, 90)]
    seen = frame.drop(held.index)
    twins = {
        "Plain": smf.logit("y ~ x", seen).fit(disp=0),
        "Other event": smf.logit("y ~ x + z", seen).fit(disp=0),
        "Linear": smf.ols("y ~ x", seen).fit(),
    }
    aics = {name: fixed(twin.aic) for name, twin in twins.items()} | {"Linear": DASH}
    assert column(compared_tables(dataset, None, group)[0], "AIC") == aics
    (scores,) = scored_tables(dataset, None, group, store.folder / workspace.dataset_id, taught.holdout)
    errors = {name: np.sqrt(np.mean((held.y - twin.predict(held)) ** 2)) for name, twin in twins.items()}
    assert list(column(scores, "RMSE, all cases").items()) == [
        (name, number(errors[name])) for name in sorted(errors, key=errors.get)
    ]
    assert DASH not in column(scores, "AUC").values()

    page = Window(site.host(), f"/c/{taught.id}", options={"tab": "Hand-ins"}).open().text
    assert all(text in page for text in ("adj. D²", "adj. R²", fixed(twins["Plain"].aic, 1)))
    write_table(dataset, None, "csv", Register(students, students, True, None), tmp_path / "class.csv")
    rows = {
        row["Student"]: row for row in csv.DictReader((tmp_path / "class.csv").open(encoding="utf-8-sig"))
    }
    assert float(rows["Plain"]["AIC"]) == pytest.approx(twins["Plain"].aic)
