"""The Inference tab: the model in words, its tests, and each predictor's part in it."""

from collections.abc import Callable

from dash import html

from analysis.pipeline.result import Result
from components.framework import Node, View, dense, panel
from components.framework.cards import card, waiting
from components.framework.tables import html_table
from components.tabs.compare.caution import cautioned
from figures.figure import Figure
from figures.shares import shares_figure
from problems import Problem
from reports.equations import equations_table
from reports.glm_tables import deviance_table, margins_table, term_tests_table
from reports.inference_tables import anova_table, correlations_table, slopes_table, terms_table
from reports.sentences import sentences_table
from reports.table import Table

TESTS = (anova_table, terms_table, deviance_table, term_tests_table)  # Their p-values may follow a search.
SLOW, AT_ONCE_UP_TO = (term_tests_table, margins_table), 50_000  # Cells of the design.
# Each card's title, with what it draws of the fit, its look and its explanation.
Cards = dict[str, tuple[Callable[[Result], Table | Figure], str, str]]
LEADING: Cards = {
    "Average marginal effects": (margins_table, "wide", "What the ratios come to, in the response's units."),
    "Tests of each term": (term_tests_table, "wide", "Whether each term adds anything, as a whole."),
}
OF_THE_MODEL: Cards = {
    "Fitted equation": (equations_table, "wide prose", "The model written out, and for each group."),
    "Coefficients in words": (sentences_table, "wide prose", "What each coefficient says about these cases."),
    "Analysis of variance": (anova_table, "", "Whether the predictors together do better than none."),
    "Analysis of deviance": (deviance_table, "wide", "Whether the predictors together do better than none."),
}
OF_ITS_TERMS: Cards = {
    "Simple and partial slopes": (slopes_table, "", "Each predictor alone, and allowing for the others."),
    "Tests of terms": (terms_table, "wide", "Whether each term adds anything, as a whole."),
    "Shares of R²": (
        shares_figure,
        "tall",
        "What each term adds to the others, and the rest, which they share.",
    ),
    "Correlations": (correlations_table, "", "How closely each term goes with the response."),
}


def inference_tab(view: View) -> Node:
    if view.spec.response is None:
        raise Problem("Choose a response to begin.", "Then tick its predictors, to test them here.")
    shown = LEADING | OF_THE_MODEL | OF_ITS_TERMS if view.spec.terms else OF_THE_MODEL
    cards = [
        card(title, panel(_content, view, draw), explanation, className=look)
        for title, (draw, look, explanation) in shown.items()
        if view.family.offers(draw)
    ]
    if not view.spec.terms:
        cards.append(dense.P("Tick a predictor to see its test and its share.", className="message hint"))
    return html.Div(cards, className="cards inference")


def _content(view: View, draw: Callable[[Result], Table | Figure]) -> Node | Figure:
    if (
        draw in SLOW
        and view.fit.model.n * view.fit.model.rank > AT_ONCE_UP_TO
        and not view.visit.second_pass()
    ):
        return waiting("Working")
    if isinstance(drawn := draw(view.fit), Figure):
        return drawn
    return html_table(cautioned(view, drawn) if draw in TESTS else drawn)
