"""The Overview tab: the table and the plots that change with every edit."""

from dash import html

from components.framework import Node, View, panel
from components.framework.cards import card, points_card
from components.tabs.overview.coefficients import coefficients, open_pages
from components.tabs.overview.picture import picture_card, shows_fit
from components.tabs.overview.room import LOW_PLOT, Room
from components.tabs.overview.start import candidates, distribution
from figures.leverage import leverage_figure
from figures.studentized import studentized_figure
from problems import Problem
from reports.by_term import count_rows

COEFFICIENTS = "Each predictor's association with the response, after allowing for the others."
RESPONSE = "The variation that the model is to account for."
CANDIDATES = "The variables that would account for most of the response, each by itself."
RESIDUALS = "Each miss in standard errors. Look for bends, a fan, and cases far beyond ±2."
LEVERAGE = "How unusual each case's predictors are. 2p/n is twice the mean."


def overview(view: View) -> Node:
    if view.spec.response is None:
        raise Problem("Choose a response to begin.", "It is the variable to explain. Then tick predictors.")
    room = Room.of(view)
    limits = room.rows_over(LOW_PLOT) - 1, room.rows_over(0) - 2  # Less the notes.
    table = card("Coefficients", panel(coefficients, view, *limits), COEFFICIENTS)
    if not view.spec.terms:
        response = card("The response", panel(distribution, view), RESPONSE)
        best = card("Best candidates", panel(candidates, view), CANDIDATES)
        return html.Div([table, response, best], className="overview bare")
    notes = (
        bool(view.fit.encoding.levels) + view.spec.covariance.robust + 0.6 * min(len(view.spec.reasons), 3)
    )
    arrangement = room.arrangement(count_rows(view.fit, open_pages(view, *limits)) + notes, shows_fit(view))
    cards = [
        table,
        picture_card(view, room, arrangement),
        points_card(view, "Studentized residuals", RESIDUALS, studentized_figure),
        card("Leverage", panel(lambda: leverage_figure(view.drawn, view.selected)), LEVERAGE),
    ]
    return html.Div(cards, className=f"overview {arrangement}")
