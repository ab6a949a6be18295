"""The boxes that tabs are made of, and tables as HTML."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from dash import html

from components.framework.controls import icon_button, labelled
from components.framework.frame import Element, Node, Panel
from components.framework.view import View
from figures.figure import Figure
from figures.names import short_names
from reports.table import Cell, Heading, Table, decimal_padding

MAX_TABLE_ROWS = 2_500
NAME_CHARACTERS = 21  # In the first column of a table.


def card(title: str, body: Node, explanation: str = "", tools: Node = None, className: str = "") -> Node:
    """A plot in the body fills the card. The class "tall" gives it a height where the grid does not."""
    enlarge = icon_button("arrows-angle-expand", f"Enlarge: {title}", {"data-enlarge": ""})
    head = [html.H2(explained(title, explanation)), html.Div([tools, enlarge], className="tools")]
    return html.Section([html.Header(head), html.Div(body, className="body")], className=f"box {className}")


def panel_card(
    title: str, draw: Callable[..., Node], *arguments: Any, depends: Hashable = None, **options: Any
) -> Node:
    """A card whose body is a panel of its own."""
    return card(title, Panel(draw, *arguments, depends=depends, name=title.replace("/", " ")), **options)


def points_card(view: View, title: str, draw: Callable[..., Figure], *choices: Any, **options: Any) -> Node:
    """A card for a plot of the cases, which is `draw(drawn, *choices, colour_by)`."""
    if not view.spec.family.offers(draw):
        return None
    key = view.plot_key, choices
    return panel_card(title, lambda: draw(view.drawn, *choices, view.colour_by), depends=key, **options)


def explained(text: Node, explanation: str) -> Node:
    """Text with its one-line explanation at hand, on hover or focus."""
    if not explanation:
        return text
    return Element("span", text, className="explained", tabIndex=0, **{"data-tip": explanation})


def note(text: Node, tone: str = "") -> Node:
    return html.P(text, className=f"note {tone}")


def waiting(doing: str) -> Node:
    """Stands in for a panel until its second pass."""
    return html.P(f"{doing}…", className="message hint", role="status")


def fitted_name(name: str, short: str) -> Node:
    """Shows the short form where room is scarce. Copying, hovering and screen readers get the whole name."""
    if short == name:
        first, *rest = re.split(r"(?<=[_:])(?=\w)", name)  # Where it may wrap.
        return [first, *(part for piece in rest for part in (Element("wbr"), piece))] if rest else name
    return Element("span", Element("span", name), className="name", **{"data-short": short})


def fitted_names(names: Sequence[str], most: int) -> list[Node]:
    return list(map(fitted_name, names, short_names(names, most)))


def html_table(table: Table, buttons: Sequence[Node] = ()) -> Node:
    """Numbers line up on the decimal point, and a dash gives its reason.

    `buttons` become the second column: its heading, then one for each row.
    """
    cells = table.cells[:MAX_TABLE_ROWS]
    columns = [
        _column(heading, [row[place] for row in cells], first=not place)
        for place, heading in enumerate(table.headings)
    ]
    if buttons:
        own = [Element("td", one) for one in buttons[1 : len(cells) + 1]]
        columns.insert(1, [Element("th", buttons[0], scope="col"), *own])
    headings, *rows = (Element("tr", row) for row in zip(*columns, strict=True))
    notes = list(table.notes)
    if len(table.rows) > len(cells):
        notes.append(f"The first {len(cells):,} of {len(table.rows):,} rows.")
    # The style sheet sets a table in smaller type where that lets all its columns fit.
    across = {"--characters": sum(map(_width, table.headings, zip(*cells, strict=True)))}
    parts = [html.Thead(headings), html.Tbody(rows)]
    whole = html.Table(parts, className="numbers", style=across, **labelled(table.title))
    return [scrolling(whole, table.title), *map(note, notes)]


def scrolling(children: Node, name: str) -> Node:
    """Holds a table. It can take the focus, so that the keyboard can scroll it; assets/copy.js copies it."""
    copy = icon_button("clipboard", f"Copy table: {name}", {"data-copy-table": ""})
    parts = [Element("div", copy, className="copier"), children]
    return html.Div(parts, className="scrolling", tabIndex=0, role="group", **labelled(f"{name}, scrolling"))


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
    return [
        Element("th", explained(heading.text, heading.explanation), scope="col"),
        *(
            Element("td", shown, className=f"words {cell.tone}", **{"data-tip": cell.why or None})
            for cell, shown in zip(
                cells, fitted_names(texts, NAME_CHARACTERS) if first else texts, strict=True
            )
        ),
    ]


def _number_column(heading: Heading, cells: list[Cell]) -> list[Node]:
    def padded(tag: str, text: Node, places: int, tone: str = "", **more: Any) -> Node:
        # A figure space is as wide as a digit; the style sheet adds them, so they are not part of the text.
        return Element(
            tag, text, className=f"number {tone}", **more, **{"data-pad": "\u2007" * places or None}
        )

    pads = decimal_padding([cell.text for cell in cells])
    # The heading ends where most of the numbers do, as far as that does not widen the column.
    spare = _width(heading, cells) - len(heading.text)
    inset = min(sorted(pads)[(len(pads) - 1) // 2], spare) if cells else 0
    return [
        padded("th", explained(heading.text, heading.explanation), inset, scope="col"),
        *(
            padded(
                "td",
                cell.text,
                0 if cell.text.isalpha() else pad,
                cell.tone,
                **{"data-tip": cell.why or None},
            )
            for cell, pad in zip(cells, pads, strict=True)
        ),
    ]
