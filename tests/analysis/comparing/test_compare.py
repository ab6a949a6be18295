"""Comparing models and scoring them on held-out cases. The oracle is statsmodels unless R is named."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf

from analysis.comparing.comparison import (
    NO_INTERCEPT,
    OTHER_RESPONSES,
    OTHER_SCALES,
    OTHER_WEIGHTS,
    NestedTest,
    compare_models,
)
from analysis.comparing.holdout import score_models
from problems import Problem
from reports.compare_tables import fit_table
from tests.builders import dataset_of, edge_cases, fit, random_model


def compared(*formulas, **fields):
    dataset = edge_cases()
    return compare_models([fit(dataset, formula, **fields) for formula in formulas])


@pytest.mark.parametrize("seed", range(15))
def test_nested_models_with_gaps_weights_and_flags(seed):
    model = replace(random_model(seed), formula="y ~ a * g + b")
    dataset = model.dataset
    smaller = fit(dataset, "y ~ a", weights=model.weights, flagged=model.flagged[:1])
    larger = fit(dataset, model.formula, weights=model.weights, flagged=model.flagged, omitted=model.omitted)
    comparison, full = compare_models([smaller, larger]), model.twin()
    frame = model.frame.assign(y=full.model.data.orig_endog.y)
    reduced = replace(model, frame=frame, formula="y ~ a", flagged=model.flagged[:1]).twin()
    [test] = comparison.tests
    assert comparison.n == full.nobs
    assert (test.f, test.p, test.df1) == pytest.approx(full.compare_f_test(reduced), rel=1e-8)
    assert test.r_squared_change == pytest.approx(full.rsquared - reduced.rsquared)
    # statsmodels does not count sigma as a parameter.
    assert [own.aic for own in comparison.models] == pytest.approx([reduced.aic + 2, full.aic + 2])


@pytest.mark.parametrize(
    ("first", "second", "df"),
    [
        ("y ~ I(x + z)", "y ~ x + z", 1),
        ("y ~ I(x + 1700000000)", "y ~ x + z", 1),
        ("y ~ x:g", "y ~ x * g", 1),
        ("y ~ 1", "y ~ 0 + k", 2),
        ("y ~ 0 + x", "y ~ x", 1),
        ("y ~ x + k", "y ~ x", 2),
        ("y ~ x", "y ~ z + g", None),
        ("y ~ x", "y ~ 0 + x + z + I(x^2)", None),
        ("y ~ x:g", "y ~ x:z + x:g + k", None),  # By R's rule x:g has fewer columns after x:z.
        ("y ~ x + z", "y ~ I(x + z) + I(x - z)", None),
    ],
)
@pytest.mark.parametrize("coding", ["treatment", "sum"])
def test_nesting_goes_by_column_space(first, second, df, coding):
    [test] = compared(first, second, coding=coding).tests
    assert (test.df1 if isinstance(test, NestedTest) else None) == df


def test_flags_are_columns():
    dataset = edge_cases()
    plain, eighth = fit(dataset, "y ~ x"), fit(dataset, "y ~ x", flagged=[8])
    # R: the indicator's t is 15.678541.
    assert compare_models([plain, eighth]).tests[0].f == pytest.approx(15.678541**2)
    assert "Neither" in compare_models([eighth, fit(dataset, "y ~ x + z", flagged=[1])]).tests[0]
    assert compare_models([eighth, fit(dataset, "y ~ x + z + cases(8)")]).tests[0].df1 == 1


def test_an_omission_is_no_improvement():
    dataset = edge_cases()
    comparison = compare_models([fit(dataset, "y ~ x"), fit(dataset, "y ~ x", omitted=[8])])
    assert comparison.n == 7 and "the same model" in comparison.tests[0]
    assert comparison.models[0].aic == pytest.approx(comparison.models[1].aic)


def test_figures_that_cannot_be_compared_are_withheld():
    dataset = edge_cases()
    weighted = compare_models([fit(dataset, "y ~ x"), fit(dataset, "y ~ x + g", weights="z")])
    assert {model.sigma for model in weighted.models} == {OTHER_WEIGHTS}
    assert "weights differ" in weighted.tests[0]
    assert {model.aic for model in compared("y ~ x", "z ~ x").models} == {OTHER_RESPONSES}
    assert compared("y ~ 0 + x", "y ~ x").models[0].r_squared == NO_INTERCEPT
    mixed = compared("y ~ x", "y ~ x + z", "log(y) ~ x").models
    assert (mixed[0].r_squared, mixed[2].r_squared) == (pytest.approx(0.854245), OTHER_SCALES)
    with pytest.raises(Problem, match="no cases in common"):
        compare_models([fit(dataset, "y ~ x", filter="x < 4"), fit(dataset, "y ~ x", filter="x > 4")])


def test_leave_one_out_error_on_the_original_scale_and_unflagged_cases():
    x, y = np.arange(1.0, 9), edge_cases().columns["y"].values
    dataset = edge_cases()
    models = compare_models([fit(dataset, "y ~ x", flagged=[8]), fit(dataset, "log(y) ~ x")]).models
    plain = [np.polyval(np.polyfit(np.delete(x, [i, 7]), np.delete(y, [i, 7]), 1), x[i]) for i in range(7)]
    logged = np.exp(
        [np.polyval(np.polyfit(np.delete(x, i), np.log(np.delete(y, i)), 1), x[i]) for i in range(7)]
    )
    expected = [np.sqrt(np.mean((y[:7] - predicted) ** 2)) for predicted in (plain, logged)]
    assert [model.left_out_error for model in models] == pytest.approx(expected)


def test_held_out_scores_share_their_cases_and_their_scale():
    frame = random_model(3, 100).frame.dropna().reset_index(drop=True).assign(y=lambda f: f.y.abs() + 1)
    frame.loc[2, "b"], frame.loc[4, "g"], frame.loc[6, "y"] = np.nan, "new", np.nan
    whole, rows = dataset_of(frame), np.arange(0, 40, 2)
    seen = whole.take(np.delete(np.arange(len(frame)), rows))
    scores = score_models([fit(seen, "y ~ a + b", weights="w"), fit(seen, "log(y) ~ a * g")], whole, rows)

    training, test = frame.drop(index=rows), frame.loc[rows].drop(index=[2, 4, 6])
    plain = smf.wls("y ~ a + b", training, weights=training.w).fit().predict(test)
    logged = np.exp(smf.ols("np.log(y) ~ a * g", training).fit().predict(test))
    assert (scores.response, scores.cases, scores.shared) == ("y", 19, 17)
    for score, predicted in zip(scores.scores, (plain, logged), strict=True):
        squares = ((test.y - predicted) ** 2).mean()
        assert (score.rmse**2, score.predicted) == (pytest.approx(squares), 18)
        assert score.r_squared == pytest.approx(1 - squares / ((test.y - training.y.mean()) ** 2).mean())


def test_a_filter_earns_no_r_squared_on_held_out_cases():
    # Oracle: a model with no predictor predicts the mean, and so saves nothing.
    whole, rows = edge_cases(), np.array([1, 5])
    seen = whole.take(np.delete(np.arange(8), rows))
    assert score_models([fit(seen, "y ~ 1", filter="x < 5")], whole, rows).scores[
        0
    ].r_squared == pytest.approx(0)


def test_models_that_tie_but_for_rounding_are_both_best():
    fits = [fit(edge_cases(), formula) for formula in ("y ~ x", "y ~ I(x/7 + 0.1)", "y ~ z")]
    cells = fit_table(compare_models(fits), "ABC").cells
    assert [[cell.tone for cell in row[4:]] for row in cells] == [["strong"] * 5] * 2 + [[""] * 5]
