"""Comparing and scoring logistic and Poisson models. Oracle: statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from analysis.comparing.comparison import compare_models
from analysis.comparing.holdout import score_models
from tests.builders import dataset_of, fit
from tests.random_glms import counts

FRAME = counts().assign(yes=lambda frame: 1 * (frame.answer == "yes"), gappy=lambda f: f.z.where(f.t < 2.5))
DATA = dataset_of(FRAME)


def twin(formula, cases=FRAME, family=sm.families.Binomial, **options):
    return sm.formula.glm(formula, cases, family=family(), **options).fit(tol=1e-12)


def test_a_likelihood_ratio_test_is_on_the_shared_cases():
    comparison = compare_models([fit(DATA, "answer ~ I(x + gappy)"), fit(DATA, "answer ~ x + gappy + g")])
    small, large = (twin(formula, FRAME.dropna()) for formula in ("yes ~ I(x + z)", "yes ~ x + z + g"))
    (test,), ratio = comparison.tests, small.deviance - large.deviance
    assert (test.df1, test.f * test.df1, test.p) == pytest.approx((3, ratio, stats.chi2.sf(ratio, 3)))
    assert [model.aic for model in comparison.models] == pytest.approx([small.aic, large.aic])
    assert comparison.figures == ["deviance", "adj_d_squared", "aic", "bic"]


@pytest.mark.parametrize("family", ["poisson", "quasipoisson"])
def test_an_offset_is_a_special_case_of_its_term(family):
    offset, free, neither = (
        fit(DATA, f"y ~ x + {term}", family=family) for term in ("offset(log(t))", "log(t)", "z")
    )
    small = twin("y ~ x", family=sm.families.Poisson, exposure=FRAME.t)
    large = twin("y ~ x + np.log(t)", family=sm.families.Poisson)
    dispersion = large.pearson_chi2 / large.df_resid if family == "quasipoisson" else 1
    assert compare_models([offset, free]).tests[0].f == pytest.approx(
        (small.deviance - large.deviance) / dispersion
    )
    assert compare_models([offset, neither]).tests[0].startswith("Neither model is a special case")


def test_robust_errors_give_walds_test():
    fits = [fit(DATA, formula, standard_errors="hc1") for formula in ("answer ~ x", "answer ~ x + g")]
    large = sm.formula.logit("yes ~ g + x", FRAME).fit(disp=0, cov_type="HC0")
    wald = large.wald_test(np.eye(4)[1:3], scalar=True).statistic * 86 / 90
    assert compare_models(fits).tests[0].f * 2 == pytest.approx(wald)


def test_likelihoods_of_different_families_are_not_compared():
    comparison = compare_models(
        [fit(DATA, "y ~ x"), *(fit(DATA, f"y ~ {x}", family="poisson") for x in "xz")]
    )
    assert [isinstance(model.aic, str) for model in comparison.models] == [True, False, False]
    assert comparison.tests[0] == "The families differ, so there is no test."


def test_which_value_is_the_event_changes_no_figure_and_no_score():
    """Nor does it matter that the cases held out all have one of the two levels."""
    rows = np.flatnonzero(FRAME.answer == "yes")[:10]
    training = DATA.take(np.delete(np.arange(90), rows))
    fits = [
        fit(training, f"{response} ~ x", family="binomial") for response in ("answer", 'I(answer == "no")')
    ]
    first, second = compare_models(fits).models
    assert (first.aic, first.adj_d_squared) == pytest.approx((second.aic, second.adj_d_squared))
    predicted = twin("yes ~ x", FRAME.drop(rows)).predict(FRAME.iloc[rows])
    expected = np.sqrt(np.mean((1 - predicted) ** 2)), -2 * np.log(predicted).mean()
    for order, scale in ((fits, None), (fits[::-1], None), (fits[::-1], "answer")):
        for score in score_models(order, DATA, rows, scale).scores:
            assert (score.rmse, score.deviance) == pytest.approx(expected)


def test_held_out_probabilities_have_their_auc_and_counts_their_deviance():
    rows, training, held = np.arange(60, 90), DATA.take(np.arange(60)), FRAME[60:]
    predicted = twin("yes ~ x", FRAME[:60]).predict(held)
    u = stats.mannwhitneyu(predicted[held.yes == 1], predicted[held.yes == 0]).statistic
    (score,) = score_models([fit(training, "answer ~ x")], DATA, rows).scores
    assert score.auc == pytest.approx(u / held.yes.sum() / (1 - held.yes).sum())
    counted = twin("y ~ x", FRAME[:60], sm.families.Poisson, exposure=FRAME.t[:60])
    (score,) = score_models([fit(training, "y ~ x + offset(log(t))", family="poisson")], DATA, rows).scores
    deviance = counted.family.deviance(held.y, counted.predict(held, exposure=held.t))
    assert score.deviance == pytest.approx(deviance / 30)
