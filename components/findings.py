"""Worth a look: the first finding, and a menu that gives each with what its remedy would change."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.findings.finding import Finding
from analysis.findings.ranking import worth_a_look
from components.cases.selection import SHOW_SELECTED, SelectCases
from components.framework import Action, Children, Node, View, dense, panel
from components.framework.cards import explained, tip
from components.framework.controls import icon
from components.framework.wiring import Attributes, labelled, sends, sets
from components.tabs.diagnostics.residuals import AGAINST
from figures.points import NO_ROWS
from problems import Problem
from reports.conditions import nothing_found
from workspace.history.windows import Window

LOOKS_FOR = (
    "After each edit: bends, uneven spread, outliers, errors that go together, the wrong family, "
    "collinearity and lost cases. Each remedy was tried before it was offered."
)
TWO_LINES = 170  # Characters, in a laptop's window.


@dataclass(frozen=True)
class SelectJustLost(Action):
    causes: tuple[str, ...]

    def run(self, view: View) -> Window:
        lost = [loss.rows for loss in view.fit.sample.losses if loss.cause in self.causes]
        rows = np.sort(np.concatenate([NO_ROWS, *lost]))
        return view.selecting(rows[view.previous_fit.sample.used[rows]] if view.previous_fit else rows)


def findings_line(view: View) -> Node:
    if view.spec.response is None:
        return None
    title = dense.Span([icon("binoculars"), explained("Worth a look", LOOKS_FOR)], className="title")
    return html.Section([title, panel(findings, view)], className="findings", **labelled("Worth a look"))


def findings(view: View) -> Children:
    # The last model's finding is never left standing: its button would act on this model.
    if not view.visit.second_pass():
        return dense.Span("…", className="hint looking")
    try:
        found = worth_a_look(view.fit, view.previous_fit)
    except Problem:
        return html.Span("There is no fit to look at.", className="hint")
    if not found:
        return html.Span(nothing_found(view.fit), className="hint")
    label = f"{len(found) - 1} more" if len(found) > 1 else "Details"
    menu = [_finding(view, finding, f"{finding.evidence} {finding.advice}") for finding in found]
    first = _finding(view, found[0], _brief(found[0]))
    return [first, dbc.DropdownMenu(menu, label=label, color="link", align_end=True)]


def _brief(finding: Finding) -> str:
    """The whole sentences that fit in two lines beside the headline and the buttons."""
    room = TWO_LINES - len(finding.headline) - (2 * len(finding.remedy.label) + 10 if finding.remedy else 0)
    choices = (f"{finding.evidence} {finding.trust}", finding.evidence)
    return next((text for text in choices if len(text) <= room), "")


def _finding(view: View, finding: Finding, details: str) -> Node:
    parts = [
        dense.Span([html.B(finding.headline), " ", html.Span(details, className="hint")], className="words"),
        dbc.Button("Show", color="light", **_showing(finding)),
    ]
    if (remedy := finding.remedy) and view.can_edit:
        effect = tip(finding.advice if remedy.effect else "")
        parts.append(
            dbc.Button(remedy.label, color="light", class_name="remedy", **sends(remedy.edit), **effect)
        )
    return dense.Div(parts, className="finding")


def _showing(finding: Finding) -> Attributes:
    """The selection, or the tab and its options, that put the evidence on the screen."""
    if finding.causes:
        return sends(SelectJustLost(finding.causes), SHOW_SELECTED | {"cases.open": True})
    if finding.cases:
        return sends(SelectCases(finding.cases), SHOW_SELECTED | {"tab": "Overview"})
    if finding.kind in ("circular", "separation", "baseline", "row counter"):
        return sets({"tab": "Overview"})
    if finding.kind == "collinearity":
        return sets({"tab": "Collinearity"})
    options = {"tab": "Residuals", AGAINST: finding.variable and str(finding.variable)}
    return sets(options | ({"colour": finding.group} if finding.group else {}))
