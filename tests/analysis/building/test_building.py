"""The edits that build terms, the ladder's previews and Box-Cox."""

import pickle

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from analysis.building.box_cox import box_cox
from analysis.building.conditions import AddCondition, DropCondition
from analysis.building.edits import (
    AddInteraction,
    ChangeForm,
    CompleteSecondOrder,
    Derive,
    SetBaseline,
    SetPolynomial,
)
from analysis.building.forms import LADDER, base_of, on_rung
from analysis.building.groups import with_shared_indicator
from analysis.building.ladder import ladder_of
from analysis.grammar.expression import Name
from analysis.grammar.variables import evaluate
from analysis.model.as_json import from_json, to_json
from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from analysis.preparation.levels import SetLevels
from problems import Problem
from tests.builders import dataset_of, edge_cases, fit, spec_of


def edited(formula, *edits):
    dataset = edge_cases()
    spec = spec_of(dataset, formula)
    for edit in edits:
        spec = edit.apply(spec, dataset)
    assert from_json(ModelSpec, to_json(spec)) == spec
    return spec


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("y ~ 1", AddInteraction(("x", "g", "")), "y ~ x + g + x:g"),
        ("y ~ 1", SetPolynomial("x", 3, True), "y ~ x + I((x - 4.5)^2) + I((x - 4.5)^3)"),
        ("y ~ x + I(x^2) + I(x^3)", SetPolynomial("x", 2, True), "y ~ x + I((x - 4.5)^2)"),
        ("y ~ x + g", CompleteSecondOrder(("x", "g")), "y ~ x + g + I(x^2) + x:g"),
        ("y ~ x * g + I(x^2)", ChangeForm("log(x)", "x"), "y ~ log(x) + g + I(log(x)^2) + log(x):g"),
        ("y ~ z + I(z^2)", ChangeForm("factor(z)", "z"), "y ~ factor(z)"),
        ("y ~ x", Derive("", "/", "y", "1000", role="response"), "I(1000/y) ~ x"),
        ("y ~ x", AddCondition("k", "in", levels=("p",), use="indicator"), 'y ~ x + I(k == "p")'),
    ],
)
def test_an_edit_gives_the_formula_one_would_type(before, edit, after):
    assert edited(before, edit).formula == after


@pytest.mark.parametrize("power", LADDER)
def test_a_reexpression_can_be_changed_back(power):
    form, formula = on_rung(Name("x"), power), "y ~ x * g + I((x - 4.5)^2)"
    assert base_of(form) == Name("x")
    assert edited(formula, ChangeForm(str(form), "x"), ChangeForm("x", "x")) == edited(formula)


def test_a_merged_baseline_stays_the_baseline():
    spec = edited("y ~ k", SetBaseline("k", "r"), SetLevels("k", ("q", "r"), ("q + r", "q + r")))
    assert list(fit_model(edge_cases(), spec).encoding.baselines.values()) == ["q + r"]


def test_a_filter_is_built_and_taken_apart_by_clauses():
    edits = [AddCondition("x", ">", "-2"), AddCondition("k", "not in", levels=("p", "q"))]
    assert str(edited("y ~ x", *edits).filter) == 'x > -2 and not k in ("p", "q")'
    assert str(edited("y ~ x", *edits, DropCondition("x > -2")).filter) == 'not k in ("p", "q")'


def test_a_large_selection_becomes_a_short_condition_or_a_list():
    x, y = np.random.default_rng(1).normal(size=(2, 45_000)).round(3)
    dataset = dataset_of({"x": x, "y": y})
    spec, box = spec_of(dataset, "y ~ x"), (x > 0) & (x < 1) & (y > 0)
    indicator = with_shared_indicator(spec, dataset, np.flatnonzero(box)).predictors[-1]
    assert len(str(indicator)) < 60 and (evaluate(indicator, dataset).values == box).all()
    with pytest.raises(Problem, match="no short condition"):
        with_shared_indicator(spec, dataset, np.arange(0, 45_000, 2))

    # Two lists of one length that begin alike.
    groups = [np.arange(0, 40_000, 2), np.append(np.arange(0, 39_998, 2), 44_999)]
    for rows in groups:
        spec = with_shared_indicator(spec, dataset, rows)
    model = fit_model(dataset, pickle.loads(pickle.dumps(from_json(ModelSpec, to_json(spec)))))
    names, estimates = zip(*((row.name, row.estimate) for row in model.per_coefficient), strict=True)
    assert len(set(names)) == 4 and max(map(len, names)) < 40 and len(spec.short_formula) < 100
    design = np.column_stack([np.ones(len(x)), x, *(np.isin(np.arange(len(x)), rows) for rows in groups)])
    assert estimates == pytest.approx(np.linalg.lstsq(design, y)[0])


def test_rungs_are_compared_on_the_original_scale_and_the_same_cases():
    def rungs(dataset):
        found = ladder_of(fit(dataset, "y ~ x"), Name("y"), True, lambda spec: fit_model(dataset, spec))
        return {rung.power: rung for rung in found}

    plain = rungs(edge_cases())
    # Oracle: R's AIC(), with the Jacobian added for the log.
    assert (plain[0].preview.aic, plain[1].preview.aic) == pytest.approx((25.128493, 43.522930), abs=1e-6)
    with_zero = rungs(edge_cases(y=[0, 4, 6, 8, 10, 11, 14, 25]))
    assert (with_zero[0].preview.lost, with_zero[0].aic_gap) == (1, None)


@pytest.mark.parametrize(("seed", "size"), [(0, 30), (1, 60), (2, 500), (3, 20_000)])
def test_box_cox_agrees_with_a_brute_force_profile(seed, size):
    random = np.random.default_rng(seed)
    x, weights = random.uniform(0.5, 4, (2, size))
    y = (3 + x + random.normal(size=size) * 0.3 / weights**0.5) ** 3

    def deviance(power):
        model = sm.WLS(stats.boxcox(y, power), sm.add_constant(x), weights).fit()
        return -2 * (model.llf + (power - 1) * np.log(y).sum())

    best = optimize.minimize_scalar(deviance, bounds=(-2, 2))
    ends = [optimize.brentq(lambda p: deviance(p) - best.fun - 3.841459, best.x, far) for far in (-3, 3)]
    ours = box_cox(fit(dataset_of({"x": x, "y": y, "w": weights}), "y ~ x", weights="w"))
    # The page shows two decimals.
    assert [ours.power, ours.low, ours.high] == pytest.approx([best.x, *ends], abs=0.002)
