"""The dialog behind a variable's ⋯ button: a page for each thing that can be done with it."""

from collections.abc import Callable
from functools import partial

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.edits import ChangeForm, SetOptions
from analysis.building.forms import base_of, form_in, with_filling
from analysis.building.shapes import TickColumn
from analysis.dataset import Column
from analysis.describing.column_profile import extent, missing_count
from analysis.grammar.expression import Call, Expression, Name, display_name
from analysis.grammar.formula import parse_variable
from analysis.grammar.variables import evaluate
from analysis.pipeline.features import Feature
from components.family import family_chooser
from components.framework import Children, Node, View, panel
from components.framework.cards import dialog, note
from components.framework.controls import captioned, row, select, switch
from components.framework.wiring import STAYS, one_of, opens, sends
from components.terms.column import column_page
from components.terms.dates import calendar_page, lag_form
from components.terms.fields import CODINGS, baseline_chooser, interaction_form, page_option, section
from components.terms.ladder import box_cox_advice, ladder
from components.terms.levels import levels_editor
from components.terms.missing import missing_page
from components.terms.shapes import shapes

Pages = dict[str, Callable[[], Children]]
# The way back from a form that makes groups.
UNDOING = {
    "merge": "Separate the merged levels",
    "lump": "Separate the rare levels",
    "factor": "Treat as a number again",
}


def variable_dialog(view: View) -> Node:
    base = base_of(parse_variable(view.visit.option("variable", ""), view.dataset))
    if not view.can_edit:
        return dialog(display_name(base), "Variables can be changed by whoever can edit.")
    column = evaluate(base, view.dataset)
    pages = _pages(view, base, column)
    name = one_of(view.visit, page_option(base), pages)
    gaps = f", {count:,} missing" if (count := missing_count(column)) else ""
    facts = html.Span(f"{extent(column)} {column.unit}".strip() + gaps, className="hint")
    top = html.Div([switch("Page", page_option(base), pages, name), facts], className="foot")
    page = html.Div(pages[name](), className="building", key=name)
    return dialog(display_name(base), html.Div([top, page], className="building variable"), size="lg")


def _pages(view: View, base: Expression, column: Column) -> Pages:
    """The first is the one that opens."""
    spec, pages = view.spec, Pages()
    is_response = spec.response is not None and base_of(spec.response) == base
    shown = form_in(spec, base) or base
    grouped = evaluate(shown, view.dataset).kind == "category"
    binned = isinstance(plain := with_filling(shown, base, False), Call) and plain.function == "cut"
    scored = isinstance(base, Name) and spec.recoding_of(base.column).scored
    levels: Pages = {"Levels": partial(_levels, view, base, shown)}
    if is_response:
        pages["Re-express" if Feature.NORMAL_ERRORS in view.family.features else "Family"] = partial(
            _response, view, base, column
        )
    if (grouped and not binned) or scored:
        pages |= levels
    if spec.response and not is_response and column.kind != "text":
        if column.kind == "date" and isinstance(base, Name):
            pages["Trend and season"] = partial(calendar_page, view, column)
        if column.kind == "number":
            numbers: Pages = {
                "Re-express": partial(_predictor, view, base),
                "Shape": lambda: panel(shapes, view, base),
            }
            shaped = binned or (isinstance(plain, Call) and plain.function in ("ns", "poly"))
            pages |= dict(reversed(numbers.items())) if shaped else numbers
        if binned:
            pages |= levels
        pages["Interaction"] = partial(interaction_form, view, shown)
        if isinstance(base, Name) and column.missing is not None:
            pages["Missing values"] = partial(missing_page, view, column)
    if spec.response and column.kind == "date":
        pages["Lag"] = partial(lag_form, view, time=column.name)
    elif spec.response and column.kind == "number":
        pages["Lag"] = partial(lag_form, view, spec.response if is_response else base)
    if isinstance(base, Name):
        pages["Definition" if column.definition else "Column"] = partial(column_page, view, column)
    return pages or {"Lag": partial(note, "Choose a response first.")}


def _response(view: View, base: Expression, column: Column) -> Children:
    if Feature.NORMAL_ERRORS not in view.family.features or column.kind != "number":
        return family_chooser(view)
    return [panel(box_cox_advice, view, base), panel(ladder, view, base, True)]


def _predictor(view: View, base: Expression) -> Children:
    """Ratios and the like have no row in the picker, so their dialogs open from here."""
    built = dict.fromkeys(
        own
        for own in map(base_of, view.spec.predictors)
        if isinstance(own, Call) and own.function in ("/", "*") and base in own.arguments
    )
    links = [
        dbc.Button(display_name(one), color="link", **opens("variable", variable=str(one))) for one in built
    ]
    return [
        html.Div(panel(ladder, view, base, False), className="stack"),
        section("Built from it", html.Div(links)) if links else None,
    ]


def _levels(view: View, base: Expression, shown: Expression) -> Children:
    spec, choices = view.spec, list[Node]()
    if shown in spec.predictors and shown in view.fit.encoding.levels:
        coding = select(CODINGS, spec.coding, name="coding", **sends(SetOptions))
        choices = [baseline_chooser(view, shown), captioned("Coding, for all categories", coding)]
    elif (
        spec.response
        and shown not in spec.predictors
        and base_of(spec.response) != base
        and isinstance(base, Name)
    ):
        add = dbc.Button("Add to the model", color="light", **sends(TickColumn(base.column)), **STAYS)
        choices = [
            add,
            None if spec.recoding_of(base.column).scored else note("Then you can choose its baseline."),
        ]
    plain = with_filling(shown, base, False)
    if isinstance(plain, Call) and plain.function in UNDOING:
        undoing = sends(ChangeForm(str(plain.arguments[0]), str(base)))
        choices.append(dbc.Button(UNDOING[plain.function], color="light", **undoing))
    of_file = isinstance(base, Name) and not view.dataset.columns[base.column].definition
    editable = of_file and not (isinstance(plain, Call) and plain.function == "cut")
    return [
        row(*choices) if choices else None,
        panel(levels_editor, view, display_name(base)) if editable else None,
    ]
