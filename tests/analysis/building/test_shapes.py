"""Shapes, filling and centring by pointing. Oracles: statsmodels, SciPy and the model's own predictions."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from analysis.building.edits import AddInteraction, ChangeForm
from analysis.building.shapes import AddLag, Reshape, SetFilling, TickColumn, trend_in
from analysis.describing.missing import differing, gaps_of, lost_against_kept
from analysis.model.edits import AddTerms, DropColumn, OmitCases, SetFilter, SetFormula
from analysis.pipeline.fitting import fit_model
from analysis.prediction.new_cases import held_inputs, typed_cases
from analysis.prediction.profiles import predictor_inputs, profile
from analysis.preparation.edits import NameColumn
from analysis.search.candidates import make_pool
from reports.sentences import sentences_table
from tests.builders import dataset_of, edited

random = np.random.default_rng(4)
FRAME = pd.DataFrame(
    {
        "x": random.uniform(1, 9, 200).round(2),
        "z": random.normal(50, 10, 200).round(1),
        "g": ["a"] * 4 + ["b"] * 76 + ["c"] * 120,
        "d": pd.date_range("2000-01-01", periods=200, freq="MS"),
    }
)
FRAME["y"] = np.sin(FRAME.x) + FRAME.z / 10 + random.normal(size=200)
FRAME["u"], FRAME["v"] = FRAME.x.mask(FRAME.y > 6), FRAME.z.mask(FRAME.index % 10 == 0)
DATA = dataset_of(FRAME)


def terms(start, *edits):
    return edited(DATA, SetFormula(f"y ~ {start}"), *edits).formula.removeprefix("y ~ ")


def fitted(formula, *edits):
    return fit_model(DATA, edited(DATA, SetFormula(formula), *edits))


def words(model):
    return {name.text: sentence.text for name, sentence in sentences_table(model).rows}


@pytest.mark.parametrize(
    ("start", "edits", "expected"),
    [
        ("log(x) * g + I(log(x)^2)", [Reshape("x", "spline", df=3)], "ns(log(x), 3) + g + ns(log(x), 3):g"),
        ("ns(log(x), 3)", [Reshape("x", "powers")], "log(x) + I(log(x)^2)"),
        ("x + I(x^2)", [Reshape("x", scaling="standardized")], "scale(x)"),
        ("scale(x)", [Reshape("x", "bins", breaks="5,2")], "cut(x, c(-Inf, 2, 5, Inf))"),
        ("1", [Reshape("x", "bins", breaks="2,5; 7")], "cut(x, c(-Inf, 2.5, 7, Inf))"),
        ("cut(x, 3)", [Reshape("x", scaling="centred"), Reshape("x")], "x"),
        ("log(u) * g", [SetFilling("u")], "log(fill(u)) + g + log(fill(u)):g"),
        ("u", [SetFilling("u"), Reshape("u", "spline")], "ns(fill(u), 4)"),
        ("fill(u)", [ChangeForm("sqrt(u)", "u"), SetFilling("u", False)], "sqrt(u)"),
        ("fill(u)", [Reshape("u", "bins", breaks="4")], "fill(cut(u, c(-Inf, 4, Inf)))"),
        ("I(u/v)", [SetFilling("u"), SetFilling("v")], "fill(u/v)"),
        ("x", [AddLag("x", 2, time="d"), DropColumn("x")], "lag(x, 2)"),
    ],
)
def test_a_shape_takes_the_place_of_the_last(start, edits, expected):
    assert terms(start, *edits) == expected


def test_a_centred_interaction_is_the_same_fit_with_slopes_at_the_means():
    model = fitted("y ~ x + I(x^2) + z + g", AddInteraction(("x", "z", "g"), centred=True))
    x, z = round(FRAME.x.mean(), 1), round(FRAME.z.mean())
    twin = smf.ols("y ~ x * z * g + I(x ** 2)", FRAME.assign(x=FRAME.x - x, z=FRAME.z - z)).fit()
    ours = dict(zip(model.coefficients.name, model.coefficients.estimate, strict=True))
    assert model.model.rss == pytest.approx(twin.ssr)
    assert [ours[f"I(x - {x})"], ours[f"I(z - {z})"]] == pytest.approx(twin.params[["x", "z"]].tolist())
    sentence = words(fitted("y ~ x + z", AddInteraction(("x", "z"), centred=True)))[f"I(x - {x})"]
    assert sentence.startswith(f"Where z is {z:g}, each extra unit of x goes with")


def test_a_rare_first_level_is_not_the_baseline():
    assert fitted("y ~ 1", TickColumn("g")).coefficients.name.tolist() == ["Intercept", "g[a]", "g[b]"]
    assert not fitted("y ~ 1", SetFilter('g != "a"'), TickColumn("g")).spec.baselines


def test_a_spline_is_one_term_in_tests_searches_and_words():
    model = fitted("y ~ ns(x, 4) + z + fill(v)")
    spline = model.spec.terms[0]
    knots = FRAME.x.quantile([0.25, 0.5, 0.75]).tolist()
    frame = FRAME.assign(v=FRAME.v.fillna(FRAME.v.median()), gap=FRAME.v.isna())
    full = smf.ols(f"y ~ cr(x, knots={knots}, constraints='center') + z + v + gap", frame).fit()
    assert model.test([spline]).f == pytest.approx(
        full.compare_f_test(smf.ols("y ~ z + v + gap", frame).fit())[0]
    )
    assert [len(span) for span in make_pool(DATA, model.spec).spans] == [4, 1, 2]

    said = words(model)
    assert list(said) == ["Intercept", "ns(x, 4)", "z", "fill(v)", "fill(v)[missing]"]
    low, high = np.sort(FRAME.x)[[50, 150]]
    ends = model.predict(typed_cases(model, [{"x": str(x), "z": "1", "v": "1"} for x in (low, high)])).fit
    assert f"is {abs(ends[1] - ends[0]):.3f} higher where x is {high:g}, its upper" in said["ns(x, 4)"]
    assert "where v is missing than where it is at its median" in said["fill(v)[missing]"]


def test_words_for_units_trends_seasons_and_lags():
    trend = trend_in(DATA.columns["d"])
    edits = (
        AddTerms(f"{trend} + quarter(d) + x + lag(x) + scale(z)"),
        NameColumn("x", "", "km"),
        NameColumn("y", "", "kg"),
    )
    said = words(fitted("y ~ 1", *edits))
    assert said['trend(d, "year")'].startswith("Each extra year of d goes with a predicted y ")
    assert " kg " in said["x"] and said["x"].startswith("Each extra km of x ")
    assert "standard deviation of z" in said["scale(z)"]
    assert not any("No simple sentence" in sentence for sentence in said.values())


def test_what_missing_values_cost():
    model = fitted("y ~ u + v + g", OmitCases((1,)))
    u, v = FRAME.u.isna(), FRAME.v.isna()
    assert [(gap.column, len(gap.rows), gap.alone) for gap in gaps_of(model)] == [
        ("u", u.sum(), (u & ~v)[1:].sum()),
        ("v", v.sum(), (v & ~u)[1:].sum()),
    ]
    contrasts = lost_against_kept(model)
    lost, kept = FRAME.y[u | v], FRAME.y[~(u | v)]
    assert (contrasts[0].kept, contrasts[0].lost) == pytest.approx((kept.mean(), lost.mean()))
    assert contrasts[0].p == pytest.approx(stats.ttest_ind(kept, lost).pvalue, rel=1e-6, abs=0)
    assert differing(contrasts)[0].column.name == "y"
    assert not differing(lost_against_kept(fitted("y ~ x + v")))


def test_a_season_is_profiled_apart_from_its_trend():
    model = fitted("y ~ d + quarter(d)")
    held = {name: own.typical for name, own in held_inputs(model).items()}
    trend, season = (profile(model, held, own) for own in predictor_inputs(model))
    _, slope, *quarters = model.coefficients.estimate
    assert np.diff(trend.predictions.fit) == pytest.approx(slope * np.diff(trend.values))
    assert season.predictions.fit[1:] - season.predictions.fit[0] == pytest.approx(quarters)
