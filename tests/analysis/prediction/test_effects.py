"""The profiler, the adjusted cases and the test of parallel lines, against statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analysis.prediction.new_cases import inputs_of
from analysis.prediction.parallel import parallel_test
from analysis.prediction.profiles import adjusted_response, profile, surface
from tests.builders import random_model


def typical(fit):
    return {name: own.typical for name, own in inputs_of(fit).items()}


def test_a_column_moves_every_term_that_it_is_in():
    model = replace(random_model(1), formula="y ~ a * g + I(a*a) + b", flagged=())
    fit, twin = model.fit(), model.twin()
    held, inputs = typical(fit) | {"b": 0.05, "g": 1}, inputs_of(fit)
    curve = profile(fit, held, inputs["a"])
    expected = twin.predict(pd.DataFrame({"a": curve.values, "b": 0.05, "g": "q"}))
    np.testing.assert_allclose(curve.predictions.fit, expected, rtol=1e-8)
    x, y, z = surface(fit, held, inputs["a"], inputs["b"])
    assert z[3, 20] == pytest.approx(twin.predict(pd.DataFrame({"a": [x[20]], "b": y[3], "g": "q"}))[0])


def test_an_adjusted_case_keeps_its_residual():
    model = replace(random_model(2), formula="y ~ a + g + b", flagged=())
    fit, inputs = model.fit(), inputs_of(model.fit())
    ours = adjusted_response(fit, typical(fit) | {"b": 0.3}, (inputs["a"], inputs["g"]), fit.core)
    expected = model.frame.y + model.twin().params["b"] * (0.3 - model.frame.b)
    np.testing.assert_allclose(ours[fit.core], expected.to_numpy()[fit.core], rtol=1e-8)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("formula", ["y ~ a + g + b", "y ~ a * g + b", "y ~ a:g + b"])
@pytest.mark.parametrize("errors", ["classical", "hc3"])
def test_parallel_lines_agree_with_statsmodels(seed, formula, errors):
    model = replace(random_model(seed), formula=formula, flagged=())
    ours = parallel_test(model.fit(standard_errors=errors), "a", "g")
    twin = replace(model, formula="y ~ a * g + b").twin(cov_type="HC3" if errors == "hc3" else "nonrobust")
    theirs = twin.f_test(np.eye(len(twin.params))[[":" in name for name in twin.params.index]])
    assert (ours.df, ours.df_residual) == (2, twin.df_resid)
    assert (ours.f, ours.p) == pytest.approx((theirs.fvalue, theirs.pvalue), rel=1e-8)
    assert {term.name for term in ours.parallel.terms} == {"a", "g", "b"}
