"""Classify: a logistic model's ROC curve, and its confusion table at a threshold."""

import dash_bootstrap_components as dbc
from dash import html, no_update

from analysis.diagnostics.classification import typed_threshold
from analysis.pipeline.features import Feature, needs
from components.framework import Node, View, panel
from components.framework.cards import card, note
from components.framework.controls import captioned, number_field
from components.framework.tables import html_table
from components.framework.wiring import attributes, binds, labelled
from components.tabs.diagnostics.binned import must_wait
from figures.diagnostics.binned import probabilities_figure, roc_figure
from problems import Problem
from reports.glm_tables import confusion_table

THRESHOLD, USUAL = "classify.threshold", "0.5"
ROC = "What every threshold would catch, against its false alarms. The diagonal is guessing."
TABLE = "A case is called an event where its predicted probability reaches the threshold."


@needs(Feature.PROBABILITIES)
def classify_tab(view: View) -> Node:
    if not view.spec.terms:
        raise Problem("There is no predictor to classify by.", "Tick one on the left.")
    text, unread = view.visit.option(THRESHOLD, USUAL), None
    try:
        threshold = typed_threshold(text)
    except Problem as problem:
        threshold, unread = float(USUAL), note(f"{problem.problem} Showing {USUAL}.", warning=True)

    field = captioned("Threshold", number_field(text, **binds(THRESHOLD)), inline=True)
    ends = attributes(min="0", max="1", step="0.01") | binds(THRESHOLD) | labelled("Threshold, by slider")
    slider = dbc.Input(type="range", value=f"{threshold:g}", class_name="form-range", **ends)
    table = panel(lambda: no_update if must_wait(view) else html_table(confusion_table(view.fit, threshold)))
    plot = panel(lambda: no_update if must_wait(view) else roc_figure(view.fit, threshold))
    spread = panel(lambda: no_update if must_wait(view) else probabilities_figure(view.fit, threshold))
    control = html.Div([field, slider, unread], className="held")
    cards = [card("ROC curve", plot, ROC), card("Confusion table", [control, spread, table], TABLE)]
    return html.Div(cards, className="cards pair")
