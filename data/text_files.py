"""Delimited text as UTF-8 rows, and as blocks of whole rows."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import filterfalse
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from data.limits import MEGABYTE
from data.notes import Notes, quoted
from data.options import SEPARATOR_NAMES, ReadOptions, UnclearTable
from problems import Problem

SAMPLE_BYTES = 65_536
MAX_ROW_BYTES = 16 * MEGABYTE
NO_SEPARATOR, NO_QUOTE = "\x1f", "\x1e"  # The parsers need a character, so they get one that no table holds.
# What spreadsheets and statistics packages write. Rarer code pages win on short files by chance.
ENCODINGS = [
    *["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"],
    *["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"],
    *["cp932", "cp949", "euc-jp", "gb18030", "big5"],
]
EXCEL_SEPARATOR = re.compile(r'"?sep=([!#-~\t])')
SPACED_CELL = re.compile(r'"(?:[^"]|"")*"(?!\S)|[^ \t\r\n]+')
NOT_A_TABLE = (
    "Fitting Room reads CSV and other delimited text, Excel, OpenDocument, SPSS, Stata, SAS and Parquet."
)

csv.field_size_limit(MAX_ROW_BYTES)


class Row(NamedTuple):
    cells: list[str]
    start: int  # Positions in the file, in bytes.
    end: int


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
        return any(b'"NA"' in block for block in self.blocks(0, self.size, MEGABYTE))

    def split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        padded = self.separator != " "
        return csv.reader(lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=padded)

    def rows(self, start: int = 0) -> Iterator[Row]:
        end = start

        def lines() -> Iterator[str]:
            nonlocal end
            for block in self.blocks(start, self.size, SAMPLE_BYTES):
                for line in block.splitlines(keepends=True):
                    end += len(line)
                    yield line.decode("utf-8-sig", errors="replace")

        row_start = start
        for cells in self.split(lines()):
            yield Row([cell.strip().strip("\ufeff\0\x1a") for cell in cells], row_start, end)
            row_start = end

    def last_rows(self, start: int, size: int) -> Iterator[Row]:
        """The rows in about the last `size` bytes, none of them before `start`."""
        if self.size - 2 * size > start:
            before = self.size - 2 * size
            self.file.seek(before)
            start = before + len(self.to_row_end(self.file.read(size), self.size - before))
        return self.rows(start)

    def blocks(self, start: int, end: int, size: int) -> Iterator[bytes]:
        while start < end:
            self.file.seek(start)
            block = self.to_row_end(self.file.read(min(size, end - start)), end - start)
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


def open_text(file: IO[bytes], options: ReadOptions, notes: Notes, scratch: ExitStack) -> Text:
    encoding = checked_encoding(options.encoding) if options.encoding else detect_encoding(file)
    file.seek(0)
    head = file.read(SAMPLE_BYTES).decode(encoding, errors="replace").removeprefix("\ufeff")
    if re.match(r'\s*(<[!?a-zA-Z][^\n]*>|(\[\s*)?\{\s*"|\{\\rtf|%PDF)', head):
        raise Problem("This is a web page, XML, JSON or a document, not a table.", NOT_A_TABLE)
    if not encoding.startswith(("utf", "ascii")) and not options.encoding:
        word = re.search(r"\w{0,20}[^\0-\x7f]\w*", head)
        example = f", as in {quoted(word[0])}" if word else ""
        notes.add(f"Read the text as {encoding}{example}. If letters look wrong, choose another encoding.")
    declared = EXCEL_SEPARATOR.match(head)
    given = options.separator or (declared and declared[1])
    separator, quote = (given, '"') if given else detect_dialect(head)
    quote = quote if options.quotes else NO_QUOTE
    if len(separator.encode()) != 1 or separator in '"\r\n\0':
        raise Problem(f"{quoted(separator)} cannot separate cells.", "Give one character, such as ; or |.")
    spaced = separator == " "
    padded_quotes = f"{separator} {quote}" in head
    if encoding in ("ascii", "utf-8", "utf-8-sig") and not (
        spaced or padded_quotes or re.search("\r[^\n]", head)
    ):
        return Text(file, separator, quote)
    file.seek(0)
    source = io.TextIOWrapper(file, encoding, errors="replace")
    copy = scratch.enter_context(SpooledTemporaryFile(8 * MEGABYTE))  # noqa: SIM115
    for lines in iter(lambda: source.read(MEGABYTE) + source.readline(MAX_ROW_BYTES), ""):
        lines = lines.removeprefix("\ufeff")
        if spaced:
            lines = "\n".join("\t".join(SPACED_CELL.findall(line)) for line in lines.split("\n"))
        elif padded_quotes:
            lines = lines.replace(f"{separator} {quote}", separator + quote)
        copy.write(lines.encode(errors="replace"))
    source.detach()
    return Text(copy, "\t" if spaced else separator, quote, spaced)


def checked_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise Problem(f"There is no encoding {quoted(name)}.", "Try utf-8, cp1252 or mac-roman.") from None
    return codecs.lookup(name).name


def detect_encoding(file: IO[bytes]) -> str:
    import chardet

    found = chardet.detect(telling_sample(file), include_encodings=ENCODINGS)
    if found["encoding"] is None:
        raise Problem("The file is damaged, or of a kind that holds no table.", NOT_A_TABLE)
    return codecs.lookup(found["encoding"]).name


def telling_sample(file: IO[bytes]) -> bytes:
    """The first accented letter can come a million rows down, so the sample is taken where it is."""
    file.seek(0)
    first = file.read(SAMPLE_BYTES) + file.readline(SAMPLE_BYTES)
    blocks = iter(partial(file.read, 4 * SAMPLE_BYTES), b"")
    if not first.isascii() or not (later := next(filterfalse(bytes.isascii, blocks), None)):
        return first
    lines = (later + file.readline(SAMPLE_BYTES)).splitlines(keepends=True)
    return b"".join(line for line in lines if not line.isascii())


def detect_dialect(head: str) -> tuple[str, str]:
    from clevercsv import Detector

    # Spaces that only pad or align cells say nothing about what separates them.
    lines = [re.sub(r" *([,;|\t ]) *", r"\1", line[:1_000].strip(" ")) for line in head.splitlines()]
    sample = "\n".join([*filter(None, lines)][:60]).replace("\0", "")
    dialect = Detector().detect(sample, delimiters=[*SEPARATOR_NAMES], method="consistency")
    if dialect is None:
        raise UnclearTable("It is not clear what separates the cells of this file.", "Choose the separator.")
    return dialect.delimiter or NO_SEPARATOR, "'" if dialect.quotechar == "'" else '"'
