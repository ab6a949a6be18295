"""The Overview's pictures."""

import numpy as np
from scipy import stats

from figures.points import positions_of
from tests.builders import dataset_of


def test_two_categories_fill_their_cell_evenly():
    dataset = dataset_of({"g": ["a"] * 4000, "k": ["b"] * 4000})
    across, up = (positions_of(dataset.column(name)) for name in "gk")
    for other in (up, np.arange(4000)):
        assert stats.chisquare(np.histogram2d(across, other, 12)[0].ravel()).pvalue > 0.01
