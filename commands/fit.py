"""`fittingroom fit`: one model's tables."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Hashable
from typing import Any

from analysis.dataset import Dataset
from analysis.diagnostics.classification import roc_of, typed_threshold
from analysis.inference.deviance import deviance_rows, uses_wald
from analysis.inference.margins import marginal_effects
from analysis.inference.terms import term_table, variance_inflation
from analysis.pipeline.features import Feature
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.fixed_effects import fixed_effects, within_r_squared
from analysis.pipeline.notes import model_notes, sample_notes
from analysis.pipeline.records import Coefficient
from analysis.pipeline.result import Result
from analysis.prediction.inputs import useful_variables
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import typed_cases
from commands.arguments import add_model_arguments, labelled_dataset, spec_from
from commands.fit_estimates import COEFFICIENT_KEYS, add_estimate_arguments, estimates_for
from commands.fit_findings import findings_json, findings_text
from commands.output import print_json, print_text
from problems import Problem
from reports.glm_tables import confusion_table, margins_table, term_tests_table
from reports.inference_tables import terms_table
from reports.model_tables import CASE_HEADINGS, cases_table, coefficients_table
from reports.prediction_tables import FIGURES, case_remarks, prediction_notes, predictions_table


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("formula", metavar="FORMULA", help="such as 'y ~ a + log(b)'")
    parser.add_argument(
        "--cases", action="store_true", help="add each case's residual, leverage and influence"
    )
    parser.add_argument(
        "--margins", action="store_true", help="add a logistic or Poisson model's average marginal effects"
    )
    parser.add_argument(
        "--threshold", metavar="P", help="add a logistic model's confusion table there, and its ROC area"
    )
    parser.add_argument(
        "--predict",
        metavar="VALUES",
        action="append",
        default=[],
        help="predict a new case, such as 'x=5,g=a'; repeatable",
    )
    parser.add_argument(
        "--findings", action="store_true", help="add what is worth a look, and the command for each remedy"
    )
    add_estimate_arguments(parser)


def run(arguments: Namespace) -> None:
    dataset = labelled_dataset(arguments)
    fit = fit_model(dataset, spec_from(arguments, arguments.formula, dataset))
    notes = [*dataset.notes, *sample_notes(fit), *model_notes(fit)]
    new = typed_cases(fit, [_values(text, fit) for text in arguments.predict])
    tests = terms_table if fit.family.offers(terms_table) else term_tests_table
    threshold = None if arguments.threshold is None else typed_threshold(arguments.threshold)
    estimates = estimates_for(fit, arguments)
    if arguments.json:
        result: dict[str, Any] = {
            "model": fit.summary.to_dict("records")[0],
            "coefficients": fit.coefficients[COEFFICIENT_KEYS].to_dict("records"),
            "terms": _terms_json(fit) if tests is terms_table else _deviances_json(fit),
            "notes": notes,
        }
        if arguments.margins:
            rows = [margin.row for margin in marginal_effects(fit)]
            result["margins"] = Coefficient.frame(rows)[COEFFICIENT_KEYS].to_dict("records")
        if threshold is not None:
            result["classification"] = {"auc": roc_of(fit).area, **vars(roc_of(fit).at(threshold))}
        if arguments.findings:
            result["findings"] = findings_json(fit, arguments)
        if arguments.cases:
            result["cases"] = _cases_json(fit)
        if len(new):
            result["predictions"], remarks = _predictions_json(fit, new)
            notes += remarks
        if effects := fit.supports(Feature.SUMS_OF_SQUARES) and fixed_effects(fit.spec, fit.encoding):
            result["model"]["within_r_squared"] = within_r_squared(fit, effects)
        result |= {own.key: own.value for own in estimates}
        notes += dict.fromkeys(note for own in estimates for note in own.table.notes if note not in notes)
        print_json(result)
        return
    figures = "   ".join(f"{statistic.name} {statistic.value}" for statistic in fit.headline)
    print_text(
        [fit.spec.short_formula, f"{fit.model.n:,} of {len(dataset):,} cases   {figures}"],
        coefficients_table(fit),
        tests(fit) if fit.spec.terms else [],
        margins_table(fit) if arguments.margins else [],
        [] if threshold is None else confusion_table(fit, threshold),
        [] if threshold is None else [f"The area under the ROC curve is {roc_of(fit).area:.3f}."],
        cases_table(fit, fit.sample.rows) if arguments.cases else [],
        predictions_table(fit, new, on_original_scale(fit, fit.predict(new))) if len(new) else [],
        *(own.table for own in estimates),
        notes,
        findings_text(fit, arguments) if arguments.findings else [],
    )


def _values(text: str, fit: Result) -> dict[str, str]:
    """Names and levels may hold commas and equals signs, so a pair starts only at the name of a column."""
    dataset = fit.dataset
    names = "|".join(
        map(re.escape, sorted({*dataset.columns, *useful_variables(fit)}, key=len, reverse=True))
    )
    before, *parts = re.split(rf"(?:^|,)\s*`?({names})`?\s*=", text)
    values = {name: value.strip() for name, value in zip(parts[::2], parts[1::2], strict=True)}
    if before.strip() or 2 * len(values) < len(parts):
        if "=" in before:
            dataset.column(before.partition("=")[0].strip())
        raise Problem(f"--predict cannot read “{text}”.", "Give each predictor once, as in 'x=5,g=a'.")
    for name, value in values.items():
        if name not in dataset.columns or value not in dataset.columns[name].levels:
            if stray := re.search(r",\s*([^,=]+?)\s*=", value):
                dataset.column(stray[1])
            values[name] = value.strip("\"'")
    return values


def _predictions_json(fit: Result, new: Dataset) -> tuple[list[dict[str, Any]], list[str]]:
    """The figures are on the original scale; where that differs, `model_scale` has the model's own."""
    own = fit.predict(new)
    shown = on_original_scale(fit, own)
    records = []
    for row in range(len(new)):
        record: dict[str, Any] = {key: getattr(shown, key)[row] for key in FIGURES}
        record |= {"extrapolated": shown.extrapolated[row], "scale": shown.scale}
        if shown is not own:
            record["model_scale"] = {key: getattr(own, key)[row] for key in FIGURES}
        records.append(record)
    return records, [*prediction_notes(fit, shown), *case_remarks(shown, len(new))]


def _terms_json(fit: Result) -> list[dict[str, Any]]:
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


def _deviances_json(fit: Result) -> list[dict[str, Any]]:
    """`p` is that of the Type II test that the table shows."""
    records = []
    for row in deviance_rows(fit):
        test = row.wald if uses_wald(fit) else row.type2 and row.type2.test
        records.append(
            {"name": row.term.name, "df": row.df, "ss_type1": None, "ss_type2": None, "ss_type3": None}
            | {"gvif": variance_inflation(fit)[row.term]}
            | {"deviance_type1": row.type1 and row.type1.deviance}
            | {"deviance_type2": row.type2 and row.type2.deviance, "p": test and test.p}
        )
    return records


def _cases_json(fit: Result) -> list[dict[Hashable, Any]]:
    cases = fit.cases.iloc[fit.sample.rows].assign(label=fit.dataset.labels(fit.sample.rows))
    return cases[["label", *CASE_HEADINGS]].reset_index().to_dict("records")
