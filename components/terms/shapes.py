"""The shapes that a number's effect can take, each with its settings and a preview."""

from dataclasses import replace
from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from analysis.building.edits import HIGHEST_DEGREE
from analysis.building.forms import centre_of, form_in, powers_in, with_filling
from analysis.building.shapes import Reshape, Shape, usual_breaks
from analysis.dataset import number_text
from analysis.grammar.expression import Call, Constant, Expression, display_name
from analysis.pipeline.fitting import fit_model
from analysis.pipeline.result import Result
from analysis.prediction.new_cases import held_inputs
from analysis.wording.formats import fixed, signed
from components.framework import Children, Node, View, dense
from components.framework.cards import explained, note
from components.framework.controls import captioned, row, select
from components.framework.wiring import attributes, binds, labelled, sends
from components.terms.ladder import must_wait
from figures.shape import shape_figure
from problems import Problem

TITLES: dict[Shape, str] = {
    "line": "Straight line",
    "powers": "Polynomial",
    "spline": "Spline",
    "bins": "Bins",
}
SCALINGS = {"none": "As it is", "centred": "Centred on the mean", "standardized": "Standardized"}
CENTRINGS = {False: "Not centred", True: "Centred"}
MAX_SPLINE_DF = 10
AIC_GAP = "How far AIC lies above that of the best of these four. Under 2 is a tie."


def present_shape(view: View, base: Expression) -> Reshape | None:
    """The edit that would give the variable the shape that it has."""
    if (form := form_in(view.spec, base)) is None:
        return None
    edit, powers = Reshape(str(base)), powers_in(view.spec, form).values()
    match with_filling(form, base, False):
        case Call("ns", (_, Constant(float(df)))):
            return replace(edit, shape="spline", df=int(df))
        case Call("cut", (_, Call(_, breaks))):
            return replace(
                edit, shape="bins", breaks=", ".join(own for own in map(str, breaks) if "Inf" not in own)
            )
        case Call("factor" | "merge" | "lump" | "cut" | "poly", _):
            return replace(edit, shape="levels")
        case Call("scale", _) if not powers:
            return replace(edit, scaling="standardized")
    if not powers:
        return replace(edit, scaling="centred" if centre_of(form) else "none")
    degree, centred = max(power.degree for power in powers), any(power.centre for power in powers)
    return replace(edit, shape="powers", degree=degree, centred=centred)


def _option(base: Expression, field: str) -> str:
    return f"shape.{field} {base}"


def _offered(view: View, base: Expression, shape: Shape, present: Reshape | None) -> Reshape:
    """With the settings that stand in its fields."""
    edit = present if present and present.shape == shape else Reshape(str(base), shape)
    if shape == "bins" and not edit.breaks:
        edit = replace(edit, breaks=", ".join(map(number_text, usual_breaks(base, view.dataset))))

    def given(field: str) -> Any:
        return view.visit.option(_option(base, field), getattr(edit, field))

    centred = view.visit.option(_option(base, "centred"), str(edit.centred)) == "True"
    settings: dict[Shape, dict[str, Any]] = {
        "line": {"scaling": given("scaling")},
        "powers": {"degree": given("degree"), "centred": centred},
        "spline": {"df": given("df")},
        "bins": {"breaks": given("breaks")},
    }
    return replace(edit, **settings[shape])


def shapes(view: View, base: Expression) -> Children:
    present = present_shape(view, base)
    edits = {shape: _offered(view, base, shape, present) for shape in TITLES}
    fits = {} if must_wait(view) else {shape: _fitted(view, edit) for shape, edit in edits.items()}
    sound = [fit.model for fit in fits.values() if isinstance(fit, Result)]
    aics = [model.aic for model in sound if model.aic is not None]
    best = min(aics) if aics and len({model.n for model in sound}) == 1 else None
    tiles = [_tile(base, edits[shape], edits[shape] == present, fits.get(shape), best) for shape in TITLES]
    grouping = dbc.Button("Treat as a category", color="light", **sends(Reshape(str(base), "levels")))
    advice = note("Each picture shows the fitted effect, with the other predictors held at typical values.")
    return [html.Div(tiles, className="shapes"), html.Div([advice, grouping], className="foot")]


def _fitted(view: View, edit: Reshape) -> Result | Problem:
    """Not through the store's cache: previews would push out the fits that people are using."""
    try:
        spec = edit.apply(view.spec, view.dataset)
        return view.fit if spec == view.spec else fit_model(view.dataset, spec)
    except Problem as problem:
        return problem


def _tile(
    base: Expression, edit: Reshape, in_use: bool, fit: Result | Problem | None, best: float | None
) -> Node:
    title, gap = TITLES[edit.shape], None
    picture: Node = html.Div(
        note("Fitting…" if fit is None else str(fit) if isinstance(fit, Problem) else ""), className="canvas"
    )
    if isinstance(fit, Result):
        if along := held_inputs(fit).get(display_name(base)):
            picture = dense.Plot(shape_figure(title, fit, along))
        if best is not None and fit.model.aic is not None:
            above = "best" if fit.model.aic == best else signed(fixed(fit.model.aic - best, 1))
            gap = html.Span([explained("AIC", AIC_GAP), " ", html.B(above)], className="figures")
    use = dbc.Button("Use", color="light", type="submit", **labelled(f"Use: {title.lower()}"))
    head = html.Header([html.B(title), gap, html.Span("In use", className="in-use") if in_use else use])
    card = dbc.Card([head, picture, row(*_settings(base, edit))])
    form = dbc.Form(card, **sends(Reshape, variable=str(base), shape=edit.shape))
    return html.Div(form, className="rung chosen" if in_use else "rung", role="group", **labelled(title))


def _settings(base: Expression, edit: Reshape) -> list[Node]:
    def choice(caption: str, field: str, choices: dict[Any, str]) -> Node:
        chooser = select(choices, getattr(edit, field), name=field, **binds(_option(base, field)))
        return captioned(caption, chooser, inline=True)

    def counts(low: int, high: int, own: int) -> dict[int, str]:
        return {count: str(count) for count in sorted({*range(low, high + 1), own})}

    if edit.shape == "line":
        return [choice("Scale", "scaling", SCALINGS)]
    if edit.shape == "powers":
        return [
            choice("Highest power", "degree", counts(2, HIGHEST_DEGREE, edit.degree)),
            choice("Powers", "centred", CENTRINGS),
        ]
    if edit.shape == "spline":
        return [choice("Degrees of freedom", "df", counts(2, MAX_SPLINE_DF, edit.df))]
    typing = attributes(name="breaks", title="A bin holds its upper break.", **binds(_option(base, "breaks")))
    return [captioned("Breaks", dbc.Input(value=edit.breaks, autocomplete="off", **typing), inline=True)]
