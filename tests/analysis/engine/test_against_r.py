"""Formulas, coding, aliasing and sums of squares against R's lm and car, in one run of Rscript."""

import json
import re
import shutil
import subprocess
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis.inference.terms import term_table
from tests.builders import dataset_of, fit


def close(expected):
    return [None if value is None else pytest.approx(value, rel=1e-8, abs=1e-9) for value in expected]


random = np.random.default_rng(7)
FRAME = pd.DataFrame({name: random.normal(3, 1, 150).round(3) for name in "abcy"}).assign(
    g=random.choice(list("pqr"), 150),
    h=random.choice(list("uv"), 150),
    k=random.choice(list("lmn"), 150),
    w=random.integers(1, 5, 150),
    total=lambda frame: frame.a + frame.b,
    gappy=lambda frame: frame.k.where((frame.g != "q") | (frame.k != "m"), "n"),  # An empty cell with g.
    coarse=lambda frame: np.where(frame.g == "p", "s", "t"),  # Nested in g.
)
RIGHT_SIDES = [
    *["a + b + c", "a*b*c", "g*h*k", "a*g", "g*a", "g:a + a + g", "b:a + a + b", "(a + b + g)^2"],
    *["(a + b + c + h)^3", "(a + b):(g + h)", "(a + b)*(g + h)", "a*b*g - a:b:g", "a*g - a", "a + b - a + a"],
    *[
        "0 + a",
        "0 + g",
        "0 + g + h",
        "a + g - 1",
        "0 + a*g",
        "0 + g*h",
        "-1 + g:h",
        "0 + a:g + h",
        "0 + a + 1",
    ],
    *["a:g", "g:h", "g + g:h", "g + a:g", "a:g + a:h", "a:b + a:g", "g:h + g:k", "a + g:h:a"],
    *[
        "a + b + total + c",
        "total + a*g + b",
        "g + coarse + a",
        "coarse + g + a",
        "coarse*a + g",
        "g*gappy + a",
    ],
    *["log(a) + I(b^2) + sqrt(c):g", "factor(w)*a", "I(a/b) + exp(-c)", "(a + a:b + g)^2"],
]
EVERY_TERM = [":".join(names) for size in (1, 2, 3) for names in combinations("agbhk", size)]
RIGHT_SIDES += [
    " + ".join([str(random.integers(2)), *random.choice(EVERY_TERM, random.integers(2, 6))])
    for _ in range(40)
]
MODELS = [
    {"formula": f"y ~ {side}", "coding": coding, "weighted": (number + (coding == "sum")) % 3 == 0}
    for number, side in enumerate(RIGHT_SIDES)
    for coding in ("treatment", "sum")
]
DATASET = dataset_of(FRAME)


@pytest.fixture(scope="module")
def answers(need, tmp_path_factory):
    need(shutil.which("Rscript"), "R")
    folder = tmp_path_factory.mktemp("r")
    FRAME.to_csv(folder / "cases.csv", index=False)
    (folder / "models.json").write_text(json.dumps(MODELS))
    script = Path(__file__).with_name("oracle.R")
    run = subprocess.run(
        ["Rscript", script, "cases.csv", "models.json"], cwd=folder, capture_output=True, text=True
    )
    need("there is no package" not in run.stderr, "R's car or jsonlite")
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_r_answered_for_most_models(answers):
    for part in ("vif", "hc3", "type2", "type3"):
        assert sum(bool(answer[part]) for answer in answers) > len(answers) / 5, part


@pytest.mark.parametrize("number", range(len(MODELS)), ids=[f"{m['formula']}, {m['coding']}" for m in MODELS])
def test_model(number, answers):
    model, r = MODELS[number], answers[number]
    options = {"coding": model["coding"], "weights": "w" if model["weighted"] else None}
    ours = fit(DATASET, model["formula"], **options)
    rows, terms, summary = ours.per_coefficient, term_table(ours), ours.model

    assert [row.term.name for row in terms] == r["terms"]
    if model["coding"] == "treatment":
        names = [re.sub(r"[][]", "", row.name).replace("Intercept", "(Intercept)") for row in rows]
        assert names == r["names"]
    assert [row.estimate for row in rows] == close(r["estimates"])
    assert [row.se for row in rows] == close(r["se"])
    assert [summary.aic, summary.bic, summary.r_squared, summary.adj_r_squared, summary.f] == close(
        r["summary"]
    )
    if ours.per_case.leverage.max() < 1:
        np.testing.assert_allclose(ours.per_case.studentized, r["studentized"], rtol=1e-8)
        np.testing.assert_allclose(ours.per_case.cook, r["cook"], rtol=1e-8)
        robust = fit(DATASET, model["formula"], standard_errors="hc3", **options).per_coefficient
        assert [row.se for row in robust if row.estimate is not None] == close(r["hc3"])
    if r["vif"]:
        assert [row.gvif for row in terms] == close(r["vif"])
    for kind in ("type1", "type2", "type3"):
        if r[kind]:  # car declines Type III where a column is aliased.
            squares = [getattr(row, kind) for row in terms]
            assert [part.df if part else 0 for part in squares] == [df or 0 for df in r[kind]["df"]], kind
            assert [part.ss if part else 0 for part in squares] == close([ss or 0 for ss in r[kind]["ss"]]), (
                kind
            )
