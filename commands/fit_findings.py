"""`fittingroom fit --findings`: what is worth a look, and the command that applies each remedy."""

import shlex
from argparse import ArgumentParser, Namespace
from collections import Counter
from typing import Any

import numpy as np

from analysis.findings.finding import Finding
from analysis.findings.ranking import worth_a_look
from analysis.grammar.expression import Expression, Name
from analysis.model.spec import ModelSpec
from analysis.pipeline.covariance import Clustered, NeweyWest
from analysis.pipeline.families import LeastSquares
from analysis.pipeline.result import Result
from commands.preparation import FORMS, option_parts
from commands.reading import add_reading_options
from reports.conditions import nothing_found

Options = dict[str, Any]  # By argparse's names.


def findings_json(fit: Result, arguments: Namespace) -> list[dict[str, Any]]:
    return [
        {"kind": finding.kind, "text": finding.text, "next": _next(fit, finding, arguments)}
        for finding in worth_a_look(fit)
    ]


def findings_text(fit: Result, arguments: Namespace) -> list[str]:
    lines = []
    for place, record in enumerate(findings_json(fit, arguments), 1):
        lines.append(f"{place}. {record['text']}")
        if record["next"]:
            words = ["fittingroom", "fit", str(arguments.file), *record["next"], "--findings"]
            lines.append(f"   {shlex.join(words)}")
    return ["Worth a look", *(lines or [nothing_found(fit)])]


def _next(fit: Result, finding: Finding, arguments: Namespace) -> list[str] | None:
    """What follows FILE. The options that read and prepare the data are passed on as they were given."""
    if finding.remedy is None:
        return None
    spec = finding.remedy.edit.apply(fit.spec, fit.dataset)
    add_reading_options(reading := ArgumentParser())
    names = [*vars(reading.parse_args([])), "label", "where", *(form.replace("-", "_") for form in FORMS)]
    options = {name: getattr(arguments, name) for name in names} | _model_options(spec, arguments)
    for baseline in (own for own in spec.baselines if own not in fit.spec.baselines):
        if not isinstance(baseline.category, Name):
            return None  # --baseline takes only a column.
        options["baseline"] = [*options["baseline"], f"{baseline.category.column}={baseline.level}"]
    options |= _case_options(fit, spec, arguments)
    return [spec.formula, *(word for name, value in options.items() for word in _words(name, value))]


def _model_options(spec: ModelSpec, arguments: Namespace) -> Options:
    def text(variable: Expression | None) -> str:
        return variable.column if isinstance(variable, Name) else str(variable or "")

    errors, order = spec.covariance, spec.order
    return {
        "family": None if spec.family.key == LeastSquares.key and not arguments.family else spec.family.key,
        "weights": text(spec.weights),
        "se": errors.key if errors.robust and not isinstance(errors, Clustered) else None,
        "cluster": text(errors.by) if isinstance(errors, Clustered) else None,
        "lags": errors.lags if isinstance(errors, NeweyWest) else None,
        "time": text(order.time) if order else None,
        "panel": text(order.panel) if order else None,
    }


def _case_options(fit: Result, spec: ModelSpec, arguments: Namespace) -> Options:
    """By their labels or, if a label would not tell a case from the others, all by their numbers."""
    dataset = fit.dataset.as_read
    marked = {"flag": spec.flagged, "omit": spec.omitted}
    numbers = {option: list(cases) for option, cases in marked.items()}
    if not arguments.label or not any(marked.values()):
        return numbers
    texts = dataset.columns[arguments.label].texts(np.arange(len(dataset)))
    labels, uses = dict(zip(dataset.cases.tolist(), texts, strict=True)), Counter(texts)
    if all(labels[case] and uses[labels[case]] == 1 for cases in numbers.values() for case in cases):
        return {option: [labels[case] for case in cases] for option, cases in numbers.items()}
    number_of = {text: case for case, text in labels.items()}
    cells = (option_parts("set", text, fit.dataset) for text in arguments.set)
    corrections = [f"{number_of[case]}:{column}={value}" for case, column, value in cells]
    return numbers | {"label": None, "set": corrections}


def _words(name: str, value: Any) -> list[str]:
    option = "--" + name.replace("_", "-")
    if isinstance(value, list):
        return [word for own in value for word in _words(name, own)]
    if value is None or value is False or value == "":
        return []
    if value is True:
        return [option]
    return [f"{option}={value}"] if str(value).startswith("-") else [option, str(value)]
