"""Logistic and Poisson models from the command line. Oracle: statsmodels."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import statsmodels.api as sm

import cli
from tests.random_glms import counts

FRAME = counts().assign(yes=lambda frame: 1 * (frame.answer == "yes"))


@pytest.fixture
def file(tmp_path):
    FRAME.to_csv(tmp_path / "counts.csv", index=False)
    return tmp_path / "counts.csv"


def test_a_category_is_logistic_and_a_number_is_not(command_json, file):
    words = "--margins", "--threshold", "0.5", "--predict", "x=1"
    result, twin = (
        command_json("fit", file, "answer ~ x", *words),
        sm.formula.logit("yes ~ x", FRAME).fit(disp=0),
    )
    model = result["model"]
    assert (model["family"], model["aic"]) == ("binomial", pytest.approx(twin.aic))
    assert {model[key] for key in ("r_squared", "adj_r_squared", "sigma", "rss", "f", "f_p", "press")} == {
        None
    }
    assert result["terms"][0]["p"] == pytest.approx(twin.llr_pvalue)
    assert result["margins"][0]["estimate"] == pytest.approx(twin.get_margeff().margeff[0])
    assert result["classification"]["true_positive"] == twin.pred_table()[1, 1]
    prediction = result["predictions"][0]
    assert (prediction["fit"], prediction["pi_low"]) == (pytest.approx(twin.predict({"x": 1})[0]), None)
    assert "Logistic regression of answer = yes." in result["notes"]

    linear = command_json("fit", file, "yes ~ x", "--predict", "x=1")
    assert (linear["model"]["family"], linear["predictions"][0]["pi_low"]) == ("gaussian", None)
    assert any(note.startswith("Linear probability model of yes = 1") for note in linear["notes"])


def test_a_prediction_needs_its_exposure(command, command_json, file):
    words = "fit", file, "y ~ x + offset(log(t))", "--family", "poisson", "--predict"
    twin = sm.formula.glm("y ~ x", FRAME, family=sm.families.Poisson(), exposure=FRAME.t).fit()
    assert command_json(*words, "x=1,t=2")["predictions"][0]["fit"] == pytest.approx(
        2 * twin.predict({"x": 1})[0]
    )
    assert "needs a value of t" in command(*words, "x=1").err


def test_comparing_searching_and_exporting(command, command_json, file, tmp_path):
    twins = [sm.formula.logit(f"yes ~ {terms}", FRAME).fit(disp=0) for terms in ("x", "x + z")]
    (test,) = command_json("compare", file, "answer ~ x", "answer ~ x + z")["tests"]
    assert (test["f"], test["chi_squared"]) == (None, pytest.approx(2 * (twins[1].llf - twins[0].llf)))
    chosen = command_json("search", file, "answer ~ x + z", "--method", "backward")["models"][-1]
    assert chosen["aic"] == pytest.approx(min(twin.aic for twin in twins))
    assert command("export", file, "answer ~ x", "--to", tmp_path / "fits.csv").status == 0
    saved = pd.read_csv(tmp_path / "fits.csv")
    assert saved["Fitted P(answer = yes)"].tolist() == pytest.approx(twins[0].predict().tolist())
    assert not [name for name in saved if name.startswith("New case")]


def test_least_squares_does_not_import_statsmodels(file):
    code = (
        f"import cli, sys; cli.main(['fit', {str(file)!r}, 'y ~ x']); sys.exit('statsmodels' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(cli.__file__).parent).returncode == 0
