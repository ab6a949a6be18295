"""The Influence tab: which cases move the fit, and which move one chosen coefficient."""

from dash import html

from analysis.influence.fragility import Goal, overturn
from analysis.pipeline.result import Result
from components.cases.selection import SelectCases
from components.diagnostics.without import preview
from components.framework.cards import card, html_table, note, panel_card, points_card, waiting
from components.framework.controls import binds, button, captioned, labelled, select, sends, sets
from components.framework.frame import Node, Panel
from components.framework.view import View
from figures.added_variable import added_variable_figure
from figures.influence import dfbetas_figure, dffits_figure, influence_figure
from figures.names import short_name
from figures.studentized import require_studentized
from problems import Problem
from reports.influence_tables import estimate_text, influential_table, most_influential, overturn_text

SEARCHED_UNASKED = 20_000  # Cells of the design.
MAX_NAMED = 6


def influence_tab(view: View) -> Node:
    fit = view.fit
    names = {column: fit.encoding.columns[column].name for column in fit.estimated}
    if not names:
        raise Problem("No coefficient can be estimated.", "Add the intercept, or a predictor that varies.")
    wanted = view.visit.option("influence.coefficient", "")
    first = next((own for own in names if fit.encoding.columns[own].term), 0)
    column = next((own for own, name in names.items() if name == wanted), first)
    asked = view.visit.option("influence.search", "") == f"{view.window.step} {column}"
    chooser = captioned(
        "Coefficient", select(names.values(), names[column], binds("influence.coefficient"), most=20), True
    )
    cards = [
        points_card(
            view,
            "Leverage and residual",
            influence_figure,
            explanation="A case moves the fit most when it has both high leverage and a large residual.",
            className="tall",
        ),
        _cases_card(view),
        points_card(
            view,
            "Partial regression plot",
            added_variable_figure,
            column,
            explanation="The response against this predictor, each after allowing for the other predictors.",
            tools=chooser,
            className="tall",
        ),
        panel_card(
            "What does this rest on?",
            rests_on,
            view,
            column,
            asked,
            depends=(view.model_key, column, asked),
            explanation="A few cases whose removal would change the coefficient's sign or significance.",
        )
        if fit.spec.family.offers(overturn)
        else None,
        points_card(
            view,
            f"DFBETAS for {short_name(names[column], 28, names.values())}",
            dfbetas_figure,
            column,
            explanation="How many standard errors each case moves this coefficient; above 0, it raises it.",
            className="tall",
        ),
        points_card(
            view,
            "DFFITS",
            dffits_figure,
            explanation="How many standard errors each case moves its own fitted value.",
            className="tall",
        ),
    ]
    return html.Div(cards, className="cards influence")


def _cases_card(view: View) -> Node:
    if len(view.selected):
        body = Panel(preview, view, depends=(view.model_key, view.window.selection))
        explanation = (
            "The model refitted without the selected cases. Nothing changes until you flag or omit them."
        )
        return card("With and without the selection", body, explanation, className="beside-plot")
    body = Panel(influential, view.fit, depends=view.model_key)
    return card("Most influential cases", body, "Ranked by Cook's distance.", className="beside-plot")


def influential(fit: Result) -> Node:
    require_studentized(fit)
    first = fit.dataset.cases[most_influential(fit)[:1]].tolist()
    link = button("Try the first", sends(SelectCases(tuple(first))), look="link")
    return [html_table(influential_table(fit)), note(["Select cases to see the model without them. ", link])]


def rests_on(view: View, column: int, asked: bool) -> Node:
    fit = view.fit
    row = fit.per_coefficient[column]
    if row.p is None:
        raise Problem(row.why_undefined, "So there is no conclusion to overturn.")
    now = html.P(["The coefficient of ", html.B(row.name), f" is {estimate_text(row)}."])
    if not asked and len(fit.core) * len(fit.estimated) > SEARCHED_UNASKED:
        start = button(
            "Find the cases", sets({"influence.search": f"{view.window.step} {column}"}), look="primary"
        )
        return [now, html.P("Would its sign or significance survive the loss of a few cases?"), html.P(start)]
    if not view.visit.second_pass():
        return [now, waiting("Searching")]
    caveat = (
        "Any set found is confirmed by an exact refit, but the search is greedy: a smaller set may exist."
    )
    warning = "A fragile result is no reason to drop cases."
    return [
        now,
        _finding(fit, column, "significance"),
        _finding(fit, column, "sign"),
        note(f"{caveat} {warning}"),
    ]


def _finding(fit: Result, column: int, goal: Goal) -> Node:
    found = overturn(fit, column, goal)
    parts = [html.P(overturn_text(fit, column, goal, found))]
    if found:
        names = ", ".join(fit.dataset.labels(found.rows[:MAX_NAMED]))
        if len(found.rows) > MAX_NAMED:
            names += ", …"
        choose = SelectCases(tuple(fit.dataset.cases[found.rows].tolist()))
        parts = [
            html.Div([*parts, note(names)]),
            button("Select", sends(choose), labelled(f"Select for {goal}")),
        ]
    return html.Div(parts, className="overturn")
