"""Clustered and Newey-West errors, and every test that honours them. Oracles: sandwich, car, statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from analysis.comparing.comparison import compare_models
from analysis.diagnostics.residuals import added_term_test
from analysis.findings.ranking import worth_a_look
from analysis.grammar.expression import Name
from analysis.inference.anova import robust_term_test
from analysis.inference.combinations import linear_hypothesis
from analysis.inference.terms import term_table
from analysis.model.as_json import from_json, to_json
from analysis.model.spec import ModelSpec
from analysis.pipeline.fixed_effects import fixed_effects, within_r_squared
from analysis.pipeline.notes import model_notes
from analysis.search.candidates import make_pool
from analysis.search.run import Rule, search
from analysis.search.shuffles import check_against_noise
from problems import Problem
from reports.equations import equations_table
from reports.sentences import sentences_table
from tests.builders import dataset_of
from tests.random_panels import RESPONSES, ask_r, ordered_fit, random_panel
from tests.reports.scripts import assert_prints_our_figures, export, run_python, run_r

ERRORS = [{"cluster": "firm"}, {"time": "day", "lags": 5}, {"time": "year", "panel": "firm", "lags": 3}]
HYPOTHESES = {
    "g[q] = g[r]; 2*b - g[s]/4 = 0.5": ["gq = gr", "2*b - 0.25*gs = 0.5"],
    "Intercept + b": ["(Intercept) + b"],
}


def r_name(row):
    return "(Intercept)" if row.term is None else row.name.replace("[", "").replace("]", "")


def test_random_designs_agree_with_sandwich(need, tmp_path, monkeypatch):
    monkeypatch.setattr("analysis.engine.newey_west.BLOCK_ROWS", 50)
    families = ["gaussian"] * 6 + [*RESPONSES][1:] * 2
    panels = [random_panel(seed, family) for seed, family in enumerate(families)]
    assert any(own.flagged and own.weights for own in panels) and any("twice" in own.terms for own in panels)
    jobs = [(panel, errors) for panel in panels for errors in ERRORS]
    asked = [(panel, errors | {"hypotheses": [*HYPOTHESES.values()]}) for panel, errors in jobs]
    for (panel, errors), theirs in zip(jobs, ask_r(need, tmp_path, asked), strict=True):
        ours = panel.fit(**errors)
        rows = {r_name(row): row for row in ours.per_coefficient if row.se}
        assert sorted(rows) == sorted(theirs["names"]), (panel.formula, errors)
        for figure in ("se", "p"):
            assert [getattr(rows[name], figure) for name in theirs["names"]] == approx(
                theirs[figure], rel=1e-6
            )
        several, one = (linear_hypothesis(ours, text) for text in HYPOTHESES)
        joint, (single,) = several.joint, one.rows
        assert np.array([[joint.f, joint.p], [single.t**2, single.p]]) == approx(
            np.array(theirs["tests"]), rel=1e-6
        )


def test_terms_are_tested_as_in_car(need, tmp_path):
    panels = [replace(random_panel(seed), flagged=()).with_terms("a * g + b + g * h") for seed in (1, 2)]
    jobs = [(panel, errors) for panel in panels for errors in [*ERRORS, {"kind": "hc3"}]]
    answers = ask_r(need, tmp_path, [(panel, errors | {"terms": True}) for panel, errors in jobs])
    for (panel, errors), theirs in zip(jobs, answers, strict=True):
        ours = panel.fit(**errors)
        found = {row.term.name: robust_term_test(ours, row).f for row in term_table(ours)}
        assert found == approx({name: theirs["terms"][name][0] for name in found})


def test_fixed_effects_count_as_one_and_have_no_clustered_errors(need, tmp_path):
    panels = [random_panel(seed).with_terms("a + b + factor(year) + firm") for seed in range(4)]
    answers = ask_r(need, tmp_path, [(panel, {"cluster": "firm"}) for panel in panels])
    for panel, theirs in zip(panels, answers, strict=True):
        ours = panel.fit(cluster="firm")
        errors = {r_name(row): row.se for row in ours.per_coefficient if row.se}
        expected = zip(theirs["names"], theirs["se"], strict=True)
        assert errors == approx({name: se for name, se in expected if not name.startswith(("firm", "(I"))})
        assert (ours.test(ours.spec.terms[-1:]), ours.overall_test.df) == (None, len(errors))
        assert "Nested in the clusters, so without standard errors: firm." in model_notes(ours)


@pytest.mark.parametrize("seed", range(4))
def test_fixed_effects_absorb_what_is_constant_within_them(seed):
    # Oracle: statsmodels, on the data less their weighted means within each firm.
    panel = random_panel(seed).with_terms("size + a + b + firm")
    ours = panel.fit(time="year", panel="firm")
    frame = panel.frame.drop(index=[*panel.flagged, *panel.omitted]).dropna(subset=["a", "firm"])
    weights, values = frame.w if panel.weights else frame.w * 0 + 1, frame[["y", "a", "b"]]
    means = values.mul(weights, axis=0).groupby(frame.firm).transform("sum")
    within = values - means.div(weights.groupby(frame.firm).transform("sum"), axis=0)
    twin = smf.wls("y ~ 0 + a + b", within, weights=weights).fit()
    size, *slopes = ours.per_coefficient[1:4]
    assert (size.estimate, "constant within each firm" in size.why_undefined) == (None, True)
    assert [row.estimate for row in slopes] == approx(twin.params.tolist())
    assert sum(row.estimate is None for row in ours.per_coefficient) == 1
    assert within_r_squared(ours, fixed_effects(ours.spec, ours.encoding)) == approx(twin.rsquared)
    assert "within R²" in [figure.name for figure in ours.headline]


@pytest.fixture(scope="module")
def plain():
    panel = replace(random_panel(2), flagged=(), omitted=())
    return replace(panel, frame=panel.frame.dropna().sort_values("day").reset_index(drop=True))


def clustered_twin(plain, terms):
    clusters = {"groups": pd.factorize(plain.frame.firm)[0]}
    return smf.ols(f"y ~ {terms}", plain.frame).fit(cov_type="cluster", cov_kwds=clusters, use_t=True)


def test_the_model_and_nested_comparisons_are_tested_as_in_statsmodels(plain):
    twin, ours = clustered_twin(plain, "a + b + c"), plain.with_terms("a + b + c").fit(cluster="firm")
    assert ours.summary.loc[0, ["f", "f_p"]].tolist() == approx([twin.fvalue, twin.f_pvalue])
    for smaller, hypothesis in {
        "a": "b = 0, c = 0",
        "I(a + 2*b) + c": "b = 2*a",
        "0 + a + b": "Intercept, c",
    }.items():
        theirs = twin.f_test(hypothesis)
        # Either model's errors will do.
        classical = plain.with_terms("a + b + c").fit()
        for pair in (
            [plain.with_terms(smaller).fit(), ours],
            [classical, plain.with_terms(smaller).fit(cluster="firm")],
        ):
            (test,) = compare_models(pair).tests
            assert (test.f, test.df2, test.p) == approx((theirs.fvalue, theirs.df_denom, theirs.pvalue))
    added = added_term_test(plain.with_terms("a + b").fit(cluster="firm"), Name("c"))
    assert added.p == approx(twin.pvalues["c"])


def test_a_search_by_p_value_moves_by_the_clustered_test(plain):
    full = plain.with_terms("a + b + size + c + d").fit(cluster="firm")
    pool, names = make_pool(full.dataset, full.spec), ["a", "b", "size", "c", "d"]
    for method in ("forward", "backward"):
        for found in search(pool, Rule(method, "p")).models:
            for move in found.moves:
                twin = clustered_twin(plain, " + ".join(names[term] for term in {*found.terms, move.term}))
                assert move.p == approx(twin.pvalues[names[move.term]])
    with pytest.raises(Problem, match="independent"):
        check_against_noise(pool, Rule("forward"))


@pytest.mark.parametrize("lags", [0, 1, 7, 1000])
def test_newey_west_agrees_with_statsmodels_in_the_files_order(plain, lags):
    options = {"maxlags": min(lags, len(plain.frame) - 1), "use_correction": True}
    options["kernel"] = lambda most: 1 - np.arange(most + 1) / (lags + 1)
    twin = smf.ols("y ~ a + b", plain.frame).fit(cov_type="HAC", cov_kwds=options)
    ours = plain.with_terms("a + b").fit(lags=lags)
    assert ours.coefficients["se"].tolist() == approx(twin.bse.tolist())
    assert any("may be too small" in note for note in model_notes(ours)) == (lags == 1000)


def test_the_notes_say_how_many_clusters_or_lags(plain):
    count = plain.frame.firm.nunique()
    notes = " ".join(model_notes(plain.fit(cluster="firm")))
    assert f"clustered by firm ({count} clusters)" in notes and f"With only {count} clusters" in notes
    assert "With only" not in " ".join(model_notes(plain.fit(cluster="day")))
    lags = int(4 * (len(plain.frame) / 100) ** (2 / 9))
    assert f"Newey-West ({lags} lags by the rule" in " ".join(model_notes(plain.fit(kind="newey-west")))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"cluster": "firm", "filter": 'firm == "f01"'}, "only one cluster"),
        ({"cluster": "frim"}, "no column"),
        ({"cluster": "firm", "kind": "hc3"}, "cannot be clustered"),
        ({"cluster": "firm", "lags": 2}, "Only Newey-West"),
        ({"lags": -1}, "not a number of lags"),
        ({"lags": 10**6}, "from 0 to"),
    ],
)
def test_bad_choices_are_named(plain, options, said):
    with pytest.raises(Problem, match=said):
        ordered_fit(dataset_of(plain.frame), "y ~ a", **options)


def test_they_are_stored_and_both_scripts_print_them(need, tmp_path):
    panel = next(own for own in map(random_panel, range(20)) if own.flagged and own.weights)
    fits = [panel.fit(**errors) for errors in [*ERRORS, {"kind": "newey-west"}]]
    fits.append(panel.with_terms("size + a + firm").fit(cluster="firm"))
    fits += [replace(panel, family="binomial", flagged=()).fit(**errors) for errors in ERRORS[::2]]
    assert all(from_json(ModelSpec, to_json(own.spec)) == own.spec for own in fits)
    stems = export(tmp_path, fits)
    for ours, stem, in_r in zip(fits, stems, run_r(need, stems), strict=True):
        for printed in (run_python(stem), in_r):
            assert_prints_our_figures(printed, ours)


def test_a_bend_that_only_the_clusters_make_is_no_finding():
    # Oracle: there is no bend. Classical tests see one too often, as x and the error go by cluster.
    found = {"": 0, "g": 0}
    for seed in range(12):
        random, g = np.random.default_rng(seed), np.arange(1200) % 60
        frame = pd.DataFrame({"g": g + 0.5, "x": random.uniform(size=60)[g]})  # No identifier, to look at.
        frame["y"] = frame.x + random.uniform(-2, 2, 60)[g] + random.normal(size=1200) / 2
        for cluster in found:
            findings = worth_a_look(ordered_fit(dataset_of(frame), "y ~ x", cluster=cluster))
            found[cluster] += any(finding.kind == "bend" for finding in findings)
    assert found[""] >= 4 and found["g"] <= 1


def test_many_fixed_effects_are_one_part_of_the_equation_and_one_sentence(plain):
    ours = replace(
        plain, frame=plain.frame.assign(shift=plain.frame.day % 40), terms="a + factor(shift)"
    ).fit()
    assert equations_table(ours).cells[0][2].text.split()[-5:] == ["a", "+", "effect", "of", "shift"]
    assert [row[0].text for row in sentences_table(ours).cells] == ["Intercept", "a", "factor(shift)"]
