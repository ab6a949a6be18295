"""The variable picker: the response, and a checkbox for each candidate predictor."""

from contextlib import suppress

import dash_bootstrap_components as dbc
from dash import Input, Output, dcc, html

from analysis.building.circularity import outcome_columns
from analysis.building.family_choice import event_of
from analysis.building.shapes import TickColumn
from analysis.dataset import Column
from analysis.grammar.expression import Call, Expression, Name, display_name
from analysis.model.edits import DropColumn, DropTerms, SetResponse
from analysis.model.spec import Term
from analysis.pipeline.features import Feature
from components.family import family_chooser
from components.framework import Component, Dashboard, Node, View, dense, panel, slot
from components.framework.cards import dialog, note
from components.framework.controls import captioned, icon, icon_button, search_field, select, tick
from components.framework.tables import fitted_names
from components.framework.view import current_view
from components.framework.wiring import attributes, labelled, opens, sends, toggles
from components.previews import (
    ORDER,
    Shown,
    beside,
    cost_shown,
    gains_shown,
    preview_card,
    previews_heading,
)
from components.sidebars import edge, folder
from problems import Problem

MAX_LISTED = 600
NAME_CHARACTERS = 26  # On two lines.
MANY_LEVELS = 50  # A category with more is added only after a second click.


def layout() -> Component:
    search = search_field("picker.search", "", "Search variables", "Search…", id="picker-search")
    add = dbc.Button([icon("plus-lg"), "Add a term"], id="add-term", color="light", **opens("add a term"))
    parts = [
        html.Header([html.H2("Variables"), folder("Variables", "left")]),
        slot("response"),
        html.Div(search, className="picker-search"),
        slot("predictors"),
        html.Footer(add),
        dcc.Store(id="previewed"),  # assets/preview.js puts the candidate under the pointer here.
        html.Div(id="preview", role="tooltip"),
        edge("Variables"),
    ]
    return html.Aside(parts, className="variables", **labelled("Variables"))


def register_callbacks(app: Dashboard) -> None:
    @app.redraw(Output("response", "children"), Output("predictors", "children"))
    def picker(view: View) -> tuple[list[Node], list[Node]]:
        gains = panel(previews_heading, view) if view.spec.response else None
        family = panel(family_chooser, view) if view.spec.response else None
        return [panel(response_chooser, view), family], [gains, panel(predictors, view)]

    @app.redraw(Output("picker-search", "value"), Output("add-term", "disabled"))
    def picker_controls(view: View) -> tuple[str, bool]:
        return view.visit.option("picker.search", ""), not (view.can_edit and view.spec.response)

    @app.callback(Output("preview", "children"), Input("previewed", "data"), prevent_initial_call=True)
    def show_preview(candidate: dict[str, str] | None) -> Node:
        return preview_card(current_view(), candidate["name"], candidate["words"]) if candidate else None


def response_chooser(view: View) -> Node:
    response = view.spec.response
    if isinstance(response, Call) and (event := event_of(view.spec, view.dataset)):
        response = event.subject  # The event has a chooser of its own.
    choices = {str(response): display_name(response)} if response else {"": "Choose…"}
    if isinstance(response, Name):
        choices = {}
    choices |= {str(Name(c.name)): c.name for c in view.dataset.columns.values() if can_respond(c)}
    choosing = attributes(name="variable", disabled=not view.can_edit, **sends(SetResponse))
    control = captioned("Response", select(choices, response or "", 22, **choosing))
    reexpressed = view.can_edit and Feature.NORMAL_ERRORS in view.family.features
    more = _menu_button(response) if response and reexpressed else None
    return html.Div([control, more], className="response" if response else "response wanted")


def can_respond(column: Column) -> bool:
    return column.kind == "number" or (column.kind == "category" and len(column.dictionary or ()) == 2)


def predictors(view: View) -> Node:
    spec, search = view.spec, view.visit.option("picker.search", "").strip().casefold()
    ticked = spec.ticked_columns
    taken = outcome_columns(spec) - ticked
    found = [c for c in view.dataset.columns.values() if search in c.name.casefold() and c.name not in taken]
    places = {name: place for place, name in enumerate(view.visit.chosen(ORDER))}
    found.sort(key=lambda column: places.get(column.name, len(places)))
    listed = [column for index, column in enumerate(found) if index < MAX_LISTED or column.name in ticked]
    built = [one for one in spec.terms if len(one.variables) > 1 or not isinstance(one.variables[0], Name)]
    # The main redraw leaves the figures blank, so that it neither waits for them nor shows old ones.
    shown: dict[str | Term, Shown | None] = {}
    if spec.response and view.visit.second_pass():
        with suppress(Problem):
            shown = _previews(view, ticked, built)
    names = [*(column.name for column in listed), *(term.name for term in built[:MAX_LISTED])]
    fitted = dict(zip(names, fitted_names(names, NAME_CHARACTERS), strict=True))
    rows = [_candidate(c, fitted[c.name], c.name in ticked, shown.get(c.name)) for c in listed]
    chips = [_built_term(term, fitted[term.name], shown.get(term)) for term in built[:MAX_LISTED]]
    remark = None
    if len(found) > len(listed):
        remark = note(f"{len(found) - len(listed):,} more; search to find them.")
    elif not found:
        remark = note("No variable has that in its name.")
    legend = dense.Legend("Predictors", className="visually-hidden")
    parts = [legend, dense.Ul(rows, className="candidates"), remark]
    if chips:
        parts += [dense.H3("Built terms"), dense.Ul(chips, className="built")]
    return dense.Fieldset(parts, className="predictors", disabled=not (view.can_edit and spec.response))


def _previews(view: View, ticked: set[str], built: list[Term]) -> dict[str | Term, Shown | None]:
    terms = view.spec.terms
    going: dict[str | Term, list[Term]] = {
        name: [t for t in terms if name in t.present_columns] for name in ticked
    }
    going |= {term: [t for t in terms if term.members <= t.members] for term in built}
    return dict([*gains_shown(view).items(), *((key, cost_shown(view, gone)) for key, gone in going.items())])


def _built_term(term: Term, name: Node, shown: Shown | None) -> Node:
    drop = icon_button("x-lg", f"Drop {term.name}", **sends(DropTerms(str(term))))
    return dense.Li([dense.Span(name), beside(shown), drop])


def _candidate(column: Column, name: Node, ticked: bool, shown: Shown | None) -> Node:
    ticking = toggles(TickColumn(column.name), DropColumn(column.name))
    kind, title = column.unit, column.description
    if column.kind == "text":
        kind, title = "text", column.why_text or "It names cases rather than grouping them. See the Data tab."
        ticking |= {"disabled": not ticked}
    elif column.kind == "date":
        kind, title = "date", title or "Ticked, it counts in days. Its ⋯ has trends, seasons and lags."
    elif column.dictionary is not None:
        kind = f"{len(column.dictionary):,} levels"
        if len(column.dictionary) > MANY_LEVELS and not ticked:
            ticking = opens("many levels", variable=column.name)
    words = dense.Span(name, title=title or None)
    described = {"aria-description": shown and shown.sentence}
    label = dense.Label([tick(ticked, **ticking, **described), words], className="check")
    more = _menu_button(Name(column.name))
    hover = {"data-preview": column.name if shown and not ticked else None}
    return dense.Li([label, beside(shown, kind, tipped=ticked), more], key=column.name, **hover)


def _menu_button(variable: Expression) -> Node:
    """A plain button, since there may be hundreds."""
    more = labelled(f"More for {display_name(variable)}") | opens("variable", variable=str(variable))
    return dense.Button(className="btn btn-plain bi bi-three-dots", title="More", **more)


def many_levels_dialog(view: View) -> Node:
    column = view.dataset.column(view.visit.option("variable", ""))
    levels = len(column.levels)
    warning = f"{column.name} has {levels:,} levels, so it adds up to {levels - 1:,} coefficients."
    add = dbc.Button("Add it", **sends(TickColumn(column.name)))
    return dialog(f"Add {column.name}?", warning, [add])
