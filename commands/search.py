"""`fittingroom search`: best subsets, or a path of single moves, among the terms of a formula."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Hashable
from typing import Any

from analysis.grammar.formula import parse_terms
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.notes import model_notes, sample_notes
from analysis.pipeline.records import MODEL_COLUMNS
from analysis.pipeline.result import Result
from analysis.preparation.prepared import prepared
from analysis.search.candidates import CandidatePool, make_pool
from analysis.search.run import FOLLOWS_SEARCH, Found, Rule, search
from analysis.search.shuffles import check_against_noise
from analysis.wording.numerals import typed_number
from commands.arguments import add_model_arguments, labelled_dataset, spec_from
from commands.output import print_json, print_text
from problems import Problem
from reports.model_tables import coefficients_table
from reports.search_tables import METHODS, noise_sentences, path_table, rule_text, subsets_table
from settings import load_settings


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    parser.add_argument(
        "formula", metavar="FORMULA", help="the response and every candidate, such as 'y ~ .'"
    )
    parser.add_argument("--method", choices=list(METHODS), required=True)
    parser.add_argument(
        "--criterion", choices=["aic", "bic", "p"], help="the default is aic, or p if --alpha is given"
    )
    parser.add_argument("--alpha", metavar="A", help="to enter and to stay; the default is 0.05")
    parser.add_argument("--force", metavar="TERMS", help="terms that must stay, such as 'a + b'")
    parser.add_argument("--seconds", type=float, help="the time limit; the default is 60")
    parser.add_argument("--shuffle", action="store_true", help="ask whether noise could do as well")


def run(arguments: Namespace) -> None:
    if arguments.alpha is None:
        rule = Rule(arguments.method, arguments.criterion or "aic")
    else:
        rule = Rule(arguments.method, arguments.criterion or "p", typed_number(arguments.alpha, "--alpha"))
    seconds = load_settings(search_seconds=arguments.seconds).search_seconds
    if not seconds > 0:
        raise Problem("The time limit must be more than 0 seconds.", "Leave out --seconds for the default.")
    dataset = labelled_dataset(arguments)
    spec = spec_from(arguments, arguments.formula, dataset)
    dataset = prepared(dataset, spec)
    pool = make_pool(dataset, spec, parse_terms(arguments.force, dataset) if arguments.force else ())
    findings = search(pool, rule, seconds, _show_progress)
    notes = [*dataset.notes, *sample_notes(pool.full), *findings.warnings, *findings.notes, FOLLOWS_SEARCH]
    if arguments.shuffle:
        notes += noise_sentences(check_against_noise(pool, rule, seconds=seconds, progress=_show_progress))
    _show_progress(1.0, "")
    intercept, subsets = pool.full.spec.intercept, rule.method == "subsets"
    if arguments.json:
        listed = [found for found in findings.models if found.terms or not subsets]
        tried = findings.tried if findings.tried < 2**63 else float(findings.tried)
        notes.insert(0, f"{rule_text(rule)}.")
        print_json({"models": [_json(pool, found) for found in listed], "tried": tried, "notes": notes})
        return
    names, chosen = [term.name for term in pool.terms], findings.models[findings.chosen]
    fit = _fit(pool, chosen) if chosen.terms or intercept else None
    print_text(
        [f"{rule_text(rule)}: {findings.tried:,} models tried"],
        subsets_table(findings, rule, names) if subsets else path_table(findings, names),
        [f"Chosen: {pool.spec(chosen.subset).short_formula}"],
        coefficients_table(fit) if fit else [],
        dict.fromkeys([*(model_notes(fit) if fit else []), *notes]),
    )


def _fit(pool: CandidatePool, found: Found) -> Result:
    return fit_model(pool.full.dataset, pool.spec(found.subset), pool.full.sample.used)


def _json(pool: CandidatePool, found: Found) -> dict[Hashable, Any]:
    if found.terms or pool.full.spec.intercept:
        model = _fit(pool, found).summary.to_dict("records")[0]
    else:  # y ~ 0 has no coefficient to fit, so leaving a case out changes nothing.
        press = None if len(pool.full.sample.flagged) else found.model.rss
        model = {key: getattr(found.model, key) for key in MODEL_COLUMNS} | {"press": press}
    return model | {"terms": [pool.terms[term].name for term in found.terms], "cp": found.cp}


def _show_progress(_fraction: float, text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r{text:<40}\r", end="", file=sys.stderr, flush=True)
