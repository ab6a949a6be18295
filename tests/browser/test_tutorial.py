"""The tutorial's clicks work, and show what it says they show."""

from docs.pictures.make import follow_tutorial
from tests.browser.driver import ROOT


def test_the_tutorial(user, server, tmp_path):
    # Oracle: statsmodels' OLS on its statecrime data, with and without the District of Columbia.
    seen = follow_tutorial(user, server, tmp_path)
    assert "R² 48.0%" in seen["first-look"]
    assert "hs_grad 0.2377 0.224 −0.3401 0.019" in seen["influence"]
    assert "poverty 0.2425" in seen["workbench"] and "single 0.3917" in seen["workbench"]
    assert "The spread changes with single." in seen["residuals"] and "Weight by" in seen["residuals"]
    assert "A city, not a state" in seen["report"]
    kept = {path.name for path in (ROOT / "docs" / "pictures").glob("*.png")}
    assert {path.name for path in tmp_path.glob("*.png")} == kept
