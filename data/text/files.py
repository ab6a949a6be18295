"""Delimited text as UTF-8 rows, and as blocks of whole rows."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from propcache import cached_property

from data.limits import MEGABYTE
from data.notes import quoted
from data.options import UnclearTable
from data.values.words import PADDING
from problems import Problem

SAMPLE_BYTES = 65_536
MAX_ROW_BYTES = 16 * MEGABYTE
NO_SEPARATOR, NO_QUOTE = "\x1f", "\x1e"  # The parsers need a character, so they get one that no table holds.
NOT_A_TABLE = (
    "Fitting Room reads CSV and other delimited text, Excel, OpenDocument, SPSS, Stata, SAS and Parquet."
)

csv.field_size_limit(MAX_ROW_BYTES)


class Row(NamedTuple):
    cells: list[str]
    number: int  # From 1, as a spreadsheet counts.
    start: int  # Its position in the file, in bytes.


@dataclass
class Text:
    file: IO[bytes]
    separator: str = ","
    quote: str = '"'
    spaced: bool = False  # Cells were set apart by spaces, so an empty one left no trace.

    def __post_init__(self) -> None:
        self.size = self.file.seek(0, io.SEEK_END)
        self.file.seek(0)
        self.head = self.file.read(SAMPLE_BYTES).decode("utf-8-sig", errors="replace")

    @cached_property
    def has_quoted_na(self) -> bool:
        return any(b'"NA"' in block for block in self.blocks(0, MEGABYTE))

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True)

    def rows(self) -> Iterator[Row]:
        start = end = 0

        def lines() -> Iterator[str]:
            nonlocal end
            for block in self.blocks(0, SAMPLE_BYTES):
                for line in block.splitlines(keepends=True):
                    end += len(line)
                    yield line.decode("utf-8-sig", errors="replace")

        for number, cells in enumerate(self.split(lines()), 1):
            yield Row([cell.strip(PADDING) for cell in cells], number, start)
            start = end

    def blocks(self, start: int, size: int) -> Iterator[bytes]:
        while start < self.size:
            self.file.seek(start)
            block = self.to_row_end(self.file.read(size), self.size - start)
            start += len(block)
            yield block

    def to_row_end(self, block: bytes, most: int) -> bytes:
        """A block just read, with the rest of its last row."""
        limit = len(block) + MAX_ROW_BYTES
        if len(block) < most and not block.endswith(b"\n"):
            block += self.file.readline(min(MAX_ROW_BYTES, most - len(block)))
        if (opening := self.open_quote(block, None)) is not None:
            parts, size, line = [block], len(block), block[block.rfind(b"\n", 0, opening) + 1 :][:200]
            while opening is not None:
                if size >= min(most, limit) or not parts[-1]:
                    where = quoted(line.splitlines()[0].decode(errors="replace"))
                    raise UnclearTable(
                        f"A quotation mark in the row {where} is never closed.",
                        "Close or remove it, or read quotation marks as plain text.",
                    )
                parts.append(self.file.readline(MAX_ROW_BYTES))
                size += len(parts[-1])
                opening = self.open_quote(parts[-1], opening)
            block = b"".join(parts)
        if len(block) >= limit:
            raise Problem(f"A row is longer than {MAX_ROW_BYTES // MEGABYTE} MB.", NOT_A_TABLE)
        return block

    def open_quote(self, block: bytes, opening: int | None) -> int | None:
        """Where the quoted cell starts, if the block ends inside one. `opening` is that of the block before.

        Doubled quotes change nothing. A single one at the start of a cell opens or closes; one anywhere
        else closes or is plain text, so that reading backwards can stop there.
        """
        quote, starts, toggles = self.quote.encode(), (self.separator + "\r\n").encode(), []
        position = len(block)
        while (last := block.rfind(quote, 0, position)) >= 0:
            position = last
            while position and block[position - 1] == quote[0]:
                position -= 1
            if (last - position) % 2 == 0:
                if (
                    position
                    and block[position - 1] not in starts
                    and not block.endswith(codecs.BOM_UTF8, 0, position)
                ):
                    opening = None
                    break
                toggles.append(position)
        if not toggles:
            return opening
        return toggles[0] if (len(toggles) + (opening is not None)) % 2 else None
