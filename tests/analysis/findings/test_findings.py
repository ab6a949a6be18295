"""Worth a look: quiet on sound models, and right about planted problems and the examples."""

import numpy as np
import pytest
import statsmodels.api as sm

from analysis.findings.ranking import worth_a_look
from analysis.findings.shape import lacks_in
from analysis.findings.study import study_of
from analysis.findings.trial import trial_of
from benchmarks.findings import PROBLEMS, first_findings
from data.examples import EXAMPLES
from tests.builders import dataset_of, edge_cases, fit

MODELS = {30: 30, 300: 20}


def seeds(size):
    return range(5_000, 5_000 + MODELS[size])


@pytest.mark.parametrize("size", MODELS)
def test_it_does_not_cry_wolf(size):
    assert first_findings(seeds(size), size).count("") >= 0.9 * MODELS[size]


@pytest.mark.parametrize("size", MODELS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_planted_problem_ranks_first(problem, size):
    assert (
        first_findings(seeds(size), size, problem).count(problem)
        >= (0.9 if size > 30 else 0.8) * MODELS[size]
    )


@pytest.mark.parametrize(
    ("name", "kind", "cases", "after"),
    [
        ("statecrime", "outlier", {9}, "murder ~ poverty + hs_grad + urban"),
        ("gapminder", "bend", set(), "lifeExp ~ log(gdpPercap) + continent"),
        ("longley", "collinearity", set(), None),
        ("engel", "thickening", set(), "log(foodexp) ~ log(income)"),
        # The four that Daniel and Wood (1971) set aside.
        ("stackloss", "outlier", {1, 3, 4, 21}, "STACKLOSS ~ AIRFLOW + WATERTEMP + ACIDCONC"),
    ],
)
def test_each_example_says_what_it_teaches(name, kind, cases, after):
    model = fit(dataset_of(EXAMPLES[name].table()), EXAMPLES[name].formula)
    first = worth_a_look(model)[0]
    assert (first.kind, set(first.cases)) == (kind, cases)
    assert (first.remedy and first.remedy.edit.apply(model.spec, model.dataset).formula) == after


def test_the_outlier_has_rs_evidence():
    first = worth_a_look(fit(edge_cases(), "y ~ x"))[0]
    assert first.cases == (8,)
    assert "15.68" in first.evidence


def sound(size=200):
    random = np.random.default_rng(1)
    x, z, errors = random.normal(size=(3, size))
    return {
        "x": x + 5,
        "z": z,
        "g": np.arange(size) % 2,
        "w": random.uniform(1, 3, size),
        "y": x + z + errors,
    }


@pytest.mark.parametrize("levels", [2, 40])
def test_a_trial_matches_statsmodels_with_a_large_category_absorbed(levels):
    table = sound()
    x, z, codes = table["x"], table["z"], np.arange(200) % levels
    table |= {"y": table["y"] + x * z + codes % 3, "g": [f"g{code}" for code in codes]}
    design = np.c_[x, z, np.eye(levels)[codes]]
    twin, wider = (
        sm.WLS(table["y"][1:], own[1:], table["w"][1:]).fit() for own in (design, np.c_[design, x * z])
    )
    trial = trial_of(study_of(fit(dataset_of(table), "y ~ x + z + g", weights="w", flagged=[1])))
    assert len(trial.design) == (3 if levels == 40 else 4)
    whitened = sm.OLS(twin.model.wendog, twin.model.wexog).fit().get_influence()
    assert trial.standardized == pytest.approx(whitened.resid_studentized_internal)
    first = lacks_in(trial, [])[0]
    assert (first.kind, first.share) == ("non-parallel", pytest.approx(1 - wider.ssr / twin.ssr))


def test_an_outlier_is_not_also_a_bend_and_flagging_it_settles_the_matter():
    table = sound()
    table["x"][0], table["y"][0] = 11, 40
    assert [finding.kind for finding in worth_a_look(fit(dataset_of(table), "y ~ x + z"))] == ["outlier"]
    assert worth_a_look(fit(dataset_of(table), "y ~ x + z", flagged=[1])) == []


@pytest.mark.parametrize("formula", ["y ~ x + I(x^2) + z", "y ~ x * z", "y ~ x + z + cases(1, 2)", "y ~ 1"])
def test_what_a_model_has_by_construction_is_no_finding(formula):
    assert worth_a_look(fit(dataset_of(sound()), formula)) == []


def test_a_significant_trifle_is_no_finding():
    table = sound(15_000)
    table["y"] += 0.05 * table["z"] ** 2
    assert (
        sm.OLS(table["y"], sm.add_constant(np.c_[table["x"], table["z"], table["z"] ** 2])).fit().pvalues[-1]
        < 1e-6
    )
    assert worth_a_look(fit(dataset_of(table), "y ~ x + z")) == []


def test_only_cases_just_lost_are_reported():
    dataset = edge_cases(z=[2, 1, None, 3, 8, 4, 9, 6], v=[1, 0, 1, 5, 2, 7, 3, 4])
    before, after = fit(dataset, "y ~ x"), fit(dataset, "y ~ x + z")
    first = worth_a_look(after, before)[0]
    assert first.headline == "This step lost 1 case."
    assert first.remedy.edit.apply(after.spec, dataset) == before.spec
    assert worth_a_look(fit(dataset, "y ~ x + log(v)"), before)[0].kind == "lost cases"
    widened = worth_a_look(after, fit(dataset, "y ~ x", filter="x < 6"))[0]
    assert widened.headline == "This step gained 3 cases but lost 1; n is now 7."
    for model, previous in [(fit(dataset, "y ~ z"), after), (fit(dataset, "y ~ x", filter="x > 2"), before)]:
        assert "lost cases" not in [finding.kind for finding in worth_a_look(model, previous)]


@pytest.mark.parametrize("miss", [12, 400])
def test_in_a_sample_outliers_and_a_bend_are_both_found(miss):
    table = sound(60_000)
    table["y"] += 0.3 * table["z"] ** 2
    table["y"][[5, 6]] += miss
    found = worth_a_look(fit(dataset_of(table), "y ~ x + z"))
    assert {(finding.kind, frozenset(finding.cases)) for finding in found} == {
        ("outlier", frozenset({6, 7})),
        ("bend", frozenset()),
    }


def test_a_group_of_outliers_has_the_evidence_of_a_refit():
    table = EXAMPLES["stackloss"].table()
    design = sm.add_constant(table.drop(columns="STACKLOSS"))
    plain = sm.OLS(table.STACKLOSS, design).fit()
    flagged = sm.OLS(table.STACKLOSS, np.c_[design, np.eye(21)[:, [0, 2, 3, 20]]]).fit()
    evidence = worth_a_look(fit(dataset_of(table), EXAMPLES["stackloss"].formula))[0].evidence
    assert f"{1 - flagged.ssr / plain.ssr:.0%}" in evidence


@pytest.mark.parametrize("seed", range(4))
def test_many_small_groups_make_no_zigzag_of_independent_errors(seed):
    random = np.random.default_rng(seed)
    table = {"x": random.normal(size=3000), "g": [f"g{level}" for level in random.integers(1000, size=3000)]}
    result = fit(dataset_of(table | {"y": table["x"] + random.normal(size=3000)}), "y ~ x + g")
    assert "autocorrelation" not in [finding.kind for finding in worth_a_look(result)]
