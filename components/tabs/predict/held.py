"""The values at which predictors are held. Effects and Predict share them, as options."""

from contextlib import suppress
from dataclasses import replace

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.dataset import Dataset
from analysis.grammar.expression import Call, display_name
from analysis.grammar.functions.dates import SEASONS
from analysis.grammar.variables import evaluate
from analysis.prediction.inputs import varied_variables
from analysis.prediction.new_cases import Input, held_inputs, inputs_of, typed_value
from analysis.prediction.profiles import slider_step
from components.framework import Component, Node, View
from components.framework.cards import note
from components.framework.controls import captioned, select
from components.framework.tables import fitted_name
from components.framework.wiring import attributes, binds, labelled, sets
from figures.names import short_name
from problems import Problem
from server.predictions import VALUE_PREFIX


def typed_text(view: View, own: Input) -> str:
    """What stands in the field, or the typical value where it is empty or no longer a choice."""
    text = view.visit.option(VALUE_PREFIX + own.name, "")
    usable = text in map(own.text, own.choices) if own.choices else text.strip()
    return text if usable else _season_of_date(view, own) or own.text(own.typical)


def _season_of_date(view: View, own: Input) -> str:
    """Until a season is chosen it is that of the date which is held, so the prediction is that date's."""
    season = varied_variables(view.fit).get(own.name)
    if not (isinstance(season, Call) and season.function in SEASONS):
        return ""
    if date := held_inputs(view.fit).get(display_name(season.arguments[0])):
        with suppress(Problem):
            new = Dataset.of([replace(date.column, values=np.array([held_value(view, date)]))])
            text = evaluate(season, new, view.fit.dataset).texts(np.arange(1))[0]
            if text in map(own.text, own.choices):
                return text
    return ""


def held_value(view: View, own: Input) -> float:
    text = typed_text(view, own)
    if own.choices:
        return next(choice for choice in own.choices if own.text(choice) == text)
    return typed_value(view.fit.dataset, own.name, text)


def held_values(view: View) -> tuple[dict[str, float], dict[str, Problem]]:
    """Half-typed text must not blank the plots, so it gives the typical value, and a problem to show."""
    held, unread = {}, {}
    for name, own in held_inputs(view.fit).items():
        try:
            held[name] = held_value(view, own)
        except Problem as problem:
            held[name], unread[name] = own.typical, problem
    return held, unread


def value_field(view: View, own: Input, if_empty: str = "") -> Component:
    """Its accessible name differs from that of the predictor's checkbox."""
    binding = binds(VALUE_PREFIX + own.name) | labelled(f"Value of {own.name}")
    if own.choices:
        return select(map(own.text, own.choices), typed_text(view, own), **binding)
    typical = own.text(own.typical)
    shown = view.visit.given(VALUE_PREFIX + own.name)
    return dbc.Input(
        value=typical if shown is None else str(shown), placeholder=if_empty or typical, **binding
    )


def held_control(view: View, own: Input, value: float, problem: Problem | None) -> Node:
    slider = None
    if not own.choices and own.column.kind == "number":
        step = slider_step(own)
        ends = attributes(min=f"{own.low // step * step:.15g}", max=f"{-(-own.high // step) * step:.15g}")
        binding = attributes(step=f"{step:.15g}", aria_label=f"Slider for {own.name}", **ends)
        binding |= binds(VALUE_PREFIX + own.name)
        slider = dbc.Input(value=f"{value:.15g}", type="range", class_name="form-range", **binding)
    name = fitted_name(own.name, short_name(own.name, 24, view.dataset.columns))
    doubt = note(f"{problem} Until then the plots use {own.text(value)}.", warning=True) if problem else None
    parts = [captioned(name, value_field(view, own), True), slider, doubt]
    return html.Div(parts, className="held", key=own.name)


def reset_button(view: View) -> Node:
    cleared = {VALUE_PREFIX + name: None for name in inputs_of(view.fit) | held_inputs(view.fit)}
    title = "Back to a middle value, or the commonest level."
    return dbc.Button("Reset", color="plain", title=title, **sets(cleared))
