"""A document as a Word file, with real headings, tables and styles, so that it can be edited."""

import io
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor

from reports.documents.document import PAGE_INCHES, Document, Paragraph, Pictures, Title
from reports.table import Cell, Table, decimal_padding, table_notes

INK, SOFT, BRAND, FLAGGED = "1D2730", "56626E", "23527C", "7D3F99"
# The size, colour and weight of each style, and the space before and after it, in points.
STYLES = {
    "Normal": (10, INK, False, 0, 6),
    "Title": (22, INK, True, 0, 2),
    "Subtitle": (10, SOFT, False, 0, 8),
    "Heading 1": (15, BRAND, True, 20, 6),
    "Caption": (10, INK, True, 14, 4),
    "Quote": (10, INK, False, 2, 6),
    "Formula": (9.5, INK, False, 2, 6),
    "Note": (8.5, SOFT, False, 3, 0),
    "Table Words": (9, INK, False, 1.5, 1.5),
    "Table Number": (9, INK, False, 1.5, 1.5),
}
PARAGRAPH_STYLES = {"plain": "Normal", "formula": "Formula", "quote": "Quote"}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
CHARACTER_INCHES, CELL_MARGIN_INCHES = 0.072, 0.16
UNUSUAL_WIDTHS = {".": 0.5, ",": 0.5, " ": 0.5, "%": 2, "★": 2}  # In digits.


def write_word(document: Document, target: Path) -> None:
    word = _blank(document.title)
    word.add_paragraph(_clean(document.title), "Title")
    word.add_paragraph(_clean(document.subtitle), "Subtitle")
    for block in document.blocks:
        match block:
            case Title(text):
                word.add_heading(_clean(text))
            case Paragraph(text, style):
                word.add_paragraph(
                    _clean(text), PARAGRAPH_STYLES[style]
                ).paragraph_format.keep_with_next = True
            case Pictures():
                _pictures(word, block)
            case Table():
                _table(word, block)
    word.save(str(target))


def _clean(text: str) -> str:
    return NOT_XML.sub(" ", text)


def _element(tag: str, attributes: str = "", content: str = "") -> Any:
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}>{content}</w:{tag}>")


def _blank(title: str) -> Any:
    word: Any = docx.Document()
    about = word.core_properties
    about.title, about.author, about.last_modified_by, about.comments = _clean(title)[:255], "", "", ""
    about.created = about.modified = datetime.now(UTC)
    page = word.sections[0]
    page.left_margin = page.right_margin = (page.page_width - Inches(PAGE_INCHES)) // 2
    page.top_margin = page.bottom_margin = Inches(0.85)
    for name, (size, colour, bold, before, after) in STYLES.items():
        style = (
            word.styles[name] if name in word.styles else word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        )
        # The template's own fonts, rules and letter spacing go.
        for unwanted in style.element.xpath(".//w:rFonts | .//w:pBdr | w:rPr/w:spacing"):
            unwanted.getparent().remove(unwanted)
        font, layout = style.font, style.paragraph_format
        font.name = "Courier New" if name == "Formula" else "Arial"
        font.size, font.color.rgb = Pt(size), RGBColor.from_string(colour)
        font.bold, font.italic = bold, name == "Quote"
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.05
    word.styles["Table Number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    word.styles["Caption"].paragraph_format.keep_with_next = True
    footer = page.footer.paragraphs[0]
    footer.style, footer.alignment = "Note", WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_element("fldSimple", 'w:instr="PAGE"', "<w:r><w:t>1</w:t></w:r>"))
    return word


def _pictures(word: Any, block: Pictures) -> None:
    """In a table of one row, which keeps each caption with its picture."""
    word.add_paragraph(style="Note")  # Without it, Word would join this table to the one before.
    row = word.add_table(1, block.places).rows[0]
    row._tr.get_or_add_trPr().append(_element("cantSplit"))
    for cell, picture in zip(row.cells, block.row, strict=False):
        width = Inches(PAGE_INCHES / block.places - CELL_MARGIN_INCHES)
        cell.paragraphs[0].style = "Note"
        shape = cell.paragraphs[0].add_run().add_picture(io.BytesIO(picture.png), width)
        shape._inline.docPr.set("descr", _clean(picture.description))
        caption = cell.add_paragraph(style="Note")
        caption.add_run(_clean(f"{picture.name}. ")).bold = True
        caption.add_run(_clean(picture.caption))


def _widths(table: Table) -> list[float]:
    """In inches. Numbers get what they need; words share what is left, and wrap."""
    cells, needs = table.cells, []
    for index, heading in enumerate(table.headings):
        texts = [row[index].text for row in cells]
        padding = decimal_padding(texts) if heading.numeric else [0] * len(texts)
        sizes = [
            pad + sum(UNUSUAL_WIDTHS.get(c, 1) for c in text)
            for text, pad in zip(texts, padding, strict=True)
        ]
        longest = max([*sizes, *map(len, heading.text.split() if len(heading.text) > 9 else [heading.text])])
        needs.append(CELL_MARGIN_INCHES + CHARACTER_INCHES * min(longest + 0.5, 70))
    wraps = [not heading.numeric and need > 1.7 for heading, need in zip(table.headings, needs, strict=True)]
    wrapping = sum(need for need, wrap in zip(needs, wraps, strict=True) if wrap)
    if wrapping and (excess := sum(needs) - PAGE_INCHES) > 0:
        share = 1 - excess / wrapping
        needs = [max(need * share, 1.3) if wrap else need for need, wrap in zip(needs, wraps, strict=True)]
    return [need * PAGE_INCHES / sum(needs) for need in needs]


def _table(word: Any, table: Table) -> None:
    word.add_paragraph(_clean(table.title), "Caption")
    grid = word.add_table(0, len(table.headings))
    grid.autofit = False
    rules = {"top": SOFT, "bottom": SOFT, "insideH": "E0E4E9"}
    borders = "".join(f'<w:{side} w:val="single" w:sz="4" w:color="{hue}"/>' for side, hue in rules.items())
    grid._tbl.tblPr.xpath("w:tblLayout")[0].addprevious(_element("tblBorders", content=borders))
    for column, width in zip(grid.columns, _widths(table), strict=True):
        column.width = Inches(width)
    cells, notes = table.cells, table_notes(table)
    padding = [
        [0, *decimal_padding([row[index].text if heading.numeric else "" for row in cells])]
        for index, heading in enumerate(table.headings)
    ]
    for line, values in enumerate([[Cell(h.text, tone="strong") for h in table.headings], *cells]):
        row = grid.add_row()
        row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit", "tblHeader"][: 2 - bool(line)]))
        # A short table stays on one page, with its first note.
        together = not line or (len(cells) <= 15 and (line < len(cells) or bool(notes)))
        for box, cell, heading, pads in zip(row.cells, values, table.headings, padding, strict=True):
            paragraph = box.paragraphs[0]
            # By its id: looking a style up by name takes longer than all the rest.
            paragraph._p.style = "TableNumber" if heading.numeric else "TableWords"
            paragraph.paragraph_format.keep_with_next = together or None
            _cell_text(paragraph, cell, pads[line])
    for note in notes:
        word.add_paragraph(_clean(note), "Note")


def _cell_text(paragraph: Any, cell: Cell, padding: int) -> None:
    run = paragraph.add_run("◆ " * (cell.tone == "flagged") + _clean(cell.text) + "\u2007" * padding)
    if cell.tone in ("strong", "alert"):
        run.bold = True
    elif cell.tone:
        run.font.color.rgb = RGBColor.from_string(FLAGGED if cell.tone == "flagged" else SOFT)
