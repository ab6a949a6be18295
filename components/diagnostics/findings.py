"""Worth a look: one line for the first finding, and a menu for the rest."""

from dataclasses import dataclass

import numpy as np
from dash import html

from analysis.findings.ranking import Finding, worth_a_look
from components.cases.selection import SelectCases
from components.diagnostics.residuals import AGAINST
from components.framework.actions import Action
from components.framework.cards import explained
from components.framework.controls import button, icon, labelled, menu, sends, sets
from components.framework.frame import Element, Node, Panel
from components.framework.view import View
from figures.points import NO_ROWS
from problems import Problem
from workspace.history.windows import Window

LOOKS_FOR = (
    "After each edit: outliers, high leverage, a bend, a thickening plot, groups that are not parallel, "
    "collinearity and lost cases."
)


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
    title = html.Span([icon("binoculars"), explained("Worth a look", LOOKS_FOR)], className="title")
    return html.Section(
        [title, Panel(findings, view, depends=view.model_key)],
        className="findings",
        **labelled("Worth a look"),
    )


def findings(view: View) -> Node:
    # The last model's finding is never left standing: its button would act on this model.
    if not view.visit.second_pass():
        return html.Span("…", className="hint looking")
    try:
        found = worth_a_look(view.fit, view.previous_fit)
    except Problem:
        return html.Span("There is no fit to look at.", className="hint")
    if not found:
        return html.Span(view.fit.model.why_untestable or "Nothing stands out.", className="hint quiet-line")
    first, *rest = (_finding(view, finding) for finding in found)
    return [first, menu([f"{len(rest)} more", icon("chevron-down")], rest, look="plain") if rest else None]


def _finding(view: View, finding: Finding) -> Node:
    words = [html.B(finding.headline), " ", html.Span(finding.evidence, className="hint")]
    whole = {"data-tip": f"{finding.headline} {finding.evidence}"}
    parts = [
        Element("span", words, className="words", tabIndex=0, **whole),
        button("Show", _showing(finding)),
    ]
    if finding.remedy and view.workspace.can_edit:
        label = finding.remedy.label
        parts.append(button(html.Span(label), sends(finding.remedy.edit), look="quiet remedy", title=label))
    return html.Div(parts, className="finding")


def _showing(finding: Finding) -> dict[str, object]:
    """The selection, or the tab and its options, that put the evidence on the screen."""
    if finding.causes:
        return sends(
            SelectJustLost(finding.causes), {"cases.open": True, "cases.only": True, "cases.page": None}
        )
    if finding.cases:
        return sends(SelectCases(finding.cases), {"tab": "Overview", "cases.only": True, "cases.page": None})
    if finding.kind == "circular":
        return sets({"tab": "Overview"})
    if finding.kind == "collinearity":
        return sets({"tab": "Collinearity"})
    options = {"tab": "Residuals", AGAINST: finding.variable and str(finding.variable)}
    return sets(options | ({"colour": finding.group} if finding.group else {}))
