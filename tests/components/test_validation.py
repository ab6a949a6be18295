"""Validation and contrasts, through the page's own commands. Oracle: statsmodels."""

import numpy as np
import pytest
import statsmodels.formula.api as smf

from tests.workspace.history.test_holdout import SHOPS

LAST = SHOPS.month >= "2021-05-01"


def shown(errors):
    return f'"{np.sqrt((errors**2).mean()):#.4g}"'


def by_shop(formula):
    folds = [(SHOPS[SHOPS.shop != shop], held) for shop, held in SHOPS.groupby("shop")]
    return np.concatenate([held.y - smf.ols(formula, rest).fit().predict(held) for rest, held in folds])


def test_folds_are_whole_clusters_at_once_or_by_a_job(open_page, monkeypatch):
    page = open_page(SHOPS, "y ~ x")
    assert page.send("SetErrors", cluster="shop") is None
    assert shown(by_shop("y ~ x")) in page.text(tab="Validation")

    monkeypatch.setattr("components.tabs.compare.validation.JOB_SECONDS", 0)
    assert "Cross-validate" in page.text(tab="Validation")
    assert page.send("CrossValidate", steps=[1, 2], count=10, way="by magic")
    assert page.send("CrossValidate", steps=[1, 2], count=10, way="in whole clusters of shop") is None
    page.finished("folds")
    assert shown(by_shop("y ~ x")) in page.text(tab="Validation")
    page.send("AddTerms", terms="z")  # The job's result is of other steps now.
    assert shown(by_shop("y ~ x")) not in page.text(tab="Validation")


@pytest.mark.parametrize(
    "asked", [{"kind": "last", "by": "month"}, {"kind": "condition", "by": 'month > "2021-04-15"'}]
)
def test_scores_stay_on_the_page_after_the_cases_are_brought_back(open_page, asked):
    page = open_page(SHOPS, "y ~ x")
    for bad in (
        {"kind": "condition", "by": "x"},
        {"kind": "clusters"},
        {"kind": "last", "by": "shop"},
        {"percent": 0},
    ):
        assert page.send("HoldOutCases", **bad) and page.workspace.holdout is None
    assert page.send("HoldOutCases", **asked) is None
    assert page.send("HoldOutCases", **asked)
    page.send("ScoreSteps", steps=[1])
    page.send("BringBack")
    errors = (SHOPS.y - smf.ols("y ~ x", SHOPS[~LAST]).fit().predict(SHOPS))[LAST]
    assert page.workspace.holdout is None and shown(errors) in page.text(tab="Validation")


def test_an_equation_is_tested_on_each_model_and_is_named_when_it_no_longer_fits(open_page):
    page, options = (
        open_page(SHOPS, "y ~ x + z + shop"),
        {"tab": "Contrasts", "contrasts.equation": "x = 1 + z"},
    )
    test = smf.ols("y ~ x + z + shop", SHOPS).fit().t_test("x = 1 + z")
    text = page.text(**options)
    assert f'"{float(test.pvalue):.3f}"' in text and "Tukey's method allows for comparing 10 means" in text
    page.send("DropColumn", column="z")
    assert "There is no coefficient “z”" in page.text(**options)


def test_many_fixed_effects_are_one_row_when_models_are_compared(open_page):
    page = open_page(SHOPS.assign(firm=np.arange(len(SHOPS)) % 30), "y ~ x")
    page.send("AddTerms", terms="factor(firm)")
    text = page.text(tab="Compare")
    assert '"30 levels"' in text and "factor(firm)[" not in text
