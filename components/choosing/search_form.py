"""The choices that define a search: its method, its candidates and the terms that must stay."""

from dash import html

from analysis.building.circularity import made_from_response, outcome_columns
from analysis.grammar.expression import Name, columns_in
from analysis.model.spec import Term
from components.choosing.jobs import StartSearch
from components.framework.cards import explained, fitted_names, note
from components.framework.controls import (
    binds,
    button,
    captioned,
    field,
    form,
    labelled,
    select,
    sends,
    sets,
    tick,
)
from components.framework.frame import Element, Node
from components.framework.view import View
from reports.search_tables import METHODS

MAX_LISTED = 600
MANY_LEVELS = 20  # A category with more is offered only if the user ticks it.
MOVE = "search.move"


def candidates(view: View) -> dict[Term, bool]:
    """The terms and columns that are not made from the response, and whether each starts ticked."""
    spec, dataset = view.spec, view.dataset
    assert spec.response
    own = outcome_columns(spec)
    reserved = {
        *columns_in(spec.response),
        *(columns_in(spec.weights) if spec.weights else ()),
        dataset.label,
    }
    used = {name for term in spec.terms for name in term.columns}
    found = {term: True for term in spec.terms if not made_from_response(spec, term.variables)}
    for name, column in dataset.columns.items():
        if column.kind != "text" and name not in own and len(found) < MAX_LISTED:
            usual = name not in reserved and name not in used and len(column.dictionary or ()) <= MANY_LEVELS
            found.setdefault(Term((Name(name),)), usual)
    return found


def search_form(view: View) -> Node:
    option = view.visit.option
    method = option("search.method", "subsets")
    criteria = {"aic": "AIC", "bic": "BIC"} | ({} if method == "subsets" else {"p": "p-value"})
    criterion = chosen if (chosen := option("search.criterion", "aic")) in criteria else "aic"

    def own(name: str) -> dict[str, str]:
        return binds(f"search.{name}") | {"name": name}

    choices = [
        captioned("Method", select(METHODS, method, own("method"))),
        captioned("Judge by", select(criteria, criterion, own("criterion"))),
    ]
    if method == "subsets":
        keep = select({1: "1", 2: "2", 3: "3", 5: "5"}, option("search.keep", 2), own("keep"))
        choices.append(captioned("Of each size", keep))
    elif criterion == "p":
        alpha = field(option("search.alpha", "0.05"), own("alpha"), inputMode="decimal", required=True)
        choices.append(captioned("Alpha", alpha))
    more = field(option("search.more", ""), own("more"), placeholder="(a + b + c)^2")
    fields = [
        html.Div(choices, className="row-of"),
        button("Search", labelled("Start the search"), look="primary", type="submit"),
        _candidate_table(view),
        captioned("More candidates, as in a formula", more),
        note("The response, filter, weights, flags and omissions are those of the current step."),
    ]
    whole = html.Fieldset(fields, className="stack", disabled=not view.workspace.can_edit)
    return form(whole, sends(StartSearch, {MOVE: None}), className="search-form")


def _candidate_table(view: View) -> Node:
    terms = candidates(view)

    def option(name: str, term: Term) -> str:
        """One for each box, so that a term which comes later starts as usual. Each response has its own."""
        return f"search.{name} {view.spec.response} ~ {term}"

    def box(name: str, term: Term, label: str, usual: bool) -> Node:
        own = option(name, term)
        ticked = usual if view.visit.options.get(own) is None else bool(view.visit.chosen(own))
        return html.Td(tick(ticked, binds(own), labelled(label), name=f"{name}[]", value=str(term)))

    rows = [
        Element(
            "tr",
            [
                Element("td", name, className="words"),
                box("offered", term, f"Offer {term.name}", terms[term]),
                box("forced", term, f"{term.name} must stay", False),
            ],
            key=str(term),
        )
        for term, name in zip(terms, fitted_names([term.name for term in terms], 18), strict=True)
    ]
    every = {option("offered", term): [str(term)] for term in terms}
    everything = [
        button("All", sets(every), labelled("Offer all"), look="link"),
        button("None", sets({own: [] for own in every}), labelled("Offer none"), look="link"),
    ]
    headings = [
        html.Th(["Term ", *everything], scope="col"),
        html.Th(explained("Offer", "The search may put it in or leave it out."), scope="col"),
        html.Th(explained("Stay", "It is in every model, with the terms that it contains."), scope="col"),
    ]
    table = html.Table(
        [html.Thead(html.Tr(headings)), html.Tbody(rows)], className="numbers", **labelled("Candidates")
    )
    cut = note(f"The first {MAX_LISTED}; type any others below.") if len(terms) >= MAX_LISTED else None
    return [html.Div(table, className="scrolling"), cut]
