"""The dialog behind a variable's ⋯ button: its form, its levels, its powers and its interactions."""

from dash import html

from analysis.building.edits import ChangeForm, MergeLevels, SetBaseline, SetOptions
from analysis.building.forms import base_of, form_in
from analysis.dataset import Column
from analysis.grammar.expression import Call, Expression, call, display_name
from analysis.grammar.formula import parse_variable
from analysis.grammar.variables import evaluate
from components.framework.cards import note
from components.framework.controls import button, captioned, form, opens, select, sends
from components.framework.frame import Dialog, Node, Panel
from components.framework.view import View
from components.terms.fields import (
    CODINGS,
    MAX_LEVELS_LISTED,
    interaction_form,
    level_ticks,
    polynomial_form,
    section,
    submit,
)
from components.terms.ladder import box_cox_advice, ladder


def variable_dialog(view: View) -> Node:
    asked = parse_variable(view.visit.option("variable", ""), view.dataset)
    base, response = base_of(asked), asked == view.spec.response
    title, key = display_name(base), (view.model_key, asked)
    if view.spec.response is None or not view.workspace.can_edit:
        return Dialog(
            title, html.P("Variables can be changed once there is a response, by whoever can edit.")
        )
    rungs = Panel(ladder, view, base, response, depends=key)
    if response:
        advice = Panel(box_cox_advice, view, base, depends=key)
        return Dialog(f"Re-express {title}", html.Div([advice, rungs], className="building"), wide=True)
    present = form_in(view.spec, base)
    shown = present or base
    column = evaluate(shown, view.dataset)
    if column.dictionary is not None:
        parts = _category_sections(view, base, shown, column)
    else:
        curve = section("Curve", polynomial_form(view, shown))
        grouped = button("Treat as a category", sends(ChangeForm(str(call("factor", base)), str(base))))
        parts = [
            section("Re-express", rungs) if column.kind == "number" else None,
            html.Div(
                [curve, section("One level for each value", html.Div(grouped))], className="side-by-side"
            ),
        ]
    parts.append(section("Interaction", interaction_form(view, shown)))
    return Dialog(
        title,
        html.Div([*parts, _derived(view, base)], className="building variable"),
        wide=column.kind == "number",
    )


def _category_sections(view: View, base: Expression, shown: Expression, column: Column) -> list[Node]:
    if shown in view.spec.predictors:
        encoding = view.fit.encoding
        baseline = select(
            encoding.levels[shown],
            encoding.baselines[shown],
            sends(SetBaseline, variable=str(shown)),
            name="level",
        )
        coding = select(CODINGS, view.spec.coding, sends(SetOptions), name="coding")
        caption = "Baseline" if view.spec.coding == "treatment" else "Level with no coefficient"
        first = html.Div(
            [captioned(caption, baseline), captioned("Coding, for all categories", coding)],
            className="row-of",
        )
    else:
        add = button("Add to the model", sends(ChangeForm(str(shown), str(base))), {"data-stay": ""})
        first = html.Div([add, note("Then you can choose its baseline.")], className="row-of")
    parts = [section("Levels", first)]
    if 2 < len(column.levels) <= MAX_LEVELS_LISTED:
        fields = [level_ticks(column), html.Div(submit("Merge the ticked levels"))]
        parts.append(
            section("Merge levels", form(fields, sends(MergeLevels, variable=str(shown)), key=str(shown)))
        )
    if isinstance(shown, Call) and shown != base:
        undo = "Separate the merged levels" if shown.function == "merge" else "Treat as a number again"
        parts.append(html.Div(button(undo, sends(ChangeForm(str(shown.arguments[0]), str(base))))))
    return parts


def _derived(view: View, base: Expression) -> Node:
    """Ratios and the like have no row in the picker, so their dialogs open from here."""
    built = dict.fromkeys(
        own
        for own in map(base_of, view.spec.predictors)
        if isinstance(own, Call) and own.function in ("/", "*") and base in own.arguments
    )
    links = [button(display_name(own), opens("variable", variable=str(own)), look="link") for own in built]
    return section("Built from it", html.Div(links)) if links else None
