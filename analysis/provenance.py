"""What the reader found in a dataset's file, and what it could not settle."""

from dataclasses import dataclass
from typing import Literal

Decimal = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]
Role = Literal[
    "case",
    "title",
    "header",
    "description",  # Units, or the questions of a survey.
    "repeat",  # Of the header, or of a row beside it.
    "note",
    "total",
    "table",  # Part of another table, further down.
    "cut",  # Below the last row that the user set.
    "skipped",  # By the user.
]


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


@dataclass(frozen=True)
class Provenance:
    rows: tuple[FileRow, ...] = ()  # The top and the bottom of the table, and some of each kind skipped.
    questions: tuple[Question, ...] = ()
    decimal: Decimal | None = None  # What the file's own numbers and dates prove, if anything.
    date_order: DateOrder | None = None
