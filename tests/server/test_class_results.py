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

from analysis.wording.formats import DASH, fixed, number
from reports.class_tables import compared_tables, scored_tables
from tests.builders import spec_of
from tests.server.site import downloaded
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

MODELS = {"=1+1": ("y ~ x + z", None), "../Student 2": ("log(y) ~ x", None), "Student 3": ("y ~ x", "x < 8")}


def handing_in(store, taught, name, formula, condition=None):
    person = new_person(store)
    workspace = open_workspace(store, person, join_class(store, person, taught.key, name))
    dataset = dataset_of(store, workspace)
    spec = spec_of(dataset, formula, filter=condition)
    hand_in(store, workspace, add_step(store, workspace, 1, spec, figures_of(dataset, spec)), "@<b>Why")
    return workspace


@pytest.fixture
def lesson(site):
    random, store = np.random.default_rng(1), site.store
    frame = pd.DataFrame({"x": random.uniform(1, 10, 60), "z": random.normal(size=60)})
    frame["y"] = 20 + 2 * frame.x + 3 * frame.z + random.normal(size=60)
    prepared = make_workspace(store, host_person(store), csv=frame.to_csv(index=False).encode())
    taught = create_class(store, prepared, "Regression 1", "", 0.25)
    for name, (formula, condition) in MODELS.items():
        workspace = handing_in(store, taught, name, formula, condition)
    join_class(store, new_person(store), taught.key, "Student 4")
    models = students_of(store, taught, handed_in=True)
    held = frame.iloc[drawn_rows(taught.holdout, 60)]
    facts = {"path": store.folder / workspace.dataset_id, "seen": frame.drop(held.index), "held": held}
    return SimpleNamespace(taught=taught, dataset=dataset_of(store, workspace), models=models, **facts)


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


def test_disjoint_filters_leave_the_rest_of_the_class_compared(site, lesson):
    for name, condition in {"Low": "x < 3", "High": "x > 8"}.items():
        handing_in(site.store, lesson.taught, name, "y ~ z", condition)
    models = students_of(site.store, lesson.taught, handed_in=True)
    apart, table, _ = compared_tables(lesson.dataset, None, models)
    seen = lesson.seen
    assert column(apart, "Own n") == {"High": str((seen.x > 8).sum()), "Low": str((seen.x < 3).sum())}
    assert set(column(table, "AIC")) == set(MODELS) and f"the {(seen.x < 8).sum()} cases" in table.notes[0]
    (scores,) = scored_tables(lesson.dataset, None, models, lesson.path, lesson.taught.holdout)
    within = lesson.held[lesson.held.x < 8]
    missed = within.y - smf.ols("y ~ x + z", seen).fit().predict(within)
    misses = column(scores, "MAE")
    assert (misses["=1+1"], misses["Low"], len(misses)) == (number(missed.abs().mean()), DASH, 5)
    # Ticked, a narrow model is compared with a wide one on what they share.
    table, _ = compared_tables(
        lesson.dataset, None, [one for one in models if one.name in ("Low", "=1+1")], True
    )
    assert column(table, "AIC")["Low"] == fixed(smf.ols("y ~ z", seen[seen.x < 3]).fit().aic + 2)


def held_errors(lesson):
    # Oracle: statsmodels' predictions, with the mean of the seen cases outside a model's filter.
    seen, held = lesson.seen, lesson.held
    predicted = {
        "=1+1": smf.ols("y ~ x + z", seen).fit().predict(held),
        "../Student 2": np.exp(smf.ols("np.log(y) ~ x", seen).fit().predict(held)),
        "Student 3": smf.ols("y ~ x", seen[seen.x < 8]).fit().predict(held).where(held.x < 8, seen.y.mean()),
    }
    return {name: np.sqrt(((held.y - values) ** 2).mean()) for name, values in predicted.items()}


def test_every_model_is_scored_on_every_held_out_case(lesson):
    errors = held_errors(lesson)
    (table,) = scored_tables(lesson.dataset, None, lesson.models, lesson.path, lesson.taught.holdout)
    ranked = [(name, number(errors[name])) for name in sorted(errors, key=errors.get)]
    assert list(column(table, "RMSE, all cases").items()) == ranked


def rows_of(browser, address):
    return list(csv.DictReader(io.StringIO(downloaded(browser, address).data.decode("utf-8-sig"))))


def test_scores_are_in_the_downloads_once_the_class_is_scored_and_not_before(site, lesson):
    host, address = site.host(), f"/c/{lesson.taught.id}"
    assert "Held-out RMS error" not in rows_of(host, f"{address}/hand-ins.csv")[0]
    host.post(f"{address}/score")
    handing_in(site.store, lesson.taught, "Student 5", "y ~ x")
    *rows, absent, late = rows_of(host, f"{address}/hand-ins.csv")
    scores = {row["Student"].lstrip("'"): float(row["Held-out RMS error"]) for row in rows}
    assert scores == pytest.approx(held_errors(lesson))
    assert {(row["Error in units of"], row["Handed in after scoring"]) for row in rows} == {("y", "no")}
    assert (absent["Held-out RMS error"], late["Handed in after scoring"]) == ("", "yes")
    # Student 4 has handed in nothing, and is still at the starting model, which is Student 5's too.
    assert rows_of(host, f"{address}/models.csv")[3]["Held-out RMS error"] == late["Held-out RMS error"]


def test_every_version_is_downloaded_under_the_student_s_own_name(site):
    taught = create_class(site.store, make_workspace(site.store, host_person(site.store)), "Regression 1", "")
    name = "विद्यार्थी क्\u200dष"
    hand_in(site.store, handing_in(site.store, taught, name, "y ~ z"), 1, "Second thoughts")
    host, address = site.host(), f"/c/{taught.id}/versions"
    rows = [(row["Version"], row["Formula"], row["Note"]) for row in rows_of(host, f"{address}.csv")]
    assert rows == [("1", "y ~ z", "'@<b>Why"), ("2", "y ~ x", "Second thoughts")]
    reports = ZipFile(io.BytesIO(downloaded(host, f"{address}.zip").data))
    assert reports.namelist() == [f"001 {name} v1.html", f"001 {name} v2.html"]
    assert [b"Second thoughts" in reports.read(one) for one in reports.namelist()] == [False, True]


def test_the_downloads_list_everyone_and_keep_text_as_text(site, lesson):
    host, address = site.host(), f"/c/{lesson.taught.id}/hand-ins"
    rows = {row["Student"]: row for row in rows_of(host, f"{address}.csv")}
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
    assert reports.namelist() == ["001 .. Student 2 v1.html", "002 =1+1 v1.html", "003 Student 3 v1.html"]
    assert "@&lt;b&gt;Why" in reports.read("002 =1+1 v1.html").decode()


def test_lost_data_are_read_again_for_the_table(site, lesson):
    lesson.path.unlink()
    assert b"y ~ x + z" in downloaded(site.host(), f"/c/{lesson.taught.id}/hand-ins.csv").data
