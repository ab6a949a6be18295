"""A table of models on the page."""

from components.framework import dense
from components.framework.cards import note, tip
from components.framework.dense import Node
from components.framework.tables import scrolling_table
from reports.journal.estimates import FIGURE, at_the_point
from reports.journal.table import JournalTable
from reports.table import Cell, table_notes


def html_journal_table(table: JournalTable) -> Node:
    def cell(column: int, own: Cell) -> Node:
        if not column:
            return dense.Th(own.text, scope="row") if own.text else dense.Td()
        if own.tone != FIGURE:
            return dense.Td(own.text, className="number", **tip(own.why))
        whole, rest = at_the_point(own.text)
        point = {"--point": f"{table.point_of(column)}ch"}
        return dense.Td([dense.Span(whole), rest], className="number figure-cell", style=point)

    def look(place: int, label: Cell) -> str:
        return "ruled" if place in table.rules else "" if label.text or not place else "beneath"

    headings = [
        dense.Td(),
        *(dense.Th(own.text, scope="col", className="number") for own in table.headings[1:]),
    ]
    rows = [
        dense.Tr([cell(column, own) for column, own in enumerate(row)], className=look(place, row[0]))
        for place, row in enumerate(table.cells)
    ]
    whole = scrolling_table(table.title, headings, rows, "journal")
    return dense.Fragment([whole, *map(note, table_notes(table))])
