"""A guess at what orders the cases, for the user to confirm."""

import re

import numpy as np

from analysis.building.circularity import outcome_columns
from analysis.dataset import Column, Dataset
from analysis.grammar.expression import columns_in
from analysis.model.spec import ModelSpec
from analysis.pipeline.covariance import Clustered

TIME_NAMES = re.compile(r"year|yr|quarter|month|week|day|date|time|period|wave|t", re.IGNORECASE)
ROWS_SEEN, COLUMNS_TRIED = 5_000, 50


def likely_order(dataset: Dataset, spec: ModelSpec) -> tuple[str, str]:
    """The names of a time and a panel. Either may be empty."""
    outcomes = outcome_columns(spec)
    columns = [own for name, own in dataset.columns.items() if name not in outcomes]
    times = [own for own in columns if own.kind == "date"]
    times.sort(key=lambda own: own.name not in spec.predictor_columns)
    times += [own for own in columns if own.kind == "number" and TIME_NAMES.fullmatch(own.name)]
    if not times:
        return "", ""
    time, count = times[0], min(len(dataset), ROWS_SEEN)
    if _distinct(time) == count:
        return time.name, ""
    clusters = columns_in(spec.covariance.by) if isinstance(spec.covariance, Clustered) else ()
    columns.sort(key=lambda own: own.name not in clusters)
    panels = (
        own.name
        for own in columns[:COLUMNS_TRIED]
        if _distinct(own) <= count / 2 < count == _distinct(own, time)
    )
    return time.name, next(panels, "")


def _distinct(*columns: Column) -> int:
    """How many values, or pairs of them, the first rows have."""
    return len(np.unique(np.column_stack([own.values[:ROWS_SEEN] for own in columns]), axis=0))
