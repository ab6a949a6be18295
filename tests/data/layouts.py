"""Seeded tables as offices lay them out, in any format. Each knows which of its rows are cases."""

import csv
import io
import tempfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import pandas as pd
import pyreadstat
import xlsxwriter

HEADER = ["Store", "Region", "Area", "Staff", "Margin", "Sales"]
REGIONS = ["East", "North", "South", "West", "Centre", "Coast"]
# The last four are in no list of the reader's.
TOTAL_NAMES = ["Total", "Total sales", "Gesamt", "Итого", "合計", "Razem", "Iomlán", "Guztira", "All", "ΣΣ"]


def stores(chance, count, groups=3):
    """Sorted by region, with at least two in each."""
    regions = sorted([*REGIONS[:groups] * 2, *chance.choices(REGIONS[:groups], k=count - 2 * groups)])
    return [
        [
            f"Store {number}",
            region,
            chance.randrange(200, 3_000),
            chance.randrange(3, 40),
            round(chance.uniform(1, 9), 3),
            round(chance.uniform(5e4, 2e5), 2),
        ]
        for number, region in enumerate(regions)
    ]


def total_of(cases, name, region=""):
    """With the margin averaged."""
    area, staff, margin, sales = (sum(case[column] for case in cases) for column in range(2, 6))
    return [name, region, area, staff, round(margin / len(cases), 2), round(sales, 2)]


def by_region(cases):
    return {region: [case for case in cases if case[1] == region] for region in sorted({c[1] for c in cases})}


def as_csv(rows, separator=",", decimal="."):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [str(cell).replace(".", decimal) if isinstance(cell, float) else cell for cell in row] for row in rows
    )
    return text.getvalue().encode()


def as_xlsx(rows):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return file.getvalue()


def ods_cell(cell):
    """A cell that starts with < is its own XML."""
    if not isinstance(cell, str):
        return f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
    if cell.startswith("<") or not cell:
        return cell or "<table:table-cell/>"
    return f'<table:table-cell office:value-type="string"><text:p>{escape(cell)}</text:p></table:table-cell>'


def as_ods(*sheets):
    def table(name, rows):
        lines = (f"<table:table-row>{''.join(map(ods_cell, row or ['']))}</table:table-row>" for row in rows)
        return f'<table:table table:name="S{name}">{"".join(lines)}</table:table>'

    spaces = (
        f'xmlns:{own}="urn:oasis:names:tc:opendocument:xmlns:{own}:1.0"'
        for own in ("office", "table", "text")
    )
    file, tables = io.BytesIO(), "".join(table(*sheet) for sheet in enumerate(sheets))
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f"<office:document-content {' '.join(spaces)}>{tables}</office:document-content>"
        )
    return file.getvalue()


def as_package(frame, suffix, **metadata):
    with tempfile.TemporaryDirectory() as folder:
        getattr(pyreadstat, f"write_{suffix}")(frame, Path(folder, "file"), **metadata)
        return Path(folder, "file").read_bytes()


def frame_of(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


WRITERS = {
    "csv": as_csv,
    "txt": lambda rows: as_csv(rows, ";", ","),
    "xlsx": as_xlsx,
    "ods": as_ods,
    "dta": lambda rows: as_package(frame_of(rows), "dta"),
    "sav": lambda rows: as_package(frame_of(rows), "sav"),
    "parquet": lambda rows: frame_of(rows).to_parquet(),
}


def columns_of(header, cases):
    return {
        name: [None if cell == "" else cell for cell in cells]
        for name, *cells in zip(header, *cases, strict=True)
    }
