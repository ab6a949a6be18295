"""The rows under a header, parsed by Arrow a block at a time on every core.

Arrow's own streaming reader uses one core, and its parallel reader holds the whole table twice.
"""

import io
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from analysis.dataset import Floats, Ints
from analysis.passes import CORES
from data.limits import MEGABYTE, check_shape
from data.options import UnclearTable
from data.rows.grid import Grid
from data.text.files import Row, Text
from data.values.missing import MISSING_MARKS
from data.values.numerals import EXACT_BELOW, PLAIN
from data.values.words import PADDING, Cells, mask, strings
from settings import Settings

MAX_THREADS = 8


@dataclass
class Block:
    size: int  # In rows, with the empty ones.
    rows: Ints  # The positions of the others, which the columns hold.
    numbers: dict[int, Floats]
    texts: dict[int, pa.Array]  # Of a plain column, only what is no number, if there is any.
    short_rows: Ints = field(default_factory=lambda: np.empty(0, int))
    unseen_marks: bool = False  # It has missing numbers, and did not keep how they were written.


@dataclass(frozen=True)
class Body:
    text: Text
    first: Row
    last_row: int | None  # Reading stops a little past it.
    width: int  # Any further cells of a row are joined in one more column.
    needed: int  # A row with fewer cells is short.
    plain: tuple[int, ...]  # The columns expected to hold only plain numbers and the `marks`.
    marks: tuple[str, ...]
    decimal: str

    def read(self, settings: Settings) -> Grid:
        numbers = {column: np.empty(0) for column in self.plain}
        texts: dict[int, dict[int, pa.Array]] = {}  # By column, and by the position where each part starts.
        row_numbers, short_rows = [], []
        count = capacity = done = 0
        number, marks_seen = self.first.number, False
        for data, block in self.parsed_blocks():
            if block.unseen_marks and not marks_seen:
                block, marks_seen = self.parse_as_text(data), True
            start, count, done = count, count + len(block.rows), done + len(data)
            check_shape(min(count, self.last_row or count), self.width, settings)
            if count > capacity:
                # Pages that are never written take no memory, so a generous guess is free.
                expected = count * (self.text.size - self.first.start) / done
                capacity = max(min(int(1.25 * expected), settings.most_rows), count)
                for column, values in numbers.items():
                    numbers[column] = np.empty(capacity)
                    numbers[column][:start] = values[:start]
            for column, values in block.numbers.items():
                numbers[column][start:count] = values
            for column, part in block.texts.items():
                texts.setdefault(column, {})[start] = part
            row_numbers.append(block.rows + number)
            short_rows.append(block.short_rows + start)
            number += block.size
            if self.last_row and number > self.last_row + 100:
                break
        numbers = {column: values[:count] for column, values in numbers.items()}
        words = {column: joined(texts.pop(column), count) for column in sorted(texts)}
        pa.default_memory_pool().release_unused()
        return Grid(np.concatenate(row_numbers), self.width + 1, numbers, words, np.concatenate(short_rows))

    def parsed_blocks(self) -> Iterator[tuple[bytes, Block]]:
        size = min(max(2 * MEGABYTE, 1_024 * self.width), 16 * MEGABYTE)
        threads = min(CORES, MAX_THREADS)
        waiting: deque[tuple[bytes, Future[Block]]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            for data in self.text.blocks(self.first.start, size):
                waiting.append((data, pool.submit(self.parse, data)))
                if len(waiting) > threads:
                    data, future = waiting.popleft()
                    yield data, future.result()
            yield from ((data, future.result()) for data, future in waiting)

    def parse(self, data: bytes) -> Block:
        """Arrow converts the numbers itself where every row is whole and has some."""
        with suppress(pa.ArrowInvalid):
            if self.plain:
                texts = dict(enumerate(self.columns(data, self.plain)))
                nulls = sum(texts[column].null_count for column in self.plain)
                values = np.stack([texts.pop(column).to_numpy(zero_copy_only=False) for column in self.plain])
                if is_plain(values, nulls):
                    size, numbers = values.shape[1], dict(zip(self.plain, values, strict=True))
                    return Block(
                        size, np.arange(size, dtype=np.int32), numbers, texts, unseen_marks=nulls > 0
                    )
        return self.parse_as_text(data)

    def columns(self, data: bytes, numbers: tuple[int, ...]) -> list[pa.Array]:
        names = [*map(str, range(self.width))]
        types = dict.fromkeys(names, pa.string()) | dict.fromkeys(map(str, numbers), pa.float64())
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=self.text.separator,
                quote_char=self.text.quote,
                newlines_in_values=self.text.quote.encode() in data,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=self.marks, decimal_point=self.decimal
            ),
        )
        return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table]

    def parse_as_text(self, data: bytes) -> Block:
        rows: Ints
        try:
            columns = self.columns(data, ())
            size = len(columns[0])
            rows, short = np.arange(size, dtype=np.int32), np.zeros(size, bool)
        except pa.ArrowInvalid:
            size, rows, short, columns = self.evened(data)
        empty = np.ones(len(rows), bool)
        for column in columns:
            if empty.any():
                empty &= mask(pc.equal(pc.utf8_trim(column, PADDING), ""))
        if empty.any():
            rows, short = rows[~empty], short[~empty]
            columns = [column.filter(~empty) for column in columns]
        block = Block(size, rows, {}, dict(enumerate(columns)), short_rows=np.flatnonzero(short))
        if self.plain:
            cells = pa.concat_arrays([block.texts.pop(column) for column in self.plain])
            values, strays = self.plain_numbers(pc.utf8_trim(cells, PADDING))
            for place, column in enumerate(self.plain):
                own = slice(place * len(rows), (place + 1) * len(rows))
                block.numbers[column] = values[own]
                if strays[own].null_count < len(rows):
                    block.texts[column] = strays[own]
        return block

    def evened(self, data: bytes) -> tuple[int, Ints, np.ndarray, list[pa.Array]]:
        """For rows of several lengths, which Arrow refuses."""
        lines = [*self.text.split(io.StringIO(data.decode("utf-8-sig", errors="replace"), newline=""))]
        rows = [at for at, cells in enumerate(lines) if any(cells)]
        if len(rows) * self.width > 20 * len(data) + MEGABYTE:
            raise UnclearTable("Most rows have far fewer cells than the header.", "Check the header row.")
        short = np.array([len(lines[at]) < self.needed for at in rows], bool)
        between, width = " " if self.text.spaced else self.text.separator, self.width
        even = np.full((len(rows), width + 1), "", object)
        for place, at in enumerate(rows):
            cells = lines[at]
            even[place, : min(len(cells), width)] = cells[:width]
            even[place, width] = between.join(cells[width:]).strip(between + PADDING)
        return len(lines), np.array(rows, np.int32), short, [*map(strings, even.T)]

    def plain_numbers(self, cells: pa.Array) -> tuple[Floats, pa.Array]:
        """Their values; and the texts of those that are neither numbers nor blank."""
        pointed = cells
        if self.decimal == ",":
            pointed = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
        try:
            unmarked = pc.invert(pc.is_in(pc.ascii_lower(cells), strings(MISSING_MARKS)))
            numbers = pc.if_else(unmarked, pointed, None).cast(pa.float64())
        except pa.ArrowInvalid:
            plain = pc.match_substring_regex(pointed, f"^{PLAIN.pattern}$")
            numbers = pc.if_else(plain, pointed, None).cast(pa.float64())
        values = numbers.to_numpy(zero_copy_only=False)
        usable = np.abs(values) < EXACT_BELOW
        strays = ~usable & mask(pc.not_equal(cells, ""))
        return np.where(usable, values, np.nan), pc.if_else(strays, cells, None)


def is_plain(values: Floats, nulls: int) -> bool:
    """Whether each row has a number, and Arrow read none from Inf, NaN or too many digits."""
    if not nulls:
        return bool(values.min() > -EXACT_BELOW and values.max() < EXACT_BELOW)
    usable = np.abs(values) < EXACT_BELOW
    return bool(np.count_nonzero(usable) + nulls == values.size and usable.any(axis=0).all())


def joined(parts: dict[int, pa.Array], size: int) -> Cells:
    """A column from its parts, by where each starts. It is missing between them."""
    cells = Cells.of(pa.chunked_array(parts.values()))
    if len(cells.codes) == size:
        return cells
    codes: Ints = np.full(size, -1, np.int8 if len(cells.texts) < 100 else np.int32)
    rows = np.concatenate([np.arange(start, start + len(part)) for start, part in parts.items()])
    codes[rows] = cells.codes
    return Cells(cells.texts, codes)
