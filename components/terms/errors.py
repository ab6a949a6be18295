"""The choice of standard errors, with its clusters or lags, among the model's options."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.circularity import outcome_columns
from analysis.building.standard_errors import SetErrors
from analysis.grammar.expression import Expression, call, display_name, formula_text
from analysis.grammar.variables import evaluate
from analysis.model.edits import AddTerms, DropTerms
from analysis.model.spec import Term
from analysis.pipeline.covariance import COVARIANCES, Clustered, NeweyWest
from components.framework import Node, View
from components.framework.cards import explained, note
from components.framework.controls import captioned, checkbox, select
from components.framework.wiring import labelled, opens, sends, toggles

KINDS = {key: kind.label() for key, kind in COVARIANCES.items()}


def error_options(view: View) -> list[Node]:
    spec = view.spec
    covariance, own = spec.covariance, outcome_columns(spec)
    kinds = KINDS | {covariance.key: covariance.label()}
    kind = select(kinds, covariance.key, name="kind", **sends(SetErrors), **labelled("Standard errors"))
    by = covariance.by if isinstance(covariance, Clustered) else None
    chosen = display_name(by) if by else ""
    choices = {name: name or "Nothing" for name in ("", *view.dataset.columns, chosen) if name not in own}
    cluster = select(choices, chosen, 34, name="cluster", **sends(SetErrors), **labelled("Cluster by"))
    options: list[Node] = [
        html.Div([captioned("Standard errors", kind), note("For uneven spread, or waves in time.")]),
        html.Div([captioned("Cluster by", cluster), note("Where one group's cases have errors alike.")]),
    ]
    if isinstance(covariance, NeweyWest):
        given = "" if covariance.lags is None else str(covariance.lags)
        asking = sends(SetErrors, kind=covariance.key) | labelled("Lags")
        lags = dbc.Input(
            value=given, name="lags", placeholder="By a rule of thumb", autocomplete="off", **asking
        )
        options.append(html.Div([captioned("Lags", lags), note("How many periods a wave may last.")]))
        order = f"In order of {spec.order}." if spec.order else "In the file's order."
        options.append(
            html.Div([dbc.Button("Order the cases", color="light", **opens("order")), note(order)])
        )
    if spec.response and (group := by or (spec.order and spec.order.panel)):
        options.append(_fixed_effects(view, group))
    return options


def _fixed_effects(view: View, group: Expression) -> Node:
    category = group if evaluate(group, view.dataset).kind == "category" else call("factor", group)
    name, text = display_name(group), formula_text(category)
    meaning = f"Gives each {name} a level of its own, so that only differences within one are used."
    present = Term((category,)) in view.spec.terms
    label = explained(f"Fixed effects for {name}", meaning)
    return checkbox(label, present, "fixed-effects", **toggles(AddTerms(text), DropTerms(text)))
