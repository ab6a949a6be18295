"""Column names over several rows. Oracle: the names with which each test laid its file out."""

import pytest

from tests.data.layouts import (
    as_csv,
)


def test_a_survey_with_several_answers_to_one_question(read):
    rows = [[n, 20 + n, "Bus" if n % 2 else "", "Car" if n % 3 else ""] for n in range(12)]
    dataset = read(as_csv([["id", "Age", "Use", ""], ["", "Open-Ended Response", "Bus", "Car"], *rows]))
    assert (list(dataset.columns), len(dataset)) == (["id", "Age", "Use Bus", "Use Car"], 12)


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        (
            [["", "Stock", "Real", "Total"], ["Date", "P", "Price", "Price"]],
            ["Date", "Stock P", "Real Price", "Total Price"],
        ),
        (
            [["", "Boys", "", "Girls"], ["Age", "n", "Mean", "Mean"]],
            ["Age", "Boys n", "Boys Mean", "Girls Mean"],
        ),
        (
            [["id", "Which?", "", "Age"], ["", "Car", "Bike", "Years"]],
            ["id", "Which? Car", "Which? Bike", "Age"],
        ),
        ([["", "Size", "Size", "Cost"], ["id", "x", "y", "z"]], ["id", "x", "y", "z"]),
    ],
)
def test_names_over_two_rows(rows, names, read):
    dataset = read(as_csv([["A title"], *rows, *([n, n * n / 4, 7 - n, n % 3] for n in range(1, 9))]))
    assert (list(dataset.columns), len(dataset)) == (names, 8)


def test_a_survey_of_words_alone(read):
    answers = [[["Yes", "No"][n % 2], ["Often", "Never", "Daily"][n % 3]] for n in range(12)]
    assert len(read(as_csv([["Q1", "Q2"], ["Do you drive?", "Do you cycle?"], *answers]))) == 12
    assert len(read(as_csv([["Q1", "Q2"], ["Maybe", "Daily"], *answers]))) == 13


@pytest.mark.parametrize("corner", [("Land", ""), ("", "Land")])
@pytest.mark.parametrize("parts", [(2020, 2021), (1, 2)])
def test_numbers_as_the_lower_part_of_names(corner, parts, read):
    rows = [[f"Land {n}", n / 4, 7 - n, n % 3 + 0.5, n * n] for n in range(9)]
    dataset = read(as_csv([[corner[0], "Men", "", "Women", ""], [corner[1], *parts, *parts], *rows]))
    assert list(dataset.columns)[1:] == [f"{sex} {part}" for sex in ("Men", "Women") for part in parts]
    assert len(dataset) == 9
