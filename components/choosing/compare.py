"""The Compare tab: chosen steps side by side."""

from dash import html

from analysis.comparing.comparison import compare_models
from analysis.pipeline.features import Feature, needs
from components.choosing.caution import cautioned
from components.choosing.steps import MAX_CHOSEN, chosen_steps, fits_of_steps, step_chooser, step_names
from components.framework.cards import card, html_table, waiting
from components.framework.controls import button, sets
from components.framework.frame import Node, Panel, message
from components.framework.view import View
from components.history import path_to
from figures.comparing import MAX_INTERVALS, intervals_figure
from problems import Problem
from reports.compare_tables import aligned_coefficients, fit_table, side_by_side_table, tests_table

STEPS = "compare.steps"
QUICK_CASES = 100_000  # Over all the models; more wait for the second pass.


@needs(Feature.SUMS_OF_SQUARES)
def compare_tab(view: View) -> Node:
    chain = [number for number in sorted(path_to(view.steps, view.window.step)) if view.steps[number - 1].n]
    if sum(bool(step.n) for step in view.steps) < 2:
        raise Problem("There is nothing to compare yet.", "Each model that you try becomes a step. Try two.")
    chosen = chosen_steps(view, STEPS, chain[-2:])
    shortcuts = {
        "Last two": None,
        "Chain to here": chain[-MAX_CHOSEN:],
        "Starred": [step.number for step in view.steps if step.starred],
        "None": [],
    }
    tools = [
        button(name, sets({STEPS: numbers and list(map(str, numbers))}), look="link")
        for name, numbers in shortcuts.items()
        if numbers or name in ("Last two", "None")
    ]
    chooser = card(
        "Steps to compare",
        step_chooser(view, STEPS, chosen),
        "A chain of steps that each add terms reads as a hierarchical regression.",
        tools,
        "wide",
    )
    results = Panel(comparison, view, chosen, depends=(view.data_key, tuple(chosen)))
    return html.Div([chooser, results], className="cards comparing")


def comparison(view: View, chosen: list[int]) -> Node:
    if len(chosen) < 2:
        raise Problem("Tick two or more steps.", "They are refitted on the cases that they share.")
    if len(view.dataset) * len(chosen) > QUICK_CASES and not view.visit.second_pass():
        return waiting("Refitting on the shared cases")
    compared, names = compare_models(fits_of_steps(view, chosen)), step_names(chosen)
    tests, coefficients = tests_table(compared, names), aligned_coefficients(compared)
    try:
        intervals: Node = intervals_figure(compared, coefficients, names)
    except Problem as problem:
        intervals = message(problem)
    height = min(len(coefficients), MAX_INTERVALS) * max(24, 9 * len(chosen)) + 70
    width = "wide" if len(chosen) > 3 else ""
    return [
        card(
            "Fit on the shared cases",
            html_table(fit_table(compared, names)),
            "The best of each figure is in bold.",
            className="wide",
        ),
        card(
            "Nested F-tests",
            html_table(cautioned(view, tests, *chosen)),
            "Each model against the one before it, where one is a special case of the other.",
            className="wide",
        ),
        card("Coefficients side by side", html_table(side_by_side_table(compared, names)), className=width),
        card(
            "Intervals",
            html.Div(intervals, className="sized", style={"minHeight": max(height, 190)}),
            "How each coefficient and its uncertainty move from model to model.",
            className=width,
        ),
    ]
