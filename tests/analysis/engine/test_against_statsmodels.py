"""Seeded random models against statsmodels and against refits that leave a case out, to 1e-8."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from analysis import passes
from analysis.engine import r_factor
from tests.builders import random_model

close = partial(pytest.approx, rel=1e-8, abs=1e-11)


def assert_same_as_twin(model):
    ours, twin = model.fit(), model.twin()
    summary, cases = ours.model, ours.per_case
    assert (summary.n, summary.df_residual) == (twin.nobs, twin.df_resid)
    assert (summary.r_squared, summary.adj_r_squared, summary.rss, summary.f, summary.f_p) == close(
        (twin.rsquared, twin.rsquared_adj, twin.ssr, twin.fvalue, twin.f_pvalue)
    )
    # statsmodels does not count sigma as a parameter.
    assert (summary.aic, summary.bic) == close((twin.aic + 2, twin.bic + np.log(twin.nobs)))
    limits = twin.conf_int()
    assert len(ours.per_coefficient) == len(twin.params)
    for row in ours.per_coefficient:
        expected = (twin.params, twin.bse, twin.pvalues, limits[0], limits[1])
        assert (row.estimate, row.se, row.p, row.ci_low, row.ci_high) == close(
            tuple(column[model.twin_name(row)] for column in expected)
        )
    rows = twin.resid.index.to_numpy() - 1
    leverage = (np.linalg.qr(twin.model.wexog)[0] ** 2).sum(axis=1)
    np.testing.assert_array_equal(ours.sample.rows, rows)
    np.testing.assert_allclose(cases.leverage[rows], leverage, rtol=1e-8, atol=1e-14)
    np.testing.assert_allclose(cases.residual[rows], twin.resid, rtol=1e-8, atol=1e-8)
    np.testing.assert_allclose(cases.fitted[rows], twin.fittedvalues, rtol=1e-8, atol=1e-8)

    for row in (np.nanargmax(np.abs(cases.studentized)), np.nanargmax(cases.cook)):
        without, place = model.twin(without=[row + 1]), np.searchsorted(rows, row)
        moved = twin.model.wexog @ (twin.params - without.params)
        assert cases.studentized[row] == close(
            twin.wresid.iloc[place] / np.sqrt(without.scale * (1 - leverage[place]))
        )
        assert cases.cook[row] == close(moved @ moved / (len(twin.params) * twin.scale))
        assert cases.dffits[row] == close(moved[place] / np.sqrt(without.scale * leverage[place]))


@pytest.mark.parametrize("seed", range(40))
def test_small_models(seed):
    assert_same_as_twin(random_model(seed))


def sorted_data(frame):
    return frame.sort_values(["g", "a"]).set_axis(frame.index)


def rare_baseline(frame):
    return frame.assign(
        h=np.where(frame.index % 150 == 149, "u", "v"), g=frame.g.where(frame.index % 40 == 0, "r")
    )


def extreme_weights(frame):
    return frame.assign(w=np.geomspace(1e-8, 1e8, len(frame)))


@pytest.mark.parametrize("path", ["cholesky", "householder"])
@pytest.mark.parametrize("change", [lambda frame: frame, sorted_data, rare_baseline, extreme_weights])
@pytest.mark.parametrize("seed", range(2))
def test_several_blocks(seed, change, path, monkeypatch):
    model = random_model(seed, size=2 * passes.BLOCK_ROWS + 700)
    model = replace(
        model, frame=change(model.frame), weights="w" if change is extreme_weights else model.weights
    )
    monkeypatch.setattr(passes, "BLOCK_VALUES", 0)  # So that threads share even these few cases.
    if path == "householder":
        monkeypatch.setattr(r_factor, "WELL_CONDITIONED", 0)
    else:
        monkeypatch.setattr(r_factor, "householder", lambda _: pytest.fail("Cholesky was not used"))
    assert_same_as_twin(model)


@pytest.mark.parametrize("seed", range(12))
def test_robust_errors(seed):
    model = replace(random_model(seed, size=5000 if seed < 2 else None), flagged=())
    twin = model.twin(cov_type="HC3", use_t=True)
    for row in model.fit(standard_errors="hc3").per_coefficient:
        assert (row.se, row.p) == close((twin.bse[model.twin_name(row)], twin.pvalues[model.twin_name(row)]))


@pytest.mark.parametrize("seed", range(3))
def test_press_and_prediction_errors(seed):
    model = replace(random_model(seed), flagged=(), omitted=())
    ours, design = model.fit(), model.twin().model
    total = 0.0
    for place, row in enumerate(ours.sample.rows):
        x, y = np.delete(design.wexog, place, axis=0), np.delete(design.wendog, place)
        total += (design.wendog[place] - design.wexog[place] @ np.linalg.lstsq(x, y)[0]) ** 2
        if place < 3:
            errors = model.fit(omitted=[row + 1]).prediction_errors(np.array([row]))
            assert errors.error / errors.se == close([ours.per_case.studentized[row]])
    assert ours.press == close(total)


def test_one_sided_tests_and_other_levels():
    model = random_model(1)
    twin = model.twin()
    for row in model.fit(alternative="greater", confidence=0.9).per_coefficient:
        name = model.twin_name(row)
        half = twin.pvalues[name] / 2
        assert (row.p, row.ci_low) == close((half if row.t > 0 else 1 - half, twin.conf_int(0.1)[0][name]))
