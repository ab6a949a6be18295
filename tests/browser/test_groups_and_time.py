"""A panel and a forecast, by clicks alone. Oracle: R's results, in the checks that come with the data."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf


@pytest.fixture
def checks(shared_data):
    return json.loads((shared_data / "work/checks.json").read_text())


def figures(texts):
    return [float(text.replace("−", "-").replace(",", "")) for text in texts]


def assert_coefficients(user, check):
    shown = user.table()
    for name, own in check["coefficients"].items():
        assert figures(shown[name][:2]) == pytest.approx([own["estimate"], own["se"]], rel=5e-3), name


def test_the_wage_equation_pooled_and_with_fixed_effects(new_user, server, shared_data, checks):
    user = new_user(width=1366, height=700).upload(server, shared_data / "work/wagepan.csv")
    user.choose("Response", "lwage").tick("educ", "black", "hisp", "exper", "married", "union")
    user.click("More for exper").click("Shape").click("Use: polynomial")
    user.click("More for year").click("Shape").click("Treat as a category")
    user.click("Model options").choose("Cluster by", "nr").click("Close")
    assert_coefficients(user, checks["wages_pooled_clustered"])
    assert "545 clusters" in user.text(".sheet")

    user.click("Model options").tick("Fixed effects for nr").click("Close").finished()
    assert_coefficients(user.screenshot("fixed-effects"), checks["wages_fixed_effects_clustered"])
    assert user.table()["educ"][0] == "–"
    assert "within R²" in user.text(".headline")

    user.tab("Contrasts").click("married").click("union")
    married, union = (
        checks["wages_fixed_effects_clustered"]["coefficients"][own] for own in ("married", "union")
    )
    (difference,) = figures(user.table("Linear combinations")["married = union"][:1])
    assert difference == pytest.approx(married["estimate"] - union["estimate"], rel=1e-3)
    assert "In order of year within nr" in user.tab("Time").click("Use this order").text(".sheet")


def test_a_years_forecast_of_the_air_passengers(new_user, server, shared_data, checks):
    file = shared_data / "work/air_passengers.csv"
    user = new_user(width=1366, height=700).upload(server, file).choose("Response", "passengers")
    user.page.on("dialog", lambda question: question.accept())
    user.click("More for passengers").click("Use: log(passengers)")
    user.click("More for month").click("Add: trend").click("Add: season by month").click("Close")
    user.tab("Forecast").click("Use this order").finished().screenshot("forecast")
    forecasts = user.table("Forecast of passengers")
    assert list(forecasts) == [f"1961-{month:02}" for month in range(1, 13)]
    expected = list(checks["air_trend_and_season"]["prediction"].values())
    assert figures(forecasts["1961-07"][:3]) == pytest.approx(expected, abs=0.06)
    assert "Durbin-Watson" in user.tab("Time").finished().text(".verdict")

    user.tab("Validation").click("Hold them out").click("Score steps 5 and 6").finished()
    cases = pd.read_csv(file, parse_dates=["month"]).assign(
        day=lambda own: (own.month - own.month[0]).dt.days
    )
    twin = smf.ols("np.log(passengers) ~ day + C(month.dt.month)", cases[:-29]).fit()
    errors = (cases.passengers - np.exp(twin.predict(cases)))[-29:]
    scores = user.table('Hold-out of 29 cases at the end, where month >= \\"1958-08-01\\"')
    assert figures(scores["Step 6"][:1]) == pytest.approx([np.sqrt((errors**2).mean())], rel=1e-3)
