"""Typed equations of coefficients. Oracle: statsmodels."""

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from pytest import approx

from analysis.inference.combinations import linear_hypothesis
from problems import Problem
from tests.builders import EDGE_CASES, dataset_of, edge_cases, fit


@pytest.mark.parametrize(
    ("text", "weights", "value"),
    [
        ("x = I(x^2)", [0, 0, 1, -1, 0, 0], 0),
        ("dose (mg; l) + 2 * x == 1", [0, 0, 2, 0, 1, 0], 1),
        ("-(`dose (mg; l)` - g[b-c])/2", [0, 0.5, 0, 0, -0.5, 0], 0),
        ("Intercept + x*3 − 1e1 = x:g[b-c]", [1, 0, 3, 0, 0, -1], 10),
    ],
)
def test_names_may_hold_any_sign(text, weights, value):
    frame = pd.DataFrame(EDGE_CASES).replace({"g": {"b": "b-c"}})
    ours = fit(
        dataset_of(frame.rename(columns={"z": "dose (mg; l)"})), "y ~ g + x + I(x^2) + `dose (mg; l)` + x:g"
    )
    text = text.replace("x:g[b-c]", ours.per_coefficient[-1].name)
    theirs = smf.ols("y ~ g + x + I(x**2) + z + x:g", frame).fit()
    order = ["Intercept", "g[T.b-c]", "x", "I(x ** 2)", "z", "x:g[T.b-c]"]
    test = theirs.t_test((pd.Series(weights, order)[theirs.params.index].to_numpy(), value))
    (row,) = linear_hypothesis(ours, text).rows
    assert (row.estimate + value, row.se, row.p) == approx(
        (test.effect[0], test.sd[0, 0], float(test.pvalue))
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (" ; ", "Nothing was typed"),
        ("x * z", "can only be added"),
        ("log(x) = 1", "can only be added"),
        ("x = z = 0", "not understood"),
        ("x / 0", "divides by 0"),
        ("x - x = 1", "says nothing"),
        ("xx = 1", "no coefficient “xx”"),
        ("g[a] = g[b]", r"no coefficient “g\[a\]”"),
        ("w = 1", "no estimate"),
        ("x = z; 2 * z = 2 * x", "follows from the others"),
        ("+".join("x" * 500), "at most"),
        ("__import__('os')", "can only be added"),
    ],
)
def test_bad_equations_are_named(text, said):
    with pytest.raises(Problem, match=said):
        linear_hypothesis(fit(edge_cases(w=range(2, 18, 2)), "y ~ x + z + w + g"), text)
