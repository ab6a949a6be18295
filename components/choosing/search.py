"""The Search tab: what the last search found."""

from dataclasses import replace

from dash import html

from analysis.grammar.expression import display_name
from analysis.model.changes import describe_change
from analysis.pipeline.features import Feature, needs
from analysis.search.record import Record
from analysis.wording.formats import percent
from components.choosing.jobs import LAST_SEARCH, POLL_SECONDS, SEARCH, Search, UseFound, job_progress
from components.choosing.noise import NOISE_MEANING, noise_check
from components.choosing.search_form import MOVE, search_form
from components.framework.cards import card, explained, html_table, note
from components.framework.controls import button, icon_button, labelled, sends, sets
from components.framework.frame import Node, Panel, message
from components.framework.view import View
from figures.comparing import MAX_TERMS_PICTURED, terms_figure
from problems import Problem
from reports.models_tried import models_text
from reports.search_tables import move_text, moves_table, path_table, rule_text, subsets_table, terms_text
from workspace.access import open_workspace
from workspace.jobs.runner import latest_job

USE_MEANING = "Give the current step these terms. There the model uses every case that it can."


@needs(Feature.SUMS_OF_SQUARES)
def search_tab(view: View) -> Node:
    if view.spec.response is None:
        raise Problem("Choose a response to begin.", "Then search among its possible predictors.")
    choices = card("Search among models", Panel(search_form, view))
    return html.Div([choices, html.Div(Panel(outcome, view), className="stack")], className="searching")


def outcome(view: View) -> Node:
    job = latest_job(view.store, view.workspace, SEARCH)
    if job and job.active:
        return card("Result", job_progress(view, job, "Searching."))
    stopped = job and (job.problem or (job.state == "cancelled" and Problem("The search was cancelled.", "")))
    if (search := LAST_SEARCH.of(view.store, view.workspace)) is None:
        start = (
            "Choose the candidates and press Search."
            if view.workspace.can_edit
            else "Fork a copy to run one."
        )
        return card("Result", message(stopped or Problem("No search yet.", start)))
    counted = open_workspace(view.store, view.visit.person, view.workspace.id).models_searched
    if counted != view.workspace.models_searched:
        view.visit.poll(POLL_SECONDS)  # It ended during this request, whose count of models is behind.
    key = (search.made, view.workspace.can_edit)
    return [
        note(f"{str(stopped).strip()} This is the last result.", "alert") if stopped else None,
        _since(view, search),
        Panel(found_models, view, search, depends=key),
        Panel(one_move, view, search, depends=(key, view.visit.option(MOVE, 0))),
        card("Could noise do this?", Panel(noise_check, view, search), NOISE_MEANING),
        Panel(picture, search, depends=key),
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
        "alert",
    )


def _use(view: View, search: Search, index: int, label: str, name: str, look: str) -> Node:
    if not view.workspace.can_edit:
        return None
    return button(label, sends(UseFound(search.made, index)), labelled(name), look=look)


def found_models(view: View, search: Search) -> Node:
    record = search.record
    findings, rule, names = record.findings, record.rule, record.names
    chosen = findings.models[findings.chosen]
    table = subsets_table(findings, rule, names) if rule.method == "subsets" else path_table(findings, names)
    uses = [
        _use(view, search, index, "Use", f"Use {terms_text(found, names)}", "link")
        for index, found in enumerate(findings.models)
    ]
    response = view.spec_at(search.step).response
    assert response
    words = [
        html.B(f"{display_name(response)} ~ {terms_text(chosen, names)}"),
        html.Span(
            f"{'Chosen' if findings.finished else 'The best so far'} among {models_text(findings.tried)}; "
            f"adj. R² {percent(chosen.model.adj_r_squared)}",
            className="hint",
        ),
    ]
    use = _use(view, search, findings.chosen, "Use this model", "Use this model", "primary")
    body = [
        html.Div([html.P(words), use], className="found"),
        *(note(warning, "alert") for warning in findings.warnings),
        html_table(replace(table, notes=()), [explained("Step", USE_MEANING), *uses]),
        note(" ".join([*findings.notes, *table.notes])),
    ]
    return card(rule_text(rule), body, className="found-models")


def picture(search: Search) -> Node:
    record = search.record
    figure = terms_figure(
        record.findings, record.names, "Size" if record.rule.method == "subsets" else "Move"
    )
    height = 17 * min(len(record.names), MAX_TERMS_PICTURED) + 90
    return card(
        "Which terms are in", html.Div(figure, className="sized", style={"minHeight": max(height, 170)})
    )


def one_move(view: View, search: Search) -> Node:
    record = search.record
    if record.rule.method == "subsets":
        return None
    models, names = record.findings.models, record.names
    last = len(models) - 1
    index = min(max(view.visit.option(MOVE, 0), 0), last)
    tools = [
        icon_button(
            "chevron-left", "Previous move", sets({MOVE: max(index - 1, 0)}), {"aria-disabled": not index}
        ),
        html.Span(f"After move {index} of {last}" if index else "At the start"),
        icon_button(
            "chevron-right", "Next move", sets({MOVE: min(index + 1, last)}), {"aria-disabled": index == last}
        ),
    ]
    words = [html.B(terms_text(models[index], names)), html.Span(_decision(record, index), className="hint")]
    body = [
        html.Div(
            [html.P(words), _use(view, search, index, "Stop here", "Stop here", "quiet")], className="found"
        ),
        html_table(moves_table(models[index], record.rule, names, index < last))
        if models[index].moves
        else None,
    ]
    return card(
        "One move at a time",
        body,
        "What the search weighed at each point, best first.",
        tools,
        "found-models",
    )


def _decision(record: Record, index: int) -> str:
    findings, rule = record.findings, record.rule
    if index < findings.chosen:
        return f"The next move is {move_text(findings.models[index].moves[0], record.names)}."
    if not findings.finished:
        return "The time ran out here."
    test = f"passes alpha {rule.alpha:g}" if rule.criterion == "p" else f"lowers {rule.measure.upper()}"
    return f"No move {test}, so the search ends."
