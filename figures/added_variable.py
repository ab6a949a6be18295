"""The partial regression (added-variable) plot of one coefficient."""

import numpy as np

from analysis.dataset import Column, largest
from analysis.grammar.expression import display_name
from analysis.influence.measures import added_variable, dfbetas
from analysis.pipeline.features import Feature
from analysis.wording.formats import number
from figures.figure import ACROSS, ALERT, UP, Cloud, Figure, axis, guide, line
from figures.names import short_name
from figures.points import Drawn, case_traces, named_cases

MAX_NAMED = 3


def added_variable_figure(drawn: Drawn, column: int, colour_by: Column | None = None) -> Figure:
    """`column` is a position in `fit.encoding.columns`; a term's are `fit.encoding.spans[term]`."""
    fit, rows = drawn.fit, np.sort(drawn.rows)
    assert fit.spec.response
    x, y = added_variable(fit, column, rows)
    name, slope = fit.encoding.columns[column].name, fit.per_coefficient[column].estimate or 0.0
    ends = np.array([np.nanmin(x[drawn.ordinary]), np.nanmax(x[drawn.ordinary])])
    pull = np.abs(dfbetas(fit, column, drawn.ordinary)[drawn.ordinary])
    named = drawn.ordinary[largest(pull, MAX_NAMED, above=2 / len(fit.core) ** 0.5)]
    summary = f"The line's slope is the coefficient, {number(slope)}."
    remarks = [summary, "" if fit.model.misfit else "The fit is exact.", drawn.caption]
    if fit.supports(Feature.DEVIANCE):
        remarks.insert(1, f"Both axes are weighted, on the {fit.family.link} scale.")
    return Figure(
        f"Partial regression plot of {name}",
        [
            line(ends, slope * ends, ALERT),
            *case_traces(drawn, x, y, colour_by=colour_by),
            named_cases(drawn, named, x, y),
        ],
        {
            "xaxis": axis(f"{short_name(name, ACROSS - 9, fit.dataset.columns)} | others"),
            "yaxis": axis(
                f"{short_name(display_name(fit.spec.response), UP - 9, fit.dataset.columns)} | others"
            ),
            "shapes": [guide("y", 0), guide("x", 0)],
        },
        summary,
        " ".join(filter(None, remarks)),
        [
            Cloud(
                lambda: [added_variable(fit, column, np.sort(np.append(fit.sample.rows, fit.sample.omitted)))]
            )
        ],
    )
