"""What a user can overrule about how a file is read."""

from dataclasses import dataclass, field
from typing import Literal

from analysis.dataset import Kind

NO_HEADER = 0
NO_LABEL = ""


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
    kinds: dict[str, Kind] = field(default_factory=dict)
    missing: tuple[str, ...] = ()  # Codes that mean missing, beyond the usual ones.
    label: str | None = None  # The column that names the cases; or NO_LABEL.
    inherited: bool = False  # They were chosen for another file, which may have had other sheets and columns.

    def __post_init__(self) -> None:
        object.__setattr__(self, "missing", tuple(self.missing))
