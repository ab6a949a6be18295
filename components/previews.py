"""What adding each of the picker's variables would gain, or dropping it would cost, in figures and a plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import dash_bootstrap_components as dbc
import numpy as np
from dash import html

from analysis.grammar.expression import Name
from analysis.model.spec import Term
from analysis.pipeline.fitting import fit_model
from analysis.search.previews import MAX_PREVIEWED_LEVELS, Preview, cost_of_dropping, gains
from analysis.wording.formats import DASH
from analysis.wording.phrases import cases_text
from components.framework import Action, Node, View, dense
from components.framework.cards import explained, tip
from components.framework.controls import icon_button
from components.framework.wiring import sends, sets
from figures.added_variable import added_variable_figure
from figures.figure import Figure
from figures.points import choose_drawn
from problems import Problem
from reports.compare_tables import change_text

ORDER = "picker.order"
MAX_SORTED = 600
MAX_COSTED = 200  # Terms in a model.
MAX_PLOTTED = 50_000  # Cases, since a hover must stay cheap.


@dataclass(frozen=True)
class Shown:
    figure: str
    sentence: str
    lost: int = 0
    tone: str = ""


def gains_shown(view: View) -> dict[str, Shown]:
    found = gains(view.fit)
    best = max((preview.change or 0 for preview in found.values()), default=0)
    tones = {name: "best" if found[name].change == best > 0 else "" for name in found}
    return {name: _shown(preview, _share(view), "Adding", tones[name]) for name, preview in found.items()}


def cost_shown(view: View, terms: Sequence[Term]) -> Shown | None:
    if len(view.spec.terms) > MAX_COSTED:
        return None
    return _shown(cost_of_dropping(view.fit, terms), _share(view), "Dropping", "cost")


def _share(view: View) -> str:
    return "R²" if view.spec.family.link == "identity" else "D²"


def _shown(preview: Preview, share: str, verb: str, tone: str) -> Shown:
    lost = f" It would lose {cases_text(preview.lost)}" if preview.lost else ""
    if preview.change is None:
        return Shown(DASH, preview.why_undefined + (lost and f"{lost}."), preview.lost)
    change = change_text(preview.change)
    sentence = f"{verb} it would change adjusted {share} by {change}"
    sentence += f", estimated from {cases_text(preview.sampled)}." if preview.sampled else "."
    sentence += lost and f"{lost}; both models are compared without them."
    return Shown(("≈" if preview.sampled else "") + change, sentence, preview.lost, tone)


def beside(shown: Shown | None, kind: str = "", tipped: bool = True) -> Node:
    """It keeps its width while it waits for its figure, so that nothing shifts."""
    remark = dense.Span(kind, className="kind") if kind else None
    if shown is None:
        return dense.Span(remark, className="prospect")
    if shown.tone == "cost":
        remark = dense.Span("if dropped", className="kind")
    if shown.lost:
        remark = dense.Span(f"loses {shown.lost:,}", className="kind loses")
    figure = dense.Span(shown.figure, className=f"gain {shown.tone}")
    return dense.Span([figure, remark], className="prospect", **tip(shown.sentence if tipped else ""))


def previews_heading(view: View) -> Node:
    share = _share(view)
    meaning = (
        f"What ticking a variable would do to adjusted {share}; for a ticked one, what unticking it would do."
    )
    unsort = icon_button("list-ul", "Back to the file's order", **sets({ORDER: None}))
    sort = icon_button("sort-down", "Sort by gain", **sends(SortByGain()))
    heading = explained(f"Change in adj. {share} if added", meaning)
    parts = [heading, unsort if view.visit.chosen(ORDER) else None, sort]
    return html.Div(parts, className="previews-heading")


def preview_card(view: View, name: str, words: str) -> Node:
    try:
        plot = dense.Plot(_partial_plot(view, name))
    except Problem:  # The words say why the column has no gain.
        plot = None
    return dbc.Card([html.H2(name), html.P(words), plot], body=True)


def _partial_plot(view: View, name: str) -> Figure:
    spec, dataset, term, within = view.spec, view.dataset, Term((Name(name),)), None
    if len(dataset.column(name).dictionary or ()) > MAX_PREVIEWED_LEVELS + 1:
        raise Problem(f"{name} has too many levels to preview.", "Add it to the model to see it.")
    if len(dataset) > MAX_PLOTTED:
        within = np.zeros(len(dataset), bool)
        within[np.random.default_rng(0).choice(len(dataset), MAX_PLOTTED, replace=False)] = True
    fit = fit_model(dataset, replace(spec, terms=(*spec.terms, term)), within)
    table, span = fit.per_coefficient, fit.encoding.spans[term]
    figure = added_variable_figure(choose_drawn(fit), max(span, key=lambda column: abs(table[column].t or 0)))
    remarks = ["Its strongest level.", figure.caption] if len(span) > 1 else [figure.caption]
    if within is not None:
        remarks.append(f"Fitted to a sample of {fit.model.n:,} cases.")
    return replace(figure, caption=" ".join(filter(None, remarks)))


@dataclass(frozen=True)
class SortByGain(Action):
    """Sorts once. A list that sorted itself after every tick would move under the pointer."""

    def run(self, view: View) -> None:
        found = {name: preview.change for name, preview in gains(view.fit).items()}
        ranked = sorted(found, key=lambda name: math.inf if found[name] is None else -(found[name] or 0))
        used = dict.fromkeys(name for term in view.spec.terms for name in term.columns)
        view.visit.set_options({ORDER: [*used, *ranked[:MAX_SORTED]]})
