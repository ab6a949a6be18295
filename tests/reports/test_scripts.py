"""The exported scripts, run for real. Oracles: statsmodels and R's lm, which the scripts call."""

import json
import re
import runpy
import shutil
import subprocess
import sys
import warnings
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

from analysis.grammar.expression import Name
from analysis.grammar.formula import parse_variable
from analysis.grammar.variables import FUNCTIONS
from analysis.pipeline.fitting import fit_model
from reports.documents.report import Choice
from reports.exports import EXPORTS
from reports.spreadsheets import unheeded
from tests.builders import dataset_of, random_model, spec_of

MATCHED = "The coefficients match"
HOSTILE_NAMES = [
    'x"); stop("ran',
    "{0} `b`\nraise SystemExit #",
    "if",
    "case",
    "Intercept",
    "größe (m²)",
    "体重",
]
HOSTILE_LEVELS = ["=1+1", "'=1+1", "NA", 'say "no", \\', "two\r\nlines", " é😀", "007", "7"]


def table():
    random = np.random.default_rng(5)
    frame = random_model(1, 160).frame.reset_index(drop=True)
    size = len(frame)
    frame = frame.assign(
        a=frame.a.mask(frame.index % 29 == 3),
        g=frame.g.mask(frame.index % 31 == 4),
        k=random.choice(list("stuv"), size),
        n=random.integers(0, 4, size),
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 4, size) * 30, "D"),
        moment=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.uniform(0, 9, size), "D"),
        twice=2 * frame.b,
        far=1.7e9 + np.arange(size),
        exact=1 + 2 * frame.b,
        odd=random.choice(HOSTILE_LEVELS, size),
        name=[f"=Site {row}" for row in range(size)],
    )
    return dataset_of(frame.assign(**{name: random.normal(size=size) for name in HOSTILE_NAMES}), "name")


DATASET = table()
G, K = Name("g"), Name("k")
MODELS = {
    "mean": ("y ~ 1", {}),
    "categories": ("y ~ a + g + k", {}),
    "baselines": ("y ~ a * g + k", {"baselines": [(G, "q"), (K, "v")]}),
    "sum coding": ("y ~ g * k + a:g + a", {"coding": "sum", "baselines": [(K, "t")]}),
    "interaction written backwards": ("y ~ g + k + k:g + h:b", {"flagged": [9]}),
    "no main effects": ("y ~ g:k", {}),
    "no intercept": ("y ~ 0 + a + g + h", {"flagged": [7], "baselines": [(G, "r")]}),
    "no intercept or category": ("y ~ 0 + a", {"flagged": [7, 8]}),
    "re-expressed": ("log(abs(y)) ~ sqrt(c) + I(-1/c) + I((a - 10)^2) + log10(c + 1) + exp(b)", {}),
    "undefined values": ("I(1/n) ~ log2(a - 8) + I(c^(-b)) + I(2^-1 * -(a + b))", {}),
    "undefined inside a condition": ("y ~ I(log(n) > 0.5) + I(a^n)", {}),
    "merged": ('y ~ merge(k, "v", "t") * b + merge(n, 1, 2)', {}),
    "merged twice": (
        'y ~ merge(merge(k, "s", "t"), "s + t", "v")',
        {"filter": 'merge(g, "p", "q") == "p + q"'},
    ),
    "conditions": ('y ~ I(a > 10 or g == "p") + I((b > 0) + (c <= 1)) + is.na(a) + cases(3, 5, 9)', {}),
    "factor of numbers": (
        "y ~ factor(n) + factor(b > 0)",
        {"baselines": [(parse_variable("factor(n)"), "2")]},
    ),
    "dates": ("y ~ moment + factor(day)", {"filter": '"2020-01-02 12:00" < moment and day != "2020-01-31"'}),
    "filter": ("y ~ b + k", {"filter": 'not (g in ("p")) or (a >= 11 and n in (0, 1) and 1 < 2)'}),
    "filter between columns": ("y ~ b", {"filter": "k != h and n in (0, 1, c) or b < c"}),
    "weights": ("y ~ a + g", {"weights": "n", "flagged": [2, 40], "omitted": [1, 17]}),
    "robust": ("y ~ a + g", {"standard_errors": "hc3", "confidence": 0.9}),
    "all at once": (
        "log(c) ~ a * g + b",
        {"standard_errors": "hc3", "weights": "1/w", "flagged": [12, 6, 4], "omitted": range(90, 140)}
        | {"filter": 'k != "s"', "alternative": "less"},
    ),
    "aliased": ("y ~ b + twice + g * k", {"filter": 'not (g == "p" and k == "s")', "coding": "sum"}),
    "one level": ("y ~ g + b", {"filter": 'g == "q"'}),
    "far from zero": ("y ~ far", {}),
    "exact": ("exact ~ b + c", {}),
    "hostile": ("y ~ odd + " + " + ".join(str(Name(name)) for name in HOSTILE_NAMES), {"flagged": [3]}),
    "hostile filter": ('y ~ merge(odd, "\'=1+1", "7")', {"filter": 'odd != "=1+1"'}),
}
FITS = {
    name: fit_model(DATASET, spec_of(DATASET, formula, **fields | {"omitted": [*fields.get("omitted", ())]}))
    for name, (formula, fields) in MODELS.items()
}
STEPS = {name: step for step, name in enumerate(MODELS, 1)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scripts")
    models = {STEPS[name]: fit.spec for name, fit in FITS.items()}
    EXPORTS["zip"].write(DATASET, Choice("Sites", [], models), folder / "scripts.zip", unheeded)
    with ZipFile(folder / "scripts.zip") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def rscript(need, folder):
    need(shutil.which("Rscript"), "R")
    return lambda *words: subprocess.run(["Rscript", *words], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def from_r(rscript):
    """Each script's standard errors, or its error, from one R process."""
    program = """for (file in Sys.glob("step_*.R")) {
        own <- new.env()
        outcome <- tryCatch({
            capture.output(sys.source(file, own))
            errors <- if (is.null(own$robust)) sqrt(diag(vcov(own$model))) else own$robust
            sprintf("[%s]", paste(sprintf("%.17g", sort(errors)), collapse = ","))
        }, error = function(e) deparse(conditionMessage(e)))
        cat(file, outcome, "\n")
    }"""
    return dict(line.split(" ", 1) for line in rscript("-e", program).stdout.splitlines())


def our_errors(name):
    return sorted(row.se for row in FITS[name].per_coefficient if row.se is not None)


@pytest.mark.parametrize("name", MODELS)
def test_python_refits(folder, name, capsys):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The log of 0, and the like.
        found = runpy.run_path(folder / f"step_{STEPS[name]}.py")
    assert MATCHED in capsys.readouterr().out
    if name not in ("exact", "far from zero"):  # Rounding noise; and statsmodels misjudges the rank.
        assert sorted(found.get("robust", found["model"]).bse) == pytest.approx(our_errors(name), rel=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_r_refits(from_r, name):
    errors = json.loads(from_r[f"step_{STEPS[name]}.R"])
    assert isinstance(errors, list), errors
    if name != "exact":
        assert errors == pytest.approx(our_errors(name), rel=1e-6)


def test_every_function_is_exercised():
    used = "".join(repr((fit.spec.response, fit.spec.predictors, fit.spec.filter)) for fit in FITS.values())
    assert {name for name in FUNCTIONS if f"function={name!r}" not in used} == set()


@pytest.mark.parametrize("suffix", ["py", "R"])
def test_the_check_fails_on_a_wrong_coefficient(folder, rscript, suffix):
    def run(name, text):
        (folder / f"{name}.{suffix}").write_text(text)
        if suffix == "R":
            return rscript(f"{name}.R")
        return subprocess.run([sys.executable, "-I", folder / f"{name}.py"], capture_output=True, text=True)

    text = (folder / f"step_{STEPS['all at once']}.{suffix}").read_text()
    estimate = FITS["all at once"].per_coefficient[1].estimate
    right, wrong = run("right", text), run("wrong", text.replace(repr(estimate), repr(estimate * 1.0001)))
    assert (right.returncode, MATCHED in right.stdout) == (0, True), right.stderr
    assert (wrong.returncode, MATCHED in wrong.stdout) == (1, False)


def test_users_text_stands_only_in_string_literals(folder):
    for suffix in ("py", "R"):
        text = (folder / f"step_{STEPS['hostile']}.{suffix}").read_text("ascii")
        code = re.sub(r'"(\\.|[^"\\\n])*"', "", text)
        assert "raise SystemExit" in text
        assert not re.search(r"raise SystemExit|stop\(|1\+1|`", code)
