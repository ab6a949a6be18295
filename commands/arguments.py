"""The options that say which model to fit, shared by the subcommands."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial

import numpy as np

from analysis.building.standard_errors import SetErrors
from analysis.dataset import Dataset
from analysis.grammar.expression import Name
from analysis.grammar.formula import parse_variable
from analysis.model.edits import FlagCases, OmitCases, SetFilter, with_formula
from analysis.model.spec import ModelSpec
from analysis.pipeline.covariance import COVARIANCES
from analysis.pipeline.glm_families import FAMILIES
from analysis.preparation.prepared import prepared
from analysis.wording.phrases import listed
from commands.preparation import add_preparation_arguments, preparing_spec
from commands.reading import add_reading_arguments, dataset_as_read, require_settled_rows
from problems import Problem, did_you_mean


def add_model_arguments(parser: ArgumentParser) -> None:
    """Adds FILE and the model options; the subcommand adds its formulas."""
    add_reading_arguments(parser)
    parser.add_argument("--label", metavar="COLUMN", help="the column that names the cases")
    add_model_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--where", metavar="CONDITION", default="", help="keep only the cases that meet it")
    parser.add_argument("--weights", metavar="W", help="weight each case by a column or an expression")
    parser.add_argument(
        "--family", choices=list(FAMILIES), help="the default is binomial for a category, else gaussian"
    )
    parser.add_argument("--se", choices=list(COVARIANCES), default="", help="standard errors")
    parser.add_argument("--cluster", metavar="COLUMN", default="", help="cluster the standard errors by it")
    parser.add_argument("--lags", metavar="N", default="", help="for Newey-West errors")
    for option, purpose in (("--flag", "give a case its own indicator"), ("--omit", "leave a case out")):
        parser.add_argument(
            option, metavar="CASE", action="append", default=[], help=f"{purpose}; repeatable"
        )
    add_preparation_arguments(parser)


def has_model_options(arguments: Namespace) -> bool:
    add_model_options(parser := ArgumentParser())
    return any(getattr(arguments, name) for name in vars(parser.parse_args([])))


def labelled_dataset(arguments: Namespace) -> Dataset:
    """Only --label names the cases: a guessed label would change what a script's --flag 8 means."""
    dataset = dataset_as_read(arguments)
    require_settled_rows(dataset)
    return replace(dataset, label=arguments.label or None)


def spec_from(arguments: Namespace, formula: str, dataset: Dataset) -> ModelSpec:
    case_of = partial(_case, dataset=replace(dataset, label=arguments.label))
    flagged, omitted = (tuple(map(case_of, texts)) for texts in (arguments.flag, arguments.omit))
    if both := set(flagged) & set(omitted):
        raise Problem(f"Case {min(both)} is both flagged and omitted.", "Choose one of the two.")
    spec = preparing_spec(arguments, dataset, case_of)
    dataset = prepared(dataset, spec)
    if weights := arguments.weights:
        spec = replace(
            spec, weights=Name(weights) if weights in dataset.columns else parse_variable(weights, dataset)
        )
    spec = SetErrors(arguments.se, arguments.cluster, arguments.lags).apply(spec, dataset)
    spec = with_formula(spec, formula, dataset)
    if arguments.family:
        spec = replace(spec, family=FAMILIES[arguments.family])
    for edit in (SetFilter(arguments.where), FlagCases(flagged), OmitCases(omitted)):
        spec = edit.apply(spec, dataset)
    return spec


def _case(text: str, dataset: Dataset) -> int:
    if not dataset.label:
        if text.isdecimal() and len(text) < 20 and 1 <= int(text) <= len(dataset):
            return int(text)
        raise Problem(
            f"There is no case “{text}”.",
            f"Give a case number from 1 to {len(dataset):,}, or name the column of labels with --label.",
        )
    column = dataset.columns[dataset.label]
    if column.dictionary is None:
        distinct, first = np.unique(column.values, return_index=True)
        values = dict(zip(column.texts(first), distinct.tolist(), strict=True))
    else:
        values = {level: code for code, level in enumerate(column.levels)}
    cases = dataset.cases[column.values == values.get(text.strip(), np.nan)].tolist()
    if not cases:
        hint = did_you_mean(text, list(values)[:5000], "Without --label, cases go by their numbers.")
        raise Problem(f"No case has the {column.name} “{text}”.", hint)
    if len(cases) > 1:
        raise Problem(
            f"“{text}” is the label of cases {listed([*map(str, cases[:20])], 20, len(cases))}.",
            "Leave out --label and give the case number instead.",
        )
    return int(cases[0])
