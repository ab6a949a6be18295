"""The Result's tables and tests, and the seams below it. Oracle: statsmodels."""

import ast
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.builders import edge_cases, fit, random_model

ROOT = Path(__file__).parents[3]
FIGURES = ["estimate", "se", "t", "p", "ci_low", "ci_high"]


@pytest.mark.parametrize(
    ("formula", "fields"), [("y ~ 1", {}), ("w ~ 0 + x + w2", {}), ("y ~ x * g", {"flagged": [8]})]
)
def test_the_tables_have_fixed_columns(formula, fields):
    result = fit(edge_cases(w=range(2, 18, 2), w2=range(3, 27, 3)), formula, **fields)
    assert list(result.coefficients) == ["name", "term", "case", "identity", *FIGURES, "why_undefined"]
    assert list(result.cases) == [
        "fitted",
        "residual",
        "leverage",
        "standardized",
        "studentized",
        "cook",
        "dffits",
    ]
    assert list(result.summary) == [
        *("formula", "n", "df_residual", "r_squared", "adj_r_squared", "sigma", "rss"),
        *("f", "f_p", "aic", "bic"),
        *("family", "deviance", "null_deviance", "d_squared", "adj_d_squared", "dispersion", "press"),
    ]
    for table in (
        result.coefficients[FIGURES],
        result.cases,
        result.summary.iloc[:, 3:].drop(columns="family"),
    ):
        assert set(table.dtypes) == {np.dtype(float)}


@pytest.mark.parametrize("seed", range(6))
def test_the_tables_agree_with_statsmodels(seed):
    model = replace(random_model(seed), formula="y ~ a + c + g", flagged=())
    ours, twin = model.fit(), model.twin()
    table = ours.coefficients.set_index(pd.Index(map(model.twin_name, ours.per_coefficient)))
    assert table["se"].to_dict() == pytest.approx(twin.bse.to_dict())
    assert ours.cases["residual"].dropna().to_dict() == pytest.approx(twin.resid.to_dict())
    assert ours.summary.loc[0, ["n", "r_squared", "f"]].tolist() == pytest.approx(
        [twin.nobs, twin.rsquared, twin.fvalue]
    )
    test, theirs = ours.test(ours.spec.terms[1:]), twin.f_test("c = 0, g[T.q] = 0, g[T.r] = 0")
    assert (test.df, test.f, test.p) == pytest.approx((3, theirs.fvalue, theirs.pvalue))


def test_the_table_of_cases_copies_nothing_and_cannot_spoil_the_fit():
    result = fit(edge_cases(), "y ~ x")
    cases = result.cases
    assert all(np.shares_memory(cases[name].to_numpy(), getattr(result.per_case, name)) for name in cases)
    with pytest.raises(ValueError, match="read-only"):
        cases.iloc[0, -1] = 0


def test_no_code_above_analysis_reaches_into_a_fit():
    """mypy sees to this where the types are known, and lint-imports to the imports."""
    reaches = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for package in ("commands", "components", "figures", "reports", "server", "workspace")
        for path in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute)
        and node.attr in ("solution", "r_factor", "design", "matrix", "memo")
    ]
    assert reaches == []
