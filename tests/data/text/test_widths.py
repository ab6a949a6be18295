"""Rows with more cells than the header. Oracle: the cases from which each test laid its file out."""

import pytest

from problems import Problem
from tests.data.layouts import (
    as_csv,
)


@pytest.mark.parametrize("narrow", [[], [0], [0, 1, 2], [299]])
def test_rows_with_a_cell_too_many_are_refused(narrow, read):
    rows = [[n + 1, 3.5 * n] if n in narrow else [n + 1, 3.5 * n, n * n] for n in range(300)]
    with pytest.raises(Problem, match=r"Row \d+, .* more cells"):
        read(as_csv([["x", "y"], *rows]))


def test_row_names_must_be_on_every_row(read):
    rows = "".join(f'"{n}",{n / 2},{n % 7}\n' for n in range(1, 300))
    assert list(read(f"x,y\n{rows}").columns) == ["x", "y"]
    with pytest.raises(Problem, match="Row 301"):
        read(f"x,y\n{rows}4.5,3\n")


@pytest.mark.parametrize("separator", [",", "   "])
def test_a_remark_after_the_last_number(separator, read, table):
    rows = [["year", "rain"], *([2000 + n, n / 2, *(["Provisional"] if n > 5 else [])] for n in range(9))]
    found = table(read("".join(separator.join(map(str, row)) + "\n" for row in rows)))
    assert (found["rain"], found["Column 3"][5:7]) == ([n / 2 for n in range(9)], [None, "Provisional"])


@pytest.mark.parametrize("cells", ["Ash {0},1,20{0},7.5", "Ash {0},4,{0},7", "Ash {0}, Jo,{0}.5,7"])
def test_a_comma_within_a_cell_of_every_row_makes_no_row_names(cells, read):
    with pytest.raises(Problem, match="more cells"):
        read("name,x,y\n" + "".join(cells.format(n) + "\n" for n in range(9)))
