"""Data and workspaces of the odd shapes that nothing was tuned to."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.measuring import formula_of, random_columns, write_cases


@dataclass(frozen=True)
class Shape:
    """Each has a spare predictor, x5, to tick."""

    size: str
    write: Callable[[Path], object]
    formula: str = formula_of(4)
    commands: tuple[tuple[str, dict[str, Any]], ...] = ()  # Sent before the timing begins.
    in_excel: bool = True  # A sheet has room for it.


def _plain(cases: int, predictors: int = 5) -> Callable[[Path], object]:
    return partial(write_cases, cases=cases, predictors=predictors)


def _with_levels(path: Path) -> None:
    levels = [f"Level {case % 500}" for case in range(20_000)]
    csv.write_csv(pa.table(random_columns(20_000, 5) | {"group": levels}), path)


def _with_gaps(path: Path) -> None:
    random, columns = np.random.default_rng(0), random_columns(100_000, 20)
    gapped = {name: pa.array(values, mask=random.random(100_000) < 0.3) for name, values in columns.items()}
    csv.write_csv(pa.table(gapped), path)


SHAPES = {
    "small": Shape("30 × 5", _plain(30)),
    "wide": Shape("2,000 columns", _plain(1_000, 1_999)),
    "levels": Shape("500 levels", _with_levels, f"{formula_of(4)} + group"),
    "missing": Shape("100,000, 30% missing", _with_gaps),
    "flagged": Shape(
        "1,000 flagged", _plain(10_000), commands=(("FlagCases", {"cases": list(range(10, 10_001, 10))}),)
    ),
    "steps": Shape(
        "1,000 steps",
        _plain(1_000),
        commands=tuple(("SetFilter", {"condition": f"x1 < {2 + step / 1_000}"}) for step in range(1_000)),
    ),
    "million": Shape("1,000,000 × 20", _plain(1_000_000, 20), formula_of(20).replace(" + x5", "")),
    "long": Shape("10,000,000 × 5", _plain(10_000_000), in_excel=False),
}
