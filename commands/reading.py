"""The command line's FILE, and the options that overrule how it is read."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, cast, get_args

from analysis.dataset import Dataset, Kind
from data.notes import flag_for
from data.options import ReadOptions
from data.read import read_dataset
from problems import Problem
from settings import load_settings

SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


def add_reading_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="text, workbook, SPSS, Stata, SAS or Parquet")
    add_reading_options(parser)


def add_reading_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading the file").add_argument
    add("--sheet", metavar="S", help="sheet of a workbook (default: the first with a table)")
    add("--header-row", metavar="N", type=int, help="row that holds the column names; 0 if none does")
    add("--last-row", metavar="N", type=int, help="row of the last case; all below it is cut off")
    rows: dict[str, Any] = {"metavar": "N,N", "type": row_numbers, "action": "extend", "default": []}
    add("--keep-rows", **rows, help="rows that are cases, whatever they look like")
    add("--skip-rows", **rows, help="rows that are not cases")
    add("--totals", choices=["keep", "certain", "likely"], help="read totals as cases, or which to skip")
    add("--tables", choices=["first", "join"], help="for a table further down that has the same header")
    add("--decimal", choices=[".", ","], metavar="MARK", help="decimal mark: . or ,")
    add("--date-order", choices=["dmy", "mdy"], help="whether the day or the month comes first")
    add("--first-year", metavar="YEAR", type=int, help="first of the hundred that two-digit years stand for")
    add("--separator", metavar="C", help="what separates the cells: a character, tab or space")
    add("--no-quotes", action="store_true", help="read quotation marks as plain text")
    add("--encoding", metavar="E", help="text encoding, such as utf-8 or cp1252")
    add("--kind", metavar="COLUMN=KIND", action="append", default=[], help=", ".join(get_args(Kind)))
    add("--missing", metavar="CODE", action="append", default=[], help="a code that means missing, as -200")
    add("--not-missing", metavar="WORD", action="append", default=[], help="a level such as N/A, to be kept")
    add("--special-codes", choices=["missing", "numbers"], help="for labelled values, such as 999 among ages")


def row_numbers(typed: str) -> list[int]:
    numbers = [*map(int, typed.split(","))]
    if not all(0 < number < 2**31 for number in numbers):
        raise ValueError(typed)
    return numbers


def options_from(arguments: Namespace) -> ReadOptions:
    return ReadOptions(
        sheet=arguments.sheet,
        header_row=arguments.header_row,
        last_row=arguments.last_row,
        keep_rows=arguments.keep_rows,
        skip_rows=arguments.skip_rows,
        totals=arguments.totals,
        tables=arguments.tables,
        first_year=arguments.first_year,
        decimal=arguments.decimal,
        date_order=arguments.date_order,
        separator=SEPARATORS.get(arguments.separator, arguments.separator),
        encoding=arguments.encoding,
        quotes=not arguments.no_quotes,
        kinds=dict(map(column_and_kind, arguments.kind)),
        missing=arguments.missing,
        not_missing=arguments.not_missing,
        special_codes=arguments.special_codes,
        label=getattr(arguments, "label", None),
    )


def column_and_kind(typed: str) -> tuple[str, Kind]:
    name, _, kind = typed.rpartition("=")
    if not name or kind not in get_args(Kind):
        raise Problem(f"“{typed}” is not COLUMN=KIND.", f"The kinds are {', '.join(get_args(Kind))}.")
    return name, cast(Kind, kind)


def dataset_as_read(arguments: Namespace) -> Dataset:
    """A command's own `--label`, if it has one, becomes the dataset's label."""
    return read_dataset(arguments.file, arguments.file.name, options_from(arguments), load_settings())


def require_settled_rows(dataset: Dataset) -> None:
    """A script reads no notes. A column in doubt needs no check here, since no model takes it."""
    for question in dataset.provenance.questions:
        if not question.columns and not question.optional:
            ways = (f"{answer.label}: {flag_for(answer)}" for answer in question.answers)
            raise Problem(question.text, f"Say which. {'. '.join(ways)}")
