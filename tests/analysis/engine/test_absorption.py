"""An absorbed category gives what its indicators give, in statsmodels and in every analysis."""

import math
from dataclasses import fields, is_dataclass, replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis import passes
from analysis.building.box_cox import box_cox
from analysis.comparing.comparison import compare_models
from analysis.dataset import Column
from analysis.describing.correlations import correlations
from analysis.diagnostics import collinearity, residuals, serial
from analysis.engine import fit as door
from analysis.grammar.expression import Name
from analysis.inference import importance, shares, terms
from analysis.inference.anova import flags_sum, robust_term_test
from analysis.inference.combinations import linear_hypothesis
from analysis.inference.meaning import meaning_of
from analysis.inference.means import adjusted_means
from analysis.influence import measures, outliers
from analysis.pipeline import encoding
from analysis.pipeline.covariance import HC1, HC3, Classical, Clustered
from analysis.pipeline.fitting import fit_model
from analysis.search.previews import cost_of_dropping, gains
from problems import Problem
from reports.equations import equations_table
from tests.builders import dataset_of, fit, spec_of

pytestmark = pytest.mark.filterwarnings("error")
FORMULAS = [
    "y ~ x + z + firm + g",
    "y ~ firm + x * g + z",
    "y ~ steady + x + firm + z + sector + g",
    "y ~ x + g + z + double + firm",
    "y ~ x + g * h + firm + z",
]
ERRORS = [Classical(), HC1(), HC3(), *(Clustered(Name(by)) for by in ("firm", "sector", "batch"))]


def panel(random, size=700, firms=115, singles=0):
    firm = np.concatenate(
        [np.arange(firms), np.arange(singles, firms), random.integers(singles, firms, size)]
    )
    firm = np.sort(firm) if random.random() < 0.5 else random.permutation(firm)
    (effect, steady), size = random.normal(size=(2, firms)), len(firm)
    x, z, spare, error = random.normal(size=(4, size))
    x, g = x + effect[firm] + 50, random.choice([*"abcdefghijkl"], size)
    return pd.DataFrame(
        {
            "y": np.exp(0.1 * (x - z + effect[firm] + (g == "b") + error * (1 + abs(z)))),
            **{"x": x, "z": z, "double": 2 * x + steady[firm], "steady": steady[firm], "spare": spare},
            **{"g": g, "h": random.choice(["u", "v"], size), "w": random.uniform(0.3, 3, size)},
            "gappy": np.where(random.random(size) < 0.2, np.nan, spare + error),
            "firm": [f"f{own:03}" for own in firm],
            "sector": [f"s{own % 9}" for own in firm],
            "batch": random.integers(0, 300, size),
        }
    )


def everything(model):
    rows, spec = model.sample.rows, model.spec
    x = [column.name for column in model.encoding.columns].index("x")
    series = serial.residual_series(model)
    smaller = [replace(spec, terms=tuple(t for t in spec.terms if t.name != name)) for name in ("z", "firm")]
    other = replace(spec, terms=spec_of(model.dataset, "y ~ firm + I(x + z) + steady").terms)
    unrelated = replace(spec, terms=spec_of(model.dataset, "y ~ firm + spare").terms)
    return {
        "model": [model.model, model.headline, model.press, model.overall_test, model.estimated],
        "coefficients": [
            replace(row, why_undefined=bool(row.why_undefined)) for row in model.per_coefficient
        ],
        "cases": [model.per_case, outliers.mean_leverage(model)],
        "predictions": [model.predict(model.dataset), model.prediction_errors(model.sample.omitted)],
        "terms": [terms.term_table(model), flags_sum(model), shares.shares_of(model)],
        "tests": [robust_term_test(model, row) for row in terms.term_table(model)],
        "leading": [importance.leading_predictors(model), correlations(model)],
        "overlaps": [replace(own, partners=()) for own in collinearity.term_overlaps(model)],
        "influence": [measures.dfbetas(model, x, rows), measures.added_variable(model, x, rows)],
        "means": [adjusted_means(model, Name(name)) for name in ("g", "firm")],
        "words": [meaning_of(model, x), equations_table(model)],
        "combination": linear_hypothesis(model, "x = 2 * z; z = 1"),
        "previews": [gains(model), [cost_of_dropping(model, [term]) for term in spec.terms]],
        "spread": [box_cox(model), residuals.breusch_pagan_on_predictors(model)],
        "bend": residuals.curvature_test(model, model.per_case.fitted),
        "serial": [serial.durbin_watson(model, series), serial.breusch_godfrey(model, series)],
        "compared": [
            compare_models([model, fit_model(model.dataset, own)]).tests
            for own in (*smaller, other, unrelated)
        ],
    }


def leaves(value):
    if isinstance(value, Column):
        yield from leaves(value.values)
    elif is_dataclass(value):
        yield from leaves([getattr(value, own.name) for own in fields(value)])
    elif isinstance(value, dict):
        yield from leaves([*value.items()])
    elif isinstance(value, list | tuple | np.ndarray):
        for part in value:
            yield from leaves(part)
    else:
        yield value


def alike(one, other):
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=2e-6, abs_tol=1e-9) or (one != one and other != other)
    return one == other


@pytest.mark.parametrize("seed", range(12))
def test_every_analysis_is_that_of_the_indicators(seed, monkeypatch):
    random = np.random.default_rng(seed)
    frame = panel(random, 4200 if seed % 5 == 4 else 500, singles=3 * (seed % 4 == 3))
    cases = (random.permutation(len(frame)) + 1).tolist()
    lone = (np.flatnonzero(frame.firm == "f001") + 1).tolist()
    changes = {
        "covariance": ERRORS[seed % 6],
        "weights": "w" if random.random() < 0.5 else None,
        "coding": random.choice(["treatment", "sum"]).item(),
        "flagged": [[], [], cases[:2], sorted({*lone, cases[0]})][random.integers(4)],
        "omitted": sorted(set(cases[5:8]) - set(lone)),
    }
    dataset, formula = dataset_of(frame), FORMULAS[random.integers(len(FORMULAS))]
    with monkeypatch.context() as patch:
        if seed % 6 in (0, 3, 4):  # With the other errors, some joint tests of the levels need their columns.
            patch.setattr(door, "_with_every_column", None)
        model = fit(dataset, formula, **changes)
        assert model.encoding.absorbed.name == "firm"
        absorbed = everything(model)
    monkeypatch.setattr(encoding, "ABSORBED_ABOVE", 1000)
    for name, expected in everything(fit(dataset, formula, **changes)).items():
        pairs = zip(leaves(absorbed[name]), leaves(expected), strict=True)
        assert [pair for pair in pairs if not alike(*pair)][:5] == [], (name, formula, changes)


@pytest.mark.parametrize("size", [300, 5000])
@pytest.mark.parametrize("errors", ["nonrobust", "HC3", "cluster"])
def test_the_fit_is_that_of_statsmodels(size, errors, monkeypatch):
    monkeypatch.setattr(passes, "BLOCK_VALUES", 0)  # So that threads share the larger.
    frame = panel(np.random.default_rng(size), size)
    options = {"cov_kwds": {"groups": frame.batch}} if errors == "cluster" else {}
    twin = smf.wls(FORMULAS[0], frame, weights=frame.w).fit(cov_type=errors, **options)
    covariance = {"nonrobust": ERRORS[0], "HC3": ERRORS[2], "cluster": ERRORS[-1]}[errors]
    model = fit(dataset_of(frame), FORMULAS[0], weights="w", covariance=covariance)
    names = [row.name.replace("[", "[T.") for row in model.per_coefficient]
    assert model.coefficients["estimate"].tolist() == pytest.approx(twin.params[names].tolist())
    assert model.coefficients["se"].tolist() == pytest.approx(twin.bse[names].tolist())
    leverage = np.square(np.linalg.qr(twin.model.wexog)[0]).sum(axis=1)
    assert model.per_case.leverage == pytest.approx(leverage)


def test_a_category_may_have_more_levels_than_a_model_may_have_columns():
    frame = panel(np.random.default_rng(1), 6000, firms=6000)
    dataset = dataset_of(frame)
    model = fit(dataset, "y ~ x + steady + factor(firm)")
    within = frame[["x", "y"]] - frame.groupby("firm")[["x", "y"]].transform("mean")
    _, x, steady, *levels = model.per_coefficient
    assert x.estimate == pytest.approx(within.x @ within.y / (within.x @ within.x))
    assert "constant within each" in steady.why_undefined
    assert (len(levels), model.model.df_residual) == (5999, len(frame) - 6001)
    with pytest.raises(Problem, match="6,000 levels"):
        fit(dataset, "y ~ x * factor(firm)")
    with pytest.raises(Problem, match="a column for each level"):
        linear_hypothesis(model, "Intercept = 0")


@pytest.mark.parametrize(
    ("formula", "same"), [("y ~ x + nought + z", "y ~ x + z"), ("y ~ x + a * b", "y ~ x + cell")]
)
def test_columns_of_zeros_in_a_large_fit_leave_the_rest_as_statsmodels_has_it(formula, same):
    random = np.random.default_rng(4)
    frame = pd.DataFrame(random.normal(size=(6000, 3)), columns=[*"yxz"]).assign(nought=0.0)
    frame["a"], frame["b"] = random.choice([*"pqrstuv"], (2, len(frame)))
    frame = frame[(frame.a != "q") | (frame.b != "r")].reset_index(drop=True)
    twin, model = smf.ols(same, frame.assign(cell=frame.a + frame.b)).fit(), fit(dataset_of(frame), formula)
    assert sum(row.estimate is None for row in model.per_coefficient) == 1
    assert (model.model.rss, model.model.df_residual) == pytest.approx((twin.ssr, twin.df_resid))
    assert model.coefficients.se.iloc[1] == pytest.approx(twin.bse["x"])
    assert model.per_case.leverage == pytest.approx(twin.get_influence().hat_matrix_diag)
