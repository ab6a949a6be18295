"""Replacing the data: the dialog that takes a corrected file, and the account of the replay."""

from dataclasses import dataclass

from dash import html
from flask import session

from components.framework.actions import Action
from components.framework.controls import button, file_input, icon, sends
from components.framework.frame import Dialog, Node
from components.framework.view import View
from reports.history import latest_lapses, replay_doubt, replay_sentences
from server.context import workspace_address
from server.replacing import JUST_REPLAYED
from workspace.history.replay import REPLAY

MAX_SHOWN = 8


def replace_dialog(view: View) -> Node:
    label = view.workspace.label
    matching = f"by their {label}" if label else "by a column of IDs if there is one, or else by their values"
    address = f"{workspace_address(view.workspace.id)}/replace"
    return Dialog(
        "Replace the data",
        [
            html.P(
                "The history is replayed on a corrected file, as a new workspace. This one stays as it is."
            ),
            html.P(
                f"Flagged, omitted and sealed cases are found again {matching}. "
                "Whatever no longer applies is listed."
            ),
            html.Footer(
                file_input("Choose the corrected file", address, look="primary", **{"data-drop": ""})
            ),
        ],
    )


def replay_account(view: View) -> Node:
    account = session.get(JUST_REPLAYED) == view.workspace.id and REPLAY.of(view.store, view.workspace)
    if not account:
        return None
    lapses = latest_lapses(view.steps)
    lines = [*replay_sentences(account, view.step), *lapses[:MAX_SHOWN]]
    if len(lapses) > MAX_SHOWN:
        lines.append(f"{len(lapses) - MAX_SHOWN:,} more are beneath their steps in the history.")
    doubt = replay_doubt(account, view.steps)
    verdict = [html.B("The history was replayed on the new data. "), doubt or "Everything still applies."]
    words = html.Div([html.P(verdict), html.Ul([html.Li(line) for line in lines])])
    parts = [icon("arrow-repeat"), words, button("Got it", sends(AcknowledgeReplay()))]
    classes = "data-callout replayed question" if doubt else "data-callout replayed"
    return html.Div(parts, className=classes, role="status")


@dataclass(frozen=True)
class AcknowledgeReplay(Action):
    def run(self, view: View) -> None:
        session.pop(JUST_REPLAYED, None)
