"""A frame keeps its types, its order of levels, its index and every row."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from data.frames import read_frame
from data.read import read_dataset
from fittingroom._frames import write_frame
from settings import Settings

SIZES = ["small", " medium", "large"]


@pytest.fixture
def read(tmp_path):
    def read(frame, label=None):
        write_frame(frame, tmp_path / "frame")
        return read_frame(tmp_path / "frame", label, Settings())

    return read


def shown(dataset):
    rows = np.arange(3)
    return {name: (own.kind, own.levels or own.texts(rows)) for name, own in dataset.columns.items()}


def test_pandas_types_are_kept_and_the_stored_file_reads_alike(read, tmp_path):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(SIZES[::-1] * 4, [*SIZES, "unused"]),
            "dose": pd.Categorical([0.5, 10.0, None] * 4, [10.0, 0.5]),
            "band": pd.cut([1, 20, 7] * 4, [0, 5, 10, 50]),
            "zip": ["007", "10", "9"] * 4,
            "country": ["NA", "Male", "male"] * 4,
            "serial": [f"{number}" for number in range(12)],
            "yes": pd.array([True, False, None] * 4),
            "count": pd.array([1, None, 3] * 4),
            "money": [Decimal("1.10"), None, Decimal("2")] * 4,
            "when": pd.date_range("2024-01-01", periods=12, tz="Asia/Tokyo"),
            "month": pd.period_range("2024-01", periods=12, freq="M"),
            "mixed": [1, "a", None] * 4,
            7: [1.5, np.inf, 3] * 4,
            "lists": [[1]] * 12,
        }
    )
    sent = read(frame)
    assert shown(sent.dataset) == {
        "size": ("category", ["small", "medium", "large"]),
        "dose": ("category", ["10", "0.5"]),
        "band": ("category", ["(0, 5]", "(5, 10]", "(10, 50]"]),
        "zip": ("category", ["007", "10", "9"]),
        "country": ("category", ["male", "Male", "NA"]),
        "serial": ("text", frame.serial.tolist()),
        "yes": ("category", ["FALSE", "TRUE"]),
        "count": ("number", ["1", "", "3"]),
        "money": ("number", ["1.1", "", "2"]),
        "when": ("date", ["2024-01-01", "2024-01-02", "2024-01-03"]),
        "month": ("date", ["2024-01-01", "2024-02-01", "2024-03-01"]),
        "mixed": ("category", ["1", "a"]),
        "7": ("number", ["1.5", "", "3"]),
    }
    (stored := tmp_path / "stored").write_bytes(sent.file)
    assert shown(read_dataset(stored, "stored", sent.options, Settings())) == shown(sent.dataset)


def test_polars_types_are_kept(read):
    frame = pl.DataFrame(
        {
            "size": pl.Series(["large", None, "small"], dtype=pl.Enum(SIZES)),
            "kind": pl.Series(["b", "c", "a"], dtype=pl.Categorical),
            "zip": ["9", "007", None],
            "x": [1.0, float("nan"), None],
            "day": [date(2024, 1, 2), None, None],
        }
    )
    assert shown(read(pl.concat([frame, frame], rechunk=False)).dataset) == {
        "size": ("category", ["small", "large"]),
        "kind": ("category", ["a", "b", "c"]),
        "zip": ("category", ["007", "9"]),
        "x": ("number", ["1", "", ""]),
        "day": ("date", ["2024-01-02", "", ""]),
    }


def test_every_row_is_a_case_whatever_it_looks_like(read):
    frame = pd.DataFrame({"x": [1, 2, np.nan, 4, 7], "y": [2, 5, np.nan, 9, 16]}, [*"abcd", "Total"])
    assert read(frame).dataset.labels(np.arange(5)) == [*"abcd", "Total"]


@pytest.mark.parametrize(
    ("index", "columns", "first"),
    [
        (None, ["x"], "Case 1"),
        ([7, 3, 5], ["index", "x"], "Index 7"),
        ([7, 7, 5], ["x"], "Case 1"),
        (pd.Index([7, 3, 5], name="id"), ["id", "x"], "7"),
        (pd.Index([1, 2, 3], name="x"), ["x"], "Case 1"),
        (pd.date_range("2024", periods=3), ["index", "x"], "2024-01-01"),
        (
            pd.MultiIndex.from_arrays([[*"aab"], [1, 2, 1]], names=["g", None]),
            ["g", "level_1", "x"],
            "Case 1",
        ),
    ],
)
def test_the_index_names_the_cases_where_it_can(read, index, columns, first):
    dataset = read(pd.DataFrame({"x": [1, 2, 3]}, index)).dataset
    assert (list(dataset.columns), dataset.labels(np.arange(1))) == (columns, [first])
