"""The tests of the four conditions, against statsmodels, R and simulation."""

import shutil
import subprocess

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import durbin_watson as their_durbin_watson

from analysis.dataset import Column
from analysis.diagnostics import serial
from analysis.diagnostics.normality import normal_quantiles
from analysis.diagnostics.residuals import (
    added_term_test,
    breusch_pagan,
    breusch_pagan_on_predictors,
    curvature_test,
    judged_rows,
    weighted_residuals,
)
from analysis.diagnostics.serial import moments, residual_series
from analysis.diagnostics.smoother import level_means, smooth, span_for
from analysis.grammar.expression import Name
from tests.builders import EDGE_CASES, RandomModel, dataset_of, edge_cases, fit, random_model

SEEDS = range(20)


def durbin_watson(ours, by=None):
    return serial.durbin_watson(ours, residual_series(ours, by))


def without_flags(model):
    """Oracle: statsmodels on the cases that are neither flagged nor omitted."""
    return RandomModel(model.frame, model.formula, model.weights, (), (*model.omitted, *model.flagged)).twin()


@pytest.mark.parametrize("seed", SEEDS)
def test_residual_tests_match_statsmodels(seed):
    model = random_model(seed)
    ours, twin = model.fit(), without_flags(model)
    residuals = np.asarray(twin.wresid)
    assert weighted_residuals(ours)[judged_rows(ours)] == pytest.approx(residuals, abs=1e-8)
    assert durbin_watson(ours).statistic == pytest.approx(their_durbin_watson(residuals), rel=1e-8)
    for test, columns in [
        (breusch_pagan(ours), sm.add_constant(np.asarray(twin.fittedvalues))),
        (breusch_pagan_on_predictors(ours), twin.model.exog),
    ]:
        assert (test.statistic, test.p) == pytest.approx(het_breuschpagan(residuals, columns)[:2], rel=1e-8)


@pytest.mark.parametrize("seed", SEEDS)
def test_tukeys_test_matches_a_refit(seed):
    model = random_model(seed)
    ours, twin = model.fit(), without_flags(model)
    columns = np.column_stack([twin.model.exog, twin.fittedvalues**2])
    test = curvature_test(ours, ours.per_case.fitted)
    if np.linalg.matrix_rank(columns) < columns.shape[1]:
        assert test is None
    else:
        wider = sm.WLS(twin.model.endog, columns, twin.model.weights).fit(method="qr")
        assert (test.statistic, test.p) == pytest.approx(
            (wider.tvalues[-1] ** 2, wider.pvalues[-1]), rel=1e-6
        )


def test_an_unused_category_is_one_test():
    # Oracle: R, anova(lm(y ~ x), lm(y ~ x + k)).
    test = added_term_test(fit(edge_cases(), "y ~ x"), Name("k"))
    assert (test.statistic, test.df, test.p) == pytest.approx((0.5123, 2, 0.63375), abs=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_durbin_watson_moments_match_the_eigenvalues(seed, monkeypatch):
    monkeypatch.setattr("analysis.diagnostics.serial.BLOCK_ROWS", 16)
    model = random_model(seed)
    ours, design = model.fit(), without_flags(model).model.wexog
    order = np.random.default_rng(seed).permutation(len(design))
    space = np.linalg.svd(design[order])[0][:, design.shape[1] :]
    # d is a mean of these, weighted by independent chi-squares.
    roots = np.linalg.svd(np.diff(space, axis=0), compute_uv=False) ** 2
    expected = roots.mean(), 2 * roots.var() / (len(roots) + 2)
    when = np.zeros(len(ours.dataset))
    when[judged_rows(ours)[order]] = np.arange(len(order))
    assert moments(ours, residual_series(ours, Column("when", "number", when))) == pytest.approx(
        expected, rel=1e-8
    )


def test_durbin_watson_p_matches_simulation():
    random = np.random.default_rng(3)
    x, errors = np.arange(25.0), random.normal(size=26)
    test = durbin_watson(fit(dataset_of({"x": x, "y": x + errors[1:] + 0.4 * errors[:-1]}), "y ~ x"))
    draws = random.normal(size=(25, 200_000))
    design = sm.add_constant(x)
    simulated = their_durbin_watson(draws - design @ np.linalg.lstsq(design, draws)[0])
    assert test.p == pytest.approx(
        2 * min(np.mean(simulated < test.statistic), np.mean(simulated > test.statistic)), abs=0.004
    )


def test_order_by_a_column_and_with_gaps():
    dataset = edge_cases(when=[8, 1, 5, 3, 7, 2, 6, 4], gappy=[8, 1, None, 3, 7, 2, 6, 6])
    residuals = sm.OLS(EDGE_CASES["y"], sm.add_constant(EDGE_CASES["x"])).fit().resid
    model = fit(dataset, "y ~ x")
    expected = their_durbin_watson(residuals[[1, 5, 3, 7, 2, 6, 4, 0]])
    assert durbin_watson(model, dataset.column("when")).statistic == pytest.approx(expected)
    gappy = residual_series(model, dataset.column("gappy"))
    assert (serial.durbin_watson(model, gappy).p, gappy.unplaced, gappy.tied) == (None, 1, True)


def test_normal_scores_match_r(need):
    need(shutil.which("Rscript"), "R")
    x, y = (f"c({', '.join(map(str, EDGE_CASES[name]))})" for name in "xy")
    script = f"x <- {x}; y <- {y}; cat(format(qqnorm(rstudent(lm(y ~ x)), plot.it = FALSE)$x, digits = 12))"
    printed = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, check=True).stdout
    assert normal_quantiles(fit(edge_cases(), "y ~ x")).scores == pytest.approx(
        list(map(float, printed.split()))
    )


@pytest.mark.parametrize("size", [15, 200, 3_000])
def test_the_envelope_holds_normal_errors_and_not_skewed_ones(size):
    random = np.random.default_rng(size)

    def strays(errors):
        return normal_quantiles(fit(dataset_of({"x": random.normal(size=size), "y": errors}), "y ~ x"))

    assert np.mean([strays(random.normal(size=size)).outside > 0 for _ in range(200)]) <= 0.05
    assert strays(random.normal(size=size) ** 6).outside


def test_skewness_matches_scipy():
    twin = sm.OLS(EDGE_CASES["y"], sm.add_constant(EDGE_CASES["x"])).fit()
    expected = stats.skew(twin.get_influence().resid_studentized_internal)
    assert normal_quantiles(fit(edge_cases(), "y ~ x")).skewness == pytest.approx(expected)


@pytest.mark.parametrize(("size", "tolerance"), [(20, 1e-8), (300, 1e-8), (5_000, 0.02)])
@pytest.mark.parametrize("skewed", [False, True])
def test_the_smoother_is_lowess(size, tolerance, skewed):
    random = np.random.default_rng(size)
    x = random.lognormal(size=size) if skewed else random.normal(size=size)
    y = np.sin(x) + random.normal(size=size) / 3
    at, ours = smooth(np.append(x, np.nan), np.append(y, 99))
    theirs = sm.nonparametric.lowess(y, x, frac=span_for(size), it=0, xvals=at)
    assert ours == pytest.approx(theirs, abs=tolerance)


def test_few_values_are_smoothed_by_their_means():
    x, y = np.array([0.0, 0, 1, 1, -1]), np.array([1.0, 3, 5, 9, 50])
    assert np.array(level_means(x, y)).tolist() == [[0, 1], [2, 7]]
    assert np.array(smooth(x[:4], y[:4])).tolist() == [[0, 1], [2, 7]]
