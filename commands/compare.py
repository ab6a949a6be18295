"""`fittingroom compare`: models side by side, on the cases they share."""

import math
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from analysis.comparing.comparison import Compared, NestedTest, compare_models
from analysis.comparing.folds import cross_validate
from analysis.comparing.holdout import Score, score_models
from analysis.dataset import Dataset
from analysis.grammar.formula import parse_condition
from analysis.model.parts import within
from analysis.model.spec import ModelSpec
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.notes import errors_notes, sample_notes
from analysis.preparation.prepared import prepared
from analysis.wording.phrases import cases_text
from commands.arguments import add_model_arguments, labelled_dataset, spec_from
from commands.output import print_json, print_text
from problems import Problem
from reports.compare_tables import fit_table, side_by_side_table, tests_table
from reports.table import Table, table_notes
from reports.validation import folds_table, scores_table
from workspace.history.holdout import Holdout, Split, held_rows, open_rows
from workspace.history.splits import split_as, usual_split


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("first", metavar="FORMULA", help="such as 'y ~ a'")
    parser.add_argument("others", metavar="FORMULA", nargs="*", help="each is tested against the one before")
    parser.add_argument(
        "--holdout",
        metavar="CONDITION",
        help="score on the cases that meet it, having fitted the others; or on a share, such as 20%%",
    )
    parser.add_argument("--folds", metavar="K", type=int, help="score by K-fold cross-validation")


def run(arguments: Namespace) -> None:
    if not (arguments.others or arguments.holdout is not None or arguments.folds is not None):
        raise Problem("There is only one formula.", "Give another, or score it with --holdout or --folds.")
    dataset = whole = labelled_dataset(arguments)
    specs = [spec_from(arguments, formula, whole) for formula in (arguments.first, *arguments.others)]
    if holdout := arguments.holdout is not None and _holdout(arguments.holdout, whole, specs):
        dataset = whole.take(open_rows(holdout, whole))
    fits = [fit_model(dataset, within(spec, dataset)) for spec in specs]
    comparison = compare_models(fits)
    names = [f"Model {place}" for place, _ in enumerate(fits, 1)]
    notes = [*dataset.notes, *dict.fromkeys(note for fit in fits for note in sample_notes(fit))]
    models = [_model_json(model) for model in comparison.models]
    tables = [fit_table(comparison, names), *([tests_table(comparison, names)] if arguments.others else [])]

    def add_scores(prefix: str, scores: list[Score], table: Table) -> None:
        tables.append(table)
        for model, score in zip(models, scores, strict=True):
            model |= {
                f"{prefix}_{key}": getattr(score, key) for key in ("rmse", "mae", "mape", "deviance", "auc")
            }

    if holdout:
        shared, rows = comparison.models[0].fit.sample.used, held_rows(holdout, whole)
        scores = score_models([fit_model(dataset, spec, shared) for spec in specs], whole, rows)
        notes.append(f"Held out: {cases_text(len(rows))} {holdout.split}.")
        add_scores("holdout", scores.scores, scores_table(scores, names))
    if arguments.folds is not None:
        validation = cross_validate(fits, arguments.folds)
        add_scores("cv", validation.scores.scores, folds_table(validation, names))
    tables = [replace(table, notes=table_notes(table)) for table in tables]
    if not arguments.json:
        print_text(*tables, side_by_side_table(comparison, names), notes)
        return
    nested = [test for test in comparison.tests if isinstance(test, NestedTest)]
    notes += dict.fromkeys(note for model in comparison.models for note in errors_notes(model.fit))
    print_json(
        {
            "models": models,
            "tests": list(map(_test_json, nested)),
            "notes": [*notes, *(note for table in tables for note in table.notes)],
        }
    )


def _holdout(text: str, whole: Dataset, specs: list[ModelSpec]) -> Holdout:
    """A share is drawn with a fixed seed, in the way that suits the models."""
    dataset = prepared(whole, specs[0])
    if not (percent := re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%\s*", text)):
        return split_as(dataset, Holdout(0.0), Split("condition", parse_condition(text, dataset)))
    if not (0 < (share := float(percent[1]) / 100) < 1 and len(whole) > 1):
        raise Problem("That share would hold out no case, or all of them.", "Choose one between 0% and 100%.")
    return split_as(dataset, Holdout(share, seed=1), usual_split(*specs))


def _test_json(test: NestedTest) -> dict[str, float | None]:
    figures = {key: getattr(test, key) for key in ("f", "df1", "df2", "p")}
    if math.isinf(test.df2):
        figures |= {"f": None, "df2": None, "chi_squared": test.f and test.f * test.df1}
    return figures


def _model_json(model: Compared) -> dict[Hashable, Any]:
    """AIC and BIC are on the scale that the models share; the rest are the model's own."""
    criteria = {"aic": model.aic, "bic": model.bic}
    shared = {key: None if isinstance(value, str) else value for key, value in criteria.items()}
    return model.fit.summary.assign(**shared).to_dict("records")[0]
