"""Preparing real data by clicks alone. Oracle: R's results, in the checks that come with the data."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from statsmodels.formula.api import ols

from analysis.wording.formats import percent
from tests.browser.driver import ROOT


@pytest.fixture
def work(user, server, shared_data):
    checks = json.loads((shared_data / "work/checks.json").read_text())

    def start(name, response):
        user.upload(server, shared_data / "work" / checks[name]["file"]).choose("Response", response)
        return checks[name]

    return start


def assert_shows(user, check):
    headline = user.text(".headline")
    assert headline.startswith(f"{check['n']:,} ") and f"R² {percent(check['r_squared'])}" in headline
    for name, figures in check.get("coefficients", {}).items():
        estimate, se = (float(text.replace(",", "")) for text in user.table()[name][:2])
        assert (estimate, se) == (
            pytest.approx(figures["estimate"], 5e-4),
            pytest.approx(figures["se"], 5e-3),
        )


def test_ames_prepared(user, work):
    check = work("ames_prepared", "SalePrice")
    user.click("More for SalePrice").click("Use: log(SalePrice)").tick("Overall Qual", "Lot Frontage")
    user.click("More for Gr Liv Area").click("Use: log(`Gr Liv Area`)")
    user.click("More for Year Built").click("Shape").click("Use: spline")
    user.page.locator(".count button").click()
    assert user.settle().table("Missing values")["Lot Frontage"][:2] == ["490", "490"]
    user.click("Fill, with an indicator: Lot Frontage").click("Close")
    user.tick("Neighborhood").click("More for Neighborhood").click("Lump those under")
    assert "22 levels, not applied yet. Other joins 7." in user.text(".levels-editor")
    assert_shows(user.click("Apply"), check)
    assert f", {check['df_residual']:,})" in user.text(".headline")


def test_ames_corrected(user, work):
    check = work("ames_corrected", "SalePrice")
    user.click("More for SalePrice").click("Use: log(SalePrice)").tick("Garage Yr Blt")
    user.click("Case table").click("Leverage").tick("Select Case 2261")
    user.page.get_by_label("Reason").fill("The house was built in 2006")
    user.click("Correct").enter("Right value", "2oo7")
    assert "needs a number" in user.text("#problem")
    user.enter("Right value", "2007").tick("Selected only")
    assert user.text(".corrected") == "2207 2007"
    assert_shows(user.click("Close the case table"), check)
    assert "Reason: The house was built in 2006" in user.tab("Data").table("Preparation")["Garage Yr Blt"][0]
    assert "Garage Yr Blt" not in user.click("Undo").table("Preparation")


def test_air_trend_and_season(user, work):
    check = work("air_trend_and_season", "passengers")
    user.click("More for passengers").click("Use: log(passengers)")
    user.click("More for month").click("Add: trend").click("Add: season by month").click("Close")
    assert_shows(user, check)
    fit, low, high = (f"{figure:.1f}" for figure in check["prediction"].values())
    shown = user.tab("Predict").enter("Value of month", "1961-07-01").text("main")
    assert fit in user.text(".predicted") and f"{low} to {high}" in shown
    assert fit in user.tab("Effects").text(".held-prediction")


def test_bikes_lag_and_a_named_variable(user, work):
    check = work("bikes_lag", "rides")
    user.tick("temp").click("More for date").click("Add: day of the week").click("Lag").click("Add the lag")
    assert_shows(user, check)

    user.click("Add a term").click("Named").choose("Insert a column", "temp")
    user.choose("Insert an operation", "times").choose("Insert a column", "humidity")
    assert user.table("Preview")["Case 1"] == ["0.344167", "0.805833", "0.27734"]
    user.page.get_by_role("textbox", name="Name", exact=True).fill("Muggy")
    user.click("Define and add to the model").click("More for temp").click("Column")
    user.page.get_by_role("textbox", name="Name", exact=True).fill("Warmth")
    user.click("Save")
    assert user.formula() == "rides ~ Warmth + weekday(date) + lag(rides, 1) + Muggy"
    assert user.table()["Warmth"][-1] == "same"


def test_the_manuals_dirty_table(user, server):
    """Oracle: statsmodels, on the table cleaned with pandas."""
    page = (ROOT / "docs/dirty-table.md").read_text(encoding="utf-8")

    def quoted(figure):
        assert figure in page, figure

    def r_squared():
        return re.search(r"R² (\S+)", user.text(".headline"))[1]

    user.upload(server, ROOT / "docs/flats.csv").choose("Response", "rent").tick("area", "age", "district")
    quoted(r_squared())
    user.click("Case table").page.locator("table.cases").get_by_text("610", exact=True).dblclick()
    expect(user.page.get_by_label("Right value")).to_have_js_property("selectionStart", 0)
    user.finished().page.keyboard.type("61\n")
    user.settle().click("Close the case table").click("Clear")
    quoted(r_squared())
    user.click("More for age").click("Column").enter("A value that means missing", "999")
    assert user.text(".headline").startswith("27 of 30")
    user.page.locator(".count button").click()
    user.settle().click("Fill, with an indicator: age").click("Close")
    user.click("More for district").enter("Name of Nroth", "North")
    user.tick("state").click("More for state").click("Score as a number")
    user.click("Move poor up").page.keyboard.press("Enter")  # The arrow keeps the focus as its row moves.
    user.settle().click("Apply")

    flats = pd.read_csv(ROOT / "docs/flats.csv").replace({"Nroth": "North", 610: 61, 999: np.nan})
    flats = flats.assign(gap=flats.age.isna(), state=flats.state.map({"poor": 1, "fair": 2, "good": 3}))
    theirs = ols(
        "rent ~ area + age + gap + district + state", flats.fillna({"age": flats.age.median()})
    ).fit()
    figures = {name: {"estimate": theirs.params[name], "se": theirs.bse[name]} for name in ("area", "state")}
    assert_shows(user, {"n": 30, "r_squared": theirs.rsquared, "coefficients": figures})
    for figure in (r_squared(), *(f"{theirs.params[name]:.2f}" for name in figures)):
        quoted(figure)
