"""The dialog behind a variable's ⋯ button: its form, its levels, its powers and its interactions."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.edits import ChangeForm, MergeLevels, SetBaseline, SetOptions
from analysis.building.forms import base_of, form_in
from analysis.dataset import Column
from analysis.grammar.expression import Call, Expression, call, display_name
from analysis.grammar.formula import parse_variable
from analysis.grammar.variables import evaluate
from analysis.pipeline.features import Feature
from components.family import family_chooser
from components.framework import Node, View, panel
from components.framework.cards import dialog, note
from components.framework.controls import captioned, row, select
from components.framework.wiring import STAYS, opens, sends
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
    title = display_name(base)
    if view.spec.response is None or not view.can_edit:
        return dialog(title, "Variables can be changed once there is a response, by whoever can edit.")
    if response and Feature.NORMAL_ERRORS not in view.family.features:
        return dialog(title, family_chooser(view))
    if response:
        advice = panel(box_cox_advice, view, base)
        body = html.Div([advice, panel(ladder, view, base, True)], className="building")
        return dialog(f"Re-express {title}", body, size="lg")
    present = form_in(view.spec, base)
    shown = present or base
    column = evaluate(shown, view.dataset)
    if column.dictionary is not None:
        parts = _category_sections(view, base, shown, column)
    else:
        curve = section("Curve", polynomial_form(view, shown))
        grouping = sends(ChangeForm(str(call("factor", base)), str(base)))
        grouped = section(
            "One level for each value", row(dbc.Button("Treat as a category", color="light", **grouping))
        )
        rungs = section("Re-express", panel(ladder, view, base, False)) if column.kind == "number" else None
        parts = [rungs, html.Div([curve, grouped], className="side-by-side")]
    parts.append(section("Interaction", interaction_form(view, shown)))
    body = html.Div([*parts, _derived(view, base)], className="building variable")
    return dialog(title, body, size="lg" if column.kind == "number" else None)


def _category_sections(view: View, base: Expression, shown: Expression, column: Column) -> list[Node]:
    if shown in view.spec.predictors:
        encoding = view.fit.encoding
        choosing = sends(SetBaseline, variable=str(shown))
        baseline = select(encoding.levels[shown], encoding.baselines[shown], name="level", **choosing)
        coding = select(CODINGS, view.spec.coding, name="coding", **sends(SetOptions))
        caption = "Baseline" if view.spec.coding == "treatment" else "Level with no coefficient"
        first = row(captioned(caption, baseline), captioned("Coding, for all categories", coding))
    else:
        adding = sends(ChangeForm(str(shown), str(base))) | STAYS
        add = dbc.Button("Add to the model", color="light", **adding)
        first = row(add, note("Then you can choose its baseline."))
    parts = [section("Levels", first)]
    if 2 < len(column.levels) <= MAX_LEVELS_LISTED:
        fields = [level_ticks(column), html.Div(submit("Merge the ticked levels"))]
        merging = dbc.Form(fields, key=str(shown), **sends(MergeLevels, variable=str(shown)))
        parts.append(section("Merge levels", merging))
    if isinstance(shown, Call) and shown != base:
        undo = "Separate the merged levels" if shown.function == "merge" else "Treat as a number again"
        undoing = sends(ChangeForm(str(shown.arguments[0]), str(base)))
        parts.append(row(dbc.Button(undo, color="light", **undoing)))
    return parts


def _derived(view: View, base: Expression) -> Node:
    """Ratios and the like have no row in the picker, so their dialogs open from here."""
    built = dict.fromkeys(
        own
        for own in map(base_of, view.spec.predictors)
        if isinstance(own, Call) and own.function in ("/", "*") and base in own.arguments
    )
    links = [
        dbc.Button(display_name(one), color="link", **opens("variable", variable=str(one))) for one in built
    ]
    return section("Built from it", html.Div(links)) if links else None
