"""A document as one HTML file that needs nothing else: no script, no link."""

from base64 import b64encode
from html import escape
from itertools import starmap
from pathlib import Path

from reports.documents.document import Block, Document, Paragraph, Picture, Pictures, Title
from reports.journal.estimates import FIGURE, at_the_point
from reports.journal.table import MAX_UNBROKEN_ROWS, JournalTable
from reports.table import Cell, Table, decimal_padding, table_notes

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
MAX_UNWRAPPED = 24  # Characters in a column of words.
FIGURE_SPACE = "\u2007"  # As wide as a digit.


def as_html(document: Document) -> str:
    style = Path(__file__).with_name("report.css").read_text("utf-8")
    lines = [
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">',
        f"<title>{escape(document.title)}</title>\n<style>\n{style}</style>\n</head>\n<body>\n<main>",
        *([f"<h1>{escape(document.title)}</h1>"] if document.headed else []),
        *([f'<p class="subtitle">{escape(document.subtitle)}</p>'] if document.headed else []),
        *map(_block, document.blocks),
        "</main>\n</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _block(block: Block) -> str:
    match block:
        case Title(text):
            return f"<h2>{escape(text)}</h2>"
        case Paragraph(text, style, lead):
            bold = lead and f"<b>{escape(lead)}</b> "
            return f'<p class="{style}">{bold}{escape(text)}</p>'
        case Pictures(row, places):
            return f'<div class="pictures across-{places}">{"".join(map(_picture, row))}</div>'
        case JournalTable():
            return "\n".join(map(_journal_table, block.parts()))
    return _table(block)


def _picture(picture: Picture) -> str:
    source = f"data:image/png;base64,{b64encode(picture.png).decode()}"
    caption = f"<figcaption><b>{escape(picture.name)}.</b> {escape(picture.caption)}</figcaption>"
    return (
        f'<figure><img src="{source}" alt="{escape(picture.description)}">{picture.name and caption}</figure>'
    )


def _caption(table: Table) -> str:
    return table.title and f"<caption>{escape(table.title)}</caption>"


def _table(table: Table) -> str:
    headings, columns, cells = [], [], table.cells
    for index, heading in enumerate(table.headings):
        own, kind = [row[index] for row in cells], "number" if heading.numeric else "words"
        if not heading.numeric and max((len(cell.text) for cell in own), default=0) <= MAX_UNWRAPPED:
            kind = "brief"
        padding = decimal_padding([cell.text if heading.numeric else "" for cell in own])
        headings.append(f'<th scope="col" class="{kind}">{escape(heading.text)}</th>')
        columns.append(
            [
                f'<td class="{kind} {cell.tone}">{escape(cell.text)}{FIGURE_SPACE * pad}</td>'
                for cell, pad in zip(own, padding, strict=True)
            ]
        )
    rows = "\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    notes = "".join(f'<p class="note">{escape(note)}</p>' for note in table_notes(table))
    short = " short" if len(cells) <= 15 else ""
    return (
        f'<div class="table{short}"><table>{_caption(table)}\n'
        f"<thead><tr>{''.join(headings)}</tr></thead>\n<tbody>\n{rows}\n</tbody></table>{notes}</div>"
    )


def _journal_table(table: JournalTable) -> str:
    def cell(column: int, own: Cell) -> str:
        if own.tone != FIGURE:
            return f"<td>{escape(own.text)}</td>"
        whole, rest = map(escape, at_the_point(own.text))
        return (
            f'<td class="figure" style="--point: {table.point_of(column)}ch"><span>{whole}</span>{rest}</td>'
        )

    numbers = "".join(f'<th scope="col">{escape(heading.text)}</th>' for heading in table.headings[1:])
    lines = [f"<thead>\n<tr><td></td>{numbers}</tr>"]
    for place, (label, *cells) in enumerate(table.cells):
        if place in table.rules:
            lines.append("</thead>\n<tbody>" if place == table.rules[0] else "</tbody>\n<tbody>")
        first = (
            f'<tr><th scope="row">{escape(label.text)}</th>'
            if label.text
            else '<tr class="beneath"><td></td>'
        )
        lines.append(f"{first}{''.join(starmap(cell, enumerate(cells, 1)))}</tr>")
    notes = "".join(f'<p class="note">{escape(note)}</p>' for note in table.notes)
    rows, short = "\n".join(lines), " short" if len(table.rows) <= MAX_UNBROKEN_ROWS else ""
    return (
        f'<div class="table{short}"><table class="journal">{_caption(table)}\n'
        f"{rows}\n</tbody></table>{notes}</div>"
    )
