"""One variable of a model against another."""

from dataclasses import replace

import numpy as np

from analysis.dataset import Column, Mask
from analysis.describing.correlations import correlations
from analysis.grammar.expression import Expression
from analysis.grammar.variables import evaluate
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed
from figures.figure import Cloud, Figure, Trace
from figures.points import Drawn, case_traces, positions_of, variable_axis

NAME = "Scatterplot"


def column_in(fit: Result, variable: Expression) -> Column:
    return fit.sample.variables.get(variable) or evaluate(variable, fit.dataset)


def visible(fit: Result) -> Mask:
    """The rows in the fit, and those omitted from it."""
    rows = fit.sample.used.copy()
    rows[fit.sample.omitted] = True
    return rows


def resized(traces: list[Trace], scale: float) -> list[Trace]:
    """With larger or smaller points for the cases."""
    return [
        trace | {"marker": trace["marker"] | {"size": scale * trace["marker"]["size"]}}
        if trace.get("meta") == "cases"
        else trace
        for trace in traces
    ]


def scatter_figure(
    drawn: Drawn, up: Column, across: Column, colour_by: Column | None = None, scale: float = 1.0
) -> Figure:
    x, y, names = positions_of(across), positions_of(up), drawn.fit.dataset.columns
    layout = {"xaxis": variable_axis(across, 48, names), "yaxis": variable_axis(up, 32, names)}
    cloud = Cloud(lambda: [(np.where(visible(drawn.fit), x, np.nan), y)])
    data = resized(case_traces(drawn, x, y, colour_by=colour_by), scale)
    return Figure(NAME, data, layout, f"{up.name} against {across.name}.", drawn.caption, [cloud])


def pair_figure(
    drawn: Drawn, up: Expression, across: Expression, colour_by: Column | None = None, scale: float = 1.0
) -> Figure:
    figure = scatter_figure(drawn, column_in(drawn.fit, up), column_in(drawn.fit, across), colour_by, scale)
    words = correlation_text(drawn.fit, up, across)
    return replace(
        figure, description=f"{figure.description} {words}", caption=f"{words} {figure.caption}".strip()
    )


def correlation_text(fit: Result, one: Expression, other: Expression) -> str:
    r = correlations(fit).between(one, other)
    name = "Weighted correlation" if fit.spec.weights else "Correlation"
    return "" if np.isnan(r) else f"{name} {fixed(r)}."
