"""`fittingroom fit`: one model's tables."""

import re
from argparse import ArgumentParser, Namespace
from typing import Any

from analysis.dataset import Dataset
from analysis.engine.cases import case_table
from analysis.engine.coefficients import coefficient_table
from analysis.engine.fit import Fit, fit_model
from analysis.engine.notes import loss_notes, model_notes
from analysis.engine.terms import term_table
from analysis.prediction.intervals import on_original_scale, predict
from analysis.prediction.new_cases import typed_cases
from commands.arguments import add_model_arguments, labelled_dataset, spec_from
from commands.output import model_json, print_json, print_text
from problems import Problem
from reports.inference_tables import terms_table
from reports.model_tables import CASE_HEADINGS, cases_table, coefficients_table, headline
from reports.prediction_tables import FIGURES, case_remarks, prediction_notes, predictions_table

COEFFICIENT_KEYS = ("name", "estimate", "se", "t", "p", "ci_low", "ci_high")


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("formula", metavar="FORMULA", help="such as 'y ~ a + log(b)'")
    parser.add_argument(
        "--cases", action="store_true", help="add each case's residual, leverage and influence"
    )
    parser.add_argument(
        "--predict",
        metavar="VALUES",
        action="append",
        default=[],
        help="predict a new case, such as 'x=5,g=a'; repeatable",
    )


def run(arguments: Namespace) -> None:
    dataset = labelled_dataset(arguments)
    fit = fit_model(dataset, spec_from(arguments, arguments.formula, dataset))
    notes = [*dataset.notes, *loss_notes(fit), *model_notes(fit)]
    new = typed_cases(fit, [_values(text, dataset) for text in arguments.predict])
    if arguments.json:
        result: dict[str, Any] = {
            "model": model_json(fit),
            "coefficients": [
                {key: getattr(row, key) for key in COEFFICIENT_KEYS} for row in coefficient_table(fit)
            ],
            "terms": _terms_json(fit),
            "notes": notes,
        }
        if arguments.cases:
            result["cases"] = _cases_json(fit)
        if len(new):
            result["predictions"], remarks = _predictions_json(fit, new)
            notes += remarks
        print_json(result)
        return
    figures = "   ".join(f"{statistic.name} {statistic.value}" for statistic in headline(fit))
    print_text(
        [fit.spec.short_formula, f"{fit.model.n:,} of {len(dataset):,} cases   {figures}"],
        coefficients_table(fit),
        terms_table(fit) if fit.spec.terms else [],
        cases_table(fit, fit.sample.rows) if arguments.cases else [],
        predictions_table(fit, new, on_original_scale(fit, predict(fit, new))) if len(new) else [],
        notes,
    )


def _values(text: str, dataset: Dataset) -> dict[str, str]:
    """Names and levels may hold commas and equals signs, so a pair starts only at the name of a column."""
    names = "|".join(map(re.escape, sorted(dataset.columns, key=len, reverse=True)))
    before, *parts = re.split(rf"(?:^|,)\s*`?({names})`?\s*=", text)
    values = {name: value.strip() for name, value in zip(parts[::2], parts[1::2], strict=True)}
    if before.strip() or 2 * len(values) < len(parts):
        if "=" in before:
            dataset.column(before.partition("=")[0].strip())
        raise Problem(f"--predict cannot read “{text}”.", "Give each predictor once, as in 'x=5,g=a'.")
    for name, value in values.items():
        if value not in dataset.columns[name].levels:
            if stray := re.search(r",\s*([^,=]+?)\s*=", value):
                dataset.column(stray[1])
            values[name] = value.strip("\"'")
    return values


def _predictions_json(fit: Fit, new: Dataset) -> tuple[list[dict[str, Any]], list[str]]:
    """The figures are on the original scale; where that differs, `model_scale` has the model's own."""
    own = predict(fit, new)
    shown = on_original_scale(fit, own)
    records = []
    for row in range(len(new)):
        record: dict[str, Any] = {key: getattr(shown, key)[row] for key in FIGURES}
        record |= {"extrapolated": shown.extrapolated[row], "scale": shown.scale}
        if shown is not own:
            record["model_scale"] = {key: getattr(own, key)[row] for key in FIGURES}
        records.append(record)
    return records, [*prediction_notes(fit, shown), *case_remarks(shown, len(new))]


def _terms_json(fit: Fit) -> list[dict[str, Any]]:
    return [
        {
            "name": row.term.name,
            "df": row.df,
            "ss_type1": row.type1 and row.type1.ss,
            "ss_type2": row.type2 and row.type2.ss,
            "ss_type3": row.type3 and row.type3.ss,
            "gvif": row.gvif,
        }
        for row in term_table(fit)
    ]


def _cases_json(fit: Fit) -> list[dict[str, Any]]:
    rows, table = fit.sample.rows, case_table(fit)
    columns = {"case": fit.dataset.cases[rows].tolist(), "label": fit.dataset.labels(rows)}
    columns |= {name: getattr(table, name)[rows].tolist() for name in CASE_HEADINGS}
    return [dict(zip(columns, case, strict=True)) for case in zip(*columns.values(), strict=True)]
