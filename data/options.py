"""What a user can overrule about how a file is read."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from analysis.dataset import Kind
from analysis.provenance import DateOrder, Decimal, Provenance
from problems import Problem

NO_HEADER = 0
SEPARATOR_NAMES = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
OPPOSITES = {
    "missing": "not_missing",
    "not_missing": "missing",
    "keep_rows": "skip_rows",
    "skip_rows": "keep_rows",
}
LISTS = tuple(OPPOSITES)


class UnclearTable(Problem):
    """The file holds text that other options may yet read as a table."""


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. `ReadOptions(**json)` undoes `dataclasses.asdict`."""

    sheet: str | None = None
    header_row: int | None = None  # Counted from 1, as a spreadsheet does; or NO_HEADER.
    last_row: int | None = None  # The last case's row, counted the same way.
    keep_rows: tuple[int, ...] = ()  # Cases, whatever they look like.
    skip_rows: tuple[int, ...] = ()
    # Keep them all as cases; or, without asking, skip only those that are certain, or the likely ones too.
    totals: Literal["keep", "certain", "likely"] | None = None
    tables: Literal["first", "join"] | None = None  # Where a table further down has the same header.
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    first_year: int | None = None  # Of the hundred that two-digit years stand for.
    separator: str | None = None  # A space stands for any run of spaces and tabs.
    encoding: str | None = None
    quotes: bool = True  # False where a quotation mark is a character like any other.
    kinds: dict[str, Kind] = field(default_factory=dict)
    missing: tuple[str, ...] = ()  # Codes that mean missing, beyond the usual ones.
    not_missing: tuple[str, ...] = ()  # Marks such as N/A that, among words, are words.
    special_codes: Literal["missing", "numbers"] | None = None  # A labelled 999 among ages, say.
    label: str | None = None  # The column that names the cases; blank for none.
    inherited: bool = False  # They were chosen for another file, which may have had other sheets and columns.

    def __post_init__(self) -> None:
        for name in LISTS:
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def adding(self, option: str, *values: Any) -> "ReadOptions":
        """With more entries in one of the lists, and none of them in its opposite."""
        opposite = OPPOSITES[option]
        changes: dict[str, Any] = {
            option: dict.fromkeys([*getattr(self, option), *values]),
            opposite: [value for value in getattr(self, opposite) if value not in values],
        }
        return replace(self, **changes)


AUTOMATIC = ReadOptions()


@dataclass(frozen=True)
class Precedent:
    """How one file was read, for another to be read like it."""

    options: ReadOptions
    provenance: Provenance
    names: tuple[str, ...]  # Of its columns.
