"""Influence on one coefficient, against brute-force refits in statsmodels and NumPy."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from analysis.influence.fragility import overturn
from analysis.influence.measures import dfbetas, partial_residuals
from analysis.influence.without import with_and_without
from problems import Problem
from reports.influence_tables import without_table
from tests.builders import dataset_of, edge_cases, fit, random_model


@pytest.mark.parametrize("seed", range(12))
def test_partial_residuals_and_dfbetas_match_refits(seed):
    model = random_model(seed)
    ours, twin = model.fit(), model.twin()
    names, rows = list(twin.params.index), ours.sample.rows
    x, y, root = twin.model.exog, twin.model.endog, np.sqrt(twin.model.weights)
    deleted = {row: model.twin([int(ours.dataset.cases[row])]) for row in ours.core[::30]}
    for column, coefficient in enumerate(ours.per_coefficient[: len(ours.encoding.columns)]):
        name = next(n for n in names if set(n.split(":")) == set(model.twin_name(coefficient).split(":")))
        others, both = np.delete(x, names.index(name), 1), np.column_stack([x[:, names.index(name)], y])
        left = both - others @ np.linalg.lstsq(others * root[:, None], both * root[:, None], rcond=None)[0]
        np.testing.assert_allclose(np.array(partial_residuals(ours, column, rows)).T[rows], left, atol=1e-8)
        for row, refit in deleted.items():
            expected = (
                (twin.params[name] - refit.params[name]) / twin.bse[name] * (twin.scale / refit.scale) ** 0.5
            )
            assert dfbetas(ours, column, ours.core)[row] == pytest.approx(expected, rel=1e-8, abs=1e-10)


@pytest.mark.parametrize("seed", range(12))
def test_every_set_found_overturns_the_coefficient_in_statsmodels(seed):
    model, robust = replace(random_model(seed), formula="y ~ a + c + g", flagged=()), seed % 2
    options = {"cov_type": "HC3", "use_t": True} if robust else {}
    ours, before = model.fit(standard_errors="hc3" if robust else "classical"), model.twin(**options)
    found = {goal: overturn(ours, 2, goal) for goal in ("sign", "significance")}
    assert any(found.values())  # c has no true effect, so it is fragile.
    for goal, own in found.items():
        if own:
            after = model.twin(ours.dataset.cases[own.rows].tolist(), **options)
            assert (own.coefficient.estimate, own.coefficient.p) == pytest.approx(
                (after.params.c, after.pvalues.c), rel=1e-8
            )
            flipped = after.params.c * before.params.c < 0
            assert flipped if goal == "sign" else (after.pvalues.c < 0.05) != (before.pvalues.c < 0.05)


def test_the_set_is_as_small_as_exhaustive_search_finds():
    sizes = []
    for seed in range(20):
        x, y = np.random.default_rng(seed).normal(size=(2, 14))
        slope = np.polyfit(x, y, 1)[0]
        sets = (list(some) for size in (1, 2, 3) for some in combinations(range(14), size))
        flips = (s for s in sets if np.cov(np.delete(x, s), np.delete(y, s))[0, 1] * slope < 0)
        found = overturn(fit(dataset_of({"x": x, "y": y}), "y ~ x"), 1, "sign")
        sizes.append((len(found.rows) if found else 0, len(next(flips, []))))
    assert sum(ours == best > 0 for ours, best in sizes) >= 0.9 * sum(best > 0 for _, best in sizes) > 9


def test_planted_cases_are_found_among_many():
    x, y = np.random.default_rng(3).normal(size=(2, 60_000))
    x[:3], y[:3] = 25, 25
    found = overturn(fit(dataset_of({"x": x, "y": y}), "y ~ x"), 1, "significance")
    assert set(found.rows.tolist()) <= {0, 1, 2}


def test_the_search_never_empties_a_level():
    y = [9, 9.1, 0, 0.1, -0.1, 0.2, 0, 0.1, 1, 1.1, 0.9, 1.2]
    model = fit(dataset_of({"y": y, "g": list("aabbbbbbcccc")}), "y ~ g")
    assert overturn(model, 2, "sign") is None  # Without both a's, g[c] would be measured from b.


def test_an_exact_fit_has_nothing_to_overturn():
    with pytest.raises(Problem, match="exact"):
        overturn(fit(edge_cases(u=[1 + 2 * x for x in range(1, 9)]), "u ~ x"), 1, "sign")


@pytest.mark.parametrize("marks", [{}, {"flagged": [8]}, {"omitted": [8]}])
def test_with_and_without_a_case_however_it_is_marked(marks):
    # Oracle: R's slopes for all eight cases, and with case 8 flagged.
    fits = with_and_without(fit(edge_cases(), "y ~ x", **marks), np.array([7]))
    assert [own.per_coefficient[1].estimate for own in fits] == pytest.approx([2.667857, 1.896429], abs=1e-6)


def test_a_change_of_baseline_is_not_shown_as_a_change_of_estimate():
    table = without_table(*with_and_without(fit(edge_cases(), "y ~ x + k"), np.array([0, 3, 6])))
    changes = {row[0].text: row[-1].text for row in table.cells}
    assert changes["k[q]"] == changes["k[r]"] == "–" != changes["x"]
    assert "change what the others mean" in table.notes[-1]
