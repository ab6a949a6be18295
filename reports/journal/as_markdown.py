"""A table of models as a Markdown pipe table, which reads well as plain text too."""

import re

from reports.journal.estimates import FIGURE
from reports.journal.table import JournalTable
from reports.table import printable, table_notes


def escaped(text: str) -> str:
    plain = printable(text.replace("\u00a0", " "))
    return re.sub(r"[\\`*_\[\]|~$&#^]|<(?![ \d])", r"\\\g<0>", plain)


def as_markdown(table: JournalTable) -> str:
    rows = [[escaped(heading.text) for heading in table.headings]]
    rows += [
        [cell.text if cell.tone == FIGURE else escaped(cell.text) for cell in row] for row in table.cells
    ]
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, [":" + "-" * (widths[0] - 1), *(f":{'-' * (width - 2)}:" for width in widths[1:])])
    lines = [
        "| " + " | ".join([row[0].ljust(widths[0]), *map(str.center, row[1:], widths[1:])]) + " |"
        for row in rows
    ]
    # Pandoc would take a note that begins "(2)" for an item of a list.
    notes = [re.sub(r"^\(", r"\\(", escaped(note)) for note in table_notes(table)]
    return "\n\n".join([f"**{escaped(table.title)}**", "\n".join(lines), *notes]) + "\n"
