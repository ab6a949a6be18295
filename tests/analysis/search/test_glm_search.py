"""Searches and previews of logistic and Poisson models. Oracle: a fit in statsmodels of every model."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from analysis.search.candidates import make_pool
from analysis.search.previews import cost_of_dropping, gains
from analysis.search.run import Rule, search
from tests.builders import dataset_of, fit, spec_of
from tests.random_glms import counts, random_glm

TERMS = ["a", "b", "c", "g", "h", "a:g"]


@cache
def every_model(seed):
    """The pool, and each subset's twin on the same cases."""
    model = replace(random_glm(seed), formula="y ~ " + " + ".join(TERMS))
    subsets = [set(some) for size in range(7) for some in combinations(TERMS, size)]
    twins = {
        frozenset(some): model.twin(formula="y ~ " + " + ".join(["1", *sorted(some, key=len)]))
        for some in subsets
        if "a:g" not in some or {"a", "g"} <= some
    }
    return make_pool(model.dataset, model.fit().spec), twins


def names(found):
    return frozenset(TERMS[term] for term in found.terms)


@pytest.mark.parametrize("seed", [0, 4])
def test_best_subsets_have_the_least_deviance(seed):
    pool, twins = every_model(seed)
    findings = search(pool, Rule("subsets", keep=2))
    ranked = sorted(twins, key=lambda some: (len(some), twins[some].deviance))
    best = [some for place, some in enumerate(ranked) if place < 2 or len(ranked[place - 2]) < len(some)]
    assert [names(found) for found in findings.models] == best
    assert [found.model.deviance for found in findings.models] == pytest.approx(
        [twins[s].deviance for s in best]
    )


@pytest.mark.parametrize("seed", [0, 4])
@pytest.mark.parametrize("method", ["stepwise", "backward"])
def test_each_move_is_the_best_by_aic(seed, method):
    pool, twins = every_model(seed)
    full = twins[frozenset(TERMS)]
    aic = {some: twin.deviance / full.scale + 2 * len(twin.params) for some, twin in twins.items()}
    path = search(pool, Rule(method)).models
    for found, after in zip(path, [*path[1:], path[-1]], strict=True):
        here = names(found)
        near = [some for some in twins if len(some ^ here) <= 1 and (method == "stepwise" or some <= here)]
        assert names(after) == min(near, key=aic.get)
        assert after.model.aic - found.model.aic == pytest.approx(aic[names(after)] - aic[here])
    move, start, second = path[0].moves[0], names(path[0]), names(path[1])
    f = abs(twins[start].deviance - twins[second].deviance) / move.df / full.scale
    assert move.p == pytest.approx(stats.f.sf(f, move.df, full.df_resid if seed else 1e12), rel=1e-4)


def test_backward_starts_from_a_saturated_table():
    table = dataset_of({"a": list("ppqq"), "b": list("uvuv"), "n": [30, 10, 61, 19]})
    pool = make_pool(table, spec_of(table, "n ~ a * b", family="poisson"))
    assert [found.terms for found in search(pool, Rule("backward")).models] == [[0, 1, 2], [0, 1]]


def test_previews_are_the_changes_that_a_tick_would_make():
    frame = counts().assign(gappy=lambda own: own.z.where(own.x < 1), twice=lambda own: 2 * own.x)

    def adjusted(terms, cases=frame):
        twin = sm.formula.glm(f"y ~ {terms}", cases, family=sm.families.Poisson(), exposure=cases.t).fit()
        return 1 - twin.deviance / twin.df_resid / (twin.null_deviance / (len(cases) - 1))

    result = fit(dataset_of(frame), "y ~ x + answer + offset(log(t))", family="poisson")
    found, here, some = gains(result), adjusted("x + answer"), frame.dropna()
    assert found["g"].change == pytest.approx(adjusted("x + answer + g") - here)
    assert found["z"].change == pytest.approx(adjusted("x + answer + z") - here)
    assert found["gappy"].change == pytest.approx(
        adjusted("x + answer + gappy", some) - adjusted("x + answer", some)
    )
    assert (found["gappy"].lost, found["twice"].change) == (np.sum(frame.x >= 1), None)
    assert cost_of_dropping(result, result.spec.terms[:1]).change == pytest.approx(adjusted("answer") - here)
