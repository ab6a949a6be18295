"""Printing results, as text or as strict JSON."""

import sys
from collections.abc import Iterable
from typing import Any

import orjson

from reports.table import Table, plain_text, printable


def print_json(result: dict[str, Any]) -> None:
    """NaN and infinity are written as null."""
    sys.stdout.buffer.write(
        orjson.dumps(result, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)
    )
    sys.stdout.flush()


def print_text(*parts: Table | Iterable[str]) -> None:
    """Tables and groups of lines, with a blank line between them."""
    texts = [
        plain_text(part) if isinstance(part, Table) else "\n".join(map(printable, part)) for part in parts
    ]
    text = "\n\n".join(filter(None, texts)).replace("−", "-") + "\n"
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "replace"))
    sys.stdout.flush()
