"""The data with each model's fitted values, residuals, influence and intervals beside them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from analysis.dataset import Column, Dataset
from analysis.grammar.operands import category
from analysis.pipeline.result import Result
from reports.model_tables import CASE_HEADINGS
from reports.prediction_tables import FIGURES, interval_names


def saved_columns(dataset: Dataset, fits: Mapping[int, Result]) -> list[Column]:
    """`fits` is by step; the data are as the last prepared them. An added column takes no name of theirs."""
    last = list(fits.values())[-1].dataset if fits else dataset
    taken = {name.casefold() for name in last.columns}

    def named(column: Column, suffix: str = "") -> Column:
        name = column.name + suffix
        while name.casefold() in taken:
            name += " (added)"
        taken.add(name.casefold())
        return replace(column, name=name)

    columns = [named(Column("Case", "number", dataset.cases)), *last.columns.values()]
    for step, fit in fits.items():
        used = (fit.dataset.columns[name] for name in fit.spec.columns_used)
        otherwise = [
            own for own in used if not any(own.values is other.values for other in last.columns.values())
        ]
        added = [*otherwise, *_columns_of(fit)]
        columns += [named(column, f", step {step}" if len(fits) > 1 else "") for column in added]
    return columns


def _columns_of(fit: Result) -> Iterator[Column]:
    yield _status(fit)
    if fit.spec.reasons:
        yield _reasons(fit)
    if fit.spec.corrections:
        yield _corrections(fit)
    predictions = fit.predict(fit.dataset, numbered=True)
    for name, values in fit.cases[list(CASE_HEADINGS)].items():
        heading = f"Fitted {predictions.scale}" if name == "fitted" else CASE_HEADINGS[str(name)].text
        yield Column(heading, "number", values.to_numpy())
    names = [f"Predicted {predictions.scale}"]
    for subject, _ in interval_names(fit, predictions):
        names += [f"{subject} {fit.spec.level} {end}" for end in ("low", "high")]
    for heading, figure in zip(names, FIGURES, strict=False):
        yield Column(heading, "number", getattr(predictions, figure))


def _status(fit: Result) -> Column:
    losses, codes = fit.sample.losses, np.zeros(len(fit.dataset), np.int32)
    codes[fit.sample.flagged] = 1
    for code, loss in enumerate(losses, 2):
        codes[loss.rows] = code
    return category("Status", codes, ["in the fit", "flagged", *(loss.cause for loss in losses)])


def _reasons(fit: Result) -> Column:
    codes = np.full(len(fit.dataset), -1)
    for code, reason in enumerate(fit.spec.reasons):
        codes[fit.dataset.rows_of(reason.cases)] = code
    return category("Reason", codes, [reason.text for reason in fit.spec.reasons])


def _corrections(fit: Result) -> Column:
    said: dict[int, list[str]] = defaultdict(list)
    for correction in fit.spec.corrections:
        for row in fit.dataset.rows_of(correction.case).tolist():
            said[row].append(f"{correction} ({correction.reason})" if correction.reason else str(correction))
    codes = np.full(len(fit.dataset), -1)
    codes[list(said)] = np.arange(len(said))
    return category("Corrected", codes, ["; ".join(own) for own in said.values()])
