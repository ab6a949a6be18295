"""A small picture of one main effect, for a report."""

import numpy as np

from analysis.dataset import Floats
from analysis.pipeline.features import Feature
from analysis.pipeline.records import Predictions
from analysis.pipeline.result import Result
from analysis.prediction.main_effects import effect_curve
from analysis.prediction.new_cases import Input
from figures.effects import input_axis
from figures.figure import POINT, Figure, Trace, axis, line, short_labels
from figures.intervals import NEAR_OPACITY, band, strokes
from figures.names import cut

MAX_NAMED_LEVELS = 10
MAX_DATES = 3
CURRENCIES = ("$", "£", "€", "¥", "₹")
ACROSS = 30  # Characters of level names that fit side by side.


def main_effect_figures(fit: Result, inputs: list[Input]) -> list[Figure]:
    """All on one vertical scale."""
    curves = [effect_curve(fit, along) for along in inputs]
    centres = np.concatenate([own.fit for _, own in curves])
    ends = np.concatenate([end for _, own in curves for end in (own.fit, own.ci_low, own.ci_high)])
    low, high = np.nanmin(centres), np.nanmax(centres)
    reach = (high - low) or abs(high) or 1.0
    # A band that runs away is cut off.
    limits = [
        max(np.nanmin(ends), low - reach) - 0.04 * reach,
        min(np.nanmax(ends), high + reach) + 0.04 * reach,
    ]
    return [_figure(fit, along, *curve, limits) for along, curve in zip(inputs, curves, strict=True)]


def _figure(fit: Result, along: Input, x: Floats, own: Predictions, limits: list[float]) -> Figure:
    low, high = (end.clip(limits[0], limits[1]) for end in (own.ci_low, own.ci_high))
    across, traces = input_axis(fit, along, 30), list[Trace]()
    if not along.choices:
        traces = [band(x, low, high, POINT, NEAR_OPACITY), line(x, own.fit, POINT, 2.2)]
        if along.column.kind == "number" and 1_000 < along.low < along.high < 3_000:
            across["tickformat"] = "~f"  # A year takes no comma.
        if "ticktext" in across:
            every = 1 + (len(across["ticktext"]) - 1) // MAX_DATES
            across |= {name: across[name][::every] for name in ("tickvals", "ticktext")}
    else:
        order, title = _levels_shown(along, own.fit)
        places, names = np.arange(len(order), dtype=float), [along.text(x[at]) for at in order]
        points = {"type": "scatter", "mode": "markers", "x": places, "y": own.fit[order]}
        traces = [strokes(places, low[order], high[order], POINT, 5, opacity=NEAR_OPACITY)]
        traces.append(points | {"marker": {"color": POINT, "size": 6}})
        every = 1 + (len(order) - 1) // (MAX_NAMED_LEVELS + 2)
        labels = short_labels(names, 12)[::every]
        across = axis(title, 26, tickvals=places[::every].tolist(), ticktext=labels, showgrid=False)
        across["range"], across["tickfont"] = [-0.6, len(order) - 0.4], {"size": 10}
        across["tickangle"] = -50 if len(labels) * (max(map(len, labels)) + 1) > ACROSS else 0
    layout = {"xaxis": across, "yaxis": axis(own.scale, 22, range=limits) | _in_units(fit, own.scale)}
    return Figure(along.name, traces, layout, f"Predicted {own.scale} against {along.name}.")


def _in_units(fit: Result, scale: str) -> dict[str, str]:
    """As the sentences beside it write the predictions."""
    if fit.sample.yes_or_no or fit.supports(Feature.PROBABILITIES):
        return {"tickformat": "~%"}
    column = fit.dataset.columns.get(scale)
    return {"tickprefix": column.unit} if column and column.unit in CURRENCIES else {}


def _levels_shown(along: Input, heights: Floats) -> tuple[list[int], str]:
    """Numbers, and a few levels, keep their order. Of many levels, those at the two ends are shown."""
    if along.column.dictionary is None or len(heights) <= MAX_NAMED_LEVELS + 2:
        return list(range(len(heights))), along.name
    order, half = np.argsort(heights)[: np.isfinite(heights).sum()].tolist(), MAX_NAMED_LEVELS // 2
    if len(order) <= MAX_NAMED_LEVELS:
        return order, along.name
    return order[:half] + order[-half:], f"{cut(along.name, 14)} (extremes)"
