"""Worth a look: one line for the first finding, and a menu for the rest."""

from dataclasses import dataclass

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.findings.finding import Finding
from analysis.findings.ranking import worth_a_look
from analysis.pipeline.features import Feature
from analysis.pipeline.result import Result
from components.cases.selection import SHOW_SELECTED, SelectCases
from components.framework import Action, Children, Node, View, dense, panel
from components.framework.cards import explained, tip
from components.framework.controls import icon
from components.framework.wiring import Attributes, labelled, sends, sets
from components.tabs.diagnostics.residuals import AGAINST
from figures.points import NO_ROWS
from problems import Problem
from workspace.history.windows import Window

LOOKS_FOR = (
    "After each edit: outliers, high leverage, a bend, a thickening plot, groups that are not parallel, "
    "collinearity and lost cases."
)
GLM_LOOKS_FOR = (
    "After each edit: separation, overdispersion, an influential case, collinearity and lost cases."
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
    looks_for = LOOKS_FOR if view.spec.family.link == "identity" else GLM_LOOKS_FOR
    title = dense.Span([icon("binoculars"), explained("Worth a look", looks_for)], className="title")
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
        quiet = _quiet(view.fit)
        return html.Span(view.fit.model.why_untestable or quiet, className="hint quiet-line")
    first, *rest = (_finding(view, finding) for finding in found)
    more = dbc.DropdownMenu(rest, label=f"{len(rest)} more", color="link", align_end=True)
    return [first, more if rest else None]


def _quiet(fit: Result) -> str:
    """Bends are looked for only under Normal errors, so elsewhere "nothing" would say too much."""
    if fit.supports(Feature.DEVIANCE):
        return "No separation, and no influential case. For bends, see the binned residuals."
    return "Nothing stands out." if fit.supports(Feature.NORMAL_ERRORS) else "No case has high leverage."


def _finding(view: View, finding: Finding) -> Node:
    words = [html.B(finding.headline), " ", html.Span(finding.evidence, className="hint")]
    parts = [
        dense.Span(words, className="words", tabIndex=0, **tip(f"{finding.headline} {finding.evidence}")),
        dbc.Button("Show", color="light", **_showing(finding)),
    ]
    if finding.remedy and view.can_edit:
        label, edit = finding.remedy.label, finding.remedy.edit
        parts.append(dbc.Button(html.Span(label), color="light", class_name="remedy", **sends(edit)))
    return dense.Div(parts, className="finding")


def _showing(finding: Finding) -> Attributes:
    """The selection, or the tab and its options, that put the evidence on the screen."""
    if finding.causes:
        return sends(SelectJustLost(finding.causes), SHOW_SELECTED | {"cases.open": True})
    if finding.cases:
        return sends(SelectCases(finding.cases), SHOW_SELECTED | {"tab": "Overview"})
    if finding.kind in ("circular", "separation"):
        return sets({"tab": "Overview"})
    if finding.kind == "collinearity":
        return sets({"tab": "Collinearity"})
    options = {"tab": "Residuals", AGAINST: finding.variable and str(finding.variable)}
    return sets(options | ({"colour": finding.group} if finding.group else {}))
