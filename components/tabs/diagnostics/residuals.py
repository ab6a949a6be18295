"""Residuals: each condition for regression beside the plot that checks it."""

from collections.abc import Callable
from typing import Any

from dash import html, no_update

from analysis.building.circularity import outcome_columns
from analysis.diagnostics.residuals import require_residuals
from analysis.grammar.expression import Expression, Name, display_name
from analysis.grammar.variables import evaluate
from analysis.pipeline.features import Feature, needs
from components.framework import Node, View, dense, panel
from components.framework.cards import card, points_card
from components.framework.controls import captioned, icon, select
from components.framework.panels import message
from components.framework.wiring import binds, one_of
from components.tabs.diagnostics.binned import binned_cards
from components.tabs.explore.related import MEASURES_EXPLAINED, related_columns
from figures.diagnostics.residuals import (
    RESIDUAL_KINDS,
    normal_figure,
    observed_figure,
    order_figure,
    residual_histogram,
    residuals_figure,
    spread_figure,
)
from figures.figure import Figure
from problems import Problem
from reports.conditions import Check, equal_spread, independence, normality, straightness

AGAINST, ORDER, KIND = "residuals.against", "residuals.order", "residuals.kind"
MAX_UNUSED = 16
AT_ONCE_UP_TO = 3_000_000  # Cells of the design. Past this the plots and tests wait for the second pass.
CHECKING = dense.Div("Checking all the cases…", className="verdict hint", role="status")
MARKS = {
    "Doubtful": ("exclamation-triangle-fill", "doubt"),
    "Plausible": ("check-circle", "fine"),
    "Allowed for": ("check-circle", "fine"),
    "Not tested": ("dash-circle", ""),
}
UNSURE = ("question-circle", "")


@needs(Feature.RESIDUAL_CHECKS)
def residuals_tab(view: View) -> Node:
    fit, variables = view.fit, _variables(view)
    against = one_of(view.visit, AGAINST, ["", *variables])
    variable = variables.get(against)
    usual = f"By {fit.spec.order}" if fit.spec.order else "Case order"
    names = {"": "Predicted values"} | {
        key: display_name(own) + (" (unused)" if own not in fit.spec.predictors else "")
        for key, own in variables.items()
    }
    chooser = captioned("Against", select(names, against, 30, **binds(AGAINST)), inline=True)
    if fit.supports(Feature.DEVIANCE):
        binned = binned_cards(view, variable, chooser)
        return html.Div(binned, className="cards conditions" if len(binned) > 2 else "cards pair")
    meaning = "The response against the model's value for it. A good fit hugs the line, all along it."
    observed = points_card(view, "Observed against predicted", meaning, observed_figure)
    try:
        require_residuals(fit)
    except Problem as problem:
        return html.Div([card("The conditions", message(problem)), observed], className="cards conditions")

    orders = _orders(view)
    order, kind = one_of(view.visit, ORDER, ["", *orders]), one_of(view.visit, KIND, RESIDUAL_KINDS)

    def condition(title: str, plot: Callable[[], Figure], check: Callable[[], Check], **options: Any) -> Node:
        verdict = panel(lambda: verdict_on(check()) if view.visit.second_pass() else CHECKING)
        return card(title, [panel(lambda: no_update if must_wait(view) else plot()), verdict], **options)

    cards = [
        condition(
            "Straight enough",
            lambda: residuals_figure(
                view.drawn, evaluate(variable, view.dataset) if variable else None, view.colour_by
            ),
            lambda: straightness(view.fit, variable),
            explanation="The residuals should bend against nothing. The curve smooths all the cases.",
            tools=[chooser],
        ),
        condition(
            "Independent",
            lambda: order_figure(view.drawn, view.dataset.columns.get(order), view.colour_by),
            lambda: independence(view.fit, view.dataset.columns.get(order)),
            explanation="One error should say nothing of the next. Durbin-Watson is then near 2.",
            tools=[captioned("Order", select({"": usual} | orders, order, 30, **binds(ORDER)), True)],
        ),
        condition(
            "Equal spread",
            lambda: spread_figure(view.drawn, view.colour_by),
            lambda: equal_spread(view.fit),
            explanation="The curve should be level. Breusch-Pagan tests whether it rises or falls.",
        ),
        condition(
            "Nearly Normal",
            lambda: normal_figure(view.drawn, view.colour_by),
            lambda: normality(view.fit),
            explanation="With Normal errors, every case stays in the grey envelope at least 19 times in 20.",
        ),
        observed,
        card(
            "Histogram",
            panel(lambda: residual_histogram(view.fit, view.selected, kind)),
            explanation="It should have one hump and be roughly symmetric. Click a bar to select its cases.",
            tools=[captioned("Residuals", select(RESIDUAL_KINDS, kind, **binds(KIND)), True)],
        ),
        card(
            "Residuals and the unused columns",
            panel(related_columns, view, "figure residual", "", MAX_UNUSED),
            explanation=f"One that goes with the residuals may belong in the model. {MEASURES_EXPLAINED}",
            className="wide unused",
        ),
    ]
    return html.Div(cards, className="cards conditions")


def must_wait(view: View) -> bool:
    return view.fit.model.n * (len(view.fit.estimated) + 4) > AT_ONCE_UP_TO and not view.visit.second_pass()


def _variables(view: View) -> dict[str, Expression]:
    """The predictors, then every other column but the response's."""
    own = outcome_columns(view.spec)
    columns = view.dataset.columns.values()
    unused = (Name(column.name) for column in columns if column.kind != "text" and column.name not in own)
    return {str(variable): variable for variable in (*view.spec.predictors, *unused)}


def _orders(view: View) -> dict[str, str]:
    """Dates first; then numbers, since a year or a week is often one."""
    own, columns = outcome_columns(view.spec), view.dataset.columns.values()
    return {
        c.name: c.name for kind in ("date", "number") for c in columns if c.kind == kind and c.name not in own
    }


def verdict_on(check: Check) -> Node:
    symbol, tone = MARKS.get(check.verdict, UNSURE)
    evidence = dense.Div([dense.B([icon(symbol), f" {check.verdict}. "], className=tone), check.evidence])
    return dense.Div([evidence, dense.Div(check.advice, className="hint")], className="verdict")
