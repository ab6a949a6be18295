"""The Inference tab: the model in words, its tests, and each predictor's part in it."""

from collections.abc import Callable

from dash import html

from analysis.pipeline.result import Result
from components.choosing.caution import cautioned
from components.framework.cards import html_table, panel_card
from components.framework.frame import Node
from components.framework.view import View
from figures.shares import shares_figure
from problems import Problem
from reports.equations import equations_table
from reports.inference_tables import anova_table, correlations_table, slopes_table, terms_table
from reports.sentences import sentences_table
from reports.table import Table

TESTS = (anova_table, terms_table)  # Their p-values may follow a search.


def inference_tab(view: View) -> Node:
    if view.spec.response is None:
        raise Problem("Choose a response to begin.", "Then tick its predictors, to test them here.")

    def table_card(title: str, table: Callable[[Result], Table], explanation: str, look: str = "") -> Node:
        if not view.spec.family.offers(table):
            return None
        return panel_card(
            title,
            lambda: html_table(cautioned(view, table(view.fit)) if table in TESTS else table(view.fit)),
            depends=view.model_key,
            explanation=explanation,
            className=look,
        )

    cards = [
        table_card(
            "Fitted equation", equations_table, "The model written out, and for each group.", "wide prose"
        ),
        table_card(
            "Coefficients in words",
            sentences_table,
            "What each coefficient says about these cases.",
            "wide prose",
        ),
        table_card(
            "Analysis of variance",
            anova_table,
            "Whether the predictors together do better than none.",
        ),
    ]
    if not view.spec.terms:
        hint = html.P("Tick a predictor to see its test and its share of R².", className="message hint")
        return html.Div([*cards, hint], className="cards inference")
    cards += [
        table_card(
            "Simple and partial slopes",
            slopes_table,
            "Each predictor alone, and after allowing for the others.",
        ),
        table_card(
            "Tests of terms",
            terms_table,
            "Whether each term adds anything, as a whole.",
            "wide",
        ),
        panel_card(
            "Shares of R²",
            lambda: shares_figure(view.fit),
            depends=view.model_key,
            explanation="What each term adds to the others, and the rest of R², which they share.",
            className="tall",
        )
        if view.spec.family.offers(shares_figure)
        else None,
        table_card("Correlations", correlations_table, "How closely each term goes with the response."),
    ]
    return html.Div(cards, className="cards inference")
