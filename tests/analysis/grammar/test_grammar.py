"""Formula text: what it means, that it reads back as written, and its limits."""

import contextlib
import json
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.dataset import Dataset
from analysis.grammar.expression import Call, Constant, Name, formula_text, negated
from analysis.grammar.formula import parse_condition, parse_formula, parse_variable
from analysis.grammar.variables import FUNCTIONS, evaluate
from analysis.inference.terms import term_table
from analysis.model.as_json import from_json, to_json
from analysis.model.spec import ModelSpec
from analysis.pipeline.notes import model_notes
from problems import Problem
from reports.model_tables import cases_table, coefficients_table
from settings import MAX_FORMULA_CHARACTERS, MAX_LEVELS
from tests.builders import EDGE_CASES, dataset_of, edge_cases, fit, spec_of

AWKWARD = [
    *[
        "in",
        "not",
        "or",
        "and",
        ".",
        "..",
        "c",
        "I",
        "log",
        "1960",
        "1e5",
        "x.1",
        "_",
        "a b",
        " a",
        "a`b",
        "`",
    ],
    *[
        "a\\b",
        "\\",
        "a\\`",
        'a"b',
        "a\nb",
        "é",
        "e\u0301",
        "人口",
        "x²",
        "²",
        "income",
        "order",
        "note",
        "android",
    ],
    *["not.done", "in_use", "a:b", "y ~ x", "-", "%in%", "“q”", "0", "negative", "cases", ""],
]


@pytest.mark.parametrize("name", AWKWARD)
def test_any_column_name_can_be_typed_and_stored(name):
    dataset, typed = (
        dataset_of({"y": EDGE_CASES["y"], "x": EDGE_CASES["x"], name: EDGE_CASES["z"]}),
        Name(name),
    )
    condition = f"{typed} > 0 and not {typed} in (99, {typed} + 1) or {typed} == 1"
    spec = spec_of(dataset, f"y ~ {typed} * x + log({typed})", filter=condition, weights=str(typed))
    assert [term.name for term in spec.terms] == [name, "x", f"log({typed})", f"{name}:x"]
    assert parse_formula(spec.formula, dataset).terms == spec.terms
    assert from_json(ModelSpec, json.loads(json.dumps(to_json(spec)))) == spec


def calls(parts):
    def with_arguments(function):
        fewest, most = FUNCTIONS[function].arguments[0], min(FUNCTIONS[function].arguments[-1], 4)
        own = st.integers(1, 10**8).map(float).map(Constant) if function == "cases" else parts
        return st.lists(own, min_size=fewest, max_size=most).map(
            lambda arguments: (
                negated(*arguments) if function == "negative" else Call(function, tuple(arguments))
            )
        )

    return st.sampled_from(list(FUNCTIONS)).flatmap(with_arguments)


LEAVES = (st.sampled_from(AWKWARD) | st.text()).map(Name) | (
    st.floats(allow_nan=False, allow_infinity=False) | st.text()
).map(Constant)


@given(st.lists(st.recursive(LEAVES, calls, max_leaves=8), min_size=3, max_size=3))
def test_an_expression_reads_back_as_itself(expressions):
    for expression in expressions:
        if not isinstance(expression, Constant):
            assert parse_variable(str(expression)) == parse_variable(formula_text(expression)) == expression


def test_every_setting_is_stored():
    spec = spec_of(
        edge_cases(),
        "log(y) ~ 0 + g:x + I(-I(2)*x)",
        filter='k != "p"',
        weights="1/z",
        flagged=[5, 2],
        omitted=[3],
        reasons=[(3, "typo")],
        baselines=[(Name("g"), "b")],
        coding="sum",
        standard_errors="hc3",
        confidence=0.9,
        alternative="less",
    )
    restored = from_json(ModelSpec, json.loads(json.dumps(to_json(spec))))
    assert (restored, restored.formula) == (spec, spec.formula)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", [-1, -4, -9]),
        ("2^-x", [0.5, 0.25, 0.125]),
        ("x^2^2 - x - 1", [-1, 13, 77]),
        ("12/x/2", [6, 3, 2]),
        ("ln(x - 1)", [None, 0, np.log(2)]),
        ("1/(x - 2)", [-1, None, 1]),
        ("m^0", [1, None, 1]),
        ("m > 1 or x == 2", [0, 1, 1]),
        ("m > 1 & x = 3", [0, 0, 1]),
        ("x > 1 AND x < 3", [0, 1, 0]),
        ("not m > 1", [1, None, 0]),
        ("is.na(m)", [0, 1, 0]),
        ("g != 'a'", [0, 1, None]),
        ('g %in% c("a", “b”)', [1, 1, None]),
        ("x not in (1, 3)", [0, 1, 0]),
        ("cases(1, 3)", [1, 0, 1]),
        ('merge(factor(x), 1, 3) == "1 + 3"', [1, 0, 1]),
    ],
)
def test_values(text, expected):
    # Oracle: R's arithmetic and three-valued logic, but that a missing value stays missing under ^.
    dataset = dataset_of({"x": [1, 2, 3], "m": [1, None, 3], "g": ["a", "b", None]})
    np.testing.assert_allclose(
        evaluate(parse_variable(text, dataset), dataset).values, np.array(expected, float)
    )


@pytest.mark.parametrize(
    "text", ['g == "A"', '"A" == g', 'g in ("a", "A")', "factor(x) != 9", 'merge(x, 1, 9) == "2"', "g == 1"]
)
def test_a_level_that_never_occurs_is_refused(text):
    with pytest.raises(Problem, match="is never"):
        parse_condition(text, edge_cases())


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("y ~ x^2", r"I\(x\^2\)"),
        ("y ~ x/z", r"I\(a/b\)"),
        ("y ~ 2*x", "crossed with a number"),
        ("y ~ 1960", "`1960`"),
        ("y ~ x + y", "both the response"),
        ("y ~ x orz", "not understood"),
        ("y ~ 0", "neither"),
        (" ", "Nothing was typed"),
        ("y ~ I(x != NA)", "is.na"),
        ("y ~ " + ".+" * 90_000 + "x", "more than 5,000 terms"),
        ("y ~ I(x > log(-1))", "undefined"),
        ("y ~ x" + " " * MAX_FORMULA_CHARACTERS, "longer than"),
        ("y ~ " + "log(" * 5000 + "x" + ")" * 5000, "nested"),
        ("y ~ " + "factor(" * 5000 + "x" + ") == 1" * 5000, "nested"),
        ("y ~ " + "-" * 50_000 + "x", "nested"),
        ("y ~ " + "x:" * 20_000 + "x", "nested"),
        ("y ~ I(" + "x+" * 20_000 + "x)", "nested"),
        ("y ~ (" + "+".join(f"I(x^{power})" for power in range(40)) + ")^999999999", "more than 5,000 terms"),
        ("y ~ " + "*".join(f"I(x^{power})" for power in range(40)), "more than 5,000 terms"),
        ("y ~ " + ":".join(f"factor(x + {shift})" for shift in range(20)), "more than 5,000 columns"),
    ],
    ids=lambda text: text[:24],
)
def test_refusals(formula, said):
    with pytest.raises(Problem, match=said):
        fit(edge_cases(), formula)


@pytest.mark.parametrize("size", [MAX_LEVELS + 1, 200_000])
def test_too_many_levels(size):
    with pytest.raises(Problem, match=f"{size:,} levels"):
        fit(dataset_of({"x": np.arange(size), "y": np.arange(size) % 7}), "y ~ 0 + factor(x)")


def test_unread_numbers_are_never_skipped_in_silence():
    read = dataset_of(EDGE_CASES | {"cost": list("1234567?"), "who": list("abcdefgh")}, text=["cost", "who"])
    cost = replace(read.columns["cost"], why_text="Case 8 holds “?”.")
    dataset = Dataset.of((read.columns | {"cost": cost}).values())
    for formula in ("y ~ .", "y ~ cost", "y ~ log(cost)", "cost ~ x", "y ~ I(cost > 2)"):
        with pytest.raises(Problem, match="Case 8 holds"):
            fit(dataset, formula)
    assert model_notes(fit(dataset, "y ~ . - cost")) == ["Left out as text: cost and who."]


def random_text(choose, depth):
    if not depth or choose.random() < 0.25:
        return choose.choice([*"xxzzmmgkdt.0128", "-1", "1e308", '"a"', '"2020-01-03"'])
    one, two, three = (random_text(choose, depth - 1) for _ in range(3))
    if choose.random() < 0.6:
        operator = choose.choice([*"+++-**::/^<", "==", "!=", "and", "or"])
        return choose.choice(["{} {} {}", "({} {} {})"]).format(one, operator, two)
    function = choose.choice(["I", "I", "log", "exp", "sqrt", "factor", "is.na", "cases", "-", "not "])
    return choose.choice(
        [*[f"{function}({one})"] * 6, f"merge({one}, {two}, {three})", f"{one} in ({two}, {three})"]
    )


@pytest.mark.parametrize("seed", range(4))
def test_any_text_is_fitted_or_refused(seed):
    choose, fitted = random.Random(seed), 0
    extra = {
        "m": [1, None, 0, 2, 1, None, 0, 1],
        "d": pd.date_range("2020-01-01", periods=8),
        "t": list("abcdefgh"),
    }
    dataset = dataset_of(EDGE_CASES | extra, text=["t"])
    for _ in range(1000):
        text = random_text(choose, 3)
        if choose.random() < 0.1:
            place = choose.randrange(len(text))
            text = text[:place] + choose.choice("()`\"'\\,~\0é") + text[place:]
        fields = {
            "flagged": choose.sample(range(1, 9), choose.choice([0, 0, 1, 3])),
            "weights": choose.choice([None, None, "m"]),
            "filter": random_text(choose, 2) if choose.random() < 0.1 else None,
            "standard_errors": choose.choice(["classical", "hc3"]),
            "coding": choose.choice(["treatment", "sum"]),
        }
        with contextlib.suppress(Problem):
            model = fit(
                dataset, choose.choice(["y ~ {}", "y ~ {}", "y ~ 0 + {}", "{} ~ x"]).format(text), **fields
            )
            shown = coefficients_table(model, model), cases_table(model, model.sample.rows), model.headline
            assert "nan" not in repr([shown, term_table(model), model.press, model.model])
            assert from_json(ModelSpec, to_json(model.spec)) == model.spec
            fitted += 1
    assert fitted > 100
