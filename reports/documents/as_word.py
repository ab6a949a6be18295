"""A document as a Word file, with real headings, tables and styles, so that it can be edited."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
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
from reports.documents.table_layout import CELL_MARGIN_INCHES, DIGIT_EMS, Layout, ems_of, layouts
from reports.journal.estimates import FIGURE, at_the_point
from reports.journal.table import MAX_UNBROKEN_ROWS, JournalTable
from reports.table import Cell, Table, table_notes

INK, SOFT, BRAND, FLAGGED = "1D2730", "56626E", "23527C", "7D3F99"
# The size, colour and weight of each style, and the space before and after it, in points.
STYLES = {
    "Normal": (10, INK, False, 0, 6),
    "Title": (22, INK, True, 0, 2),
    "Subtitle": (10, SOFT, False, 0, 8),
    "Heading 1": (14, BRAND, True, 16, 5),
    "Caption": (10, INK, True, 11, 4),
    "Quote": (10, INK, False, 2, 6),
    "List Bullet": (10, INK, False, 0, 6),
    "Formula": (9.5, INK, False, 2, 6),
    "Note": (8.5, SOFT, False, 3, 0),
    "Table Words": (9, INK, False, 1.5, 1.5),
    "Table Number": (9, INK, False, 1.5, 1.5),
}
PARAGRAPH_STYLES = {
    "plain": "Normal",
    "formula": "Formula",
    "quote": "Quote",
    "note": "Note",
    "item": "List Bullet",
}
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
PICTURE_MARGIN_INCHES = 0.16


def write_word(document: Document, target: Path) -> None:
    word = _blank(document.title)
    if document.headed:
        word.add_paragraph(_clean(document.title), "Title")
        word.add_paragraph(_clean(document.subtitle), "Subtitle")
    blocks = document.blocks
    for before, block, following in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        match block:
            case Title(text):
                word.add_heading(_clean(text))
            case Paragraph(text, style, lead):
                paragraph = word.add_paragraph(style=PARAGRAPH_STYLES[style])
                if lead:
                    paragraph.add_run(_clean(f"{lead} ")).bold = True
                paragraph.add_run(_clean(text))
                if style == "plain" and isinstance(before, Table | Pictures):
                    paragraph.paragraph_format.space_before = Pt(6)
                opens = style != "note" or isinstance(before, Title)
                if opens and style == "note":
                    paragraph.paragraph_format.space_after = Pt(5)
                introduces = opens and isinstance(following, Table | Pictures)
                paragraph.paragraph_format.keep_with_next = style == "formula" or introduces or not text
                if not text:  # It heads a list.
                    paragraph.paragraph_format.space_after = Pt(1)
            case Pictures():
                _pictures(word, block)
            case JournalTable():
                for part in block.parts():
                    _journal_table(word, part)
            case Table():
                for layout in layouts(replace(block, notes=table_notes(block))):
                    _table(word, layout)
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
    _caption(word, "")
    row = word.add_table(1, block.places).rows[0]
    row._tr.get_or_add_trPr().append(_element("cantSplit"))
    for cell, picture in zip(row.cells, block.row, strict=False):
        width = Inches(PAGE_INCHES / block.places - PICTURE_MARGIN_INCHES)
        cell.paragraphs[0].style = "Note"
        shape = cell.paragraphs[0].add_run().add_picture(io.BytesIO(picture.png), width)
        shape._inline.docPr.set("descr", _clean(picture.description))
        for side in ("distL", "distR"):  # Unless told, LibreOffice leaves a gap and cuts the far edge off.
            shape._inline.set(side, "0")
        if picture.name:
            caption = cell.add_paragraph(style="Note")
            caption.add_run(_clean(f"{picture.name}. ")).bold = True
            caption.add_run(_clean(picture.caption))


def _caption(word: Any, title: str) -> None:
    """Even an empty one, without which Word would join a table to the one before."""
    shape = word.add_paragraph(_clean(title), "Caption").paragraph_format
    if not title:
        shape.space_before, shape.space_after, shape.line_spacing = Pt(0), Pt(0), Pt(4)


def _rule(side: str, colour: str = SOFT, eighths: int = 4) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:color="{colour}"/>'


def _grid(word: Any, widths: Sequence[float], borders: str) -> Any:
    grid = word.add_table(0, len(widths))
    grid.autofit = False
    margin = f'w:w="{Inches(CELL_MARGIN_INCHES).twips}" w:type="dxa"'
    (fixed,) = grid._tbl.tblPr.xpath("w:tblLayout")
    fixed.addprevious(_element("tblBorders", content=borders))
    fixed.addnext(_element("tblCellMar", content=f"<w:left {margin}/><w:right {margin}/>"))
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Inches(width)
    return grid


def _journal_table(word: Any, table: JournalTable) -> None:
    _caption(word, table.title)
    characters = [table.width_of(column) for column in range(len(table.headings))]
    widths = [PAGE_INCHES * count / sum(characters) for count in characters]
    points = 9 if sum(characters) <= 88 else 8
    grid = _grid(word, widths, _rule("top", INK, 8) + _rule("bottom", INK, 8))
    lines = [[Cell(heading.text) for heading in table.headings], *table.cells]
    for line, cells in enumerate(lines):
        row, heading = grid.add_row(), line <= table.rules[0]
        row._tr.get_or_add_trPr().extend(
            map(_element, ["cantSplit", "tblHeader"] if heading else ["cantSplit"])
        )
        above = line + 1 < len(lines) and not lines[line + 1][0].text
        for place, (box, cell) in enumerate(zip(row.cells, cells, strict=True)):
            if line - 1 in table.rules:
                box._tc.get_or_add_tcPr().append(_element("tcBorders", content=_rule("top")))
            paragraph = box.paragraphs[0]
            paragraph._p.style, shape = "TableWords", paragraph.paragraph_format
            shape.keep_with_next = heading or above or len(lines) <= MAX_UNBROKEN_ROWS or None
            if above or not cells[0].text:
                shape.space_before, shape.space_after = Pt(1.5 if above else 0), Pt(0 if above else 1.5)
            if cell.tone == FIGURE:
                # By an indent, since LibreOffice does not keep to a decimal tab in a cell.
                ems = DIGIT_EMS * table.point_of(place) - ems_of(at_the_point(cell.text)[0])
                shape.left_indent = Inches(max(widths[place] / 2 - CELL_MARGIN_INCHES + ems * points / 72, 0))
            elif place:
                shape.alignment = WD_ALIGN_PARAGRAPH.CENTER
            _cell_text(paragraph, cell.text, "", points)
    for note in table.notes:
        word.add_paragraph(_clean(note), "Note")


def _table(word: Any, layout: Layout) -> None:
    table = layout.table
    _caption(word, table.title)
    grid = _grid(word, layout.widths, _rule("top") + _rule("bottom") + _rule("insideH", "E0E4E9"))
    texts = [[heading.text, *layout.texts(place)] for place, heading in enumerate(table.headings)]
    tones = [["strong"] * len(texts), *([cell.tone for cell in row] for row in table.cells)]
    for line, own in enumerate(tones):
        row = grid.add_row()
        row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit"] if line else ["cantSplit", "tblHeader"]))
        # A short table stays on one page, with its first note.
        together = not line or (len(table.rows) <= 15 and (line < len(table.rows) or bool(table.notes)))
        for box, tone, heading, column in zip(row.cells, own, table.headings, texts, strict=True):
            paragraph = box.paragraphs[0]
            # By its id: looking a style up by name takes longer than all the rest.
            paragraph._p.style = "TableNumber" if heading.numeric else "TableWords"
            paragraph.paragraph_format.keep_with_next = together or None
            _cell_text(paragraph, column[line], tone, layout.points)
    for note in table.notes:
        word.add_paragraph(_clean(note), "Note")


def _cell_text(paragraph: Any, text: str, tone: str, points: float) -> None:
    run = paragraph.add_run(_clean(text))
    if points != STYLES["Table Number"][0]:
        run.font.size = Pt(points)
    if tone in ("strong", "alert"):
        run.bold = True
    elif tone:
        run.font.color.rgb = RGBColor.from_string(FLAGGED if tone == "flagged" else SOFT)
