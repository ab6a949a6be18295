"""The small forms that the dialogs share."""

from collections.abc import Collection, Sequence
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.circularity import made_from_response, outcome_columns
from analysis.building.conditions import AddCondition
from analysis.building.edits import HIGHEST_DEGREE, AddInteraction, SetBaseline, SetPolynomial
from analysis.building.forms import form_in, power_parts, powers_in, uncentred
from analysis.dataset import Column
from analysis.describing.column_profile import extent
from analysis.grammar.expression import Expression, Name, display_name
from analysis.grammar.variables import evaluate
from components.framework import Node, View
from components.framework.cards import explained, note
from components.framework.controls import captioned, checkbox, hidden, row, select
from components.framework.wiring import binds, labelled, sends

MAX_LEVELS_LISTED = 200
CODINGS = {"treatment": "Treatment: against the baseline", "sum": "Sum: against the levels’ mean"}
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


def section(title: str, *children: Node) -> Node:
    return html.Section([html.H3(title), *children], className="stack")


def submit(label: str, color: str = "light", **more: Any) -> Node:
    return dbc.Button(label, color=color, type="submit", **more)


def choice_tile(title: str, in_use: bool, button: Node, *body: Node) -> Node:
    head = html.Header([html.B(title), html.Span("In use", className="in-use") if in_use else None, button])
    return html.Div(dbc.Card([head, *body]), className="rung chosen" if in_use else "rung")


def page_option(variable: Expression) -> str:
    """Which page of its dialog is shown."""
    return f"variable.page {variable}"


def baseline_chooser(view: View, category: Expression, inline: bool = False) -> Node:
    encoding, choosing = view.fit.encoding, sends(SetBaseline, variable=str(category))
    baseline = select(encoding.levels[category], encoding.baselines[category], name="level", **choosing)
    return captioned(
        "Baseline" if view.spec.coding == "treatment" else "Level with no coefficient", baseline, inline
    )


def main_variables(view: View) -> list[Expression]:
    """The model's predictors, less the powers of others and any that is made from the response."""
    present = [one for one in view.spec.predictors if not made_from_response(view.spec, [one])]
    bases = {*map(uncentred, present)}
    return [one for one in present if not ((power := power_parts(one)) and power.base in bases)]


def variable_choices(view: View, numeric: bool = False) -> dict[str, str]:
    """The predictors in their present forms, then the other columns that could be predictors."""
    spec, dataset, own = view.spec, view.dataset, outcome_columns(view.spec)
    possible = [Name(c.name) for c in dataset.columns.values() if c.kind != "text" and c.name not in own]
    unused = [name for name in possible if form_in(spec, name) is None]
    return {
        str(variable): display_name(variable)
        for variable in [*main_variables(view), *unused]
        if not numeric or evaluate(variable, dataset).is_one_number
    }


def ticks(name: str, choices: dict[str, str], ticked: list[str], label: str) -> Node:
    options: Any = [{"label": text, "value": value} for value, text in choices.items()]
    boxes = dbc.Checklist(options, ticked, id=name, name=f"{name}[]", class_name="ticks")
    return html.Div(boxes, role="group", key=label, **labelled(label))


def level_ticks(column: Column) -> Node:
    return ticks("levels", {level: level for level in column.levels}, [], f"Levels of {column.name}")


def centring(checked: bool) -> Node:
    meaning = (
        "Subtracts each number's rounded mean. The fit is the same, and a plain term is its slope there."
    )
    return checkbox(explained("Centre on the mean", meaning), checked, "centred")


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
        fields.insert(0, hidden(**{"variables[]": str(first)}))
    else:
        fields.append(captioned("Third", select({"": "None"} | choices, "", most=30, name="variables[]")))
    last = row(centring(False), submit("Add the interaction", "primary"))
    return dbc.Form([row(*fields), last], key=str(first), **sends(AddInteraction))


def polynomial_form(view: View, variable: Expression) -> Node:
    powers = powers_in(view.spec, variable).values()
    degree = min(max((power.degree for power in powers), default=2), HIGHEST_DEGREE)
    fields = [
        captioned("Highest power", select(DEGREES, degree, name="degree")),
        centring(any(power.centre for power in powers)),
        submit("Change the powers" if powers else "Add the powers", "primary"),
    ]
    return dbc.Form(row(*fields), key=str(variable), **sends(SetPolynomial, variable=str(variable)))


def condition_form(view: View, buttons: Sequence[Node], without: Collection[str] = ()) -> Node:
    """The buttons are named "use"."""
    columns = {name: column for name, column in view.dataset.columns.items() if name not in without}
    if not columns:
        return note("An indicator needs a variable besides the response.")
    first = next((name for name, column in columns.items() if column.kind != "text"), next(iter(columns)))
    column = columns.get(view.visit.option("condition.column", ""), columns[first])
    listed = column.dictionary is not None and len(column.dictionary) <= MAX_LEVELS_LISTED
    comparisons = COMPARISONS.get("levels" if listed else column.kind, EQUALITIES) | GAPS
    chooser = select(list(columns), column.name, most=34, name="column", **binds("condition.column"))
    comparison = select(comparisons, next(iter(comparisons)), name="comparison", key=column.name)
    fields = [captioned("Variable", chooser), captioned("Comparison", comparison)]
    if not listed:
        kind: Any = "date" if column.kind == "date" else "text"
        value = dbc.Input(value="", type=kind, name="value", placeholder=extent(column), key=column.name)
        fields.append(captioned("Value", value))
    parts = [row(*fields), level_ticks(column) if listed else None]
    return dbc.Form([*parts, row(*buttons)], **sends(AddCondition))
