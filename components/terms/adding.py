"""The dialog "Add a term", and the shared indicator for selected cases."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.circularity import outcome_columns
from analysis.building.edits import CompleteSecondOrder, Derive
from analysis.building.groups import with_shared_indicator
from analysis.grammar.expression import Name, display_name
from analysis.grammar.formula import parse_variable
from components.framework import Action, Children, Node, View
from components.framework.actions import take_step
from components.framework.cards import dialog, note
from components.framework.controls import captioned, number_field, row, select, switch
from components.framework.wiring import binds, one_of, sends
from components.terms.column import definition_form
from components.terms.dates import lag_form
from components.terms.fields import (
    centring,
    condition_form,
    interaction_form,
    main_variables,
    polynomial_form,
    submit,
    ticks,
    variable_choices,
)
from workspace.history.step import Origin
from workspace.history.windows import Window

OPERATORS = {"/": "divided by", "*": "times", "+": "plus", "-": "minus", "^": "to the power"}


def _power(view: View) -> Children:
    if not (choices := variable_choices(view, numeric=True)):
        return note("A power needs a numeric variable besides the response.")
    chosen = one_of(view.visit, "term.variable", choices)
    chooser = captioned("Variable", select(choices, chosen, **binds("term.variable")))
    return [row(chooser), polynomial_form(view, parse_variable(chosen))]


def _second_order(view: View) -> Node:
    if not (names := {str(variable): display_name(variable) for variable in main_variables(view)}):
        return note("Tick some predictors first.")
    last = row(centring(False), submit("Complete the second-order model", "primary"))
    return dbc.Form([ticks("variables", names, [*names], "Terms"), last], **sends(CompleteSecondOrder))


def _derived(view: View) -> Node:
    numbers = {str(Name(name)): name for name, c in view.dataset.columns.items() if c.dictionary is None}
    # The response can be chosen, to make a new response or weights of it, but no default has it.
    own = outcome_columns(view.spec)
    defaults = [*(text for text, name in numbers.items() if name not in own), "", ""]
    choices = numbers | {"": "A number…"}

    def operand(side: str, default: str) -> list[Node]:
        chosen = one_of(view.visit, f"term.{side}", choices, default)
        chooser = captioned(side.title(), select(choices, chosen, name=side, **binds(f"term.{side}")))
        typed = number_field("1", name=f"{side}_number")
        return [chooser, captioned(f"{side.title()} number", typed) if chosen == "" else None]

    operator = captioned("Operation", select(OPERATORS, "/", name="operator"))
    roles = [
        submit("Add as a predictor", "primary", name="role", value="predictor"),
        submit("Use as the response", name="role", value="response"),
        submit("Use as weights", name="role", value="weights"),
    ]
    fields = [*operand("left", defaults[0]), operator, *operand("right", defaults[1])]
    return dbc.Form([row(*fields), row(*roles)], **sends(Derive))


def _indicator(view: View) -> Node:
    add = submit("Add the indicator", "primary", name="use", value="indicator")
    return condition_form(view, [add], without=outcome_columns(view.spec))


KINDS: dict[str, tuple[Callable[[View], Children], str]] = {
    "Interaction": (
        interaction_form,
        "Lets one variable's slope differ with another. Its main effects come with it.",
    ),
    "Power": (_power, "Lets the line bend. The lower powers come with it."),
    "Second order": (_second_order, "Adds the interaction of every pair, and the square of each number."),
    "Derived": (_derived, "Builds a rate or a product, such as Deaths / Population or 1000 / mpg."),
    "Named": (
        definition_form,
        "Gives any expression a name, and a place among the variables.",
    ),
    "Lag": (lag_form, "Lets an earlier period speak to this one."),
    "Indicator": (
        _indicator,
        "Is 1 where a condition holds and 0 elsewhere, so that a group has its own level.",
    ),
}


def add_term_dialog(view: View) -> Node:
    kind = one_of(view.visit, "term.kind", KINDS)
    draw, explanation = KINDS[kind]
    body = [
        switch("Kind of term", "term.kind", KINDS, kind),
        html.P(explanation, className="hint"),
        html.Div(draw(view), className="stack", key=kind),
    ]
    return dialog("Add a term", html.Div(body, className="building adding"))


@dataclass(frozen=True)
class IndicateSelection(Action):
    def run(self, view: View) -> Window:
        edit = partial(with_shared_indicator, rows=view.selected)
        return replace(take_step(view, edit, Origin(grouped=len(view.selected))), selection=b"")


def indicator_button(view: View) -> Node:
    if not (view.can_edit and view.spec.response) or len(view.selected) < 2:
        return None
    title = "Give these cases one shared indicator."
    return dbc.Button("Group", color="light", title=title, **sends(IndicateSelection()))
