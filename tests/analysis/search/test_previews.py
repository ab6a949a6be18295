"""The picker's gains and costs, against refitting both models in statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.search import previews
from analysis.search.previews import cost_of_dropping, gains
from tests.builders import dataset_of, edge_cases, fit, random_model


@pytest.mark.parametrize("seed", range(25))
def test_a_gain_compares_both_models_on_the_cases_they_share(seed):
    model = random_model(seed)
    ours = model.fit()
    assert "w" in gains(ours)
    for name, preview in gains(ours).items():
        shared = replace(model, frame=model.frame.assign(y=model.frame.y.where(model.frame[name].notna())))
        before, after = shared.twin(), replace(shared, formula=f"{model.formula} + {name}").twin()
        assert preview.change == pytest.approx(after.rsquared_adj - before.rsquared_adj, abs=1e-10)
        assert preview.lost == ours.model.n - after.nobs


@pytest.mark.parametrize("seed", range(25))
def test_the_cost_of_dropping_a_column(seed):
    model = random_model(seed)
    ours, whole = model.fit(), model.twin()
    same = replace(model, frame=model.frame.assign(y=whole.model.data.orig_endog.y))
    for name in map(str, ours.spec.predictors):
        going = [term for term in ours.spec.terms if name in term.columns]
        rest = " + ".join(str(term) for term in ours.spec.terms if term not in going) or "1"
        expected = replace(same, formula=f"y ~ {rest}").twin().rsquared_adj - whole.rsquared_adj
        assert cost_of_dropping(ours, going).change == pytest.approx(expected, abs=1e-10)


def test_dropping_the_category_that_stands_for_the_intercept():
    both, one = fit(edge_cases(), "y ~ 0 + g + k"), fit(edge_cases(), "y ~ 0 + k")
    expected = one.model.adj_r_squared - both.model.adj_r_squared
    assert cost_of_dropping(both, both.spec.terms[:1]).change == pytest.approx(expected)


def test_hopeless_columns_have_a_reason_and_spoil_no_other():
    odd = {"w": [2 * x for x in range(8)], "few": [1, 2, 3, *[None] * 5], "vast": [1e200, *[1] * 7]}
    found = gains(fit(edge_cases(**odd), "y ~ x"))
    assert [found[name].change for name in odd] == [None] * 3
    assert "adds nothing" in found["w"].why_undefined and found["few"].lost == 5
    assert found["z"].change == pytest.approx(gains(fit(edge_cases(), "y ~ x"))["z"].change)


def test_large_data_are_sampled_and_say_so(monkeypatch):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60_000, 3)), columns=list("abe"))
    dataset = dataset_of(frame.assign(y=frame.a + frame.b + frame.e))
    monkeypatch.setattr(previews, "BUDGET", 2e5)
    preview = gains(fit(dataset, "y ~ a"))["b"]
    assert 5_000 <= preview.sampled < 60_000
    assert preview.change == pytest.approx(1 / 3, abs=0.02)  # b has a third of the variance.
