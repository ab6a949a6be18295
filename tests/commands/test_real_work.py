"""Real tables, from the command line. Oracle: R, in the checking data's work/checks.json."""

import json

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx


def found_in(result, key, expected):
    """The part of a command's JSON that a check names."""
    if key == "coefficients":
        return {row["name"]: row for row in result[key]}
    if key == "prediction":
        return result["predictions"][0]
    if key.startswith("case_"):
        return next(row for row in result["cases"] if f"case_{row['case']}" == key)
    if "models" in result:
        return [model[key] for model in result["models"]]
    return result[key] if isinstance(expected, list) else result["model"][key]


def assert_matches(found, expected, where):
    if isinstance(expected, dict):
        for key, part in expected.items():
            assert_matches(found[key], part, (*where, key))
    elif isinstance(expected, list):
        for place, pair in enumerate(zip(found, expected, strict=True)):
            assert_matches(*pair, (*where, place))
    elif where[-1] == "p":  # R's Studentized range is good to about 8 decimals.
        assert found == approx(expected, abs=1e-8), where
    else:  # Its glm takes errors and leverages from the weights before its last step.
        assert found == (expected if isinstance(expected, str) else approx(expected, rel=1e-5)), where


def test_every_check(command_json, shared_data):
    checks = json.loads((shared_data / "work/checks.json").read_text())
    assert checks
    for name, check in checks.items():
        command, *arguments = check.pop("call")
        result = command_json(command, shared_data / "work" / check.pop("file"), *arguments)
        for key, expected in check.items():
            assert_matches(found_in(result, key, expected), expected, (name, key))


def test_a_years_forecast_is_the_prediction_of_each_month(command_json, shared_data):
    check = json.loads((shared_data / "work/checks.json").read_text())["air_trend_and_season"]
    words = "fit", shared_data / "work/air_passengers.csv", check["call"][1], "--forecast", 12
    forecasts = command_json(*words, "--time", "month")["forecasts"]
    assert_matches(forecasts[6], check["prediction"] | {"time": "1961-07-01"}, ())


def test_combinations_folds_and_future_values(command, command_json, edge_file):
    # Oracle: statsmodels.
    path = edge_file()
    twin = smf.ols("y ~ x + z", pd.read_csv(path)).fit()
    words = "--test", "x = 2*z", "--test", "Intercept", "--forecast", 2, "--future", "z=4 5", "--time", "x"
    result = command_json("fit", path, "y ~ x + z", *words)
    assert result["hypothesis"]["combinations"][0]["p"] == approx(twin.t_test("x = 2*z").pvalue)
    assert result["hypothesis"]["joint"]["f"] == approx(twin.f_test("x = 2*z, Intercept").fvalue)
    assert [own["fit"] for own in result["forecasts"]] == approx(
        twin.predict(pd.DataFrame({"x": [9, 10], "z": [4, 5]})).tolist()
    )
    assert "All together: F(2, 5)" in command("fit", path, "y ~ x + z", *words).out
    (model,) = command_json("compare", path, "y ~ x + z", "--folds", 8)["models"]
    assert model["cv_rmse"] ** 2 == approx((twin.get_influence().resid_press ** 2).mean())
    last, meeting = (
        command_json("compare", path, "y ~ z", "--time", "x", "--holdout", own) for own in ("25%", "x > 6")
    )
    assert last["models"] == meeting["models"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["fit", "y ~ z", "--forecast", 2], "future values of z"),
        (["fit", "y ~ z", "--future", "z=1"], "is for a forecast"),
        (["fit", "y ~ z", "--forecast", 2, "--future", "z"], "cannot read"),
        (["fit", "y ~ z", "--forecast", 2, "--future", "zz=1"], "no column"),
        (["fit", "y ~ z", "--forecast", 2, "--future", "z=1", "--future", "g=a"], "no values of g"),
        (["compare", "y ~ z"], "only one formula"),
        (["compare", "y ~ z", "--holdout", "x > 8"], "No case meets"),
        (["compare", "y ~ z", "--holdout", "100%"], "all of them"),
        (["compare", "y ~ z", "--holdout", "x > 1"], "Only one case"),
    ],
)
def test_bad_requests_are_named(command, edge_file, words, said):
    outcome = command(words[0], edge_file(), *words[1:])
    assert (outcome.status, outcome.out) == (1, "") and said in outcome.err
