"""Compare: chosen steps side by side."""

from dash import html

from analysis.comparing.comparison import compare_models
from components.framework import Children, Node, View, dense, panel
from components.framework.cards import card, sized, waiting
from components.framework.panels import message
from components.framework.tables import html_table
from components.tabs.compare.caution import cautioned
from components.tabs.compare.steps import fits_of_steps, step_names, steps_card
from figures.comparing import MAX_INTERVALS, intervals_figure
from problems import Problem
from reports.compare_tables import aligned_coefficients, fit_table, side_by_side_table, tests_table

QUICK_CASES = 100_000  # Over all the models; more wait for the second pass.


def compare_tab(view: View) -> Node:
    if sum(bool(step.n) for step in view.steps) < 2:
        raise Problem("There is nothing to compare yet.", "Each model that you try becomes a step. Try two.")
    meaning = "A chain of steps that each add terms reads as a hierarchical regression."
    chosen, chooser = steps_card(view, "Steps to compare", meaning)
    return html.Div([chooser, panel(comparison, view, chosen)], className="cards comparing")


def comparison(view: View, chosen: list[int]) -> Children:
    if len(chosen) < 2:
        raise Problem("Tick two or more steps.", "They are refitted on the cases that they share.")
    if len(view.dataset) * len(chosen) > QUICK_CASES and not view.visit.second_pass():
        return waiting("Refitting on the shared cases")
    compared, names = compare_models(fits_of_steps(view, chosen)), step_names(chosen)
    tests, coefficients = tests_table(compared, names), aligned_coefficients(compared)
    try:
        intervals: Node = dense.Plot(
            intervals_figure([own.fit for own in compared.models], coefficients, names)
        )
    except Problem as problem:
        intervals = message(problem)
    height = min(len(coefficients), MAX_INTERVALS) * max(24, 9 * len(chosen)) + 70
    width = "wide" if len(chosen) > 3 else ""
    fits, nested = html_table(fit_table(compared, names)), html_table(cautioned(view, tests, *chosen))
    nesting = "Each model against the one before it, where one is a special case of the other."
    moving = "How each coefficient and its uncertainty move from model to model."
    return [
        card("Fit on the shared cases", fits, "The best of each figure is in bold.", className="wide"),
        card(tests.title, nested, nesting, className="wide"),
        card("Coefficients side by side", html_table(side_by_side_table(compared, names)), className=width),
        card("Intervals", sized(intervals, height), moving, className=width),
    ]
