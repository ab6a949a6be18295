"""A document as one HTML file that needs nothing else: no script, no link."""

from base64 import b64encode
from html import escape
from pathlib import Path

from reports.documents.document import Block, Document, Paragraph, Picture, Pictures, Title
from reports.table import Table, decimal_padding, table_notes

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
        f'<h1>{escape(document.title)}</h1>\n<p class="subtitle">{escape(document.subtitle)}</p>',
        *map(_block, document.blocks),
        "</main>\n</body>\n</html>\n",
    ]
    return "\n".join(lines)


def _block(block: Block) -> str:
    match block:
        case Title(text):
            return f"<h2>{escape(text)}</h2>"
        case Paragraph(text, style):
            return f'<p class="{style}">{escape(text)}</p>'
        case Pictures(row, places):
            return f'<div class="pictures across-{places}">{"".join(map(_picture, row))}</div>'
    return _table(block)


def _picture(picture: Picture) -> str:
    source = f"data:image/png;base64,{b64encode(picture.png).decode()}"
    caption = f"<figcaption><b>{escape(picture.name)}.</b> {escape(picture.caption)}</figcaption>"
    return f'<figure><img src="{source}" alt="{escape(picture.description)}">{caption}</figure>'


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
        f'<div class="table{short}"><table><caption>{escape(table.title)}</caption>\n'
        f"<thead><tr>{''.join(headings)}</tr></thead>\n<tbody>\n{rows}\n</tbody></table>{notes}</div>"
    )
