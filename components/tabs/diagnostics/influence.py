"""Influence: which cases move the fit, and which move one chosen coefficient."""

from functools import partial

import dash_bootstrap_components as dbc
from dash import html

from analysis.influence.fragility import Goal, overturn
from analysis.pipeline.result import Result
from components.cases.selection import SelectCases
from components.cases.without import preview
from components.framework import Children, Node, View, panel
from components.framework.cards import card, note, points_card, waiting
from components.framework.controls import captioned, select
from components.framework.tables import html_table
from components.framework.wiring import binds, labelled, sends, sets
from figures.added_variable import added_variable_figure
from figures.influence import dfbetas_figure, dffits_figure, influence_figure
from figures.names import short_name
from figures.studentized import require_studentized
from problems import Problem
from reports.influence_tables import estimate_text, influential_table, most_influential, overturn_text

SEARCHED_UNASKED = 20_000  # Cells of the design.
MAX_NAMED = 6
BOTH = "A case moves the fit most when it has both high leverage and a large residual."
PARTIAL = "The response against this predictor, each after allowing for the other predictors."
DFBETAS = "How many standard errors each case moves this coefficient; above 0, it raises it."
DFFITS = "How many standard errors each case moves its own fitted value."


def influence_tab(view: View) -> Node:
    fit = view.fit
    offered = (column for column in fit.estimated if fit.compact_column(column) is not None)
    names = {column: fit.encoding.columns[column].name for column in offered}
    if fit.model.all_separated:
        raise Problem(fit.model.why_untestable, "So no case can move one.")
    if not names and (absorbed := fit.encoding.absorbed):
        raise Problem(f"The model has no slope beside the levels of {absorbed.name}.", "Add a predictor.")
    if not names:
        raise Problem("No coefficient can be estimated.", "Add the intercept, or a predictor that varies.")
    wanted = view.visit.option("influence.coefficient", "")
    first = next((own for own in names if fit.encoding.columns[own].term), min(names))
    column = next((own for own, name in names.items() if name == wanted), first)
    asked = view.visit.option("influence.search", "") == f"{view.number} {column}"
    choices = select(names.values(), names[column], most=20, **binds("influence.coefficient"))
    chooser, name = captioned("Coefficient", choices, True), short_name(names[column], 28, names.values())
    tall = partial(points_card, view, className="tall")
    resting = "A few cases whose removal would change the coefficient's sign or significance."
    cards = [tall("Leverage and residual", BOTH, influence_figure), _cases_card(view)]
    cards.append(tall("Partial regression plot", PARTIAL, added_variable_figure, column, tools=[chooser]))
    cards += [
        card("What does this rest on?", panel(rests_on, view, column, asked), resting),
        tall(f"DFBETAS for {name}", DFBETAS, dfbetas_figure, column),
        tall("DFFITS", DFFITS, dffits_figure),
    ]
    return html.Div(cards, className="cards influence")


def _cases_card(view: View) -> Node:
    if len(view.selected):
        body = panel(preview, view)
        explanation = "The model refitted without them. Nothing changes until you flag or omit them."
        return card("With and without the selection", body, explanation, className="beside-plot")
    body = panel(influential, view)
    return card("Most influential cases", body, "Ranked by Cook's distance.", className="beside-plot")


def influential(view: View) -> Children:
    require_studentized(fit := view.fit)
    first = fit.dataset.cases[most_influential(fit)[:1]].tolist()
    link = dbc.Button("Try the first", color="link", **sends(SelectCases(tuple(first))))
    return [html_table(influential_table(fit)), note(["Select cases to see the model without them. ", link])]


def rests_on(view: View, column: int, asked: bool) -> Children:
    fit = view.fit
    row = fit.per_coefficient[column]
    if row.p is None:
        raise Problem(row.why_undefined, "So there is no conclusion to overturn.")
    now = html.P(["The coefficient of ", html.B(row.name), f" is {estimate_text(row)}."])
    if not asked and len(fit.core) * fit.encoding.width > SEARCHED_UNASKED:
        start = dbc.Button("Find the cases", **sets({"influence.search": f"{view.number} {column}"}))
        return [now, html.P("Would its sign or significance survive the loss of a few cases?"), html.P(start)]
    if not view.visit.second_pass():
        return [now, waiting("Searching")]
    caveat = "Any set found is confirmed by an exact refit, but a smaller one may exist."
    warning = "A fragile result is no reason to drop cases."
    found = [_finding(fit, column, "significance"), _finding(fit, column, "sign")]
    return [now, *found, note(f"{caveat} {warning}")]


def _finding(fit: Result, column: int, goal: Goal) -> Node:
    found = overturn(fit, column, goal)
    parts: list[Node] = [html.P(overturn_text(fit, column, goal, found))]
    if found:
        names = ", ".join(fit.dataset.labels(found.rows[:MAX_NAMED]))
        if len(found.rows) > MAX_NAMED:
            names += ", …"
        choose = SelectCases(tuple(fit.dataset.cases[found.rows].tolist()))
        button = dbc.Button("Select", color="light", **sends(choose), **labelled(f"Select for {goal}"))
        parts = [html.Div([*parts, note(names)]), button]
    return html.Div(parts, className="overturn")
