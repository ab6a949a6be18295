"""HC1, from the command line, the page and the scripts. Oracle: R's sandwich::vcovHC and car."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import orjson
import pytest
import statsmodels.formula.api as smf

import cli
from tests.builders import random_model
from tests.reports.scripts import assert_prints_our_figures, export, run_python, run_r

FORMULA = "y ~ a + c + g + a:g"
MODELS = [random_model(seed) for seed in range(8)]
ORACLE = """for (file in commandArgs(TRUE)) {
    data <- read.csv(file, na.strings = "")
    flags <- grep("^flag", names(data), value = TRUE)
    model <- lm(reformulate(c("a + c + g + a:g", flags), "y"), data, weights = weight)
    V <- suppressWarnings(sandwich::vcovHC(model, "HC1"))
    own <- !startsWith(names(coef(model)), "flag")
    f <- car::linearHypothesis(model, c("a:gq", "a:gr"), vcov. = V)$F[2]
    cat(sprintf("%.15g", c(sqrt(diag(V))[own], f)), "\\n")
}"""


def fit_of(model):
    return replace(model, formula=FORMULA).fit(standard_errors="hc1")


def test_errors_and_tests_agree_with_sandwich(need, tmp_path):
    need(shutil.which("Rscript"), "R")
    assert any(model.flagged and model.weights for model in MODELS)
    files = [tmp_path / f"{place}.csv" for place in range(len(MODELS))]
    for model, file in zip(MODELS, files, strict=True):
        flags = {f"flag{case}": (model.frame.index == case) * 1 for case in model.flagged}
        frame = model.frame.assign(weight=model.frame.w if model.weights else 1, **flags)
        frame.drop(index=list(model.omitted)).to_csv(file)
    ran = subprocess.run(["Rscript", "-e", ORACLE, *files], capture_output=True, text=True, check=True)
    for model, line in zip(MODELS, ran.stdout.splitlines(), strict=True):
        ours = fit_of(model)
        found = [*ours.coefficients["se"].dropna(), ours.test(ours.spec.terms[-1:]).f]
        assert found == pytest.approx([float(word) for word in line.split()], rel=1e-9)


def test_both_scripts_print_them(need, tmp_path):
    ours = fit_of(next(model for model in MODELS if model.flagged and model.weights))
    (stem,) = export(tmp_path, [ours])
    for printed in (run_python(stem), *run_r(need, [stem])):
        assert_prints_our_figures(printed, ours)


def test_the_command_line_takes_them(tmp_path, capsys):
    frame = MODELS[0].frame
    frame.to_csv(tmp_path / "table.csv", index=False)
    assert cli.main(["fit", str(tmp_path / "table.csv"), "y ~ a + c", "--se", "hc1", "--json"]) == 0
    printed, twin = orjson.loads(capsys.readouterr().out), smf.ols("y ~ a + c", frame).fit(cov_type="HC1")
    assert [row["se"] for row in printed["coefficients"]] == pytest.approx(twin.bse.tolist())
    assert "Standard errors are robust (HC1)." in printed["notes"]
    assert (printed["model"]["f"], printed["model"]["f_p"]) == pytest.approx(
        (twin.fvalue, twin.f_test(np.eye(3)[1:]).pvalue)
    )
