"""Writes what test_releases.py opens. Run it once for each release, as its last step:

    python -m tests.workspace.history.make_release 0.2

First give one of the workspaces each kind of part and document that the release has added.
"""

import io
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.datasets import statecrime

from components.tabs.compare.jobs import LAST_SEARCH
from reports.history import change_texts, remarks_on
from settings import Settings
from tests.components.conftest import Page
from tests.workspace.stores import CSV
from workspace.access import open_workspace
from workspace.classroom.classes import create_class
from workspace.classroom.joining import join_class
from workspace.classroom.people import host_person, new_person
from workspace.classroom.students import hand_in
from workspace.history.archive import VERSION, packing_of, write_archive
from workspace.history.holdout import Holdout
from workspace.history.models_tried import change_holdout, models_tried
from workspace.history.replay import replay_history
from workspace.history.steps import spec_of, steps_of
from workspace.storage.datasets import dataset_of, read_upload, store_upload
from workspace.storage.store import DATABASE_FILE, Store
from workspace.workspaces import create_workspace

SAVED = ("Replayed twice", "Sealed", "Many omitted", "Prepared")


def busy_workspaces(store):
    host, page = host_person(store), Page(store, CSV, None)

    def stored(frame):
        upload = store_upload(store, host, io.BytesIO(frame.to_csv(index=False).encode()), "table.csv")
        return read_upload(store, host, upload)

    def work_in(workspace):
        page.first, page.browser = workspace, page.site.browser(workspace.person)
        page.reload()

    def send(name, /, **arguments):
        problem = page.send(name, **arguments)
        assert problem is None, (name, problem)

    crime = statecrime.load_pandas().data.reset_index().rename(columns={"violent": "Search: flu"})
    crime["size"] = np.select([crime.urban > 60, crime.urban > 40], ["urban", "mixed"], "rural")
    work_in(create_workspace(store, host, "Searched", stored(crime)))
    send("SetResponse", variable="`Search: flu`")
    send("SetFormula", formula="murder ~ poverty + size")
    send("FlagCases", cases=[9, 2], reason="Unlike the rest")
    send("OmitCases", cases=[19, 25, 12, 30], reason="Checked; not sure")
    send("RestoreCases", cases=[30])
    send("Annotate", step=6, note="Two lines,\nboth mine.", starred=True)
    send("SetBaseline", variable="size", level="urban")
    send("SetErrors", kind="hc3")
    send("SetFilter", condition="white > 30")
    offered = ["poverty", "size", "single", "white", "hs_grad"]
    send("StartSearch", method="backward", criterion="p", alpha="0.1", offered=offered)
    page.finished("search")
    search = LAST_SEARCH.of(store, page.workspace).made
    send("OmitCases", cases=[5])
    send("UseFound", search=search, index=2)
    send("SelectCases", cases=[3, 4, 6])
    send("IndicateSelection")
    send("CheckNoise", search=search)
    page.finished("noise")
    send("GoToStep", step=10)
    send("AddTerms", terms="urban")
    send("GoToStep", step=12)
    send("GoToStep", step=10)
    yield (searched := page.workspace)
    second = crime.drop(index=1, columns="single")
    yield (replayed := replay_history(store, searched, stored(second), "Replayed"))
    yield replay_history(store, replayed, stored(second.drop(index=18)), "Replayed twice")

    work_in(create_workspace(store, host, "Sealed", searched.dataset_id))
    send("SetFormula", formula="murder ~ poverty")
    send("FlagCases", cases=[2, 1], reason="Looked odd")
    send("OmitCases", cases=[9], reason="A misprint")
    change_holdout(store, page.workspace, Holdout(0.2, 7, fitted_before=True))  # Cases 2 and 9 among others.
    send("AddTerms", terms="single")
    taught = create_class(store, page.workspace, "Regression", "Explain the murder rate.")
    send("ScoreSteps", steps=[5])
    yield (held := page.workspace)
    yield replay_history(store, held, stored(crime[::-1]), "Sealed by identity")
    student = new_person(store)
    work_in(open_workspace(store, student, join_class(store, student, taught.key, "Student 1")))
    send("AddTerms", terms="urban")
    hand_in(store, page.workspace, 2, "Three are enough.")
    yield page.workspace

    cases = np.arange(1, 401)
    table = stored(pd.DataFrame({"x": cases % 37, "y": cases**2 % 101}))
    work_in(create_workspace(store, host, "Many omitted", table))
    send("SetFormula", formula="y ~ x")
    send("OmitCases", cases=cases[cases % 4 > 0].tolist(), reason="A pilot")
    send("FlagCases", cases=[1], reason="Odd")
    yield page.workspace

    months = pd.period_range("2019-01", periods=30, freq="M").astype(str)
    shops = pd.DataFrame({"month": [*months] * 4, "shop": np.repeat([*"abcd"], 30), "area": cases[:120] % 17})
    shops = shops.assign(sales=cases[:120] ** 2 % 23 + 1, rating=cases[:120] % 3 + 1, staff=cases[:120] % 7)
    work_in(create_workspace(store, host, "Prepared", stored(shops.assign(won=shops.sales % 2))))
    send("SetFormula", formula="sales ~ area + shop")
    send("CorrectCell", case=5, column="area", value="6", reason="A slip")
    send("SetMissingCodes", column="staff", codes=["0"])
    send("NameColumn", column="area", name="Floor space", unit="m²")
    send("SetKind", column="rating", kind="category")
    send("SetLevels", column="rating", levels=["3", "1", "2"], names=["good", "poor", "poor"])
    send("DefineVariable", name="half", expression="`Floor space` / 2", unit="m²")
    send("SetOrder", time="month", panel="shop")
    send("SetLabel", column="shop")
    send("SetFormula", formula="sales ~ ns(half, 3) + fill(staff) + rating + lag(sales) + quarter(month)")
    send("SetErrors", lags="2")
    send("SetErrors", cluster="shop")
    send("SetFormula", formula="sales ~ half + rating + offset(log(half + 1))")
    send("SetFamily", family="quasipoisson")
    send("SetOptions", confidence=0.9)
    send("SetFormula", formula="won ~ half + rating")
    send("SetFamily", family="binomial")
    send("HoldOutCases", percent=20, kind="last", by="month")
    send("ScoreSteps", steps=[2, 3])
    send("AddTableColumn", step=2)
    send("AddTableColumn", step=3)
    send("ChangeTableColumn", place=2, step=3, name="By rating", by="rating")
    send("SetTableOption", title="Sales", stars=True)
    send("BeginReport", point="homework")
    send("ChangeSection", number=1, text="In my own words.")
    send("AddTableToReport", kind="table")
    yield page.workspace


def shown(store, workspace):
    steps, tried = steps_of(store, workspace), models_tried(store, workspace)
    changes, specs = (
        change_texts(store, workspace, steps),
        [spec_of(store, workspace, s.number) for s in steps],
    )
    return {
        "step": workspace.step,
        "by_hand": tried.by_hand,
        "by_search": tried.by_search,
        "visible": len(dataset_of(store, workspace)),
        "steps": [
            [changes[step.number], remarks_on(step), spec.formula, step.n, step.figures.sigma]
            for step, spec in zip(steps, specs, strict=True)
        ],
    }


def write_release(folder):
    folder.mkdir()
    with closing(Store(Settings(home=str(folder / "home")))) as store:
        workspaces = {workspace.name: workspace for workspace in busy_workspaces(store)}
        everything = {name: shown(store, workspace) for name, workspace in workspaces.items()}
        (folder / "shown.json").write_text(json.dumps(everything, ensure_ascii=False, indent=1), "utf-8")
        for name in SAVED:
            target = folder / f"{name.lower().replace(' ', '-')}-version-{VERSION}.fittingroom"
            write_archive(lambda *_: None, packing_of(store, workspaces[name], with_original=True), target)
    shutil.rmtree(store.spool)
    with closing(sqlite3.connect(store.home / DATABASE_FILE)) as database:
        database.execute("VACUUM")


if __name__ == "__main__":
    write_release(Path(__file__).with_name(f"release-{sys.argv[1]}"))
