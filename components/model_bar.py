"""Above the tabs: the formula, the filter, the headline figures with the cases lost, and the findings."""

import dash_bootstrap_components as dbc
from dash import Output, html

from analysis.model.edits import SetFilter, SetFormula
from analysis.pipeline.sample import losses_text
from analysis.wording.phrases import cases_text
from components.findings import findings_line
from components.framework import Component, Dashboard, Node, View, dense, panel, slot
from components.framework.cards import explained, tip
from components.framework.controls import icon
from components.framework.wiring import attributes, labelled, opens, sends
from components.models_tried import models_tried_button
from components.terms.options import options_in_force


def layout() -> Component:
    opening = opens("model options") | labelled("Model options")
    options = dbc.Button([icon("sliders"), "Options"], "options-button", color="light", **opening)
    typed = html.Div([slot("typed"), options], className="typed")
    headline = html.Div(id="headline", className="headline")
    return html.Div([typed, headline, slot("findings")], className="model")


def register_callbacks(app: Dashboard) -> None:
    @app.redraw(
        Output("typed", "children"), Output("options-button", "disabled"), Output("headline", "children")
    )
    def model(view: View) -> tuple[Node, bool, list[Node]]:
        headline = [panel(part, view) for part in (headline_figures, options_in_force, models_tried_button)]
        return panel(typed_model, view), not view.can_edit, [*headline]

    @app.redraw(Output("findings", "children"))
    def findings(view: View) -> Node:
        return panel(findings_line, view)


def typed_model(view: View) -> list[Node]:
    def field(name: str, label: str, value: str, placeholder: str) -> Node:
        more = attributes(data_saved=value, name=name, readonly=not view.can_edit, **labelled(label))
        return dbc.Input(name, value=value, placeholder=placeholder, autocomplete="off", **more)

    spec, wish = view.spec, "Keep cases where…" if view.can_edit else "No filter"
    formula = field("formula", "Formula", spec.formula, "Choose a response, or type a formula: y ~ a + b")
    condition = [icon("funnel"), field("condition", "Filter", str(spec.filter or ""), wish)]
    example = tip("" if spec.filter else 'A condition such as x < 100 and g == "a". Press Enter to apply it.')
    look = "filter applied" if spec.filter else "filter"
    filtering = dbc.Form(condition, class_name=look, **sends(SetFilter), **example)
    return [dbc.Form(formula, class_name="formula", **sends(SetFormula)), filtering]


def headline_figures(view: View) -> Node:
    if view.spec.response is None:
        return html.Span(f"{cases_text(len(view.dataset))}, {len(view.dataset.columns):,} columns")
    fit, total = view.fit, len(view.dataset)
    of = f" of {total:,} cases" if fit.sample.losses else " cases"
    count: Component = dense.Span([dense.B(f"{fit.model.n:,}"), of])
    if fit.sample.losses:
        lost = dense.Span(f"({losses_text(fit.sample.losses)})", className="lost")
        count = dbc.Button([count, lost, icon("chevron-down")], color="plain", **opens("lost cases"))
    figures = (dense.Span([explained(s.name, s.explanation), " ", dense.B(s.value)]) for s in fit.headline)
    return dense.Fragment([dense.Span(count, className="count"), *figures])
