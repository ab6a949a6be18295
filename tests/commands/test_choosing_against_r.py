"""`compare` and `search` under mixed model options. Oracle: R's lm, anova, AIC and BIC, in choosing.R."""

import json
import shutil
import subprocess
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from tests.builders import random_model

OPTIONS = [
    {},
    {"weights": "w", "flag": [3, 9], "omit": [5]},
    {"where": "a > 8", "flag": [1, 20]},  # Case 1 is alone in its level of `rare`.
]
PAIRS = [
    ("y ~ a", "y ~ a + b + g"),
    ("y ~ a * g + c", "y ~ a + g"),
    ("y ~ I(a + b)", "y ~ a + b"),
    ("y ~ g", "y ~ 0 + g + b"),
    ("y ~ 0 + a", "y ~ a + b"),
    ("y ~ a", "y ~ a + twice + rare + b"),
    ("log(y) ~ h", "log(y) ~ h * g"),
    ("log(y) ~ a", "y ~ a + b"),
    ("I(1/y) ~ a + g", "sqrt(y) ~ b"),
]
CANDIDATES = ["y ~ a + b + c + g + h + a:g + b:c", "y ~ a + twice + rare + b + g"]


@pytest.fixture(scope="module")
def data_file(tmp_path_factory):
    frame = random_model(1, 60).frame
    frame = frame.assign(y=np.exp(frame.y / 9), twice=2 * frame.a, rare=np.where(frame.index == 1, "u", "v"))
    frame.loc[1, ["a", "twice"]] = 12, 24
    frame.loc[[7, 9], "b"], frame.loc[11, "g"] = np.nan, np.nan
    path = tmp_path_factory.mktemp("choosing") / "data.csv"
    frame.to_csv(path, index=False)
    return path


@pytest.fixture
def ask_r(need, data_file):
    need(shutil.which("Rscript"), "R")

    def ask(sets_of_formulas):
        jobs = [{"formulas": own, **options} for own, options in product(sets_of_formulas, OPTIONS)]
        (path := data_file.with_name("jobs.json")).write_text(json.dumps(jobs))
        words = ["Rscript", Path(__file__).with_name("choosing.R"), data_file, path]
        return zip(
            jobs, json.loads(subprocess.run(words, capture_output=True, check=True).stdout), strict=True
        )

    return ask


def words_of(job):
    values = {name: np.atleast_1d(value) for name, value in job.items() if name != "formulas"}
    return [*job["formulas"], *(f"--{name}={value}" for name, own in values.items() for value in own)]


def assert_alike(ours, theirs):
    keys = theirs.keys() - {"terms"}
    assert {key: ours[key] for key in keys} == approx({key: theirs[key] for key in keys}, rel=1e-8, abs=1e-10)


def test_compare(ask_r, command_json, data_file):
    for job, expected in ask_r(PAIRS):
        result = command_json("compare", data_file, *words_of(job))
        for ours, theirs in zip(result["models"], expected["models"], strict=True):
            assert_alike(ours, theirs)
        tests = [approx((expected["f"], expected["p"]), rel=1e-7)] if expected["f"] else []
        assert [(test["f"], test["p"]) for test in result["tests"]] == tests, job


def test_search(ask_r, command_json, data_file):
    for job, everything in ask_r([[formula] for formula in CANDIDATES]):
        by_terms = {frozenset(model["terms"]): model for model in everything}
        words = ("search", data_file, *words_of(job), "--method")
        for forced in ([], ["g"]):
            allowed = [model for model in everything if set(forced) <= set(model["terms"])]
            result = command_json(*words, "subsets", *(f"--force={term}" for term in forced))
            assert result["tried"] == len(allowed)
            for ours in result["models"]:
                assert_alike(ours, by_terms[frozenset(ours["terms"])])
                rivals = [model["rss"] for model in allowed if len(model["terms"]) == len(ours["terms"])]
                assert ours["rss"] == approx(min(rivals))
        for method, criterion in product(("forward", "backward", "stepwise"), ("aic", "bic")):
            path = command_json(*words, method, "--criterion", criterion)["models"]
            for ours, following in pairwise([*path, path[-1]]):
                assert_alike(ours, by_terms[terms := frozenset(ours["terms"])])
                sizes = {"forward": [1], "backward": [-1], "stepwise": [1, -1]}[method]
                near = [own for own in by_terms if len(own ^ terms) == 1 and len(own) - len(terms) in sizes]
                # As in R's step, a term that adds no coefficient leaves first.
                if following is ours or following["df_residual"] != ours["df_residual"]:
                    assert following[criterion] == approx(
                        min(by_terms[own][criterion] for own in [terms, *near])
                    )
