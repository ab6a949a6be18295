"""Forecasts. Oracles: statsmodels, and recursions written out by hand."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from scipy import stats
from statsmodels.tsa.ar_model import AutoReg

from analysis.prediction.forecast import forecast
from analysis.prediction.future import future_of
from problems import Problem
from reports.forecasts import forecast_table
from tests.builders import dataset_of
from tests.random_panels import ordered_fit


def months(size=96, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"when": pd.date_range("2001-01-01", periods=size, freq="MS"), "t": np.arange(size)})
    frame["x"], frame["season"], errors = random.normal(size=size), np.resize(list("abcd"), size), [0.0]
    for _ in range(size - 1):
        errors.append(0.7 * errors[-1] + random.normal() / 10)
    frame["y"] = np.exp(3 + frame.t / 100 + 0.2 * (frame.season == "b") + 0.05 * frame.x + errors)
    return frame.assign(n=random.poisson(frame.y))


def forecast_of(frame, formula, horizon, typed=(), series="", time="when", **options):
    fit = ordered_fit(
        dataset_of(frame.sample(frac=1, random_state=1) if time else frame), formula, time, **options
    )
    future = future_of(fit, horizon, dict(typed), series)
    return fit, future, forecast(fit, future)


def figures(own):
    return np.c_[own.fit, own.ci_low, own.ci_high, own.pi_low, own.pi_high]


def test_the_calendar_a_pattern_and_typed_values_give_the_predictors():
    frame, later = months(), months(99)[96:].assign(x=[1, 2, 3])
    fit, future, ours = forecast_of(frame, "log(y) ~ t + season + x + year(when)", 3, {"x": "1; 2; 3"})
    twin = smf.ols("np.log(y) ~ t + season + x + when.dt.year", frame).fit()
    assert figures(ours) == approx(
        np.exp(twin.get_prediction(later).summary_frame().drop(columns="mean_se")).to_numpy()
    )
    table = forecast_table(fit, future, ours)
    assert [row[0].text for row in table.cells] == ["2009-01", "2009-02", "2009-03"]
    notes = " ".join(table.notes)
    assert all(
        words in notes for words in ("pattern of the past: t and season", "x goes outside", "run in waves")
    )


def test_later_rows_of_the_file_give_them_too():
    frame = months()
    frame.loc[93:, "y"] = np.nan
    ours = forecast_of(frame, "y ~ x", 3)[2]
    assert ours.fit == approx(smf.ols("y ~ x", frame).fit().predict(frame[93:]).to_numpy())
    with pytest.raises(Problem, match="future values of x"):
        forecast_of(frame, "y ~ x", 4)


def by_hand(twin, path, horizon):
    """The delta method, by central differences of `path(coefficients, errors)`."""
    b, none = twin.params.to_numpy(), np.zeros(horizon)
    of_b = np.array([path(b + step, none) - path(b - step, none) for step in np.eye(len(b)) * 1e-6]) / 2e-6
    of_e = np.array([path(b, step) - path(b, -step) for step in np.eye(horizon) * 1e-6]) / 2e-6
    near = np.einsum("it,ij,jt->t", of_b, twin.cov_params(), of_b)
    margins = stats.t.ppf(0.975, twin.df_resid) * np.sqrt([near, near + twin.scale * (of_e**2).sum(axis=0)])
    return path(b, none)[:, None] + np.c_[none, -margins[0], margins[0], -margins[1], margins[1]]


def test_a_lagged_response_feeds_the_next_forecast_and_widens_its_band():
    frame = months().assign(z=lambda own: np.log(own.y))
    twin = smf.ols("z ~ z.shift(1) + z.shift(4) + x", frame).fit()

    def path(b, errors):
        values = frame.z.tolist()
        for error in errors:
            values.append(b @ [1, values[-1], values[-4], 0.5] + error)
        return np.array(values[len(frame) :])

    for formula in (
        "log(y) ~ lag(log(y), 1) + lag(log(y), 4) + x",
        "log(y) ~ log(lag(y)) + log(lag(y, 4)) + x",
    ):
        ours = forecast_of(frame, formula, 9, {"x": "0.5"})[2]
        assert figures(ours) == approx(np.exp(by_hand(twin, path, 9)), rel=1e-6)
        assert ours.pi_high[-1] / ours.pi_low[-1] > 1.2 * ours.pi_high[0] / ours.pi_low[0]


def test_a_long_autoregression_has_the_band_of_statsmodels():
    frame = months(1500).assign(y=lambda own: np.log(own.y) - own.t / 100)
    theirs = AutoReg(frame.y, 2).fit().get_prediction(1500, 1507)
    ours = forecast_of(frame, "y ~ lag(y, 1) + lag(y, 2)", 8, time="")[2]
    assert ours.fit == approx(theirs.predicted_mean.to_numpy())
    # Theirs takes the coefficients as known, which with so many cases matters little.
    assert ours.pi_high - ours.pi_low == approx(np.diff(theirs.conf_int()).ravel(), rel=0.01)


def test_a_difference_is_added_back_up():
    frame = months().assign(z=lambda own: np.log(own.y).diff())
    twin = smf.ols("z ~ z.shift(1)", frame).fit()

    def path(b, errors):
        steps = [frame.z.iloc[-1]]
        for error in errors:
            steps.append(b @ [1, steps[-1]] + error)
        return np.log(frame.y.iloc[-1]) + np.cumsum(steps[1:])

    ours = forecast_of(frame, "diff(log(y)) ~ lag(diff(log(y)), 1)", 6)[2]
    assert (ours.scale, figures(ours)) == ("y", approx(np.exp(by_hand(twin, path, 6)), rel=1e-6))


def test_one_series_of_a_panel():
    frame = pd.concat([months(40, seed).assign(shop=shop, area=seed) for seed, shop in enumerate("pqr")])
    frame = frame.reset_index(drop=True).assign(before=lambda own: own.groupby("shop").y.shift())
    b = smf.ols("y ~ before + area", frame).fit().params.to_numpy()
    first = b @ [1, frame.y[79], 1]
    ours = forecast_of(frame, "y ~ lag(y, 1) + area", 2, series="q", panel="shop")[2]
    assert ours.fit == approx([first, b @ [1, first, 1]])
    with pytest.raises(Problem, match="Say which shop"):
        forecast_of(frame, "y ~ area", 2, panel="shop")


def test_a_count_is_forecast_only_as_far_as_its_lags_are_known():
    frame = months()
    twin = smf.glm(
        "n ~ t + before", frame.assign(before=frame.n.shift(2)), family=sm.families.Poisson()
    ).fit()
    ours = forecast_of(frame, "n ~ t + lag(n, 2)", 3, family="poisson")[2]
    theirs = twin.get_prediction(pd.DataFrame({"t": [96, 97], "before": frame.n[-2:]})).summary_frame()
    assert figures(ours)[:2, :3] == approx(theirs.drop(columns="mean_se").to_numpy(), rel=1e-5)
    assert np.isnan([ours.fit[2], *ours.pi_low]).all() and "only least squares" in ours.why[2]


@pytest.mark.parametrize(
    ("horizon", "typed", "said"),
    [
        (0, {}, "from 1 to"),
        (3, {}, "future values of x"),
        (3, {"x": "1 2"}, "2 values for 3 periods"),
        (3, {"x": "warm"}, "warm"),
        (3, {"x": "1", "season": "e"}, "never “e”"),
    ],
)
def test_bad_requests_are_named(horizon, typed, said):
    with pytest.raises(Problem, match=said):
        forecast_of(months(), "y ~ x + season", horizon, typed)
