"""The Overview tab: the table and the plots that change with every edit."""

from dataclasses import replace

from dash import html

from analysis.dataset import Column
from components.framework import Node, View, panel
from components.framework.cards import card, points_card
from components.tabs.overview.coefficients import coefficients, open_pages
from components.tabs.overview.picture import picture_card, picture_shape
from components.tabs.overview.room import LOW_PLOT, Room
from components.tabs.overview.start import candidates, distribution
from figures.figure import Figure, axis
from figures.leverage import leverage_figure
from figures.points import Drawn
from figures.scatter import resized
from figures.studentized import NAMED_IF_SMALL, studentized_figure
from problems import Problem
from reports.by_term import count_rows

COEFFICIENTS = "Each predictor's association with the response, after allowing for the others."
RESPONSE = "The variation that the model is to account for."
CANDIDATES = "The variables that would account for most of the response, each by itself."
RESIDUALS = (
    "Each miss in standard errors. Look for bends, a fan, and cases far beyond ±2. The dashed limit is "
    "Bonferroni's, at 5%. A case with leverage 1 has no residual to show."
)
LEVERAGE = "How unusual each case's predictors are. 2p/n is twice the mean. ▲ marks a very low bar."


def overview(view: View) -> Node:
    if view.spec.response is None:
        raise Problem("Choose a response to begin.", "It is the variable to explain. Then tick predictors.")
    room = Room.of(view)
    limits = int(room.rows_over(LOW_PLOT)) - 1, int(room.rows_over(0)) - 2  # Less the notes.
    table = card("Coefficients", panel(coefficients, view, *limits, room.is_narrow), COEFFICIENTS)
    rows = _table_rows(view, *limits)
    arrangement = room.arrangement(rows, picture_shape(view))
    if not view.spec.terms:
        response = card("The response", panel(distribution, view), RESPONSE)
        best = card("Best candidates", panel(candidates, view), CANDIDATES)
        look = "overview bare column" if arrangement == "column" else "overview bare"
        return html.Div([table, response, best], className=look)
    small = room.diagnostics_are_small(arrangement, rows)
    cards = [
        table,
        picture_card(view, room, arrangement),
        points_card(view, "Studentized residuals", RESIDUALS, residuals, small),
        card(
            "Leverage",
            panel(leverage, view, small or (arrangement == "beside" and room.width < 1_300)),
            LEVERAGE,
        ),
    ]
    return html.Div(cards, className=f"overview {arrangement}")


def residuals(drawn: Drawn, small: bool, colour_by: Column | None) -> Figure:
    """Its axes are brief. A small one has smaller points and fewer names."""
    figure = studentized_figure(drawn, colour_by, small=small)
    axes = {"xaxis": figure.layout["xaxis"] | {"minexponent": 4}, "yaxis": axis("Studentized")}
    return replace(figure, data=resized(figure.data, 0.75 if small else 1), layout=figure.layout | axes)


def leverage(view: View, small: bool) -> Figure:
    if not small:
        return leverage_figure(view.drawn, view.selected)
    figure = leverage_figure(view.drawn, view.selected, NAMED_IF_SMALL)
    return replace(figure, data=resized(figure.data, 0.75))


def _table_rows(view: View, comfortable: int, most: int) -> float:
    """With a guess at its notes, and at the reasons under its flags."""
    fit, pages = view.fit, open_pages(view, comfortable, most)
    hidden = {fold.term for fold, page in pages.items() if not page}
    baselines = any(term.members & fit.encoding.levels.keys() for term in set(fit.spec.terms) - hidden)
    notes = baselines + fit.spec.covariance.robust + min(len(fit.encoding.columns) - len(fit.estimated), 3)
    reasons = len(fit.sample.flagged) if fit.spec.reasons and None not in hidden else 0
    return count_rows(fit, pages) + 0.8 * notes + 0.6 * reasons
