"""Replacing the data: the dialog that takes a corrected file, and the account of the replay."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
from dash import html
from flask import session

from components.framework import Action, Node, View
from components.framework.cards import banner, dialog
from components.framework.controls import icon
from components.framework.wiring import attributes, sends
from components.upload import file_input
from reports.history import latest_lapses, replay_doubt, replay_sentences
from server.replacing import JUST_REPLAYED
from workspace.history.replay import REPLAY

MAX_SHOWN = 8


def replace_dialog(view: View) -> Node:
    label = view.workspace.label
    matching = f"by their {label}" if label else "by a column of IDs if there is one, or else by their values"
    address = f"{view.address}/replace"
    lapsed = "Whatever no longer applies is listed."
    body = [
        html.P("The history is replayed on a corrected file, as a new workspace. This one stays as it is."),
        html.P([f"Flagged, omitted and held-out cases are found again {matching}. ", lapsed]),
    ]
    choose = file_input("Choose the corrected file", address, "primary", **attributes(data_drop=""))
    return dialog("Replace the data", body, [choose])


def replay_account(view: View) -> Node:
    account = session.get(JUST_REPLAYED) == view.workspace.id and REPLAY.of(view.store, view.workspace)
    if not account:
        return None
    lapses = latest_lapses(view.steps)
    lines = [*replay_sentences(account, view.step), *lapses[:MAX_SHOWN]]
    if len(lapses) > MAX_SHOWN:
        lines.append(f"{len(lapses) - MAX_SHOWN:,} more are beneath their steps in the history.")
    doubt = replay_doubt(account, view.steps)
    verdict = html.B("The history was replayed on the new data. "), doubt or "Everything still applies."
    words = html.Div([html.P(verdict), html.Ul([html.Li(line) for line in lines])], role="status")
    parts = [icon("arrow-repeat"), words, dbc.Button("Got it", color="light", **sends(AcknowledgeReplay()))]
    return banner(*parts, color="warning" if doubt else "primary", className="replayed")


@dataclass(frozen=True)
class AcknowledgeReplay(Action):
    def run(self, view: View) -> None:
        session.pop(JUST_REPLAYED, None)
