"""`fittingroom describe`: how a file is read."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from analysis.dataset import Column
from analysis.describing.column_profile import column_mean, extent, missing_count
from analysis.provenance import ROLE_NAMES
from analysis.wording.formats import number
from analysis.wording.phrases import counted
from commands.output import print_json, print_text
from commands.reading import add_reading_arguments, dataset_from
from reports.table import Heading, Table

HEADINGS = [
    Heading("Column", numeric=False),
    Heading("Kind", numeric=False),
    Heading("Missing"),
    Heading("Mean"),
    Heading("Values", numeric=False),
]
ROW_HEADINGS = [
    Heading("Row"),
    Heading("Case"),
    Heading("Read as", numeric=False),
    Heading("Cells", numeric=False),
]


def add_arguments(parser: ArgumentParser) -> None:
    add_reading_arguments(parser)
    parser.add_argument("--rows", action="store_true", help="show the first, the last and the skipped rows")
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")


def run(arguments: Namespace) -> None:
    dataset = dataset_from(arguments)
    columns = dataset.columns.values()
    if arguments.json:
        facts = {"rows": len(dataset), "columns": [*map(_column_json, columns)], "notes": dataset.notes}
        provenance = asdict(dataset.provenance)
        print_json(facts | {"file_rows": provenance["rows"], "questions": provenance["questions"]})
        return
    title = f"{counted(len(dataset), 'case')}, {counted(len(columns), 'column')}"
    rows = [
        [str(row.number), str(row.case or ""), ROLE_NAMES[row.role], row.text[:70]]
        for row in dataset.provenance.rows
    ]
    ends = Table("The top and bottom of the file, and what was skipped", ROW_HEADINGS, rows)
    print_text(Table(title, HEADINGS, [*map(_row, columns)]), ends if arguments.rows else [], dataset.notes)


def _column_json(column: Column) -> dict[str, Any]:
    facts = {"name": column.name, "kind": column.kind, "missing": missing_count(column)}
    return facts | {"description": column.description, "mean": column_mean(column)}


def _row(column: Column) -> list[str]:
    mean = number(column_mean(column)) if column.kind == "number" else ""
    name = f"{column.name} ({column.description[:40]})" if column.description else column.name
    return [name, column.kind, f"{missing_count(column):,}", mean, extent(column)]
