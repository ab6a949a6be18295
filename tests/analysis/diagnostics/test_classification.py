"""Bins, calibration, the ROC curve and the findings of logistic and Poisson models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.diagnostics.binned import binned, calibration, hosmer_lemeshow
from analysis.diagnostics.classification import roc_of
from analysis.findings.ranking import worth_a_look
from analysis.pipeline.fitting import fit_model
from tests.builders import dataset_of, fit
from tests.random_glms import counts, random_glm


@pytest.mark.parametrize("seed", [0, 1, 5, 6])
@pytest.mark.parametrize("formula", ["y ~ a + g", "y ~ g + h"])
def test_the_roc_curve_counts_trials_and_ties(seed, formula):
    """Oracle: Mann and Whitney's U, and counting, on one row for each trial."""
    result = random_glm(seed).fit(formula)
    response, fitted = result.sample.response[result.core], result.per_case.fitted[result.core].round(10)
    trials = result.sample.root_weights(result.core) ** 2
    events, others = (
        np.repeat(fitted, np.rint(trials * own).astype(int)) for own in (response, 1 - response)
    )
    roc = roc_of(result)
    assert roc.area == pytest.approx(stats.mannwhitneyu(events, others).statistic / len(events) / len(others))
    for threshold in (0, 0.45, 1):
        expected = [(events >= threshold), (others >= threshold), (events < threshold), (others < threshold)]
        assert list(vars(roc.at(threshold)).values()) == pytest.approx(
            [own.sum() for own in expected], abs=1e-9
        )


def test_calibration_is_by_deciles():
    frame = counts()
    result = fit(dataset_of(frame), "answer ~ x + z")
    cases = pd.DataFrame({"y": frame.answer == "yes", "p": result.per_case.fitted})
    deciles = cases.groupby(pd.qcut(cases.p, 10), observed=True).sum()
    assert calibration(result).observed == pytest.approx(deciles.y / 9)
    observed, expected = (np.append(deciles[own], 9 - deciles[own]) for own in "yp")
    test = hosmer_lemeshow(result)
    assert (test.statistic, test.p) == pytest.approx(tuple(stats.chisquare(observed, expected, ddof=11)))


def test_the_band_of_binned_residuals_holds_nineteen_in_twenty():
    random, inside = np.random.default_rng(0), []
    for _ in range(20):
        x, z, weights = *random.normal(size=(2, 2000)), random.integers(1, 9, 2000)
        share = random.binomial(weights, 1 / (1 + np.exp(-x))) / weights
        result = fit(dataset_of({"x": x, "y": share, "w": weights}), "y ~ x", family="binomial", weights="w")
        inside += (np.abs(binned(result, z).z) < 2).tolist()
    assert 0.935 < np.mean(inside) < 0.975


def followed(result):
    finding = worth_a_look(result)[0]
    return finding, fit_model(result.dataset, finding.remedy.edit.apply(result.spec, result.dataset))


def test_each_finding_goes_when_its_remedy_is_followed():
    frame, random = counts(), np.random.default_rng(0)
    frame["spread"] = random.negative_binomial(1, 0.2, 90)
    frame["rare"] = frame.answer.where(frame.g != "a", "no")
    frame["wild"] = frame.x.mask(frame.index == frame.answer.eq("no").idxmax(), 9)
    dataset = dataset_of(frame)
    for formula, family, kind in (
        ("spread ~ g + offset(log(t))", "poisson", "overdispersion"),
        ("rare ~ x + g", None, "separation"),
        ("answer ~ wild", None, "influence"),
    ):
        finding, after = followed(before := fit(dataset, formula, family=family))
        assert (finding.kind, worth_a_look(after), after.spec.offsets) == (kind, [], before.spec.offsets)


def test_a_true_model_seldom_has_a_finding():
    # Their linear predictor has noise of its own, so some are truly overdispersed.
    found = (worth_a_look(random_glm(seed).fit("y ~ b + g * (a + h)")) for seed in range(50))
    assert sum(any(own.kind != "overdispersion" for own in findings) for findings in found) <= 5
