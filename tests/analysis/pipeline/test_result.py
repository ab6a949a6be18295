"""The Result's tables and tests, and the seams below it. Oracle: statsmodels."""

import ast
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from analysis.inference.terms import term_table
from analysis.pipeline.features import Unsupported
from analysis.pipeline.fitting import fit_model
from tests.analysis.pipeline.newcomers import Poisson, counts
from tests.builders import dataset_of, edge_cases, fit, random_model, spec_of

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
        *("f", "f_p", "aic", "bic", "press"),
    ]
    for table in (result.coefficients[FIGURES], result.cases, result.summary.iloc[:, 3:]):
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


def refitted(**stages):
    dataset = dataset_of(counts())
    return fit_model(dataset, replace(spec_of(dataset, "y ~ x + g"), **stages))


def test_a_new_family_gets_tests_and_predictions_and_nothing_of_least_squares():
    ours = refitted(family=Poisson())
    twin = sm.formula.glm("y ~ x + g", counts(), family=sm.families.Poisson()).fit()
    theirs = np.column_stack([twin.params, twin.bse, twin.tvalues, twin.pvalues, twin.conf_int()])
    assert ours.coefficients[FIGURES].to_numpy() == pytest.approx(theirs[[0, 3, 1, 2]], rel=1e-5)
    assert ours.test(ours.spec.terms[1:]).p == pytest.approx(
        twin.wald_test(np.eye(4)[1:3], scalar=True).pvalue
    )
    predicted = ours.predict(ours.dataset)
    assert predicted.ci_low == pytest.approx(twin.get_prediction().conf_int()[:, 0], rel=1e-5)
    assert np.isnan(predicted.pi_low).all()
    with pytest.raises(Unsupported, match="has no sums of squares"):
        term_table(ours)
