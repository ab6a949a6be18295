"""A small plot that previews the shape of one predictor's effect."""

from typing import Any

import numpy as np

from analysis.building.ladder import PREVIEWED_CASES
from analysis.dataset import sampled_rows
from analysis.pipeline.result import Result
from analysis.prediction.new_cases import Input, held_inputs
from analysis.prediction.profiles import adjusted_response, grid, predict_at
from figures.figure import ALERT, POINT, Figure, line


def shape_figure(name: str, fit: Result, along: Input) -> Figure:
    """With the other predictors at typical values."""
    held, values = {key: own.typical for key, own in held_inputs(fit).items()}, grid(along, 200)
    curve = predict_at(fit, held, {along.name: values}).fit
    rows = sampled_rows(fit.core, PREVIEWED_CASES)
    x, y = along.column.values[rows], adjusted_response(fit, held, (along,), rows)[rows]
    marker = {"color": POINT, "size": 5 if len(rows) < 120 else 3.5, "opacity": 0.45}
    traces = [
        {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, "hoverinfo": "skip"},
        line(values, curve, ALERT, 2.2),
    ]
    shown = np.append(curve, np.quantile(y, [0.03, 0.97]))  # A few far cases would flatten the curve.
    low, high = np.fmin.reduce(shown), np.fmax.reduce(shown)
    ends = [low - (high - low) / 8, high + (high - low) / 8] if high > low else None
    bare: dict[str, Any] = {"showgrid": False, "fixedrange": True, "zeroline": False}
    layout = {
        "xaxis": bare | {"showticklabels": along.column.kind == "number"},
        "yaxis": bare | {"showticklabels": False, "range": ends},
        "margin": {"l": 2, "r": 2, "t": 2, "b": 18},
        "showlegend": False,
    }
    return Figure(f"Preview of {name}", traces, layout, f"The fitted effect of {along.name}.")
