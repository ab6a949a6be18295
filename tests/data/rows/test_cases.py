"""Which rows are cases. Oracle: the cases from which each test laid its file out."""

import os
import random
import statistics

import numpy as np
import pytest

from tests.data.layouts import (
    HEADER,
    TOTAL_NAMES,
    WRITERS,
    as_csv,
    by_region,
    columns_of,
    stores,
    total_of,
)

ROUNDS = int(os.environ.get("LAYOUT_ROUNDS", 6))
YEARLY = [["Year", "Target", "Actual"], *([2000 + n, 50.5 + n, 49.25 + 2 * n] for n in range(6))]


def subtotals(cases, name, before=lambda region: [], after=(), filled=False):
    rows = []
    for region, group in by_region(cases).items():
        rows += [
            *before(region),
            *group,
            total_of(group, f"{region} {name}", region if filled else ""),
            *after,
        ]
    return rows


def nested(cases, name):
    rows = []
    for region, group in by_region(cases).items():
        for half in (group[:2], group[2:]) if len(group) > 2 else ():
            rows += [*half, total_of(half, f"Part {name}")]
        rows += [*(group if len(group) == 2 else []), total_of(group, f"{region} {name}")]
    return [*rows, total_of(cases, name)]


def statistic(cases, name, function):
    return [name, "", *(round(function([case[column] for case in cases]), 2) for column in range(2, 6))]


def statistics_of(cases, *names):
    functions = [statistics.fmean, statistics.stdev, min, max]
    return [statistic(cases, *pair) for pair in zip(names, functions, strict=False)]


def halves(cases, *between):
    return [*cases[: len(cases) // 2], *between, *cases[len(cases) // 2 :]]


# Each gives the rows under the header.
LAYOUTS = {
    "total": lambda cases, name: [*cases, total_of(cases, name)],
    "complete total": lambda cases, name: [*cases, total_of(cases, name, name)],
    "unnamed total": lambda cases, name: [*cases, total_of(cases, "")],
    "total after a gap": lambda cases, name: [*cases, [], total_of(cases, name), [], ["Source: the tills"]],
    "total first": lambda cases, name: [total_of(cases, name), *cases],
    "total sorted in": lambda cases, name: halves(cases, total_of(cases, name, name)),
    "total over a signature": lambda cases, name: [
        *cases,
        total_of(cases, name),
        ["Checked by", "A. N. Other"],
    ],
    "subtotals": lambda cases, name: [*subtotals(cases, name), total_of(cases, name)],
    "complete subtotals": lambda cases, name: subtotals(cases, name, filled=True),
    "subtotals and gaps": lambda cases, name: [*subtotals(cases, name, after=[[]]), total_of(cases, name)],
    "subtotals and headings": lambda cases, name: subtotals(cases, name, lambda own: [[own, *[""] * 5]]),
    "subtotals first": lambda cases, name: [
        row for region, own in by_region(cases).items() for row in [total_of(own, region), *own]
    ],
    "a group of one": lambda cases, name: [
        *[cases[0], total_of(cases[:1], name)],
        *[*cases[1:], total_of(cases[1:], name)],
    ],
    "nested subtotals": nested,
    "statistics": lambda cases, name: [*cases, *statistics_of(cases, "Mean", "SD", "Min", "Max")],
    "statistics in Basque": lambda cases, name: [*cases, *statistics_of(cases, "Batez beste", "Desb.")],
    "headings": lambda cases, name: [
        row for region, own in by_region(cases).items() for row in [[], [f"{region} region:"], *own]
    ],
    "header again": lambda cases, name: halves(cases, HEADER),
    "next page": lambda cases, name: halves(cases, [], ["Page 2"], HEADER),
    "the same table for last year": lambda cases, name: [*cases, [], ["Last year"], HEADER, *cases[:5]],
    "narrower table": lambda cases, name: [*cases, [], *YEARLY],
    "narrower table with a title": lambda cases, name: [
        *cases,
        total_of(cases, name),
        [],
        ["Plan"],
        [],
        *YEARLY,
    ],
    "wider table": lambda cases, name: [
        *cases,
        [],
        [*"abcdefgh"],
        *([n + k / 4 for k in range(8)] for n in range(300)),
    ],
    "table of years": lambda cases, name: [
        *cases,
        [],
        ["Area", 2022, 2023],
        ["Town", 5.5, 6],
        ["Land", 7, 8.5],
    ],
    "code book": lambda cases, name: [
        *cases,
        [],
        ["Variable", "Meaning"],
        *([own, "As named"] for own in HEADER),
    ],
    "survey's second row": lambda cases, name: [["", "Response", *["Open-Ended Response"] * 4], *cases],
    "survey's second and third rows": lambda cases, name: [
        [f"What is your {own}?" for own in HEADER],
        [f'{{"ImportId":"QID{number}"}}' for number in range(6)],
        *cases,
    ],
    "second row in German": lambda cases, name: [
        ["Filiale", "Gebiet", "Fläche", "Leute", "Marge", "Umsatz"],
        *cases,
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_the_cases_are_read(layout, read, table):
    chance = random.Random(layout)
    for _ in range(ROUNDS):
        cases, name = stores(chance, chance.choice([10, 14, 30, 260])), chance.choice(TOTAL_NAMES)
        titles = chance.choice([[], [["Store results"], []]])
        content = WRITERS[chance.choice(["csv", "txt"])]([*titles, HEADER, *LAYOUTS[layout](cases, name)])
        dataset = read(content)
        assert table(dataset) == columns_of(HEADER, cases), (dataset.notes, len(dataset), len(cases))
        assert dataset.notes


@pytest.mark.parametrize("format", ["xlsx", "ods", "dta", "sav", "parquet"])
def test_every_format(format, read, table):
    cases = stores(random.Random(format), 24)
    rows = [HEADER, *nested(cases, "Guztira")]
    if format in ("xlsx", "ods"):
        rows = [["Results"], [], HEADER, ["", "", "m²", "people", "%", "€"], *rows[1:], [], *YEARLY]
    dataset = read(WRITERS[format](rows), f"stores.{format}")
    assert table(dataset) == columns_of(HEADER, cases)
    assert dataset.columns["Region"].levels == ["East", "North", "South"]


def test_beyond_a_block(read, table):
    cases = stores(random.Random(1), 60_000, groups=6)
    content = as_csv([HEADER, *subtotals(cases, "Guztira", filled=True), total_of(cases, "ΣΣ"), [], *YEARLY])
    assert len(content) > 2 << 20
    dataset = read(content)
    assert table(dataset) == columns_of(HEADER, cases)
    assert [row.number for row in dataset.provenance.rows if row.role == "total"][-1] == 60_008


LOOKALIKES = [
    ["Total", "East", 900, 12, 4.5, 91_000.5],
    ["Total Wine", "North", 2_999, 39, 8.9, 199_999.0],
    ["Total Recall", "", 900, 12, 4.5, 91_000.5],
    ["Sum Ting", "South", 900, "", 4.5, 91_000.5],
    ["Average", "East", 210, 38, 1.5, 51_000.5],
    ["Max", "East", 900, 12, 4.5, 91_000.5],
    ["Flagship", "East", 90_000, 1_200, 4.5, 9_100_000.5],
    ["", "", 900, 12, 4.5, 91_000.5],
    ["Store", "East", 900, 12, 4.5, 91_000.5],
    ["Closed", "East", "", "", "", ""],
    ["Closed", "", "", "", "", ""],
]


@pytest.mark.parametrize("case", LOOKALIKES, ids=lambda case: "-".join(map(str, case[:3])))
def test_a_case_that_looks_like_something_else_stays(case, read, table):
    chance = random.Random(str(case))
    for _ in range(ROUNDS // 3):
        cases = stores(chance, chance.choice([10, 30, 260]))
        for at in (0, len(cases) // 2, len(cases)):
            rows = [*cases[:at], case, *cases[at:]]
            if not (at == len(cases) and case[0] in ("Total Recall", "Sum Ting")):
                assert table(read(as_csv([HEADER, *rows]))) == columns_of(HEADER, rows)
            with_totals = [HEADER, *rows, total_of([[cell or 0 for cell in row] for row in rows], "Total")]
            assert table(read(as_csv(with_totals))) == columns_of(HEADER, rows)


def plain_tables(chance, size):
    """Of the kinds in which one row is most easily the sum of others."""
    rows = np.arange(size)
    yield chance.integers(1, 6, (size, chance.integers(1, 30)))
    yield chance.poisson(chance.uniform(0.2, 9), (size, chance.integers(1, 30)))
    yield chance.choice([-1, 0, 1], (size, 6))
    yield chance.pareto(0.7, (size, 3)).round(1)
    yield 1_000 * chance.integers(1, 9, (size, 3))
    yield np.column_stack([rows + 1, (rows + 1) / 3, 1_234.56 * (rows + 1)])
    yield np.column_stack([rows, 2.0 ** (rows % 20), np.maximum(2.0 ** (rows % 20 - 1), 1)])
    yield np.column_stack([np.cumsum(chance.gamma(2, 50, size)).round(2), rows // 3])
    yield np.repeat(chance.normal(500, 100, (size, 4)).round(3), 2, axis=0)[:size]


def test_no_row_of_a_plain_table_is_taken_for_a_total(read):
    chance = np.random.default_rng(3)
    for _ in range(ROUNDS):
        for values in plain_tables(chance, chance.choice([4, 6, 10, 25, 120])):
            rows = [[f"v{n}" for n in range(values.shape[1] + 1)]]
            rows += [
                [chance.choice(["Poor", "Average", "Good", "", "Total"]), *row] for row in values.tolist()
            ]
            rows[-1][0] = "Good"
            for some in (rows, [row[1:] for row in rows]):
                assert len(read(as_csv(some))) == len(values), as_csv(some).decode()[:900]


def test_a_rating_of_average_is_no_summary_even_beside_gaps(read):
    chance = random.Random(7)
    rows = [
        [chance.choice(["Average", "Better"]), chance.choice(["ABS", "ABS", ""]), *case[2:]]
        for case in stores(chance, 200)
    ]
    assert len(read(as_csv([["Reliability", "Brakes", *HEADER[2:]], *rows]))) == 200


def test_a_total_among_numbers_alone(read):
    cases = [case[2:] for case in stores(random.Random(2), 12)]
    total = [round(sum(column), 3) for column in zip(*cases, strict=True)]
    assert len(read(as_csv([HEADER[2:], *cases, total]))) == 12
    assert len(read(as_csv([HEADER[2:], *cases, ["Summe", *total[1:]]]))) == 12


def test_a_subtotal_that_is_out_of_date(read, table):
    cases = stores(random.Random(4), 30, groups=4)
    rows = subtotals(cases, "Total")
    cases[0][2:] = [111, 11, 1.1, 11_111.5]
    assert table(read(as_csv([HEADER, *rows]))) == columns_of(HEADER, cases)


def answer(dataset, label):
    (question,) = dataset.provenance.questions
    assert question.note in dataset.notes
    own = next(own for own in question.answers if own.label == label)
    return {own.option: (int(own.value),) if own.option.endswith("rows") else own.value}


def test_where_nothing_settles_it_the_reader_asks(read):
    text = "x,y\n1,2\n2,4\n3,6\n4,8\n10,20\n"
    for label, size in [("It is a case", 5), ("It is not a case", 4)]:
        settled = read(text, **answer(read(text), label))
        assert (len(settled), settled.provenance.questions) == (size, ())
    cases = stores(random.Random(5), 10)
    content = as_csv([HEADER, *cases, [], HEADER, *cases[:5]])
    assert len(read(content, **answer(read(content), "It is another table"))) == 10
    assert len(read(content, **answer(read(content), "Its rows are more cases"))) == 15


def test_the_same_header_again_goes_on_unless_it_has_a_title(read):
    cases = stores(random.Random(5), 15)
    for between, size in [([[]], 15), ([[], ["Last year"]], 10)]:
        content = as_csv([HEADER, *cases[:10], *between, HEADER, *cases[10:]])
        assert len(read(content)) == size and all(own.optional for own in read(content).provenance.questions)
        assert (len(read(content, tables="first")), len(read(content, tables="join"))) == (10, 15)


@pytest.mark.parametrize(
    ("between", "size", "asks"),
    [
        ("\ncity,people\n", 250, True),
        ("\nPlan\nname,target\n", 250, False),
        ("\nAsh,n.d.\n", 311, True),
        ("Ash,refused\n", 311, False),
        ("\nAsh,refused\nElm,refused\n", 312, True),
    ],
)
def test_one_word_over_numbers_is_a_name_or_an_excuse(between, size, asks, read):
    rows = [f"Site {n},{n * 37 % 101}.5\n" for n in range(310)]
    dataset = read("".join(["name,x\n", *rows[:250], between, *rows[250:]]))
    assert (len(dataset), bool(dataset.provenance.questions)) == (size, asks)


def test_one_chance_match_among_many_subtotals_is_no_subtotal(read):
    chance, rows = random.Random(8), []
    for _ in range(30):
        group = [["a", chance.randrange(999), chance.randrange(999)] for _ in range(6)]
        group[2][1] = group[0][1] + group[1][1] if rows else 5
        rows += [*group, ["Total", sum(row[1] for row in group), sum(row[2] for row in group)]]
    assert len(read(as_csv([["g", "x", "y"], *rows]))) == 180


def test_choices_overrule_and_are_accounted_for(read):
    cases = stores(random.Random(6), 30)
    content = as_csv([["Results"], HEADER, *cases, total_of(cases, "Total"), [], ["Source: the tills"]])
    roles = {row.number: (row.role, row.case) for row in read(content, skip_rows=[4]).provenance.rows}
    assert [roles[number] for number in (1, 2, 3, 4, 5, 32, 33, 35)] == [
        *[("title", None), ("header", None), ("case", 1), ("skipped", None)],
        *[("case", 2), ("case", 29), ("total", None), ("note", None)],
    ]
    assert len(read(content, keep_rows=[33])) == len(read(content, totals="keep")) == 31
    assert "cuts off all from row 13, “Store 10" in " ".join(read(content, last_row=12).notes)


def stale(total):
    return [*total[:2], *(round(0.93 * value, 2) for value in total[2:])]


@pytest.mark.parametrize("name", ["Guztira", "Välisumma", "{}", "{} Total", ""])
@pytest.mark.parametrize("filled", [False, True])
@pytest.mark.parametrize("above", [False, True])
def test_subtotals_that_are_all_out_of_date_are_skipped_or_asked_about(name, filled, above, read, table):
    cases, rows = stores(random.Random(9), 48, groups=4), []
    for region, group in by_region(cases).items():
        total = stale(total_of(group, name.format(region), region if filled else ""))
        rows += [total, *group] if above else [*group, total]
    dataset = read(content := as_csv([HEADER, *rows]))
    if "Total" not in name:
        dataset = read(content, **answer(dataset, "None is"))
    assert (table(dataset), dataset.provenance.questions) == (columns_of(HEADER, cases), ())


@pytest.mark.parametrize("at", [0, 30])
def test_a_total_that_is_out_of_date_is_asked_about(at, read):
    cases = stores(random.Random(10), 30)
    content = as_csv([HEADER, *cases[:at], stale(total_of(cases, "Guztira", "All")), *cases[at:]])
    assert len(read(content, **answer(read(content), "It is not a case"))) == 30


def test_continents_over_their_countries_with_nothing_to_mark_them(read):
    cases, rows = stores(random.Random(11), 30, groups=4), []
    for region, group in by_region(cases).items():
        rows += [total_of(group, region), *group]
    lines = [HEADER, total_of(cases, "World"), *rows]
    assert len(read(as_csv([[line[0], *line[2:]] for line in lines]))) == 30


def test_subtotals_of_small_counts_are_known_together(read):
    chance, rows = random.Random(12), []
    for team in range(30):
        games = [["Game", f"Team {team}", chance.randrange(9), chance.randrange(12)] for _ in range(5)]
        rows += [*games, ["Kausi", f"Team {team}", *(sum(game[at] for game in games) for at in (2, 3))]]
    assert len(read(as_csv([["What", "Team", "Goals", "Fouls"], *rows]))) == 150


ORDINARY = {
    "doses": [
        [f"Rat {rat}", 25 * dose, round(dose * (4 + rat / 7), 2)] for rat in range(20) for dose in (1, 2, 3)
    ],
    "Fibonacci": [["a", n, round(1.618034**n / 5**0.5)] for n in range(1, 22)],
    "centre point": [["a", 150, 30], ["a", 160, 30], ["a", 150, 40], ["a", 160, 40], ["a", 155, 35]],
    "a fee paid twice": [["a", 0, 0], ["b", 316.25, 1], ["c", 0, 0], ["d", 316.25, 1]],
    "oil": [["BP", 164, 70], ["Shell", 261, 82], ["Eni", 77, 32], ["Exxon", 276, 63], ["Total", 184, 101]],
    "a gap": [["BP", 164, 70], ["Total", 184, ""], ["Shell", 261, 82], ["Eni", 77, 32], ["Exxon", 276, 63]],
    "a sum": [["a", 120, 3.1], ["b", 340, 4.7], ["c", 215, 2.2], ["d", 675, 5.9]],
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_table_is_read_whole_with_no_question(kind, read):
    dataset = read(as_csv([["g", "x", "y"], *ORDINARY[kind]]))
    assert (len(dataset), dataset.provenance.questions) == (len(ORDINARY[kind]), ())


def test_a_last_case_that_is_the_sum_in_one_column_alone_is_never_dropped_unasked(read):
    rows = [[f"Site {n}", 100.25 + 7.5 * n, 3 + n / 2] for n in range(11)]
    content = as_csv([["g", "x", "y"], *rows, ["Zeal", sum(row[1] for row in rows), 4.4]])
    assert len(read(content)) == len(read(content, **answer(read(content), "It is a case"))) == 12
