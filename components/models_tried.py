"""The count of models looked at, and its dialog with the check against noise."""

import dash_bootstrap_components as dbc
from dash import html

from components.framework import Children, Node, View, dense, panel
from components.framework.cards import dialog, explained, note
from components.framework.controls import icon
from components.framework.wiring import STAYS, opens, sets
from components.tabs.compare.caution import search_notes
from components.tabs.compare.jobs import LAST_SEARCH
from components.tabs.compare.noise import NOISE_MEANING, noise_check
from reports.models_tried import count_sentence, short_count
from reports.search_tables import rule_text
from workspace.history.models_tried import models_tried


def models_tried_button(view: View) -> Node:
    tried = models_tried(view.store, view.workspace, view.steps)
    # It stands beside the model's own p-value, and so above those of every tab.
    parts = [
        dense.Span(explained("p follows a search", why), className="caution") for why in search_notes(view)
    ]
    noun = dense.Span(" model" if tried.models == 1 else " models", className="wordy")
    count = [icon("journal-text"), dense.Span([short_count(tried.models), noun, " tried"])]
    buttons = [dbc.Button(count, color="plain", title="What the looking has cost", **opens("models tried"))]
    if tried.holdout:
        aside: list[Node] = [
            icon("unlock" if tried.holdout.spent else "lock"),
            f"{tried.held_cases:,} held out",
        ]
        buttons.append(dbc.Button(aside, color="plain", **sets({"tab": "Validation"})))
    return dense.Fragment([*parts, dense.Span(buttons, className="tried")])


def models_tried_dialog(view: View) -> Node:
    count = html.B(count_sentence(models_tried(view.store, view.workspace, view.steps)))
    noise = [html.H3(explained("Could noise do this?", NOISE_MEANING)), panel(last_search, view)]
    parts = [
        html.P([count, " The more that are tried, the better the best one looks by luck alone."]),
        *(noise if view.spec.family.link == "identity" else []),
        html.H3("Will it predict new cases?"),
        _way_to("Validation", "Cross-validate your models, or score them on a hold-out."),
    ]
    return dialog("Models tried", html.Div(parts, className="stack", **STAYS), size="lg")


def _way_to(tab: str, words: str) -> Node:
    go = dbc.Button(f"Go to {tab}", color="light", **sets({"tab": tab, "dialog": None}))
    return html.Div([html.P(words), go], className="found")


def last_search(view: View) -> Children:
    search = LAST_SEARCH.of(view.store, view.workspace)
    if search is None or not search.record.shuffles:
        return _way_to("Search", "After a search, run it again on shuffled responses here.")
    record = search.record
    chosen = record.findings.models[record.findings.chosen].model.formula
    return [note(f"{rule_text(record.rule)} chose {chosen}."), panel(noise_check, view, search)]
