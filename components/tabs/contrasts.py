"""Contrasts: a category's adjusted means with their differences, and a test of any linear combination."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.grammar.expression import display_name
from analysis.inference.combinations import example_for, linear_hypothesis
from analysis.inference.means import adjusted_means, groupings
from analysis.pipeline.fixed_effects import many_effects
from components.framework import Children, Node, View, dense, panel
from components.framework.cards import card, note, sized
from components.framework.controls import captioned, select
from components.framework.panels import message
from components.framework.tables import html_table
from components.framework.wiring import binds, labelled, one_of, sets
from components.tabs.compare.caution import cautioned
from figures.means import MAX_ROWS, differences_figure, means_figure
from problems import Problem
from reports.contrasts import hypothesis_table, means_table, pairs_table

GROUPING, EQUATION = "contrasts.of", "contrasts.equation"
MAX_LEVELS_SHOWN, MAX_PAIRS_SHOWN, MAX_NAMES = 200, 200, 40


def contrasts_tab(view: View) -> Node:
    if view.spec.response is None:
        raise Problem(
            "Choose a response to begin.", "Then tick its predictors, to compare their levels here."
        )
    meaning = (
        "Type an equation in the coefficients, or several with ; between. With no = it is tested against 0."
    )
    cards = [card("Test a linear combination", panel(_combination, view), meaning, className="wide")]
    return html.Div([*cards, panel(_means, view)], className="cards contrasts")


def _combination(view: View) -> Children:
    fit, typed = view.fit, view.visit.option(EQUATION, "")
    example = f"For example: {example_for(fit)}"
    field = dbc.Input(
        value=typed, placeholder=example, autocomplete="off", **binds(EQUATION), **labelled("Equation")
    )
    names = [row.name for row in fit.per_coefficient if row.se is not None and row.case is None][:MAX_NAMES]
    joint = " " if not typed.strip() or typed.rstrip()[-1] in "+-*/=;(" else " + " if "=" in typed else " = "
    buttons = [
        dense.Button(
            name, className="btn btn-light", **sets({EQUATION: f"{typed.rstrip()}{joint}{name}".lstrip()})
        )
        for name in names
    ]
    inserts = dense.Div(buttons, className="insertable", role="group", **labelled("Coefficients to insert"))
    return [field, inserts, panel(_hypothesis, view, typed) if typed.strip() else None]


def _hypothesis(view: View, typed: str) -> Node:
    try:
        return html_table(cautioned(view, hypothesis_table(view.fit, linear_hypothesis(view.fit, typed))))
    except Problem as problem:  # Most are only half typed, so it takes little room.
        return note(str(problem), warning=True)


def _means(view: View) -> Children:
    fit = view.fit
    effects = many_effects(fit)
    last = sorted(groupings(fit), key=lambda own: effects is not None and own in effects.members)
    if not (choices := {display_name(own): own for own in last}):
        raise Problem(
            "Adjusted means need a category in the model.", "Tick one, or a number with two values."
        )
    name = one_of(view.visit, GROUPING, choices)
    means = adjusted_means(fit, choices[name])
    plots: list[Node] = []
    for draw, rows in ((means_figure, len(means.levels)), (differences_figure, len(means.p))):
        try:
            plots.append(sized(dense.Plot(draw(fit, means)), 18 * min(rows, MAX_ROWS) + 90))
        except Problem as problem:
            plots.append(message(problem))
    chooser = captioned("By", select(choices.keys(), name, 24, **binds(GROUPING)), inline=True)
    adjusted = "The model's prediction for each level, with the other predictors alike for them all."
    paired = "Every pair of levels, with Tukey's allowance for making so many comparisons."
    pairs = cautioned(view, pairs_table(fit, means, MAX_PAIRS_SHOWN))
    return [
        card("Adjusted means", html_table(means_table(fit, means, MAX_LEVELS_SHOWN)), adjusted, [chooser]),
        card("Means and their intervals", plots[0]),
        card("Pairwise differences", html_table(pairs), paired),
        card("Differences and their intervals", plots[1]),
    ]
