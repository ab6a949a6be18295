"""Typed numbers. Oracle: the number that each text was written for."""

import numpy as np
import pytest

from analysis.building.conditions import AddCondition
from analysis.building.edits import Derive
from analysis.wording.numerals import typed_number
from problems import Problem
from tests.builders import edge_cases, spec_of


def test_a_number_is_read_however_it_is_written():
    for text in [
        "1250.5",
        " 1250,5",
        "1,250.5",
        "1.250,5",
        "1 250,5",
        "$1250.50",
        "1.2505e3",
        "１２５０．５",
    ]:
        assert typed_number(text, "x") == typed_number(text, "x", ",") == 1250.5
    texts = ["0,05", "0,050", "5%", ",05", "−3", "4,500", "2.500", "0.7 %"]
    assert [typed_number(text, "x") for text in texts] == [0.05, 0.05, 0.05, 0.05, -3, 4500, 2.5, 0.007]


@pytest.mark.parametrize("text", ["", "abc", "1,2,3", "inf", "nan", "1e999", "1_000", "3²", "1-2", "."])
def test_anything_else_gets_our_own_message(text):
    with pytest.raises(Problem, match="Alpha needs a number"):
        typed_number(text, "Alpha")


def test_beside_decimal_commas_a_thousand_must_be_written_plainly():
    for text, choice in [("4,500", "4500 or 4.5"), ("2.500", "2.5 or 2500")]:
        with pytest.raises(Problem, match=choice):
            typed_number(text, "x", ",")
    assert typed_number("2.125", "x", ",") == 2.125  # As a slider sends it.


def test_a_percentage_follows_its_column():
    assert typed_number("5%", "x", values=np.array([2, np.nan, 12])) == 5
    assert typed_number("5%", "x", values=np.array([0.02, 0.12])) == 0.05
    assert typed_number("0.5%", "x", values=np.array([0.2, 0.9])) == 0.5
    with pytest.raises(Problem, match="two numbers"):
        typed_number("0.5%", "x", values=np.array([0, 0.9]))


def test_conditions_and_derived_variables_read_them_too():
    data = edge_cases()
    spec = spec_of(data, "y ~ x")
    assert str(AddCondition("y", "<", "12,5").apply(spec, data).filter) == "y < 12.5"
    assert str(Derive("z", "/", right_number="1,000").variable(data)) == str(
        Derive("z", "/", right_number="1e3").variable(data)
    )
