"""The eight-case table. Oracle: R 4.2.2 with car 3.1, to the six decimals recorded."""

from functools import partial

import numpy as np
import pytest

from analysis.grammar.expression import Name
from analysis.inference.terms import term_table, variance_inflation
from analysis.influence.outliers import outlier_limit, outlier_p
from analysis.pipeline.notes import model_notes, sample_notes
from tests.builders import EDGE_CASES, edge_cases, fit

near = partial(pytest.approx, abs=1e-6)
X, Y = np.array(EDGE_CASES["x"], float), np.array(EDGE_CASES["y"])


def test_a_straight_line():
    line = fit(edge_cases(), "y ~ x")
    intercept, slope = line.per_coefficient
    assert (intercept.estimate, slope.estimate, slope.se) == near((-1.742857, 2.667857, 0.449891))
    assert (line.model.r_squared, line.model.aic) == near((0.854245, 43.522930))


def test_case_numbers_do_not_shift_past_a_blank():
    line = fit(edge_cases(x=np.where(X == 3, np.nan, X)), "y ~ x")
    assert line.per_case.studentized[7] == near(14.054362)
    assert sample_notes(line) == ["1 case missing x."]


def test_a_flagged_case():
    line = fit(edge_cases(), "y ~ x", flagged=[8])
    _, slope, flag = line.per_coefficient
    cases = line.per_case
    assert (slope.estimate, flag.estimate, flag.t) == near((1.896429, 9.257143, 15.678541))
    assert (cases.leverage[7], cases.studentized[0]) == near((1, 3.319009))
    assert np.isnan([cases.studentized[7], cases.cook[7]]).all()


def test_robust_errors_survive_a_flag():
    flagged, omitted = (
        [row.se for row in fit(edge_cases(), "y ~ x", standard_errors="hc3", **{how: [8]}).per_coefficient]
        for how in ("flagged", "omitted")
    )
    assert None not in omitted
    assert flagged == near([*omitted, None])


def test_a_low_outlier():
    line = fit(edge_cases(y=-Y), "y ~ x")
    assert line.per_case.studentized[7] == near(-15.678541)
    assert outlier_p(line, -15.678541) == pytest.approx(0.0001535, abs=1e-7)
    assert outlier_p(line, outlier_limit(line)) == near(0.05)


def test_an_aliased_column_keeps_its_row():
    line = fit(edge_cases(w=2 * X), "y ~ x + w")
    _, slope, double = line.per_coefficient
    assert (slope.estimate, double.estimate, line.model.df_residual) == near((2.667857, None, 6))
    assert double.why_undefined == "Not estimable: it duplicates x."


def test_a_timestamp_is_not_constant():
    slope = fit(edge_cases(t=X + 1.7e9), "y ~ t").per_coefficient[1]
    assert (slope.estimate, slope.se) == near((2.667857, 0.449891))


def test_an_exact_fit():
    line = fit(edge_cases(u=1 + 2 * X), "u ~ x")
    assert [(row.estimate, row.t) for row in line.per_coefficient] == [(near(1), None), (near(2), None)]
    assert np.isnan([*line.per_case.studentized, outlier_limit(line)]).all()
    assert "exact" in model_notes(line)[0]


@pytest.mark.parametrize(
    ("formula", "factors"), [("y ~ x + z", [2.107595] * 2), ("y ~ x + z + k", [2.219349, 2.153017, 1.059387])]
)
def test_variance_inflation(formula, factors):
    assert list(variance_inflation(fit(edge_cases(), formula)).values()) == near(factors)


@pytest.mark.parametrize("baseline", "ab")
def test_type_three_ignores_the_baseline(baseline):
    x = term_table(fit(edge_cases(), "y ~ x * g", baselines=[(Name("g"), baseline)]))[0]
    assert (x.type2.ss, x.type3.ss) == pytest.approx((332.657, 124.979), abs=1e-3)


def test_weights():
    line = fit(edge_cases(), "y ~ x", weights="z")
    cases = line.per_case
    assert line.per_coefficient[1].estimate == near(2.869624)
    assert (cases.leverage[7], cases.studentized[7], cases.cook[7]) == near((0.421712, 21.667605, 2.164672))
