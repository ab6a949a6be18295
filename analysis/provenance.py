"""What the reader found in a dataset's file, and what it could not settle."""

from dataclasses import dataclass, replace
from typing import Literal

Decimal = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]
Role = Literal["case", "title", "header", "description", "repeat", "note", "total", "table", "cut", "skipped"]
ROLE_NAMES: dict[Role, str] = {
    "case": "Case",
    "title": "Title",
    "header": "Header",
    "description": "Second header",
    "repeat": "Header again",
    "note": "Note",
    "total": "Summary",
    "table": "Other table",
    "cut": "Past the last row",
    "skipped": "Skipped by you",
}


@dataclass(frozen=True)
class FileRow:
    number: int  # From 1, as a spreadsheet counts.
    role: Role
    cells: tuple[str, ...]  # Under the dataset's first columns.
    text: str  # All that it holds, in one line.
    case: int | None = None


@dataclass(frozen=True)
class Answer:
    """It sets a reading option, whose flag on the command line has the same name."""

    label: str
    option: str
    value: str
    assumed: bool = False  # The file was read so for now, and giving this answer changes no value.


@dataclass(frozen=True)
class Question:
    """Two readings would give different numbers, and nothing in the file chooses between them."""

    text: str
    answers: tuple[Answer, ...]
    columns: tuple[str, ...] = ()  # Empty if it is about rows.
    note: str = ""  # How the dataset's notes put it, for where there are no buttons.
    optional: bool = False  # Custom settles it, so the other reading is only offered.


@dataclass(frozen=True)
class Provenance:
    rows: tuple[FileRow, ...] = ()  # The top and the bottom of the table, and some of each kind skipped.
    questions: tuple[Question, ...] = ()
    decimal: Decimal | None = None  # What the file's numbers prove, or else what the user chose.
    date_order: DateOrder | None = None

    def of_cases_only(self) -> "Provenance":
        """Rows that were skipped keep their places, and lose what they held."""
        rows = (
            row if row.role in ("case", "header") else replace(row, cells=(), text="") for row in self.rows
        )
        return replace(self, rows=tuple(rows))
