"""The model with and without the selected cases, side by side, before any edit."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.influence.without import with_and_without
from analysis.wording.phrases import cases_text
from components.cases.selection import EditSelection
from components.framework import Node, View, panel
from components.framework.cards import dialog, note, waiting
from components.framework.tables import html_table
from components.framework.wiring import opens, sends
from components.tabs.compare.caution import cautioned
from problems import Problem
from reports.influence_tables import without_table

HOW = ("flag", "omit")
AT_ONCE_UP_TO = 200_000  # Cases. A larger refit waits until the selection itself is shown.


def preview(view: View) -> Node:
    if not len(view.selected):
        raise Problem("No case is selected.", "Click a point, or drag across a plot.")
    if len(view.dataset) > AT_ONCE_UP_TO and not view.visit.second_pass():
        return waiting("Refitting without them")
    return html_table(cautioned(view, without_table(*with_and_without(view.fit, view.selected))))


def without_button(view: View) -> Node:
    title = "See the model with and without these cases, before changing anything."
    return dbc.Button(
        "Preview", color="light", title=title, **opens("without"), disabled=not view.spec.response
    )


def without_dialog(view: View) -> Node:
    edits = [dbc.Button(f"{how.title()} them", color="light", **sends(EditSelection, how=how)) for how in HOW]
    body = [
        html.Div(panel(preview, view), className="preview"),
        note("Nothing has changed yet. Leave a case out only for a reason that you could state."),
    ]
    title = f"With and without {cases_text(len(view.selected))}"
    return dialog(title, body, edits if view.can_edit else [], "lg")
