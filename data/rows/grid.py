"""A table's rows as they stand in the file, before it is known which of them are cases."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.dataset import Column, Floats, Ints, Mask, number_text
from data.rows.pattern import JUDGED_COLUMNS, Line
from data.values.words import Cells


def no_strays() -> pd.DataFrame:
    return pd.DataFrame({"row": np.empty(0, int), "column": np.empty(0, int), "text": np.empty(0, object)})


@dataclass
class Grid:
    """Empty rows are not in it. Columns go by position, and each holds either numbers or words."""

    row_numbers: Ints  # As a spreadsheet counts.
    numbers: dict[int, Floats]
    words: dict[int, Cells]
    strays: pd.DataFrame = field(default_factory=no_strays)  # The words in columns of numbers.
    short_rows: Ints = field(default_factory=lambda: np.empty(0, int))

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def width(self) -> int:
        return len(self.numbers) + len(self.words)

    def positions(self, row_numbers: tuple[int, ...]) -> Ints:
        return np.flatnonzero(np.isin(self.row_numbers, row_numbers)) if row_numbers else np.empty(0, int)

    def lines(self, rows: Ints, columns: list[int] | None = None) -> list[Line]:
        """The cells of some rows, which ascend."""
        columns = [*range(min(self.width, JUDGED_COLUMNS))] if columns is None else columns
        cells = np.full((len(rows), len(columns)), "", object)
        for place, column in enumerate(columns):
            if column in self.numbers:
                values = self.numbers[column][rows].tolist()
                cells[:, place] = [number_text(value) if value == value else "" for value in values]
            else:
                codes = self.words[column].codes[rows]
                cells[codes >= 0, place] = self.words[column].texts.take(codes[codes >= 0]).to_pylist()
        if len(self.strays):
            strays = self.strays[self.strays.row.isin(rows) & self.strays.column.isin(columns)]
            places = pd.Index(columns).get_indexer(pd.Index(strays.column))
            cells[np.searchsorted(rows, strays.row), places] = strays.text
        return list(cells.tolist())

    def holding(self, column: int, text: str) -> Mask:
        """The rows with this in the column; or with nothing, if it is blank."""
        if column in self.words:
            found: Mask = self.words[column].for_rows(self.words[column].among([text]), not text)
            return found
        number = pd.to_numeric(text, errors="coerce")
        found = self.numbers[column] == number if text else np.isnan(self.numbers[column])
        strays = self.strays[self.strays.column == column]
        found[strays.row] = strays.text == text
        return found


def grid_of(columns: list[Column]) -> Grid:
    numbers, words = {}, {}
    for at, column in enumerate(columns):
        if column.kind == "number":
            numbers[at] = column.values
        elif column.kind == "date":
            seconds = pa.array((column.values * 86_400).round(), from_pandas=True).cast(pa.int64())
            written = pc.replace_substring(seconds.cast(pa.timestamp("s")).cast(pa.string()), " 00:00:00", "")
            words[at] = Cells.of(pa.chunked_array([written]))
        else:
            words[at] = Cells(column.dictionary, column.values)
    return Grid(np.arange(1, len(columns[0].values) + 1), numbers, words)
