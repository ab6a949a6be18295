"""Below the history: a small chart of the fit along the way to this step, and the way to Compare."""

import math
from itertools import pairwise

from dash import html

from analysis.wording.formats import number, percent
from components.framework.controls import button, icon, labelled, sets
from components.framework.frame import Element, Node
from components.framework.view import View
from components.history import path_to
from workspace.history.step import Step

MAX_POINTS = 24
WIDTH, HEIGHT, EDGE = 200, 44, 5
SHOWS_S = "trend.s"
UNLIKE = "Its cases, response or weights differ from the current step's, so the two are not comparable."


def history_foot(view: View) -> Node:
    steps = [view.steps[number - 1] for number in sorted(path_to(view.steps, view.window.step))]
    steps = [step for step in steps if step.figures.sigma is not None][-MAX_POINTS:]
    compare = button([icon("layout-three-columns"), "Compare steps"], sets({"tab": "Compare"}))
    if len(steps) < 2:
        return html.Div(compare, className="aside-foot")
    shows_s = view.visit.option(SHOWS_S, False)
    choices = [
        button(name, sets({SHOWS_S: s}), {"aria-pressed": s == shows_s}, look="link")
        for name, s in (("adj. R²", False), ("s", True))
    ]
    key = f"steps {steps[0].number} to {steps[-1].number}"
    if not all(alike(step, steps[-1]) for step in steps):
        key = "○ other n or response"
    heading = html.Div([*choices, html.Span(key)], className="trend-heading")
    return html.Div([heading, _chart(steps, shows_s), compare], className="aside-foot")


def alike(one: Step, other: Step) -> bool:
    """s² / (1 − adjusted R²) is the response's variance, which changes with its scale, cases or weights."""
    pairs = (one.figures, other.figures), (other.figures, one.figures)
    products = [(a.sigma or 0) ** 2 * (1 - (b.adj_r_squared or 0)) for a, b in pairs]
    return one.n == other.n and math.isclose(*products, rel_tol=1e-6)


def _chart(steps: list[Step], shows_s: bool) -> Node:
    """Plain SVG, since it is drawn after every click."""
    values = [(step.figures.sigma if shows_s else step.figures.adj_r_squared) or 0.0 for step in steps]
    texts = [number(value, 3) if shows_s else percent(value) for value in values]
    low, spread = min(values), max(values) - min(values)
    places = [
        (
            round(EDGE + (WIDTH - 2 * EDGE) * index / (len(steps) - 1), 1),
            round(HEIGHT - EDGE - (HEIGHT - 2 * EDGE) * ((value - low) / spread if spread else 0.5), 1),
        )
        for index, value in enumerate(values)
    ]
    marks = [
        Element("line", x1=x1, y1=y1, x2=x2, y2=y2, className="" if alike(*pair) else "unlike")
        for ((x1, y1), (x2, y2)), pair in zip(pairwise(places), pairwise(steps), strict=True)
    ]
    for step, (x, y), text in zip(steps, places, texts, strict=True):
        same = alike(step, steps[-1])
        tip = f"Step {step.number}: {text}, n {step.n:,}. {'' if same else UNLIKE}"
        marks.append(
            Element("circle", cx=x, cy=y, r=3.5, className="" if same else "unlike", **{"data-tip": tip})
        )
    name = labelled(f"{'s' if shows_s else 'Adjusted R²'} along the history: {', '.join(texts)}")
    return Element("svg", marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", className="trend", role="img", **name)
