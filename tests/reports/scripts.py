"""Exports models' scripts, runs them for real, and compares what they print with Fitting Room's figures."""

import contextlib
import io
import re
import runpy
import shutil
import subprocess
import warnings
from zipfile import ZipFile

import numpy as np
import pytest

from reports.documents.report import Choice
from reports.exports import EXPORTS

MATCHED = "The coefficients match"
RUN_ALL = """options(width = 10000)
for (file in commandArgs(TRUE)) {
    cat("\\f")
    tryCatch(sys.source(file, new.env(), chdir = TRUE), error = function(e) cat(conditionMessage(e)))
}"""


def export(folder, fits):
    """The fits are of one dataset. Returns the path of each one's scripts, less the suffix."""
    models = {step: fit.spec for step, fit in enumerate(fits, 1)}
    folder.mkdir(exist_ok=True)
    EXPORTS["zip"].write(fits[0].dataset, Choice("Sites", [], models), folder / "all.zip", lambda _: None)
    with ZipFile(folder / "all.zip") as archive:
        archive.extractall(folder)
    return [folder / f"step_{step}" for step in models]


def run_python(stem):
    printed = io.StringIO()
    with warnings.catch_warnings(), contextlib.redirect_stdout(printed):
        warnings.simplefilter("ignore", RuntimeWarning)  # The log of 0, and the like.
        try:
            runpy.run_path(f"{stem}.py")
        except SystemExit as stop:
            print(stop)
    return printed.getvalue()


def run_r(need, stems):
    """What each prints, from one R process."""
    need(shutil.which("Rscript"), "R")
    files = [f"{stem}.R" for stem in stems]
    ran = subprocess.run(["Rscript", "-e", RUN_ALL, *files], capture_output=True, text=True, check=True)
    return ran.stdout.split("\f")[1:]


def assert_prints_our_figures(printed, fit):
    assert MATCHED in printed, (fit.spec, printed)
    model, figures = fit.model, dict(re.findall(r"^([\w -]+) = (\S+)$", printed, re.MULTILINE))
    assert [figures["n"], figures["residual df"]] == [str(model.n), str(model.df_residual)]
    assert figures.get("model df") == (str(model.df_model) if model.deviance is None else None)
    if model.why_untestable:
        assert "F" not in figures
        return
    # Six digits are printed, and the scripts say so where the columns leave fewer.
    digits = 0.05 if "rounding errors" in printed else 2e-4
    found = [float(figures.get(name, "nan")) for name in ("s", "R-squared", "F", "deviance")]
    f = fit.summary.f[0] if model.deviance is None else None  # Wald's, under robust errors.
    if "df of F" in figures:
        assert figures["df of F"] == str(fit.overall_test.df)
    ours = np.array([model.sigma, model.r_squared, f, model.deviance], float)
    assert found == pytest.approx(ours, rel=digits, abs=1e-6, nan_ok=True)
    # R has its own order of rows. Those that have a test end in the table's last five columns.
    rows = re.findall(r"((?: +(?:-?\d[-+.e\d]*)){5})$", printed, re.MULTILINE)
    table = np.array([row.split() for row in rows], float).reshape(-1, 5)
    expected = fit.coefficients[["se", "t", "p", "ci_low", "ci_high"]].dropna().to_numpy()
    for own, theirs, floor in zip(table.T, expected.T, [0, 1e-5, 1e-6, None, None], strict=True):
        slack = digits * expected[:, 0].max(initial=0) if floor is None else floor
        assert np.sort(own) == pytest.approx(np.sort(theirs), rel=digits, abs=slack), (fit.spec, printed)
