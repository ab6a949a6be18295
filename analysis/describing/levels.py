"""Each level of a category, with its count and the mean of the response in it."""

from dataclasses import dataclass

import numpy as np

from analysis.dataset import Column, Floats
from analysis.describing.descriptives import level_counts


@dataclass(frozen=True)
class LevelFigures:
    count: int
    mean: float | None  # Over those of its cases that have a response.


def level_figures(category: Column, response: Floats | None) -> dict[str, LevelFigures]:
    size, means = len(category.levels), np.full(len(category.levels), np.nan)
    if response is not None:
        known = ~np.isnan(response) & (category.values >= 0)
        counts, sums = (np.bincount(category.values[known], own, size) for own in (None, response[known]))
        np.divide(sums, counts, out=means, where=counts > 0)
    cases, _ = level_counts(category)
    return {
        level: LevelFigures(count, mean if mean == mean else None)
        for level, count, mean in zip(category.levels, cases.tolist(), means.tolist(), strict=True)
    }
