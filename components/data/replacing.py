"""Replacing the data: the dialog that takes a corrected file, and the account of the replay."""

from dataclasses import dataclass

from dash import html
from flask import session

from components.framework.actions import Action
from components.framework.controls import button, file_input, icon, sends
from components.framework.frame import Dialog, Node
from components.framework.view import View
from server.context import workspace_address
from server.replacing import JUST_REPLAYED
from workspace.history.replay import lapses_in

MAX_SHOWN = 8


def replace_dialog(view: View) -> Node:
    label = view.workspace.label
    matching = f"by their {label}" if label else "by their values, since no column labels them"
    address = f"{workspace_address(view.workspace.id)}/replace"
    return Dialog(
        "Replace the data",
        [
            html.P(
                "The history is replayed on a corrected file, as a new workspace. This one stays as it is."
            ),
            html.P(
                f"Flagged and omitted cases are found again {matching}. Whatever no longer applies is listed."
            ),
            html.Footer(
                file_input("Choose the corrected file", address, look="primary", **{"data-drop": ""})
            ),
        ],
    )


def replay_account(view: View) -> Node:
    if session.get(JUST_REPLAYED) != view.workspace.id:
        return None
    lapses = lapses_in(view.steps)
    lines = [f"Step {step}: {lapse}" for step, lapse in lapses[:MAX_SHOWN]]
    if len(lapses) > MAX_SHOWN:
        lines.append(f"{len(lapses) - MAX_SHOWN:,} more are in the notes of the steps.")
    outcome = "Not everything carried over:" if lapses else "Everything still applies."
    words = [html.P([html.B("The history was replayed on the new data. "), outcome])]
    words += [html.Ul([html.Li(line) for line in lines])] if lines else []
    parts = [icon("arrow-repeat"), html.Div(words), button("Got it", sends(AcknowledgeReplay()))]
    return html.Div(parts, className="data-callout replayed" + " question" * bool(lapses), role="status")


@dataclass(frozen=True)
class AcknowledgeReplay(Action):
    def run(self, view: View) -> None:
        session.pop(JUST_REPLAYED, None)
