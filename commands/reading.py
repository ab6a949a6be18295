"""The command line's FILE, and the options that overrule how it is read."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import cast, get_args

from analysis.dataset import Dataset, Kind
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
    add("--last-row", metavar="N", type=int, help="last row of the table")
    add("--decimal", choices=[".", ","], metavar="MARK", help="decimal mark: . or ,")
    add("--date-order", choices=["dmy", "mdy"], help="whether the day or the month comes first")
    add("--separator", metavar="C", help="what separates the cells: a character, tab or space")
    add("--no-quotes", action="store_true", help="read quotation marks as plain text")
    add("--encoding", metavar="E", help="text encoding, such as utf-8 or cp1252")
    add("--kind", metavar="COLUMN=KIND", action="append", default=[], help=", ".join(get_args(Kind)))
    add("--missing", metavar="CODE", action="append", default=[], help="a code that means missing, as -200")


def options_from(arguments: Namespace) -> ReadOptions:
    return ReadOptions(
        sheet=arguments.sheet,
        header_row=arguments.header_row,
        last_row=arguments.last_row,
        decimal=arguments.decimal,
        date_order=arguments.date_order,
        separator=SEPARATORS.get(arguments.separator, arguments.separator),
        encoding=arguments.encoding,
        quotes=not arguments.no_quotes,
        kinds=dict(map(column_and_kind, arguments.kind)),
        missing=arguments.missing,
        label=getattr(arguments, "label", None),
    )


def column_and_kind(typed: str) -> tuple[str, Kind]:
    name, _, kind = typed.rpartition("=")
    if not name or kind not in get_args(Kind):
        raise Problem(f"“{typed}” is not COLUMN=KIND.", f"The kinds are {', '.join(get_args(Kind))}.")
    return name, cast(Kind, kind)


def dataset_from(arguments: Namespace) -> Dataset:
    """A command's own `--label`, if it has one, becomes the dataset's label."""
    return read_dataset(arguments.file, arguments.file.name, options_from(arguments), load_settings())
