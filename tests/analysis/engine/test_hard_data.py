"""Data that tempt least squares into a plausible wrong number. The oracle is an easier, equivalent fit."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analysis.inference.terms import term_table
from analysis.influence.outliers import why_no_studentized
from analysis.pipeline.notes import model_notes, sample_notes
from problems import Problem
from reports.model_tables import cases_table, coefficients_table
from reports.table import plain_text
from tests.builders import EDGE_CASES, dataset_of, edge_cases, fit

X, Z, Y = (np.array(EDGE_CASES[name], float) for name in "xzy")


def figures(model, rows=slice(None)):
    return [figure for row in model.per_coefficient[rows] for figure in (row.estimate, row.se)]


def noisy(size, seed=0):
    """Multiples of 1/64, to which an offset can be added without rounding."""
    x, z, error = np.round(64 * np.random.default_rng(seed).normal(size=(3, size))) / 64
    return pd.DataFrame({"x": x, "z": z, "y": x + error})


def with_typo(values, typo):
    return np.append(values[:-1], typo)


@pytest.mark.parametrize("size", [50, 9000])
@pytest.mark.parametrize("offset", [1e6, 1.7e9, 1.7e12, 1e13])
@pytest.mark.parametrize("column", "xy")
def test_an_offset_changes_only_the_intercept(column, offset, size):
    frame = noisy(size)
    plain, moved = (
        fit(dataset_of(table), "y ~ x + z", flagged=[3])
        for table in (frame, frame.assign(**{column: frame[column] + offset}))
    )
    assert figures(moved, slice(1, None)) == approx(figures(plain, slice(1, None)), rel=1e-8)
    assert [row.type2.ss for row in term_table(moved)] == approx([row.type2.ss for row in term_table(plain)])
    np.testing.assert_allclose(moved.per_case.studentized, plain.per_case.studentized, atol=1e-8)


@pytest.mark.parametrize("scale", [1e-120, 1e-12, 1e12, 1e120])
@pytest.mark.parametrize("column", "xyz")
def test_units_change_no_test(column, scale):
    plain, scaled = (
        fit(dataset, "y ~ x * g", weights="z", standard_errors="hc3", flagged=[2])
        for dataset in (edge_cases(), edge_cases(**{column: np.array(EDGE_CASES[column]) * scale}))
    )
    assert [row.t for row in scaled.per_coefficient] == approx([row.t for row in plain.per_coefficient])
    assert [row.gvif for row in term_table(scaled)] == approx([row.gvif for row in term_table(plain)])
    np.testing.assert_allclose(scaled.per_case.cook, plain.per_case.cook)


@pytest.mark.parametrize("flagged", [[], [8]])
@pytest.mark.parametrize("values", [X * 1e-170, X * 1e200, with_typo(X, 1e308)])
def test_values_beyond_arithmetic_are_refused(values, flagged):
    with pytest.raises(Problem, match="too large or too small"):
        fit(edge_cases(x=values), "y ~ x", flagged=flagged)


@pytest.mark.parametrize("size", [30, 9000])
@pytest.mark.parametrize("typo", [1e9, 1e15])
@pytest.mark.parametrize("columns", ["x", "y", "xy", "xzy"])
def test_a_flagged_typo_does_no_harm(columns, typo, size):
    frame = noisy(size)
    clean = fit(dataset_of(frame[:-1]), "y ~ x + z")
    spoilt = frame.assign(**{name: with_typo(frame[name].to_numpy(), typo) for name in columns})
    flagged = fit(dataset_of(spoilt), "y ~ x + z", flagged=[size])
    assert figures(flagged, slice(3)) == approx(figures(clean), rel=1e-10)
    assert [row.type2.ss for row in term_table(flagged)] == approx(
        [row.type2.ss for row in term_table(clean)]
    )
    np.testing.assert_allclose(flagged.per_case.studentized[:-1], clean.per_case.studentized, atol=1e-9)
    assert flagged.headline[0].value != "100.0%"


@pytest.mark.parametrize("size", [8, 9000])
@pytest.mark.parametrize("typo", [1e6, 1e9, 1e15])
def test_a_typo_in_the_response_is_the_outlier(typo, size):
    frame = noisy(size)
    dataset = dataset_of(frame.assign(y=with_typo(frame.y.to_numpy(), typo)))
    indicator = fit(dataset, "y ~ x", flagged=[size]).per_coefficient[-1]
    assert fit(dataset, "y ~ x").per_case.studentized[-1] == approx(indicator.t, rel=1e-8)


@pytest.mark.parametrize("typo", [1e3, 1e5, 1e9, 1e15])
def test_a_typo_in_a_predictor_is_right_or_undefined(typo):
    dataset = edge_cases(x=with_typo(X, typo))
    line = fit(dataset, "y ~ x")
    if typo < 1e6:
        indicator = fit(dataset, "y ~ x", flagged=[8]).per_coefficient[-1]
        assert line.per_case.studentized[-1] == approx(indicator.t, rel=1e-6)
    else:
        assert np.isnan(line.per_case.studentized[-1])
        assert "leverage 1" in why_no_studentized(line, 7)


def test_a_giant_case_does_not_make_a_fit_exact():
    with pytest.raises(Problem, match="case 8 is so far"):
        fit(edge_cases(x=with_typo(X, 1e15), y=with_typo(Y, 1e15)), "y ~ x")


@pytest.mark.parametrize("size", [10, 9000])
def test_exact_and_nearly_exact_fits(size):
    frame = noisy(size)
    exact = fit(dataset_of(frame.assign(y=0.1 * frame.x)), "y ~ x + z")
    assert figures(exact) == [0, 0, approx(0.1), 0, 0, 0]
    assert (exact.model.r_squared, exact.model.f, exact.model.aic) == (1, None, None)
    nearly = fit(dataset_of(frame.assign(y=frame.z + 2.0**-30 * frame.y)), "y ~ x + z")
    assert nearly.per_coefficient[1].t == approx(
        fit(dataset_of(frame), "y ~ x + z").per_coefficient[1].t, rel=1e-5
    )


def test_one_case_off_an_exact_line():
    line = fit(edge_cases(y=with_typo(0.1 * X, 5)), "y ~ x")
    assert np.isnan(line.per_case.studentized).tolist() == [False] * 7 + [True]
    assert "would be exact" in why_no_studentized(line, 7)


@pytest.mark.parametrize("size", [30, 9000])
def test_near_aliasing_is_not_aliasing(size):
    frame = noisy(size)
    twins = fit(dataset_of(frame.assign(z=frame.x + 2.0**-28 * frame.z)), "y ~ x + z")
    assert twins.per_coefficient[2].t == approx(
        fit(dataset_of(frame), "y ~ x + z").per_coefficient[2].t, rel=1e-5
    )


def test_a_difference_of_large_numbers_is_aliased():
    line = fit(edge_cases(start=1.7e9 + X / 10, end=1.7e9 + X / 10 + Z / 10), "y ~ start + end + z")
    assert (
        line.per_coefficient[3].why_undefined
        == "Not estimable: it duplicates a combination of start and end."
    )
    assert [row.type2 for row in term_table(line)] == [None] * 3


def test_more_columns_than_cases():
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(6, 21)), columns=[*"abcdefghijklmnopqrst", "y"]
    )
    wide = fit(dataset_of(frame), "y ~ .")
    solved = np.linalg.solve(np.c_[np.ones(6), frame.iloc[:, :5]], frame.y)
    assert [row.estimate for row in wide.per_coefficient] == approx([*solved, *[None] * 15])
    assert (wide.model.df_residual, wide.model.sigma, wide.model.adj_r_squared, wide.press) == (
        0,
        None,
        None,
        None,
    )
    assert {row.type2 for row in term_table(wide)} == {None}


def test_two_cases():
    assert figures(fit(edge_cases(), "y ~ x", filter="x < 3")) == approx([2.3, None, 0.8, None])
    assert figures(fit(edge_cases(), "y ~ 1", filter="x < 3")) == approx([3.5, 0.4])


@pytest.mark.parametrize("constant", [[0.1] * 8, [0] * 8, [1e15 / 3] * 8, ["a"] * 8])
def test_a_constant_predictor(constant):
    line = fit(edge_cases(c=constant), "y ~ c + x")
    assert "does not vary" in line.per_coefficient[1].why_undefined
    assert figures(line, slice(2, 3)) == approx([2.667857, 0.449891], abs=1e-6)


@pytest.mark.parametrize("value", [0, 0.1, 1e15 / 3])
def test_a_constant_response(value):
    with pytest.raises(Problem, match="same in every case"):
        fit(edge_cases(y=[value] * 8), "y ~ x", weights="z")


@pytest.mark.parametrize("level", "ac")
@pytest.mark.parametrize("flagged", [[8], [8, 2], [7, 8]])
def test_a_flagged_case_that_is_alone_in_its_level(level, flagged):
    columns = {f"flag{case}": case == X for case in flagged}
    dataset = edge_cases(g=[*"bbbbbb", level if 7 in flagged else "b", level], **columns)
    ours, explicit = (
        fit(dataset, "y ~ x + g", flagged=flagged),
        fit(dataset, " + ".join(["y ~ x + g", *columns])),
    )
    assert figures(ours) == approx(figures(explicit))
    assert (ours.model.df_residual, ours.model.f) == approx((explicit.model.df_residual, explicit.model.f))


@pytest.mark.parametrize(("size", "formula"), [(60_000, "y ~ x + g"), (300, "y ~ x + near + g")])
def test_the_only_case_of_a_level_has_leverage_one(size, formula):
    frame = noisy(size).assign(g=["a", *"b" * (size - 1)])
    for seed in range(5):
        jitter = np.random.default_rng(seed).normal(size=size)
        cases = fit(dataset_of(frame.assign(x=jitter, near=jitter + 1e-9 * frame.z)), formula).per_case
        assert (cases.leverage[0], cases.residual[0]) == (1, 0)
        assert np.isnan(cases.cook[0])


def test_a_thousand_flags():
    dataset, cases = dataset_of(noisy(3000)), list(range(2000, 0, -2))
    flagged, omitted = fit(dataset, "y ~ x", flagged=cases), fit(dataset, "y ~ x", omitted=cases)
    intercept, slope = (row.estimate for row in omitted.per_coefficient)
    errors = (noisy(3000).y - intercept - slope * noisy(3000).x).to_numpy()
    assert [row.estimate for row in flagged.per_coefficient] == approx(
        [intercept, slope, *errors[np.array(cases) - 1]]
    )
    assert (flagged.model.n, flagged.model.df_residual) == (3000, 1998)


def test_repeated_labels_name_distinct_rows():
    dataset = edge_cases(label="name", name=["A", "A", "x", None, "B", "C", "D", "E"])
    names = [row.name for row in fit(dataset, "y ~ x", flagged=[1, 2, 3, 4]).per_coefficient]
    assert names == ["Intercept", "x", "A (case 1)", "A (case 2)", "x (case 3)", "Case 4"]


def test_zero_and_negative_weights():
    weighted = fit(edge_cases(z=with_typo(Z, 0)), "y ~ x", weights="z")
    omitted = fit(edge_cases(), "y ~ x", weights="z", omitted=[8])
    assert (weighted.model, sample_notes(weighted)) == (
        omitted.model,
        ["1 case with zero weight.", "Weighted by z."],
    )
    with pytest.raises(Problem, match="Case 8 has a negative weight"):
        fit(edge_cases(z=with_typo(Z, -1)), "y ~ x", weights="z")


def test_every_lost_case_is_counted_once():
    dataset = edge_cases(z=[None, None, 5, 3, 8, 4, 9, 6], x=[1, 2, 3, 0, 5, 6, 7, 8])
    line = fit(dataset, "y ~ log(x)", filter="z < 9 or x == 2", omitted=[1, 8])
    assert sample_notes(line) == [
        "1 case filtered out.",
        "1 case missing z.",
        "1 case where log(x) is undefined.",
        "1 case omitted.",
    ]
    assert line.sample.rows.tolist() == [1, 2, 4, 5]


def test_dates_count_in_days():
    dataset = edge_cases(day=pd.date_range("2020-01-01", periods=8))
    assert figures(fit(dataset, "y ~ day"), slice(1, 2)) == approx([2.667857, 0.449891], abs=1e-6)
    assert "days since" in model_notes(fit(dataset, "y ~ day"))[0]
    assert fit(dataset, "y ~ x", filter='day >= "2020-01-04"').model.n == 5
    for wrong in ("2020", '"2020"', '"31/01/2020"', '"2020-01-04T00:00Z"'):
        with pytest.raises(Problem, match="holds dates"):
            fit(dataset, "y ~ x", filter=f"day > {wrong}")


def test_rounding_noise_is_shown_as_zero():
    # By symmetry the slope, the middle residuals and R² are exactly 0.
    dataset = dataset_of({"x": [0.1, 0.2, 0.3, 0.4, 0.5], "y": [-0.7, 0.7, 0, 0.7, -0.7]})
    line = fit(dataset, "y ~ x")
    assert (line.model.r_squared, term_table(line)[0].type1.ss, line.per_case.residual[2]) == (0, 0, 0)
    assert "e−" not in plain_text(coefficients_table(line)) + plain_text(cases_table(line, line.sample.rows))


def test_a_group_without_spread_has_no_robust_error():
    rows = fit(edge_cases(y=[0.3, 0.3, 0.3, 1, 2, 4, 9, 0.3]), "y ~ g", standard_errors="hc3").per_coefficient
    assert (rows[0].estimate, rows[0].t) == (approx(0.3), None)
    assert rows[1].se == approx(np.sqrt(38) / 3)


@pytest.mark.parametrize(("size", "aliased"), [(900, False), (4500, False), (4500, True)])
def test_a_wide_fit_is_that_of_numpy(size, aliased):
    """Past a few hundred columns, other routines factorise and invert."""
    x = np.random.default_rng(size).normal(size=(size, 531))
    columns = {f"x{index}": own for index, own in enumerate(x.T)} | ({"twin": x[:, 1]} if aliased else {})
    model = fit(dataset_of(columns), "x0 ~ .")
    q, r = np.linalg.qr(np.column_stack([np.ones(size), x[:, 1:]]))
    estimates = model.coefficients["estimate"].dropna().tolist()
    assert estimates == pytest.approx(np.linalg.solve(r, q.T @ x[:, 0]))
    assert model.per_case.leverage == pytest.approx(np.square(q).sum(axis=1))
