"""Binned residuals, calibration and the ROC curve."""

from typing import Any

import numpy as np
from scipy import special

from analysis.dataset import Column, Floats, Ints
from analysis.diagnostics.binned import Bins, binned, calibration, hosmer_lemeshow
from analysis.diagnostics.classification import roc_of
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.outcome import event_text
from analysis.pipeline.result import Result
from analysis.wording.formats import fixed, number, percent
from analysis.wording.phrases import cases_text, counted, p_phrase
from figures.figure import ALERT, GUIDE, POINT, UP, Figure, Trace, axis, escaped, guide, line
from figures.intervals import strokes
from figures.points import variable_axis
from problems import Problem

BINNED = "#009e73"
MAX_ROC_POINTS = 400


def bin_marks(bins: Bins, x: Floats, y: Floats, colour: str = BINNED) -> Trace:
    texts = [
        f"{cases_text(count)}<br>Observed {number(observed, 3)}, predicted {number(expected, 3)}"
        for count, observed, expected in zip(bins.cases.tolist(), bins.observed, bins.expected, strict=True)
    ]
    marker = {"color": colour, "size": 7, "symbol": "square", "line": {"color": "#ffffff", "width": 1}}
    return line(x, y, colour, mode="markers", marker=marker, hovertext=texts, hoverinfo="text")


def _some(bins: Bins, places: Ints) -> Bins:
    return Bins(*(values[places] for values in vars(bins).values()))


def _require_bins(fit: Result, bins: Bins) -> None:
    if fit.model.why_untestable or not len(bins.cases):
        raise Problem(
            fit.model.why_untestable or "Every case is fitted exactly.", "So there is nothing to check."
        )


@needs(Feature.DEVIANCE)
def binned_figure(fit: Result, against: Column | None = None) -> Figure:
    """Against the predicted values, or any column (Gelman and Hill 2007)."""
    if against is None:
        bins, x_axis = binned(fit, fit.per_case.fitted), axis(f"Predicted {fit.scale}")
        x = bins.expected
    elif against.dictionary is None:
        bins, x_axis = binned(fit, against.values), variable_axis(against)
        x = bins.place
    else:
        bins = binned(fit, np.where(against.values < 0, np.nan, against.values), most=0)
        x, x_axis = bins.place, variable_axis(against) | {"range": [-0.6, len(against.levels) - 0.4]}
    _require_bins(fit, bins)
    y, reach = bins.observed - bins.expected, 2 * bins.se
    y[np.abs(y) < 1e-8 * reach] = 0.0
    outside = np.abs(y) > reach
    if len(x) > 2 and (against is None or against.dictionary is None):
        across, up = np.append(x, x[::-1]), np.append(reach, -reach[::-1])
        traces = [line(across, up, GUIDE, 0, fill="toself", fillcolor=GUIDE, opacity=0.2)]
    else:
        traces = [strokes(x, -reach, reach, GUIDE, min(18, 240 // len(x) + 1), opacity=0.25)]
    for places, colour in ((np.flatnonzero(~outside), BINNED), (np.flatnonzero(outside), ALERT)):
        traces.append(bin_marks(_some(bins, places), x[places], y[places], colour))
    summary = f"{outside.sum() or 'None'} of {counted(len(x), 'bin')} outside"
    return Figure(
        "Binned residuals",
        traces,
        {"xaxis": x_axis, "yaxis": axis("Mean residual"), "shapes": [guide("y", 0, "solid")]},
        f"{summary} two standard errors.",
        f"Grey: ±2 standard errors, which should hold 19 bins in 20. {summary}.",
    )


@needs(Feature.PROBABILITIES)
def calibration_figure(fit: Result) -> Figure:
    bins = calibration(fit)
    _require_bins(fit, bins)
    x, y = bins.expected, bins.observed
    # Wilson's interval, for the number of independent trials that would give a bin its standard error.
    trials, z = x * (1 - x) / bins.se**2, float(special.ndtri((1 + fit.spec.confidence) / 2))
    middle = (y + z * z / trials / 2) / (1 + z * z / trials)
    reach = z * np.sqrt(y * (1 - y) / trials + (z / trials / 2) ** 2) / (1 + z * z / trials)
    top = min(1.15 * float(np.fmax.reduce(np.append(x, middle + reach))), 1.0)
    ends: dict[str, Any] = {"range": [-0.02 * top, 1.02 * top]}
    caption = f"Bars: {fit.spec.level} intervals."
    if test := hosmer_lemeshow(fit):
        caption += f" Hosmer-Lemeshow χ²({test.df}) = {number(test.statistic, 3)}, {p_phrase(test.p)}."
    return Figure(
        "Calibration",
        [
            line([0, top], [0, top], GUIDE, 1, dash="dash"),
            strokes(x, middle - reach, middle + reach, BINNED, 1.5),
            bin_marks(bins, x, y),
        ],
        {"xaxis": axis(f"Predicted {fit.scale}", **ends), "yaxis": axis("Observed share", UP, **ends)},
        f"The widest gap between a bin's observed and predicted shares is {percent(np.abs(y - x).max())}.",
        caption,
    )


@needs(Feature.PROBABILITIES)
def probabilities_figure(fit: Result, threshold: float) -> Figure:
    """The events above the line and the rest below it, by their predicted probabilities."""
    roc, edges = roc_of(fit), np.linspace(0, 1, 26)
    names = (
        (event_text(fit.sample.outcome), "Otherwise") if fit.sample.yes_or_no else ("Successes", "Failures")
    )
    traces = []
    for counts, side, colour, name in zip(
        (roc.events, roc.others), (1, -1), (POINT, GUIDE), names, strict=True
    ):
        heights = np.histogram(roc.thresholds[1:], edges, weights=np.diff(counts))[0]
        bars = {
            "type": "bar",
            "x": edges[:-1] + 0.02,
            "y": side * heights,
            "width": 0.037,
            "name": escaped(name),
        }
        traces.append(
            bars | {"marker": {"color": colour}, "hovertext": heights.round(1).tolist(), "hoverinfo": "text"}
        )
    layout = {
        "xaxis": axis(f"Predicted {fit.scale}", range=[0, 1], showgrid=False),
        "yaxis": {"visible": False},
        "barmode": "overlay",
        "shapes": [guide("x", threshold, "dash", ALERT) | {"layer": "above"}],
        "margin": {"l": 12, "t": 24},
    }
    return Figure("Predicted probabilities", traces, layout, f"{names[0]} above the line, the rest below.")


@needs(Feature.PROBABILITIES)
def roc_figure(fit: Result, threshold: float = 0.5) -> Figure:
    roc = roc_of(fit)
    x, y = roc.others / roc.others[-1], roc.events / roc.events[-1]
    # Equal steps along the curve, which keep its shape whichever outcome is rare.
    kept = np.unique(np.searchsorted(x + y, np.linspace(0, 2, MAX_ROC_POINTS)).clip(max=len(x) - 1))
    if len(x) <= MAX_ROC_POINTS:
        kept = np.arange(len(x))
    texts = [f"Threshold {min(own, 1):.3g}" for own in roc.thresholds[kept].tolist()]
    hover = "%{text}<br>Sensitivity %{y:.1%}<br>False positive rate %{x:.1%}<extra></extra>"
    here = roc.at(threshold)
    ends: dict[str, Any] = {"range": [-0.02, 1.02]}
    mark = {"color": ALERT, "size": 9}
    area = f"The area under the curve (AUC) is {fixed(roc.area, 3)}."
    return Figure(
        "ROC curve",
        [
            line([0, 1], [0, 1], GUIDE, 1, dash="dash"),
            line(x[kept], y[kept], POINT, 2.2, text=texts, hoverinfo=None, hovertemplate=hover),
            line([1 - here.specificity], [here.sensitivity], mode="markers", marker=mark),
        ],
        {"xaxis": axis("1 − specificity", **ends), "yaxis": axis("Sensitivity", **ends)},
        area,
        f"{area} ● the threshold, {threshold:g}.",
    )
