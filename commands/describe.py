"""`fittingroom describe`: how a file is read, and what each column holds."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from analysis.dataset import Column, Dataset
from analysis.describing.column_profile import extent, missing_count
from analysis.describing.descriptives import level_counts, summary_of
from analysis.provenance import ROLE_NAMES
from analysis.wording.formats import number
from analysis.wording.phrases import counted
from commands.output import print_json, print_text
from commands.reading import add_reading_arguments, dataset_as_read, require_settled_rows
from reports.table import Heading, Table

HEADINGS = [
    Heading("Column", numeric=False),
    Heading("Kind", numeric=False),
    Heading("Missing"),
    Heading("Mean"),
    Heading("SD"),
    Heading("Median"),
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
    """Where rows are in doubt it still shows them, which helps to answer, and then fails."""
    dataset = dataset_as_read(arguments)
    if arguments.json:
        columns, provenance = [*map(_column_json, dataset.columns.values())], asdict(dataset.provenance)
        facts = {"rows": len(dataset), "columns": columns, "notes": dataset.notes}
        print_json(facts | {"file_rows": provenance["rows"], "questions": provenance["questions"]})
    else:
        title = f"{counted(len(dataset), 'case')}, {counted(len(dataset.columns), 'column')}"
        table = Table(title, HEADINGS, [*map(_row, dataset.columns.values())])
        print_text(table, _file_rows(dataset) if arguments.rows else [], dataset.notes)
    require_settled_rows(dataset)


def _file_rows(dataset: Dataset) -> Table:
    rows = [
        [str(row.number), str(row.case or ""), ROLE_NAMES[row.role], row.text[:70]]
        for row in dataset.provenance.rows
    ]
    return Table("The top and bottom of the file, and what was skipped", ROW_HEADINGS, rows)


def _column_json(column: Column) -> dict[str, Any]:
    facts: dict[str, Any] = {"name": column.name, "kind": column.kind, "missing": missing_count(column)}
    facts |= {"description": column.description, "mean": None}
    if column.kind == "number":
        facts |= asdict(summary_of(column))
    if column.kind == "category":
        counts = zip(column.levels, level_counts(column)[0].tolist(), strict=True)
        facts["levels"] = [{"name": name, "count": count} for name, count in counts]
    return facts


def _row(column: Column) -> list[str]:
    figures = ["", "", ""]
    if column.kind == "number":
        summary = summary_of(column)
        figures = [*map(number, (summary.mean, summary.sd, summary.median))]
    name = f"{column.name} ({column.description[:40]})" if column.description else column.name
    return [name, column.kind, f"{missing_count(column):,}", *figures, extent(column)]
