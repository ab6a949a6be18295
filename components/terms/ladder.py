"""The ladder of powers: a preview of each rung, and the Box-Cox suggestion."""

from dataclasses import replace

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.box_cox import LIMIT, box_cox
from analysis.building.edits import ChangeForm, ReexpressResponse
from analysis.building.forms import form_in, on_rung, with_filling
from analysis.building.ladder import PREVIEWED_CASES, Preview, Rung, ladder_of
from analysis.grammar.expression import Expression, call, display_name
from analysis.pipeline.features import Feature
from analysis.pipeline.fitting import fit_model
from analysis.wording.formats import fixed, percent, signed
from analysis.wording.phrases import cases_text
from components.framework import Children, Node, View, dense
from components.framework.cards import explained, note, waiting
from components.framework.wiring import labelled, sends
from figures.rung import rung_figure
from problems import Problem

QUICK_CELLS = 200_000  # Cases times columns, up to which previews need no second pass.
RUNG_NAMES = {
    2.0: "Square",
    1.0: "As it is",
    0.5: "Square root",
    0.0: "Log",
    -0.5: "Reciprocal root",
    -1.0: "Reciprocal",
}
AIC_GAP = (
    "How far AIC lies above that of the best rung, with the response on its original scale. "
    "Under 2 is a tie. A dash marks a rung that loses cases, reorders the response or cannot be judged."
)


def must_wait(view: View) -> bool:
    return len(view.dataset) * len(view.fit.encoding.columns) > QUICK_CELLS and not view.visit.second_pass()


def ladder(view: View, base: Expression, response: bool) -> Children:
    if must_wait(view):
        return html.Div(waiting("Fitting each rung"), className="ladder waiting")
    # Not through the store's cache: six previews would push out the fits that people are using.
    rungs = ladder_of(
        view.fit,
        base,
        response,
        lambda spec: view.fit if spec == view.spec else fit_model(view.dataset, spec),
    )
    present = view.spec.response if response else form_in(view.spec, base)
    present = present and with_filling(present, base, False)
    tiles = [_tile(rung, base, present, response) for rung in rungs]
    advice = "Each picture shows that model's residuals. Look for a level band of even width."
    if not view.fit.supports(Feature.NORMAL_ERRORS):
        advice = "Each picture shows that model's residuals. Look for a level line through their means."
    if view.fit.model.n > PREVIEWED_CASES:
        advice += f" {PREVIEWED_CASES} cases are drawn; the figures use all."
    return [html.Div(tiles, className="ladder"), note(advice)]


def _tile(rung: Rung, base: Expression, present: Expression | None, response: bool) -> Node:
    name, preview, title = display_name(rung.form), rung.preview, RUNG_NAMES[rung.power]
    if isinstance(preview, Problem):
        return _rung(title, [html.Header(html.B(title)), note(preview.problem)])
    choices = {"Use": (rung.form, rung.edit)}
    if not rung.power:
        common = call("log10", base)
        edit = ReexpressResponse(str(common)) if response else ChangeForm(str(common), str(base))
        choices = {"Base 10": (common, edit)} | choices
    controls = [
        html.Span("In use" if label == "Use" else f"{label} in use", className="in-use")
        if form == present
        else dbc.Button(label, color="light", **sends(edit), **labelled(f"{label}: {display_name(form)}"))
        for label, (form, edit) in choices.items()
    ]
    across = f"predicted {name}" if preview.fit.spec.terms else f"{name}, by case"
    body = [
        html.Header([html.B(title, title=name), *controls]),
        dense.Plot(rung_figure(name, preview, across if response else name)),
        html.Div(_figures(rung, preview, response), className="figures"),
    ]
    chosen = any(form == present for form, _ in choices.values())
    return _rung(title, body, "rung chosen" if chosen else "rung")


def _rung(title: str, body: Children, className: str = "rung") -> Node:
    return html.Div(dbc.Card(body), className=className, role="group", **labelled(title))


def _figures(rung: Rung, preview: Preview, response: bool) -> list[Node]:
    model, gap = preview.fit.model, rung.aic_gap
    figures: list[Node] = []
    # R² on one scale of the response says nothing about R² on another.
    if not response:
        name, share = ("R²", model.r_squared) if model.deviance is None else ("D²", model.d_squared)
        figures.append(html.Span([f"{name} ", html.B(percent(share))]))
    if not model.misfit:
        figures.append(html.B("exact fit"))
    else:
        aic = html.B("best" if gap == 0 else signed(fixed(gap, 1)))
        figures.append(html.Span([explained("AIC", AIC_GAP), " ", aic]))
    if preview.lost:
        figures.append(html.Span(f"loses {cases_text(preview.lost)}", className="loses"))
    if preview.regained:
        figures.append(html.Span(f"regains {cases_text(preview.regained)}"))
    if not preview.keeps_order:
        figures.append(html.Span("reorders the values", className="loses"))
    return figures


def box_cox_advice(view: View, base: Expression) -> Node:
    if must_wait(view):
        return html.P("Box-Cox: working…", className="advice hint")
    try:
        best = box_cox(view.fit_of(replace(view.spec, response=base)))
    except Problem as problem:
        return html.P(str(problem), className="advice hint")
    suggestion = "no re-expression" if best.rung == 1 else display_name(on_rung(base, best.rung))
    ends = [fixed(end) + (" or beyond" if abs(end) >= LIMIT else "") for end in (best.low, best.high)]
    meaning = "The power under which the residuals are most nearly normal with even spread; 0 is the log."
    rest = "" if best.low <= best.rung <= best.high else ", the nearest rung"
    rest += f". The likeliest power is {fixed(best.power)}; "
    rest += f"its {view.spec.level} interval is {ends[0]} to {ends[1]}."
    words = [explained("Box-Cox", meaning), " suggests ", html.B(suggestion), rest]
    return html.P(words, className="advice")
