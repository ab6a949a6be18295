"""What an instructor gets back from a class: comparisons, scores, the table and the reports."""

import csv
import io
from types import SimpleNamespace
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis.wording.formats import fixed, number
from reports.class_tables import compared_tables, scored_tables
from tests.builders import spec_of
from tests.server.site import downloaded
from tests.workspace.stores import make_workspace
from workspace.access import open_workspace
from workspace.classroom.classes import create_class
from workspace.classroom.joining import join_class
from workspace.classroom.people import host_person, new_person
from workspace.classroom.students import hand_in, students_of
from workspace.history.seal import sealed_rows
from workspace.history.steps import add_step
from workspace.storage.datasets import dataset_of
from workspace.workspaces import figures_of

MODELS = {"=1+1": ("y ~ x + z", None), "../Student 2": ("log(y) ~ x", None), "Student 3": ("y ~ x", "x < 8")}


@pytest.fixture
def lesson(site):
    random, store = np.random.default_rng(1), site.store
    frame = pd.DataFrame({"x": random.uniform(1, 10, 60), "z": random.normal(size=60)})
    frame["y"] = 20 + 2 * frame.x + 3 * frame.z + random.normal(size=60)
    prepared = make_workspace(store, host_person(store), csv=frame.to_csv(index=False).encode())
    taught = create_class(store, prepared, "Regression 1", "", 0.25)
    for name, (formula, condition) in MODELS.items():
        person = new_person(store)
        workspace = open_workspace(store, person, join_class(store, person, taught.key, name))
        dataset = dataset_of(store, workspace)
        spec = spec_of(dataset, formula, filter=condition)
        hand_in(
            store,
            workspace,
            add_step(store, workspace, 1, "Mine", spec, *figures_of(dataset, spec)),
            "@<b>Why",
        )
    join_class(store, new_person(store), taught.key, "Student 4")
    models = [(student.name, student.spec) for student in students_of(store, taught, handed_in=True)]
    sealed = frame.iloc[sealed_rows(taught.seal, 60)]
    facts = {"path": store.folder / workspace.dataset_id, "seen": frame.drop(sealed.index), "sealed": sealed}
    return SimpleNamespace(taught=taught, dataset=dataset, models=models, **facts)


def column(table, heading):
    place = [each.text for each in table.headings].index(heading)
    return {row[0].text: row[place].text for row in table.cells}


def test_models_are_compared_on_the_cases_that_all_share(lesson):
    # Oracle: statsmodels, whose AIC is R's less 2; the logarithm's Jacobian adds 2 Σ log y.
    shared = lesson.seen[lesson.seen.x < 8]
    aics = {
        name: smf.ols(formula.replace("log", "np.log"), shared).fit().aic + 2
        for name, (formula, _) in MODELS.items()
    }
    aics["../Student 2"] += 2 * np.log(shared.y).sum()
    table, _ = compared_tables(lesson.dataset, None, lesson.models)
    assert list(column(table, "AIC").items()) == [
        (name, fixed(aics[name])) for name in sorted(aics, key=aics.get)
    ]


def test_every_model_is_scored_on_every_sealed_case(lesson):
    # Oracle: statsmodels' predictions, with the mean of the seen cases outside a model's filter.
    seen, sealed = lesson.seen, lesson.sealed
    predicted = {
        "=1+1": smf.ols("y ~ x + z", seen).fit().predict(sealed),
        "../Student 2": np.exp(smf.ols("np.log(y) ~ x", seen).fit().predict(sealed)),
        "Student 3": smf.ols("y ~ x", seen[seen.x < 8])
        .fit()
        .predict(sealed)
        .where(sealed.x < 8, seen.y.mean()),
    }
    errors = {name: np.sqrt(((sealed.y - values) ** 2).mean()) for name, values in predicted.items()}
    (table,) = scored_tables(lesson.dataset, None, lesson.models, lesson.path, lesson.taught.seal)
    ranked = [(name, number(errors[name])) for name in sorted(errors, key=errors.get)]
    assert list(column(table, "RMS error, all cases").items()) == ranked


def test_the_downloads_list_everyone_and_keep_text_as_text(site, lesson):
    host, address = site.host(), f"/c/{lesson.taught.id}/hand-ins"
    rows = {
        row["Student"]: row
        for row in csv.DictReader(io.StringIO(downloaded(host, f"{address}.csv").data.decode("utf-8-sig")))
    }
    assert (rows["'=1+1"]["Note"], rows["Student 3"]["Filter"], rows["Student 4"]["Step"]) == (
        "'@<b>Why",
        "x < 8",
        "",
    )
    assert float(rows["'=1+1"]["Adjusted R²"]) == pytest.approx(
        smf.ols("y ~ x + z", lesson.seen).fit().rsquared_adj
    )
    sheet = openpyxl.load_workbook(io.BytesIO(downloaded(host, f"{address}.xlsx").data)).active
    assert (sheet["A3"].value, sheet["A3"].data_type) == ("=1+1", "s")
    reports = ZipFile(io.BytesIO(downloaded(host, f"{address}.zip").data))
    assert reports.namelist() == ["001 Student 2.html", "002 1 1.html", "003 Student 3.html"]
    assert "@&lt;b&gt;Why" in reports.read("002 1 1.html").decode()
