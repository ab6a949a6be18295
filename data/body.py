"""Parses the cases of a delimited table, block by block on every core, straight into their final arrays."""

import csv
import io
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.csv

from analysis.dataset import Floats
from analysis.wording.phrases import counted
from data.arrays import to_numpy
from data.limits import MEGABYTE, check_shape
from data.notes import quoted
from data.options import UnclearTable
from data.text_files import Text
from settings import Settings

MAX_THREADS = 8


@dataclass
class Block:
    """Some cases, by column position."""

    rows: int = 0
    numbers: dict[int, Floats] = field(default_factory=dict)
    texts: dict[int, list[pa.Array]] = field(default_factory=dict)
    short_rows: int = 0
    first_short_row: str = ""
    headers: int = 0


@dataclass(frozen=True)
class Body:
    text: Text
    start: int
    end: int
    width: int
    plain: frozenset[int]  # The columns expected to hold only plain numbers and the `marks`.
    marks: tuple[str, ...]
    decimal: str
    header: list[str]  # Files joined end to end repeat it.

    def read(self, settings: Settings) -> Block:
        whole = self.read_columns(frozenset(), settings)
        if surprises := self.plain - whole.numbers.keys():
            whole.texts |= self.read_columns(surprises, settings).texts
        pa.default_memory_pool().release_unused()
        return whole

    def read_columns(self, again: frozenset[int], settings: Settings) -> Block:
        """Leaves out the plain columns that turn out to hold anything else, to be read `again` as text."""
        whole = Block(numbers={column: np.empty(0) for column in self.plain if not again})
        capacity = done = 0
        for size, block in self.parsed_blocks(again):
            start, whole.rows, done = whole.rows, whole.rows + block.rows, done + size
            check_shape(whole.rows, self.width, settings)
            if grow := whole.rows > capacity:
                # Pages that are never written take no memory, so a generous guess is free.
                expected = whole.rows * (self.end - self.start) / done
                capacity = min(int(1.25 * expected), settings.most_rows)
            for column, values in list(whole.numbers.items()) if block.rows else ():
                if column not in block.numbers:
                    del whole.numbers[column]
                    continue
                if grow:
                    whole.numbers[column] = np.empty(capacity)
                    whole.numbers[column][:start] = values[:start]
                whole.numbers[column][start : whole.rows] = block.numbers[column]
            for column, chunks in block.texts.items():
                whole.texts.setdefault(column, []).extend(chunks)
            whole.headers += block.headers
            whole.short_rows += block.short_rows
            whole.first_short_row = whole.first_short_row or block.first_short_row
        whole.numbers = {column: values[: whole.rows] for column, values in whole.numbers.items()}
        return whole

    def parsed_blocks(self, again: frozenset[int]) -> Iterator[tuple[int, Block]]:
        size = min(max(2 * MEGABYTE, 1_024 * self.width), 16 * MEGABYTE)
        threads = min(os.cpu_count() or 1, MAX_THREADS)
        waiting: deque[tuple[int, Future[Block]]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for data in self.text.blocks(self.start, self.end, size):
                waiting.append((len(data), pool.submit(self.parse, data, again)))
                if len(waiting) > threads:
                    length, future = waiting.popleft()
                    yield length, future.result()
            yield from ((length, future.result()) for length, future in waiting)

    def parse(self, data: bytes, again: frozenset[int]) -> Block:
        block = Block()
        try:
            table = self.table(data, self.plain)
            regular = not may_have_blank_rows(table)
        except pa.ArrowInvalid:
            regular = False
        if not regular:
            if not (data := self.evened(data, block)):
                return block
            table = self.table_despite_strays(data)
        block.rows = table.num_rows
        if again:
            texts = self.table(data, frozenset())
            block.texts = {column: texts.column(column).chunks for column in again}
            return block
        for column, values in enumerate(table.columns):
            if column not in self.plain:
                block.texts[column] = values.chunks
            elif values.type == pa.float64():
                numbers = to_numpy(values.chunk(0), np.float64, np.nan)
                if np.count_nonzero(np.isfinite(numbers)) + values.null_count == len(numbers):
                    block.numbers[column] = numbers
        return block

    def table(self, data: bytes, numbers: frozenset[int], infer: bool = False) -> pa.Table:
        names = [*map(str, range(self.width))]
        types = {name: pa.string() for column, name in enumerate(names) if column not in numbers}
        if not infer:
            types |= dict.fromkeys(map(str, numbers), pa.float64())
        quotes = self.text.quote.encode() in data
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self.text.separator, quote_char=self.text.quote, newlines_in_values=quotes
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=self.marks, decimal_point=self.decimal
            ),
        ).combine_chunks()

    def table_despite_strays(self, data: bytes) -> pa.Table:
        inferred = self.table(data, self.plain, infer=True).schema.types
        numeric = (pa.float64(), pa.int64(), pa.null())
        try:
            return self.table(data, frozenset(column for column in self.plain if inferred[column] in numeric))
        except pa.ArrowInvalid:  # Hexadecimal passes for an integer, but not for a float.
            return self.table(data, frozenset())

    def evened(self, data: bytes, block: Block) -> bytes:
        """The rows that are not blank, each with exactly as many cells as the table is wide."""
        even = io.StringIO()
        writer = csv.writer(even, delimiter=self.text.separator, quotechar=self.text.quote)
        for cells in self.text.split(io.StringIO(data.decode("utf-8-sig", errors="replace"), newline="")):
            if not "".join(cells).strip().strip("\0\x1a"):
                continue
            if cells == self.header:
                block.headers += 1
                continue
            if len(cells) != self.width:
                self.check_uneven(cells, block)
                if block.short_rows * self.width > 20 * len(data) + MEGABYTE:
                    raise UnclearTable(
                        "Most rows have far fewer cells than the header.", "Check the header row."
                    )
                cells = cells[: self.width] + [""] * (self.width - len(cells))
            writer.writerow(cells)
        return even.getvalue().encode()

    def check_uneven(self, cells: list[str], block: Block) -> None:
        row = quoted((" " if self.text.spaced else self.text.separator).join(cells))
        if self.text.spaced or any(map(str.strip, cells[self.width :])):
            raise UnclearTable(
                f"The row {row} has {counted(len(cells), 'cell')} where the table has {self.width} columns.",
                "Put quotes around any entry that holds a space, and write NA for a missing one."
                if self.text.spaced
                else "Put quotes around any entry that holds the separator, or choose another separator.",
            )
        if len(cells) < self.width:
            block.short_rows += 1
            block.first_short_row = block.first_short_row or row


def may_have_blank_rows(table: pa.Table) -> bool:
    columns = [column.chunk(0) for column in table.columns] if table.num_rows else []
    if any(column.type == pa.float64() and not column.null_count for column in columns):
        return False
    blank = np.ones(table.num_rows, bool)
    for column in columns:
        if column.type == pa.float64():
            blank &= np.isnan(to_numpy(column, np.float64, np.nan))
        else:
            starts = np.frombuffer(column.buffers()[1], np.int32, len(column) + 1)
            visible = np.frombuffer(column.buffers()[2] or b"", np.uint8, starts[-1]) > ord(" ")
            blank &= np.diff(np.append(0, np.cumsum(visible))[starts]) == 0
        if not blank.any():
            return False
    return True
