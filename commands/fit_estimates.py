"""What `fittingroom fit` can estimate beyond its coefficients: means, combinations and forecasts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis.inference.combinations import linear_hypothesis
from analysis.inference.means import adjusted_means, grouping_named
from analysis.pipeline.result import Result
from analysis.prediction.forecast import forecast
from analysis.prediction.future import future_of
from problems import Problem
from reports.contrasts import hypothesis_table, means_table, pairs_table
from reports.forecasts import forecast_table
from reports.prediction_tables import FIGURES
from reports.table import Table, table_notes

COEFFICIENT_KEYS = ["name", "estimate", "se", "t", "p", "ci_low", "ci_high"]


@dataclass(frozen=True)
class Estimated:
    key: str  # In JSON.
    value: Any
    table: Table


def add_estimate_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--means", metavar="COLUMN", help="add a category's adjusted means, and Tukey's tests"
    )
    parser.add_argument(
        "--test",
        metavar="EQUATION",
        action="append",
        default=[],
        help="test a linear combination of coefficients, such as 'a = 2*b'; several are also tested together",
    )
    parser.add_argument("--forecast", metavar="H", type=int, help="forecast the next H periods")
    parser.add_argument(
        "--future",
        metavar="COLUMN=VALUES",
        action="append",
        default=[],
        help="a predictor's next values, such as 'x=5' or 'x=5 6 7', or the series to forecast; repeatable",
    )


def estimates_for(fit: Result, arguments: Namespace) -> list[Estimated]:
    found = list(_means(fit, arguments.means)) if arguments.means is not None else []
    if arguments.test:
        found.append(_hypothesis(fit, "\n".join(arguments.test)))
    if arguments.forecast is not None:
        found.append(_forecast(fit, arguments.forecast, arguments.future))
    elif arguments.future:
        raise Problem("--future is for a forecast.", "Add --forecast and the number of periods.")
    return [replace(own, table=replace(own.table, notes=table_notes(own.table))) for own in found]


def _records(**columns: Any) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _means(fit: Result, text: str) -> Iterator[Estimated]:
    means = adjusted_means(fit, grouping_named(fit, text))
    estimate, low, high = means.means.ends
    figures = {"estimate": estimate, "se": means.means.se, "ci_low": low, "ci_high": high}
    records = _records(level=means.levels, **figures, response=means.in_own_units[0])
    yield Estimated("means", records, means_table(fit, means))
    estimate, low, high = means.differences.ends
    figures = {"estimate": estimate, "se": means.differences.se, "p": means.p, "ci_low": low, "ci_high": high}
    first, second = ([means.levels[level] for level in own] for own in (means.first, means.second))
    yield Estimated("pairs", _records(first=first, second=second, **figures), pairs_table(fit, means))


def _hypothesis(fit: Result, text: str) -> Estimated:
    hypothesis = linear_hypothesis(fit, text)
    joint = hypothesis.joint
    value = {
        "combinations": [{key: getattr(row, key) for key in COEFFICIENT_KEYS} for row in hypothesis.rows],
        "joint": joint and {"f": joint.f, "df1": joint.df, "df2": fit.df, "p": joint.p},
    }
    return Estimated("hypothesis", value, hypothesis_table(fit, hypothesis))


def _forecast(fit: Result, horizon: int, given: list[str]) -> Estimated:
    typed = {}
    for text in given:
        # A name may hold an equals sign, so the longest column that the text starts with is the one.
        names = [name for name in fit.dataset.columns if text.removeprefix(name).lstrip().startswith("=")]
        if "=" not in text:
            raise Problem(f"--future cannot read “{text}”.", "Write it like 'x=5' or 'x=5 6 7'.")
        name = max(names, key=len) if names else fit.dataset.column(text.partition("=")[0].strip(" `")).name
        typed[name] = (text.removeprefix(name) if names else text).partition("=")[2].strip()
    series = typed.pop(fit.dataset.panel, "") if fit.dataset.panel else ""
    future = future_of(fit, horizon, typed, series)
    if unused := typed.keys() - future.sources.keys():
        raise Problem(f"The forecast takes no values of {min(unused)}.", "Leave them out.")
    predictions = forecast(fit, future)
    figures = {key: getattr(predictions, key) for key in FIGURES}
    records = _records(time=future.times.texts(np.arange(horizon)), **figures)
    return Estimated("forecasts", records, forecast_table(fit, future, predictions))
