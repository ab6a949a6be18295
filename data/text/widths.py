"""Rows of text that have more cells than the header, or fewer."""

import re

import numpy as np

from analysis.dataset import Ints
from analysis.wording.phrases import counted
from data.notes import Notes, one_line, quoted
from data.options import UnclearTable
from data.rows.grid import Grid
from data.rows.pattern import JUDGED_COLUMNS, Line
from data.text.files import Text
from data.text.header import Top
from data.values.kinds import cell_kind


def has_row_names(text: Text, top: Top, sample: list[Line]) -> bool:
    """R writes no name above them. Then every row is one cell longer, and starts with a name of its own."""
    if not top.names or any(len(row) != len(top.names) + 1 for row in sample):
        return False
    firsts = {row[0] for row in sample}
    if len(firsts) < len(sample) or not any(row[-1] for row in sample):
        return False
    quoted_first = f'"{sample[0][0]}"' in text.head
    if any(cell_kind(own) == "number" for own in firsts):
        return (quoted_first or text.separator == "\t") and all(map(str.isdecimal, firsts))
    return quoted_first or text.separator != "," or not could_be_split(sample)


def could_be_split(sample: list[Line]) -> bool:
    """Whether a comma in each row could be that of 2,5 or 1,250 or “Smith, Ann”."""
    lines = [",".join(row[1:]) for row in sample]
    thousands = all(re.search(r"\d,\d{3}\b", line) for line in lines)
    return thousands or "." not in "".join(lines) or cell_kind(sample[0][1]) == "text"


def check_widths(
    grid: Grid, cases: Ints, top: Top, width: int, text: Text, row_names: bool, notes: Notes
) -> None:
    """Refuses a case whose values may be under the wrong names."""
    surplus = [~grid.holding(at, "")[cases] for at in range(width, grid.width) if grid.has_entries(at, cases)]
    long = cases[np.any(surplus, axis=0)] if surplus else cases[:0]
    short = grid.short_rows[np.isin(grid.short_rows, cases)]
    columns = [*range(min(width, JUDGED_COLUMNS)), *range(width, grid.width)]
    after_value = width - 1 in {*top.pattern.values, *grid.numbers}
    for some in np.array_split(long, len(long) // 1_000 + 1):
        for row, line in zip(some, grid.lines(some, columns), strict=True):
            if not ends_with_remark(line, grid.width - width, after_value, top):
                raise uneven(grid, row, f"more cells than the table's {width} columns", text)
    if len(short) and (text.spaced or row_names):
        raise uneven(grid, short[0], f"fewer cells than the table's {width} columns", text)
    if len(long):
        notes.add(f"Remarks after the last number, as in row {grid.row_numbers[long[0]]:,}, make a column.")
    if len(short):
        rows, first = counted(len(short), "row has", "rows have"), grid.row_numbers[short[0]]
        notes.add(f"{rows} too few cells, as row {first:,}. The last cells were read as missing.")


def ends_with_remark(line: Line, surplus: int, after_value: bool, top: Top) -> bool:
    """Had the cells shifted, the surplus would be the last number, and some other cell would not fit."""
    remark = one_line(line[-surplus:])
    words = cell_kind(remark) == "text" and not re.match(r"\W*\d", remark)
    return after_value and words and not top.pattern.fit(line[:-surplus])[1]


def uneven(grid: Grid, row: int, fault: str, text: Text) -> UnclearTable:
    between = " " if text.spaced else text.separator
    line = between.join(grid.lines(np.array([row]))[0]).rstrip(between)
    return UnclearTable(
        f"Row {grid.row_numbers[row]:,}, {quoted(line)}, has {fault}.",
        "Put quotes around any entry that holds a space, and write NA for a missing one."
        if text.spaced
        else "Name every column, put quotes around entries that hold the separator, or choose another one.",
    )
