"""Tests of terms, correlations, equations and sentences, against statsmodels and refits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from analysis.inference.anova import classical_test, flags_sum, regression_sum, robust_term_test
from analysis.inference.equations import group_equations
from analysis.inference.shares import shares_of, slope_table
from analysis.inference.terms import term_table
from reports.equations import equations_table
from reports.inference_tables import anova_table, correlations_table, slopes_table, terms_table
from reports.sentences import coefficient_sentence, sentences_table
from reports.table import plain_text
from tests.builders import EDGE_CASES, edge_cases, fit, random_model

SEEDS = range(20)
NONE_TRUE = "No simple sentence is true"


def close(expected):
    return pytest.approx(expected, rel=1e-8, abs=1e-10)


def columns_of(model, ours, twin, term):
    # patsy may write an interaction the other way round.
    names = [set(model.twin_name(row).split(":")) for row in ours.per_coefficient if row.term == term]
    return [index for index, name in enumerate(twin.params.index) if set(name.split(":")) in names]


@pytest.mark.parametrize("seed", SEEDS)
def test_tests_and_shares_agree_with_dropping_the_term_in_statsmodels(seed):
    model = random_model(seed)
    ours, twin = model.fit(), model.twin()
    assert classical_test(ours, regression_sum(ours)).f == close(twin.fvalue)
    flags = flags_sum(ours).ss if model.flagged else 0
    assert sum(row.type1.ss for row in term_table(ours)) + flags == close(twin.ess)
    for row, share in zip(term_table(ours), shares_of(ours).terms, strict=True):
        if any(row.term.members < other.members for other in ours.spec.terms):
            assert share.partial is None
            continue
        own, x = columns_of(model, ours, twin, row.term), twin.model.wexog
        reduced = sm.OLS(twin.model.wendog, np.delete(x, own, axis=1)).fit()
        f, p, _ = twin.compare_f_test(reduced)
        test = classical_test(ours, row.type2)
        assert (test.f, test.p) == close((f, p))
        assert share.unique == close((reduced.ssr - twin.ssr) / twin.centered_tss)
        if len(own) == 1:
            rest = sm.OLS(x[:, own[0]], reduced.model.exog).fit().resid
            product = rest @ reduced.resid / np.linalg.norm(rest)
            assert share.partial == close(product / reduced.ssr**0.5)
            assert share.semipartial == close(product / twin.centered_tss**0.5)


@pytest.mark.parametrize("seed", SEEDS)
def test_robust_tests_and_simple_slopes_agree_with_statsmodels(seed):
    model = random_model(seed)
    ours = model.fit(standard_errors="hc3")
    twin = type(model)(model.frame, model.formula, model.weights, (), model.omitted).twin(
        model.flagged, cov_type="HC3"
    )
    last = term_table(ours)[-1]
    restriction = np.eye(len(twin.params))[columns_of(model, ours, twin, last.term)]
    assert robust_term_test(ours, last).f == close(twin.f_test(restriction).fvalue)
    x, y, weights = twin.model.exog, twin.model.endog, twin.model.weights
    for row in slope_table(ours):
        own = columns_of(model, ours, twin, row.partial.term)
        at = list(twin.params.index).index(model.twin_name(row.partial))
        assert row.simple == close(sm.WLS(y, x[:, [0, *own]], weights).fit().params[1 + own.index(at)])
        spreads = np.cov(x[:, at], y, aweights=weights * np.ones(len(y))).diagonal() ** 0.5
        assert row.standardized == close(twin.params.iloc[at] * spreads[0] / spreads[1])


@pytest.mark.parametrize("coding", ["treatment", "sum"])
@pytest.mark.parametrize("seed", SEEDS)
def test_each_groups_equation_gives_the_fitted_values_of_statsmodels(seed, coding):
    model = random_model(seed)
    fitted = model.twin().fittedvalues.drop(list(model.flagged))
    ours, counted = model.fit(coding=coding), 0
    for equation in group_equations(ours):
        cases = model.frame.loc[fitted.index]
        for variable, level in equation.group.items():
            cases = cases[cases[variable.column] == level]
        values = sum(
            b * cases[[v.column for v, _ in part]].prod(axis=1) for part, b in equation.parts.items()
        )
        assert values.to_numpy() == close(fitted[cases.index].to_numpy())
        counted += equation.cases
    assert counted == (len(fitted) if ours.encoding.levels else 0)


def sentences(formula, dataset=None, **fields):
    table = sentences_table(fit(dataset or edge_cases(), formula, **fields))
    return {name.text: sentence.text for name, sentence in table.cells}


def test_sentences_carry_the_figures_of_separate_fits():
    # Oracle: numpy.polyfit.
    x, y, a = np.array(EDGE_CASES["x"]), np.array(EDGE_CASES["y"]), np.array(EDGE_CASES["g"]) == "a"
    slope_a, slope_b = np.polyfit(x[a], y[a], 1)[0], np.polyfit(x[~a], y[~a], 1)[0]
    crossed = sentences("y ~ x * g")
    assert crossed["x"] == f"Where g is a, each extra unit of x goes with a predicted y {slope_a:.3f} higher."
    assert f"{slope_a - slope_b:.3f} lower where g is b than where g is a" in crossed["x:g[b]"]
    assert "Where x is 0" in crossed["g[b]"] and "outside the data" in crossed["g[b]"]
    summed = sentences("y ~ x * g", coding="sum")["x"]
    assert summed.startswith("Averaging over the levels of g") and f"{(slope_a + slope_b) / 2:.3f}" in summed
    assert (
        f"Where g is b, each extra unit of x goes with a predicted y {slope_b:.3f}"
        in sentences("y ~ g + x:g")["g[b]:x"]
    )
    growth = 100 * np.expm1(np.polyfit(x, np.log(y), 1)[0])
    assert f"y {growth:.1f}% higher" in sentences("log10(y) ~ x")["x"]
    elastic = 100 * (1.1 ** np.polyfit(np.log(x), np.log(y), 1)[0] - 1)
    assert f"x 10% higher have a predicted y {elastic:.2f}% higher" in sentences("log(y) ~ log(x)")["log(x)"]
    square, linear, _ = np.polyfit(x, y, 2)
    curved = sentences("y ~ x + I((x - 4.5)^2)")
    assert f"{linear + 9 * square:.3f} where x is 4.5" in curved["x"]
    assert f"lowest where x is {-linear / 2 / square:.3f}" in curved["I((x - 4.5)^2)"]
    assert "9.257 higher" in sentences("y ~ x", flagged=[8])["Case 8"]  # Oracle: R.


@pytest.mark.parametrize(
    "formula", ["y ~ x + log(x)", "y ~ x + I(x^2) + I(x^3)", "y ~ x + w", "y ~ x + I(x > 4)"]
)
def test_no_sentence_holds_still_what_cannot_be_held(formula):
    assert sentences(formula, edge_cases(w=[2 * x for x in EDGE_CASES["x"]]))["x"].startswith(NONE_TRUE)


@pytest.mark.parametrize("options", [{}, {"standard_errors": "hc3", "coding": "sum", "flagged": [8]}])
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ 1",
        "u ~ x + z",
        "y ~ x + u + c",
        "y ~ 0 + g + k",
        "y ~ g * k",
        "y ~ x * z * g * k",
        "y ~ 0 + c",
        "y ~ g:k",
    ],
)
def test_awkward_models_give_dashes_with_reasons(formula, options):
    model = fit(edge_cases(u=[1 + 2 * x for x in EDGE_CASES["x"]], c=[3] * 8), formula, **options)
    for make in (
        anova_table,
        terms_table,
        correlations_table,
        slopes_table,
        equations_table,
        sentences_table,
    ):
        table = make(model)
        assert not {"nan", "inf"} & set(plain_text(table).split())
        assert all(cell.why for row in table.cells for cell in row if cell.text == "–")


def test_a_sentence_about_an_interaction_survives_a_square_that_cancels_from_it():
    model = fit(edge_cases(), "y ~ x * z + I(x^2)")
    product = np.polynomial.polynomial.polyvander2d(*(EDGE_CASES[name] for name in "xz"), [2, 1])[:, :5]
    expected = np.linalg.lstsq(product, EDGE_CASES["y"])[0][3]  # Oracle: NumPy.
    sentences = [coefficient_sentence(model, index) for index in range(5)]
    assert sentences[4].startswith(f"The slope of y on x is {abs(expected):.4g}")
    assert "allowing" not in sentences[0] + sentences[4]
    assert NONE_TRUE in coefficient_sentence(fit(edge_cases(), "y ~ x * z + I(x^2):z"), 3)


def test_a_sentence_speaks_of_a_date_as_a_date():
    days = pd.date_range("2020-01-01", periods=8)
    model = fit(edge_cases(day=days, y=[(n - 3) ** 2 for n in range(8)]), "y ~ day + I(day^2)")
    assert coefficient_sentence(model, 2).endswith("It is lowest where day is 2020-01-04.")
