"""The boxes that tabs are made of, and tables as HTML."""

from collections.abc import Callable, Hashable
from typing import Any

from dash import html

from components.controls import icon_button, labelled
from components.frame import Element, Node, Panel
from reports.table import Cell, Heading, Table, decimal_padding

MOST_TABLE_ROWS = 2_500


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


def explained(text: Node, explanation: str) -> Node:
    """Text with its one-line explanation at hand, on hover or focus."""
    if not explanation:
        return text
    return Element("span", text, className="explained", tabIndex=0, **{"data-tip": explanation})


def note(text: Node, tone: str = "") -> Node:
    return html.P(text, className=f"note {tone}")


def html_table(table: Table) -> Node:
    """Numbers line up on the decimal point, and a dash gives its reason."""
    cells = table.cells[:MOST_TABLE_ROWS]
    columns = [
        [
            _cell(cell, pad)
            for cell, pad in zip(column, decimal_padding([c.text for c in column]), strict=True)
        ]
        if heading.numeric
        else [_cell(cell, None) for cell in column]
        for heading, column in zip(table.headings, zip(*cells, strict=True), strict=False)
    ]
    headings = [
        Element(
            "th", explained(h.text, h.explanation), scope="col", className="number" if h.numeric else None
        )
        for h in table.headings
    ]
    body = html.Tbody([Element("tr", row) for row in zip(*columns, strict=True)])
    notes = list(table.notes)
    if len(table.rows) > len(cells):
        notes.append(f"The first {len(cells):,} of {len(table.rows):,} rows.")
    # The style sheet sets a table in smaller type where that lets all its columns fit.
    across = {"--characters": sum(map(_width, table.headings, zip(*cells, strict=True)))}
    parts = [html.Thead(html.Tr(headings)), body]
    whole = html.Table(parts, className="numbers", style=across, **labelled(table.title))
    return [scrolling(whole, table.title), *map(note, notes)]


def scrolling(children: Node, name: str) -> Node:
    """Holds a table. It can take the focus, so that the keyboard can scroll it; assets/copy.js copies it."""
    copy = icon_button("clipboard", f"Copy table: {name}", {"data-copy-table": ""})
    parts = [Element("div", copy, className="copier"), children]
    return html.Div(parts, className="scrolling", tabIndex=0, role="group", **labelled(f"{name}, scrolling"))


def _width(heading: Heading, column: tuple[Cell, ...]) -> int:
    texts = [cell.text for cell in column]
    if not heading.numeric:
        return min(max(map(len, texts)), 20)
    return max(
        len(heading.text), *(len(t) + pad for t, pad in zip(texts, decimal_padding(texts), strict=True))
    )


def _cell(cell: Cell, padding: int | None) -> Node:
    if padding is None:
        tip = cell.why or (cell.text if len(cell.text) > 18 else None)
        return Element("td", cell.text, className=f"words {cell.tone}", **{"data-tip": tip})
    # A figure space is as wide as a digit; the style sheet adds them, so they are not part of the text.
    spaces = "\u2007" * padding if padding and not cell.text.isalpha() else None
    extra = {"data-pad": spaces, "data-tip": cell.why or None}
    return Element("td", cell.text, className=f"number {cell.tone}", **extra)
