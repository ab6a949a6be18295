"""A small residual plot that previews one rung of the ladder of powers."""

from typing import Any

import numpy as np

from analysis.building.ladder import Preview
from figures.figure import ALERT, POINT, Figure, axis, guide, line


def rung_figure(name: str, preview: Preview, across: str) -> Figure:
    x, y = preview.across, preview.residuals
    marker = {"color": POINT, "size": 5 if len(x) < 120 else 3.5, "opacity": 0.6}
    traces = [{"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, "hoverinfo": "skip"}]
    if len(x) >= 15:
        slices = np.array_split(np.argsort(x, kind="stable"), min(len(x) // 5, 6))
        traces.append(line([x[rows].mean() for rows in slices], [y[rows].mean() for rows in slices], ALERT))
    bare: dict[str, Any] = {"showticklabels": False, "showgrid": False, "fixedrange": True}
    layout = {
        "xaxis": axis(across, 32, **bare),
        "yaxis": bare,
        "margin": {"l": 2, "r": 2, "t": 2, "b": 22},
        "shapes": [guide("y", 0)],
        "showlegend": False,
    }
    return Figure(f"Preview of {name}", traces, layout, f"Residuals against {across}.")
