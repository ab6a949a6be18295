"""Marginal effects, Wald's tests, influence and sentences of logistic and Poisson models."""

from dataclasses import replace

import numpy as np
import patsy
import pytest
import statsmodels.api as sm

from analysis.inference import deviance
from analysis.inference.margins import marginal_effects
from analysis.influence.fragility import overturn
from analysis.influence.measures import added_variable, dfbetas
from analysis.prediction.parallel import parallel_test
from reports.equations import equations_table
from reports.model_tables import coefficients_table
from reports.sentences import coefficient_sentence
from tests.builders import dataset_of, fit
from tests.random_glms import counts, random_glm

FRAME = counts().assign(yes=lambda frame: 1 * (frame.answer == "yes"), d=lambda frame: 1 * (frame.z > 0))
DATA = dataset_of(FRAME)


def margins(result):
    return {margin.row.name: (margin.row.estimate, margin.row.se) for margin in marginal_effects(result)}


@pytest.mark.parametrize("errors", ["classical", "hc1"])
@pytest.mark.parametrize(
    ("response", "family", "model"),
    [("yes", "binomial", sm.formula.logit), ("y", "poisson", sm.formula.poisson)],
)
def test_marginal_effects_agree_with_statsmodels(response, family, model, errors):
    formula, robust = f"{response} ~ x + t + d", errors == "hc1"
    twin = (
        model(formula, FRAME).fit(disp=0, cov_type="HC0" if robust else "nonrobust").get_margeff(dummy=True)
    )
    ours = np.array(list(margins(fit(DATA, formula, family=family, standard_errors=errors)).values()))
    errors = twin.margeff_se * (np.sqrt(90 / 86) if robust else 1)
    assert ours == pytest.approx(np.column_stack([twin.margeff, errors]), rel=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_marginal_effects_pass_through_logs_and_interactions(seed):
    """Oracle: statsmodels' predictions with a predictor moved, and their numerical gradient."""
    model = replace(random_glm(seed), formula="y ~ a * g + log(c) + I(a * b) + b")
    twin = model.twin(formula=model.formula.replace("log", "np.log"))
    cases, weights = twin.model.data.frame, twin.model.var_weights
    offset, terms = np.log(cases.t) if model.offset else 0, twin.model.data.model_spec

    def effect(before, after, step):
        designs = [patsy.dmatrix(terms, cases.assign(**own)) for own in (before, after)]

        def at(params):
            first, second = (twin.model.predict(params, design, offset=offset) for design in designs)
            return float(np.average((second - first) / step, weights=weights))

        gradient = [(at(best + 1e-5 * unit) - at(best - 1e-5 * unit)) / 2e-5 for unit in np.eye(len(best))]
        return at(best), np.sqrt(gradient @ covariance @ gradient)

    best, covariance, ours = twin.params.to_numpy().copy(), twin.cov_params().to_numpy(), margins(model.fit())
    assert list(ours) == ["a", "g[q]", "g[r]", "c", "b"]
    assert ours["g[r]"] == pytest.approx(effect({"g": "p"}, {"g": "r"}, 1), rel=1e-5)
    assert ours["c"] == pytest.approx(
        effect({"c": cases.c * 0.9999}, {"c": cases.c * 1.0001}, cases.c / 5e3), 1e-4
    )
    assert ours["a"] == pytest.approx(effect({"a": cases.a - 1e-3}, {"a": cases.a + 1e-3}, 2e-3), rel=1e-4)


def test_a_marginal_effect_is_withheld_where_it_has_no_meaning():
    frame = FRAME.assign(rare=FRAME.answer.where(FRAME.g != "c", "no"), twice=2 * FRAME.t)
    ours = margins(fit(dataset_of(frame), "rare ~ x + g + z + I(z > 0) + t + twice"))
    assert [name for name, (estimate, _) in ours.items() if estimate is None] == [
        "g[c]",
        "I(z > 0)",
        "t",
        "twice",
    ]
    # The separated cases show no effect of x, but count in its mean.
    rest = margins(fit(dataset_of(frame[frame.g != "c"]), "rare ~ x + g + z + I(z > 0) + t"))
    assert ours["x"][0] == pytest.approx(rest["x"][0] * (frame.g != "c").mean())


def test_a_very_large_fit_tests_its_terms_as_wald_does(monkeypatch):
    monkeypatch.setattr(deviance, "BUDGET", 0)
    rows = deviance.deviance_rows(fit(DATA, "answer ~ g + x"))
    twin = sm.formula.logit("yes ~ g + x", FRAME).fit(disp=0).wald_test_terms(scalar=True).table
    assert [row.wald.p for row in rows] == pytest.approx(twin.pvalue[1:].astype(float).tolist())


def test_parallel_lines_are_tested_by_the_likelihood_ratio():
    small, large = (sm.formula.logit(f"yes ~ x {sign} g", FRAME).fit(disp=0) for sign in "+*")
    test = parallel_test(fit(DATA, "answer ~ x + g"), "x", "g")
    assert test.f * test.df == pytest.approx(2 * (large.llf - small.llf))


def test_influence_is_one_newton_step_without_the_case():
    result = fit(DATA, "answer ~ x + z")
    twin = sm.formula.glm("yes ~ x + z", FRAME, family=sm.families.Binomial()).fit(tol=1e-13)
    assert dfbetas(result, 1, result.core) == pytest.approx(twin.get_influence().dfbetas[:, 1], rel=1e-5)
    x, y = added_variable(result, 2, result.core)
    assert x @ y / (x @ x) == pytest.approx(twin.params["z"])


def test_cases_that_overturn_a_result_really_do():
    found = overturn(fit(DATA, "answer ~ x + z"), 1, "significance")
    before, after = (
        sm.formula.logit("yes ~ x + z", cases).fit(disp=0).pvalues["x"]
        for cases in (FRAME, FRAME.drop(found.rows))
    )
    assert before < 0.05 < after == pytest.approx(found.coefficient.p)


# Odds of 1 to 3 where d is 0 and of 2 to 1 where it is 1; and rates of 2 and 1 for each unit of t.
TABLE = {"d": [0] * 4 + [1] * 3, "won": list("ynnnyyn"), "n": [1, 3, 2, 2, 1, 2, 3], "t": [1] * 4 + [2] * 3}


@pytest.mark.parametrize(
    ("formula", "family", "sentences", "equation"),
    [
        (
            "won ~ d",
            None,
            [
                "Where d is 0, the predicted probability of won = y is 0.25.",
                "The predicted odds of won = y are 500% higher (× 6.00) where d is 1 than where d is 0.",
            ],
            "logit P(won = y) = −1.099 + 1.792 d",
        ),
        (
            "won ~ d",
            "gaussian",
            [
                "Where d is 0, the predicted probability of won = y is 0.2500.",
                "The predicted probability of won = y is 41.67 percentage points higher where d is 1 than "
                "where d is 0.",
            ],
            "predicted P(won = y) = 0.2500 + 0.4167 d",
        ),
        (
            "n ~ d + offset(log(t))",
            "poisson",
            [
                "Where d is 0 and t is 1, the predicted rate of n is 2.000.",
                "The predicted rate of n is 50.0% lower (× 0.500) where d is 1 than where d is 0.",
            ],
            "log(predicted n) = 0.6931 − 0.6931 d + log(t)",
        ),
    ],
)
def test_coefficients_in_words(formula, family, sentences, equation):
    result = fit(dataset_of(TABLE), formula, family=family)
    assert [coefficient_sentence(result, row).replace("\xa0", " ") for row in (0, 1)] == sentences
    assert equations_table(result).rows[0][2].replace("\xa0", " ") == equation


def test_the_parts_of_a_curve_have_no_odds_ratio():
    table = coefficients_table(fit(DATA, "answer ~ ns(x, 2) + z"))
    place = [heading.text for heading in table.headings].index("Odds ratio")
    assert [row[0].text for row in table.rows if row[place].text] == ["z"]
