"""The Residuals tab: each condition for regression beside the plot that checks it."""

from collections.abc import Callable, Hashable

from dash import html

from analysis.building.circularity import outcome_columns
from analysis.dataset import Column
from analysis.diagnostics.residuals import require_residuals
from analysis.grammar.expression import Expression, Name, display_name
from analysis.grammar.variables import evaluate
from analysis.pipeline.features import Feature, needs
from components.framework.cards import card, panel_card, points_card
from components.framework.controls import binds, captioned, icon, one_of, select
from components.framework.frame import STALE, Node, Panel, message
from components.framework.view import View
from figures.diagnostics.residuals import (
    normal_figure,
    observed_figure,
    order_figure,
    residual_histogram,
    residuals_figure,
    spread_figure,
)
from problems import Problem
from reports.conditions import Check, equal_spread, independence, normality, straightness

AGAINST, ORDER = "residuals.against", "residuals.order"
AT_ONCE_UP_TO = 3_000_000  # Cells of the design. Past this the plots and tests wait for the second pass.
CHECKING = html.Div("Checking all the cases…", className="verdict hint", role="status")
MARKS = {
    True: ("exclamation-triangle-fill", "Doubtful"),
    False: ("check-circle", "Plausible"),
    None: ("dash-circle", "Not tested"),
}


@needs(Feature.NORMAL_ERRORS)
def residuals_tab(view: View) -> Node:
    fit = view.fit
    observed = points_card(
        view,
        "Observed against predicted",
        observed_figure,
        explanation="The response against the model's value for it. A good fit hugs the line, all along it.",
    )
    try:
        require_residuals(fit)
    except Problem as problem:
        return html.Div([card("The conditions", message(problem)), observed], className="cards conditions")

    variables, orders = _variables(view), _orders(view)
    against, order = one_of(view.visit, AGAINST, ["", *variables]), one_of(view.visit, ORDER, ["", *orders])
    variable, by = variables.get(against), orders.get(order)
    names = {"": "Predicted values"} | {
        key: display_name(own) + (" (unused)" if own not in fit.spec.predictors else "")
        for key, own in variables.items()
    }

    def condition(
        title: str,
        plot: Callable[[], Node],
        check: Callable[[], Check],
        choice: Hashable = "",
        **options: Node,
    ) -> Node:
        def verdict() -> Node:
            return _verdict(check())

        parts = [
            Panel(_when_free, view, plot, STALE, depends=(view.plot_key, choice), name=title),
            Panel(
                _when_free, view, verdict, CHECKING, depends=(view.model_key, choice), name=f"{title}: check"
            ),
        ]
        return card(title, parts, **options)

    cards = [
        condition(
            "Straight enough",
            lambda: residuals_figure(
                view.drawn, evaluate(variable, view.dataset) if variable else None, view.colour_by
            ),
            lambda: straightness(fit, variable),
            against,
            explanation="The residuals should bend against nothing. The curve smooths all the cases.",
            tools=captioned("Against", select(names, against, binds(AGAINST), most=30), inline=True),
        ),
        condition(
            "Independent",
            lambda: order_figure(view.drawn, by, view.colour_by),
            lambda: independence(fit, by),
            order,
            explanation="One error should say nothing of the next. Durbin-Watson is then near 2.",
            tools=captioned(
                "Order",
                select({"": "Case order"} | {n: n for n in orders}, order, binds(ORDER), most=30),
                inline=True,
            ),
        ),
        condition(
            "Equal spread",
            lambda: spread_figure(view.drawn, view.colour_by),
            lambda: equal_spread(fit),
            explanation="The curve should be level. Breusch-Pagan tests whether it rises or falls.",
        ),
        condition(
            "Nearly Normal",
            lambda: normal_figure(view.drawn, view.colour_by),
            lambda: normality(fit),
            explanation="With Normal errors, every case stays in the grey envelope at least 19 times in 20.",
        ),
        observed,
        panel_card(
            "Histogram of the residuals",
            lambda: residual_histogram(fit, view.selected),
            depends=(view.model_key, view.window.selection),
            explanation="It should have one hump and be roughly symmetric. Click a bar to select its cases.",
        ),
    ]
    return html.Div(cards, className="cards conditions")


def _when_free(view: View, draw: Callable[[], Node], meanwhile: Node) -> Node:
    large = view.fit.model.n * (len(view.fit.estimated) + 4) > AT_ONCE_UP_TO
    return meanwhile if large and not view.visit.second_pass() else draw()


def _variables(view: View) -> dict[str, Expression]:
    """The predictors, then every other column but the response's."""
    own = outcome_columns(view.spec)
    unused = (
        Name(name)
        for name, column in view.dataset.columns.items()
        if column.kind != "text" and name not in own
    )
    return {str(variable): variable for variable in (*view.spec.predictors, *unused)}


def _orders(view: View) -> dict[str, Column]:
    """Dates first; then numbers, since a year or a week is often one."""
    own, columns = outcome_columns(view.spec), view.dataset.columns.values()
    return {c.name: c for kind in ("date", "number") for c in columns if c.kind == kind and c.name not in own}


def _verdict(check: Check) -> Node:
    symbol, words = MARKS[check.doubtful]
    mark = html.B(
        [icon(symbol), f" {words}. "], className={True: "doubt", False: "fine", None: ""}[check.doubtful]
    )
    return html.Div(
        [html.Div([mark, check.evidence]), html.Div(check.advice, className="hint")], className="verdict"
    )
