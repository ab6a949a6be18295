"""The Export button and its dialog."""

from dash import html

from components.choosing.steps import MAX_LISTED, chosen_steps, step_chooser
from components.downloads import downloads
from components.framework.cards import note
from components.framework.controls import binds, button, checkbox, icon, labelled, opens, sets
from components.framework.frame import Dialog, Node, Panel
from components.framework.view import View
from reports.documents.report import MAX_CHOSEN_STEPS
from server.context import workspace_address
from server.exports import ORIGINAL, STEPS
from workspace.history.archive import owns_data
from workspace.history.step import Step
from workspace.storage.datasets import source_of


def export_button(view: View) -> Node:
    afresh = {STEPS: [str(view.window.step)], ORIGINAL: None}
    return button([icon("download"), "Export"], opens("export", **afresh))


def export_progress(view: View) -> Node:
    """On the page, for files that are still being made when the dialog has closed."""
    return None if view.visit.option("dialog", "") == "export" else downloads(view.visit)


def export_dialog(view: View) -> Node:
    models, ticked = [step for step in view.steps if step.n], chosen_steps(view, STEPS, [])
    chosen = [step.number for step in models if step.number in ticked]
    count = len(chosen)
    ready = 0 < count <= MAX_CHOSEN_STEPS

    def download(label: str, kind: str, name: str, enabled: bool = ready) -> Node:
        address = {"data-download": f"{workspace_address(view.workspace.id)}/export.{kind}"}
        return button([icon("download"), label], address, labelled(f"{label}: {name}"), disabled=not enabled)

    offers = [
        _offer(
            "Report",
            "Tables, plots, flagged and lost cases, and the history with your notes.",
            download("HTML", "html", "report"),
            download("Word", "docx", "report"),
        ),
        _offer(
            "Data with fits",
            "Every case with its fitted value, residual, leverage, influence and intervals.",
            download("CSV", "csv", "data with fits"),
            download("Excel", "xlsx", "data with fits"),
        ),
        _offer(
            "Scripts",
            "They come with the data, refit each model and check its coefficients.",
            download("Python and R", "zip", "scripts"),
        ),
        _offer(
            "Whole workspace",
            "The data and every step, as one file. Drop it on any Fitting Room’s start page.",
            download("Save", "fittingroom", "whole workspace", enabled=True),
            choice=_original_choice(view),
        ),
    ]
    parts = [_chooser(view, models, chosen), html.Div([*offers, _seal_note(view)], className="offers")]
    hint = note("Each table has its own button to copy it, and each plot one to save it as PNG or SVG.")
    return Dialog(
        "Export", [html.Div(parts, className="export"), hint, Panel(downloads, view.visit)], wide=True
    )


def _offer(title: str, contents: str, *buttons: Node, choice: Node = None) -> Node:
    return html.Section([html.Div([html.H3(title), note(contents), choice]), *buttons])


def _original_choice(view: View) -> Node:
    upload = source_of(view.store, view.workspace)[0]
    if not (upload and owns_data(view.workspace)):
        return None
    contents = "It has every sheet and row, even hidden ones. Reading the data again needs it."
    ticked = view.visit.option(ORIGINAL, False)
    choice = checkbox(f"Include the original, {upload.name}", ticked, binds(ORIGINAL))
    return html.Div([choice, note(contents)], className="mt-2 text-break")


def _seal_note(view: View) -> Node:
    if not view.workspace.seal:
        return None
    if owns_data(view.workspace):
        return note("Sealed cases are left out, except from the whole workspace, where they stay sealed.")
    return note("Sealed cases are left out of every export.")


def _chooser(view: View, models: list[Step], chosen: list[int]) -> Node:
    if not models:
        return html.Div([html.H3("Steps"), note("There is no model yet. Choose a response first.")])
    starred = [str(step.number) for step in models if step.starred]
    shortcuts = [
        html.H3("Steps"),
        button("Current", sets({STEPS: [str(view.window.step)]}), look="link"),
        button(f"Starred ({len(starred):,})", sets({STEPS: starred}), look="link", disabled=not starred),
    ]
    count = len(chosen)
    if not count or count > MAX_CHOSEN_STEPS:
        remark = note(f"Tick from 1 to {MAX_CHOSEN_STEPS} steps.", "alert")
    elif len(view.steps) > MAX_LISTED:
        remark = note(f"{count} chosen. To export an earlier step, go to it or star it.")
    else:
        remark = note(f"{count} chosen. The figure is adjusted R².")
    group = html.Div(
        step_chooser(view, STEPS, chosen),
        className="export-steps",
        role="group",
        **labelled("Steps to export"),
    )
    return html.Div([html.Header(shortcuts), group, remark], className="chooser")
