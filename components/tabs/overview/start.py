"""The Overview before any predictor: the response's distribution, and its best candidates."""

from dataclasses import replace

import dash_bootstrap_components as dbc
import numpy as np

from analysis.building.shapes import TickColumn
from analysis.dataset import Column
from analysis.pipeline.outcome import event_text
from analysis.search.previews import gains
from analysis.wording.formats import number, percent
from components.framework import Node, View, dense
from components.framework.cards import note, waiting
from components.framework.controls import icon
from components.framework.tables import fitted_names
from components.framework.wiring import labelled, sends
from components.previews import gains_shown
from components.tabs.explore.plot import pair_figure, pair_kind, scene_of
from figures.figure import ALERT, Figure, axis, escaped, guide
from figures.histogram import histogram_figure
from figures.scatter import column_in, resized
from problems import Problem

CANDIDATES, MAX_NAMED_LEVELS = 4, 8
KEY = "Lines follow the mean. Crowded values are jittered."
SMALL = {"title": {"text": ""}, "nticks": 5, "tickfont": {"size": 10}, "minexponent": 4}


def distribution(view: View) -> Figure:
    fit, sample = view.fit, view.fit.sample
    assert fit.spec.response
    column, values = column_in(fit, fit.spec.response), np.where(sample.used, sample.response, np.nan)
    name = column.name if column.dictionary is None else event_text(sample.outcome)
    figure, used = histogram_figure(name, values, view.selected), sample.response[sample.rows]
    if sample.yes_or_no:
        event = event_text(sample.outcome)
        other = "Otherwise"
        if len(column.levels) == 2 and not used.all():
            other = f"{column.name} = {column.levels[column.values[sample.rows[used.argmin()]]]}"
        ticks = {"tickvals": [0, 1], "ticktext": [escaped(other, 30), escaped(event, 30)], "range": [-1, 2]}
        layout = figure.layout | {"xaxis": axis("", showgrid=False) | ticks}
        return replace(figure, layout=layout, caption=f"{event} in {percent(used.mean())} of the cases.")
    spread = f", SD {number(used.std(ddof=1))}" if len(used) > 1 else ""
    caption = f"Mean {number(used.mean())} (dashed){spread}, median {number(float(np.median(used)))}."
    mean = guide("x", float(used.mean()), "dash", ALERT) | {"layer": "above"}
    layout = figure.layout | {"shapes": [*figure.layout.get("shapes", []), mean]}
    remarks = [caption, "They are not weighted." if fit.spec.weights else "", figure.caption]
    return replace(figure, layout=layout, caption=" ".join(filter(None, remarks)))


def candidates(view: View) -> Node:
    if not view.visit.second_pass():
        return waiting("Trying each variable")
    fit = view.fit
    # One that is known for only a few cases would leave little of a model.
    worth = {name: (own.change or 0) * (1 - own.lost / fit.model.n) for name, own in gains(fit).items()}
    best = sorted((name for name in worth if worth[name] > 0), key=lambda name: -worth[name])[:CANDIDATES]
    if not best:
        raise Problem("No variable accounts for any of the response by itself.", "Tick one to see it anyway.")
    tiles = [_candidate(view, *named) for named in zip(best, fitted_names(best, 18), strict=True)]
    sample = " The points are a sample." if view.drawn.sampled else ""
    return dense.Fragment([dense.Div(tiles, className="best-candidates"), note(f"{KEY}{sample}")])


def _small_plot(view: View, response: Column, candidate: Column) -> Figure:
    """As Explore draws the pair."""
    kind = pair_kind(view, response, candidate)
    look = "points" if kind == "boxes" else "smoother"
    figure = pair_figure(scene_of(view, kind), kind, response, candidate, look)
    across, up = (figure.layout[name] | SMALL for name in ("xaxis", "yaxis"))
    if len(names := across.get("ticktext", ())) > MAX_NAMED_LEVELS and candidate.kind == "category":
        across |= {
            "tickvals": [(len(names) - 1) / 2],
            "ticktext": [f"{len(candidate.levels):,} levels"],
            "tickangle": 0,
        }
    layout = figure.layout | {"xaxis": across, "yaxis": up, "margin": {"l": 20, "r": 8, "t": 4, "b": 20}}
    return replace(
        figure, name=f"Candidate {candidate.name}", data=resized(figure.data, 0.8), layout=layout, caption=""
    )


def _candidate(view: View, name: str, fitted: Node) -> Node:
    fit, shown = view.fit, gains_shown(view)[name]
    assert fit.spec.response
    plot = dense.Plot(_small_plot(view, column_in(fit, fit.spec.response), view.dataset.column(name)))
    adding = sends(TickColumn(name)) | labelled(f"Add {name}")
    add = dbc.Button([icon("plus-lg"), "Add"], color="light", **adding) if view.can_edit else None
    lost = f", loses {shown.lost:,}" if shown.lost else ""
    gain = dense.Span(
        f"{fit.model.adjusted_name} {shown.figure}{lost}", title=shown.sentence, className="hint"
    )
    return dense.Section([dense.Header([dense.Div([dense.H3(fitted), gain]), add]), plot], key=name)
