"""Residuals in the order of time. Oracle: statsmodels, on the sorted cases."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx
from statsmodels.stats.diagnostic import acorr_breusch_godfrey
from statsmodels.tsa.stattools import acf

from analysis.diagnostics.serial import (
    autocorrelations,
    breusch_godfrey,
    durbin_watson,
    moments,
    residual_series,
)
from analysis.pipeline.covariance import NeweyWest
from reports.conditions import independence
from tests.builders import dataset_of, fit
from tests.random_panels import random_panel


def in_order(panel, *by):
    return (
        panel.frame.drop(index=[*panel.flagged, *panel.omitted]).dropna(subset=["a", *by]).sort_values([*by])
    )


@pytest.mark.parametrize("seed", range(4))
def test_one_series(seed):
    panel = random_panel(seed).with_terms("a + b + twice")
    ours, frame = panel.fit(time="day"), in_order(panel, "day")
    roots = np.sqrt(frame.w) if panel.weights else frame.w * 0 + 1
    twin = smf.ols("I(y * roots) ~ 0 + roots + I(a * roots) + I(b * roots)", frame.assign(roots=roots)).fit()
    found, residuals = autocorrelations(ours).values, twin.resid.to_numpy()
    if not panel.weights:  # Theirs take out the mean, and add a constant.
        assert found == approx(acf(residuals, nlags=len(found))[1:])
        test = breusch_godfrey(ours, residual_series(ours))
        assert (test.statistic, test.p) == approx(acorr_breusch_godfrey(twin, 1)[:2])
    lagged = np.column_stack([twin.model.exog, np.append(0, residuals[:-1])])
    explained = (lagged @ np.linalg.lstsq(lagged, residuals)[0]) @ residuals / twin.ssr
    assert breusch_godfrey(ours, residual_series(ours)).statistic == approx(len(frame) * explained)


def test_no_pair_spans_two_series(monkeypatch):
    monkeypatch.setattr("analysis.diagnostics.serial.BLOCK_ROWS", 16)
    panel = replace(random_panel(4), flagged=()).with_terms("a + firm")
    ours, frame = panel.fit(time="year", panel="firm"), in_order(panel, "firm", "year")
    twin = smf.ols("y ~ a + firm", frame).fit()
    series, by_firm = residual_series(ours), twin.resid.groupby(frame.firm)
    assert durbin_watson(ours, series).statistic == approx((by_firm.diff() ** 2).sum() / twin.ssr)
    assert autocorrelations(ours).values[1] == approx((twin.resid * by_firm.shift(2)).sum() / twin.ssr)
    space = np.linalg.svd(twin.model.exog)[0][:, twin.model.rank :]
    steps = np.diff(space, axis=0)[(frame.firm == frame.firm.shift())[1:]]
    roots = np.linalg.eigvalsh(steps.T @ steps)
    assert moments(ours, series) == approx((roots.mean(), 2 * roots.var() / (len(roots) + 2)))


@pytest.mark.parametrize(
    ("terms", "said"),
    [("a + lag(b)", "Durbin-Watson"), ("a + lag(y)", "Breusch-Godfrey"), ("lag(y) + firm", "No test holds")],
)
def test_a_lagged_response_changes_the_test(terms, said):
    assert independence(random_panel(0).with_terms(terms).fit(time="year", panel="firm")).evidence.startswith(
        said
    )


def test_newey_west_errors_warn_of_waves_that_outlast_their_lags():
    noise = np.random.default_rng(1).normal(size=409)
    waves = np.convolve(noise, np.ones(10), "valid")  # Independent from lag 10.
    dataset = dataset_of({"y": waves.tolist()})

    def cautions(lags):
        return NeweyWest(lags).cautions(fit(dataset, "y ~ 1"))

    assert f"at lag 3 (r {acf(waves)[3]:.2f})" in cautions(2)[0]
    assert cautions(12) == []
