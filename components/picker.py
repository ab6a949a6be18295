"""The variable picker: the response, and a checkbox for each candidate predictor."""

from contextlib import suppress

from dash import html

from analysis.building.circularity import outcome_columns
from analysis.dataset import Column
from analysis.grammar.expression import Expression, Name, display_name
from analysis.model.edits import AddTerms, DropColumn, DropTerms, SetResponse
from analysis.model.spec import Term
from components.framework.cards import fitted_names, note
from components.framework.controls import (
    binds,
    button,
    captioned,
    field,
    icon_button,
    labelled,
    opens,
    select,
    sends,
    tick,
    toggles,
)
from components.framework.frame import Dialog, Element, Node, Panel
from components.framework.view import View
from components.previews import ORDER, Shown, beside, cost_shown, gains_shown, previews_heading
from problems import Problem
from server.context import workspace_address

MAX_LISTED = 600
NAME_CHARACTERS = 26  # On two lines.
MANY_LEVELS = 50  # A category with more is added only after a second click.


def picker(view: View) -> Node:
    wanted = view.visit.option("picker.search", "")
    search = field(
        wanted,
        binds("picker.search"),
        labelled("Search variables"),
        type="search",
        placeholder="Search…",
    )
    return [
        html.Header(html.H2("Variables")),
        Panel(response_chooser, view, depends=(view.data_key, view.spec.response)),
        html.Div(search, className="picker-search"),
        previews_heading(view) if view.spec.response else None,
        Panel(predictors, view, depends=(view.model_key, wanted, tuple(view.visit.chosen(ORDER)))),
    ]


def response_chooser(view: View) -> Node:
    response = view.spec.response
    choices = {str(response): display_name(response)} if response else {"": "Choose…"}
    if isinstance(response, Name):
        choices = {}
    choices |= {str(Name(c.name)): c.name for c in view.dataset.columns.values() if c.kind == "number"}
    control = select(
        choices,
        response or "",
        sends(SetResponse),
        most=22,
        name="variable",
        disabled=not view.workspace.can_edit,
    )
    more = response and view.workspace.can_edit and _menu_button(response)
    return html.Div(
        [captioned("Response", control), more or None], className="response" + " wanted" * (response is None)
    )


def predictors(view: View) -> Node:
    spec, search = view.spec, view.visit.option("picker.search", "").strip().casefold()
    ticked = {name for term in spec.terms for name in term.columns}
    taken = outcome_columns(spec) - ticked
    found = [c for c in view.dataset.columns.values() if search in c.name.casefold() and c.name not in taken]
    places = {name: place for place, name in enumerate(view.visit.chosen(ORDER))}
    found.sort(key=lambda column: places.get(column.name, len(places)))
    listed = [column for index, column in enumerate(found) if index < MAX_LISTED or column.name in ticked]
    built = [
        term for term in spec.terms if len(term.variables) > 1 or not isinstance(term.variables[0], Name)
    ]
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
    return html.Fieldset(
        [
            html.Legend("Predictors", className="visually-hidden"),
            html.Ul(rows, className="candidates"),
            remark,
            [html.H3("Built terms"), html.Ul(chips, className="built")] if chips else None,
        ],
        className="predictors",
        disabled=not (view.workspace.can_edit and spec.response),
        **{"data-previews": f"{workspace_address(view.workspace.id)}/preview?step={view.window.step}"},
    )


def _previews(view: View, ticked: set[str], built: list[Term]) -> dict[str | Term, Shown | None]:
    terms = view.spec.terms
    going: dict[str | Term, list[Term]] = {name: [t for t in terms if name in t.columns] for name in ticked}
    going |= {term: [t for t in terms if term.members <= t.members] for term in built}
    return dict([*gains_shown(view).items(), *((key, cost_shown(view, gone)) for key, gone in going.items())])


def _built_term(term: Term, name: Node, shown: Shown | None) -> Node:
    drop = icon_button("x-lg", f"Drop {term.name}", sends(DropTerms(str(term))))
    return html.Li([html.Span(name), beside(shown), drop])


def _candidate(column: Column, name: Node, ticked: bool, shown: Shown | None) -> Node:
    attributes = toggles(AddTerms(str(Name(column.name))), DropColumn(column.name))
    kind, tip = "", column.description
    if column.kind == "text":
        kind, tip = "text", column.why_text or "It names cases rather than grouping them. See the Data tab."
        attributes |= {"disabled": not ticked}
    elif column.kind == "date":
        kind, tip = "date", tip or "It enters as one number: days."
    elif column.dictionary is not None:
        kind = f"{len(column.dictionary):,} levels"
        if len(column.dictionary) > MANY_LEVELS and not ticked:
            attributes = opens("many levels", variable=column.name)
    words = Element("span", name, title=tip or None)
    described = {"aria-description": shown and shown.sentence}
    label = Element("label", [tick(ticked, attributes, described), words], className="check")
    more = None if column.kind == "text" else _menu_button(Name(column.name))
    hover = {"data-preview": column.name if shown and not ticked else None}
    return Element("li", [label, beside(shown, kind, tip=ticked), more], key=column.name, **hover)


def _menu_button(variable: Expression) -> Node:
    return icon_button(
        "three-dots", f"More for {display_name(variable)}", opens("variable", variable=str(variable))
    )


def many_levels_dialog(view: View) -> Node:
    column = view.dataset.column(view.visit.option("variable", ""))
    levels = len(column.levels)
    warning = (
        f"{column.name} has {levels:,} levels, so it adds up to {levels - 1:,} coefficients to the model."
    )
    add = button("Add it", sends(AddTerms(str(Name(column.name)))), look="primary")
    return Dialog(f"Add {column.name}?", [html.P(warning), html.Footer(add)])
