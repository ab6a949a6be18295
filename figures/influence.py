"""Influence: leverage against Studentized residual, and DFFITS and DFBETAS in case order."""

import math

import numpy as np

from analysis.dataset import Column, Floats, largest
from analysis.influence.measures import dfbetas
from analysis.influence.outliers import mean_leverage
from analysis.wording.formats import fixed, number
from figures.figure import ALERT, Cloud, Figure, axis, guide
from figures.points import Drawn, case_traces, named_cases
from figures.studentized import require_studentized

MAX_NAMED = 4


def influence_figure(drawn: Drawn, colour_by: Column | None = None) -> Figure:
    fit, table = drawn.fit, drawn.fit.per_case
    require_studentized(fit)
    x, y = table.leverage, table.studentized
    named = drawn.ordinary[largest(table.cook[drawn.ordinary], MAX_NAMED, above=4 / len(fit.core))]
    traces, most = case_traces(drawn, x, y, colour_by=colour_by), np.fmax.reduce(table.cook, initial=0.0)
    smallest, widest = (4.5, 24.0) if len(drawn.rows) <= 300 else (3.0, 13.0)
    for trace in traces:
        cook = table.cook[fit.dataset.rows_of(trace["customdata"].tolist())]
        sizes = np.sqrt(smallest**2 + widest**2 * cook / (most or 1.0)).round(1)
        trace["marker"] = trace["marker"] | {"size": sizes.tolist(), "opacity": 0.6, "line": {"width": 0}}
        trace["hovertext"] = [number(value, 3) for value in cook.tolist()]
        trace["hovertemplate"] = (
            "<b>%{text}</b><br>Leverage %{x:.3~g}<br>Studentized %{y:.2f}"
            "<br>Cook's D %{hovertext}<extra></extra>"
        )
    guides = [guide("y", 0, "solid"), guide("y", 2), guide("y", -2)]
    guides += [guide("x", 2 * mean_leverage(fit))] if mean_leverage(fit) < 0.5 else []
    listed = zip(fit.dataset.labels(named), table.cook[named].tolist(), strict=True)
    return Figure(
        "Leverage against Studentized residual",
        [*traces, named_cases(drawn, named, x, y)],
        {
            "xaxis": axis("Leverage", rangemode="tozero"),
            "yaxis": axis("Studentized residual"),
            "shapes": guides,
        },
        "Largest Cook's distances: "
        + (", ".join(f"{name} {fixed(d)}" for name, d in listed) or "none")
        + ".",
        _caption(drawn, y, f"Area shows Cook's distance, up to {number(most, 3)}. Dotted: ±2 and 2p/n."),
        [Cloud(lambda: [(x, y)])],
    )


def dffits_figure(drawn: Drawn, colour_by: Column | None = None) -> Figure:
    limit, values = 2 * math.sqrt(mean_leverage(drawn.fit)), drawn.fit.per_case.dffits
    return _in_case_order(drawn, "DFFITS", values, limit, "2√(p/n)", colour_by)


def dfbetas_figure(drawn: Drawn, column: int, colour_by: Column | None = None) -> Figure:
    fit = drawn.fit
    name, limit = f"DFBETAS for {fit.encoding.columns[column].name}", 2 / math.sqrt(len(fit.core))
    # The fixed sample may miss the very cases that move this coefficient most.
    values = dfbetas(fit, column, fit.core)
    if drawn.sampled:
        drawn = Drawn(
            fit, np.union1d(drawn.ordinary, largest(np.abs(values), 50)), drawn.flagged, drawn.omitted
        )
    return _in_case_order(drawn, name, values, limit, "2/√n", colour_by)


def _in_case_order(
    drawn: Drawn, name: str, y: Floats, limit: float, rule: str, colour_by: Column | None
) -> Figure:
    fit = drawn.fit
    require_studentized(fit)
    x = fit.dataset.cases.astype(float)
    named = drawn.ordinary[largest(np.abs(y[drawn.ordinary]), MAX_NAMED, above=limit)]
    shapes = [guide("y", 0, "solid"), *(guide("y", side * limit, "dash", ALERT) for side in (1, -1))]
    return Figure(
        name,
        [*case_traces(drawn, x, y, colour_by=colour_by), named_cases(drawn, named, x, y)],
        {"xaxis": axis("Case"), "yaxis": axis(name.partition(" ")[0]), "shapes": shapes},
        f"Farthest beyond the guide: {', '.join(fit.dataset.labels(named)) or 'none'}.",
        _caption(drawn, y, f"Dashed: ±{rule} = {number(limit, 2)}, a guide and not a test."),
        [Cloud(lambda: [(x, y)])],
    )


def _caption(drawn: Drawn, y: Floats, key: str) -> str:
    absent = int(np.isnan(y[drawn.rows]).sum())
    undefined = f"{absent:,} not drawn: flagged, omitted or undefined." if absent else ""
    return " ".join(filter(None, [key, undefined, drawn.caption]))
