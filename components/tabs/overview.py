"""The Overview tab: the four panels that change with every edit."""

from dataclasses import replace

from dash import html

from analysis.pipeline.notes import model_notes
from components.framework import Node, View, panel
from components.framework.cards import card, points_card
from components.framework.controls import switch
from components.framework.tables import html_table
from components.framework.wiring import one_of
from components.tabs.compare.caution import search_notes
from data.notes import quoted
from figures.figure import Figure
from figures.fitted_curve import fitted_curve_figure
from figures.leverage import leverage_figure
from figures.matrix import matrix_figure
from figures.points import ALL_DRAWN_UP_TO, NO_ROWS
from figures.studentized import studentized_figure
from problems import Problem
from reports.model_tables import coefficients_table

COEFFICIENTS = "Each predictor's association with the response, after allowing for the others."
MATRIX = "Each pair of variables, with the response on top and correlations below."
CURVE = "The prediction over the cases. With several predictors, it is drawn along their combination."
PICTURE, PICTURES = "overview.picture", ("Curve", "Matrix")
RESIDUALS = "Each miss in standard errors. Look for bends, a fan, and cases far beyond ±2."
LEVERAGE = "How unusual each case's predictors are. 2p/n is twice the mean."


def overview(view: View) -> Node:
    if view.spec.response is None:
        raise Problem("Choose a response to begin.", "It is the variable to explain. Then tick predictors.")
    pairs = len(view.spec.predictors)
    scatter = "Scatterplot matrix" if pairs > 1 else "Scatterplot" if pairs else "The response"
    cards = [
        card("Coefficients", panel(coefficients, view), COEFFICIENTS),
        _data_card(view, scatter),
        points_card(view, "Studentized residuals", RESIDUALS, studentized_figure),
        card("Leverage", panel(lambda: leverage_figure(view.drawn, view.selected)), LEVERAGE),
    ]
    curve = view.family.offers(fitted_curve_figure) and one_of(view.visit, PICTURE, PICTURES) == "Curve"
    return html.Div(cards, className="overview crowded" if pairs > 6 and not curve else "overview")


def _data_card(view: View, scatter: str) -> Node:
    if not (view.spec.terms and view.family.offers(fitted_curve_figure)):
        return card(scatter, panel(matrix, view), MATRIX)
    shown = one_of(view.visit, PICTURE, PICTURES)
    tools = [switch("Picture", PICTURE, PICTURES, shown)] if len(view.spec.predictors) > 1 else []
    if shown == "Matrix" and tools:
        return card(scatter, panel(matrix, view), MATRIX, tools)
    return points_card(view, "Fitted curve", CURVE, fitted_curve_figure, tools=tools)


def matrix(view: View) -> Figure:
    # The browser marks the selection, except in a histogram or a sample. Many cells are sampled sooner.
    whole = 0 < len(view.spec.predictors) <= 3 and len(view.dataset) <= ALL_DRAWN_UP_TO
    return matrix_figure(view.fit, NO_ROWS if whole else view.selected, view.colour_by)


def coefficients(view: View) -> Node:
    table = coefficients_table(view.fit, view.previous_fit)
    # Entries that the reader took for missing are named beside the model that loses those cases.
    lacking = [view.dataset.column(loss.column) for loss in view.fit.sample.losses if loss.column]
    gaps = [quoted(own.original or own.name) for own in lacking]
    reading = [note for note in view.dataset.notes if any(name in note for name in gaps)]
    notes = [*search_notes(view), *model_notes(view.fit, brief=True), *table.notes, *reading]
    return html_table(replace(table, notes=notes))
