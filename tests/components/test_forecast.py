"""The Time and Forecast views, through the page's own commands. Oracle: statsmodels."""

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis.building.likely_order import likely_order
from analysis.model.spec import ModelSpec
from analysis.prediction.future import future_of
from tests.builders import dataset_of
from tests.random_panels import ordered_fit
from tests.workspace.history.test_holdout import SHOPS
from workspace.history.splits import usual_split
from workspace.history.steps import spec_of


def test_a_forecast_asks_for_what_the_calendar_lacks_and_each_series_has_its_own(open_page):
    first, second = sorted(set(SHOPS.shop))[:2]
    page = open_page(SHOPS, "y ~ x + shop")
    assert "say what orders the cases" in page.text(tab="Forecast")
    assert page.send("SetOrder", time="month", panel="shop") is None

    def shown(series, **more):
        options = {"forecast.series": series, "forecast.periods": "2", f"future.{first}.x": "1 2"}
        return page.text(tab="Forecast", **options | more)

    new = pd.DataFrame({"x": [1, 2], "shop": first})
    for figure in smf.ols("y ~ x + shop", SHOPS).fit().predict(new):
        assert f'"{figure:.3f}"'.replace("-", "−") in shown(first)
    assert "needs the future values of x" in shown(second)
    for periods, said in (("3", "2 values for 3 periods"), ("two", "not a number"), ("0", "from 1 to")):
        text = shown(first, **{"forecast.periods": periods})
        assert said in text and "Future values of x" in text
    page.send("AddTerms", terms="factor(month)")
    assert "cannot be carried forward" in shown(first)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Year": [1, 2, 3, 4], "firm": [1, 1, 2, 2]}, ("Year", "")),
        ({"x": [1, 2, 3, 4], "year": [1, 2, 1, 2], "firm": [7, 7, 8, 8]}, ("year", "firm")),
        ({"x": [1, 2, 3, 4], "year": [1, 1, 1, 2]}, ("year", "")),
        ({"x": [1, 2, 3, 4], "yearly": [1, 2, 3, 4]}, ("", "")),
    ],
)
def test_the_likely_order(columns, expected):
    assert likely_order(dataset_of(pd.DataFrame(columns)), ModelSpec()) == expected


@pytest.mark.parametrize(
    ("terms", "kind"), [("shop", "last"), ("factor(month)", "clusters"), ("shop + factor(month)", "random")]
)
def test_the_usual_holdout_is_one_that_the_model_can_predict(open_page, terms, kind):
    page = open_page(SHOPS, f"y ~ x + {terms}")
    page.send("SetOrder", time="month", panel="shop")
    page.send("SetErrors", cluster="shop")
    assert usual_split(spec_of(page.store, page.workspace, 3)).kind == kind


@pytest.mark.parametrize(
    ("step", "expected"), [("MS", "2020-07"), ("QS", "2021 Q3"), ("YS", "2026-01-01"), ("ME", "2020-07-31")]
)
def test_a_forecast_writes_its_periods_as_the_data_have_them(step, expected):
    frame = pd.DataFrame({"t": pd.date_range("2020-01-01", periods=6, freq=step), "y": [1, 3, 2, 5, 4, 7]})
    assert future_of(ordered_fit(dataset_of(frame), "y ~ t", time="t"), 1, {}).time_texts == [expected]
