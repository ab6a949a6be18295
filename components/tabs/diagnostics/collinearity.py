"""Collinearity: how far the predictors say the same thing."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.diagnostics.collinearity import decisive_cases, single_columns, term_overlaps, with_intercept
from components.cases.selection import SelectCases
from components.framework import Node, View, dense, panel
from components.framework.cards import card, points_card
from components.framework.controls import captioned, select
from components.framework.panels import message
from components.framework.tables import html_table
from components.framework.wiring import binds, sends
from figures.diagnostics.collinearity import correlation_figure, overlap_figure
from problems import Problem
from reports.collinearity import Remark, collinearity_remarks, overlap_table

TERM = "collinearity.term"


def collinearity_tab(view: View) -> Node:
    fit = view.fit
    if len(fit.spec.terms) < 2:
        raise Problem("Collinearity is overlap among predictors, so it takes two.", "Tick another predictor.")
    each = "Each term regressed on all the others. The response plays no part."
    pairs = "Pairs only: three predictors can be collinear with no strong pair among them."
    cards = [
        card("What it comes to", panel(remarks, view)),
        card("Overlap among the terms", panel(lambda: html_table(overlap_table(view.fit))), each),
        card("Correlations", panel(lambda: correlation_figure(view.fit)), pairs),
        _against_the_others(view),
    ]
    crowded = len(fit.spec.terms) > 8
    return html.Div(cards, className="cards collinearity crowded" if crowded else "cards collinearity")


def remarks(view: View) -> Node:
    items = [*map(_remark, collinearity_remarks(view.fit))]
    return dense.Ul(items, className="remarks scrolling", tabIndex=0)


def _remark(remark: Remark) -> Node:
    show = None
    if remark.case:
        show = dbc.Button("Select the case", color="link", **sends(SelectCases((remark.case,))))
    return html.Li([html.B(remark.headline), " ", html.Span(remark.detail, className="hint"), " ", show])


def _against_the_others(view: View) -> Node:
    """It opens on a term that one case decides, or else on the most collinear."""
    fit, title = view.fit, "Against the others"
    terms = {str(term): term for term in single_columns(with_intercept(fit))}
    if not terms:
        return card(title, message(Problem("Every term here has several columns.", "See their GVIF.")))
    worst = sorted(term_overlaps(fit), key=lambda overlap: -round(overlap.inflation, 6))
    likely = [*(str(case.term) for case in decisive_cases(fit)), *(str(one.term) for one in worst)]
    wanted = [view.visit.option(TERM, ""), *likely]
    chosen = next(key for key in wanted if key in terms)
    names = {key: term.name for key, term in terms.items()}
    meaning = "A tight line is collinearity. A case far along it can create it; far off, hide it."
    chooser = captioned("Term", select(names, chosen, most=22, **binds(TERM)), inline=True)
    return points_card(view, title, meaning, overlap_figure, terms[chosen], tools=[chooser])
