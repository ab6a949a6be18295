"""Saved workspaces: what goes out comes back equal, and a bad file gets a message and stores nothing."""

import io
import json
import random
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from analysis.case_list import CaseList
from analysis.grammar.expression import Name
from analysis.model.edits import AddTerms, FlagCases, OmitCases, SetFilter
from analysis.search.run import Rule
from data.options import ReadOptions
from problems import Problem
from reports.history import change_texts
from server.opening import open_file
from tests.builders import random_model, spec_of
from tests.workspace.stores import make_workspace
from workspace.classroom.people import new_person
from workspace.history.archive import DATA, MANIFEST, open_archive, packing_of, write_archive
from workspace.history.fits import fit_of
from workspace.history.holdout import Holdout
from workspace.history.models_tried import models_tried
from workspace.history.step import Origin
from workspace.history.steps import add_step, annotate, steps_of, whole_specs_of
from workspace.storage.datasets import dataset_of, source_of, store_dataset, store_upload, whole_dataset_of
from workspace.workspaces import (
    count_searched,
    create_workspace,
    figures_of,
    recent_workspaces,
    set_holdout,
    set_label,
    update_workspace,
)

VERSION_1 = Path(__file__).with_name("statecrime-version-1.fittingroom")


def save(store, workspace, path):
    write_archive(lambda *_: None, packing_of(store, workspace, with_original=True), path)
    return path


def everything(store, workspace):
    upload, options = source_of(store, workspace)
    whole = whole_dataset_of(store, workspace)
    return {
        "facts": [
            getattr(workspace, name)
            for name in ("name", "label", "step", "tip", "step_count", "holdout", "rows")
        ],
        "history": (
            steps_of(store, workspace),
            whole_specs_of(store, workspace),
            models_tried(store, workspace),
        ),
        "changes": change_texts(store, workspace, steps_of(store, workspace)),
        "formulas": [spec.formula for spec in whole_specs_of(store, workspace)],
        "source": (options, upload and (upload.name, upload.path.read_bytes())),
        "columns": [(c.name, c.kind, c.levels, c.values.tobytes()) for c in whole.columns.values()],
        "visible": dataset_of(store, workspace).cases.tolist(),
    }


def random_workspace(store, seed):
    choose, model, person = random.Random(seed), random_model(seed), new_person(store)
    dataset, words = model.dataset, ["", "plain", 'é😀 <b> "x"\n\\']
    upload = store_upload(store, person, io.BytesIO(model.frame.to_csv().encode()), "données.csv")
    options = ReadOptions(header_row=choose.choice([None, 2]), kinds={"g": "category"}, missing=("-200",))
    dataset_id = store_dataset(store, person, dataset, upload if seed % 3 else None, options)
    settings = {"coding": "sum", "baselines": [(Name("g"), "q")], "standard_errors": "hc3", "weights": "w"}
    specs = [spec_of(dataset, model.formula, confidence=choose.random(), **settings if seed % 2 else {})]
    workspace = create_workspace(store, person, choose.choice(words), dataset_id, specs[0])
    for _ in range(choose.randrange(12)):
        cases, parent = (
            tuple(choose.sample(range(1, 70), choose.choice([2, 2, 55]))),
            choose.randrange(len(specs)),
        )
        edits = [FlagCases(cases, choose.choice(words)), OmitCases(cases), SetFilter('g != "p" or a > 9.5')]
        edit = choose.choice([*edits, AddTerms("h:log(c)"), AddTerms("cases(3, 4)")])
        specs.append(spec := edit.apply(specs[parent], dataset))
        origin = choose.choice([Origin(), Origin(Rule("forward", "p", 0.1)), Origin(grouped=2)])
        step = add_step(store, workspace, parent + 1, spec, figures_of(dataset, spec), origin)
        annotate(store, workspace, step, choose.choice(words), choose.random() < 0.5)
    if choose.random() < 0.6:
        listed = choose.choice([None, CaseList(range(2, 60))])
        set_holdout(
            store,
            workspace,
            Holdout(0.25, choose.getrandbits(48), *choose.choices([True, False], k=2), cases=listed),
        )
    set_label(store, workspace, choose.choice([None, "g", "w"]))
    count_searched(store, workspace, choose.choice([0, 64, 2**70]))
    return update_workspace(store, workspace, step=choose.randint(1, len(specs)), tip=len(specs))


def test_export_then_import_gives_an_equal_workspace(open_store, tmp_path):
    here, there = open_store(), open_store(home=str(tmp_path / "elsewhere"))
    for seed in range(10):
        workspace = random_workspace(here, seed)
        opened = open_archive(there, new_person(there), save(here, workspace, tmp_path / "saved"))
        assert everything(there, opened) == everything(here, workspace), seed


def test_a_file_of_the_first_version_opens_whole(open_store):
    """Never make this file again: it stands for those that people have saved. The data are statsmodels'."""
    import statsmodels.api as sm

    store = open_store()
    workspace = open_file(store, VERSION_1, None)
    steps, specs = steps_of(store, workspace), whole_specs_of(store, workspace)
    assert (workspace.name, workspace.label, workspace.step) == ("Crime in the US states", "state", 3)
    assert [(step.parent, step.starred) for step in steps] == [(None, False), (1, True), (1, False)]
    assert steps[1].note == "Compare this with step 1."
    assert specs[1].reasons_for(np.arange(52)) == {9: "A city, not a state"}
    assert (workspace.holdout, workspace.models_searched) == (Holdout(0.2, 7, fitted_before=True), 8)
    upload, options = source_of(store, workspace)
    assert (upload.path.read_bytes()[:6], options) == (b"state,", ReadOptions())

    visible = dataset_of(store, workspace).cases
    frame = sm.datasets.statecrime.load_pandas().data.iloc[visible - 1].query("urban > 25")
    twin = sm.formula.wls("np.log(murder) ~ poverty + urban", frame, weights=frame.white).fit()
    assert (len(visible), specs[2].covariance.key) == (41, "hc3")
    assert fit_of(store, workspace, specs[2]).model.sigma == pytest.approx(np.sqrt(twin.scale))


def rewritten(good, change=lambda manifest: None, compression=ZIP_DEFLATED, **members):
    with ZipFile(io.BytesIO(good)) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    change(manifest := json.loads(contents[MANIFEST]))
    with ZipFile(target := io.BytesIO(), "w", compression) as archive:
        for name, content in (contents | {MANIFEST: json.dumps(manifest)} | members).items():
            if content is not None:
                archive.writestr(name, content)
    return target.getvalue()


def with_model(**fields):
    return lambda good: rewritten(good, lambda manifest: manifest["models"][0].update(fields))


def with_step(**fields):
    return lambda good: rewritten(good, lambda manifest: manifest["steps"][0].update(fields))


def with_facts(**fields):
    return lambda good: rewritten(good, lambda manifest: manifest.update(fields))


BAD_FILES = {
    "empty": (lambda good: b"", "damaged"),
    "cut short": (lambda good: good[:-40], "damaged"),
    "a flipped byte": (lambda good: good[:99] + bytes([good[99] ^ 255]) + good[100:], "damaged"),
    "no data": (lambda good: rewritten(good, **{DATA: None}), "damaged"),
    "no original": (lambda good: rewritten(good, original=None), "damaged"),
    "other data": (lambda good: rewritten(good, **{DATA: b"ARROW1"}), "damaged"),
    "a list": (lambda good: rewritten(good, **{MANIFEST: "[]"}), "damaged"),
    "deep": (lambda good: rewritten(good, **{MANIFEST: "[" * 100_000}), "damaged"),
    "bzip2": (lambda good: rewritten(good, compression=ZIP_BZIP2), "damaged"),
    "a bomb": (lambda good: rewritten(good, original=bytes(3 << 20)), "Once unpacked"),
    "later": (with_facts(version=3), "later Fitting Room"),
    "no such label": (with_facts(label="nope"), "damaged"),
    "no such step": (with_facts(step=9), "damaged"),
    "no steps": (with_facts(steps=[], models=[]), "damaged"),
    "all held out": (with_facts(seal={"share": 1}), "damaged"),
    "its own parent": (with_step(parent=1), "damaged"),
    "a vast n": (with_step(figures={"n": 10**30}), "damaged"),
    "unknown coding": (with_model(coding="other"), "damaged"),
    "a blank filter": (with_model(filter=""), "Nothing was typed"),
    "a later part": (with_model(knots=[1]), "later Fitting Room"),
    "a later family": (with_model(family={"key": "gamma"}), "later Fitting Room"),
    "no condition": (with_model(filter="x + 1"), "damaged"),
    "a lost piece": (with_model(omitted={"pieces": ["0"]}), "damaged"),
    "a vast case": (with_model(omitted=[2**40]), "damaged"),
    "flagged and omitted": (with_model(flagged=[1], omitted=[1]), "damaged"),
    "no case held out": (with_facts(seal={"share": 0.5, "cases": [99]}), "damaged"),
    "flagged twice": (with_model(flagged=[1, 1]), "damaged"),
    "code": (with_model(response="__import__('os')"), "__import__"),
}


def test_a_bad_file_gets_a_message_and_stores_nothing(open_store, tmp_path):
    here, there = open_store(), open_store(home=str(tmp_path / "elsewhere"), most_unpacked_mb=2)
    good, person = save(here, make_workspace(here), tmp_path / "good").read_bytes(), new_person(there)
    for name, (spoil, words) in BAD_FILES.items():
        (tmp_path / "bad").write_bytes(spoil(good))
        with pytest.raises(Problem) as refusal:
            open_archive(there, person, tmp_path / "bad")
        assert words in str(refusal.value), name
        assert (recent_workspaces(there, person), list(there.folder.iterdir())) == ([], []), name


def test_lost_data_are_read_again_to_be_saved(open_store, tmp_path):
    workspace = make_workspace(store := open_store())
    (store.folder / workspace.dataset_id).unlink()
    opened = open_archive(store, workspace.person, save(store, workspace, tmp_path / "saved"))
    assert opened.rows == workspace.rows
