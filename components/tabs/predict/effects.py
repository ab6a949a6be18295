"""Effects: a profiler, lines by group or a surface, beside the values of the other predictors."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import dash_bootstrap_components as dbc
from dash import html

from analysis.model.edits import SetFormula
from analysis.pipeline.features import Feature
from analysis.pipeline.records import FTest
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import Input, held_inputs
from analysis.prediction.parallel import crossing_terms, parallel_test
from analysis.prediction.profiles import Held, drawn_inputs, predict_at, predictor_inputs
from analysis.wording.formats import DASH, number
from analysis.wording.phrases import p_phrase
from components.framework import Children, Node, View, panel
from components.framework.cards import card, note
from components.framework.controls import captioned, checkbox, select, switch
from components.framework.panels import message
from components.framework.wiring import binds, one_of, sends, sets
from components.tabs.predict.held import held_control, held_values, reset_button
from figures.effects import group_lines_figure, profiler_figure, surface_figure
from figures.figure import GROUPS, Figure
from figures.points import NO_ROWS, SAMPLED, choose_drawn
from problems import Problem
from reports.prediction_tables import figure_texts, interval_names, prediction_notes, remark

MAX_PROFILES, MAX_GROUPS = 9, 40
CASES = "effects.cases"


@dataclass(frozen=True)
class Picture:
    body: Children
    tools: Sequence[Node] = ()
    axes: list[Input] = field(default_factory=list)  # These vary in it, so they are not held.


def effects_tab(view: View) -> Node:
    if not drawn_inputs(view.fit):
        raise Problem("There is no predictor to show the effect of.", "Tick one on the left.")
    name = one_of(view.visit, "effects.view", PICTURES)
    (held, unread), (draw, explanation) = held_values(view), PICTURES[name]
    try:
        picture = draw(view, held)
    except Problem as problem:
        picture = Picture(message(problem))
    inputs = held_inputs(view.fit).values() if name == "Profiler" else predictor_inputs(view.fit)
    fixed = [own for own in inputs if own not in picture.axes]
    controls = [held_control(view, own, held[own.name], unread.get(own.name)) for own in fixed]
    side = [
        panel(held_prediction, view, held, bool(unread)) if name == "Profiler" else None,
        html.Div(controls, className="held-values"),
    ]
    meaning = "Each curve shows one predictor changing while the others stay at these values."
    holding = (
        card("Held at", side, meaning, [reset_button(view)], "holding", to_report={}) if controls else None
    )
    shown = card(name, picture.body, explanation, picture.tools)
    return html.Div([switch("Picture", "effects.view", PICTURES, name), shown, holding], className="effects")


def held_prediction(view: View, held: Held, unread: bool) -> Children:
    here = on_original_scale(view.fit, predict_at(view.fit, held, {}))
    centre, *ends = [DASH if unread else text for text in figure_texts(here, 0)]
    named = zip(interval_names(view.fit, here), ends[::2], ends[1::2], strict=False)
    intervals = [html.Div([html.Span(of, title=name), f"{low} to {high}"]) for (of, name), low, high in named]
    head = html.Div([html.Span(here.scale), html.B(centre)])
    remarks = [*map(note, prediction_notes(view.fit, here))]
    if warning := remark(here, 0):
        remarks.append(note(warning, warning=True))
    # The warning goes below the sliders, so that it never moves one from under the pointer.
    figures = html.Div([head, *intervals], className="held-prediction")
    return [figures, html.Div(remarks, className="warnings")]


def _chooser(view: View, caption: str, inputs: list[Input]) -> tuple[Input, Node]:
    option, named = f"effects.{caption.lower()}", {own.name: own for own in inputs}
    chosen = named[one_of(view.visit, option, named)]
    return chosen, captioned(caption, select(list(named), chosen.name, most=20, **binds(option)), True)


def _numeric(view: View) -> list[Input]:
    return [own for own in drawn_inputs(view.fit) if not own.choices]


def _profiler(view: View, held: Held) -> Picture:
    inputs = drawn_inputs(view.fit)
    pages = {start: inputs[start : start + MAX_PROFILES] for start in range(0, len(inputs), MAX_PROFILES)}
    start = view.visit.option("effects.page", 0)
    start = start if start in pages else 0
    titles = {at: f"{at + 1} to {at + len(page)} of {len(inputs)}" for at, page in pages.items()}
    pager = captioned("Predictors", select(titles, start, **binds("effects.page")), True)
    names = [own.name for own in pages[start]]
    offered = view.fit.supports(Feature.LINEAR_MEAN)
    with_cases = offered and view.visit.option(CASES, len(names) <= 6)

    def profiler() -> Figure:
        if not with_cases:
            return profiler_figure(view.fit, held, _inputs(view, *names))
        size = SAMPLED // math.ceil(len(names) / 2)
        cases = choose_drawn(view.fit, view.selected if len(view.dataset) > size else NO_ROWS, size)
        return profiler_figure(view.fit, held, _inputs(view, *names), cases, view.colour_by)

    showing = checkbox("Cases", with_cases, "profiled-cases", **binds(CASES)) if offered else None
    return Picture(panel(profiler), [showing, pager if len(pages) > 1 else None])


def _inputs(view: View, *names: str) -> list[Input]:
    """A panel that is given names, and not the inputs themselves, can tell when they are the same."""
    return [held_inputs(view.fit)[name] for name in names]


def _lines(view: View, held: Held) -> Picture:
    groups = [own for own in drawn_inputs(view.fit) if 1 < len(own.choices) <= MAX_GROUPS]
    if not (numeric := _numeric(view)) or len(groups) + len(numeric) < 2:
        raise Problem(
            "Lines by group need a numeric predictor and one more.",
            f"Tick a number, and another number or a category of up to {MAX_GROUPS} levels.",
        )
    along, across = _chooser(view, "Along", numeric)
    others = [*groups, *(own for own in numeric if own is not along)]
    others.sort(
        key=lambda own: (not crossing_terms(view.spec, along.name, own.name), len(own.choices) > len(GROUPS))
    )
    group, by = _chooser(view, "Groups", others)
    names, asked = (along.name, group.name), view.visit.option("effects.test", False)
    plot = panel(lambda: group_lines_figure(view.drawn, held, *_inputs(view, *names)))
    test = panel(parallel_lines, view, *names, asked)
    return Picture([plot, html.Div(test, className="parallel", role="status")], [across, by], [along, group])


def parallel_lines(view: View, along: str, group: str, asked: bool) -> Children:
    crossed = crossing_terms(view.spec, along, group)
    if not asked:
        state = f"lets the slope change with {group}" if crossed else "makes the lines parallel"
        if (link := view.spec.family.link) != "identity":
            state += f" on the {link} scale"
        ask = dbc.Button("Test whether they are parallel", color="light", **sets({"effects.test": True}))
        return [html.P(f"This model {state}."), ask]
    test = parallel_test(view.fit, along, group)
    differ = test.p < 1 - view.spec.confidence
    verdict = "The slopes differ" if differ else "There is little evidence that the slopes differ"
    name, value = FTest(test.df, test.f, test.p).named(test.df_residual)
    figures = (
        f"{'robust ' if view.spec.covariance.robust else ''}{name} = {number(value)}, {p_phrase(test.p)}"
    )
    label, spec = (
        ("Make them parallel", test.parallel) if crossed else ("Let the slopes differ", test.separate)
    )
    advised = differ != bool(crossed)
    edit = dbc.Button(label, color="primary" if advised else "light", **sends(SetFormula(spec.formula)))
    return [html.P([html.B(verdict), f": {figures}."]), edit if view.can_edit else None]


def _surface(view: View, held: Held) -> Picture:
    numeric = _numeric(view)
    if len(numeric) < 2:
        raise Problem("A surface needs two numeric predictors.", "Tick another on the left.")
    first, across = _chooser(view, "Along", numeric)
    second, deep = _chooser(view, "Across", [own for own in numeric if own is not first])
    names = first.name, second.name

    def surface() -> Figure:
        one, other = _inputs(view, *names)
        return surface_figure(view.drawn, held, one, other, view.selected)

    return Picture(panel(surface), [across, deep], [first, second])


PICTURES: dict[str, tuple[Callable[[View, Held], Picture], str]] = {
    "Profiler": (_profiler, "The prediction as each predictor changes, with the others held still."),
    "Lines by group": (_lines, "The fitted line of each group, or at three values of a second number."),
    "Surface": (_surface, "The prediction over two numeric predictors, with the cases around it."),
}
