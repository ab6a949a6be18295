"""A file to a dataset."""

from pathlib import Path

import numpy as np

from analysis.dataset import Column, Dataset
from data.arrays import strings
from data.options import ReadOptions
from problems import Problem
from settings import Settings


def sheets_in(path: Path, name: str) -> list[str]:
    from python_calamine import CalamineWorkbook

    if not name.lower().endswith(".xlsx"):
        return []
    with path.open("rb") as file:
        return list(CalamineWorkbook.from_filelike(file).sheet_names)


def read_dataset(path: Path, name: str, options: ReadOptions, settings: Settings) -> Dataset:
    """`name` is what the user calls the file."""
    import pandas as pd

    try:
        if name.lower().endswith(".xlsx"):
            table = pd.read_excel(path, options.sheet or 0, engine="calamine")
        else:
            table = pd.read_csv(path, float_precision="round_trip", encoding_errors="replace")
    except Exception:
        raise Problem(f"“{name}” could not be read.", "Check that it is a table.") from None
    columns = []
    for title, values in table.items():
        if values.dtype.kind in "if":
            columns.append(Column(str(title), "number", values.to_numpy(float)))
        else:
            codes, levels = pd.factorize(values, sort=True)
            kind = "text" if len(levels) > len(codes) / 2 else "category"
            columns.append(Column(str(title), kind, codes.astype(np.int32), strings(map(str, levels))))
    return Dataset.of(columns, options.label or next((c.name for c in columns if c.kind == "text"), None))
