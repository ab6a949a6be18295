"""Search: what the last search found."""

from dataclasses import replace

import dash_bootstrap_components as dbc
from dash import html

from analysis.grammar.expression import display_name
from analysis.model.changes import describe_change
from analysis.search.record import Record
from analysis.wording.formats import percent
from components.framework import Children, Node, View, dense, panel
from components.framework.cards import card, explained, note, sized
from components.framework.controls import page_button
from components.framework.panels import message
from components.framework.tables import html_table
from components.framework.wiring import labelled, sends
from components.tabs.compare.jobs import LAST_SEARCH, POLL_SECONDS, SEARCH, Search, UseFound, job_progress
from components.tabs.compare.noise import NOISE_MEANING, noise_check
from components.tabs.compare.search_form import MOVE, search_form
from figures.comparing import MAX_TERMS_PICTURED, terms_figure
from problems import Problem
from reports.models_tried import models_text
from reports.search_tables import move_text, moves_table, path_table, rule_text, subsets_table, terms_text
from workspace.access import open_workspace
from workspace.jobs.runner import latest_job

USE_MEANING = "Give the current step these terms. There the model uses every case that it can."


def search_tab(view: View) -> Node:
    if view.spec.response is None:
        raise Problem("Choose a response to begin.", "Then search among its possible predictors.")
    choices = card("Search among models", panel(search_form, view), to_report={})
    return html.Div([choices, html.Div(panel(outcome, view), className="stack")], className="searching")


def outcome(view: View) -> Children:
    job = latest_job(view.store, view.workspace, SEARCH)
    if job and job.active:
        return card("Result", job_progress(view, job, "Searching."))
    stopped = job and (job.problem or (job.state == "cancelled" and Problem("The search was cancelled.", "")))
    if (search := LAST_SEARCH.of(view.store, view.workspace)) is None:
        start = "Choose the candidates and press Search." if view.can_edit else "Fork a copy to run one."
        return card("Result", message(stopped or Problem("No search yet.", start)))
    counted = open_workspace(view.store, view.visit.person, view.workspace.id).models_searched
    if counted != view.workspace.models_searched:
        view.visit.poll(POLL_SECONDS)  # It ended during this request, whose count of models is behind.
    return [
        note(f"{str(stopped).strip()} This is the last result.", warning=True) if stopped else None,
        _since(view, search),
        panel(found_models, view, search),
        panel(one_move, view, search),
        card("Could noise do this?", panel(noise_check, view, search), NOISE_MEANING)
        if search.record.shuffles
        else None,
        panel(picture, search),
    ]


def _since(view: View, search: Search) -> Node:
    """What, other than its terms, sets the current step apart from the one that was searched."""
    then, now = (replace(spec, terms=()) for spec in (view.spec_at(search.step), view.spec))
    if then == now:
        return None
    return note(
        f"These figures are for step {search.step}. The current step differs: "
        f"{describe_change(then, now, view.dataset)}. Using a model takes only its terms; "
        "search again for figures that hold now.",
        warning=True,
    )


def _use(view: View, search: Search, index: int, label: str, name: str, color: str) -> Node:
    if not view.can_edit:
        return None
    return dbc.Button(label, color=color, **sends(UseFound(search.made, index)), **labelled(name))


def found_models(view: View, search: Search) -> Node:
    record = search.record
    findings, rule, names = record.findings, record.rule, record.names
    chosen = findings.models[findings.chosen]
    table = subsets_table(findings, rule, names) if rule.method == "subsets" else path_table(findings, names)
    texts = [terms_text(found, names) for found in findings.models]
    uses = [_use(view, search, index, "Use", f"Use {text}", "link") for index, text in enumerate(texts)]
    response = view.spec_at(search.step).response
    assert response
    among = f"{'Chosen' if findings.finished else 'The best so far'} among {models_text(findings.tried)}"
    hint = html.Span(
        f"{among}; {chosen.model.adjusted_name} {percent(chosen.model.adjusted)}", className="hint"
    )
    words = [html.B(f"{display_name(response)} ~ {terms_text(chosen, names)}"), hint]
    use = _use(view, search, findings.chosen, "Use this model", "Use this model", "primary")
    body = [
        html.Div([html.P(words), use], className="found"),
        *(note(warning, warning=True) for warning in findings.warnings),
        html_table(replace(table, notes=()), [explained("Step", USE_MEANING), *uses]),
        note(" ".join([*findings.notes, *table.notes])),
    ]
    return card(rule_text(rule), body, className="found-models")


def picture(search: Search) -> Node:
    record = search.record
    across = "Size" if record.rule.method == "subsets" else "Move"
    figure = terms_figure(record.findings, record.names, across)
    height = 17 * min(len(record.names), MAX_TERMS_PICTURED) + 90
    return card("Which terms are in", sized(dense.Plot(figure), height))


def one_move(view: View, search: Search) -> Node:
    record = search.record
    if record.rule.method == "subsets":
        return None
    models, names = record.findings.models, record.names
    last = len(models) - 1
    index = min(max(view.visit.option(MOVE, 0), 0), last)
    tools = [
        page_button("left", "Previous move", MOVE, index - 1, not index),
        html.Span(f"After move {index} of {last}" if index else "At the start"),
        page_button("right", "Next move", MOVE, index + 1, index == last),
    ]
    words = [html.B(terms_text(models[index], names)), html.Span(_decision(record, index), className="hint")]
    stop = _use(view, search, index, "Stop here", "Stop here", "light")
    body: list[Node] = [html.Div([html.P(words), stop], className="found")]
    if models[index].moves:
        body.append(html_table(moves_table(models[index], record.rule, names, index < last)))
    meaning = "What the search weighed at each point, best first."
    return card("One move at a time", body, meaning, tools, "found-models")


def _decision(record: Record, index: int) -> str:
    findings, rule = record.findings, record.rule
    if index < findings.chosen:
        return f"The next move is {move_text(findings.models[index].moves[0], record.names)}."
    if not findings.finished:
        return "The time ran out here."
    test = f"passes alpha {rule.alpha:g}" if rule.criterion == "p" else f"lowers {rule.measure.upper()}"
    return f"No move {test}, so the search ends."
