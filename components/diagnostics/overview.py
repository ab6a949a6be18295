"""The Overview tab: the four panels that change with every edit."""

from dataclasses import replace

from dash import html

from analysis.pipeline.notes import model_notes
from components.choosing.caution import search_notes
from components.framework.cards import html_table, panel_card, points_card
from components.framework.frame import Node
from components.framework.view import View
from data.notes import quoted
from figures.leverage import leverage_figure
from figures.matrix import matrix_figure
from figures.studentized import studentized_figure
from problems import Problem
from reports.model_tables import coefficients_table


def overview(view: View) -> Node:
    if view.spec.response is None:
        raise Problem(
            "Choose a response to begin.", "It is the variable to explain. Then tick its predictors."
        )
    with_selection = (view.plot_key, view.window.selection)
    pairs = len(view.spec.predictors)
    # A matrix of many cells samples sooner than the other plots, and a histogram marks its own selection.
    matrix_key = view.plot_key if 0 < pairs <= 3 else with_selection
    return html.Div(
        [
            panel_card(
                "Coefficients",
                coefficients,
                view,
                depends=view.model_key,
                explanation="Each predictor's association with the response, after allowing for the others.",
            ),
            panel_card(
                "Scatterplot matrix" if pairs > 1 else "Scatterplot" if pairs else "The response",
                lambda: matrix_figure(view.fit, view.selected, view.colour_by),
                depends=matrix_key,
                explanation="Each pair of variables, with the response on top and correlations below.",
            ),
            points_card(
                view,
                "Studentized residuals",
                studentized_figure,
                explanation="Each miss in standard errors. Look for bends, a fan, and cases far beyond ±2.",
            ),
            panel_card(
                "Leverage",
                lambda: leverage_figure(view.drawn, view.selected),
                depends=with_selection,
                explanation="How unusual each case's predictors are. 2p/n is twice the mean.",
            ),
        ],
        className="overview crowded" if pairs > 6 else "overview",
    )


def coefficients(view: View) -> Node:
    table = coefficients_table(view.fit, view.previous_fit)
    # Entries that the reader took for missing are named beside the model that loses those cases.
    gaps = [quoted(loss.column) for loss in view.fit.sample.losses if loss.column]
    reading = [note for note in view.dataset.notes if any(name in note for name in gaps)]
    notes = [*search_notes(view), *model_notes(view.fit), *table.notes, *reading]
    return html_table(replace(table, notes=notes))
