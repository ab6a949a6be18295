"""Pictures over time: the response with the fit, the residuals' autocorrelations, and a forecast."""

from typing import Any

import numpy as np

from analysis.building.reexpression import reexpression_of
from analysis.dataset import Column, Floats, Ints
from analysis.diagnostics.serial import autocorrelations
from analysis.pipeline.features import Feature
from analysis.pipeline.fixed_effects import fixed_effects
from analysis.pipeline.records import Predictions
from analysis.pipeline.result import Result
from analysis.prediction.future import Future, series_rows
from analysis.timeline import timeline_of
from analysis.wording.formats import fixed, number
from analysis.wording.phrases import listed
from figures.dates import date_ticks
from figures.figure import ALERT, POINT, UP, Cloud, Figure, Trace, axis, guide, line
from figures.points import Drawn, points, styled_groups
from problems import Problem

MAX_JOINED = 3_000
BAND = "rgba(207, 79, 98, 0.18)"
LEGEND = {"margin": {"t": 26}}


def times_of(fit: Result) -> Column:
    """Without a time, each case's place in its series, or else its number."""
    timeline = timeline_of(fit.dataset)
    if timeline.time:
        return timeline.time
    if timeline.panel:
        return Column("Place in the series", "number", timeline.positions + 1.0)
    return Column("Case number", "number", fit.dataset.cases.astype(float))


def time_axis(times: Column, shown: Floats) -> dict[str, Any]:
    if times.kind == "date":
        return axis(times.title, **date_ticks(float(shown.min()), float(shown.max()), 7))
    return axis(times.title, tickformat="~f")  # A year takes no comma.


def _in_own_units(fit: Result) -> tuple[str, Floats, Floats]:
    """A name, the response and the fitted values. A flagged case's indicator is left out of the last."""
    way, fitted = reexpression_of(fit), fit.per_case.fitted.copy()
    flagged = np.sort(fit.indicated)
    fitted[flagged] = fit.prediction_errors(flagged).predicted
    if way and way.links:
        column = fit.dataset.columns[way.column]
        return column.title, column.values, way.inverse(fitted)
    return fit.scale, fit.sample.response, fitted


def _course(times: Floats, values: Floats, colour: str, name: str, width: float) -> Trace:
    """Through the mean at each time; or, where the times are too many to draw, in each stretch of them."""
    distinct, places = np.unique(times, return_inverse=True)
    places = places * min(len(distinct), MAX_JOINED) // len(distinct)
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        means = np.bincount(places, np.where(known, values, 0)) / np.bincount(places, known)
    return line(
        np.bincount(places, times) / np.bincount(places), means, colour, width, name=name, showlegend=True
    )


def series_figure(drawn: Drawn, series: str | None = None) -> Figure:
    """Of one series, by its name; or of the mean over them all."""
    fit, timeline, times = drawn.fit, timeline_of(drawn.fit.dataset), times_of(drawn.fit)
    rows = timeline.rows if series is None else series_rows(fit, series)
    if not len(rows := rows[fit.sample.used[rows]]):
        raise Problem("No case in the fit has a place in time.", "Choose another column to order them by.")
    name, observed, fitted = _in_own_units(fit)
    x, averaged = times.values[rows], series is None and timeline.panel is not None
    traces = [
        _course(x, observed[rows], POINT, "Observed", 1),
        _course(x, fitted[rows], ALERT, "Fitted", 1.8),
    ]
    shown = np.full(len(fit.dataset), np.nan)
    if not averaged:
        shown[rows] = observed[rows]
        own = (
            Drawn(fit, rows[~np.isin(rows, drawn.flagged)], drawn.flagged, drawn.omitted) if series else drawn
        )
        traces += _cases(own if len(own.rows) <= MAX_JOINED else drawn, times, shown)
    caption = f"Means over every {fit.dataset.panel}." if averaged else ""
    if len(traces[0]["x"]) == MAX_JOINED:
        caption = f"{caption} The lines join the means of {MAX_JOINED:,} stretches of time.".strip()
    return Figure(
        "Response and fit over time",
        traces,
        {"xaxis": time_axis(times, x), "yaxis": axis(name, UP, automargin=True), **LEGEND},
        f"{name} runs from {number(traces[0]['y'][0])} to {number(traces[0]['y'][-1])}.",
        caption,
        [] if averaged else [Cloud(lambda: [(times.values, shown)])],
    )


def _cases(drawn: Drawn, times: Column, values: Floats) -> list[Trace]:
    traces = []
    for rows, marker, note, _ in styled_groups(drawn, scale=0.6):
        rows = rows[np.isfinite(values[rows])]
        trace = points(drawn, rows, times.values[rows], values[rows], marker)
        hover = f"<b>%{{text}}</b>{note}<br>%{{hovertext}}: %{{y:.4~g}}<extra></extra>"
        traces.append(trace | {"hovertext": times.shown(rows), "hovertemplate": hover})
    return traces


def autocorrelation_figure(fit: Result) -> Figure:
    found = autocorrelations(fit)
    if found is None:
        raise Problem(
            fit.model.why_untestable or "Too few cases can be put in order.", "So there is no plot."
        )
    lags, beyond = np.arange(1.0, len(found.values) + 1), np.abs(found.values) > found.bound
    bars = [
        {"type": "bar", "x": lags[which], "y": found.values[which], "width": 0.6, "marker": {"color": colour}}
        | {"hovertemplate": "Lag %{x}: %{y:.2f}<extra></extra>"}
        for which, colour in ((~beyond, POINT), (beyond, ALERT))
    ]
    reach = 1.15 * max(float(np.abs(found.values).max()), found.bound)
    ticks = lags[::-1][:: len(lags) // 9 + 1] if len(lags) % 12 == 0 else lags[:: len(lags) // 9 + 1]
    named = [
        f"{lag:.0f} ({fixed(value)})" for lag, value in zip(lags[beyond], found.values[beyond], strict=True)
    ]
    layout = {
        "xaxis": axis("Lag", showgrid=False, tickvals=ticks.tolist()),
        "yaxis": axis("Autocorrelation", range=[-reach, reach], automargin=True),
        "shapes": [guide("y", 0, "solid"), guide("y", found.bound), guide("y", -found.bound)],
        "showlegend": False,
    }
    caption = f"With independent errors, {fit.spec.level} of the bars stay between the dotted lines."
    if fit.dataset.panel and fixed_effects(fit.spec, fit.encoding):
        caption = "Fixed effects alone pull these below 0, the more so the shorter the series."
    description = f"Beyond the lines at lags {listed(named)}." if named else "No bar passes the lines."
    return Figure("Autocorrelations of the residuals", bars, layout, description, caption)


def forecast_figure(fit: Result, future: Future, predictions: Predictions) -> Figure:
    """The band is the prediction interval or, in a family that has none, the confidence interval."""
    past: Ints = future.past[-min(max(6 * len(future.cases), 60), MAX_JOINED) :]
    times, ahead = times_of(fit).values[past], future.times.values
    column = fit.dataset.columns.get(predictions.scale)
    observed = (column.values if column and column.dictionary is None else fit.sample.response)[past]
    low, high, kind = predictions.ci_low, predictions.ci_high, "confidence interval for the mean"
    if fit.supports(Feature.NORMAL_ERRORS):
        low, high, kind = predictions.pi_low, predictions.pi_high, "prediction interval"
    bounded = np.isfinite(low) & np.isfinite(high)
    outline = np.append(ahead[bounded], ahead[bounded][::-1]), np.append(low[bounded], high[bounded][::-1])
    texts = [
        f"{time}<br>{number(own)} ({number(bottom)} to {number(top)})"
        for time, own, bottom, top in zip(future.time_texts, predictions.fit, low, high, strict=True)
    ]
    style = {"mode": "lines+markers", "marker": {"color": ALERT, "size": 5 if len(ahead) < 60 else 1}}
    traces = [
        line(*outline, BAND, 6 if bounded.sum() == 1 else 0, fill="toself", fillcolor=BAND),
        line(times, observed, POINT, name="Observed", showlegend=True),
        line(ahead, predictions.fit, ALERT, 2, name="Forecast", showlegend=True, **style)
        | {"hovertext": texts, "hoverinfo": "text"},
    ]
    layout = {
        "xaxis": time_axis(future.times, np.append(times, ahead)),
        "yaxis": axis(column.title if column else predictions.scale, UP, automargin=True),
        "shapes": [guide("x", float(times[-1]))],
        **LEGEND,
    }
    caption = f"The band is the {fit.spec.level} {kind}."
    if not bounded.any():
        caption = f"There is no band. {predictions.why[0]}"
    return Figure("Forecast", traces, layout, "The table holds the forecasts.", caption)
