"""Numbers and tables as people read them."""

import math

import pytest

from analysis.grammar.expression import Name
from analysis.wording.formats import DASH, number, p_value, percent
from reports.model_tables import coefficients_table
from reports.table import Heading, Table, plain_text
from tests.builders import EDGE_CASES, edge_cases, fit


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-1234567.8, "−1,234,568"),
        (9.99996, "10.00"),
        (0.00012346, "0.0001235"),
        (9.996e9, "1.00e10"),
        (5e-324, "4.94e−324"),
        (-0.0, "0"),
        (math.nan, DASH),
        (math.inf, DASH),
    ],
)
def test_number(value, text):
    assert number(value) == text


def test_percentages_and_p_values_do_not_overstate():
    assert [percent(0.99996), percent(1), percent(-0.0001)] == ["> 99.9%", "100.0%", "0.0%"]
    assert [p_value(0.00099), p_value(0.001), p_value(None)] == ["< 0.001", "0.001", DASH]


def test_the_ends_of_a_narrow_interval_differ():
    row = coefficients_table(fit(edge_cases(y=[1.7e9 + y for y in EDGE_CASES["y"]]), "y ~ x")).cells[0]
    assert row[5].text != row[6].text


@pytest.mark.parametrize(
    ("formula", "notes"),
    [("y ~ g", ["Baseline: g = a."]), ("y ~ 0 + x:g", []), ("y ~ 0 + k + g", ["Baseline: g = a."])],
)
def test_only_real_baselines_are_named(formula, notes):
    assert coefficients_table(fit(edge_cases(), formula)).notes == notes


def test_changes_since_the_previous_step():
    def changes(formula, before, **fields):
        table = coefficients_table(fit(edge_cases(), formula, **fields), fit(edge_cases(), before))
        return [row[-1].text for row in table.cells]

    assert changes("y ~ z + x", "y ~ z")[1].startswith("⇅ −")
    assert changes("y ~ z + x", "y ~ z")[2] == "new"
    assert changes("log(y) ~ x", "y ~ x") == [DASH, DASH]
    assert changes("y ~ x + k", "y ~ x + k", baselines=[(Name("k"), "q")]) == [DASH, "same", "new", DASH]
    assert changes("y ~ g * x", "y ~ x * g") == ["same"] * 4


def test_wide_characters_line_up():
    table = Table("T", [Heading("Name", numeric=False), Heading("x")], [["人口", "1.5"], ["abcd", "10"]])
    assert plain_text(table).splitlines()[3:] == ["人口   1.5", "abcd  10"]
