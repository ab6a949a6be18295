"""Time: the response and the fit in order, and whether the residuals run in waves."""

from dash import html, no_update

from analysis.pipeline.features import Feature
from components.framework import Node, View, panel
from components.framework.cards import card
from components.framework.controls import captioned, select
from components.framework.wiring import binds, one_of
from components.tabs.diagnostics.residuals import CHECKING, must_wait, verdict_on
from components.tabs.ordering import order_bar, series_choices
from figures.series import autocorrelation_figure, series_figure
from reports.conditions import independence

SERIES = "time.series"


def time_tab(view: View) -> Node:
    fit = view.fit
    choices = {"": "Mean of all"} | {name: name for name in series_choices(view)}
    series = one_of(view.visit, SERIES, choices)
    chooser = captioned("Series", select(choices, series, 30, **binds(SERIES)), inline=True)
    course = card(
        "Response and fit over time",
        panel(lambda: no_update if must_wait(view) else series_figure(view.drawn, series or None)),
        "Where the two lines part for long, the model lacks a trend, a season or a lag.",
        [chooser] if len(choices) > 1 else [],
    )
    parts = [panel(lambda: no_update if must_wait(view) else autocorrelation_figure(view.fit))]
    if fit.supports(Feature.NORMAL_ERRORS) and not fit.model.why_untestable and fit.model.df_residual > 1:
        parts.append(panel(lambda: CHECKING if must_wait(view) else verdict_on(independence(view.fit))))
    waves = card("Autocorrelations", parts, "How each residual goes with the one so many periods before it.")
    bar = panel(order_bar, view, "These plots follow the file's order until you choose a time.")
    return html.Div([bar, html.Div([course, waves], className="cards over-time")], className="ordered")
