"""What a user can overrule about how a file is read."""

from dataclasses import dataclass, field
from typing import Literal

from analysis.dataset import Kind
from problems import Problem

NO_HEADER = 0
SEPARATOR_NAMES = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}


class UnclearTable(Problem):
    """The file holds text that other options may yet read as a table."""


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the reader. `ReadOptions(**json)` undoes `dataclasses.asdict`."""

    sheet: str | None = None
    header_row: int | None = None  # Counted from 1, as a spreadsheet does; or NO_HEADER.
    last_row: int | None = None  # The last row that holds a case, counted the same way.
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    separator: str | None = None  # A space stands for any run of spaces and tabs.
    encoding: str | None = None
    quotes: bool = True  # False where a quotation mark is a character like any other.
    kinds: dict[str, Kind] = field(default_factory=dict)
    missing: tuple[str, ...] = ()  # Codes that mean missing, beyond the usual ones.
    label: str | None = None  # The column that names the cases; blank for none.
    inherited: bool = False  # They were chosen for another file, which may have had other sheets and columns.

    def __post_init__(self) -> None:
        object.__setattr__(self, "missing", tuple(self.missing))


AUTOMATIC = ReadOptions()
