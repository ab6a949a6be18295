"""The values at which predictors are held. The Effects and Predict tabs share them, as options."""

from dash import html

from analysis.prediction.new_cases import Input, inputs_of, typed_value
from analysis.prediction.profiles import slider_step
from components.framework.cards import fitted_name, note
from components.framework.controls import binds, button, captioned, field, labelled, select, sets
from components.framework.frame import Node
from components.framework.view import View
from figures.names import short_name
from problems import Problem
from server.predictions import VALUE_PREFIX


def typed_text(view: View, own: Input) -> str:
    """What stands in the field, or the typical value where it is empty or no longer a choice."""
    text = view.visit.option(VALUE_PREFIX + own.name, "")
    usable = text in map(own.text, own.choices) if own.choices else text.strip()
    return text if usable else own.text(own.typical)


def held_value(view: View, own: Input) -> float:
    text = typed_text(view, own)
    if own.choices:
        return next(choice for choice in own.choices if own.text(choice) == text)
    return typed_value(view.fit.dataset, own.name, text)


def held_values(view: View) -> tuple[dict[str, float], dict[str, Problem]]:
    """Half-typed text must not blank the plots, so it gives the typical value, and a problem to show."""
    held, unread = {}, {}
    for name, own in inputs_of(view.fit).items():
        try:
            held[name] = held_value(view, own)
        except Problem as problem:
            held[name], unread[name] = own.typical, problem
    return held, unread


def value_field(view: View, own: Input) -> Node:
    """Its accessible name differs from that of the predictor's checkbox."""
    attributes = binds(VALUE_PREFIX + own.name) | labelled(f"Value of {own.name}")
    if own.choices:
        return select(map(own.text, own.choices), typed_text(view, own), attributes)
    typical = own.text(own.typical)
    shown = view.visit.options.get(VALUE_PREFIX + own.name)
    return field(typical if shown is None else shown, attributes, placeholder=typical)


def held_control(view: View, own: Input, value: float, problem: Problem | None) -> Node:
    slider = None
    if not own.choices and own.column.kind == "number":
        step = slider_step(own)
        ends = {"min": f"{own.low // step * step:.15g}", "max": f"{-(-own.high // step) * step:.15g}"}
        attributes = binds(VALUE_PREFIX + own.name) | labelled(f"Slider for {own.name}") | ends
        slider = field(value, attributes, type="range", step=f"{step:.15g}")
    return html.Div(
        [
            captioned(
                fitted_name(own.name, short_name(own.name, 24, view.dataset.columns)),
                value_field(view, own),
                True,
            ),
            slider,
            problem and note(f"{problem} Until then the plots use {own.text(value)}.", "alert"),
        ],
        className="held",
        key=own.name,
    )


def reset_button(view: View) -> Node:
    cleared = {VALUE_PREFIX + name: None for name in inputs_of(view.fit)}
    return button(
        "Reset", sets(cleared), look="plain", title="Back to a middle value, or the commonest level."
    )
