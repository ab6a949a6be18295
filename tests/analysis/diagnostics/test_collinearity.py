"""Overlap among terms, against R's car, statsmodels and refits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor

from analysis.diagnostics.collinearity import (
    decisive_cases,
    entangled,
    only_jointly_significant,
    predicted_by_others,
    term_overlaps,
)
from reports.collinearity import collinearity_remarks, overlap_table
from tests.analysis.diagnostics.test_conditions import without_flags
from tests.builders import dataset_of, edge_cases, fit, random_model


def test_gvif_matches_car():
    found = term_overlaps(fit(edge_cases(), "y ~ x + z + k"))
    assert [overlap.gvif for overlap in found] == pytest.approx([2.219349, 2.153017, 1.059387], abs=1e-6)


@pytest.mark.parametrize("seed", range(20))
def test_overlap_matches_a_regression_on_the_others(seed):
    model = random_model(seed)
    ours, twin = model.fit(), without_flags(model)
    design, weights = twin.model.exog, twin.model.weights
    for overlap in term_overlaps(ours):
        names = [c.name.replace("[", "[T.") for c in ours.encoding.columns if c.term == overlap.term]
        own = [twin.model.exog_names.index(name) for name in names]
        fits = [sm.WLS(design[:, column], np.delete(design, own, 1), weights).fit() for column in own]
        left = np.array([one.wresid for one in fits])
        centred = np.array([sm.WLS(design[:, j], design[:, 0], weights).fit().wresid for j in own])
        factors = np.linalg.eigvals(np.linalg.solve(left @ left.T, centred @ centred.T)).real
        assert (overlap.gvif, overlap.r_squared) == pytest.approx(
            (factors.prod(), 1 - 1 / factors.max()), abs=1e-8, rel=1e-8
        )
        if len(own) == 1:
            assert predicted_by_others(ours, overlap.term)[0][ours.core] == pytest.approx(
                fits[0].fittedvalues, abs=1e-8
            )


def frame(seed, size=40):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(size, 7)), columns=list("abcdefy"))


def test_entangled_sets_are_told_apart():
    table = frame(0, 200).assign(c=lambda t: t.a + t.b + t.c / 10, e=lambda t: t.d + t.e / 4)
    groups = entangled(term_overlaps(fit(dataset_of(table), "y ~ .")))
    assert [{term.name for term in group} for group in groups] == [{"a", "b", "c"}, {"d", "e"}]


def test_f_is_significant_and_no_t_is():
    table = frame(1).assign(y=lambda t: t.a + t.y, b=lambda t: t.a + t.b / 100)
    twin = sm.OLS(table.y, sm.add_constant(table[["a", "b"]])).fit()
    assert twin.pvalues[1:].min() > 0.05
    assert only_jointly_significant(fit(dataset_of(table), "y ~ a + b")) == pytest.approx(twin.f_pvalue)
    assert only_jointly_significant(fit(dataset_of(table), "y ~ a + c")) is None


def test_a_flag_does_not_make_the_predictors_significant():
    table = frame(2)
    table.loc[0, "y"] = 100
    assert only_jointly_significant(fit(dataset_of(table), "y ~ a + b", flagged=[1])) is None


@pytest.mark.parametrize("verb", ["creates", "hides"])
@pytest.mark.parametrize("weights", [None, "w"])
def test_one_case_decides(verb, weights):
    table = frame(3).assign(w=np.linspace(1, 2, 40) if weights else 1.0)
    if verb == "hides":
        table["b"] = table.a + table.b / 10
    table.loc[6, ["a", "b"]] = (40, 40) if verb == "creates" else (3, -3)
    model = fit(dataset_of(table), "y ~ a + b + c", weights=weights)
    (case,) = decisive_cases(model)

    def vif(rows):
        others = sm.add_constant(rows[list({"a", "b", "c"} - {case.term.name})])
        return 1 / (1 - sm.WLS(rows[case.term.name], others, rows.w).fit().rsquared)

    assert (case.row, case.vif_with, case.vif_without) == pytest.approx((6, vif(table), vif(table.drop(6))))
    assert (f"Case 7 {verb} collinearity.", 7) in [(r.headline, r.case) for r in collinearity_remarks(model)]


def test_flags_show_both_vifs():
    table = frame(3).assign(flag=np.arange(40) == 6)
    table.loc[6, ["a", "b"]] = 40
    shown = overlap_table(fit(dataset_of(table), "y ~ a + b", flagged=[7]))
    design = sm.add_constant(table[["a", "b", "flag"]].astype(float))
    expected = (
        variance_inflation_factor(design.drop(6).to_numpy()[:, :3], 1),
        variance_inflation_factor(design.to_numpy(), 1),
    )
    assert (shown.cells[0][2].text, shown.cells[0][4].text) == tuple(f"{vif:.2f}" for vif in expected)


def test_a_product_does_not_excuse_the_collinearity_of_its_parts():
    a, noise, y = np.random.default_rng(0).normal(size=(3, 80))
    dataset = dataset_of({"a": 20 + a, "twin": 20 + a + 0.1 * noise, "other": 20 + noise, "y": y})
    assert "unstable" in collinearity_remarks(fit(dataset, "y ~ a * twin"))[0].detail
    assert "harmless" in collinearity_remarks(fit(dataset, "y ~ a * other"))[0].detail


def test_a_category_that_is_needed_is_not_called_needless():
    table = {"g": list("a" * 2 + "b" * 12 + "c" * 12), "x": [0, 0, 1, 1] * 6 + [0, 1]}
    table["y"] = np.repeat([0, -1, 1], [2, 12, 12]) + np.resize([1, -1], 26)
    twin = sm.formula.ols("y ~ g + x", pd.DataFrame(table)).fit()
    assert twin.pvalues.min() > 0.05 > twin.f_pvalue
    assert only_jointly_significant(fit(dataset_of(table), "y ~ g + x")) is None
