"""A column's small chart and range. Oracle: NumPy's histogram, and counting by eye."""

import numpy as np

from analysis.describing.column_profile import Bars, bars_of, extent, missing_count
from tests.builders import dataset_of


def test_histogram_counts_every_case():
    values = np.random.default_rng(3).lognormal(size=900)
    column = dataset_of({"x": [*values, None]}).columns["x"]
    assert bars_of(column).counts == np.histogram(values, 20)[0].tolist()
    assert missing_count(column) == 1


def test_whole_numbers_and_levels_get_a_bar_each():
    columns = dataset_of({"n": [4, 4, 6, 4, 6], "g": ["b", "a", None, "b", "b"], "c": [1.5] * 5}).columns
    assert bars_of(columns["n"]).counts == [3, 0, 2]
    assert bars_of(columns["g"]) == Bars([1, 3], ["a", "b"])
    assert [extent(column) for column in columns.values()] == ["4 to 6", "2 levels", "1.5"]
