"""Shortened names fit, and can still be told apart."""

import pytest

from figures.names import short_name, short_names, two_lines

FAMILIES = [
    [f"Annual household expenditure on item {i} (thousands of dollars)" for i in range(30)],
    [f"Region of residence[{level}]" for level in ("Northern highlands", "Southern coast", "Islands")],
    [f"mean_monthly_temperature_{month}" for month in ("january", "june", "july")],
    [f"MeanMonthlyRainfall{month}" for month in ("January", "June", "July")],
    [f"log(gdpPercap):continent[{level}]" for level in ("Asia", "Americas", "Europe")],
    [f"continent[{level}]:gdpPercap" for level in ("Asia", "Americas", "Europe")],
    [f"世帯あたりの年間の消費支出の平均の金額の合計{end}" for end in "甲乙丙"],
]


@pytest.mark.parametrize("most", [12, 20, 26])
@pytest.mark.parametrize("names", FAMILIES, ids=range(len(FAMILIES)))
def test_names_that_begin_alike_stay_distinct(names, most):
    short = short_names(names, most)
    assert max(map(len, short)) <= most
    assert len(set(short)) == len(names)


def test_lines_break_between_words():
    assert two_lines("body_mass_g", 9, []) == ["body_mass", "_g"]
    assert two_lines("mass", 9, []) == ["mass"]
    assert all(len(line) <= 11 for name in FAMILIES[0] for line in two_lines(name, 11, FAMILIES[0]))


def test_a_lone_name_keeps_its_beginning_and_a_level_its_end():
    assert short_name("Percent of adults with diabetes", 18) == "Percent of adults…"
    assert short_name("Region of residence[North]", 18).endswith("…[North]")
    assert short_name("x" * 1000, 5) == "xxxx…"
