"""Predictions, against statsmodels, R and the textbooks."""

import json

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from analysis.building.reexpression import reexpression_of
from analysis.prediction.extrapolation import HIDDEN
from analysis.prediction.intervals import NOT_ESTIMABLE, on_original_scale
from analysis.prediction.new_cases import conformed, typed_cases
from problems import Problem
from reports.prediction_tables import FIGURES
from tests.builders import EDGE_CASES, dataset_of, edge_cases, fit, random_model


def figures(predictions):
    return np.column_stack([getattr(predictions, name) for name in FIGURES])


def at(model, **values):
    return on_original_scale(model, model.predict(dataset_of(values)))


@pytest.mark.parametrize("seed", range(30))
def test_both_intervals_agree_with_statsmodels(seed):
    model, robust = random_model(seed), seed % 3 == 0
    new = random_model(seed + 1000).frame.dropna().head(25)
    ours = model.fit(standard_errors="hc3" if robust else "classical", confidence=0.9).predict(
        dataset_of(new)
    )
    # A flagged case leaves the other coefficients as if omitted, and statsmodels' HC3 cannot take leverage 1.
    plain = type(model)(model.frame, model.formula, model.weights, (), model.omitted)
    twin = plain.twin(model.flagged, cov_type="HC3", use_t=True) if robust else model.twin()
    flags = {f"flag{case}": 0.0 for case in model.flagged}
    weights = new.w.to_numpy() if model.weights else np.ones(len(new))
    theirs = twin.get_prediction(new.assign(**flags), weights=weights).summary_frame(alpha=0.1)
    np.testing.assert_allclose(figures(ours), theirs.drop(columns="mean_se"), rtol=1e-8, atol=1e-10)


def test_the_textbooks_predictions(shared_data):
    # Oracle: the refits that are stored beside the books' printed figures.
    checks = json.loads((shared_data / "textbook" / "checks.json").read_text())
    checks = [check for check in checks if "prediction" in check.get("refit", {})]
    assert len(checks) >= 2
    for check in checks:
        expected = check["refit"]["prediction"]
        data = dataset_of(pd.read_csv(shared_data / "textbook" / check["file"]))
        model = fit(data, check["formula"], confidence=expected["level"])
        ours = at(model, **{name: [value] for name, value in expected["at"].items()})
        assert figures(ours)[0] == pytest.approx([expected[name] for name in FIGURES], rel=1e-9)


@pytest.mark.parametrize(
    ("response", "forward", "back"),
    [
        ("log(y)", np.log, np.exp),
        ("log10(y + 1)", lambda y: np.log10(y + 1), lambda z: 10**z - 1),
        ("sqrt(y)", np.sqrt, np.square),
        ("I(1000/y)", lambda y: 1000 / y, lambda z: 1000 / z),
        ("I(-1/sqrt(y))", lambda y: -(y**-0.5), lambda z: z**-2),
        ("I((y^(1/3) - 1)*3)", lambda y: 3 * np.cbrt(y) - 3, lambda z: (z / 3 + 1) ** 3),
        ("log(y/(30 - y))", lambda y: np.log(y / (30 - y)), lambda z: 30 / (1 + np.exp(-z))),
        ("log(40 - y)", lambda y: np.log(40 - y), lambda z: 40 - np.exp(z)),
        ("I(1/(y - 60))", lambda y: 1 / (y - 60), lambda z: 60 + 1 / z),
        ("I((y - 60)^2)", lambda y: (y - 60) ** 2, lambda z: 60 - np.sqrt(z)),
        ("exp(y/50)", lambda y: np.exp(y / 50), lambda z: 50 * np.log(z)),
        ("I(5 - y/2)", lambda y: 5 - y / 2, lambda z: 10 - 2 * z),
    ],
)
def test_the_way_back_from_a_reexpression(response, forward, back):
    # Oracles: each inverse written out, and a central difference for the Jacobian.
    model, y = fit(edge_cases(), f"{response} ~ x"), np.array(EDGE_CASES["y"])
    own = back(figures(model.predict(dataset_of({"x": [4.5]})))[0])
    original = at(model, x=[4.5])
    assert figures(original)[0] == pytest.approx([own[0], *sorted(own[1:3]), *sorted(own[3:])], rel=1e-10)
    assert (original.scale, original.median) == ("y", response != "I(5 - y/2)")
    slopes = (forward(y + 1e-5) - forward(y - 1e-5)) / 2e-5
    assert reexpression_of(model).log_jacobian == pytest.approx(np.log(np.abs(slopes)).sum(), rel=1e-7)


@pytest.mark.parametrize("response", ["I(y/z)", "I((y - 9)^2)", "I(1/(y - 9))", "abs(y - 9)", "I(y > 9)"])
def test_some_responses_have_no_way_back(response):
    assert reexpression_of(fit(edge_cases(), f"{response} ~ x")) is None


def test_an_interval_stops_where_the_response_does():
    assert at(fit(edge_cases(), "sqrt(y) ~ z"), z=[-2]).pi_low[0] == 0
    reciprocal = at(fit(edge_cases(), "I(1/y) ~ x"), x=[7, 50])
    assert reciprocal.pi_high[0] == np.inf
    assert 0 < reciprocal.pi_low[0] < reciprocal.fit[0]
    assert np.isnan(figures(reciprocal)[1]).all()
    assert "No value of y" in reciprocal.why[1]


@pytest.mark.parametrize(
    ("formula", "values", "reason"),
    [
        ("y ~ x + g", {"x": [1], "g": ["c"]}, "No case in the fit has g “c”."),
        ('y ~ I(g == "a")', {"g": ["A"]}, "No case in the fit has g “A”."),
        ("y ~ factor(z)", {"z": [7]}, "No case in the fit has factor(z) “7”."),
        ("y ~ log(x)", {"x": [0]}, "log(x) is undefined for these values."),
        ("y ~ x", {"x": [np.nan]}, "x is missing."),
        ("y ~ x + w", {"x": [3], "w": [7]}, NOT_ESTIMABLE),
    ],
)
def test_what_cannot_be_predicted_is_withheld_with_its_reason(formula, values, reason):
    ours = at(fit(edge_cases(w=[2 * x for x in EDGE_CASES["x"]]), formula), **values)
    assert np.isnan(figures(ours)).all()
    assert (ours.why[0], ours.extrapolated[0]) == (reason, False)


def test_an_aliased_model_predicts_where_its_relation_holds():
    # Oracle: R's predict for y ~ x at x = 5.
    ours = at(fit(edge_cases(w=[2 * x for x in EDGE_CASES["x"]]), "y ~ x + w"), x=[5], w=[10])
    assert figures(ours)[0] == pytest.approx([11.596429, 9.014720, 14.178138, 4.009382, 19.183475], abs=1e-6)


def test_a_new_case_is_none_of_the_numbered_ones():
    # Oracle: a line through the other seven cases.
    expected = np.polyval(np.polyfit(EDGE_CASES["x"][1:], EDGE_CASES["y"][1:], 1), 5)
    assert at(fit(edge_cases(), "y ~ x + cases(1)"), x=[5]).fit[0] == pytest.approx(expected)


def test_no_weight_is_assumed_for_a_new_case():
    ours = at(fit(edge_cases(), "y ~ x", weights="z"), x=[5])
    assert np.isnan(figures(ours)[0]).tolist() == [False, False, False, True, True]
    assert "weight" in ours.why[0]


@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ a + b + g", "y ~ a + b + rare", "y ~ a * g + b"])
def test_extrapolation_is_found_even_beside_a_rare_level(formula):
    a, gap, y = np.random.default_rng(1).normal(size=(3, 200))
    g = ["few"] * 2 + ["many"] * 198
    data = dataset_of({"a": a, "b": a + 0.3 * gap, "y": y, "g": g, "rare": [1, 1] + [0] * 198})
    ours = at(fit(data, formula), a=[1, 1, 9], b=[1, -1, 9], g=["many"] * 3, rare=[0] * 3)
    assert ours.extrapolation[:2].tolist() == ["", HIDDEN]
    assert ours.extrapolation[2].startswith("a is outside the fitted range")


@pytest.mark.parametrize("seed", range(15))
def test_no_case_of_the_fit_is_an_extrapolation(seed):
    model = random_model(seed).fit()
    assert not model.predict(model.dataset.take(model.core)).extrapolated.any()


def test_a_cell_of_a_large_interaction_is_predicted():
    # On two threads, SVD fails on this design. Oracle: the cell's means and the slope within cells.
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.normal(size=20_000) for name in "yxz"})
    frame = frame.assign(**{name: [f"{name}{i}" for i in random.integers(45, size=20_000)] for name in "gh"})
    with threadpool_limits(2):
        ours = at(fit(dataset_of(frame.to_dict("list")), "y ~ x + g * h"), x=[0], g=["g1"], h=["h2"])
    within = frame[["y", "x"]] - frame.groupby(["g", "h"])[["y", "x"]].transform("mean")
    cell = frame.query("g == 'g1' and h == 'h2'")
    expected = cell.y.mean() - cell.x.mean() * (within.y @ within.x) / (within.x @ within.x)
    assert (ours.fit[0], ours.extrapolated[0]) == (pytest.approx(expected), False)


def test_a_flagged_case_does_not_widen_the_range():
    assert at(fit(edge_cases(), "y ~ x", flagged=[8]), x=[7, 7.5]).extrapolated.tolist() == [False, True]


def test_a_level_that_is_a_number_may_be_spelt_another_way():
    # Oracle: the groups' means.
    model = fit(edge_cases(g=["01"] * 4 + ["2"] * 4), "y ~ g")
    new = conformed(model, dataset_of({"g": ["1", "01", "2.0", "3"]}))
    np.testing.assert_allclose(model.predict(new).fit, [5.25, 5.25, 15.275, np.nan])


def test_bad_new_cases_are_refused_by_name():
    model = fit(edge_cases(), "y ~ x + g")
    with pytest.raises(Problem, match="x needs a number"):
        typed_cases(model, [{"x": "1,5,0", "g": "a"}])
    with pytest.raises(Problem, match="no column g"):
        conformed(model, dataset_of({"x": [1]}))
    with pytest.raises(Problem, match="x does not hold numbers"):
        conformed(model, dataset_of({"x": ["one"], "g": ["a"]}))


def test_a_case_that_the_filter_would_leave_out_is_warned_of():
    model = fit(edge_cases(), "y ~ x", filter='g == "a" and z < 7 and not cases(2)')
    table = dataset_of({"x": [3, 3, 3], "g": ["a", "b", "a"], "z": [2, 2, 8]})
    warned = model.predict(conformed(model, table)).extrapolation.tolist()
    assert warned[0] == "" and 'filter, g == "a",' in warned[1] and "filter, z < 7," in warned[2]
    assert model.predict(typed_cases(model, [{"x": "3", "g": "b"}])).extrapolated.all()
    assert not model.predict(typed_cases(model, [{"x": "3"}])).extrapolated.any()
