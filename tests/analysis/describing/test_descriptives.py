"""Descriptives, groups, associations and a case's standing, against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.describing.association import associations
from analysis.describing.browsing import matching_rows
from analysis.describing.descriptives import summary_of
from analysis.describing.distribution import distribution_of
from analysis.describing.grouping import grouped, split
from analysis.describing.standing import standing_of
from reports.descriptives import first_table
from tests.builders import dataset_of


def random_frame(seed):
    random = np.random.default_rng(seed)
    size = int(random.integers(80, 400))
    x, g = random.lognormal(size=size), random.choice(list("abc"), size)
    table = {
        "y": np.where(random.random(size) < 0.1, np.nan, x + (g == "a") + random.normal(size=size)),
        "x": x,
        "mostly_top": np.minimum(x, 0.4),
        "g": g,
        "k": random.choice(["p", "q", None], size),
    }
    return pd.DataFrame(table), dataset_of(table)


@pytest.mark.parametrize("seed", range(5))
def test_summaries_by_group_are_those_of_pandas(seed):
    frame, dataset = random_frame(seed)
    groups = dataset.column("k")
    for code, rows in split(np.arange(len(frame)), groups).items():
        own = frame.y[frame.k == groups.levels[code] if code >= 0 else frame.k.isna()]
        s = summary_of(dataset.column("y"), rows)
        assert [s.n, s.mean, s.sd, s.min, s.q1, s.median, s.q3, s.max] == pytest.approx([*own.describe()])
        assert s.missing == own.isna().sum()


@pytest.mark.parametrize("seed", range(5))
def test_associations_are_those_of_scipy(seed):
    frame, dataset = random_frame(seed)

    def ours(target, other):
        return associations(dataset.column(target), [dataset.column(other)], np.arange(len(frame)))[0][
            0
        ].value

    known = frame.dropna(subset="y")
    f = stats.f_oneway(*(own for _, own in known.groupby("g").y)).statistic
    assert ours("y", "x") == pytest.approx(stats.pearsonr(known.y, known.x)[0])
    assert ours("y", "g") ** 2 == ours("g", "y") ** 2 == pytest.approx(2 * f / (2 * f + len(known) - 3))
    assert ours("g", "k") == pytest.approx(stats.contingency.association(pd.crosstab(frame.g, frame.k)))


@pytest.mark.parametrize("name", ["y", "x", "mostly_top"])
def test_a_numbers_groups_are_named_by_their_own_ends(name):
    frame, dataset = random_frame(0)
    groups = grouped(dataset.column(name), 8)
    assert 2 <= len(groups.levels) <= 4 and ((groups.values < 0) == frame[name].isna()).all()
    for code, level in enumerate(groups.levels):
        ends, own = level.replace("−", "-").split(" to "), frame[name][groups.values == code]
        assert [float(ends[0]), float(ends[-1])] == pytest.approx([own.min(), own.max()], rel=1e-4)


@pytest.mark.parametrize("top", [4, 11, 60, 90, 170])
def test_evenly_spread_whole_numbers_make_no_comb(top):
    counts = distribution_of(np.tile(np.arange(top, dtype=float), 50)).counts
    assert len(set(counts[:-1])) == 1


def test_a_papers_first_table():
    dataset = dataset_of({"age": [20, 30, 40, 50, None], "smokes": ["no", "yes", "no", "no", "yes"]})
    table = first_table([*dataset.columns.values()], {"All": slice(None), "Two": np.array([0, 1])}, 5)
    assert [heading.text for heading in table.headings[2:]] == ["All (n = 5)", "Two (n = 2)"]
    assert [[cell.text for cell in row[1:]] for row in table.cells] == [
        ["Mean (SD)", "35.0 (12.9)", "25.0 (7.1)"],
        ["Median [Q1, Q3]", "35 [27.5,\xa042.5]", "25 [22.5,\xa027.5]"],
        ["Missing", "1", "0"],
        ["no", "3 (60.0%)", "1 (50.0%)"],
        ["yes", "2 (40.0%)", "1 (50.0%)"],
    ]


def test_standing_counts_the_cases_on_each_side():
    column = dataset_of({"x": [1, 2, 2, 3, 4, 5, 99, None]}).column("x")
    tied, highest, missing = (standing_of(column, row) for row in (1, 6, 7))
    assert (tied.below, tied.alike, tied.above, tied.unusual) == (1, 2, 4, False)
    assert highest.unusual and missing is None


@pytest.mark.parametrize(
    ("typed", "found"), [("cote d'i", [0]), ("SÃO", [1, 2]), ("lodz", [3]), ("giessen", [4]), ("東", [5])]
)
def test_a_search_ignores_accents(typed, found):
    names = ["Côte d’Ivoire", "São Tomé", "Sao Paulo", "Łódź", "Gießen", "東京"]
    assert matching_rows(dataset_of({"place": names}), np.arange(6), typed).tolist() == found
