"""`fittingroom example`: one of the start page's examples, as a CSV file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from commands.output import print_text
from data.examples import EXAMPLES
from problems import Problem


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", choices=EXAMPLES)


def run(arguments: Namespace) -> None:
    example = EXAMPLES[arguments.name]
    path = Path(example.file_name)
    if path.exists():
        raise Problem(f"{path} is already here.", "Move it away first.")
    try:
        example.write_csv(path)
    except OSError as error:
        raise Problem(f"{path} cannot be written: {error.strerror}.", "Go to another folder.") from None
    print_text([f"Wrote {path}. Source: {example.credit}."])
