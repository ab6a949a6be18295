"""Finding cases again in a corrected table. Oracle: the rows that each test moved."""

import numpy as np
import pandas as pd
import pytest

from data.matching import match_cases
from tests.builders import dataset_of

TREES = pd.DataFrame(
    {
        "tree": ["Ash", "Box", "Elm", "Fir", "Oak", "Yew", "Bay"],
        "x": [1.5, 2, 3, 4, 5, 6, 7],
        "z": [2, 1, 5, 3, 8, 3, 9],
        "y": [3.1, 3.9, 6.2, 7.8, 10.1, 11.7, 20],
    }
)
ROWS = TREES.to_numpy().tolist()


def matched(old, new, label=None):
    """The new row of each old one."""
    return match_cases(dataset_of(old, label), dataset_of(new, label)).rows.tolist()


@pytest.mark.parametrize(
    ("label", "rows", "box", "bay"),
    [
        ("tree", [["Bay", 7, 9, 14], *ROWS[:6]], 2, 0),
        ("tree", [*ROWS[:6], ["Laurel", 7, 9, 20]], 1, 6),
        ("tree", [*ROWS[:6], ["Laurel", 8, 1, 2]], 1, -1),
        ("tree", [["Box", 0, 0, 0], *ROWS], 2, 7),
        ("tree", [ROWS[1], ROWS[1], ROWS[0], *ROWS[2:]], -1, 7),
        (None, ROWS[::-1], 5, 0),
        (None, [*ROWS[1:6], ["Bay", 7, 9, 14]], 0, 5),
        (None, [*ROWS[:6], ["Laurel", 8, 1, 2]], 1, -1),
        (None, [["Bay", 7, 9, 14], *ROWS[:6]], 2, -1),
    ],
    ids=["moved", "renamed", "replaced", "namesake", "twice", "reversed", "corrected", "other", "both"],
)
def test_cases_are_matched_or_left_out(label, rows, box, bay):
    columns = TREES.columns if label else TREES.columns[1:]
    found = matched(TREES[columns], pd.DataFrame(rows, columns=TREES.columns)[columns], label)
    assert (found[1], found[6]) == (box, bay)


@pytest.mark.parametrize("label", [None, "tree"])
@pytest.mark.parametrize("ids", [range(1, 8), [907, 13, 451, 88, 702, 5, 316]])
def test_a_numeric_id_finds_a_case_that_moved_and_changed(ids, label):
    old = TREES.assign(id=ids, tree=list("aaaabbb"))
    new = old.iloc[[6, 0, 1, 2, 4, 5]].copy()
    new.loc[6, ["x", "z", "y"]] = 70, 90, 2
    assert matched(old, new, label) == [1, 2, 3, -1, 4, 5, 0]


@pytest.mark.parametrize("label", [None, "row"])
def test_rows_that_were_numbered_afresh_go_by_their_values(label):
    old, new = (table.drop(columns="tree") for table in (TREES, TREES[1:]))
    assert matched(old.assign(row=range(1, 8)), new.assign(row=range(1, 7)), label) == [-1, 0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("seed", range(24))
def test_any_ordinary_correction_leaves_each_case_with_its_own(seed):
    """Of few values, many rows are the same in every way, and any of those will do."""
    random, kinds = np.random.default_rng(seed), [1e6, 4][seed % 2]
    table = pd.DataFrame(random.integers(kinds, size=(230, 3)) / 2, columns=list("abc"))
    old = table[:200]
    new = [old[1:], old.drop(index=[50, 51, 120]), table, old.sample(frac=1, random_state=seed)][
        seed // 2 % 4
    ]
    new = new.copy()
    if seed < 16 and seed // 2 % 4 < 2:
        new.loc[90, "b"] = -1
    found = np.array(matched(old, new))
    here = found[found >= 0]
    assert len(set(here)) == len(here) == len(old.index.intersection(new.index))
    differing = (old[found >= 0].to_numpy() != new.iloc[here].to_numpy()).any(axis=1)
    assert differing.sum() == (new.b == -1).sum()


@pytest.mark.parametrize("name", [int, "Obs {}".format])
def test_names_that_only_count_go_by_values_however_many_rows_are_gone(name):
    old, new = (table.assign(tree=[*map(name, range(1, len(table) + 1))]) for table in (TREES, TREES[4:]))
    assert matched(old, new, "tree") == [-1, -1, -1, -1, 0, 1, 2]
