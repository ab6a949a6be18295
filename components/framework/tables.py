"""Tables as HTML, and names cut to fit."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from dash.development.base_component import Component

from components.framework import dense
from components.framework.cards import explained, note, tip
from components.framework.dense import Node
from components.framework.wiring import labelled
from figures.names import short_names
from reports.table import Cell, Heading, Table, decimal_padding

MAX_TABLE_ROWS = 2_500
NAME_CHARACTERS = 21  # In the first column of a table.


def fitted_name(name: str, short: str) -> Node:
    """Shows the short form where room is scarce. Copying, hovering and screen readers get the whole name."""
    if short != name:
        return dense.Span(dense.Span(name), className="name", **{"data-short": short})
    first, *rest = re.split(r"(?<=[_:])(?=\w)", name)  # Where it may wrap.
    return dense.Fragment([first, *(part for one in rest for part in (dense.Wbr(), one))]) if rest else name


def fitted_names(names: Sequence[str], most: int) -> list[Node]:
    return list(map(fitted_name, names, short_names(names, most)))


def html_table(table: Table, buttons: Sequence[Node] = ()) -> Component:
    """Numbers line up on the decimal point, and a dash gives its reason.

    `buttons` become the second column: its heading, then one for each row.
    """
    cells = table.cells[:MAX_TABLE_ROWS]
    columns = [
        _column(heading, [row[place] for row in cells], first=not place)
        for place, heading in enumerate(table.headings)
    ]
    if buttons:
        columns.insert(1, [dense.Th(buttons[0], scope="col"), *map(dense.Td, buttons[1 : len(cells) + 1])])
    headings, *rows = zip(*columns, strict=True)
    notes = list(table.notes)
    if len(table.rows) > len(cells):
        notes.append(f"The first {len(cells):,} of {len(table.rows):,} rows.")
    # The style sheet sets a table in smaller type where that lets all its columns fit.
    across = {"--characters": sum(map(_width, table.headings, zip(*cells, strict=True)))}
    whole = scrolling_table(table.title, headings, list(map(dense.Tr, rows)), style=across)
    return dense.Fragment([whole, *map(note, notes)])


def scrolling_table(
    name: str, headings: Sequence[Node], rows: Sequence[Node], className: str = "", **more: Any
) -> Component:
    """It can take the focus, so that the keyboard can scroll it. assets/copy.js draws its menu."""
    parts = [dense.Thead(dense.Tr(headings)), dense.Tbody(rows)]
    table = dense.Table(parts, className=f"numbers {className}", **labelled(name), **more)
    box = dense.Div(table, className="scrolling", tabIndex=0, role="group", **labelled(f"{name}, scrolling"))
    return dense.Div([dense.Element("fittingroom.CopyMenu", name=name), box], className="table-box")


def _width(heading: Heading, column: Sequence[Cell]) -> int:
    texts = [cell.text for cell in column]
    if not heading.numeric:
        return min(max(map(len, texts)), NAME_CHARACTERS)
    padded = (len(text) + pad for text, pad in zip(texts, decimal_padding(texts), strict=True))
    return max([len(heading.text), *padded])


def _column(heading: Heading, cells: list[Cell], first: bool) -> list[Node]:
    if heading.numeric:
        return _number_column(heading, cells)
    texts = [cell.text for cell in cells]
    shown = zip(cells, fitted_names(texts, NAME_CHARACTERS) if first else texts, strict=True)
    words = (dense.Td(text, className=f"words {cell.tone}", **tip(cell.why)) for cell, text in shown)
    return [dense.Th(explained(heading.text, heading.explanation), scope="col"), *words]


def _number_column(heading: Heading, cells: list[Cell]) -> list[Node]:
    def padded(tag: Callable[..., Node], text: Node, places: int, tone: str = "", **more: Any) -> Node:
        # A figure space is as wide as a digit; the style sheet adds them, so they are not part of the text.
        return tag(text, className=f"number {tone}", **more, **{"data-pad": "\u2007" * places or None})

    pads = decimal_padding([cell.text for cell in cells])
    # The heading ends where most of the numbers do, as far as that does not widen the column.
    spare = _width(heading, cells) - len(heading.text)
    inset = min(sorted(pads)[(len(pads) - 1) // 2], spare) if cells else 0
    numbers = (
        padded(dense.Td, cell.text, 0 if cell.text.isalpha() else pad, cell.tone, **tip(cell.why))
        for cell, pad in zip(cells, pads, strict=True)
    )
    return [padded(dense.Th, explained(heading.text, heading.explanation), inset, scope="col"), *numbers]
