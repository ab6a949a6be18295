"""The model's options: their dialog, and the chips that show any that are not the default."""

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.conditions import DropCondition, clauses_of
from analysis.building.edits import SetOptions
from analysis.building.family_choice import SUITED, response_kind
from analysis.building.family_edits import SetFamily
from analysis.grammar.expression import Name, display_name
from analysis.grammar.variables import evaluate
from analysis.model.changes import SETTING_WORDS
from analysis.model.spec import ModelSpec
from analysis.pipeline.families import LinearProbability
from components.framework import Node, View
from components.framework.cards import dialog, explained, note
from components.framework.controls import captioned, checkbox, icon_button, select
from components.framework.wiring import STAYS, labelled, sends
from components.terms.errors import error_options
from components.terms.fields import CODINGS, condition_form, section, submit

ALTERNATIVES = {"two-sided": "Two-sided", "greater": "One-sided: above 0", "less": "One-sided: below 0"}
WEIGHTS = {
    "identity": "Larger for cases with less variance.",
    "logit": "How many trials each case stands for.",
    "log": "How many like cases each stands for.",
}
LEVELS = (0.8, 0.9, 0.95, 0.98, 0.99, 0.999)


def options_in_force(view: View) -> Node:
    spec, default = view.spec, ModelSpec()
    words = [f"Weights: {display_name(spec.weights)}"] if spec.weights else []
    words += [view.family.name] if isinstance(view.family, LinearProbability) else []
    words += [] if spec.intercept else ["No intercept"]
    words += [
        SETTING_WORDS[getattr(spec, option)]
        for option in ("coding", "alternative")
        if getattr(spec, option) != getattr(default, option)
    ]
    if spec.covariance != default.covariance:
        words.append(spec.covariance.phrase)
    if spec.confidence != default.confidence:
        words.append(f"{spec.level} intervals")
    chips = [dbc.Badge(text, pill=True, color="light", title=text) for text in words]
    return html.Div(chips, className="in-force") if chips else None


def options_dialog(view: View) -> Node:
    spec = view.spec
    weights = {"": "None"} | ({str(spec.weights): display_name(spec.weights)} if spec.weights else {})
    weights |= {str(Name(name)): name for name, c in view.dataset.columns.items() if c.kind == "number"}
    levels = {str(level): f"{100 * level:g}%" for level in sorted({*LEVELS, spec.confidence})}

    def option(name: str, caption: str, choices: dict[str, str], explanation: str) -> Node:
        chosen = getattr(spec, name) or ""
        control = select(choices, chosen, most=34, name=name, **sends(SetOptions), **labelled(caption))
        return html.Div([captioned(caption, control), note(explanation)])

    intercept = explained(
        "Intercept", "Without one the fit passes through 0, and its figures change meaning."
    )
    choices = [
        _family(view),
        option("weights", "Weights", weights, WEIGHTS[spec.family.link]),
        option("confidence", "Confidence level", levels, "For every interval."),
        option(
            "alternative", "Tests of coefficients", ALTERNATIVES, "Choose a side before you see the data."
        ),
        option("coding", "Coding of categories", CODINGS, "What a level is compared with."),
        checkbox(intercept, spec.intercept, "intercept", **sends(SetOptions)),
    ]
    groups = (html.Div(own, className="side-by-side") for own in (choices, error_options(view)))
    body = [*groups, section("Filter", *_filter(view))]
    return dialog("Model options", html.Div(body, className="building options", **STAYS))


def _family(view: View) -> Node:
    spec = view.spec
    if spec.response is None:
        return None
    suited = SUITED[response_kind(evaluate(spec.response, view.dataset))]
    choices = {family.key: family.name for family in (*suited, spec.family)}
    if len(choices) < 2:
        return None
    control = select(choices, spec.family.key, name="family", **sends(SetFamily), **labelled("Family"))
    return html.Div([captioned("Family", control), note("A quasi family allows for overdispersion.")])


def _filter(view: View) -> list[Node]:
    clauses = [
        html.Li([html.Code(text), icon_button("x-lg", f"Remove {text}", **sends(DropCondition(text)))])
        for text in map(str, clauses_of(view.spec.filter))
    ]
    buttons = [submit("Keep only these cases", "primary", name="use", value="and")]
    if clauses:
        buttons.append(submit("Keep these as well", name="use", value="or"))
    return [html.Ul(clauses, className="clauses") if clauses else None, condition_form(view, buttons)]
