"""`fittingroom compare`: models side by side, on the cases they share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from analysis.comparing.comparison import Compared, NestedTest, compare_models
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.notes import sample_notes
from commands.arguments import add_model_arguments, labelled_dataset, spec_from
from commands.output import print_json, print_text
from reports.compare_tables import fit_table, side_by_side_table, tests_table
from reports.table import table_notes


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("first", metavar="FORMULA", help="such as 'y ~ a'")
    parser.add_argument("others", metavar="FORMULA", nargs="+", help="each is tested against the one before")


def run(arguments: Namespace) -> None:
    dataset = labelled_dataset(arguments)
    formulas = [arguments.first, *arguments.others]
    fits = [fit_model(dataset, spec_from(arguments, formula, dataset)) for formula in formulas]
    comparison = compare_models(fits)
    names = [f"Model {place}" for place, _ in enumerate(fits, 1)]
    notes = [*dataset.notes, *dict.fromkeys(note for fit in fits for note in sample_notes(fit))]
    figures, tests = fit_table(comparison, names), tests_table(comparison, names)
    figures = replace(figures, notes=table_notes(figures))
    if not arguments.json:
        print_text(figures, tests, side_by_side_table(comparison, names), notes)
        return
    nested = [test for test in comparison.tests if isinstance(test, NestedTest)]
    print_json(
        {
            "models": [_model_json(model) for model in comparison.models],
            "tests": [{key: getattr(test, key) for key in ("f", "df1", "df2", "p")} for test in nested],
            "notes": [*notes, *figures.notes, *tests.notes],
        }
    )


def _model_json(model: Compared) -> dict[Hashable, Any]:
    """AIC and BIC are on the scale that the models share; the rest are the model's own."""
    criteria = {"aic": model.aic, "bic": model.bic}
    shared = {key: None if isinstance(value, str) else value for key, value in criteria.items()}
    return model.fit.summary.assign(**shared).to_dict("records")[0]
