"""Below the history: a small chart of the fit along the way to this step."""

import math
from itertools import pairwise

import dash_bootstrap_components as dbc

from components.framework import Node, View, dense
from components.framework.cards import tip
from components.framework.wiring import attributes, labelled, sets
from reports.history import figure_texts
from workspace.history.step import Step, path_to

MAX_POINTS = 24
WIDTH, HEIGHT, EDGE = 200, 44, 5
SHOWS_S = "trend.s"
FIELDS = {"s": "sigma", "AIC": "aic", "dev.": "deviance"}
UNLIKE = "Its cases, response or weights differ from the current step's, so the two are not comparable."


def trend(view: View) -> Node:
    steps = [view.steps[number - 1] for number in sorted(path_to(view.steps, view.number))]
    names = list(figure_texts(view.step.figures))
    steps = [s for s in steps if s.figures.adjusted is not None and list(figure_texts(s.figures)) == names]
    steps = steps[-MAX_POINTS:]
    if len(steps) < 2:
        return None
    shows_s = view.visit.option(SHOWS_S, False)
    choices = [
        dbc.Button(name, color="link", **sets({SHOWS_S: s}), **attributes(aria_pressed=s == shows_s))
        for name, s in zip(names, (False, True), strict=True)
    ]
    key = f"steps {steps[0].number} to {steps[-1].number}"
    if not all(alike(step, steps[-1]) for step in steps):
        key = "○ other n or response"
    heading = dense.Div([*choices, dense.Span(key)], className="trend-heading")
    return dense.Fragment([heading, _chart(steps, names[1] if shows_s else names[0])])


def alike(one: Step, other: Step) -> bool:
    """s² / (1 − adjusted R²) is the response's variance, which changes with its scale, cases or weights."""
    if one.figures.null_deviance is not None:
        return math.isclose(one.figures.null_deviance, other.figures.null_deviance or 0, rel_tol=1e-9)
    pairs = (one.figures, other.figures), (other.figures, one.figures)
    products = [(a.sigma or 0) ** 2 * (1 - (b.adj_r_squared or 0)) for a, b in pairs]
    return one.n == other.n and math.isclose(*products, rel_tol=1e-6)


def _chart(steps: list[Step], figure: str) -> Node:
    """Plain SVG, since it is drawn after every click."""
    values = [getattr(step.figures, FIELDS.get(figure, "adjusted")) or 0.0 for step in steps]
    texts = [figure_texts(step.figures)[figure] for step in steps]
    low, spread = min(values), max(values) - min(values)
    heights = [(value - low) / spread if spread else 0.5 for value in values]
    across = [round(EDGE + (WIDTH - 2 * EDGE) * index / (len(steps) - 1), 1) for index in range(len(steps))]
    places = [
        (x, round(HEIGHT - EDGE - (HEIGHT - 2 * EDGE) * up, 1)) for x, up in zip(across, heights, strict=True)
    ]
    marks = [
        dense.Line(x1=x1, y1=y1, x2=x2, y2=y2, className="" if alike(*pair) else "unlike")
        for ((x1, y1), (x2, y2)), pair in zip(pairwise(places), pairwise(steps), strict=True)
    ]
    for step, (x, y), text in zip(steps, places, texts, strict=True):
        same = alike(step, steps[-1])
        words = f"Step {step.number}: {text}, n {step.n:,}. {'' if same else UNLIKE}"
        marks.append(dense.Circle(cx=x, cy=y, r=3.5, className="" if same else "unlike", **tip(words)))
    name = labelled(f"{figure.replace('adj.', 'Adjusted')} along the history: {', '.join(texts)}")
    return dense.Svg(marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", className="trend", role="img", **name)
