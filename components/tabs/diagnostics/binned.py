"""Residuals of a logistic or Poisson model: binned, calibrated, and set against the spread that it allows."""

import dash_bootstrap_components as dbc
from dash import html, no_update

from analysis.building.family_edits import SetFamily
from analysis.dataset import Column
from analysis.diagnostics.dispersion import overdispersion_of
from analysis.grammar.expression import Expression
from analysis.grammar.variables import evaluate
from analysis.pipeline.glm_families import FAMILIES
from analysis.wording.formats import number
from components.framework import Node, View, dense, panel
from components.framework.cards import card
from components.framework.wiring import sends
from figures.diagnostics.binned import binned_figure, calibration_figure
from figures.studentized import studentized_figure

BINNED = "The mean residual of like cases. It should bend against nothing, and stay in the grey."
CALIBRATED = "Of the cases given a probability near 0.3, about 3 in 10 should have the event."
CASES = "Each miss in standard errors, against the same variable."
SPREAD = "About 19 cases in 20 should lie within ±2. Many more outside is overdispersion."
AT_ONCE_UP_TO = 200_000  # Cases.


def must_wait(view: View) -> bool:
    return view.fit.model.n > AT_ONCE_UP_TO and not view.visit.second_pass()


def binned_cards(view: View, variable: Expression | None, chooser: Node) -> list[Node]:
    def against() -> Column | None:
        return evaluate(variable, view.fit.dataset) if variable else None

    bins = panel(lambda: no_update if must_wait(view) else binned_figure(view.fit, against()))
    cases = panel(lambda: studentized_figure(view.drawn, view.colour_by, against()))
    calibrated = view.family.offers(calibration_figure)
    cards: list[Node] = [card("Binned residuals", bins, BINNED, [chooser])]
    if calibrated:
        plot = panel(lambda: no_update if must_wait(view) else calibration_figure(view.fit))
        cards.append(card("Calibration", plot, CALIBRATED))
    width = "wide" if calibrated else ""
    if view.fit.model.dispersion is None:
        return [*cards, card("Studentized residuals", cases, CASES, className=width)]
    return [*cards, card("Dispersion", [cases, panel(dispersion_verdict, view)], SPREAD, className=width)]


def dispersion_verdict(view: View) -> Node:
    fit, remedy = view.fit, None
    size = f"The cases vary {number(fit.model.dispersion, 3)} times as much as chance alone would make them."
    words: list[Node] = [size]
    if found := overdispersion_of(fit):
        words, remedy = [dense.B(f"{found.headline} ", className="doubt"), found.evidence], found.remedy
    elif fit.spec.covariance.robust or not fit.family.fixes_dispersion:
        words.append(" The standard errors allow for that.")
    else:
        words.append(" That is no clear sign of overdispersion.")
    family = remedy or FAMILIES[fit.family.key.removeprefix("quasi")]
    button = dbc.Button(f"Use {family.method}", color="light", **sends(SetFamily(family.key)))
    offered = view.can_edit and family != fit.family
    return html.Div([dense.Div(words), html.P(button) if offered else None], className="verdict")
