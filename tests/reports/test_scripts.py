"""The exported scripts, run for real. Oracles: statsmodels and R's lm, which the scripts call."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from analysis.grammar.expression import Name
from analysis.grammar.formula import parse_variable
from analysis.grammar.operands import Function, numbers_of
from analysis.grammar.spelling import Spelling
from analysis.grammar.variables import FUNCTIONS, evaluate
from analysis.pipeline.fitting import fit_model
from problems import Problem
from tests.awkward import awkward_data, awkward_fit
from tests.builders import dataset_of, fit, random_model, spec_of
from tests.reports.scripts import MATCHED, assert_prints_our_figures, export, run_python, run_r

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
        people=10 ** random.uniform(5, 9, size),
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
    "very different sizes": ("y ~ log(c) + people + I(people^2)", {}),
    "no intercept, every level": ("y ~ 0 + g + b", {}),
    "a case alone in its level": ("y ~ b + cases(5)", {"standard_errors": "hc3", "flagged": [9]}),
    "robust, of very different sizes": ("y ~ 0 + g + people + I(people^2)", {"standard_errors": "hc1"}),
    "robust, far from zero": ("y ~ far", {"standard_errors": "hc3"}),
    "exact": ("exact ~ b + c", {}),
    "hostile": ("y ~ odd + " + " + ".join(str(Name(name)) for name in HOSTILE_NAMES), {"flagged": [3]}),
    "hostile filter": ('y ~ merge(odd, "\'=1+1", "7")', {"filter": 'odd != "=1+1"'}),
}
FITS = {
    name: fit_model(DATASET, spec_of(DATASET, formula, **fields | {"omitted": [*fields.get("omitted", ())]}))
    for name, (formula, fields) in MODELS.items()
}


@pytest.fixture(scope="module")
def stems(tmp_path_factory):
    return dict(zip(FITS, export(tmp_path_factory.mktemp("scripts"), list(FITS.values())), strict=True))


@pytest.fixture(scope="module")
def from_r(need, stems):
    return dict(zip(stems, run_r(need, stems.values()), strict=True))


@pytest.mark.parametrize("name", MODELS)
def test_python_prints_our_figures(stems, name):
    assert_prints_our_figures(run_python(stems[name]), FITS[name])


@pytest.mark.parametrize("name", MODELS)
def test_r_prints_our_figures(from_r, name):
    assert_prints_our_figures(from_r[name], FITS[name])


def assert_both_print_our_figures(need, stems, fits):
    for stem, printed, model in zip(stems, run_r(need, stems), fits, strict=True):
        assert_prints_our_figures(printed, model)
        assert_prints_our_figures(run_python(stem), model)


def test_random_awkward_models(need, tmp_path):
    stems, fits = [], []
    for seed in range(12):
        random = np.random.default_rng(seed)
        dataset = awkward_data(random)
        fits += (own := [awkward_fit(random, dataset) for _ in range(6)])
        stems += export(tmp_path / str(seed), own)
    for kind in (
        lambda fit: not fit.spec.intercept,
        lambda fit: fit.spec.weights,
        lambda fit: fit.spec.covariance.robust and len(fit.indicated),
        lambda fit: len(fit.estimated) < len(fit.encoding.columns),
        lambda fit: {"huge", "tiny"} & set(fit.spec.predictor_columns),
    ):
        assert sum(bool(kind(fit)) and not fit.model.why_untestable for fit in fits) >= 2
    assert_both_print_our_figures(need, stems, fits)


def function_models(names):
    """Each function's example as a term, inside arithmetic or a condition, and beside missing values."""
    random, size = np.random.default_rng(0), 60
    x, z = random.integers(-1, 5, (2, size)).astype(float)
    x[::11], z[3::13] = np.nan, np.nan
    g = random.choice(["a", "b", "c", "d", None], size)
    d = pd.Series(pd.Timestamp("1968-11-01") + pd.to_timedelta(random.uniform(0, 900, size), "D")).mask(
        z == 4
    )
    dataset, fits = dataset_of({"x": x, "z": z, "g": g, "d": d, "y": random.normal(size=size)}), []
    for example in (FUNCTIONS[name].example for name in names):
        column = evaluate(parse_variable(example), dataset)
        around = f"I(3 - ({example})^2 / 2)" if column.dictionary is None else f"is.na({example})"
        around = f"{example} * z + g" if column.parts else around
        fits += [fit(dataset, f"y ~ I({example})"), fit(dataset, f"y ~ {around}")]
    return fits


def test_every_function_gives_our_figures_in_both_scripts(need, tmp_path):
    for name, function in FUNCTIONS.items():
        assert parse_variable(function.example).function == name
    fits = function_models(FUNCTIONS)
    assert_both_print_our_figures(need, export(tmp_path, fits), fits)


def test_a_new_function_needs_only_its_entry(need, tmp_path, monkeypatch):
    def centre(column):
        return np.nanmean(column.values), np.nanquantile(column.values, [0.25, 0.75])

    added = {
        "pmax": Function(
            lambda *both: np.maximum(*map(numbers_of, both)),
            Spelling("pmax({0}, {1})", "np.maximum({0}, {1})"),
            "pmax(z, 2)",
            range(2, 3),
        ),
        "robust.scale": Function(
            lambda column, mean, ends: (column.values - mean) / np.ptp(ends),
            Spelling("({0} - {1}) / diff({2})", "({0} - {1}) / np.ptp({2})"),
            "robust.scale(x + 1)",
            learn=centre,
        ),
    }
    for name, function in added.items():
        monkeypatch.setitem(FUNCTIONS, name, function)
    fits = function_models(added)
    assert_both_print_our_figures(need, export(tmp_path, fits), fits)
    # New cases are coded by what was learnt from the old, not by their own mean.
    scaled, rows = fits[2], fits[2].sample.rows[:3]
    assert scaled.predict(scaled.dataset.take(rows)).fit == pytest.approx(scaled.per_case.fitted[rows])


@pytest.mark.parametrize("spelling", [("pmax({0})", "max({0}, {1})"), ("pmax({0}, {1})", "max({1})")])
def test_a_spelling_cannot_leave_out_an_argument(spelling):
    with pytest.raises(ValueError, match="leaves out an argument"):
        Function(np.maximum, Spelling(*spelling), "pmax(z, 4)", range(2, 3))


def test_each_check_fails_on_a_wrong_figure(need, stems):
    stem, model, row = stems["all at once"], FITS["all at once"].model, FITS["all at once"].per_coefficient[1]
    figures = {"Estimates": row.estimate, "Standard errors": row.se, "s": model.sigma}
    figures["F"] = FITS["all at once"].overall_test.f
    wrong = {name: (f"{value!r},", f"{value * 1.0001!r},") for name, value in figures.items()}
    counts = {"n": model.n, "model df": model.df_model, "residual df": model.df_residual}
    wrong |= {name: (f", {value}, 0)", f", {value + 1}, 0)") for name, value in counts.items()}
    changed = [stem.with_name(f"wrong_{place}") for place in range(len(wrong))]
    for copy, change in zip(changed, wrong.values(), strict=True):
        for suffix in (".py", ".R"):
            copy.with_suffix(suffix).write_text(stem.with_suffix(suffix).read_text().replace(*change))
    for name, copy, from_r in zip(wrong, changed, run_r(need, changed), strict=True):
        for printed in (from_r, run_python(copy)):
            assert f"{name}: this script finds" in printed
            assert MATCHED not in printed


def test_a_model_without_a_coefficient_has_no_script(tmp_path):
    with pytest.raises(Problem, match="No coefficient can be estimated"):
        export(tmp_path, [fit(DATASET, "y ~ 0 + is.na(c)")])


def test_a_script_runs_by_itself(need, stems):
    need(shutil.which("Rscript"), "R")
    stem = stems["all at once"]
    for command in ([sys.executable, "-I", f"{stem.name}.py"], ["Rscript", f"{stem.name}.R"]):
        ran = subprocess.run(command, cwd=stem.parent, capture_output=True, text=True)
        assert (ran.returncode, ran.stderr, MATCHED in ran.stdout) == (0, "", True)


def test_users_text_stands_only_in_string_literals(stems):
    for suffix in (".py", ".R"):
        text = stems["hostile"].with_suffix(suffix).read_text("ascii")
        code = re.sub(r'"(\\.|[^"\\\n])*"', "", text)
        assert "raise SystemExit #" in text
        assert not re.search(r"raise SystemExit #|stop\(.ran|1\+1|`b`", code)
