"""The Collinearity tab: how far the predictors say the same thing."""

from dash import html

from analysis.diagnostics.collinearity import decisive_cases, single_columns, term_overlaps, with_intercept
from components.cases.selection import SelectCases
from components.framework.cards import card, html_table, panel_card, points_card
from components.framework.controls import binds, button, captioned, select, sends
from components.framework.frame import Node, message
from components.framework.view import View
from figures.diagnostics.collinearity import correlation_figure, overlap_figure
from problems import Problem
from reports.collinearity import Remark, collinearity_remarks, overlap_table

TERM = "collinearity.term"


def collinearity_tab(view: View) -> Node:
    fit = view.fit
    if len(fit.spec.terms) < 2:
        raise Problem("Collinearity is overlap among predictors, so it takes two.", "Tick another predictor.")
    cards = [
        panel_card(
            "Overlap among the terms",
            lambda: html_table(overlap_table(fit)),
            depends=view.model_key,
            explanation="Each term regressed on all the others. The response plays no part.",
        ),
        panel_card(
            "Correlations",
            lambda: correlation_figure(fit),
            depends=view.model_key,
            explanation="Pairs only: three predictors can be collinear with no strong pair among them.",
        ),
        panel_card(
            "What it comes to",
            lambda: html.Ul(
                [_remark(remark) for remark in collinearity_remarks(fit)],
                className="remarks scrolling",
                tabIndex=0,
            ),
            depends=view.model_key,
        ),
        _against_the_others(view),
    ]
    return html.Div(cards, className="cards collinearity" + (" crowded" if len(fit.spec.terms) > 8 else ""))


def _remark(remark: Remark) -> Node:
    show = remark.case and button("Select the case", sends(SelectCases((remark.case,))), look="link")
    return html.Li([html.B(remark.headline), " ", html.Span(remark.detail, className="hint"), " ", show])


def _against_the_others(view: View) -> Node:
    """It opens on a term that one case decides, or else on the most collinear."""
    fit, title = view.fit, "Against the others"
    terms = {str(term): term for term in single_columns(with_intercept(fit))}
    if not terms:
        return card(title, message(Problem("Every term here has several columns.", "See their GVIF.")))
    worst = sorted(term_overlaps(fit), key=lambda overlap: -overlap.inflation)
    wanted = [
        view.visit.option(TERM, ""),
        *(str(c.term) for c in decisive_cases(fit)),
        *(str(o.term) for o in worst),
    ]
    chosen = next(key for key in wanted if key in terms)
    names = {key: term.name for key, term in terms.items()}
    return points_card(
        view,
        title,
        overlap_figure,
        terms[chosen],
        explanation="A tight line is collinearity. A case far along it can create it; far off, hide it.",
        tools=captioned("Term", select(names, chosen, binds(TERM), most=22), inline=True),
    )
