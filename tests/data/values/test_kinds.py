"""Typing a column. Oracle: Python's own reading of the plain form of each value."""

import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from problems import Problem


@pytest.fixture(scope="module")
def column(read, table):
    def one(cells, **options):
        dataset = read("n\tv\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells)), **options)
        return dataset.columns["v"], table(dataset)["v"], " ".join(dataset.notes)

    return one


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\u202f234,5", "1\xa0000", "7"], [1234.5, 1000, 7]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["0,435", "1,286"], [0.435, 1.286]),
        (["$1,234", "-$5", "($6.50)", "$ 7"], [1234, -5, -6.5, 7]),
        (["12,50 €", "3 €"], [12.5, 3]),
        (["6.05%", "-1 %", "0"], [6.05, -1, 0]),
        (["−4.5", "(3)", "2-", "+1"], [-4.5, -3, -2, 1]),
        (["1,5E-3", "２"], [0.0015, 2]),
        (["1.5", "2,5", "3.25"], [1.5, 2.5, 3.25]),
        (["1", "NA", ".", "*", "?", "#N/A", "", "NaN", "2"], [1, *[None] * 7, 2]),
    ],
)
def test_numbers_as_people_write_them(cells, values, column):
    _, found, notes = column(cells)
    assert found == values
    assert notes


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=8), st.booleans())
def test_numbers_are_correctly_rounded_on_both_paths(column, values, currency):
    assert column([f"{'$' * currency}{value:.20e}" for value in values])[1] == values


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1,234", "5,678", "12"], "--decimal"),
        (["01/02/2024", "03/04/2024"], "--date-order"),
        (["$5", "€6", "$7"], "different units"),
        (["5%", "0.07", "9%"], "fractions"),
        (["1", "2", "3", "4", "5", "low", "high", "<1"], "“low” (case 6)"),
    ],
)
def test_a_doubtful_column_stays_text_and_says_why(cells, cause, column):
    typed, found, notes = column(cells)
    assert (typed.kind, found) == ("text", cells)
    assert cause in typed.why_text
    assert typed.why_text in notes


def test_doubts_are_settled_by_options_or_by_other_columns(column, read, table):
    assert column(["1,234", "12"], decimal=",")[1] == [1.234, 12]
    assert column(["1,234", "12"], decimal=".")[1] == [1234, 12]
    assert column(["1.234", "12"], decimal=",")[1] == [1234, 12]
    assert column(["01/02/2024", "03/04/2024"], date_order="mdy")[1] == ["2024-01-02", "2024-03-04"]
    assert column(["1", "low", "high", "4"], kinds={"v": "number"})[1] == [1, None, None, 4]
    assert table(read('x,y\n1.5,"1,234"\n2,"5,678"\n'))["y"] == [1234, 5678]
    assert table(read("x;y\n1,5;1.234\n2;5.678\n"))["y"] == [1234, 5678]


@pytest.mark.parametrize("stray", ["approx 3", "inf", "1e999", "0x10", "12²"])
@pytest.mark.parametrize("position", [0, 3, 6])
def test_a_stray_is_named(stray, position, column):
    cells = ["1", "2", "3", "4", "5", "6"]
    cells.insert(position, stray)
    _, found, notes = column(cells)
    assert found == [None if cell == stray else int(cell) for cell in cells]
    assert f"“{stray}” (case {position + 1})" in notes


@pytest.mark.parametrize(
    ("cell", "date"),
    [
        *[
            (cell, "2024-01-31")
            for cell in ["2024/1/31", "31.01.2024", "1/31/24", "31 Jan 2024", "31-JAN-24"]
        ],
        ("January 31, 2024", "2024-01-31"),
        ("1/31/2024 1:05 PM", "2024-01-31 13:05:00"),
        ("2024-01-31T23:30:00-01:30", "2024-02-01 01:00:00"),
    ],
)
def test_dates(cell, date, column):
    typed, found, _ = column([cell, cell])
    assert (typed.kind, found) == ("date", [date, date])


@pytest.mark.parametrize("word", ["NA", "None"])
def test_na_among_words_is_a_level(word, column):
    cells = [word] * 3 + ["EU"] * 4 + [word]
    assert column(cells)[0].levels == ["EU", word]
    assert column(cells, missing=[word])[0].levels == ["EU"]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (list("pqrpqrpq"), "category"),
        (list("abcdefgh"), "text"),
        ([f"shop {n % 500}" for n in range(100_000)], "category"),
        ([f"shop {n % 5_000}" for n in range(20_000)], "text"),
        (["1", "2", "3", "4 or more"] * 5, "category"),
    ],
    ids=["tiny", "names", "500 levels", "5,000 levels", "counts"],
)
def test_category_or_text(cells, kind, column):
    assert column(cells)[0].kind == kind


def test_spellings_of_a_level_are_merged_but_short_codes_are_not(column):
    typed, _, notes = column(["Steel", "steel ", "Steel", "Old  wood", "Old wood", "Old wood"])
    assert typed.levels == ["Old wood", "Steel"]
    assert "“steel” as “Steel”" in notes
    assert column(["North", "North", "North.", "Ｎｏｒｔｈ", "Far\xa0East", "Far East"])[0].levels == [
        "Far East",
        "North",
    ]
    typed, _, notes = column(["AA", "Aa", "aa"] * 3)
    assert typed.levels == ["aa", "Aa", "AA"]
    assert "apart" in notes


def test_levels_sort_as_in_r(column, need, tmp_path):
    need(shutil.which("Rscript"), "R")
    levels = ["b", "B", "a", "Z", "é", "f", "10 a", "9 a", "<5 a", ">5 a", "a b", "ab", "a-c", "a_c", "Ørn"]
    (tmp_path / "levels").write_text("\n".join(levels) + "\n", "utf-8")
    script = 'icuSetCollate(locale="en_US"); cat(order(readLines("levels", encoding="UTF-8")))'
    done = subprocess.run(
        ["env", "LC_ALL=C.UTF-8", "Rscript", "-e", script], cwd=tmp_path, capture_output=True
    )
    assert column(levels * 2)[0].levels == [levels[int(at) - 1] for at in done.stdout.split()]


def test_chosen_kinds(column):
    assert column(["10", "9", "10", ""], kinds={"v": "category"})[0].levels == ["9", "10"]
    assert column(["45322", "45323"], kinds={"v": "date"})[1] == ["2024-01-31", "2024-02-01"]
    assert column(["20240131", "20240229"], kinds={"v": "date"})[1] == ["2024-01-31", "2024-02-29"]
    assert column(["007", "7", "1.50"], kinds={"v": "text"})[1] == ["007", "7", "1.50"]
    assert column(["-200,0", "1,5"], missing=["-200"])[1] == [None, 1.5]
    with pytest.raises(Problem, match="no entry that reads as a number"):
        column(["a", "b"], kinds={"v": "number"})
    with pytest.raises(Problem, match="no column “w”"):
        column(["a", "b"], kinds={"w": "number"})
    with pytest.raises(Problem, match="too many for a category"):
        column(range(2_001), kinds={"v": "category"})


@pytest.mark.parametrize(
    "written",
    [
        "2024-{m:02}",
        "2024/{m}",
        "{m:02}/2024",
        "2024M{m:02}",
        "2024m{m}",
        "2024年{m}月",
        "{name} 2024",
        "{name}-24",
        "2024-{name}",
        "{german} 2024",
        "2024Q{q}",
        "2024-Q{q}",
        "2024 q{q}",
        "Q{q} 2024",
        "Q{q} '24",
        "{q}Q24",
    ],
)
def test_months_and_quarters_are_their_first_days(written, column):
    months = zip(
        [1, 4, 7, 10], ["Jan", "April", "JUL", "Oct."], ["Januar", "Apr", "Juli", "Okt"], strict=True
    )
    typed, found, _ = column(
        [written.format(m=m, q=m // 3 + 1, name=name, german=de) for m, name, de in months]
    )
    assert (typed.kind, found) == ("date", ["2024-01-01", "2024-04-01", "2024-07-01", "2024-10-01"])


@pytest.mark.parametrize(
    "cells",
    [
        ["2009-10", "2010-11", "2011-12"],
        [f"20{year:02}-{year + 1:02}" for year in range(5, 20)],
        ["1001-01", "1002-07", "4310-03"],
        ["Mar-01", "Mar-02", "Mar-03", "Apr-01"],
    ],
)
def test_seasons_codes_and_days_are_not_months(cells, column):
    assert column(cells * 2)[0].kind == "category"


@pytest.mark.parametrize(
    "years", [[1952, 1961, 1974, 1991], [1941, 1966, 1983, 2004], [1995, 2003, 2019], [2019, 2024, 2031]]
)
def test_two_digit_years_stay_together(years, column):
    assert column([f"3/14/{year % 100:02}" for year in years])[1] == [f"{year}-03-14" for year in years]


def test_two_digit_years_that_fit_either_century_are_asked_about(column):
    cells = ["3/14/61", "7/22/64", "1/30/67"]
    typed, _, notes = column(cells)
    assert typed.kind == "text" and "1967 or 2067" in notes and "--first-year" in typed.why_text
    assert column(cells, first_year=1900)[1][0] == "1961-03-14"


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2:30", "0:45", "36:15", "-1:30"], [2.5, 0.75, 36.25, -1.5]),
        (["1:30:00", "0:00:36", "2 days 06:00:00"], [1.5, 0.01, 54]),
        (["45:00", "57:00", "1:06:00"], [0.75, 0.95, 1.1]),
        (["20.5°C", "-3 °C", "7"], [20.5, -3, 7]),
    ],
)
def test_elapsed_times_and_degrees(cells, values, column):
    assert column(cells)[1] == pytest.approx(values)


def test_a_few_times_of_day_are_levels(column):
    assert column(["08:00", "14:00"] * 4)[0].levels == ["08:00", "14:00"]


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["1E2", "2E1", "100", "NA"], ["2E1", "1E2", "100"]),
        (["007", "7", "10"], ["007", "7", "10"]),
        (["1.1", "1.10", "1.2"], ["1.1", "1.10", "1.2"]),
        (["6.0", "4", "4.0", "2.50"], ["2.5", "4", "6"]),
    ],
)
def test_codes_made_a_category_keep_the_spelling_that_matters(cells, levels, column):
    assert column(cells, kinds={"v": "category"})[0].levels == levels


def test_long_identifiers_far_down(column):
    cells = [*map(str, range(300)), str(2**60), str(2**60 + 1)]
    assert column(cells)[1] == cells


@pytest.mark.parametrize("mark", ["N/A", "NA", "?", "-", "NULL"])
@pytest.mark.parametrize("before", [0, 300])
def test_a_mark_that_stands_for_missing_numbers_does_so_among_words(mark, before, read):
    rows = "g,x\n" + "North,1\nSouth,2\n" * (before + 2) + f"{mark},3\nNorth,{{}}\n"
    assert read(rows.format(mark)).columns["g"].levels == ["North", "South"]
    assert mark in read(rows.format(mark), not_missing=[mark]).columns["g"].levels
    assert mark in read(rows.format("")).columns["g"].levels
    assert mark in read(rows.format(mark) + ",4\n").columns["g"].levels


@pytest.mark.parametrize(("mark", "other"), [("NA", "HR"), ("None", "Mild"), ("-", "+")])
def test_a_mark_that_could_be_a_level_is_asked_about(mark, other, read):
    dataset = read("g,x\n" + f"{mark},1\n{other},2\n" * 3 + f"{other},{mark}\n")
    (question,) = dataset.provenance.questions
    assert (question.columns, {*dataset.columns["g"].levels}) == (("g",), {mark, other})
    assert "--not-missing" in dataset.columns["g"].why_text


def test_north_america_is_a_level_even_where_na_marks_gaps(read):
    dataset = read("g,x\n" + "NA,1\nEU,2\n" * 3 + "EU,NA\n")
    assert (dataset.columns["g"].levels, dataset.provenance.questions) == (["EU", "NA"], ())


@pytest.mark.parametrize("cells", [["$5", "€6", "$7"], ["5%", "0.06", "7%"]])
def test_as_numbers_a_column_of_mixed_units_loses_only_the_odd_entries(cells, column):
    _, found, notes = column(cells, kinds={"v": "number"})
    assert found == [5, None, 7] and f"“{cells[1]}” (case 2)" in notes
    assert column(cells[:2], kinds={"v": "number"})[0].kind == "text"
