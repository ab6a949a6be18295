"""`fittingroom export`: a report, a table of models, scripts or the data with fits, as a file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from analysis.pipeline.fitting import fit_model
from commands.arguments import add_model_arguments, labelled_dataset, spec_from
from commands.output import print_json
from problems import Problem
from reports.documents.composition import STARTING_POINTS, Composition, Section, started
from reports.documents.report import MAX_CHOSEN_STEPS, Choice
from reports.exports import EXPORTS
from reports.journal.design import MAX_DECIMALS, Beneath, TableColumn, TableDesign
from reports.journal.table import TITLE
from reports.spreadsheets import unheeded
from workspace.history.step import Figures, Step

KINDS = (
    ".html or .docx for a report, .tex or .md for a table of models, .zip for scripts, "
    ".ipynb for a notebook, .csv or .xlsx for the data with fits"
)
DOCUMENTS, TABLES = ("html", "docx"), ("tex", "md")


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("formulas", metavar="FORMULA", nargs="+", help="such as 'y ~ a + log(b)'")
    parser.add_argument("--to", metavar="OUTPUT", type=Path, required=True, help=f"a new file: {KINDS}")
    parser.add_argument("--report", choices=list(STARTING_POINTS), help="a shorter report, for its reader")
    parser.add_argument("--title", default="", help="of the report or the table")
    table = parser.add_argument_group(
        "a table of models", "With any of these, .html and .docx hold it alone."
    )
    table.add_argument("--table", action="store_true", help="write the table and no report")
    table.add_argument("--name", action="append", default=[], help="of each model in turn; repeatable")
    table.add_argument(
        "--by", metavar="COLUMN", default="", help="fit each model apart to each of its levels"
    )
    table.add_argument("--shared-cases", action="store_true", help="refit on the cases that all can use")
    table.add_argument("--beneath", choices=get_args(Beneath), default="errors", help="each estimate")
    table.add_argument("--stars", action="store_true", help="mark p below 0.05, 0.01 and 0.001")
    table.add_argument(
        "--decimals", metavar="N", type=int, choices=range(MAX_DECIMALS + 1), help="from 0 to 6"
    )
    table.add_argument("--no-ratios", action="store_true", help="leave odds and rate ratios as logs")


def run(arguments: Namespace) -> None:
    target: Path = arguments.to
    kind = target.suffix[1:].lower()
    if not (export := EXPORTS.get(kind)):
        raise Problem(f"{target.name} names no kind of export.", f"End it with {KINDS}.")
    if target.exists():
        raise Problem(f"{target} exists already.", "Remove it, or name another file.")
    if not target.parent.is_dir():
        raise Problem(f"There is no folder {target.parent}.", "Make it first.")
    if len(arguments.formulas) > MAX_CHOSEN_STEPS:
        raise Problem(f"At most {MAX_CHOSEN_STEPS} models can be exported at once.", "Give fewer formulas.")
    table = _table(arguments, kind)
    composition = _composition(arguments, kind, table)
    dataset = labelled_dataset(arguments)
    specs = {step: spec_from(arguments, text, dataset) for step, text in enumerate(arguments.formulas, 1)}
    steps = [Step(step, figures=Figures.of(fit_model(dataset, spec).model)) for step, spec in specs.items()]
    name = arguments.title or Path(arguments.file).name
    export.write(dataset, Choice(name, steps, specs, table=table, composition=composition), target, unheeded)
    if arguments.json:
        print_json({"file": str(target)})


def _composition(arguments: Namespace, kind: str, table: TableDesign | None) -> Composition | None:
    """It is about the last formula. A table sets any others beside that."""
    if not arguments.report:
        return None
    if kind not in DOCUMENTS or table:
        raise Problem(
            "--report makes a report, and no other file.",
            "Write to .docx or .html, without a table's options.",
        )
    last = len(arguments.formulas)
    composition = started(Composition(), STARTING_POINTS[arguments.report], last)
    every = TableDesign(tuple(map(TableColumn, range(1, last + 1))))
    return composition.adding(Section(0, "table", heading=TITLE, table=every)) if last > 1 else composition


def _table(arguments: Namespace, kind: str) -> TableDesign | None:
    """None unless one is asked for."""
    count, names = len(arguments.formulas), arguments.name
    if names and len(names) != count:
        raise Problem("The names and the formulas differ in number.", "Give --name once for each formula.")
    columns = (TableColumn(step, name, arguments.by) for step, name in enumerate(names or [""] * count, 1))
    design = TableDesign(
        tuple(columns),
        arguments.title,
        arguments.shared_cases,
        arguments.beneath,
        arguments.stars,
        arguments.decimals,
        not arguments.no_ratios,
    )
    asked = arguments.table or design != TableDesign(
        tuple(map(TableColumn, range(1, count + 1))), design.title
    )
    if asked and kind not in (*DOCUMENTS, *TABLES):
        raise Problem(f"A .{kind} file holds no table of models.", "End it with .tex, .md, .docx or .html.")
    return design if asked or kind in TABLES else None
