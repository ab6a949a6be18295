"""The model with and without the selected cases, side by side, before any edit."""

from dash import html

from analysis.influence.without import with_and_without
from analysis.wording.phrases import cases_text
from components.cases.selection import EditSelection
from components.choosing.caution import cautioned
from components.framework.cards import html_table, note, waiting
from components.framework.controls import button, opens, sends
from components.framework.frame import Dialog, Node, Panel
from components.framework.view import View
from problems import Problem
from reports.influence_tables import without_table

AT_ONCE_UP_TO = 200_000  # Cases. A larger refit waits until the selection itself is shown.


def preview(view: View) -> Node:
    if not len(view.selected):
        raise Problem("No case is selected.", "Click a point, or drag across a plot.")
    if len(view.dataset) > AT_ONCE_UP_TO and not view.visit.second_pass():
        return waiting("Refitting without them")
    return html_table(cautioned(view, without_table(*with_and_without(view.fit, view.selected))))


def without_button(view: View) -> Node:
    tip = "See the model with and without these cases, before changing anything."
    return button("Preview", opens("without"), title=tip) if view.spec.response else None


def without_dialog(view: View) -> Node:
    edits = [
        button("Flag them", sends(EditSelection("flag"))),
        button("Omit them", sends(EditSelection("omit"))),
    ]
    body = [
        html.Div(Panel(preview, view, depends=(view.model_key, view.window.selection)), className="preview"),
        note("Nothing has changed yet. Leave a case out only for a reason that you could state."),
        html.Footer(edits) if view.workspace.can_edit else None,
    ]
    return Dialog(f"With and without {cases_text(len(view.selected))}", body, wide=True)
