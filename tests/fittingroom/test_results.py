"""`room.fit()`: statsmodels, given a fit that is written out, finds Fitting Room's figures."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.genmod.generalized_linear_model import GLMResultsWrapper
from statsmodels.regression.linear_model import RegressionResultsWrapper

from analysis.diagnostics.conditioning import estimate_noise, rounding_error
from analysis.inference.written_out import written_out
from fittingroom._results import results_of
from tests.awkward import awkward_data, awkward_fit
from tests.builders import dataset_of, fit
from tests.random_glms import counts, random_glm
from tests.random_panels import RESPONSES, random_panel
from tests.reports.test_glm_scripts import MODELS
from tests.reports.test_prepared_scripts import pipeline, table

ERRORS = [{}, {"kind": "hc1"}, {"kind": "hc3"}, {"cluster": "firm"}]
ERRORS += [{"kind": "newey-west", "time": "year", "panel": "firm"}]


def handed_over(ours):
    return results_of(vars(written_out(ours)), pd.Index(ours.dataset.cases[ours.sample.rows]))


def assert_has_our_figures(ours):
    theirs, model, digits = handed_over(ours), ours.model, max(1e-6, rounding_error(ours))
    assert isinstance(theirs, RegressionResultsWrapper if model.deviance is None else GLMResultsWrapper)
    assert (theirs.nobs, theirs.df_resid) == (model.n, model.df_residual)
    rows = ours.coefficients.assign(noise=estimate_noise(ours))
    rows = rows[[row.estimate is not None or row.infinite for row in ours.per_coefficient]]
    assert [name.rstrip("'") for name in theirs.params.index] == rows.name.tolist()
    slack = digits * (rows.estimate.abs() + rows.se.fillna(0)) + rows.noise
    assert not (abs(theirs.params.to_numpy() - rows.estimate) > slack).any(), ours.spec
    if model.why_untestable:
        return
    found = {"se": theirs.bse, "ci_high": theirs.conf_int(1 - ours.spec.confidence)[1]}
    found |= {"p": theirs.pvalues} if ours.spec.alternative == "two-sided" else {}
    for name, values in found.items():
        assert values.tolist() == pytest.approx(rows[name].tolist(), rel=100 * digits, nan_ok=True), ours.spec
    if model.deviance is not None:
        assert theirs.deviance == pytest.approx(model.deviance, rel=1e-6, abs=1e-6)
        return
    assert theirs.rsquared == pytest.approx(model.r_squared, abs=digits)
    if model.df_model:
        whole = ours.summary.iloc[0][["f", "f_p"]].tolist()
        assert [theirs.fvalue, theirs.f_pvalue] == pytest.approx(whole, 100 * digits, 1e-9, nan_ok=True)


@pytest.mark.parametrize("family", RESPONSES)
def test_every_family_with_every_kind_of_error(family):
    for seed in range(2):
        for options in ERRORS:
            assert_has_our_figures(random_panel(seed, family).fit(**options))
    assert_has_our_figures(random_panel(3, family).with_terms("a + size + firm").fit(cluster="firm"))


def test_flags_offsets_trials_and_separation():
    frame, random = counts(), np.random.default_rng(1)
    frame = frame.assign(trials=random.integers(2, 9, 90), twice=2 * frame.x, far=frame.x + 1e5)
    frame = frame.assign(
        won=random.binomial(frame.trials, 0.4), rare=frame.answer.where(frame.g != "a", "no")
    )
    for formula, fields in MODELS:
        assert_has_our_figures(ours := fit(dataset_of(frame), formula, **fields))
        assert str(handed_over(ours).summary())
    for seed in range(10):
        assert_has_our_figures(random_glm(seed).fit())


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_prepared_and_awkward_data():
    for seed in range(6):
        random = np.random.default_rng(seed)
        assert_has_our_figures(pipeline(random, table(random)))
        dataset = awkward_data(random)
        for ours in (awkward_fit(random, dataset) for _ in range(4)):
            if ours.model.rank:
                assert_has_our_figures(ours)


def test_a_withheld_error_spoils_no_other_test():
    ours = random_panel(1).with_terms("a + b + firm").fit(cluster="firm")
    theirs, expected = handed_over(ours), ours.test(ours.spec.terms[:2])
    assert theirs.bse.isna().sum() > 15
    test = theirs.f_test("a = 0, b = 0")
    assert [test.fvalue, test.pvalue, test.df_denom] == pytest.approx([expected.f, expected.p, ours.df])


def test_the_covariance_is_the_sandwich_that_statsmodels_would_make():
    ours = fit(dataset_of(counts()), "y ~ x + g", flagged=[2, 5], standard_errors="hc1")
    theirs = handed_over(ours)
    assert theirs.cov_type == "HC1"
    np.testing.assert_allclose(theirs.cov_params(), theirs.model.fit(cov_type="HC1").cov_params(), atol=1e-12)
