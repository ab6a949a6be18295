"""Forecast: the next periods, with a field for each column that the calendar does not give."""

import dash_bootstrap_components as dbc
import numpy as np
from dash import html, no_update

from analysis.lags import is_ordered
from analysis.prediction.forecast import forecast, is_recursive
from analysis.prediction.future import (
    UNKNOWN,
    Future,
    future_of,
    last_values,
    usual_horizon,
)
from components.framework import Node, View, dense, panel
from components.framework.cards import card, note
from components.framework.controls import captioned, number_field, row, select
from components.framework.panels import Content
from components.framework.tables import fitted_name, html_table
from components.framework.wiring import binds, labelled, one_of, sets
from components.tabs.diagnostics.residuals import must_wait
from components.tabs.ordering import order_bar, series_choices
from figures.names import short_name
from figures.series import forecast_figure
from problems import Problem
from reports.forecasts import forecast_table

PERIODS, SERIES, FUTURE = "forecast.periods", "forecast.series", "future"
STEPS_AT_ONCE = 24  # Of a forecast that feeds on itself. More wait for the second pass.


def forecast_tab(view: View) -> Node:
    fit = view.fit
    bar = panel(order_bar, view, "To forecast, say what orders the cases in time.")
    if not is_ordered(fit.spec):
        return html.Div(bar, className="ordered")
    usual, names = str(usual_horizon(fit)), series_choices(view)
    series = one_of(view.visit, SERIES, names or [""])
    given = view.visit.given(PERIODS)
    periods = number_field(usual if given is None else str(given), placeholder=usual, **binds(PERIODS))
    tools = [
        captioned("Series", select(names, series, 30, **binds(SERIES)), inline=True) if names else None,
        captioned("Periods ahead", periods, inline=True),
    ]
    horizon = view.visit.option(PERIODS, usual).strip() or usual
    body = [panel(_future_fields, view, series, horizon), panel(_forecast, view, series, horizon)]
    meaning = "It assumes that the model goes on holding. To test that, hold out the last part in Validation."
    return html.Div([bar, card("Forecast", body, meaning, tools, "forecast")], className="ordered")


def _option(series: str, name: str) -> str:
    """What is typed for one series is not carried over to another."""
    return f"{FUTURE}.{series}.{name}"


def _count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise Problem(f"“{text[:20]}” is not a number of periods.", "Give a whole number, such as 12.")
    return int(text)


def _future_fields(view: View, series: str, horizon: str) -> Node:
    try:
        future = future_of(view.fit, _count(horizon), {}, series)
    except Problem:  # The forecast says why, and the fields stay.
        future = future_of(view.fit, 1, {}, series)
    fields: list[Node] = []
    for name, source in future.sources.items():
        option = _option(series, name)
        field = dbc.Input(
            value=view.visit.option(option, ""),
            placeholder="Needed" if source == UNKNOWN else _unless_typed(future, name),
            autocomplete="off",
            **binds(option),
            **labelled(f"Future values of {name}"),
        )
        caption = fitted_name(name, short_name(name, 18, view.dataset.columns))
        fields.append(html.Div(captioned(caption, field, inline=True), key=option))
    last = last_values(view.fit, future)
    needed = {_option(series, name): last[name] for name in future.having(UNKNOWN)}
    if empty := {option: text for option, text in needed.items() if not view.visit.option(option, "")}:
        fields.append(dbc.Button("Keep the last values", color="light", **sets(empty)))
    how = "One value for all the periods, or one for each with spaces between."
    if len(needed) < len(future.sources):
        how += " Grey values are those that the data suggest."
    return row(*fields, note(how)) if fields else None


def _unless_typed(future: Future, name: str) -> str:
    """The first of the values that the file, or the column's own past, gives."""
    texts = future.cases.columns[name].texts(np.arange(len(future.cases)))
    if len(set(texts)) == 1:
        return texts[0]
    return " ".join([*texts[:3], "…"] if len(texts) > 3 else texts)


def _forecast(view: View, series: str, horizon: str) -> Content:
    fit, count = view.fit, _count(horizon)
    long = is_recursive(fit) and count > STEPS_AT_ONCE
    if must_wait(view) or (long and not view.visit.second_pass()):
        return no_update
    asked = future_of(fit, count, {}, series).sources
    typed = {name: view.visit.option(_option(series, name), "") for name in asked}
    future = future_of(fit, count, typed, series)
    predictions = forecast(fit, future)
    plot = dense.Plot(forecast_figure(fit, future, predictions))
    return [plot, html_table(forecast_table(fit, future, predictions))]
