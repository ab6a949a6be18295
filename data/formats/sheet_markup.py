"""What calamine does not report of a sheet, from the workbook's XML: unsaved formulas, and merges in ODS."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from posixpath import join, normpath
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol

from data.limits import MEGABYTE

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"

Place = tuple[int, int]  # Row and column, from 0.


@dataclass
class Markup:
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    unsaved: list[Place] = field(default_factory=list)  # Formulas that no program has calculated.


def markup_of(archive: ZipFile, sheet: str) -> Markup:
    if "content.xml" in archive.namelist():
        return opendocument_markup(archive, sheet)
    return Markup(unsaved=unsaved_in_excel(archive, sheet) if "xl/workbook.xml" in archive.namelist() else [])


def mentions(archive: ZipFile, member: str, pattern: bytes) -> bool:
    """Far quicker than parsing, which most sheets do not need."""
    with archive.open(member) as file:
        before = b""
        for block in iter(partial(file.read, MEGABYTE), b""):
            if re.search(pattern, before + block):
                return True
            before = block[-32:]
    return False


def unsaved_in_excel(archive: ZipFile, sheet: str) -> list[Place]:
    book = fromstring(archive.read("xl/workbook.xml"))
    entry = next(entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(own.attrib["Target"] for own in links if own.get("Id") == link)
    member = normpath(join("/xl", target)).lstrip("/")
    if member not in archive.namelist() or not mentions(archive, member, rb"[<:]f[ >/]"):
        return []
    saved: dict[Place, str] = {}
    for number, row in enumerate(elements(archive, member, "}row")):
        for column, cell in enumerate(row):
            if cell.find("{*}f") is not None and (cell.get("t") != "str" or cell.find("{*}v") is None):
                place = xl_cell_to_rowcol(cell.attrib["r"]) if "r" in cell.attrib else (number, column)
                saved[place] = cell.findtext("{*}v") or ""
    # Some libraries write 0 for every formula, and ask the spreadsheet to calculate on opening.
    placeholders = book.find(".//{*}calcPr[@fullCalcOnLoad]") is not None and {*saved.values()} <= {"", "0"}
    return [place for place, value in saved.items() if placeholders or not value]


def elements(archive: ZipFile, member: str, ending: str | tuple[str, ...]) -> Iterator[Element]:
    with archive.open(member) as file:
        for _, element in iterparse(file):
            if element.tag.endswith(ending):
                yield element
                element.clear()


def opendocument_markup(archive: ZipFile, sheet: str) -> Markup:
    markup, number = Markup(), 0
    if not mentions(archive, "content.xml", rb"rows-spanned|:formula="):
        return markup
    for element in elements(archive, "content.xml", ("}table-row", "}table")):
        if element.tag == f"{TABLE}table":
            if element.get(f"{TABLE}name") == sheet:
                break
            markup, number = Markup(), 0
            continue
        column = 0
        for cell in element:
            if (rows := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
                markup.merged.append(((number, column), (number + rows - 1, column)))
            if cell.get(f"{TABLE}formula") and not cell.get(f"{OFFICE}value-type") and not len(cell):
                markup.unsaved.append((number, column))
            column += int(cell.get(f"{TABLE}number-columns-repeated", 1))
        number += int(element.get(f"{TABLE}number-rows-repeated", 1))
    return markup
