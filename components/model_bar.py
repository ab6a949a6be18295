"""Above the tabs: the formula, the filter, the headline figures with the cases lost, and the findings."""

import dash_bootstrap_components as dbc
import orjson
from dash import Output, html

from analysis.grammar.expression import OFFSET, PRECEDENCE, Name
from analysis.grammar.variables import FUNCTIONS
from analysis.model.edits import SetFilter, SetFormula
from analysis.pipeline.sample import losses_text
from analysis.wording.phrases import cases_text
from components.findings import findings_line
from components.framework import Component, Dashboard, Node, View, dense, panel, slot
from components.framework.cards import explained, tip
from components.framework.controls import icon
from components.framework.wiring import Attributes, attributes, labelled, opens, sends
from components.models_tried import models_tried_button
from components.terms.options import options_in_force

LONG_FORMULA = 100  # Characters. One that may wrap is set in smaller type.
BRIEF_CAUSES = 32
MARKERS = {"I": "I(x^2)", OFFSET: "offset(log(x))"}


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
    def model(view: View) -> tuple[list[Node], bool, list[Node]]:
        headline = [panel(part, view) for part in (headline_figures, options_in_force, models_tried_button)]
        return [panel(typed_model, view), panel(completions, view)], not view.can_edit, [*headline]

    @app.redraw(Output("findings", "children"))
    def findings(view: View) -> Node:
        return panel(findings_line, view)


def typed_model(view: View) -> list[Node]:
    def field(name: str, label: str, value: str, placeholder: str) -> Attributes:
        about = attributes(data_saved=value, aria_autocomplete="list", **labelled(label))
        typing = attributes(
            id=name, name=name, value=value, placeholder=placeholder, readonly=not view.can_edit
        )
        return about | typing

    spec, wish = view.spec, "Choose a response, or type a formula: y ~ a + b"
    formula = dbc.Textarea(rows=1, spellcheck="false", **field("formula", "Formula", spec.formula, wish))
    kept = field("condition", "Filter", str(spec.filter or ""), "Filter" if view.can_edit else "No filter")
    condition = [icon("funnel"), dbc.Input(autocomplete="off", **kept)]
    example = tip("" if spec.filter else 'Keep the cases where a condition holds: x < 100 and g == "a"')
    filtering = dbc.Form(
        condition, class_name="filter applied" if spec.filter else "filter", **sends(SetFilter), **example
    )
    look = "formula long" if len(spec.formula) > LONG_FORMULA else "formula"
    return [dbc.Form(formula, class_name=look, **sends(SetFormula)), filtering]


def completions(view: View) -> Node:
    """For assets/formula.js: each name, as it is written in a formula, and a word on it."""
    columns = [(name, str(Name(name)), column.kind) for name, column in view.dataset.columns.items()]
    examples = {name: own.example for name, own in FUNCTIONS.items() if name not in PRECEDENCE}
    functions = [(name, f"{name}(", example) for name, example in (examples | MARKERS).items()]
    listed = orjson.dumps({"columns": columns, "functions": functions}).decode()
    return dense.Span(hidden=True, **attributes(data_completions=listed))


def headline_figures(view: View) -> Node:
    if view.spec.response is None:
        return html.Span(f"{cases_text(len(view.dataset))}, {len(view.dataset.columns):,} columns")
    fit, total = view.fit, len(view.dataset)
    of = f" of {total:,} cases" if fit.sample.losses else " cases"
    count: Component = dense.Span([dense.B(f"{fit.model.n:,}"), of])
    if fit.sample.losses:
        causes = losses_text(fit.sample.losses)
        brief = causes if len(causes) <= BRIEF_CAUSES else f"{total - fit.model.n:,} left out"
        lost = dense.Span(f"({brief})", className="lost", **tip("" if brief == causes else causes))
        count = dbc.Button([count, lost, icon("chevron-down")], color="plain", **opens("lost cases"))
    figures = (dense.Span([explained(s.name, s.explanation), " ", dense.B(s.value)]) for s in fit.headline)
    return dense.Fragment([dense.Span(count, className="count"), *figures])
