"""Adjusted means and Tukey's tests. Oracles: emmeans, and SciPy's Studentized range."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.stats import studentized_range

from analysis.inference.means import adjusted_means, grouping_named
from analysis.inference.tukey import tukey_p, tukey_quantile
from problems import Problem
from reports.contrasts import means_table, pairs_table
from tests.builders import edge_cases, fit
from tests.random_panels import ask_r, random_panel


@pytest.mark.parametrize(("means", "df"), [(2, 1), (3, 2), (5, 7), (28, 2900), (100, 30), (4, np.inf)])
def test_the_studentized_range(means, df):
    t = np.array([0, 0.3, 1.5, 3, 5])
    assert tukey_p(t, means, df) == approx(studentized_range.sf(t * 2**0.5, means, df), rel=1e-5, abs=1e-10)
    assert studentized_range.sf(tukey_quantile(0.95, means, df) * 2**0.5, means, df) == approx(0.05, rel=1e-4)


def test_random_designs_agree_with_emmeans(need, tmp_path):
    families = ["gaussian"] * 8 + ["binomial", "poisson", "quasipoisson"]
    panels = [replace(random_panel(seed, family), flagged=()) for seed, family in enumerate(families)]
    errors = [{}, {"cluster": "firm"}, {"time": "day", "lags": 2}]
    jobs = [(panel, errors[place % 3] | {"means": "g"}) for place, panel in enumerate(panels)]
    for terms, means in [
        ("0 + g + poly(b, 2) + I(c^2) + c", "g"),
        ("d * b + factor(year)", "d"),
        ("factor(year) + g + year:b", "year"),
        ("g + I(d + 1):b + d", "d"),
        ("g + size + firm", "g"),  # The means are not estimable, and their differences are.
    ]:
        jobs.append((panels[2].with_terms(terms), {"means": means}))
    for (panel, asked), theirs in zip(jobs, ask_r(need, tmp_path, jobs), strict=True):
        ours = panel.fit(**{name: value for name, value in asked.items() if name != "means"})
        found = adjusted_means(ours, grouping_named(ours, asked["means"]))
        means, pairs = found.means, found.differences
        expected = np.array(theirs["means"], float)
        assert np.c_[means.estimate, means.se] == approx(expected, rel=1e-6, nan_ok=True), panel.formula
        expected = np.array(theirs["pairs"], float)
        assert np.c_[pairs.estimate, pairs.se] == approx(expected[:, :2], rel=1e-6), panel.formula
        assert np.c_[pairs.ends[1], found.p] == approx(expected[:, 2:], rel=1e-4, abs=2e-5), panel.formula


def test_a_flagged_case_counts_as_omitted_and_coding_does_not_matter():
    panel = replace(random_panel(3), flagged=(), omitted=()).with_terms("a * g + h")
    flagged, omitted = replace(panel, flagged=(4, 9)).fit(coding="sum"), replace(panel, omitted=(4, 9)).fit()
    one, other = (adjusted_means(own, grouping_named(own, "g")) for own in (flagged, omitted))
    assert one.means.ends == approx(other.means.ends)
    assert "The model has a:g" in " ".join(means_table(flagged, one).notes)


def test_means_are_carried_back_to_the_responses_units():
    # Oracle: with one category, a mean of logs is the log of the geometric mean, and a logit that of a share.
    logged = fit(edge_cases(), "log(y) ~ g")
    means = adjusted_means(logged, grouping_named(logged, "g"))
    assert (means.unit, means.in_own_units[0, 0]) == ("median y", approx((3.1 * 3.9 * 6.2 * 25) ** 0.25))
    panel = replace(random_panel(0, "binomial"), omitted=()).with_terms("h")
    logistic, shares = panel.fit(), panel.frame.groupby("h").yes.mean().to_numpy()
    means = adjusted_means(logistic, grouping_named(logistic, "h"))
    assert means.in_own_units[0] == approx(shares)
    odds = shares / (1 - shares)
    assert float(pairs_table(logistic, means).cells[0][-1].text) == approx(odds[0] / odds[1], rel=1e-3)


def test_an_offset_stands_at_its_columns_mean():
    # Oracle: with one category, a Poisson rate is the total count over the total exposure.
    panel = replace(random_panel(0, "poisson"), omitted=()).with_terms("h + offset(log(c))")
    ours, totals = panel.fit(), panel.frame.groupby("h")[["count", "c"]].sum()
    means = adjusted_means(ours, grouping_named(ours, "h"))
    assert means.in_own_units[0] == approx((totals["count"] / totals.c * panel.frame.c.mean()).to_numpy())


@pytest.mark.parametrize(
    ("text", "said"), [("x", "not a category"), ("k", "not a category"), ("gg", "no column")]
)
def test_only_a_category_of_the_model_has_them(text, said):
    with pytest.raises(Problem, match=said):
        grouping_named(fit(edge_cases(), "y ~ x + g"), text)
