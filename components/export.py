"""The Export button and its dialog."""

import dash_bootstrap_components as dbc
from dash import html

from components.downloads import download_button
from components.framework import Node, View
from components.framework.cards import dialog, note
from components.framework.controls import checkbox, icon
from components.framework.wiring import binds, labelled, opens, sets
from components.tabs.compare.steps import MAX_LISTED, chosen_steps, step_chooser
from reports.documents.report import MAX_CHOSEN_STEPS
from reports.history import figure_names
from server.exports import ORIGINAL, STEPS
from workspace.history.step import Step
from workspace.storage.datasets import source_of


def export_button() -> Node:
    afresh = opens("export", **{STEPS: None, ORIGINAL: None})
    return dbc.Button([icon("download"), "Export"], color="light", **afresh)


def export_dialog(view: View) -> Node:
    models, ticked = [step for step in view.steps if step.n], chosen_steps(view, STEPS, [view.number])
    chosen = [step.number for step in models if step.number in ticked]
    count = len(chosen)
    ready = 0 < count <= MAX_CHOSEN_STEPS

    def download(label: str, kind: str, name: str, enabled: bool = ready) -> Node:
        address = f"{view.address}/export.{kind}?step={view.number}"
        return download_button(label, address, disabled=not enabled, **labelled(f"{label}: {name}"))

    offers = [
        _offer(
            "Your own report",
            "For a client, a teacher or an auditor, with the cards and the words that you choose.",
            dbc.Button("Compose", color="primary", **opens("report")),
        ),
        _offer(
            "Full report",
            "Everything about each ticked step, and the history with your notes.",
            download("HTML", "html", "report"),
            download("Word", "docx", "report"),
        ),
        _offer(
            "Table of models",
            "Steps side by side, as journals print them, for Word, LaTeX, Markdown or HTML.",
            dbc.Button("Make the table", color="light", **sets({"tab": "Table", "dialog": None})),
        ),
        _offer(
            "Data with fits",
            "Every case with its fitted value, residual, leverage, influence and intervals.",
            download("CSV", "csv", "data with fits"),
            download("Excel", "xlsx", "data with fits"),
        ),
        _offer(
            "Scripts",
            "They hold the data, and refit and check each model.",
            download("Python and R", "zip", "scripts"),
            download("Notebook", "ipynb", "scripts"),
        ),
        _offer(
            "Whole workspace",
            "The data and every step, as one file. Drop it on any Fitting Room’s start page.",
            download("Save", "fittingroom", "whole workspace", enabled=True),
            choice=_original_choice(view),
        ),
    ]
    parts = [_chooser(view, models, chosen), html.Div([*offers, _holdout_note(view)], className="offers")]
    hint = note("Each table has its own button to copy it, and each plot one to save it as PNG or SVG.")
    return dialog("Export", [html.Div(parts, className="export"), hint], size="lg")


def _offer(title: str, contents: str, *buttons: Node, choice: Node = None) -> Node:
    return html.Section([html.Div([html.H3(title), note(contents), choice]), *buttons])


def _original_choice(view: View) -> Node:
    upload = source_of(view.store, view.workspace)[0]
    if not (upload and view.workspace.owns_data):
        return None
    contents = "It has every sheet and row, even hidden ones. Reading the data again needs it."
    ticked = view.visit.option(ORIGINAL, False)
    choice = checkbox(f"Include the original, {upload.name}", ticked, "original", **binds(ORIGINAL))
    return html.Div([choice, note(contents)], className="mt-2 text-break")


def _holdout_note(view: View) -> Node:
    if not view.workspace.holdout:
        return None
    if view.workspace.owns_data:
        return note("Held-out cases are left out, except from the whole workspace, where they stay held out.")
    return note("Held-out cases are left out of every export.")


def _chooser(view: View, models: list[Step], chosen: list[int]) -> Node:
    if not models:
        return html.Div([html.H3("Steps"), note("There is no model yet. Choose a response first.")])
    starred = [str(step.number) for step in models if step.starred]
    current = dbc.Button("Current", color="link", **sets({STEPS: None}))
    stars = dbc.Button(
        f"Starred ({len(starred):,})", color="link", disabled=not starred, **sets({STEPS: starred})
    )
    shortcuts = [html.H3("Steps"), current, stars]
    count = len(chosen)
    if not count or count > MAX_CHOSEN_STEPS:
        remark = note(f"Tick from 1 to {MAX_CHOSEN_STEPS} steps.", warning=True)
    elif len(view.steps) > MAX_LISTED:
        remark = note(f"{count} chosen. To export an earlier step, go to it or star it.")
    else:
        shares = [
            name for name in figure_names(step.figures for step in view.steps) if name.startswith("adj.")
        ]
        remark = note(f"{count} chosen. The figure is {' or '.join(shares)}.")
    boxes = step_chooser(view, STEPS, chosen)
    group = html.Div(boxes, className="export-steps", role="group", **labelled("Steps to export"))
    return html.Div([html.Header(shortcuts), group, remark], className="chooser")
