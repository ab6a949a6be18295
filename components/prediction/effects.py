"""The Effects tab: a profiler, lines by group or a surface, beside the values of the other predictors."""

from collections.abc import Callable
from dataclasses import dataclass, field

from dash import html

from analysis.model.edits import SetFormula
from analysis.prediction.intervals import on_original_scale
from analysis.prediction.new_cases import Input, inputs_of
from analysis.prediction.parallel import crossing_terms, parallel_test
from analysis.prediction.profiles import Held, predict_at, predictor_inputs
from analysis.wording.formats import DASH, number
from analysis.wording.phrases import p_phrase
from components.framework.cards import card, note
from components.framework.controls import binds, button, captioned, one_of, select, sends, sets, switch
from components.framework.frame import Node, Panel, message
from components.framework.view import View
from components.prediction.held import held_control, held_values, reset_button
from figures.effects import group_lines_figure, profiler_figure, surface_figure
from problems import Problem
from reports.prediction_tables import figure_texts, interval_names, prediction_notes, remark

MAX_PROFILES, MAX_GROUPS = 9, 40


@dataclass(frozen=True)
class Picture:
    body: Node
    tools: Node = None
    axes: list[Input] = field(default_factory=list)  # These vary in it, so they are not held.


def effects_tab(view: View) -> Node:
    if not predictor_inputs(view.fit):
        raise Problem("There is no predictor to show the effect of.", "Tick one on the left.")
    name = one_of(view.visit, "effects.view", PICTURES)
    (held, unread), (draw, explanation) = held_values(view), PICTURES[name]
    try:
        picture = draw(view, held)
    except Problem as problem:
        picture = Picture(message(problem))
    inputs = inputs_of(view.fit).values() if name == "Profiler" else predictor_inputs(view.fit)
    controls = [
        held_control(view, own, held[own.name], unread.get(own.name))
        for own in inputs
        if own not in picture.axes
    ]
    side = [
        Panel(held_prediction, view, held, bool(unread)) if name == "Profiler" else None,
        html.Div(controls, className="held-values"),
    ]
    tip = "Each curve shows one predictor changing while the others stay at these values."
    return html.Div(
        [
            switch("Picture", "effects.view", PICTURES, name),
            card(name, picture.body, explanation, picture.tools),
            card("Held at", side, tip, reset_button(view), "holding") if controls else None,
        ],
        className="effects",
    )


def held_prediction(view: View, held: Held, unread: bool) -> Node:
    here = on_original_scale(view.fit, predict_at(view.fit, held, {}))
    centre, *ends = [DASH if unread else text for text in figure_texts(here, 0)]
    intervals = [
        html.Div([html.Span(subject, title=name), f"{low} to {high}"])
        for (subject, name), low, high in zip(
            interval_names(view.fit, here), ends[::2], ends[1::2], strict=False
        )
    ]
    head = html.Div([html.Span(here.scale), html.B(centre)])
    remarks = [
        *map(note, prediction_notes(view.fit, here)),
        remark(here, 0) and note(remark(here, 0), "alert"),
    ]
    # The warning goes below the sliders, so that it never moves one from under the pointer.
    return [
        html.Div([head, *intervals], className="held-prediction"),
        html.Div(remarks, className="warnings"),
    ]


def _chooser(view: View, caption: str, inputs: list[Input]) -> tuple[Input, Node]:
    option, named = f"effects.{caption.lower()}", {own.name: own for own in inputs}
    chosen = named[one_of(view.visit, option, named)]
    return chosen, captioned(caption, select(list(named), chosen.name, binds(option), most=20), True)


def _numeric(view: View) -> list[Input]:
    return [own for own in predictor_inputs(view.fit) if not own.choices]


def _profiler(view: View, held: Held) -> Picture:
    inputs = predictor_inputs(view.fit)
    pages = {start: inputs[start : start + MAX_PROFILES] for start in range(0, len(inputs), MAX_PROFILES)}
    start = view.visit.option("effects.page", 0)
    start = start if start in pages else 0
    titles = {at: f"{at + 1} to {at + len(page)} of {len(inputs)}" for at, page in pages.items()}
    pager = captioned("Predictors", select(titles, start, binds("effects.page")), True)
    key = view.model_key, start, tuple(held.values())
    return Picture(
        Panel(profiler_figure, view.fit, held, pages[start], depends=key),
        pager if pages[0] != inputs else None,
    )


def _lines(view: View, held: Held) -> Picture:
    groups = [own for own in predictor_inputs(view.fit) if 1 < len(own.choices) <= MAX_GROUPS]
    if not (groups and _numeric(view)):
        raise Problem(
            "Lines by group need a numeric predictor and a grouping one.",
            f"Tick a number, and a 0/1 variable or a category of up to {MAX_GROUPS} levels.",
        )
    (along, across), (group, by) = _chooser(view, "Along", _numeric(view)), _chooser(view, "Groups", groups)
    names, asked = (along.name, group.name), view.visit.option("effects.test", False)
    plot = Panel(
        lambda: group_lines_figure(view.drawn, held, along, group),
        depends=(view.plot_key, names, tuple(held.values())),
        name="lines",
    )
    test = Panel(parallel_lines, view, *names, asked, depends=(view.model_key, names, asked))
    return Picture([plot, html.Div(test, className="parallel", role="status")], [across, by], [along, group])


def parallel_lines(view: View, along: str, group: str, asked: bool) -> Node:
    crossed = crossing_terms(view.spec, along, group)
    if not asked:
        state = (
            "This model gives each group its own slope."
            if crossed
            else "This model makes the lines parallel."
        )
        return [html.P(state), button("Test whether they are parallel", sets({"effects.test": True}))]
    test = parallel_test(view.fit, along, group)
    differ = test.p < 1 - view.spec.confidence
    verdict = "The slopes differ" if differ else "There is little evidence that the slopes differ"
    kind = "robust F" if view.spec.covariance.robust else "F"
    figures = f"{kind}({test.df}, {test.df_residual:,}) = {number(test.f)}, {p_phrase(test.p)}"
    label, spec = (
        ("Make them parallel", test.parallel) if crossed else ("Let the slopes differ", test.separate)
    )
    edit = button(
        label, sends(SetFormula(spec.formula)), look="primary" if differ != bool(crossed) else "quiet"
    )
    return [html.P([html.B(verdict), f": {figures}."]), edit if view.workspace.can_edit else None]


def _surface(view: View, held: Held) -> Picture:
    numeric = _numeric(view)
    if len(numeric) < 2:
        raise Problem("A surface needs two numeric predictors.", "Tick another on the left.")
    first, across = _chooser(view, "Along", numeric)
    second, deep = _chooser(view, "Across", [own for own in numeric if own is not first])
    plot = Panel(
        lambda: surface_figure(view.drawn, held, first, second, view.selected),
        depends=(view.model_key, view.window.selection, first.name, second.name, tuple(held.values())),
        name="surface",
    )
    return Picture(plot, [across, deep], [first, second])


PICTURES: dict[str, tuple[Callable[[View, Held], Picture], str]] = {
    "Profiler": (_profiler, "The prediction as each predictor changes, with the others held still."),
    "Lines by group": (_lines, "The fitted line of each group, over its cases."),
    "Surface": (_surface, "The prediction over two numeric predictors, with the cases around it."),
}
