"""A report as plain blocks, which as_html.py and as_word.py each lay out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from reports.table import Table

PAGE_INCHES = 6.6  # The width between the margins.


@dataclass(frozen=True)
class Title:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["plain", "formula", "quote", "note", "item"] = "plain"
    lead: str = ""  # In bold, before the text.


@dataclass(frozen=True)
class Picture:
    name: str  # With the caption. Both are empty for one of several that share a note.
    png: bytes
    description: str
    caption: str


@dataclass(frozen=True)
class Pictures:
    """Side by side, in a row that has `places` for pictures."""

    row: Sequence[Picture]
    places: int


Block = Title | Paragraph | Table | Pictures


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: Sequence[Block]
    headed: bool = True  # False for a table alone, which has a title of its own.
