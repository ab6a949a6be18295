"""How a text file is written: its encoding, its separator and its quotation mark."""

import codecs
import csv
import io
import re
from contextlib import ExitStack, suppress
from functools import partial
from itertools import filterfalse
from tempfile import SpooledTemporaryFile
from typing import IO

from data.limits import MEGABYTE
from data.notes import Notes, quoted
from data.options import SEPARATOR_NAMES, ReadOptions, UnclearTable
from data.text.files import MAX_ROW_BYTES, NO_QUOTE, NO_SEPARATOR, NOT_A_TABLE, SAMPLE_BYTES, Text
from problems import Problem

# What spreadsheets and statistics packages write. Rarer code pages win on short files by chance.
ENCODINGS = [
    *["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"],
    *["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"],
    *["cp932", "cp949", "euc-jp", "gb18030", "big5"],
]
WORD = re.compile(rb"[A-Za-z\x80-\xff]{3,}|[\x80-\xff]{2}")
EXCEL_SEPARATOR = re.compile(r'"?sep=([!#-~\t])')
QUOTED_CELL = re.compile(r'(?<![^\r\n,;|\t ])"(?:[^"]|"")*+(?:"(?![^\r\n,;|\t ])|\Z)')
IN_APOSTROPHES = re.compile(r"(?<![^\r\n,;|\t ])'[^'\r\n]*'(?![^\r\n,;|\t ])")
ALIGNED_NUMBERS = re.compile(r"^ *\S*\d\.?  +-?\d", re.MULTILINE)
SPACED_CELL = re.compile(r'"(?:[^"]|"")*"(?!\S)|[^ \t\r\n]+')


def open_text(file: IO[bytes], options: ReadOptions, notes: Notes, scratch: ExitStack) -> Text:
    encoding = checked_encoding(options.encoding) if options.encoding else detect_encoding(file)
    file.seek(0)
    sample = file.read(SAMPLE_BYTES)
    head = sample.decode(encoding, errors="replace").removeprefix("\ufeff")
    if re.match(r'\s*(<[!?a-zA-Z][^\n,;\t]*>(?![,;\t])|<[!?]|<html|(\[\s*)?\{\s*"|\{\\rtf|%PDF)', head):
        raise Problem("This is a web page, XML, JSON or a document, not a table.", NOT_A_TABLE)
    if not encoding.startswith(("utf", "ascii")) and not options.encoding:
        word = re.search(r"\w{0,20}[^\0-\x7f]\w*", head)
        example = f", as in {quoted(word[0])}" if word else ""
        notes.add(f"Read the text as {encoding}{example}. If letters look wrong, choose another encoding.")
    quote = quotation_mark(head) if options.quotes else NO_QUOTE
    declared = EXCEL_SEPARATOR.match(head)
    given = options.separator or (declared and declared[1])
    separator = given or find_separator(head, quote, whole=len(sample) < SAMPLE_BYTES)
    if len(separator.encode()) != 1 or separator in '"\r\n\0':
        raise Problem(f"{quoted(separator)} cannot separate cells.", "Give one character, such as ; or |.")
    # Arrow's parser takes UTF-8 with no space before a quoted cell, and blocks are cut at line feeds.
    outline, spaced = outline_of(head, quote), separator == " "
    padded, returns = f"{separator} {quote}" in outline, bool(re.search("\r[^\n]", outline))
    if encoding in ("ascii", "utf-8", "utf-8-sig") and not (spaced or padded or returns):
        return Text(file, separator, quote)
    file.seek(0)
    source = io.TextIOWrapper(file, encoding, errors="replace")
    copy = scratch.enter_context(SpooledTemporaryFile(8 * MEGABYTE))  # noqa: SIM115
    for lines in iter(lambda: source.read(MEGABYTE) + source.readline(MAX_ROW_BYTES), ""):
        lines = lines.removeprefix("\ufeff")
        if spaced:
            lines = "\n".join("\t".join(SPACED_CELL.findall(line)) for line in lines.split("\n"))
        elif padded:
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

    sample = telling_sample(file)
    # chardet knows languages, not numbers or lone signs such as £ and °, so it is shown the words.
    words = sample if b"\0" in sample else b", ".join(dict.fromkeys(WORD.findall(sample))) or b" "
    found = chardet.detect(words, include_encodings=ENCODINGS, prefer_superset=not sample.isascii())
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


def quotation_mark(head: str) -> str:
    """The apostrophe only where it stands around a cell in nearly every row, and nothing else does."""
    if "'" not in head or '"' in head:
        return '"'
    lines = [*filter(None, head.splitlines())]
    quoting = sum(bool(IN_APOSTROPHES.search(line)) for line in lines)
    elsewhere = "'" in IN_APOSTROPHES.sub("", "\n".join(lines[:-1]))
    return "'" if quoting >= max(len(lines) - 1, 2) and not elsewhere else '"'


def outline_of(head: str, quote: str) -> str:
    """Without what is inside quoted cells."""
    if quote not in head:
        return head
    return (QUOTED_CELL if quote == '"' else IN_APOSTROPHES).sub(f"{quote}a{quote}", head)


def find_separator(head: str, quote: str, whole: bool) -> str:
    """A file whose rows have one width under one separator is exactly that. Only the rest need a guess."""
    exact = [mark for mark in ",;\t|" if has_one_width(head, mark, quote, whole)]
    outline = outline_of(head, quote).replace("'", "")
    if len(ALIGNED_NUMBERS.findall(outline)) > outline.count("\n") / 2:
        exact = []
    if "\t" in exact:
        return "\t"  # No cell holds one by chance.
    if len(exact) > 1:
        one, other = (SEPARATOR_NAMES[mark].lower() for mark in exact[:2])
        raise UnclearTable(f"Either {one}s or {other}s could separate the cells.", "Choose the separator.")
    return exact[0] if exact else guess_separator(outline)


def has_one_width(head: str, separator: str, quote: str, whole: bool) -> bool:
    lines, widths = io.StringIO(head, newline=""), []
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=separator, quotechar=quote, strict=True):
            if row:
                widths.append(len(row))
    if lines.read(1):
        return False
    widths = widths if whole else widths[:-1]  # The sample ends in the middle of a row.
    return len(set(widths)) == 1 and widths[0] > 1


def guess_separator(outline: str) -> str:
    from clevercsv import Detector

    # Spaces that only pad or align cells say nothing about what separates them.
    lines = [re.sub(r" *([,;|\t ]) *", r"\1", line[:1_000].strip(" ")) for line in outline.splitlines()]
    sample = "\n".join([*filter(None, lines)][:60]).replace("\0", "").replace('"', "")
    dialect = Detector().detect(sample, delimiters=[*SEPARATOR_NAMES], method="consistency")
    if dialect is None:
        raise UnclearTable("It is not clear what separates the cells of this file.", "Choose the separator.")
    rows = sample.partition("\n")[2]
    if dialect.delimiter == " " and rows and " " not in rows:  # One column, whose name has a space.
        return NO_SEPARATOR
    return dialect.delimiter or NO_SEPARATOR
