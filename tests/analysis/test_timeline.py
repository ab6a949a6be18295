"""The order of the cases. Oracle: the calendar, and a search through every pair of cases."""

import numpy as np
import pandas as pd
import pytest

from analysis.dataset import date_text
from analysis.model.as_json import from_json, to_json
from analysis.model.spec import ModelSpec
from analysis.preparation.edits import SetOrder
from analysis.preparation.prepared import prepared
from analysis.timeline import timeline_of
from problems import Problem
from tests.builders import dataset_of


def timeline(dataset, time="", panel=""):
    spec = SetOrder(time, panel).apply(ModelSpec(), dataset)
    assert from_json(ModelSpec, to_json(spec)) == spec
    return timeline_of(prepared(dataset, spec))


@pytest.mark.parametrize(
    ("frequency", "name"),
    [
        *[("D", "day"), ("W", "week"), ("2W", "2 weeks"), ("h", "hour"), ("15min", "15 minutes")],
        *[("MS", "month"), ("ME", "month"), ("QS", "quarter"), ("QE", "quarter"), ("YS", "year")],
    ],
)
def test_the_period_is_found_in_any_order_and_across_a_gap(frequency, name):
    times = pd.date_range("2019-11-01", periods=23, freq=frequency)
    found = timeline(dataset_of({"t": times[:20].delete(7)[::-1]}), "t")
    assert (found.period.name, found.gaps) == (name, 1)
    assert found.positions[found.rows].tolist() == [*range(7), *range(8, 20)]
    assert [pd.Timestamp(date_text(day)) for day in found.times_after(0, 3)] == list(times[20:])


@pytest.mark.parametrize(
    ("times", "name"),
    [
        ([1952, 1957, 1967], "step of 5"),
        ([1949, 1949.083, 1949.25], "step of 0.08333"),
        ([1, 2, 4], "step of 1"),
    ],
)
def test_numbers_have_a_period_too(times, name):
    found = timeline(dataset_of({"t": times}), "t")
    assert (found.period.name, found.earlier(1).tolist()) == (name, [-1, 0, -1])


@pytest.mark.parametrize("seed", range(5))
def test_the_earlier_case_is_of_the_same_series(seed):
    grid = pd.DataFrame([(g, t) for g in "abc" for t in range(12)], columns=["g", "t"])
    frame = grid.sample(28, random_state=seed).reset_index(drop=True)
    frame.loc[3, "t"], frame.loc[5, "g"] = None, None
    found = timeline(dataset_of(frame), "t", "g")
    for periods in (1, 3):
        earlier = [frame.index[(frame.g == g) & (frame.t == t - periods)] for g, t in frame.to_numpy()]
        assert found.earlier(periods).tolist() == [rows[0] if len(rows) else -1 for rows in earlier]


def test_without_a_time_a_held_out_case_leaves_a_gap():
    dataset = dataset_of({"g": list("ababab")})
    assert timeline(dataset, panel="g").earlier(1).tolist() == [-1, -1, 0, 1, 2, 3]
    without_third = dataset.take(np.array([0, 1, 3, 4, 5]))
    assert timeline(without_third).earlier(1).tolist() == [-1, 0, -1, 2, 3]
    assert timeline(without_third, panel="g").earlier(1).tolist() == [-1, -1, -1, -1, 2]


def test_what_gives_no_order_is_refused():
    dataset = dataset_of(
        {"t": [1, 2, 1, 2], "g": list("aabb"), "h": list("abab"), "u": np.sqrt([1, 2, 3, 5])}
    )
    for time, panel, words in [
        ("t", "", "Cases 1 and 3 both have t 1,"),
        ("t", "h", "both have h a and t 1,"),
        ("g", "", "neither dates nor numbers"),
        ("u", "", "no period"),
    ]:
        with pytest.raises(Problem, match=words):
            timeline(dataset, time, panel)
