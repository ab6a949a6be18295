"""The model's options on the page."""

import pandas as pd
import statsmodels.formula.api as smf

from tests.builders import EDGE_CASES


def test_hc1_errors_are_offered_stored_and_named(open_page):
    frame = pd.DataFrame(EDGE_CASES)
    page = open_page(frame, "y ~ x")
    assert "Robust (HC1)" in page.text(dialog="model options")
    assert page.send("SetErrors", kind="hc1") is None
    shown = page.text(tab="Overview")
    error = smf.ols("y ~ x", frame).fit(cov_type="HC1").bse["x"]  # Oracle: statsmodels.
    assert f'"{error:.3f}"' in shown
    assert "Robust errors (HC1)" in shown
    assert "Errors are robust (HC1)" in page.text(tab="Inference")
    assert "HC3" not in shown + page.text(tab="Inference") + page.text(tab="Predict")
    assert "no “hc9” standard errors" in str(page.send("SetErrors", kind="hc9"))
