"""The functions that learn from a column or look back in time. Oracles: R's own functions, and pandas."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from analysis.grammar.expression import Name
from analysis.grammar.formula import parse_variable
from analysis.grammar.variables import evaluate
from analysis.prediction.new_cases import conformed, inputs_of, typed_cases
from analysis.preparation.parts import Order
from problems import Problem
from tests.builders import dataset_of, edge_cases, fit

IN_R = """
old <- read.csv("old.csv"); new <- read.csv("new.csv")
library(splines)
for (formula in commandArgs(TRUE)) {
  model <- lm(as.formula(formula), old)
  cat(sprintf("%.15g", c(coef(model), suppressWarnings(predict(model, new)))), "\\n")
}"""
AS_IN_R = [
    "y ~ ns(x, 4) + z",
    "y ~ ns(x, df = 1)",
    "y ~ g * ns(log(z), 3)",
    "y ~ ns(tied, 5)",
    "y ~ poly(x, 4) + scale(z)",
    "y ~ poly(x, 2) * poly(z, 2)",
    "log1p(z) ~ cut(x, c(-Inf, 1950, 1980, Inf)) + ifelse(y > 0, y, 0)",
]


def values(text, dataset):
    column = evaluate(parse_variable(text, dataset), dataset)
    return column.texts(np.arange(len(dataset)))


def test_coefficients_and_predictions_beyond_the_data_are_those_of_r(need, tmp_path):
    need(shutil.which("Rscript"), "R")
    random = np.random.default_rng(1)

    def table(size, reach):
        x, z = random.integers(1950 - reach, 1950 + reach, size), random.lognormal(0, reach / 50, size)
        tied = np.where(random.random(size) < 0.5, 3, x % 9)
        return pd.DataFrame({"x": x, "z": z, "tied": tied, "g": random.choice(list("ab"), size)}).assign(
            y=np.sin(x / 9) + random.normal(size=size)
        )

    old, new = table(200, 50), table(12, 90)
    old.to_csv(tmp_path / "old.csv"), new.to_csv(tmp_path / "new.csv")
    printed = subprocess.check_output(["Rscript", "-e", IN_R, *AS_IN_R], cwd=tmp_path, text=True)
    for formula, line in zip(AS_IN_R, printed.splitlines(), strict=True):
        model = fit(dataset_of(old), formula)
        ours = [*model.coefficients.estimate, *model.predict(dataset_of(new)).fit]
        assert ours == pytest.approx(np.loadtxt(io.StringIO(line)), rel=1e-7), formula


def test_categories_are_made_as_documented():
    data = edge_cases(k=["p", "q", "p", None, "r", "p", "q", "s"])
    assert values("lump(k, 2)", data) == ["p", "q", "p", "", "Other", "p", "q", "Other"]
    assert values("fill(k)", data) == ["p", "q", "p", "Missing", "r", "p", "q", "s"]
    assert values("cut(x, c(6, 1, 3))", data) == ["", *["(1,3]"] * 2, *["(3,6]"] * 3, "", ""]
    assert values("cut(x, 2)", data) == [*["(0.993,4.5]"] * 4, *["(4.5,8.01]"] * 4]  # As R labels them.
    assert values('ifelse(x > 6, "late", k)', data) == ["p", "q", "p", "", "r", "p", "late", "late"]


def test_the_calendar():
    days = pd.Series(pd.to_datetime(["1969-12-31 23:00", "2024-02-29 00:00", None, "2024-10-06 12:00"]))
    data = dataset_of({"d": days})
    assert values("year(d)", data) == ["1969", "2024", "", "2024"]
    assert values("quarter(d)", data) == ["Q4", "Q1", "", "Q4"]
    assert values("month(d)", data) == days.dt.strftime("%b").fillna("").tolist()
    assert values("weekday(d)", data) == days.dt.strftime("%a").fillna("").tolist()


def test_a_filled_number_is_the_median_with_an_indicator():
    z = pd.Series([2, None, 5, 3, None, 4, 9, 6])
    data = edge_cases(z=z, filled=z.fillna(4.5), gap=z.isna())
    ours, by_hand = fit(data, "y ~ fill(z)"), fit(data, "y ~ filled + gap")
    assert ours.coefficients.name.tolist() == ["Intercept", "fill(z)", "fill(z)[missing]"]
    assert ours.coefficients.estimate.tolist() == pytest.approx(by_hand.coefficients.estimate.tolist())
    assert ours.predict(typed_cases(ours, [{"z": ""}])).fit == pytest.approx(by_hand.per_case.fitted[1])
    # Where the fit has no such case, it has no indicator.
    assert len(fit(data, "y ~ fill(z)", omitted=[2, 5]).coefficients) == 2


def test_a_new_level_is_rare():
    model = fit(edge_cases(k=list("ppppqqrs")), "y ~ lump(k, 2)")
    assert model.predict(typed_cases(model, [{"k": "new"}])).fit == pytest.approx((14.3 + 25) / 2)


@pytest.fixture
def panel():
    frame = pd.DataFrame(
        [(g, t) for g in "ab" for t in pd.date_range("2020-01-01", periods=12, freq="QS")], columns=["g", "t"]
    )
    frame["y"] = np.random.default_rng(0).normal(size=24).round(2)
    frame["before"] = frame.groupby("g").y.shift(1)
    frame["change"] = frame.groupby("g").y.diff(2)
    return frame


def in_order(frame, formula):
    return fit(dataset_of(frame), formula, order=Order(Name("t"), Name("g")))


def test_lags_follow_the_time_and_stop_at_a_gap(panel):
    panel.loc[6, "before"], panel.loc[7, "change"] = np.nan, np.nan
    shuffled = panel.drop(index=5).sample(frac=1, random_state=0)
    data = in_order(shuffled, "y ~ 1").dataset
    assert values("lag(y)", data) == values("lag(y, k = 1)", data) == values("before", data)
    assert values("diff(y, 2)", data) == values("change", data)


def test_a_later_date_is_no_extrapolation_for_a_season_alone(panel):
    for formula, beyond in (("y ~ quarter(t)", False), ("y ~ quarter(t) + t", True)):
        model = in_order(panel, formula)
        assert model.predict(typed_cases(model, [{"t": "2030-01-01"}])).extrapolated.tolist() == [beyond]


def test_a_new_case_states_its_lag_or_gives_its_time(panel):
    model = in_order(panel, "y ~ lag(y, 1)")
    intercept, slope = model.coefficients.estimate
    assert list(inputs_of(model)) == ["lag(y, 1)"]
    assert model.predict(typed_cases(model, [{"lag(y, 1)": "2"}])).fit == pytest.approx(intercept + 2 * slope)
    times = pd.to_datetime(["2023-04-01", "2023-01-01", "2023-01-01", "2023-04-01", "2023-01-01"])
    table = dataset_of({"g": list("bbaac"), "t": times, "y": [None, 7, None, None, None]})
    found = model.predict(conformed(model, table))
    earlier = np.array([7, panel.y[23], panel.y[11], np.nan, np.nan])
    assert found.fit == pytest.approx(intercept + slope * earlier, nan_ok=True)
    assert "no case has its earlier value" in found.why[3]
    with pytest.raises(Problem, match=r"needs a value of lag\(y, 1\)"):
        typed_cases(model, [{"y": "2"}])


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("fill(y) ~ x", "never filled"),
        ("y ~ fill(ns(x, 2))", "several columns"),
        ("y ~ I(fill(lag(x)) + fill(z))", "two filled"),
        ("ns(y, 2) ~ x", "several columns"),
        ("y ~ ns(x, 9)", "8 different values"),
        ("y ~ ns(x, 2.5)", "whole number"),
        ("y ~ poly(g, 2)", "holds categories"),
        ("y ~ lag(x, 0)", "whole number"),
        ("y ~ lag(x, z)", "whole number"),
        ("y ~ month(x)", "does not hold dates"),
        ("y ~ cut(x, c(1, 1))", "all different"),
        ("y ~ cut(x, c(1, z))", "not a number"),
        ("y ~ I(x + c(1, 2))", "not a function"),
        ("y ~ ifelse(x, 1, 2)", "starts with a condition"),
        ('y ~ ifelse(x > 2, "a", 2)', "words on one side"),
    ],
)
def test_what_has_no_meaning_is_refused(formula, words):
    with pytest.raises(Problem, match=words):
        fit(edge_cases(), formula)
