"""`fittingroom fit`: one model's tables."""

from argparse import ArgumentParser, Namespace
from typing import Any

from analysis.cases import case_table
from analysis.coefficients import coefficient_table
from analysis.fit import Fit, fit_model
from analysis.notes import loss_notes, model_notes
from analysis.terms import term_table
from commands.arguments import add_model_arguments, labelled_dataset, spec_from
from commands.output import model_json, print_json, print_text
from reports.model_tables import CASE_HEADINGS, cases_table, coefficients_table, headline

COEFFICIENT_KEYS = ("name", "estimate", "se", "t", "p", "ci_low", "ci_high")


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument("formula", metavar="FORMULA", help="such as 'y ~ a + log(b)'")
    parser.add_argument(
        "--cases", action="store_true", help="add each case's residual, leverage and influence"
    )


def run(arguments: Namespace) -> None:
    dataset = labelled_dataset(arguments)
    fit = fit_model(dataset, spec_from(arguments, arguments.formula, dataset))
    notes = [*dataset.notes, *loss_notes(fit), *model_notes(fit)]
    if arguments.json:
        result = {
            "model": model_json(fit),
            "coefficients": [
                {key: getattr(row, key) for key in COEFFICIENT_KEYS} for row in coefficient_table(fit)
            ],
            "terms": _terms_json(fit),
            "notes": notes,
        }
        print_json(result | ({"cases": _cases_json(fit)} if arguments.cases else {}))
        return
    figures = "   ".join(f"{statistic.name} {statistic.value}" for statistic in headline(fit))
    print_text(
        [fit.spec.formula, f"{fit.model.n:,} of {len(dataset):,} cases   {figures}"],
        coefficients_table(fit),
        cases_table(fit, fit.sample.rows) if arguments.cases else [],
        notes,
    )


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
