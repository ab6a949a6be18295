"""The plots that check the conditions for regression."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis.dataset import Column, Floats, Ints, largest
from analysis.diagnostics.normality import normal_quantiles
from analysis.diagnostics.residuals import (
    predictions_vary,
    require_residuals,
    shown_residuals,
    weighted_residuals,
)
from analysis.diagnostics.smoother import level_means, smooth
from analysis.grammar.expression import display_name
from analysis.pipeline.features import Feature, needs
from analysis.pipeline.result import Result
from analysis.wording.formats import number
from figures.figure import ALERT, GUIDE, UP, Cloud, Figure, Trace, axis, guide, line
from figures.histogram import histogram_figure
from figures.points import NO_ROWS, Drawn, case_traces, named_cases, positions_of, variable_axis
from figures.series import times_of
from figures.studentized import predicted_axis, studentized_positions

MAX_NAMED, NAMED_BEYOND = 3, 2.5
MAX_JOINED = 200
RESIDUAL_KINDS = {"raw": "Raw", "studentized": "Studentized", "standardized": "Internally Studentized"}
ENVELOPE = "rgba(138, 148, 160, 0.2)"


def predicted_column(fit: Result) -> Column:
    assert fit.spec.response
    with np.errstate(all="ignore"):  # An exact fit has predictions, though no Studentized residuals.
        predicted, _ = studentized_positions(fit)
    return Column(f"Predicted {display_name(fit.spec.response)}", "number", predicted)


@needs(Feature.NORMAL_ERRORS)
def residuals_figure(drawn: Drawn, against: Column | None = None, colour_by: Column | None = None) -> Figure:
    """Against any number, date or category, in the model or not; by default, the predicted values."""
    fit = drawn.fit
    require_residuals(fit)
    column, evidence = against or predicted_column(fit), weighted_residuals(fit)
    if column.dictionary is not None:
        places, means = level_means(column.values, evidence)
        trend = _curve((places[:, None] + [-0.35, 0.35, np.nan]).ravel(), np.repeat(means, 3))
    else:
        trend = _smoother(column.values, evidence) if against or predictions_vary(fit) else _curve([], [])
    lacking = 0 if column.missing is None or not against else int(column.missing[fit.sample.rows].sum())
    layout = {
        "xaxis": variable_axis(column, among=fit.dataset.columns) if against else predicted_axis(fit),
        "yaxis": axis(_residual_name(fit), automargin=True),
        "shapes": [guide("y", 0)],
    }
    return _scatter(
        f"Residuals against {column.name}",
        drawn,
        (positions_of(column), shown_residuals(fit)),
        layout,
        colour_by,
        over=[trend],
        remark=f"{lacking:,} not drawn: {column.name} is missing." if lacking else "",
    )


@needs(Feature.NORMAL_ERRORS)
def order_figure(drawn: Drawn, by: Column | None = None, colour_by: Column | None = None) -> Figure:
    """Residuals in the model's order, or in that of a column. A short series is joined up."""
    fit = drawn.fit
    several = fit.dataset.panel and by is None
    by = by or times_of(fit)
    figure, residuals = residuals_figure(drawn, by, colour_by), weighted_residuals(fit)
    if len(drawn.rows) <= MAX_JOINED and not several:
        rows = np.flatnonzero(np.isfinite(residuals + by.values))
        rows = rows[np.argsort(by.values[rows], kind="stable")]
        figure.data.insert(0, line(by.values[rows], residuals[rows], GUIDE, 0.7))
    return replace(figure, name="Residuals in order")


@needs(Feature.NORMAL_ERRORS)
def spread_figure(drawn: Drawn, colour_by: Column | None = None) -> Figure:
    fit = drawn.fit
    require_residuals(fit)
    level, sizes = predicted_column(fit), np.sqrt(np.abs(fit.per_case.standardized))
    trend = [_smoother(level.values, sizes)] if predictions_vary(fit) else []
    layout = {"xaxis": predicted_axis(fit), "yaxis": axis("√|std. residual|", rangemode="tozero")}
    return _scatter("Spread against level", drawn, (level.values, sizes), layout, colour_by, over=trend)


@needs(Feature.NORMAL_ERRORS)
def normal_figure(drawn: Drawn, colour_by: Column | None = None) -> Figure:
    require_residuals(drawn.fit)
    quantiles = normal_quantiles(drawn.fit)
    at, outline = quantiles.at, np.append(quantiles.low, quantiles.high[::-1])
    band = line(np.append(at, at[::-1]), outline, ENVELOPE, 0, fill="toself", fillcolor=ENVELOPE)
    # With few residual degrees of freedom the band's ends are vast, and would squash the cases.
    studentized = drawn.fit.per_case.studentized
    ends = min(np.nanmin(studentized), -3.0), max(np.nanmax(studentized), 3.0)
    margin = 0.1 * (ends[1] - ends[0])
    up = axis("Studentized residual", range=[float(ends[0] - margin), float(ends[1] + margin)])
    return _scatter(
        "Normal quantile plot",
        drawn,
        (quantiles.scores, studentized),
        {"xaxis": axis("Normal score"), "yaxis": up},
        colour_by,
        under=[band, line(at, quantiles.middle, GUIDE, 1, dash="dot")],
    )


@needs(Feature.NORMAL_ERRORS)
def residual_histogram(fit: Result, selected: Ints = NO_ROWS, kind: str = "raw") -> Figure:
    """`kind` is one of RESIDUAL_KINDS."""
    require_residuals(fit)
    name, values = _residual_name(fit), weighted_residuals(fit)
    if kind != "raw":
        figures = getattr(fit.per_case, kind)
        name, values = f"{RESIDUAL_KINDS[kind]} residual", np.where(np.isfinite(figures), figures, np.nan)
    return histogram_figure(name, values, selected, _uncounted(fit), normal=True)


def observed_figure(drawn: Drawn, colour_by: Column | None = None) -> Figure:
    """It has meaning for an exact fit too."""
    fit = drawn.fit
    assert fit.spec.response
    predicted, observed = predicted_column(fit), fit.sample.response
    ends = np.array([extreme(predicted.values[drawn.rows]) for extreme in (np.nanmin, np.nanmax)])
    layout = {
        "xaxis": predicted_axis(fit),
        "yaxis": axis(f"Observed {display_name(fit.spec.response)}", UP, automargin=True),
    }
    positions, name = (predicted.values, observed), "Observed against predicted"
    return _scatter(
        name, drawn, positions, layout, colour_by, under=[line(ends, ends)], remark=fit.model.why_untestable
    )


def _residual_name(fit: Result) -> str:
    return "Weighted residual" if fit.spec.weights else "Residual"


def _curve(x: object, y: object) -> Trace:
    return line(x, y, ALERT, 2)


def _smoother(x: Floats, y: Floats) -> Trace:
    return _curve(*smooth(x, y))


def _uncounted(fit: Result) -> str:
    forced = int((fit.per_case.leverage == 1).sum())
    return f"{forced:,} fitted exactly (flagged, or leverage 1): not counted." if forced else ""


def _scatter(
    name: str,
    drawn: Drawn,
    positions: tuple[Floats, Floats],
    layout: dict[str, Any],
    colour_by: Column | None,
    under: list[Trace] | None = None,
    over: list[Trace] | None = None,
    remark: str = "",
) -> Figure:
    """The cases in linked selection, with the furthest few named."""
    fit, (x, y) = drawn.fit, positions
    rows = drawn.ordinary[np.isfinite(x[drawn.ordinary] + y[drawn.ordinary])]
    extreme = rows[largest(np.abs(fit.per_case.studentized[rows]), MAX_NAMED, above=NAMED_BEYOND)]
    cases = case_traces(drawn, x, y, colour_by=colour_by)
    furthest = ", ".join(
        f"{label} at {number(x[row], 3)}, {number(y[row], 3)}"
        for label, row in zip(fit.dataset.labels(extreme), extreme, strict=True)
    )
    remarks = [remark, _uncounted(fit) if fit.model.rss else "", drawn.caption]
    return Figure(
        name,
        [*(under or []), *cases, *(over or []), named_cases(drawn, extreme, x, y)],
        layout,
        f"Furthest from the fit: {furthest}." if furthest else "No case is far from the fit.",
        " ".join(filter(None, remarks)),
        [Cloud(lambda: [(np.where(np.isnan(shown_residuals(fit)), np.nan, x), y)])],
    )
