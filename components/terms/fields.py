"""The small forms that the dialogs share."""

from collections.abc import Collection
from typing import Any

from dash import html

from analysis.building.circularity import made_from_response, outcome_columns
from analysis.building.conditions import AddCondition
from analysis.building.edits import HIGHEST_DEGREE, AddInteraction, SetPolynomial
from analysis.building.forms import form_in, power_parts, powers_in
from analysis.dataset import Column
from analysis.describing.column_profile import extent
from analysis.grammar.expression import Expression, Name, display_name
from analysis.grammar.variables import evaluate
from components.framework.cards import explained, note
from components.framework.controls import (
    binds,
    button,
    captioned,
    checkbox,
    field,
    form,
    labelled,
    select,
    sends,
)
from components.framework.frame import Node
from components.framework.view import View

MAX_LEVELS_LISTED = 200
CODINGS = {"treatment": "Treatment: against the baseline", "sum": "Sum: against the mean of the levels"}
DEGREES = {1: "1, a straight line", 2: "2, a square", 3: "3, a cube"} | {
    degree: str(degree) for degree in range(4, HIGHEST_DEGREE + 1)
}
GAPS = {"missing": "is missing", "present": "is not missing"}
EQUALITIES = {"==": "is", "!=": "is not"}
COMPARISONS = {
    "number": {">": "is above", ">=": "is at least", "<": "is below", "<=": "is at most"} | EQUALITIES,
    "date": {">=": "is on or after", "<": "is before"},
    "levels": {"in": "is one of", "not in": "is none of"},
}


def section(title: str, children: Node) -> Node:
    return html.Section([html.H3(title), children], className="stack")


def submit(label: str, look: str = "quiet", **more: Any) -> Node:
    return button(label, look=look, type="submit", **more)


def main_variables(view: View) -> list[Expression]:
    """The model's predictors, less the powers of others and any that is made from the response."""
    present = [one for one in view.spec.predictors if not made_from_response(view.spec, [one])]
    return [one for one in present if not ((power := power_parts(one)) and power.base in present)]


def variable_choices(view: View, numeric: bool = False) -> dict[str, str]:
    """The predictors in their present forms, then the other columns that could be predictors."""
    spec, dataset, own = view.spec, view.dataset, outcome_columns(view.spec)
    unused = [
        Name(name)
        for name, column in dataset.columns.items()
        if column.kind != "text" and name not in own and form_in(spec, Name(name)) is None
    ]
    return {
        str(variable): display_name(variable)
        for variable in [*main_variables(view), *unused]
        if not numeric or evaluate(variable, dataset).dictionary is None
    }


def level_ticks(column: Column) -> Node:
    ticks = [checkbox(level, False, name="levels[]", value=level) for level in column.levels]
    return html.Div(ticks, className="ticks", role="group", **labelled(f"Levels of {column.name}"))


def centring(checked: bool) -> Node:
    tip = "Subtracts the rounded mean first. The curve is the same, and the plain term is its slope there."
    return checkbox(explained("Centre on the mean", tip), checked, name="centred", value="true")


def interaction_form(view: View, first: Expression | None = None) -> Node:
    choices = {text: name for text, name in variable_choices(view).items() if text != str(first)}
    captions = ["With"] if first else ["First", "Second"]
    if len(choices) < len(captions):
        return note("An interaction needs two variables besides the response.")
    fields = [
        captioned(caption, select(choices, text, most=30, name="variables[]"))
        for caption, text in zip(captions, choices, strict=False)
    ]
    if first:
        fields.insert(0, field(first, type="hidden", name="variables[]"))
    else:
        fields.append(captioned("Third", select({"": "None"} | choices, "", most=30, name="variables[]")))
    add = submit("Add the interaction", "quiet" if first else "primary")
    return form([*fields, add], sends(AddInteraction), className="row-of", key=str(first))


def polynomial_form(view: View, variable: Expression, look: str = "quiet") -> Node:
    powers = powers_in(view.spec, variable).values()
    degree = min(max((power.degree for power in powers), default=2), HIGHEST_DEGREE)
    fields = [
        captioned("Highest power", select(DEGREES, degree, name="degree")),
        centring(any(power.centre for power in powers)),
        submit("Change the powers" if powers else "Add the powers", look),
    ]
    return form(fields, sends(SetPolynomial, variable=str(variable)), className="row-of", key=str(variable))


def condition_form(view: View, buttons: Node, without: Collection[str] = ()) -> Node:
    """The buttons are named "use"."""
    columns = {name: column for name, column in view.dataset.columns.items() if name not in without}
    if not columns:
        return note("An indicator needs a variable besides the response.")
    first = next((name for name, column in columns.items() if column.kind != "text"), next(iter(columns)))
    column = columns.get(view.visit.option("condition.column", ""), columns[first])
    listed = column.dictionary is not None and len(column.dictionary) <= MAX_LEVELS_LISTED
    comparisons = COMPARISONS.get("levels" if listed else column.kind, EQUALITIES) | GAPS
    chooser = select(list(columns), column.name, binds("condition.column"), most=34, name="column")
    comparison = select(comparisons, next(iter(comparisons)), name="comparison", key=column.name)
    fields = [captioned("Variable", chooser), captioned("Comparison", comparison)]
    if not listed:
        kind = "date" if column.kind == "date" else "text"
        value = field("", type=kind, name="value", placeholder=extent(column), key=column.name)
        fields.append(captioned("Value", value))
    ticks = html.Div(level_ticks(column), key=column.name) if listed else None
    return form(
        [html.Div(fields, className="row-of"), ticks, html.Div(buttons, className="row-of")],
        sends(AddCondition),
    )
