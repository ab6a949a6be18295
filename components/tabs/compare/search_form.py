"""The choices that define a search: its method, its candidates and the terms that must stay."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.circularity import made_from_response, outcome_columns
from analysis.grammar.expression import Name, columns_in
from analysis.model.spec import Term
from components.framework import Node, View, dense
from components.framework.cards import explained, note
from components.framework.controls import captioned, number_field, row, select, tick
from components.framework.tables import fitted_names
from components.framework.wiring import Attributes, binds, labelled, sends, sets
from components.tabs.compare.jobs import StartSearch
from reports.search_tables import METHODS

MAX_LISTED = 600
MANY_LEVELS = 20  # A category with more is offered only if the user ticks it.
MOVE = "search.move"


def candidates(view: View) -> dict[Term, bool]:
    """The terms and columns that are not made from the response, and whether each starts ticked."""
    spec, dataset = view.spec, view.dataset
    assert spec.response
    own = outcome_columns(spec)
    weighing = [name for part in (spec.weights, *spec.offsets) if part for name in columns_in(part)]
    reserved = {*columns_in(spec.response), *weighing, dataset.label}
    used = spec.ticked_columns
    found = {term: True for term in spec.terms if not made_from_response(spec, term.variables)}
    for name, column in dataset.columns.items():
        if column.kind != "text" and name not in own and len(found) < MAX_LISTED:
            usual = name not in reserved and name not in used and len(column.dictionary or ()) <= MANY_LEVELS
            found.setdefault(Term((Name(name),)), usual)
    return found


def search_form(view: View) -> Node:
    option = view.visit.option
    method = option("search.method", "subsets" if view.spec.family.link == "identity" else "stepwise")
    criteria = {"aic": "AIC", "bic": "BIC"} | ({} if method == "subsets" else {"p": "p-value"})
    criterion = chosen if (chosen := option("search.criterion", "aic")) in criteria else "aic"

    def own(name: str) -> Attributes:
        return binds(f"search.{name}") | {"name": name}

    choices = [
        captioned("Method", select(METHODS, method, **own("method"))),
        captioned("Judge by", select(criteria, criterion, **own("criterion"))),
    ]
    if method == "subsets":
        keep = select({1: "1", 2: "2", 3: "3", 5: "5"}, option("search.keep", 2), **own("keep"))
        choices.append(captioned("Of each size", keep))
    elif criterion == "p":
        alpha = number_field(option("search.alpha", "0.05"), **own("alpha"))
        choices.append(captioned("Alpha", alpha))
    more = dbc.Input(value=option("search.more", ""), placeholder="(a + b + c)^2", **own("more"))
    fields = [
        row(*choices),
        dbc.Button("Search", type="submit", **labelled("Start the search")),
        *_candidate_table(view),
        captioned("More candidates, as in a formula", more),
        note("The response, family, filter, weights, flags and omissions are those of the current step."),
    ]
    whole = html.Fieldset(fields, className="stack", disabled=not view.can_edit)
    return dbc.Form(whole, class_name="search-form", **sends(StartSearch, {MOVE: None}))


def _candidate_table(view: View) -> list[Node]:
    terms = candidates(view)

    def option(name: str, term: Term) -> str:
        """One for each box, so that a term which comes later starts as usual. Each response has its own."""
        return f"search.{name} {view.spec.response} ~ {term}"

    def box(name: str, term: Term, label: str, usual: bool) -> Node:
        own = option(name, term)
        ticked = usual if view.visit.given(own) is None else bool(view.visit.chosen(own))
        return dense.Td(tick(ticked, name=f"{name}[]", value=str(term), **binds(own), **labelled(label)))

    rows = []
    for term, name in zip(terms, fitted_names([term.name for term in terms], 18), strict=True):
        offered = box("offered", term, f"Offer {term.name}", terms[term])
        forced = box("forced", term, f"{term.name} must stay", False)
        rows.append(dense.Tr([dense.Td(name, className="words"), offered, forced], key=str(term)))
    every = {option("offered", term): [str(term)] for term in terms}
    everything = [
        dbc.Button(word, color="link", type="button", **sets(ticks), **labelled(f"Offer {word.lower()}"))
        for word, ticks in (("All", every), ("None", {own: [] for own in every}))
    ]
    headings = [
        dense.Th(["Term ", *everything], scope="col"),
        dense.Th(explained("Offer", "The search may put it in or leave it out."), scope="col"),
        dense.Th(explained("Stay", "It is in every model, with the terms that it contains."), scope="col"),
    ]
    parts = [dense.Thead(dense.Tr(headings)), dense.Tbody(rows)]
    table = dense.Table(parts, className="numbers", **labelled("Candidates"))
    cut = note(f"The first {MAX_LISTED}; type any others below.") if len(terms) >= MAX_LISTED else None
    return [html.Div(table, className="scrolling"), cut]
