"""`fittingroom export`: one model's report, scripts or data with fits, as a file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from analysis.pipeline.fitting import fit_model
from commands.arguments import add_model_arguments, labelled_dataset, spec_from
from commands.output import print_json
from problems import Problem
from reports.documents.report import Choice
from reports.exports import EXPORTS
from reports.spreadsheets import unheeded
from workspace.history.step import Figures, Step

KINDS = ".html or .docx for a report, .zip for scripts, .csv or .xlsx for the data with fits"


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("formula", metavar="FORMULA", help="such as 'y ~ a + log(b)'")
    parser.add_argument("--to", metavar="OUTPUT", type=Path, required=True, help=f"a new file: {KINDS}")


def run(arguments: Namespace) -> None:
    target: Path = arguments.to
    if not (export := EXPORTS.get(target.suffix[1:].lower())):
        raise Problem(f"{target.name} names no kind of export.", f"End it with {KINDS}.")
    if target.exists():
        raise Problem(f"{target} exists already.", "Remove it, or name another file.")
    if not target.parent.is_dir():
        raise Problem(f"There is no folder {target.parent}.", "Make it first.")
    dataset = labelled_dataset(arguments)
    spec = spec_from(arguments, arguments.formula, dataset)
    step = Step(1, figures=Figures.of(fit_model(dataset, spec).model))
    export.write(dataset, Choice(Path(arguments.file).name, [step], {1: spec}), target, unheeded)
    if arguments.json:
        print_json({"file": str(target)})
