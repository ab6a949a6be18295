"""The Inference tab: the model in words, its tests, and each predictor's part in it."""

from collections.abc import Callable

from dash import html

from components.framework import Node, View, dense, panel
from components.framework.cards import card, waiting
from components.framework.controls import switch
from components.framework.tables import html_table
from components.framework.wiring import one_of
from components.tabs.compare.caution import cautioned
from figures.figure import Figure
from figures.shares import shares_figure
from problems import Problem
from reports.equations import equations_table
from reports.glm_tables import TYPES as DEVIANCE_TYPES
from reports.glm_tables import deviance_table, margins_table, term_tests_table
from reports.inference_tables import TYPES, anova_table, correlations_table, one_type_table, slopes_table
from reports.sentences import sentences_table
from reports.table import Table

TYPE = "inference.type"
TESTS = (anova_table, one_type_table, deviance_table, term_tests_table)  # Their p-values may follow a search.
SLOW, AT_ONCE_UP_TO = (term_tests_table, margins_table), 50_000  # Cells of the design.
TYPED = (one_type_table, term_tests_table)
Draw = Callable[..., Table | Figure]
WHOLE_TERMS = "Whether each term adds anything, as a whole."
# Each card's title, with what it draws of the fit, its look and its explanation.
CARDS: list[tuple[str, Draw, str, str]] = [
    ("Tests of terms", one_type_table, "", WHOLE_TERMS),
    (
        "Shares of R²",
        shares_figure,
        "tall",
        "What each term adds to the others, and the rest, which they share.",
    ),
    ("Tests of terms", term_tests_table, "", WHOLE_TERMS),
    ("Average marginal effects", margins_table, "", "What the ratios come to, in the response's units."),
    ("Fitted equation", equations_table, "wide prose", "The model written out, and for each group."),
    ("Coefficients in words", sentences_table, "wide prose", "What each coefficient says about these cases."),
    ("Analysis of variance", anova_table, "wide", "Whether the predictors together do better than none."),
    ("Analysis of deviance", deviance_table, "wide", "Whether the predictors together do better than none."),
    ("Simple and partial slopes", slopes_table, "", "Each predictor alone, and allowing for the others."),
    ("Correlations", correlations_table, "", "How closely each term goes with the response."),
]
WITHOUT_TERMS = (equations_table, sentences_table, anova_table, deviance_table)


def inference_tab(view: View) -> Node:
    if view.spec.response is None:
        raise Problem("Choose a response to begin.", "Then tick its predictors, to test them here.")
    types = [html.Span("Type"), switch("Type of test", TYPE, *_types(view))]
    cards = [
        card(title, panel(_content, view, draw), explanation, types if draw in TYPED else (), look)
        for title, draw, look, explanation in CARDS
        if view.family.offers(draw) and (view.spec.terms or draw in WITHOUT_TERMS)
    ]
    if not view.spec.terms:
        cards.append(dense.P("Tick a predictor to see its test and its share.", className="message hint"))
    return html.Div(cards, className="cards inference")


def _types(view: View) -> tuple[list[str], str]:
    """Those on offer, and the one that is shown."""
    offered = list(TYPES if view.family.offers(one_type_table) else DEVIANCE_TYPES)
    return offered, one_of(view.visit, TYPE, offered, "II")


def _content(view: View, draw: Draw) -> Node | Figure:
    if (
        draw in SLOW
        and view.fit.model.n * view.fit.model.rank > AT_ONCE_UP_TO
        and not view.visit.second_pass()
    ):
        return waiting("Working")
    drawn = draw(view.fit, _types(view)[1]) if draw in TYPED else draw(view.fit)
    if isinstance(drawn, Figure):
        return drawn
    return html_table(cautioned(view, drawn) if draw in TESTS else drawn)
