"""Following the first remedy ends in a sound model, and the conditions agree with the findings."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from analysis.findings.ranking import worth_a_look
from analysis.pipeline.features import Feature
from analysis.pipeline.fitting import fit_model
from benchmarks.advice import TRUTHS, follow
from reports.conditions import equal_spread, independence, normality, straightness
from tests.builders import dataset_of, fit

CHECKS = {"straight": straightness, "independent": independence, "spread": equal_spread, "normal": normality}


def to_the_end(model):
    """The kind of each finding that was acted on, and the last model. At every step the conditions agree."""
    kinds = []
    while True:
        found = worth_a_look(model)
        if model.supports(Feature.NORMAL_ERRORS):
            doubtful = {name for name, check in CHECKS.items() if check(model).verdict == "Doubtful"}
            assert doubtful == {finding.condition for finding in found} - {None}
        if not (found and found[0].remedy):
            return kinds, model
        kinds.append(found[0].kind)
        assert len(kinds) <= 6
        model = fit_model(model.dataset, found[0].remedy.edit.apply(model.spec, model.dataset))


@pytest.mark.parametrize(
    ("truth", "formula"),
    [
        ("square, spread", "y ~ x + z + I(x^2)"),
        ("arch, spread", "y ~ x + z + I(x^2)"),
        ("cubic, spread", "y ~ x + z + I(x^2) + I(x^3)"),
        ("power law", "log(y) ~ log(x) + z"),
        ("spread by group", "y ~ x + z + g"),
        ("heavy tails", "y ~ x + z"),
        ("a curve for each group", "y ~ x + z + g + I(x^2) + x:g + I(x^2):g"),
        ("square, spread, outliers", "y ~ x + z + I(x^2)"),
    ],
)
def test_the_remedies_end_in_the_true_model_with_true_intervals(truth, formula):
    run = follow(TRUTHS[truth], 1_000, 2_000)
    assert (run.sound, run.fit.spec.formula, len(run.fit.spec.flagged)) == (
        True,
        formula,
        TRUTHS[truth].outliers,
    )


def planted(kind):
    random = np.random.default_rng(4)
    x, errors, groups = random.uniform(1, 10, 240), random.normal(size=240), random.permutation(240) % 40
    table = {"x": x, "y": 10 + x + errors}
    return (
        table
        | {
            "clusters": {"person": groups, "y": table["y"] + random.normal(size=40)[groups]},
            "autocorrelation": {"week": np.arange(240), "y": 3 * x + signal.lfilter([1], [1, -0.7], errors)},
            "season": {
                "date": pd.date_range("2000-01-01", periods=240, freq="MS"),
                "y": table["y"] + 2 * (np.arange(240) % 12 == 11) + np.sin(np.arange(240) * np.pi / 6),
            },
            "count": {"y": random.poisson(np.exp(x / 3 - 1))},
            "two values": {"y": 1 * (x / 2 + random.logistic(size=240) > 3)},
            "baseline": {"g": ["a"] * 3 + list(random.choice(["b", "c"], 237, p=[0.3, 0.7]))},
            "row counter": {"g": np.arange(1, 241)},
        }[kind]
    )


@pytest.mark.parametrize(
    ("kind", "mended"),
    [
        ("clusters", lambda spec: spec.covariance.phrase == "Errors clustered by person"),
        ("autocorrelation", lambda spec: (spec.covariance.key, str(spec.order)) == ("newey-west", "week")),
        ("season", lambda spec: spec.formula == "y ~ x + month(date)"),
        ("count", lambda spec: (spec.family.key, spec.formula) == ("poisson", "y ~ x")),
        ("two values", lambda spec: spec.family.key == "binomial"),
        ("baseline", lambda spec: list(spec.baseline_levels.values()) == ["c"]),
        ("row counter", lambda spec: spec.formula == "y ~ x"),
    ],
)
def test_a_fault_of_design_takes_one_step(kind, mended):
    table = pd.DataFrame(planted(kind))
    formula = "y ~ x + g" if "g" in table else "y ~ x"
    if kind == "row counter":
        table, formula = table.rename(columns={"g": "id"}), "y ~ x + id"
    kinds, last = to_the_end(fit(dataset_of(table), formula))
    assert kinds == [kind]
    assert mended(last.spec)


def test_a_significant_trifle_is_slight_and_heavy_tails_are_said_once():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 60_000)
    model = fit(
        dataset_of({"x": x, "y": x + 0.2 * x**2 + (1 + 0.08 * x) * random.standard_t(5, 60_000)}), "y ~ x"
    )
    assert [(finding.kind, finding.remedy) for finding in worth_a_look(model)] == [("heavy tails", None)]
    assert [check(model).verdict for check in (straightness, equal_spread, normality)] == [
        "Slight",
        "Slight",
        "Doubtful",
    ]


def test_a_typing_error_in_a_predictor_is_flagged_and_no_curve_is_bent_through_it():
    random = np.random.default_rng(0)
    height = random.normal(170, 9, 200)
    weight = 0.8 * height - 70 + random.normal(0, 7, 200)
    height[11], weight[11] = weight[11], height[11]
    kinds, last = to_the_end(fit(dataset_of({"height": height, "weight": weight}), "weight ~ height"))
    assert (kinds, list(last.spec.flagged)) == (["outlier"], [12])


def test_waves_in_a_sorted_file_lead_to_what_it_is_sorted_by():
    table = planted("row counter")
    group = np.arange(240) // 60
    table = {"x": table["x"], "y": table["y"] + 3 * (group % 2), "site": [f"s{own}" for own in group]}
    assert to_the_end(fit(dataset_of(table), "y ~ x"))[1].spec.formula == "y ~ x + site"


def test_the_case_that_alone_sets_a_slope_is_named():
    # Anscombe's fourth set.
    y = [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89]
    [finding] = worth_a_look(fit(dataset_of({"x": [8] * 7 + [19] + [8] * 3, "y": y}), "y ~ x"))
    assert finding.headline == "Case 8 alone sets the slope of x."


def test_a_doubt_is_not_set_beside_a_test_that_misses_it():
    random = np.random.default_rng(0)
    x = np.tile(np.linspace(-1, 1, 100), 3)
    model = fit(dataset_of({"x": x, "y": x**3 + random.normal(0, 0.1, 300)}), "y ~ x")
    bend = worth_a_look(model)[0]
    assert straightness(model).evidence == f"{bend.headline} {bend.evidence}"


def test_the_textbook_cases_are_named(shared_data):
    airport = pd.read_csv(shared_data / "textbook" / "airport_screening.csv", dtype={"Year": str})
    first = worth_a_look(fit(dataset_of(airport, "Year"), "LongGuns ~ FalseInfo"))[0]
    slope = np.polyfit(*airport.query("Year != '1988'")[["FalseInfo", "LongGuns"]].to_numpy().T, 1)[0]
    assert first.headline == "1988 is influential."
    assert "3.21" in first.evidence and f"to {slope:.3f}" in first.evidence

    air = pd.read_csv(shared_data / "work" / "air_passengers.csv", parse_dates=["month"])
    kinds, last = to_the_end(fit(dataset_of(air), "passengers ~ month"))
    assert (kinds[0], str(last.spec.response)) == ("season", "log(passengers)") and "autocorrelation" in kinds

    ames = pd.read_csv(shared_data / "work" / "ames.csv")[["SalePrice", "Gr Liv Area", "Overall Qual"]]
    kinds, _ = to_the_end(fit(dataset_of(ames), "SalePrice ~ `Gr Liv Area` + `Overall Qual`"))
    assert kinds.count("outlier") <= 1
